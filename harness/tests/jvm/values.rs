//! Arguments and results keep their exact values, or the request is skipped.

use serde_json::Value;

use crate::host::{Case, case, check};
use crate::result_limits;

fn echo(name: &'static str, json: &str) -> Case {
    case(name, &format!("[{json}]")).gives(json)
}

fn big(name: &'static str, digits: &str) -> Case {
    case(name, &format!(r#"[{{"$big":"{digits}"}}]"#))
}

#[test]
fn values_come_back_as_they_went() {
    let huge = "123456789012345678901234567890";
    check(&[
        echo("types.int", "-2147483648"),
        echo("types.long", "9007199254740991"),
        echo("types.double", "0.35000000000000003"),
        echo("types.double", "-0.0"),
        echo("types.float", "71.11"),
        echo("types.bigDecimal", "71.11"),
        echo("types.string", r#""\u00e9\ud83c\udfb2\u0000\u2028 x""#),
        echo("types.bytes", r#"{"$bytes":"00ff80"}"#),
        echo("types.ints", "[1,2,3]"),
        echo("types.longArray", "[4294967296]"),
        echo("types.map", r#"{"b":1,"a":2}"#),
        case("types.bigDecimal", "[1e21]").gives("1000000000000000000000"),
        big("types.long", "9223372036854775807").gives("9223372036854775807"),
        big("types.bigInteger", huge).gives(huge),
        big("types.bigDecimal", huge).gives(huge),
        big("types.string", huge).gives(&format!(r#""{huge}""#)),
        case("types.string", "[12]").gives(r#""12""#),
        case("types.string", r#"["\"\\\n"]"#).gives(r#""\u0022\u005c\u000a""#),
        case("types.side", r#"["under"]"#).gives(r#""UNDER""#),
        case("types.divide", "[0,0]").gives(r#""NaN""#),
        case("types.divide", "[-1,0]").gives(r#""-Infinity""#),
    ]);
}

#[test]
fn unsigned_results_come_out_unsigned() {
    let (uint_max, ulong_max) = (u32::MAX.to_string(), u64::MAX.to_string());
    check(&[
        echo("types.uint", &uint_max),
        echo("types.maybeUint", &uint_max),
        echo("types.maybeUint", "null"),
        echo("types.uints", "[0,2147483648]"),
        echo("types.uintArray", "[0,2147483648]"),
        echo("types.ubytes", r#"{"$bytes":"ff"}"#),
        big("types.ulong", &ulong_max).gives(&ulong_max),
        case("types.allOnes", r#"[""]"#).gives(&uint_max),
        case("types.allOnes", "[true]").gives("-1"),
        case("types.word", "[]").gives(r#"{"value":4294967295}"#),
        case("types.Words.top", "[]").gives(&ulong_max),
    ]);
}

#[test]
fn what_a_parameter_cannot_hold_is_skipped() {
    let unfit = [
        case("types.int", "[2147483648]"),
        case("types.int", "[1.5]"),
        case("types.uint", "[4294967296]"),
        case("types.uint", "[-1]"),
        case("types.ints", "[[1,4294967296]]"),
        case("types.uintArray", "[[4294967296]]"),
        case("types.float", "[16777217]"),
        case("types.float", "[0.35000000000000003]"),
        big("types.double", "9007199254740993"),
        big("types.long", "9223372036854775808"),
        big("types.ulong", "18446744073709551616"),
    ];
    let mut cases = Vec::from(unfit.map(|case| case.ends("skip", "does not fit")));
    cases.extend([
        case("types.int", r#"["1"]"#).ends("skip", "was given text"),
        case("types.bytes", r#"["ff"]"#).ends("skip", "was given text"),
        case("types.string", "[null]").ends("skip", "was given null"),
        case("types.side", r#"["between"]"#).ends("skip", "has no constant"),
    ]);
    check(&cases);
}

#[test]
fn an_endless_sequence_gives_the_items_that_are_needed_and_one_that_ends_gives_all() {
    let first = |name, input, items: u32| case(name, input).with("items", &items.into());
    check(&[
        first("types.endless", "[]", 3).gives("[0,1,2]"),
        first("types.endless", "[]", 1).gives("[0]"),
        first("types.Streams.upTo", "[5]", 4).gives("[0,1,2,3,4]"),
        first("types.Streams.upTo", "[2]", 4).gives("[0,1]"),
        first("types.Streams.overflowing", "[1]", 2).ends("refusal", "overflow"),
        first("types.Streams.overflowing", "[100]", 2).gives("[0,1]"),
    ]);
}

#[test]
fn cycles_and_endless_results_are_cut_short() {
    check(&[
        case("types.ring", "[]").gives(r#"{"roll":7,"next":{"$cut":true}}"#),
        case("types.endless", "[]").gives(r#"{"$cut":true}"#),
    ]);
}

#[test]
fn a_result_is_cut_just_past_each_limit() {
    let cases = result_limits::cases().into_iter();
    let to_case = |(value, expected): (Value, Value)| {
        case("types.anything", &format!("[{value}]")).gives(&expected.to_string())
    };
    check(&cases.map(to_case).collect::<Vec<_>>());
}
