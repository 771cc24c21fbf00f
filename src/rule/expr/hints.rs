//! What to write in place of things that a programming language would take.

const FUNCTIONS: &str = "floor, ceil, trunc, round, round_even, abs, min, max, precision, double";
pub(super) const POWER: &str = "a power is a constant of two whole numbers, such as 2^52";

/// Whether a function has this name.
pub(super) fn is_function(name: &str) -> bool {
    FUNCTIONS.split(", ").any(|known| known == name)
}

/// What to call in place of a function that does not exist.
pub(super) fn function(name: &str) -> String {
    match name.rsplit('.').next().unwrap_or(name).to_lowercase().as_str() {
        plain if is_function(plain) => format!("write just `{plain}`"),
        "pow" => POWER.to_owned(),
        "toprecision" => "write precision(value, digits)".to_owned(),
        "tofixed" => "give the result in whole units, such as hundredths: round(value * 100)".to_owned(),
        "parseint" | "int" | "number" | "bigint" | "float" | "slice" | "substring" | "substr" => {
            "`x` is already the number that `read` took from the digest; trunc(…) drops a fraction".to_owned()
        }
        _ => format!("unknown function; the choices are {FUNCTIONS}"),
    }
}

/// Advice on a token that cannot stand where it does.
pub(super) fn token(token: &str) -> Option<&'static str> {
    Some(match token {
        "^" | "**" => POWER,
        "," => "numbers are written like 1000000 or 0.99",
        "." => "a point has a digit on each side, as in 0.5",
        "//" => "write a // b as floor(a / b); a formula has no comments",
        ">>" | ">>>" | "<<" | "&" | "|" | "~" => {
            "there are no bit operators: x >> 8 is floor(x / 2^8), and x & 255 is x % 256"
        }
        "?" | "<" | ">" | "=" | "if" => "there are no conditions: use min, max, `clamp` or `instant`",
        "$" | "{" => "in a formula a name stands bare, with no braces or dollar sign",
        "n" | "L" | "f" | "d" => "a number has no suffix",
        "mod" => "the remainder is written %",
        "×" | "·" | "÷" | "−" | "–" => "the operators are plain ASCII",
        _ => return None,
    })
}
