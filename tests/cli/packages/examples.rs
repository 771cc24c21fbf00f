//! The examples that read `vectors/` with no binary.

use serde_json::Value;

use crate::support::{Project, Ran, repo};

const ROLL: &str = "dice-sha512/roll";
const ROUND_SEED: &str = "yeet/round-seed";

/// Edits to an example's verifier, as what to find and what to put there.
struct Edits {
    /// Trims the client seed, which no ordinary vector shows.
    trims: [&'static str; 2],
    /// Answers where a refusal is due.
    lenient: [&'static str; 2],
    /// Refuses an empty client seed, where an answer is due.
    fussy: [&'static str; 2],
    /// Refuses server seeds that are not 64 characters, as it may.
    strict: [&'static str; 2],
}

impl Edits {
    /// The example as it is, then with each edit.
    fn versions(&self, name: &str) -> Vec<String> {
        let source = std::fs::read_to_string(repo(&format!("docs/examples/{name}"))).unwrap();
        let edited = [self.trims, self.lenient, self.fussy, self.strict].map(|[find, put]| {
            assert_eq!(source.matches(find).count(), 1, "{find}");
            source.replace(find, put)
        });
        [source].into_iter().chain(edited).collect()
    }
}

/// Runs each version of an example on the committed vectors, and the first on files with nothing to check.
fn judges_each_version(project: &Project, run: impl Fn(usize) -> Ran) {
    let [roll, round_seed] = [ROLL, ROUND_SEED].map(|op| {
        let text = std::fs::read_to_string(repo(&format!("vectors/{op}.json"))).unwrap();
        project.write(&format!("vectors/{op}.json"), &text);
        serde_json::from_str::<Value>(&text).unwrap()
    });
    let vectors = |file: &Value| file["vectors"].as_array().unwrap().clone();
    let is_forged = |vector: &Value| vector.get("forged").is_some();
    let counts = |file: &Value, is_skipped: &dyn Fn(&Value) -> bool| {
        let skipped = vectors(file).into_iter().filter(is_skipped).count();
        let passed = vectors(file).len() - skipped;
        format!("{}: {passed} passed, 0 diverged, {skipped} skipped", file["op"].as_str().unwrap())
    };
    let is_odd = |vector: &Value| vector["input"]["server_seed"].as_str().unwrap().len() != 64;
    let strict = counts(&roll, &|vector| is_forged(vector) || is_odd(vector));
    assert_ne!(strict, counts(&roll, &is_forged));

    run(0).exits(0).says(&counts(&roll, &is_forged)).says(&counts(&round_seed, &is_forged));
    run(1).exits(1).says(&format!("{ROLL}/"));
    run(2).exits(1).says(&format!("{ROUND_SEED}/"));
    run(3).exits(1).says(&format!("{ROLL}/"));
    run(4).exits(0).says(&strict);

    for left in [Vec::new(), vectors(&roll).into_iter().filter(is_forged).collect()] {
        let mut file = roll.clone();
        file["vectors"] = left.into();
        project.write(&format!("vectors/{ROLL}.json"), file.to_string());
        run(0).exits(1).says("no vector was checked");
    }
}

#[test]
fn the_node_example_judges_a_verifier() {
    const HASH: &str = "const hex =";
    let edits = Edits {
        trims: ["{client_seed}-", "{client_seed.trim()}-"],
        lenient: ["{64}$/i", "{64}/i"],
        fussy: [HASH, "assert.ok(client_seed); const hex ="],
        strict: [HASH, "assert.ok(server_seed.length === 64); const hex ="],
    };
    let project = Project::new();
    for (number, source) in edits.versions("vectors.test.mjs").iter().enumerate() {
        project.write(&format!("v{number}.test.mjs"), source);
    }
    judges_each_version(&project, |number| {
        Ran::of(project.command("node").args(["--test", &format!("v{number}.test.mjs")]))
    });
}

#[test]
fn the_kotlin_example_judges_a_verifier() {
    const HASH: &str = "val digits =";
    let edits = Edits {
        trims: ["$clientSeed-", "${clientSeed.trim()}-"],
        lenient: ["pasted.matchEntire", "pasted.find"],
        fussy: [HASH, "require(clientSeed.isNotEmpty()); val digits ="],
        strict: [HASH, "require(serverSeed.length == 64); val digits ="],
    };
    // Each version gets a package, so that kotlinc, which is slow, runs once.
    let project = Project::new();
    for (number, source) in edits.versions("VectorsTest.kt").iter().enumerate() {
        project.write(&format!("src/v{number}/VectorsTest.kt"), format!("package v{number}\n{source}"));
    }
    let kotlin = repo(".tools/main/libexec/kotlin");
    let jars = ["stdlib", "test", "test-junit"].map(|name| format!("{kotlin}/lib/kotlin-{name}.jar"));
    let more = ["gson", "junit4", "hamcrest"].map(|name| repo(&format!(".tools/jars/{name}.jar")));
    let classpath = [jars, more].concat().join(":");
    let mut kotlinc = project.command(&format!("{kotlin}/bin/kotlinc"));
    Ran::of(kotlinc.args(["-J-XX:TieredStopAtLevel=1", "-Werror", "-cp", &classpath, "-d", "out", "src"]))
        .exits(0);
    judges_each_version(&project, |number| {
        let (classpath, class) = (format!("out:{classpath}"), format!("v{number}.VectorsTest"));
        Ran::of(project.command("java").args(["-cp", &classpath, "org.junit.runner.JUnitCore", &class]))
    });
}
