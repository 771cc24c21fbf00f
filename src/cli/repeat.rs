//! The commands that repeat a run, repeat one of its vectors, and show that vector's steps.

use std::fmt::Display;

use super::run::Args;
use crate::config::Vectors;
use crate::options::words_for;
use crate::report::Report;
use crate::text::shell_line;
use crate::verifier::CheckOptions;

fn flag(name: &str, values: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    values.into_iter().flat_map(|value| [format!("--{name}"), value.to_string()]).collect()
}

fn line(command: &str, parts: &[&[String]]) -> String {
    format!("fairvec {command} {}", shell_line(parts.concat())).trim_end().to_owned()
}

pub fn add_commands(report: &mut Report, args: &Args, vectors: Vectors) {
    let vectors = match &args.stored {
        Some(path) => [words_for(&vectors.own), flag("vectors", [path.display()])].concat(),
        None => words_for(&vectors),
    };
    let config_file = flag("config", args.config.iter().map(|path| path.display()));
    let check = CheckOptions { op: Vec::new(), ..args.check.without_secrets() };
    let verifier = [config_file, words_for(&args.project.waiting), words_for(&check)].concat();
    let all = Vec::from_iter(args.all.then(|| "--all".to_owned()));
    let chosen = [flag("op", &args.check.op), flag("vector", &args.only), all].concat();
    report.command = line("run", &[&chosen, &vectors, &words_for(&args.project.gate), &verifier]);

    for example in report.findings.iter_mut().filter_map(|finding| finding.example.as_mut()) {
        if example.needs_whole_run {
            example.repeat.clone_from(&report.command);
            continue;
        }
        let id = std::slice::from_ref(&example.id);
        example.repeat = line("run", &[&flag("vector", id), &vectors, &verifier]);
        example.explain =
            line("explain", &[id, &flag("fault", &example.faults), &vectors, &flag("set", &example.pins)]);
    }
}
