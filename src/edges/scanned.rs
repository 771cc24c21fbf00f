//! Each curve is scanned once. The scans of the built-in ops are in a table, which a test proves fresh.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use super::scan::{BoundaryScan, Thoroughness};
use super::steps::Stairs;
use super::target::Words;
use crate::engine::DrawSite;
use crate::faults::{self, Fault};
use crate::rule::expr::Expr;
use crate::rule::{Hash, Rule};
use crate::scheme::Op;
use crate::sync::lock;

static TAKEN: LazyLock<Mutex<HashMap<String, Arc<BoundaryScan>>>> = LazyLock::new(|| {
    Mutex::new(
        serde_json::from_str(include_str!("../../data/scans.json")).expect("the table of scans is valid"),
    )
});

/// A digest of all that a scan depends on.
fn key(site: &DrawSite<'_>, faults: &[&Fault]) -> String {
    let map = &site.step.map;
    let bound = map.expr.rewrite(&mut |part| match part {
        Expr::Range => Some(Expr::constant(i128::from(site.range))),
        Expr::Name(slot, _) => site.vars(0).get(*slot)?.whole().map(Expr::constant),
        _ => None,
    });
    let names: Vec<&str> = faults.iter().map(|fault| fault.name.as_str()).collect();
    let (bits, undefined) = (Some(site.bits), map.undefined_from.as_ref().map(ToString::to_string));
    let text = format!("{bits:?} {bound} {:?} {:?} {undefined:?} {names:?}", map.arithmetic, map.clamp);
    Hash::Sha256.of(None, text.as_bytes()).to_string()[..16].to_owned()
}

/// Each site of an op, with what `look` makes of its curve if it has one. It gets the key, and a way to scan.
fn each_curve<T>(
    op: &Op,
    mut look: impl FnMut(String, &dyn Fn() -> BoundaryScan) -> T,
) -> Vec<(DrawSite<'_>, Option<T>)> {
    let all = std::cell::LazyCell::new(|| faults::of(op));
    let visit = |site| {
        let found = Stairs::new(&site).map(|stairs| {
            let faults: Vec<&Fault> = all.iter().filter(|fault| fault.scope.is_of_one_word()).collect();
            look(key(&site, &faults), &|| {
                BoundaryScan::take(&op.rule, &stairs, &faults, Thoroughness::Samples)
            })
        });
        (site, found)
    };
    op.rule.draw_sites().into_iter().map(visit).collect()
}

/// Each site of an op, with the scan of its curve if it has one.
pub fn scans(op: &Op) -> Vec<(DrawSite<'_>, Option<Arc<BoundaryScan>>)> {
    each_curve(op, |key, take| {
        let known = lock(&TAKEN).get(&key).cloned();
        known.unwrap_or_else(|| {
            let scan = Arc::new(take());
            lock(&TAKEN).insert(key, scan.clone());
            scan
        })
    })
}

impl BoundaryScan {
    /// For each of some faults that is slight, every word that it gets wrong at a site, as far as the steps are walked.
    pub fn all_witnesses(
        rule: &Rule,
        site: &DrawSite<'_>,
        faults: &[&Fault],
        thoroughness: Thoroughness,
    ) -> Vec<Vec<Words>> {
        let scan = Stairs::new(site).map(|stairs| Self::take(rule, &stairs, faults, thoroughness));
        let traps = scan.iter().flat_map(|scan| &scan.traps);
        traps.map(|trap| trap.words.iter().map(|&[first, last]| first..=last).collect()).collect()
    }
}

/// The text of the built-in table, from fresh scans.
#[cfg(test)]
pub fn scan_table() -> String {
    let mut table = std::collections::BTreeMap::new();
    for op in crate::scheme::Library::built_in().ops() {
        each_curve(op, |key, take| _ = table.entry(key).or_insert_with(take));
    }
    let line = |(key, scan)| format!("\"{key}\":{}", serde_json::json!(scan));
    format!("{{\n{}\n}}\n", table.into_iter().map(line).collect::<Vec<_>>().join(",\n"))
}
