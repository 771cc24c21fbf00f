//! What the three hosts do with a class: which calls share an instance, and what a throw says.

use crate::support::{Project, Ran, compiled, fixture};

/// A run on a method of the fixture `Cashier`, in each language.
fn runs(method: &str, args: &str) -> [Ran; 3] {
    [
        ("--js", fixture("stateful/cashier.mjs")),
        ("--py", fixture("stateful/cashier.py")),
        ("--jvm", compiled(&[fixture("stateful/Cashier.java")])),
    ]
    .map(|(host, place)| {
        let function = format!("{place}#Cashier.{method}");
        Project::new().run(&["--op", "dice-sha512/payout", "--random", "20", host, &function, "--args", args])
    })
}

#[test]
fn calls_share_an_instance_unless_its_constructor_takes_part_of_the_round() {
    for shared in ["", "new('till'), ", "new(text(chance_units)), "] {
        for ran in runs("pay", &format!("{shared}amount, chance_units")) {
            ran.exits(1);
        }
    }
    for cleared in ["new(), ", "new(amount), ", ".clear(), ", ".clear(), new('till'), "] {
        for ran in runs("pay", &format!("{cleared}amount, chance_units")) {
            assert_eq!((ran.code, ran.count("skipped")), (Some(0), 0), "{cleared}: {}", ran.text);
        }
    }
}

#[test]
fn a_throw_names_its_root_cause_after_a_long_message() {
    let causes = ["ECONNREFUSED", "ConnectionRefusedError", "ConnectException"];
    for (ran, cause) in runs("fail", "amount, chance_units").iter().zip(causes) {
        ran.exits(3).says(cause);
    }
}
