//! No text makes the parser or the loader panic or hang.

use crate::rule::expr::{Arithmetic, Expr, Vars};
use crate::scheme::Library;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::config;

const FILES: &[&str] = &[
    include_str!("../../../spec/schemes/yeet.toml"),
    include_str!("../../../spec/schemes/duel.toml"),
    include_str!("../../../spec/schemes/dice-sha512.toml"),
    include_str!("../../../docs/examples/schemes/bitsler.toml"),
    include_str!("../../../docs/examples/schemes/bustadice.toml"),
];

fn scrap() -> impl Strategy<Value = String> {
    let scraps = "{ } [ ] ( ) \" ' , . = ^ ** % / - $ : # \n \r \t \\ é 🎲 \u{feff} \0 x range block 0 1 64 512 \
        -1 1e308 -9223372036854775808 9007199254740991 2^126 1e-38 inf nan false true floor( precision( 0x";
    let scraps: Vec<_> = scraps.split(' ').map(str::to_owned).collect();
    prop_oneof![9 => select(scraps), 1 => any::<char>().prop_map(String::from)]
}

/// Loading gives ops, or a message that points into the file.
fn load(text: &str) {
    if let Err(error) = Library::built_in().clone().add("mine.toml", text) {
        assert!(error.to_string().contains("mine.toml"), "{error}");
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn any_text_is_a_formula_or_has_a_mistake_within_it(scraps in vec(scrap(), 0..8)) {
        let text = scraps.concat();
        match Expr::parse(&text, &|_| Ok(Expr::Word)) {
            Ok(expr) => drop(expr.eval(Arithmetic::Exact, &Vars::default())),
            Err(error) => prop_assert!(text.get(error.span).is_some()),
        }
    }

    #[test]
    fn any_text_is_a_scheme_or_has_a_mistake(scraps in vec(scrap(), 0..30)) {
        load(&scraps.concat());
    }

    #[test]
    fn so_is_a_scheme_with_some_words_changed(
        file in select(FILES),
        edits in vec((any::<Index>(), scrap()), 1..3),
    ) {
        let text = file.replace("name = \"", "name = \"my-");
        let words = regex::Regex::new(r"(?s)\w+|.").unwrap();
        let mut words: Vec<&str> = words.find_iter(&text).map(|word| word.as_str()).collect();
        for (at, scrap) in &edits {
            *at.get_mut(&mut words) = scrap;
        }
        load(&words.concat());
    }
}

#[test]
fn deep_nesting_is_refused() {
    for nest in ["a = ".to_owned() + &"[".repeat(100_000), "a.".repeat(100_000) + "a = 1"] {
        assert!(Library::built_in().clone().add("deep.toml", &format!("format = 1\n{nest}")).is_err());
    }
    assert!(Expr::parse(&("-".repeat(499) + "x"), &|_| Ok(Expr::Word)).is_ok());
    assert!(Expr::parse(&format!("{}x{}", "(".repeat(249), ")".repeat(249)), &|_| Ok(Expr::Word)).is_ok());
    assert!(Expr::parse(&"(".repeat(500), &|_| Ok(Expr::Word)).is_err());
}
