//! Each format shows the one verdict, and keeps other people's text as text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use serde_json::{Value, json};

use crate::support::Project;

const ROLL: &str = "dice-sha512/roll";
const FILES: [&str; 4] = ["r.xml", "r.md", "badge.json", "r.html"];
const ALL: [&str; 4] = ["--junit=r.xml", "--markdown=r.md", "--badge=badge.json", "--html=r.html"];
const NASTY: &str = "<script>x</script> @octocat #12 [a](b) www.example.com :tada: *b* | ]]> &amp; \
                     \u{1b}[31m \u{1} \u{202e} \u{ffff} ` ```\n```\n# big\n</details>";

fn all<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&ALL, more].concat()
}

/// How many failures, errors and skips the JUnit report has, which must be what its root says.
fn junit(project: &Project) -> [usize; 3] {
    let text = project.read("r.xml");
    let xml = roxmltree::Document::parse(&text).unwrap();
    [("failure", "failures"), ("error", "errors"), ("skipped", "skipped")].map(|(tag, total)| {
        let count = xml.descendants().filter(|node| node.has_tag_name(tag)).count();
        assert_eq!(xml.root_element().attribute(total), Some(count.to_string().as_str()));
        count
    })
}

fn badge(project: &Project) -> (String, String) {
    let badge: Value = serde_json::from_str(&project.read("badge.json")).unwrap();
    // Shields refuses any key outside its schema.
    let keys: Vec<_> = badge.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["schemaVersion", "label", "message", "color", "logoSvg"]);
    roxmltree::Document::parse(badge["logoSvg"].as_str().unwrap()).unwrap();
    ["message", "color"].map(|key| badge[key].as_str().unwrap().to_owned()).into()
}

#[track_caller]
fn each_says(project: &Project, files: &[&str], text: &str) {
    for file in files {
        assert!(project.read(file).contains(text), "{text:?} is not in {file}:\n{}", project.read(file));
    }
}

/// The text of each element of a class in the page.
fn spans(page: &str, class: &str) -> Vec<String> {
    let span = Regex::new(&format!(r#"<span class="{class}"[^>]*>([^<]*)<"#)).unwrap();
    span.captures_iter(page).map(|found| found[1].to_owned()).collect()
}

/// The page for a played fault, and the example that it draws.
fn drawn(op: &str, fault: &str) -> (String, Value) {
    let project = Project::new();
    let ran = project.played(op, &[fault], &ALL);
    (project.read("r.html"), ran.exits(1).json["findings"][0]["example"].clone())
}

#[test]
fn a_pass_is_green_and_each_format_records_how_to_repeat_it() {
    let project = Project::new();
    let ran = project.moody("", &all(&["--seed", "our-own-seed"]));
    assert_eq!(junit(&project), [0, 0, 0]);
    assert_eq!(badge(&project), ("conforms on 2 ops".into(), "brightgreen".into()));
    let vectors = ran.exits(0).json["vectors"].as_str().unwrap();
    for text in ["conforms", "our-own-seed", env!("CARGO_PKG_VERSION"), vectors] {
        each_says(&project, &FILES, text);
    }
}

#[test]
fn a_divergence_is_red_and_named() {
    let project = Project::new();
    project.moody("inclusive", &ALL).exits(1);
    assert_eq!(junit(&project), [2, 0, 0], "the verdict and the finding");
    assert_eq!(badge(&project), ("diverges: 1 problem".into(), "red".into()));
    each_says(&project, &FILES, "diverges: 1 problem");
    each_says(&project, &["r.xml", "r.md", "r.html"], "limit-inclusive");
}

#[test]
fn an_untested_run_is_an_error_in_junit() {
    let project = Project::new();
    project.write("words", "no");
    for (habits, more) in [("dies", &[][..]), ("fussy", &["--strict"]), ("less", &["--require", ROLL])] {
        project.moody(habits, &all(more)).exits(3);
        assert!(matches!(junit(&project), [0, (1..), _]));
        assert_eq!(badge(&project).1, "lightgrey");
        each_says(&project, &FILES, "untested");
    }
}

#[test]
fn skips_show_in_each_format() {
    let project = Project::new();
    let skipped = project.moody("fussy", &ALL).exits(0).count("skipped");
    assert!(matches!(junit(&project), [0, 0, (1..)]));
    let (message, colour) = badge(&project);
    assert!(message.starts_with(&format!("passes with {skipped} vectors unasked")) && colour == "yellow");
    each_says(&project, &["r.xml", "r.md", "r.html"], "refuses a seed that is not 64 hex digits");
}

#[test]
fn an_excused_divergence_is_shown_and_never_said_to_conform() {
    let project = Project::new();
    for excuse in [&["--tolerate", "1e-3"][..], &["--baseline", "known.json", "--update-baseline"]] {
        project.moody("inclusive", &all(excuse)).exits(0);
        assert_eq!(junit(&project), [0, 0, 1]);
        assert_eq!(badge(&project), ("passes with 1 known divergence".into(), "orange".into()));
        each_says(&project, &["r.xml", "r.md", "r.html"], "limit-inclusive");
        assert!(FILES.iter().all(|file| !project.read(file).contains("conform")));
    }
    project.moody("less", &all(&["--baseline", "known.json"])).exits(1);
    assert_eq!(junit(&project), [2, 0, 0], "the verdict and the stale entry");
    each_says(&project, &["r.xml", "r.md", "r.html"], "The baseline accepts limit-inclusive");
}

/// The Markdown outside code, as GitHub's dialect reads it. It must have no markup but our own.
fn prose(markdown: &str) -> String {
    let (mut prose, mut is_code) = (String::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Text(text) if !is_code => prose += &text,
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Emphasis) => {
                panic!("{event:?} in:\n{markdown}")
            }
            _ => {}
        }
    }
    prose
}

#[test]
fn seeds_and_a_verifiers_words_stay_text() {
    let project = Project::new();
    project.write("words", NASTY);
    for (habits, seed) in [("refuses", "a"), ("crashes", "a"), ("dies", "a"), ("", NASTY)] {
        project.moody(habits, &all(&["--seed", seed]));
        junit(&project);
        badge(&project);
        each_says(&project, &["r.xml", "r.md", "r.html"], "@octocat");
        each_says(&project, &["r.xml", "r.md", "r.html"], "\\u202e");
        for text in FILES.map(|file| project.read(file)) {
            assert!(!text.contains(['\u{1b}', '\u{1}', '\u{202e}', '\u{ffff}']), "{text}");
        }
        assert!(!project.read("r.html").contains("<script"));
        let prose = prose(&project.read("r.md"));
        assert!(!prose.contains(['@', '#', '`', '|', '<']) && !prose.contains("www."), "{prose}");
        assert!(prose.contains("To repeat the run"), "{prose}");
    }
}

#[test]
fn markdown_fits_a_comment_whatever_the_run() {
    let (project, long) = (Project::new(), "`🎲\u{1}".repeat(5000));
    let stale = |nth| json!({"op": format!("{nth} {}", &long[..600]), "cause": &long[..6000]});
    let baseline = json!({"format": 1, "accepted": (0..300).map(stale).collect::<Vec<_>>()});
    let args = all(&["--baseline", "known.json", "--seed", &long, "--random", "20", "--tolerate", "1e-20"]);
    let ran = project.write("known.json", baseline.to_string()).played("*/*", &["fallback-is-zero"], &args);
    let markdown = project.read("r.md");
    assert!(markdown.len() < 65_536, "{}", markdown.len());
    assert!(markdown.contains(ran.exits(1).json["vectors"].as_str().unwrap()));
    assert!(prose(&markdown).contains("more, which") && markdown.contains("fallback-is-zero"));
}

#[test]
fn a_report_that_cannot_be_written_does_not_cost_the_others() {
    let project = Project::new();
    project.write("r.xml/in-the-way", "").moody("", &ALL).exits(2).says("cannot write r.xml");
    each_says(&project, &FILES[1..], "conforms");
}

#[test]
fn the_page_loads_nothing() {
    let (page, _) = drawn(ROLL, "limit-inclusive");
    let outward = Regex::new(r##"<script|<link|<img|src=|url\(|@import|href="[^#]"##).unwrap();
    assert_eq!(outward.find(&page), None);
}

#[test]
fn the_page_marks_each_family_as_the_json_counts_it() {
    let project = Project::new();
    let ran = project.moody("inclusive fussy", &all(&["--op", ROLL]));
    let page = project.read("r.html");
    for (family, class) in [("thresholds", "diverged"), ("nonces", "passed"), ("ordinary", "passed")] {
        assert!(page.contains(&format!(r#"class="cell {class}" title="{family}: "#)), "{family}");
    }
    let families = ran.json["ops"][0]["families"].as_object().unwrap();
    assert_eq!(page.matches(r#"<th scope="col""#).count(), families.len());
    assert!(page.contains(r#"<td class="cell partly""#) || page.contains(r#"<td class="cell skipped""#));
}

#[test]
fn the_page_draws_the_window_that_is_wrongly_kept() {
    let (page, _) = drawn(ROLL, "limit-inclusive");
    let million = format!("{:x}", 1_000_000);
    assert_eq!(spans(&page, "rejected focus"), [million.as_str()]);
    assert_eq!(spans(&page, "kept focus"), [million]);
}

#[test]
fn the_page_draws_a_read_across_the_end_of_a_block() {
    let (page, example) = drawn("yeet/read", "leftover-bytes-kept");
    let [right, end, start] = &spans(&page, "kept focus")[..] else { panic!("{page}") };
    assert!(example["expected"].as_array().unwrap().contains(&json!(right)));
    assert!(example["got"]["answer"].as_array().unwrap().contains(&json!(format!("{end}{start}"))));
}

#[test]
fn the_page_draws_the_bits_that_a_rounding_lost() {
    let (page, example) = drawn("betkyo/u64", "top-53-bits");
    let digest = example["input"]["digest"].as_str().unwrap();
    let word = u64::from_str_radix(&digest[..16], 16).unwrap();
    let bits = spans(&page, "(?:lost)? ?(?:differs)?").concat();
    let width = bits.len() / 3;
    assert_eq!(u64::from_str_radix(&bits[..width], 2), Ok(word));
    assert_eq!(u64::from_str_radix(&bits[2 * width..], 2), Ok(word >> 11 << 11));
}

#[test]
fn the_page_draws_the_values_on_either_side_of_a_floor() {
    let (page, example) = drawn("betkyo/bust100", "doubles-for-exact");
    let [right, yours] = [&example["expected"], &example["got"]["answer"]].map(|n| n.as_u64().unwrap());
    assert_eq!(spans(&page, "tick"), vec![right.max(yours).to_string(); 2]);
    let left = Regex::new(r"left:(\d+)%").unwrap();
    let is_below: Vec<_> = left.captures_iter(&page).map(|at| at[1].parse::<u8>().unwrap() < 50).collect();
    assert_eq!(is_below, [right < yours, yours < right]);
}

#[test]
fn the_page_draws_the_bytes_where_two_messages_part() {
    let (page, example) = drawn(ROLL, "characters-as-bytes");
    let seed = example["input"]["client_seed"].as_str().unwrap();
    let first = seed.bytes().find(|byte| !byte.is_ascii()).unwrap();
    assert_eq!(spans(&page, "byte differs")[0], format!("{first:02x}"));
}

#[test]
fn a_long_round_is_drawn_only_around_where_it_parts() {
    let (page, _) = drawn("yeet/read", "counter-wraps-at-256");
    assert!(page.contains("The message of hash 257 differs"), "{page}");
    assert!(page.len() < 20_000);
}
