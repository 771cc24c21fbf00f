//! Tries every function of a project, and tells the user what becomes of each.

use std::path::{Path, PathBuf};

use fairvec_harness::{StartError, interrupted};

use super::consent::confirmed;
use super::{Entry, Places, say, say_line};
use crate::discover::{Dossier, Fate, Match, Trial, decide, folder, page};
use crate::scheme::Op;
use crate::text::{shortened, visible_lines};
use crate::verifier::{Check, Patience};

pub(super) fn entries(places: &Places, ops: &[&Op], patience: Patience) -> Result<Vec<Entry>, StartError> {
    let mut survey = Survey { ops, patience, dossiers: Vec::new(), loaded: Vec::new(), entries: Vec::new() };
    match places {
        Places::One(check) if check.page().is_some() => survey.examine_page(check)?,
        Places::One(check) => survey.examine(check, &[])?,
        Places::Folder(checks) => survey.examine_folder(checks)?,
    }
    let unloaded = std::mem::take(&mut survey.entries);
    survey.conclude(matches!(places, Places::Folder(_)));
    Ok(survey.entries.into_iter().chain(unloaded).collect())
}

struct Survey<'a> {
    ops: &'a [&'a Op],
    patience: Patience,
    dossiers: Vec<Dossier>,
    /// The places whose functions were tried.
    loaded: Vec<Check>,
    entries: Vec<Entry>,
}

fn place(check: &Check) -> &Path {
    Path::new(check.function().map_or("", |function| &function.place))
}

impl Survey<'_> {
    fn examine_folder(&mut self, checks: &[Check]) -> Result<(), StartError> {
        let checks = confirmed(checks.to_vec(), Check::label, "Load", "give one file and name its function")?;
        let files: Vec<PathBuf> = checks.iter().flat_map(|check| place(check).canonicalize()).collect();
        for check in checks.iter().take_while(|_| !interrupted()) {
            let Err(StartError(why)) = self.examine(check, &files) else { continue };
            // A host's last line is the error itself. Trying the file alone shows the rest.
            let is_cause = |line: &&str| line.starts_with("cannot load") && !line.ends_with(':');
            let cause = why.lines().find(is_cause).or(why.lines().last()).unwrap_or_default();
            let failure = format!("did not load ({})", shortened(cause.trim(), 300));
            if folder::looks_like_it_hashes(place(check)) {
                self.keep(check, format!("seems to hash, and {failure}"));
            } else {
                say_line(&format!("{} {failure}", check.label()));
            }
        }
        Ok(())
    }

    fn examine_page(&mut self, check: &Check) -> Result<(), StartError> {
        for game in page::games(check, self.ops, self.patience)? {
            match game {
                page::Game::Fits(dossier) => self.dossiers.push(*dossier),
                page::Game::FitsNothing(check, why) => self.keep(&check, why),
            }
        }
        Ok(())
    }

    /// Tries the functions of one place, but not those that it imports from another of `files`.
    fn examine(&mut self, check: &Check, files: &[PathBuf]) -> Result<(), StartError> {
        let mut trial = Trial::start(check, self.ops, self.patience)?;
        let own = place(check).canonicalize().unwrap_or_default();
        // A game that a factory or a base class of another file makes is still this file's own.
        let is_tried_elsewhere = |function: &String| {
            let file = trial.file_of(function).map(Path::new).filter(|file| *file != own);
            let declared = function.split('.').next().unwrap_or_default();
            file.is_some_and(|file| files.iter().any(|it| it == file) && folder::declares(file, declared))
        };
        let mut functions: Vec<String> =
            trial.functions().iter().filter(|it| !is_tried_elsewhere(it)).cloned().collect();
        if check.function().is_some() && check.name().is_empty() {
            functions = confirmed(functions, String::clone, "Call", "name one after a #")?;
        }
        for function in &functions {
            self.dossiers.push(trial.examine(function)?);
        }
        self.loaded.push(check.clone());
        Ok(())
    }

    fn conclude(&mut self, is_folder: bool) {
        let dossiers = std::mem::take(&mut self.dossiers);
        let mut lists = [
            ("Part of a checked function", vec![]),
            ("Only wraps a checked function", vec![]),
            ("Matched nothing", vec![]),
        ];
        let mut unexplained = std::mem::take(&mut self.loaded);
        for (dossier, fates) in dossiers.iter().zip(decide(&dossiers, self.ops)) {
            let check = &dossier.check;
            if dossier.may_use_hmac() {
                unexplained.retain(|file| place(file) != place(check));
            }
            let label = if is_folder { check.label() } else { check.name().to_owned() };
            for fate in fates {
                match fate {
                    Fate::Checked(equals) => {
                        say_line(&describe(&equals, self.ops));
                        self.entries.push((equals[0].check.clone(), None));
                    }
                    Fate::Unassigned(why) => self.keep(check, why),
                    Fate::Helper => lists[0].1.push(label.clone()),
                    Fate::Wrapper => lists[1].1.push(label.clone()),
                    Fate::Unrelated => lists[2].1.extend(check.function().map(|_| label.clone())),
                }
            }
        }
        // Beside other checks, a game that init cannot reach, as in a page's handler, would go unnoticed.
        let are_all_assigned = !self.entries.is_empty() && self.entries.iter().all(|(_, why)| why.is_none());
        for file in unexplained.iter().filter(|file| are_all_assigned && file.name().is_empty()) {
            if folder::makes_hmac(place(file)) {
                self.keep(file, "makes an HMAC outside the functions that init could call".to_owned());
            }
        }
        for (heading, names) in lists.iter().filter(|(_, names)| !names.is_empty()) {
            say_line(&format!("{heading}: {}", shortened(&names.join(", "), 2000)));
        }
        if let [Dossier { complaint: Some(complaint), .. }] = &dossiers[..] {
            say(&format!("Every call failed. The first: {}\n", visible_lines(&shortened(complaint, 1000))));
        }
    }

    /// Keeps a verifier or a file in the config with no op. A command is only told of, since without
    /// placeholders its check would claim that it speaks the protocol.
    fn keep(&mut self, check: &Check, why: String) {
        let line = format!("{} {why}", check.label());
        say_line(&line);
        if check.command().is_empty() {
            self.entries
                .push((Check { ops: Vec::new(), ..check.reshaped(|shape| shape.set.clear()) }, Some(line)));
        }
    }
}

/// A line on the first of some matches that fit equally.
fn describe(equals: &[Match], ops: &[&Op]) -> String {
    let Match { check, right, tried, .. } = &equals[0];
    let mut line = format!("{} is {}{}", check.label(), equals[0].op(), equals[0].shape());
    if right < tried {
        line += &format!(" (but wrong on {} of {tried} rounds)", tried - right);
    }
    if let Some(note) = ops.iter().find(|op| op.name == equals[0].op()).and_then(|op| op.note.as_ref()) {
        line += &format!(" ({note})");
    }
    if equals.len() > 1 {
        let others: Vec<&str> = equals[1..].iter().map(Match::op).collect();
        line += &format!("; {} would fit as well", others.join(", "));
    }
    line
}
