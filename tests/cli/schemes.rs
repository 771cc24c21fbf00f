//! A user's own scheme file gets all that a built-in one does, and its mistakes are pointed out.

use std::fs::read_to_string;

use serde_json::Value;

use crate::support::{FAIRVEC, Project, files_in, repo};

const OWN: [&str; 4] = ["--scheme", "duck.toml", "--op", "duckdice/dice"];

/// A project with DuckDice's rule, and a right and a wrong verifier of it.
fn duckdice() -> Project {
    let project = Project::new();
    project.write("duck.toml", read_to_string(repo("docs/examples/schemes/duckdice.toml")).unwrap());
    project.write("duck.mjs", read_to_string(repo("tests/fixtures/schemes/duckdice.mjs")).unwrap());
    project
}

fn with<'a>(first: &[&'a str], more: &[&'a str]) -> Vec<&'a str> {
    [first, &OWN, more].concat()
}

/// Loads some ops as a scheme, through the Rust API.
fn load(ops: &str) -> Result<(), String> {
    match fairvec::op("stake/dice").scheme(&format!("format = 1\nname = \"mine\"\n{ops}")).answer([]) {
        Err(fairvec::Error::BadScheme(mistake)) => Err(mistake.replace("the scheme:", "mine.toml:")),
        _ => Ok(()),
    }
}

#[test]
fn each_sites_rule_takes_under_20_lines_reproduces_its_rounds_and_is_served() {
    for path in
        [files_in("docs/examples/schemes", "toml"), files_in("tests/fixtures/schemes", "toml")].concat()
    {
        assert!(read_to_string(&path).unwrap().lines().count() < 20, "{path}");
        let name = path.rsplit(['/', '\\']).next().unwrap().trim_end_matches(".toml");
        let own = ["--scheme", &path, "--op", name];
        let ran = Project::new().run(&[&own[..], &["--strict", "--", FAIRVEC, "serve"], &own].concat());
        assert!(!ran.exits(0).text.contains("no real rounds"), "{}", ran.text);
        assert!(ran.json["ops"][0]["families"]["extreme-words"]["passed"].as_u64() > Some(0), "{path}");
    }
}

#[test]
fn a_bug_that_only_a_forged_digest_reaches_is_found_named_and_explained() {
    let project = duckdice();
    project.run(&with(&["--strict"], &["--js", "duck.mjs#roll"])).exits(0);
    let ran = project.run(&with(&[], &["--js", "duck.mjs#throwing"]));
    assert_eq!(ran.exits(1).causes(), ["fallback-throws"]);
    let example = &ran.json["findings"][0]["example"];
    let tail = &example["forged"][0]["digest"].as_str().unwrap()[125..];
    assert_eq!(example["expected"], u64::from_str_radix(tail, 16).unwrap());
    project
        .fairvec(&["explain", example["id"].as_str().unwrap(), "--scheme", "duck.toml"])
        .exits(0)
        .says(tail);
}

#[test]
fn serve_plays_its_faults() {
    let ran = duckdice().run(&with(&[], &with(&["--", FAIRVEC, "serve"], &["--fault", "limit-inclusive"])));
    assert_eq!(ran.exits(1).causes(), ["limit-inclusive"]);
}

#[test]
fn explain_shows_the_steps_of_a_published_round() {
    let seeds = [
        "fcb11e45ceaeab9d9e683552eb354797e6ef21527568332a9324112c6aacc133",
        "wA4mXnm7DNOEzqR13sZOx0Vd4FfwrV",
    ];
    let args = ["explain", "--scheme", "duck.toml", "duckdice/dice", seeds[0], seeds[1], "2"];
    duckdice().fairvec(&args).exits(0).says("SHA-512").says("9545");
}

#[test]
fn init_finds_it_and_names_the_scheme_in_the_config() {
    let project = duckdice();
    project.fairvec(&["init", "--scheme", "duck.toml", "duck.mjs#roll"]).exits(0).says("is duckdice/dice");
    assert!(project.read("fairvec.toml").contains("schemes = [\"duck.toml\"]"));
    assert_eq!(project.run(&[]).exits(0).json["ops"][0]["op"], "duckdice/dice");
}

#[test]
fn generated_files_run_without_the_scheme_file() {
    let project = duckdice();
    project.fairvec(&with(&["generate"], &["--out", "vectors"])).exits(0);
    std::fs::remove_file(project.path("duck.toml")).unwrap();
    let run = |function| project.run(&["--vectors", "vectors", "--op", "duckdice/dice", "--js", function]);
    assert!(run("duck.mjs#roll").exits(0).count("passed") > 1000);
    assert_eq!(run("duck.mjs#throwing").exits(1).causes(), ["fallback-throws"]);
}

#[test]
fn mined_seeds_become_vectors() {
    let project = duckdice();
    project.fairvec(&with(&["mine"], &["--reach", "2^-20.5", "--out", "finds"])).exits(0);
    project.fairvec(&with(&["generate"], &["--finds", "finds", "--out", "."])).exits(0);
    let (finds, vectors) = (project.read("finds"), project.read("duckdice/dice.json"));
    let find: Value =
        serde_json::from_str(finds.lines().rfind(|line| line.contains("\"find\"")).unwrap()).unwrap();
    assert!(vectors.contains(&find["find"]["input"].to_string()), "{find}");
    project.run(&with(&["--finds", "finds"], &["--js", "duck.mjs#roll"])).exits(0);
}

#[test]
fn a_wrong_round_stops_the_run_before_the_verifier_starts() {
    let project = duckdice();
    let right = project.read("duck.toml");
    for (wrong, advice) in
        [("9546", "gives 9545,"), ("95.45", "unit of the formula"), ("'9545'", "no quotes")]
    {
        project.write("duck.toml", right.replace("= 9545", &format!("= {wrong}")));
        project.run(&with(&[], &["--", "touch", "started"])).exits(2).says("duck.toml:11:").says(advice);
        assert!(!project.path("started").exists());
    }
}

#[test]
fn the_report_says_when_a_scheme_lists_no_rounds() {
    let project = duckdice();
    project.write("duck.toml", project.read("duck.toml").split("rounds = ").next().unwrap());
    let ran = project.run(&with(&[], &["--js", "duck.mjs#roll"]));
    assert!(ran.exits(0).says("lists no real rounds").json["notes"].to_string().contains("no real rounds"));
}

#[test]
fn a_file_saved_on_windows_gives_the_same_vectors() {
    let project = duckdice();
    let clean = project.read("duck.toml");
    let generated =
        |text: &[u8]| project.write("duck.toml", text).fairvec(&with(&["generate"], &["--out", "."]));
    let [unix, windows] = [clean.clone(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))].map(|text| {
        generated(text.as_bytes()).exits(0);
        project.read("SHA256SUMS")
    });
    assert_eq!(unix, windows);
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    generated(&utf16).exits(2).says("save it as UTF-8");
    generated(&[b'#'; (1 << 20) + 1]).exits(2).says("larger than 1 MiB");
}

#[test]
fn a_mistake_gets_its_line_a_pointer_and_what_would_be_right() {
    let roulette = "[ops.base]\nfrom = 'stake/roulette'\nderive.message = '{client_seed}:{nonce}'\n";
    let lines = read_to_string(repo("tests/fixtures/schemes/mistakes.txt")).unwrap();
    let in_ops = lines.lines().map(|line| format!("{roulette}[ops.mine]\nfrom = 'base'\n{line}\n"));
    let whole =
        ["", "[op.dice]", "[[ops]]", "rounds = []", "[ops.Dice]", "[ops.a]", "[ops.a]\nfrom = 'stake/dise'"];
    let message = |text: String| format!("{}\n\n", load(&text).map(drop).expect_err(&text));
    insta::assert_snapshot!(in_ops.chain(whole.map(str::to_owned)).map(message).collect::<String>());
}

#[test]
fn each_limit_takes_its_count_and_refuses_one_more() {
    fn each(count: usize, item: fn(usize) -> String) -> String {
        (0..count).map(item).collect()
    }
    const HASH: &str = "[ops.a]\nderive.hash = 'sha256'\nderive.message";
    const DICE: &str = "[ops.a]\nfrom = 'stake/dice'\n";
    const ROUND: &str = "{ server_seed = 'server', client_seed = 'client', nonce = 1, expected = 7111 },";
    let holds = |limit: usize, scheme: fn(usize) -> String| {
        load(&scheme(limit)).unwrap();
        let refusal = load(&scheme(limit + 1)).unwrap_err().to_string();
        assert!(refusal.lines().next().unwrap().contains(&limit.to_string()), "{refusal}");
    };
    holds(100, |count| each(count, |n| format!("[ops.a{n}]\nfrom = 'stake/dice'\n")));
    holds(100, |count| format!("[inputs]\n{}{HASH} = '{{a0}}'", each(count, |n| format!("a{n} = 'text'\n"))));
    holds(12, |count| {
        let inputs = each(count, |n| format!("inputs.a{n} = 'text'\n"));
        format!("{HASH} = '{}'\n{inputs}", each(count, |n| format!("{{a{n}}}")))
    });
    holds(32, |count| format!("inputs.a.values = [{}]\n{DICE}", each(count, |n| format!("{n},"))));
    let slow = load(&format!("{DICE}read = {{ bits = 8, below = 4 }}\ncollect.count = 4096"));
    assert!(slow.unwrap_err().to_string().contains("over 100000 steps"));
    holds(4096, |count| format!("{DICE}collect.count = {count}"));
    holds(500, |count| format!("{DICE}map.exact = '{:count$}'", "x"));
    holds(500, |count| format!("{HASH} = '{:count$}'", "{nonce}"));
    holds(1000, |count| format!("[ops.a]\nfrom = 'dice-sha512/roll'\nrounds = [{}]", ROUND.repeat(count)));
}

#[test]
fn a_doubled_dollar_sign_before_a_placeholder_is_one_dollar_sign() {
    // The digest is that of `printf '$7' | sha256sum`.
    let round =
        "{ nonce = 7, expected = 'ee0afb030fe0274152779b8ca6788588440baf31aeb1fab592ee377f4211fa9b' }";
    load(&format!("[ops.a]\nderive = {{ hash = 'sha256', message = '$${{nonce}}' }}\nrounds = [{round}]"))
        .unwrap();
}

#[test]
fn the_parts_of_the_stages_that_no_built_in_op_uses_give_their_rounds() {
    let scheme = ["--scheme", &repo("tests/fixtures/parts.toml")];
    let run = [&scheme[..], &["--strict", "--op", "parts", "--", FAIRVEC, "serve"], &scheme].concat();
    Project::new().run(&run).exits(0).says("on 5 ops");
}

#[test]
fn the_steps_after_a_remainder_are_aimed_at() {
    let source = "import hmac
def prize(server_seed, client_seed, nonce):
    x = int(hmac.new(server_seed.encode(), f'{client_seed}:{nonce}'.encode(), 'sha256').hexdigest()[:8], 16)
    return 0 if x % 10**6 < 700000 else 1 if x % 10**6 < 999990 else 2
";
    let args =
        ["--scheme", &repo("tests/fixtures/parts.toml"), "--op", "parts/prize", "--py", "box.py#prize"];
    for (verifier, code) in
        [(source.into(), 0), (source.replace("< 7", "<= 7"), 1), (source.replace("else 2", "else 1"), 1)]
    {
        Project::new().write("box.py", verifier).run(&args).exits(code);
    }
}

#[test]
fn a_run_says_when_a_formulas_steps_get_no_vectors() {
    let project = Project::new();
    project.write(
        "w.toml",
        "format = 1\nname = 'w'\n[ops.v]\nfrom = 'stake/dice'\nmap.double = 'floor(abs(x - 2^31) / 1e6)'",
    );
    let args = ["--scheme", "w.toml", "--op", "w/v", "--", FAIRVEC, "serve", "--scheme", "w.toml"];
    project.run(&args).exits(0).says("the steps of the formula");
}
