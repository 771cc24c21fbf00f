//! Surveys are taken once. Those of the built-in ops are in a table, which a test proves fresh.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::sites::{Site, sites};
use super::steps::Stairs;
use super::survey::{Survey, Thoroughness};
use crate::faults::{self, Fault, Scope};
use crate::reference::Hash;
use crate::reference::expr::Expr;
use crate::scheme::{Library, Op};

static TAKEN: LazyLock<Mutex<HashMap<String, Arc<Survey>>>> = LazyLock::new(|| {
    Mutex::new(serde_json::from_str(include_str!("surveys.json")).expect("the table of surveys is valid"))
});

/// A digest of all that a survey depends on.
fn key(op: &Op, site: &Site, faults: &[&Fault]) -> Option<String> {
    let map = op.rule.map.as_ref()?;
    let bound = map.expr.rewrite(&mut |part| match part {
        Expr::Range => Some(Expr::constant(i128::from(site.range))),
        Expr::Input(position, _) => site.inputs[*position].integer().map(Expr::constant),
        _ => None,
    });
    let names: Vec<&str> = faults.iter().map(|fault| fault.name.as_str()).collect();
    let undefined = map.undefined_from.as_ref().map(ToString::to_string);
    let text = format!(
        "{:?} {bound} {:?} {:?} {undefined:?} {names:?}",
        op.rule.word_bits(),
        map.arithmetic,
        map.clamp
    );
    Some(Hash::Sha256.of(None, text.as_bytes()).to_string()[..16].to_owned())
}

/// Each site of an op, with what `look` makes of its curve if it has one.
fn each_curve<T>(
    op: &Op,
    mut look: impl FnMut(String, &dyn Fn(Thoroughness) -> Survey) -> T,
) -> Vec<(Site, Option<T>)> {
    let all = std::cell::LazyCell::new(|| faults::of(op));
    let visit = |site: Site| {
        let found = Stairs::new(&op.rule, &site).and_then(|stairs| {
            let faults: Vec<&Fault> = all.iter().filter(|fault| fault.scope == Scope::Curve).collect();
            Some(look(key(op, &site, &faults)?, &|thoroughness| Survey::take(&stairs, &faults, thoroughness)))
        });
        (site, found)
    };
    sites(&op.rule).into_iter().map(visit).collect()
}

/// Each site of an op, with the survey of its curve if it has one.
pub fn surveys(op: &Op) -> Vec<(Site, Option<Arc<Survey>>)> {
    let taken = || TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
    each_curve(op, |key, take| {
        let known = taken().get(&key).cloned();
        known.unwrap_or_else(|| {
            let survey = Arc::new(take(Thoroughness::Samples));
            taken().insert(key, survey.clone());
            survey
        })
    })
}

impl Survey {
    /// Every word that one fault gets wrong at a site, as far as the steps are walked.
    pub fn every_trap(op: &Op, site: &Site, fault: &Fault, thoroughness: Thoroughness) -> Vec<super::Words> {
        let survey = Stairs::new(&op.rule, site).map(|stairs| Self::take(&stairs, &[fault], thoroughness));
        survey
            .iter()
            .flat_map(|survey| &survey.traps)
            .flat_map(|trap| &trap.words)
            .map(|&[first, last]| first..=last)
            .collect()
    }
}

/// The text of the built-in table, from fresh surveys.
pub fn survey_table() -> String {
    let mut table = BTreeMap::new();
    for op in Library::built_in().ops() {
        each_curve(op, |key, take| _ = table.entry(key).or_insert_with(|| take(Thoroughness::Samples)));
    }
    let line = |(key, survey)| format!("\"{key}\":{}", serde_json::json!(survey));
    format!("{{\n{}\n}}\n", table.into_iter().map(line).collect::<Vec<_>>().join(",\n"))
}
