//! What to write in place of things that a programming language would take.

/// Each function, as it is called.
const FUNCTIONS: [&str; 21] = [
    "floor(a)",
    "ceil(a)",
    "trunc(a)",
    "round(a)",
    "round_even(a)",
    "abs(a)",
    "sqrt(a)",
    "min(a, b) or min(list)",
    "max(a, b) or max(list)",
    "precision(a, digits), with 1 to 15 digits",
    "double(a)",
    "len(list)",
    "sum(list)",
    "product(list)",
    "sort(list) or sort(list, keys)",
    "join(a, b, …)",
    "flatten(lists)",
    "from_hex(text)",
    "digest(bits), with 1 to 512 bits",
    "band(rows, a)",
    "weighted(rows, a)",
];
pub(super) const POWER: &str = "a power is a constant of two whole numbers, such as 2^52";

fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.into_iter().filter_map(|call| call.split('(').next())
}

pub(super) fn is_function(name: &str) -> bool {
    names().any(|known| known == name)
}

/// How a function is called, for a call with the wrong arguments.
pub(super) fn usage(name: &str) -> String {
    let call = names().position(|known| known == name).map_or("", |at| FUNCTIONS[at]);
    format!("write {call}; numbers are written like 1000000 or 0.99")
}

/// What to call in place of a function that does not exist.
pub(super) fn function(name: &str) -> String {
    match name.rsplit('.').next().unwrap_or(name).to_lowercase().as_str() {
        plain if is_function(plain) => format!("write just `{plain}`"),
        "count" => "write len([item for item in list if condition])".to_owned(),
        "pow" => POWER.to_owned(),
        "toprecision" => "write precision(value, digits)".to_owned(),
        "tofixed" => "give the result in whole units, such as hundredths: round(value * 100)".to_owned(),
        "parseint" | "int" | "number" | "bigint" | "float" | "slice" | "substring" | "substr" => {
            "`x` is already the number that `read` took from the digest; trunc(…) drops a fraction".to_owned()
        }
        _ => format!("unknown function; the choices are {}", names().collect::<Vec<_>>().join(", ")),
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
        "?" | "if" => "a condition is written `if a < b then c else d`",
        "=" | "===" | "!==" => "a comparison is written `==` or `!=`",
        "&&" | "||" | "!" => "write `and`, `or` and `not`",
        "<" | "<=" | ">" | ">=" => "comparisons do not chain: write `a < b and b < c`",
        "$" => "in a formula a name stands bare, with no braces or dollar sign",
        "n" | "L" | "f" | "d" => "a number has no suffix",
        "mod" => "the remainder is written %",
        "×" | "·" | "÷" | "−" | "–" => "the operators are plain ASCII",
        _ => return None,
    })
}
