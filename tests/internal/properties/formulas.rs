//! Random formulas, as text.

use proptest::prelude::*;
use proptest::sample::select;

fn constant() -> impl Strategy<Value = String> {
    let usual = &["0", "1", "2", "0.5", "0.99", "100", "37", "1e8", "429496.7295", "2^32", "2^52", "2^64"];
    prop_oneof![
        3 => select(usual).prop_map(str::to_owned),
        1 => "[1-9][0-9]{0,19}",
        1 => r"(0|[1-9][0-9]{0,5})\.[0-9]{0,17}5",
        1 => r"[1-9]\.[0-9]{1,6}e-?[12]?[0-9]",
    ]
}

/// A formula in `x`, with every operator and function, and brackets only here and there.
pub fn formula() -> impl Strategy<Value = String> {
    let formula = prop_oneof![Just("x".to_owned()), constant()].prop_recursive(4, 12, 2, |part| {
        let functions = select(&["floor", "ceil", "trunc", "round", "round_even", "abs", "-", ""]);
        let operators = select(&["+", "-", "*", "/", "%"]);
        prop_oneof![
            5 => (part.clone(), operators, part.clone()).prop_map(|(a, op, b)| format!("{a} {op} {b}")),
            3 => (functions, part.clone()).prop_map(|(name, a)| format!("{name}({a})")),
            1 => (select(&["min", "max"]), part.clone(), part.clone())
                .prop_map(|(name, a, b)| format!("{name}({a}, {b})")),
            2 => (part, 1..=15).prop_map(|(a, digits)| format!("precision({a}, {digits})")),
        ]
    });
    formula.prop_filter("within the limit", |text| text.len() < 450)
}

/// Words of every width, those beside a power of two or of ten, and those that end in a decimal tie.
pub fn word() -> impl Strategy<Value = u64> {
    prop_oneof![
        2 => (any::<u64>(), 0..64).prop_map(|(word, shift)| word >> shift),
        1 => (0..64_u32, -2..3_i64).prop_map(|(power, by)| (1_u64 << power).wrapping_add_signed(by)),
        1 => (0..20_u32, -2..3_i64).prop_map(|(power, by)| 10_u64.pow(power).wrapping_add_signed(by)),
        1 => (0..100_000_u64, 0..12_u32).prop_map(|(head, zeros)| (head * 10 + 5) * 10_u64.pow(zeros)),
    ]
}

/// Formulas that round a quotient, where ties are common.
pub fn rounding() -> impl Strategy<Value = String> {
    let divisor =
        select(&["1", "2", "8", "10", "-10", "1000", "1e9", "1e15", "1e30", "2^20", "2^52", "0.001"]);
    (divisor, 0..=16).prop_map(|(divisor, digits)| match digits {
        0 => format!("round(x / {divisor})"),
        16 => format!("round_even(x / {divisor})"),
        _ => format!("precision(x / {divisor}, {digits})"),
    })
}
