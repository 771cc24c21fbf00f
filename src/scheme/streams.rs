//! From `derive` to a stream (clause 2).

use super::scope::Scope;
use super::template;
use crate::document::{Checked, Node};
use crate::generator::Algorithm;
use crate::rule::expr::{Arithmetic, Expr, Vars};
use crate::rule::{Hash, Hashing, Kind, Seeding, Stream};

pub(super) const GENERATORS: [&str; 8] =
    ["seedrandom", "python", "php", "mt19937", "java", "lcg", "xorshift32", "xorshift64"];

pub(super) fn stream(node: &Node, scope: &Scope<'_>) -> Checked<Stream> {
    if let Some(generator) = node.get("generator") {
        return generated(node, generator, scope);
    }
    if let Some(stray) = ["seed", "constants"].iter().find_map(|key| node.get(key)) {
        return stray.fail_key("this goes with a `generator`");
    }
    match node.get("given") {
        Some(given) if node.entries()?.len() > 1 => given.fail_key("a `given` digest takes no other key"),
        Some(given) => match scope.find(given.text()?) {
            Ok(input @ Expr::Name(slot, _)) if scope.kind(&input) == Some(&Kind::Hex) => {
                Ok(Stream::Given(slot))
            }
            Ok(_) => given.fail("this must be an input that is declared as \"hex\""),
            Err(message) => given.fail(message),
        },
        None => hashing(node, &scope.with("block", Some(Expr::Block))).map(Stream::Hashed),
    }
}

pub(super) fn hashing(node: &Node, scope: &Scope<'_>) -> Checked<Hashing> {
    let template = |key| template::parse(node.need(key)?, scope);
    let Some((kind, hash)) = node.one_of(&["hmac", "hash"])? else {
        return node.fail("give `hmac = \"sha256\"` with a key, or `hash = \"sha256\"` for a plain hash");
    };
    let key = match (kind, node.get("key")) {
        ("hash", Some(key)) => {
            return key.fail_key("a plain hash has no key; write `hmac` in place of `hash`");
        }
        ("hash", None) => None,
        _ => Some(template("key")?),
    };
    let (hash, first_block) = (hash.choice(&Hash::NAMED)?, node.whole("first_block").unwrap_or(0));
    Ok(Hashing { hash, key, message: template("message")?, first_block })
}

fn generated(node: &Node, generator: &Node, scope: &Scope<'_>) -> Checked<Stream> {
    if let Some(stray) = ["hash", "hmac", "key", "given", "first_block"].iter().find_map(|key| node.get(key))
    {
        return stray.fail_key(
            "a generator does not hash: make the digest in `inner` or in a step, and name it in the seed",
        );
    }
    let constant = |node: &Node| {
        let whole = scope
            .expression(node)?
            .eval(Arithmetic::Exact, &Vars::default())
            .and_then(|number| number.whole());
        whole
            .and_then(|whole| u128::try_from(whole).ok())
            .filter(|&whole| whole <= 1 << 64)
            .map_or_else(|| node.fail("expected a whole number from 0 to 2^64"), Ok)
    };
    let constants = node.optional("constants", |list| list.list(constant))?.unwrap_or_default();
    let shifts = |bits: u32| {
        let shifts = constants
            .iter()
            .map(|&shift| u32::try_from(shift).ok().filter(|shift| (1..bits).contains(shift)));
        Some(Algorithm::Xorshift { bits, shifts: shifts.collect::<Option<Vec<_>>>()?.try_into().ok()? })
    };
    let algorithm = match (generator.text()?, &constants[..]) {
        ("seedrandom", []) => Some(Algorithm::Seedrandom),
        ("python", []) => Some(Algorithm::Python),
        ("php", []) => Some(Algorithm::Php),
        ("mt19937", []) => Some(Algorithm::Mt19937),
        ("java", []) => Some(Algorithm::Java),
        ("lcg", &[multiplier, increment, modulus]) if modulus > 1 => u64::try_from(multiplier)
            .ok()
            .zip(increment.try_into().ok())
            .map(|(multiplier, increment)| Algorithm::Lcg { multiplier, increment, modulus }),
        ("xorshift32", _) => shifts(32),
        ("xorshift64", _) => shifts(64),
        _ => None,
    };
    let Some(algorithm) = algorithm else {
        let right = "an lcg has `constants = [multiplier, increment, modulus]`, a xorshift its three shifts, and the others none";
        return node.get("constants").unwrap_or(generator).fail(right);
    };
    let seeding = match node.one_of(&["seed", "message"])? {
        Some(("seed", seed)) => Seeding::Integer(Expr::clone(&*scope.expression(seed)?)),
        Some((_, message)) => Seeding::Text(template::parse(message, scope)?),
        None => {
            return node
                .fail("give `seed`, a formula for a whole number, or `message`, a template for a text");
        }
    };
    Ok(Stream::Generated(algorithm, seeding))
}
