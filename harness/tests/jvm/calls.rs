//! Each form of function gives the roll that the published dice-sha512 code does: 7111 for these seeds.

use serde_json::json;

use crate::host::{case, check};

const SEEDS: &str = r#"["server","client",1]"#;

#[test]
fn each_form_of_function_is_called() {
    let names = [
        "casino.DiceKt.roll",
        "casino.roll",
        "casino.rollIntNonce",
        "casino.rollUnsigned",
        "casino.rollWithDefault",
        "casino.rollExtension",
        "casino.rollLater",
        "casino.rollTyped",
        "casino.DiceObject.roll",
        "casino.DiceObject.hidden",
        "casino.DiceObject.inModule",
        "casino.DiceCompanion.roll",
        "casino.DiceCompanion.Companion.roll",
        "casino.DiceInstance.roll",
        "casino.DiceInstance.Nested.roll",
        "casino.DiceInstance$Nested.roll",
        "casino.JavaDice.roll",
        "casino.JavaDice.rollLater",
    ];
    check(&names.map(|name| case(name, SEEDS).gives("7111")));
}

#[test]
fn defaults_fill_what_is_left_out() {
    check(&[
        case("casino.rollExtension", r#"["server","client"]"#).gives("7111"),
        case("casino.rollLater", r#"["server","client"]"#).gives("7111"),
        case("casino.rollWithDefault", r#"["server","clien",1,"t-"]"#).gives("7111"),
        case("casino.roll", r#"["server"]"#).ends("skip", "takes (String, String, long), not 1 argument"),
    ]);
}

#[test]
fn an_object_becomes_a_data_class_a_record_or_a_bean() {
    let bet = r#"[{"nonce":1,"clientSeed":"client","serverSeed":"server"}]"#;
    let seeds = r#"{"clientSeed":"client","serverSeed":"server"}"#;
    let outcome = r#"{"roll":7111,"percent":71.11}"#;
    check(&[
        case("casino.play", bet).gives(outcome),
        case("casino.play", &format!("[{seeds}]")).gives(outcome),
        case("casino.JavaDice.play", bet).gives(r#"{"roll":7111}"#),
        case("casino.JavaDice.playBean", &format!("[{seeds},1]")).gives("7111"),
        case("casino.JavaDice.play", &format!("[{seeds}]")).ends("skip", "no constructor of Bet"),
        case("casino.JavaDice.playBean", r#"[{"salt":""},1]"#).ends("skip", "no method or property salt"),
    ]);
}

#[test]
fn steps_build_and_set_up_a_fresh_instance() {
    let table = |steps| case("casino.Table.next", "[]").with("steps", &steps);
    let bean = json!([["setServerSeed", ["server"]], ["clientSeed", ["client"]]]);
    check(&[
        table(json!([["new", ["server", "client"]], ["setNonce", [1]]])).gives("7111"),
        table(json!([["new", ["server"]], ["clientSeed", ["client"]], ["next", []]])).gives("7111"),
        table(json!([["new", ["server", "client"]], ["nonce", [1195]]])).gives("1280"),
        table(json!([["new", [""]]])).ends("refusal", "the seed is empty"),
        table(json!([["new", ["server"]], ["shuffle", []]])).ends("skip", "shuffle does not exist"),
        case("casino.Table.next", "[]").ends("skip", "the constructor of Table takes (ServerSeed, String)"),
        case("casino.JavaDice.next", "[1]").with("steps", &bean).gives("7111"),
    ]);
}

#[test]
fn an_overload_is_chosen_by_what_holds_the_argument() {
    check(&[
        case("types.overloaded", "[7]").gives(r#""Int 7""#),
        case("types.overloaded", "[2147483648]").gives(r#""BigInteger 2147483648""#),
        case("types.overloaded", r#"["7"]"#).gives(r#""String 7""#),
        case("types.overloaded", "[true]").ends("skip", "was given a boolean"),
    ]);
}
