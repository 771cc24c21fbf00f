//! Verifiers behind a URL, on a real server.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use crate::support::{FAIRVEC, Project, Ran, fixture};

const QUERY: &str = "?server={server_seed}&client={client_seed}&nonce={nonce}";
const DICE: [&str; 6] = ["--op", "stake/dice", "--field", "roll", "--unit", "0.01"];

/// The fixture's server, which ends when this is dropped.
struct Server {
    child: Child,
    origin: String,
    log: JoinHandle<Vec<String>>,
}

impl Server {
    fn start() -> Self {
        let mut node = Command::new("node");
        node.arg(fixture("verifiers/server.mjs")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = node.spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let origin = format!("http://127.0.0.1:{}", lines.next().unwrap());
        Self { child, origin, log: std::thread::spawn(|| lines.collect()) }
    }

    fn url(&self, mood: &str) -> String {
        format!("{}/{mood}{QUERY}", self.origin)
    }

    fn run(&self, mood: &str, args: &[&str]) -> Ran {
        run(&self.url(mood), args)
    }

    /// Ends the server, and gives the mood of each request with its time in milliseconds.
    fn stop(mut self) -> Vec<(String, u64)> {
        self.child.wait().unwrap();
        let entry = |line: &String| line.split_once(' ').map(|(mood, at)| (mood.into(), at.parse().unwrap()));
        self.log.join().unwrap().iter().filter_map(entry).collect()
    }
}

fn run(url: &str, args: &[&str]) -> Ran {
    Project::new().run(&[&DICE[..], &["--url", url], args].concat())
}

#[test]
fn seeds_arrive_as_they_are_in_a_query_a_path_json_and_a_form() {
    let server = Server::start();
    let url = format!("{}/right", server.origin);
    let json = r#"{"server": "{server_seed}", "client": {client_seed}, "nonce": "{nonce}"}"#;
    let in_query = server.run("right", &[]);
    assert!(in_query.exits(0).count("passed") > 100);
    for body in [json, &QUERY[1..]] {
        assert_eq!(run(&url, &["--body", body]).exits(0).count("passed"), in_query.count("passed"));
    }
    run(&format!("{url}/{{client_seed}}?server={{server_seed}}&nonce={{nonce}}"), &[]).exits(0);
}

#[test]
fn a_bug_behind_a_url_is_named() {
    assert_eq!(Server::start().run("trims", &[]).exits(1).causes(), ["client-seed-trimmed"]);
}

#[test]
fn an_error_or_a_silence_on_one_input_alone_diverges() {
    let server = Server::start();
    server.run("throws", &[]).exits(1).says("HTTP 500");
    server.run("hangs", &["--timeout", "1"]).exits(1).says("gave no reply");
}

#[test]
fn a_server_in_trouble_is_never_wrong() {
    let server = Server::start();
    server.run("flaky", &[]).exits(0);
    assert_eq!(server.run("overloaded", &[]).exits(3).says("down or overloaded").count("diverged"), 0);
    assert_eq!(server.run("broken", &[]).exits(3).says("out of memory").count("diverged"), 0);
    let url = server.url("right");
    assert!(server.stop().iter().filter(|(mood, _)| mood == "overloaded").count() < 40);
    run(&url, &[]).exits(3).says("does not answer an ordinary round");
}

#[test]
fn retry_after_and_the_rate_hold_requests_back() {
    let server = Server::start();
    server.run("busy-once", &["--rate", "200"]).exits(0);
    let times: Vec<u64> = server.stop().into_iter().map(|(_, at)| at).collect();
    assert!(times[3] - times[2] >= 990);
    assert!(times[103] - times[4] >= 98 * 5);
}

#[test]
fn a_redirect_is_followed_only_on_the_same_host() {
    let (near, far) = (Server::start(), Server::start());
    near.run("moved", &[]).exits(0);
    far.run("away", &[]).exits(3).says("another host");
    assert!(far.stop().iter().all(|(mood, _)| mood == "away"));
}

#[test]
fn a_header_takes_its_secret_from_the_environment_and_never_shows_it() {
    let (server, project) = (Server::start(), Project::new());
    let with = |word: &str| {
        let mut command = project.command(FAIRVEC);
        command.arg("run").args(DICE).args(["--url", &format!("{}&token=hunter22", server.url("locked"))]);
        Ran::of(command.args(["--header", "X-Pass: ${WORD}", "--json", "report.json"]).env("WORD", word))
    };
    with("open sesame").exits(0);
    let shown =
        with("open barley").exits(3).says("*** is not known").text.clone() + &project.read("report.json");
    assert!(shown.contains("${WORD}") && !shown.contains("barley") && !shown.contains("hunter22"), "{shown}");
    with("").exits(3).says("needs the environment variable WORD");
    with("open sesame\r\nX-Other: 1").exits(3).says("line break");
}

#[test]
fn init_finds_the_op_and_the_shape_of_an_endpoint() {
    let (server, project) = (Server::start(), Project::new());
    project.fairvec(&["init", "--url", &server.url("right")]).exits(0).says("stake/dice");
    assert_eq!(project.run(&[]).exits(0).json["ops"][0]["op"], "stake/dice");
}

#[test]
fn a_url_that_could_not_work_is_wrong_usage() {
    run("http://127.0.0.1/?server={server_seed}", &[]).exits(2).says("`client_seed` is not passed");
    run(&format!("http://{{client_seed}}/{QUERY}"), &[]).exits(2).says("and a host");
    Project::new().run(&["--body", "x", "--js", "a.js#b"]).exits(2).says("go with `url`");
}
