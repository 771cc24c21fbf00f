//! The commands of the docs are run, and must print what the docs show.
//!
//! Each page starts in a folder that holds `docs/examples/*`. A block after `<!-- file: NAME -->` is
//! written to that file. In a `console` block each `$ ` line is run, and must exit 0 unless it ends in `#
//! exits N`; each other line must be in its output, where `…` stands for any text.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use rayon::prelude::*;
use regex::Regex;

use crate::support::{FAIRVEC, Project, Ran, repo};

fn pages() -> Vec<String> {
    let within = |dir: &'static str| {
        let names = Path::new(&repo(dir)).read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        names.map(move |name| format!("{dir}/{}", name.display()))
    };
    let all = [".", "docs", "spec", "spec/schemes"].into_iter().flat_map(within);
    all.filter(|page| page.ends_with(".md")).collect()
}

fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Runs a `console` block, and returns how many commands it has.
fn run_block(project: &Project, page: &str, block: &str) -> usize {
    let path =
        format!("{}:{}", Path::new(FAIRVEC).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let block = format!("\n{}", block.replace("\\\n", " "));
    let commands: Vec<&str> = block.split("\n$ ").skip(1).collect();
    for command in &commands {
        let (line, shown) = command.split_once('\n').unwrap_or((command, ""));
        let code = line.rsplit_once("# exits ").map_or(0, |(_, code)| code.trim().parse().unwrap());
        let ran = Ran::of(project.command("bash").args(["-c", line]).env("PATH", &path));
        assert_eq!(ran.code, Some(code), "{page}: {line}\n{}", ran.text);
        for wanted in shown.lines() {
            let pattern = folded(wanted).split('…').map(regex::escape).collect::<Vec<_>>().join(".*");
            let is_there = Regex::new(&pattern).unwrap().is_match(&folded(&ran.text));
            assert!(is_there, "{page}: {line}\ndoes not print {wanted:?}, but:\n{}", ran.text);
        }
    }
    commands.len()
}

fn run_page(page: &str) -> usize {
    let (project, text) = (Project::new(), std::fs::read_to_string(repo(page)).unwrap());
    Ran::of(project.command("cp").args(["-R", &repo("docs/examples/."), "."])).exits(0);
    let (mut file, mut is_console, mut block, mut commands) = (None, false, String::new(), 0);
    for event in Parser::new(&text) {
        match event {
            Event::Html(html) => {
                file = html.strip_prefix("<!-- file: ").map(|name| name.replace("-->", "").trim().to_owned())
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                (is_console, block) = (kind == CodeBlockKind::Fenced("console".into()), String::new());
            }
            Event::Text(text) => block += &text,
            Event::End(TagEnd::CodeBlock) => match file.take() {
                Some(name) => _ = project.write(&name, &block),
                None if is_console => commands += run_block(&project, page, &block),
                None => {}
            },
            _ => {}
        }
    }
    commands
}

#[test]
fn each_command_in_the_docs_does_what_they_show() {
    assert!(pages().par_iter().map(|page| run_page(page)).sum::<usize>() > 30);
}

#[test]
fn each_link_in_the_docs_leads_to_a_file() {
    for page in pages() {
        for event in Parser::new(&std::fs::read_to_string(repo(&page)).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
                continue;
            };
            let target = Path::new(&repo(&page)).with_file_name(dest_url.split('#').next().unwrap());
            assert!(dest_url.contains("://") || target.exists(), "{page} links to {dest_url}");
        }
    }
}

#[test]
fn the_help_of_each_command_has_an_example() {
    for command in [
        "run",
        "init",
        "diff",
        "replay",
        "infer",
        "explain",
        "list",
        "demo",
        "generate",
        "serve",
        "mine",
        "completions",
    ] {
        Project::new()
            .fairvec(&[command, "--help"])
            .exits(0)
            .says("Example")
            .says(&format!("fairvec {command}"));
    }
}
