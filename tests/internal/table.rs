//! Generates the table of reaches, and the table of faults in the docs.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::faults::{self, Fault};
use crate::scheme::Library;
use crate::suite::{Recipe, measure_reaches};
use crate::vector::Reach;
use rayon::prelude::*;

const HEAD: &str = "# Faults

Each fault in the catalogue that can change the result of a built-in op. `fairvec list faults` adds the fix and the
reach on every op, and [diagnosis.md](diagnosis.md) says how reach is measured. A test generates this page.

- **Reach** is the widest on any op.
- **Real seeds** says on how many of the fault's ops the default vectors catch it with no forged digest. On the
  rest it needs forging, so a command line or a hash that cannot be forged goes untested on it there.
- **A million rounds** is the chance that a million random rounds would show it, at that reach.

| Fault | Clause | What the verifier does | Reach | Real seeds | A million rounds |
|---|---|---|---|---|---|
";

#[test]
fn the_tables_of_faults_are_fresh() {
    let (mut rows, mut table) = (BTreeMap::<_, Vec<(Fault, Reach, bool)>>::new(), Vec::new());
    for op in Library::built_in().ops() {
        let (faults, edges) = (faults::of(op), Recipe::default().edges(op).vectors);
        let reaches = measure_reaches(op, &faults);
        table.push(format!("\"{}\":{}", op.name, serde_json::json!(reaches)));
        let row = |(fault, reach): (Fault, Option<Reach>)| {
            let (reach, faulty) = (reach?, fault.apply(&op.rule));
            Some((
                fault,
                reach,
                edges.iter().any(|vector| vector.forged.is_empty() && vector.catches(&faulty)),
            ))
        };
        for row in faults.into_par_iter().zip(reaches).filter_map(row).collect::<Vec<_>>() {
            rows.entry((row.0.clause, row.0.name.clone())).or_default().push(row);
        }
    }
    super::fresh::assert_fresh("data/reaches.json", format!("{{\n{}\n}}\n", table.join(",\n")).as_bytes());
    let mut page = HEAD.to_owned();
    for ((clause, name), ops) in rows {
        let (fault, reach, _) =
            ops.iter().rev().max_by(|a, b| a.1.weight().total_cmp(&b.1.weight())).unwrap();
        let real = match ops.iter().filter(|(.., is_real)| *is_real).count() {
            0 => "no".to_owned(),
            all if all == ops.len() => "yes".to_owned(),
            some => format!("{some} of {}", ops.len()),
        };
        let by_chance = match *reach {
            Reach::Share(share) => -(1e6 * (-share).ln_1p()).exp_m1() * 100.0,
            Reach::Typed => 0.0,
        };
        let by_chance = match by_chance {
            99.5.. => "yes".to_owned(),
            ..0.5 => "no".to_owned(),
            _ => format!("{by_chance:.0}%"),
        };
        let says = fault.says.replace('|', "\\|");
        writeln!(page, "| `{name}` | {clause} | {says} | {reach} | {real} | {by_chance} |").unwrap();
    }
    super::fresh::assert_fresh("docs/faults.md", page.as_bytes());
}
