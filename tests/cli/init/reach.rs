//! Where init looks for functions, and the ways of calling them that it finds.

use super::{DICE_JS, DICE_PY, Project, STAKE_JS, STAKE_PY, checks, init, tried};

#[test]
fn a_folder_is_searched_but_not_its_tests_builds_and_packages() {
    let project = Project::new();
    let copy = [STAKE_JS, DICE_JS].concat();
    for skipped in
        ["node_modules/a/a.mjs", "dist/a.mjs", ".cache/a.mjs", "tests/a.mjs", "a.test.mjs", "env/a.mjs"]
    {
        project.write(skipped, &copy);
    }
    project.write("env/pyvenv.cfg", "").write("server/fair.py", [STAKE_PY, DICE_PY].concat());
    project.write("web/random.mjs", STAKE_JS.replace("const ", "export const "));
    let roulette = "import { fraction } from './random.mjs';
export const pocket = (s, c, n) => Math.floor(fraction(s, `${c}:${n}`) * 37);";
    project.write("web/table.mjs", roulette).write("web/index.mjs", "export * from './table.mjs';");
    init(&project, &["."]).exits(0);
    assert_eq!(checks(&project), ["dice stake/dice", "pocket stake/roulette"]);
    project.run(&["--random", "5"]).exits(0);
}

#[test]
fn a_file_that_seems_to_hash_and_does_not_load_stays_in_the_config() {
    let project = Project::new();
    project
        .write("src/a.py", [STAKE_PY, DICE_PY].concat())
        .write("src/b.py", ["import absent\n", STAKE_PY].concat());
    init(project.write("src/c.py", "import absent  # the nonce"), &["src"]).exits(0);
    assert_eq!(checks(&project), ["dice stake/dice", "src/b.py ?"]);
    project.run(&["--random", "5"]).exits(3);
}

#[test]
fn keys_that_are_read_without_destructuring_are_found() {
    let code = "export const wheel = (bet, segments, stake) =>
  Math.floor(fraction(bet.houseSecret, `${bet.playerSeed}:${bet.betNumber}`) * segments);";
    let (project, _) = tried("a.mjs", &[STAKE_JS, code], &[]);
    assert_eq!(checks(&project), ["wheel stake/wheel"]);
    project.run(&["--random", "5"]).exits(0);

    let code = "def wheel(pair, nonce, segments, bets):
    return [int(fraction(pair['house'], f\"{pair['player']}:{nonce}\") * segments), len(bets)]";
    let (project, _) = tried("a.py", &[STAKE_PY, code], &[]);
    assert_eq!(checks(&project), ["wheel stake/wheel"]);
    project.run(&["--random", "5"]).exits(0);
}

#[test]
fn a_hashs_name_is_passed_where_a_parameter_asks_for_it() {
    let code = "import hmac
def roll(server_seed, client_seed, nonce, digestmod):
    digest = hmac.digest(server_seed.encode(), f'{client_seed}:{nonce}:0'.encode(), digestmod)
    return int.from_bytes(digest[:4], 'big') * 10001 >> 32";
    let (project, _) = tried("a.py", &[code], &[]);
    assert_eq!(checks(&project), ["roll stake/dice"]);
    project.run(&["--random", "5"]).exits(0);
}

#[test]
fn a_keyword_at_the_end_of_a_comment_hides_no_function() {
    let code = ["// One for each class\n", DICE_JS.trim_start_matches("export ")].concat();
    assert_eq!(checks(&tried("a.mjs", &[STAKE_JS, &code], &[]).0), ["dice stake/dice"]);
}

#[test]
fn an_endless_generator_is_checked_as_a_stream() {
    let floats = "export function* floats({ serverSeed, clientSeed, nonce }) {
        for (let at = 0; ; at++) yield fraction(serverSeed, `${clientSeed}:${nonce}`, at); }";
    let (project, _) = tried("a.mjs", &[STAKE_JS, floats], &["--op", "stake/{dice,floats}"]);
    assert_eq!(checks(&project), ["floats stake/floats"]);
    project.run(&["--random", "5"]).exits(0);
}

#[test]
fn seeds_in_a_list_or_in_constants_are_found() {
    let listed = "export const dice = (game, seeds) =>
        Math.floor(fraction(seeds[0], `${seeds[1]}:${seeds[2]}`) * 10001);";
    let (project, _) = tried("a.mjs", &[STAKE_JS, listed], &["--op", "stake/dice"]);
    assert_eq!(checks(&project), ["dice stake/dice"]);
    let script = "import { createHmac } from 'node:crypto';
        const SERVER_SEED = 'a', CLIENT_SEED = 'b', NONCE = 1;
        const word = createHmac('sha256', SERVER_SEED).update(`${CLIENT_SEED}:${NONCE}:0`).digest().readUInt32BE();
        const roll = Math.floor((word / 2 ** 32) * 10001);";
    let (project, _) = tried("a.mjs", &[script], &["--op", "stake/dice"]);
    assert_eq!(checks(&project), ["script stake/dice"]);
    project.run(&["--random", "5"]).exits(0).says(" 0 skipped");
}

#[test]
fn bits_may_be_booleans_or_sides_but_not_the_wrong_way_round() {
    for (bits, op) in [("true : false", "stake/plinko"), ("'R' : 'L'", "stake/plinko"), ("'L' : 'R'", "?")] {
        let path = format!(
            "export const path = (s, c, n, rows) =>
                Array.from({{ length: rows }}, (_, at) => (fraction(s, `${{c}}:${{n}}`, at) >= 0.5 ? {bits}));"
        );
        let (project, _) = tried("a.mjs", &[STAKE_JS, &path], &["--op", "stake/plinko"]);
        assert!(checks(&project).contains(&format!("path {op}")), "{bits}: {:?}", checks(&project));
    }
}
