//! Numbers as people and spreadsheets write them: `1.50x`, `71,11`, `1 234,5`.

use std::borrow::Cow;

/// A number as it is shown, in the form that Rust parses.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown<'a>(Cow<'a, str>);

fn without_marks(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "xX×%'".contains(c))
}

/// The decimal mark that a number shows by itself. `1,234` and `12` show none.
fn own_mark(text: &str) -> Option<char> {
    let other = |mark| if mark == '.' { ',' } else { '.' };
    let at = text.rfind(['.', ','])?;
    let (whole, last, rest) = (&text[..at], text[at..].chars().next()?, &text[at + 1..]);
    let could_group = rest.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    if whole.contains(last) { Some(other(last)) } else { (!could_group).then_some(last) }
}

/// The decimal mark of a column, from its first number that shows one.
pub fn decimal_mark<'a>(cells: impl IntoIterator<Item = &'a str>) -> char {
    let numbers = cells
        .into_iter()
        .map(without_marks)
        .filter(|it| !it.contains(|c: char| c.is_alphabetic() || c == '['));
    numbers.filter_map(own_mark).next().unwrap_or('.')
}

impl<'a> Shown<'a> {
    /// Reads a number. `mark` settles whether `1,234` has decimals.
    pub fn parse(text: &'a str, mark: char) -> Option<Self> {
        let text = without_marks(text);
        let is_plain = mark == '.' && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        if is_plain && text.parse::<f64>().is_ok() {
            return Some(Self(text.into()));
        }
        let mark = own_mark(text).unwrap_or(mark);
        let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
        let groups: Vec<&str> = whole.split(|c: char| c.is_whitespace() || ".,'’_".contains(c)).collect();
        let point = if fraction.is_empty() { "" } else { "." };
        let plain = [&groups.concat().replace('−', "-"), point, fraction].concat();
        let is_grouped = groups.len() == 1 || groups[1..].iter().all(|it| it.len() == 3);
        (is_grouped && plain.parse().is_ok_and(f64::is_finite)).then_some(Self(plain.into()))
    }

    /// The digits before any exponent, and that exponent.
    fn parts(&self) -> (&str, i32) {
        let split = self.0.split_once(['e', 'E']);
        split.map_or((&self.0, 0), |(digits, power)| (digits, power.parse().unwrap_or(0)))
    }

    /// The number times `10^places`, rounded once.
    pub fn times_ten_to(&self, places: i32) -> f64 {
        let (digits, power) = self.parts();
        [digits, "e", itoa::Buffer::new().format(power.saturating_add(places))]
            .concat()
            .parse()
            .unwrap_or(f64::NAN)
    }

    /// How many decimals it shows.
    pub fn places(&self) -> i32 {
        let (digits, power) = self.parts();
        let written = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        i32::try_from(written).unwrap_or(i32::MAX).saturating_sub(power).max(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_write() {
        let hundredths = |text, mark| Shown::parse(text, mark).map(|shown| shown.times_ten_to(2));
        for text in [
            "1234.5",
            "1,234.50x",
            "1.234,50",
            "1 234,5",
            "1\u{a0}234,50 ×",
            "1'234.50",
            "x1234.5",
            "1.2345E+3",
        ] {
            assert_eq!([hundredths(text, '.'), hundredths(text, ',')], [Some(123_450.0); 2], "{text}");
        }
        assert_eq!(hundredths("1,234", '.'), Some(123_400.0));
        assert_eq!(hundredths("1,234", ','), Some(123.4));
        assert_eq!(hundredths("1,000,000", ','), Some(1e8));
        for text in ["", "n/a", "inf", "1,2,3", "12 34", "7l.11"] {
            assert_eq!(hundredths(text, '.'), None, "{text}");
        }
    }
}
