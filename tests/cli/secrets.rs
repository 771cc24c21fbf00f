//! Secrets stay out of every report, and nothing else is hidden with them.

use crate::support::{FAIRVEC, Project, Ran};

const SECRET: &str = "zq7Xw9Kp2Lm4";
const REPORTS: [&str; 5] = ["json", "junit", "markdown", "html", "badge"];

/// All that a run shows: on the terminal, and in each report.
fn shown(verifier: &[&str], inherited: &[(&str, &str)]) -> String {
    let project = Project::new();
    let mut command = project.command(FAIRVEC);
    command.args(["run", "--op", "stake/commit", "--random", "0"]).envs(inherited.iter().copied());
    command.args(REPORTS.map(|kind| format!("--{kind}={kind}"))).arg("--");
    let ran = Ran::of(command.args(verifier.iter().map(|word| word.replace("SECRET", SECRET))));
    assert!(matches!(ran.code, Some(1 | 3)), "{}", ran.text);
    ran.text + &REPORTS.map(|kind| project.read(kind)).concat()
}

#[track_caller]
fn assert_masked(shown: &str) {
    let is_partly_shown = shown.contains(&SECRET[..6]) || shown.contains(&SECRET[6..]);
    assert!(!is_partly_shown && shown.contains("***"), "{}", shown.split("<style>").next().unwrap());
}

#[test]
fn a_secret_in_a_command_is_masked_there_and_where_the_verifier_echoes_it() {
    let forms: [&[&str]; 17] = [
        &["env", "-i", "plain=SECRET"],
        &["-e", "plain=SECRET"],
        &["--env=plain=SECRET"],
        &["-Ddb.url=SECRET"],
        &["--token", "SECRET"],
        &["--api-key=SECRET"],
        &["--dbPassword", "$SECRET"],
        &["-H", "Authorization: Bearer SECRET"],
        &["-H", "X-Api-Key: SECRET"],
        &["-u", "me:SECRET"],
        &["db://me:SECRET@localhost/bets"],
        &["http://localhost/?game=dice&access_token=SECRET&page=2"],
        &["--data", r#"{"game":"dice","apiKey":"SECRET"}"#],
        &["sh", "-c", "cd . && plain=SECRET exec verify"],
        &["bash", "-lc", "export A='SECRET and more'; verify"],
        &["sh", "-c", r#"sh -c "verify --secret 'SECRET'""#],
        &["ssh", "box", "verify --password SECRET"],
    ];
    for form in forms {
        let echo = ["bash", "-c", r#"echo "$@" >&2; exit 1"#, "{server_seed}"];
        assert_masked(&shown(&[&echo, form].concat(), &[]));
    }
}

#[test]
fn an_inherited_secret_is_hidden_wherever_the_verifier_says_it() {
    let on_protocol = r#"echo '{"fairvec":1,"ops":["stake/commit"]}'; read -r _; echo "$DB_PASSWORD" >&2"#;
    let verifiers: [&[&str]; 6] = [
        &["sh", "-c", r#"echo "$DB_PASSWORD" >&2"#],
        &["sh", "-c", on_protocol],
        &["sh", "-c", r#"echo "denied for $DB_PASSWORD""#, "{server_seed}"],
        &["sh", "-c", r#"echo "${DB_URL##*me}" >&2; exit 1"#, "{server_seed}"],
        // Stderr is kept from 2,000 bytes before its end, and a line on stdout for 300 bytes.
        &["sh", "-c", r#"printf '%s%01992d' "$DB_PASSWORD" 0 >&2"#],
        &["sh", "-c", r#"printf '%0292d%s\n' 0 "$DB_PASSWORD""#],
    ];
    for (nth, verifier) in verifiers.into_iter().enumerate() {
        let url = format!("db://me:{SECRET}@localhost");
        assert_masked(&shown(verifier, &[if nth == 3 { ("DB_URL", &url) } else { ("DB_PASSWORD", SECRET) }]));
    }
}

#[test]
fn placeholders_seeds_and_answers_are_left_alone() {
    let script = r#"seed=$2; echo "$PIN""#;
    let command = ["env", "PIN=abcdef12", "sh", "-c", script, "sh", "--secret", "{server_seed}", "game=dice"];
    let ran = Project::new().run(&[&["--op", "stake/commit", "--"][..], &command].concat());
    ran.exits(1).says(&format!("env 'PIN=***' sh -c '{script}' sh --secret '{{server_seed}}' game=dice"));
    assert_eq!(ran.json["findings"][0]["example"]["got"]["answer"], "abcdef12");
}

#[test]
fn a_baseline_tells_apart_commands_that_differ_only_in_a_secret() {
    let project = Project::new();
    let command = |value: &str| {
        format!(r#"env MODE={value} {FAIRVEC} serve --op stake/dice --fault client-seed-trimmed"#)
    };
    let check = |value| format!("[[check]]\ncommand = {:?}\n", Vec::from_iter(command(value).split(' ')));
    project.write(
        "fairvec.toml",
        format!("format = 1\nbaseline = 'known.json'\n{}{}", check("a"), check(SECRET)),
    );
    let accept = |values: &[&str]| {
        let entry = |value: &&str| serde_json::json!({"op": "stake/dice", "cause": "client-seed-trimmed", "verifier": command(value)});
        let accepted = Vec::from_iter(values.iter().map(entry));
        project.write("known.json", serde_json::json!({"format": 1, "accepted": accepted}).to_string());
    };
    accept(&[SECRET]);
    project.fairvec(&["run"]).exits(1);
    accept(&["a", SECRET]);
    project.fairvec(&["run"]).exits(0);
    project.fairvec(&["run", "--update-baseline"]).exits(0);
    assert_masked(&project.read("known.json"));
    project.fairvec(&["run"]).exits(0);
}
