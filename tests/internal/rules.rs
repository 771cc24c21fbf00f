//! Rules as the engine runs them: those that scheme files lower to, and those of several steps.

use std::sync::Arc;

use super::op;
use crate::rule::expr::{Binary, Comparison, Expr};
use crate::rule::{Action, Block, Formula, Repeat, Rule, Step};
use crate::scheme::Library;
use crate::value::{NoResult, Value};

fn load(ops: &str) -> anyhow::Result<Library> {
    let mut library = Library::built_in().clone();
    library.add("mine.toml", &format!("format = 1\nname = \"mine\"\n{ops}")).map(|()| library)
}

#[test]
fn a_number_too_wide_for_its_bytes_is_never_asked() {
    let library = load("[ops.a]\nderive = { hash = 'sha256', message = '{nonce:u32be}' }").unwrap();
    let run = |nonce: i64| library.need("mine/a").unwrap().rule.run(&[Value::from(nonce)], &[]);
    assert!(run((1 << 32) - 1).is_ok() && matches!(run(1 << 32), Err(NoResult::Undefined(_))));
}

#[test]
fn an_op_keeps_what_it_inherits_and_does_not_change() {
    let ops = "inputs.rows = { min = 1, max = 2 }\n\
        [ops.bet]\nfrom = 'dice-sha512/win'\n\
        [ops.keno]\nfrom = 'stake/keno'\ncollect.sum = false\n\
        [ops.tall]\nfrom = 'stake/plinko'\ninputs.rows = { min = 1, max = 20 }\n\
        [ops.slot]\nfrom = 'tall'\ncollect.sum = true";
    let library = load(ops).unwrap();
    let rule = |name| &library.need(name).unwrap().rule;
    let bet = [Value::from(1), Value::from(2), "under".into()];
    assert_eq!(rule("mine/bet").run(&bet, &[]), Ok(Value::Bool(true)));
    assert_eq!(rule("mine/keno").body, rule("stake/keno").body);
    assert_eq!(rule("mine/slot").params[3].kind.bounds().unwrap().span(), 1..=20);
}

#[test]
fn a_repeat_draws_on_from_its_stream_until_its_condition_fails() {
    let (dice, name) = (&op("stake/dice").rule, |slot| Expr::Name(slot, "it".into()));
    let inputs = [Value::from("server"), "client".into(), 1.into()];
    // The slots: three inputs, `limit`, the list so far, the index, and the roll.
    let doubled = Formula::plain(name(6).binary(Binary::Multiply, Expr::constant(2)));
    let repeat = Repeat {
        times: Arc::new(Expr::constant(100)),
        condition: Some(Arc::new(name(5).compare(Comparison::Less, name(3)))),
        body: Block { steps: dice.body.steps.clone(), result: doubled },
    };
    let step = |action| Step { name: "it".into(), action };
    let steps = vec![step(Action::Let(Formula::plain(Expr::constant(3)))), step(Action::Repeat(repeat))];
    let rule = Rule { body: Block { steps, result: Formula::plain(name(4)) }, ..dice.clone() };

    let digest = crate::rule::Hash::Sha256.of(Some(b"server"), b"client:1:0");
    let words = digest.bytes().as_chunks().0.iter().map(|word| u64::from(u32::from_be_bytes(*word)));
    assert_eq!(rule.run(&inputs, &[]), Ok(words.take(3).map(|word| ((word * 10_001) >> 32) * 2).collect()));
}
