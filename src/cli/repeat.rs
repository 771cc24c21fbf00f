//! The commands that repeat a run, repeat one of its vectors, and show that vector's steps.

use std::fmt::Display;

use super::run::Args;
use crate::check::Settings;
use crate::config::Config;
use crate::output::shell_line;
use crate::report::Report;
use crate::vectors::DEFAULT_SEED;
use crate::verifier::option_words;

fn flag(name: &str, values: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    values.into_iter().flat_map(|value| [format!("--{name}"), value.to_string()]).collect()
}

fn line(command: &str, parts: &[&[String]]) -> String {
    format!("fairvec {command} {}", shell_line(parts.concat())).trim_end().to_owned()
}

/// The options that decide which vectors there are.
fn vector_options(args: &Args, settings: &Settings, config: &Config) -> Vec<String> {
    let schemes = flag("scheme", args.schemes.files.iter().chain(&config.schemes).map(|path| path.display()));
    let source = match &args.stored {
        Some(path) => vec![flag("vectors", [path.display()])],
        None => vec![
            flag("finds", args.vectors.finds.iter().chain(&config.finds).map(|path| path.display())),
            flag("seed", Some(&settings.recipe.seed).filter(|seed| *seed != DEFAULT_SEED)),
            flag("random", settings.is_random_given.then_some(settings.recipe.random)),
        ],
    };
    [schemes, source.concat()].concat()
}

pub fn add_commands(report: &mut Report, args: &Args, settings: &Settings, config: &Config) {
    let vectors = vector_options(args, settings, config);
    let config_file = flag("config", args.config.iter().map(|path| path.display()));
    let verifier = [config_file, flag("timeout", args.timeout), option_words(&args.check.options())].concat();
    let all = Vec::from_iter(args.all.then(|| "--all".to_owned()));
    let chosen = [flag("op", &args.check.ops), flag("vector", &args.only), all].concat();
    report.command = line("run", &[&chosen, &vectors, &args.gate.words(), &verifier]);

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
