//! The ways in which people write one formula. They part only beside a step, where ordinary rounds seldom fall.

use super::draft::{Reading, keys, quoted};
use super::shape::{Curve, Shape, Slope};
use super::source::plus;
use super::word::Word;

/// Forms in doubles, then exact ones. `U` is the fraction and `R` the rounding; `N` is the range or the numerator,
/// `ONE` the unit of a multiplier, `KEPT` and `EDGE` the shares of the player and the house, and `LIFT` is `ONE - N`.
///
/// The forms that move the fraction by 2^-50 stand for every order of operations that is not listed.
type Forms = [&'static [&'static str]; 2];

const SCALED: Forms = [
    &[
        "R(U * N)",
        "R(x / (words - 1) * N)",
        "R(round(U * 1e9) / 1e9 * N)",
        "R(floor(U * 2^24) / (2^24 - 1) * N)",
    ],
    &["R(x * N / words)", "R((U - 1 / 2^50) * N)", "R((U + 1 / 2^50) * N)"],
];
const RISING: Forms = [
    &[
        "R(N / (1 - U))",
        "R(KEPT / (1 - U) * ONE)",
        "R(1 / (1 - U) * KEPT * ONE)",
        "R(ONE / (1 - U) * KEPT)",
        "R(N * words / (words - x))",
        "R(N / (1 - precision(U, 9)))",
        "R(N / (1 - x / (words - 1)))",
    ],
    &["R(N * words / (words - x))", "R(N / (1 - U + 1 / 2^50))", "R(N / (1 - U - 1 / 2^50))"],
];
const FALLING: Forms = [
    &[
        "R(words / (x + 1) * KEPT * ONE)",
        "R(words / (x + 1) * (1 - EDGE) * ONE)",
        "R(N * words / (x + 1))",
        "R(N / U)",
        "R(KEPT / U * ONE)",
        "R(1e8 / (U * 1e8) * KEPT * ONE)",
        "R(2^24 / (floor(U * 2^24) + 1) * KEPT * ONE)",
        "R(1e8 / (floor(U * 1e8) + 1) * KEPT * ONE)",
    ],
    &[
        "R(N * words / (x + 1))",
        "R(N / (U + 1 / 2^24))",
        "R(N / (U - 1 / 2^50))",
        "R(N / ((x + 1) / words + 1 / 2^50))",
    ],
];
const LIFTED: Forms = [
    &[
        "R((ONE * words - LIFT * x) / (words - x))",
        "R((words - x * EDGE) / (words - x) * ONE)",
        "R((ONE - LIFT * U) / (1 - U))",
    ],
    &[
        "R((ONE * words - LIFT * x) / (words - x))",
        "R(N / (1 - U + 1 / 2^50) + LIFT)",
        "R(N / (1 - U - 1 / 2^50) + LIFT)",
    ],
];
const FRACTION: Forms = [&["U", "x / (words - 1)"], &[]];

/// A number with the noise of its last bits taken off.
fn decimal(number: f64) -> String {
    format!("{number:.10}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Each way to write a shape as a `map`. In a pool, the shape is an index below `range`.
pub fn readings(shape: Shape, word: &Word, is_pool: bool) -> Vec<Reading> {
    let mut names = vec![("U", "x / words".to_owned())];
    let (forms, is_rounded): (Forms, bool) = match shape {
        Shape::Remainder { range: 0, .. } => ([&[], &["x"]], false),
        Shape::Remainder { .. } => ([&[], &["x % N"]], false),
        Shape::Scaled { is_rounded, .. } => (SCALED, is_rounded),
        Shape::Fraction => (FRACTION, false),
        Shape::Quotient { divisor } => {
            names.push(("N", divisor.to_string()));
            ([&[], &["R(x / N)"]], false)
        }
        Shape::Curve(Curve { slope, unit, numerator, is_rounded }) => {
            let (kept, lift) = (numerator / unit, unit - numerator);
            let numbers =
                [("ONE", unit), ("KEPT", kept), ("EDGE", 1.0 - kept), ("LIFT", lift), ("N", numerator)];
            names.extend(numbers.map(|(name, number)| (name, decimal(number))));
            let forms = match slope {
                Slope::Rising => RISING,
                Slope::Falling => FALLING,
                Slope::Lifted => LIFTED,
            };
            (forms, is_rounded)
        }
    };
    let mut end = String::new();
    if let Shape::Remainder { range, base } | Shape::Scaled { range, base, .. } = shape {
        names.push(("N", if is_pool { "range".to_owned() } else { range.to_string() }));
        end = plus(if is_pool { 0 } else { base });
    }
    names.push(("R", if is_rounded { "round" } else { "floor" }.to_owned()));
    names.extend(
        word.modulus.into_iter().flat_map(|it| [("words", it.to_string()), ("x", format!("(x % {it})"))]),
    );
    let reading = |arithmetic: &str, form: &str| {
        let formula =
            names.iter().fold(form.to_owned(), |form, (name, text)| form.replace(name, text)) + &end;
        let formula = formula.replace(" * 1 * ", " * ").replace(" - 1 * ", " - ");
        Reading::new(
            format!("{arithmetic} {formula}"),
            keys([(format!("map.{arithmetic}"), quoted(&formula))]),
        )
    };
    let all = ["double", "exact"].into_iter().zip(forms);
    all.flat_map(|(arithmetic, forms)| forms.iter().map(move |form| (arithmetic, form)))
        .map(|(a, b)| reading(a, b))
        .collect()
}
