//! `fairvec init LEFT RIGHT`: a check for each pair of functions.

use std::collections::HashSet;

use fairvec_harness::StartError;

use super::consent::confirmed;
use super::{Entry, Places, say_line};
use crate::discover::pairs::{Function, functions, paired};
use crate::scheme::USUAL_INPUTS;
use crate::verifier::{Check, Pairing, Patience};

pub(super) fn entries(sides: [&Places; 2], patience: Patience) -> Result<Vec<Entry>, StartError> {
    let mut entries = Vec::new();
    let [left, right] = sides.map(|places| all_functions(places, patience, &mut entries));
    let (left, right, mut taken, mut names) = (left?, right?, HashSet::new(), HashSet::new());
    for (own, pair) in right.iter().zip(paired(&left, &right)) {
        let Some((at, [other, check])) = pair else {
            entries.extend(own.is_game().then(|| unassigned(&own.check, "has no counterpart")));
            continue;
        };
        taken.insert(at);
        let Some(inputs) = own.inputs.clone().filter(|inputs| left[at].inputs.as_ref() == Some(inputs))
        else {
            let why = format!(
                "goes with {}, but the names ({}) do not show what their inputs are. Give `against` and `inputs`",
                other.label(),
                own.params.join(", ")
            );
            entries.push(unassigned(&check, &why));
            continue;
        };
        say_line(&format!("{} is held against {}", check.label(), other.label()));
        let game = other.name().rsplit('.').next().unwrap_or_default();
        let name = (1..).map(|nth| format!("{game}-{nth}")).find(|name| names.insert(name.clone()));
        let inputs = Some(inputs).filter(|inputs| inputs != USUAL_INPUTS);
        // A function with no shape of its own needs no check of its own.
        let against = match other.function().filter(|_| other.shape == Default::default()) {
            Some(function) => Some(function.to_string()),
            None => {
                entries.push((
                    Check { pairing: Pairing { name: name.clone(), ..Pairing::default() }, ..other.clone() },
                    None,
                ));
                name
            }
        };
        entries.push((Check { pairing: Pairing { name: None, against, inputs }, ..check }, None));
    }
    let alone = left.iter().enumerate().filter(|(at, function)| !taken.contains(at) && function.is_game());
    entries.extend(alone.map(|(_, function)| unassigned(&function.check, "has no counterpart")));
    match entries.is_empty() {
        true => Err(StartError(
            "no function of the one has the name, or the answers, of a function of the other".into(),
        )),
        false => Ok(entries),
    }
}

fn unassigned(check: &Check, why: &str) -> Entry {
    let line = format!("{} {why}", check.label());
    say_line(&line);
    (check.clone(), Some(line))
}

fn all_functions(
    places: &Places,
    patience: Patience,
    entries: &mut Vec<Entry>,
) -> Result<Vec<Function>, StartError> {
    let confirm =
        |names| confirmed(names, String::clone, "Call", "use `fairvec diff` on two named functions");
    let checks = match places {
        Places::One(check) if check.function().is_none() => {
            return Err(StartError(
                "init pairs functions; hold a page against another with `against` in the config".into(),
            ));
        }
        Places::One(check) => return functions(check, patience, confirm),
        Places::Folder(checks) => confirmed(checks.clone(), Check::label, "Load", "give two files")?,
    };
    let mut all = Vec::new();
    for check in &checks {
        match functions(check, patience, confirm) {
            Ok(found) => all.extend(found),
            Err(_)
                if check
                    .function()
                    .is_some_and(|it| crate::discover::folder::looks_like_it_hashes(it.place.as_ref())) =>
            {
                entries.push(unassigned(check, "seems to hash, and did not load"));
            }
            Err(_) => say_line(&format!("{} did not load", check.label())),
        }
    }
    Ok(all)
}
