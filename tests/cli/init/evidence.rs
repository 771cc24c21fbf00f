//! A shape that could be the bug needs evidence, and a match needs more than an echo or luck.

use super::{DICE_JS, DICE_PY, STAKE_JS, STAKE_PY, checks, tried};

#[test]
fn seeds_are_not_passed_against_their_names() {
    let code = "def right(client_seed, server_seed, nonce):
    return int(fraction(server_seed, f'{client_seed}:{nonce}') * 37)
def wrong(server_seed, client_seed, nonce):
    return int(fraction(client_seed, f'{server_seed}:{nonce}') * 37)
class Table:
    def __init__(self, server_seed, client_seed): self.key, self.text = client_seed, server_seed
    def spin(self, nonce): return int(fraction(self.key, f'{self.text}:{nonce}') * 37)
";
    let (project, _) = tried("a.py", &[STAKE_PY, code], &[]);
    assert_eq!(checks(&project), ["Table.spin ?", "right stake/roulette", "wrong ?"]);
    project.run(&["--random", "5"]).exits(3);
    project.run(&["--op", "stake/roulette", "--py", "a.py#wrong"]).exits(1).says("which may be the bug");

    let (project, _) = tried("a.py", &[STAKE_PY, code], &["--args", "client_seed, server_seed, nonce"]);
    assert!(checks(&project).contains(&"wrong stake/roulette".to_owned()));
}

#[test]
fn bytes_are_passed_only_to_a_function_that_asks_for_them() {
    let code = "const limbo = (word) => Math.floor((2 ** 32 / (word + 1)) * 1e6);
export const takesText = (seed, client, nonce) => limbo(mac(seed, `${client}:${nonce}`).readUInt32BE());
export const byName = (seedBytes, client, nonce) => limbo(mac(seedBytes, `${client}:${nonce}`).readUInt32BE());

/** @param {Uint8Array} seed */
export const byType = (seed, client, nonce) => limbo(mac(seed, `${client}:${nonce}`).readUInt32BE());

export function byUse(seed, client, nonce) {
  return limbo(mac(seed.subarray(0, 32), `${client}:${nonce}`).readUInt32BE());
}";
    let (project, _) = tried("a.mjs", &[STAKE_JS, code], &[]);
    let found = checks(&project);
    for line in ["byName duel/limbo", "byType duel/limbo", "byUse duel/limbo", "takesText ?"] {
        assert!(found.contains(&line.to_owned()), "{found:?}");
    }
}

#[test]
fn a_base_needs_a_name_a_comment_or_an_option() {
    let code = "def draw(key, text, first):
    left = list(range(first, first + 40))
    return [left.pop(int(fraction(key, text, at) * len(left))) for at in range(10)]

def silent(s, c, n): return draw(s, f'{c}:{n}', 0)

def tile_indices(s, c, n): return draw(s, f'{c}:{n}', 0)

# Ten tiles, 0 to 39.
def told(s, c, n): return draw(s, f'{c}:{n}', 0)
";
    let (project, _) = tried("stake.py", &[STAKE_PY, code], &[]);
    assert_eq!(checks(&project), ["silent ?", "tile_indices stake/keno", "told stake/keno"]);
    let (project, _) = tried("stake.py", &[STAKE_PY, code], &["--base", "0"]);
    assert_eq!(checks(&project)[0], "silent stake/keno");
}

#[test]
fn only_a_board_that_the_code_sorts_is_compared_sorted() {
    let code = "def draw(key, text, count):
    left = list(range(25))
    return [left.pop(int(fraction(key, text, at) * len(left))) for at in range(count)]

def backwards(s, c, n, mines): return draw(s, f'{c}:{n}', mines)[::-1]

def board(s, c, n, mines): return sorted(draw(s, f'{c}:{n}', mines))

def hand(s, c, n, count): return sorted(int(fraction(s, f'{c}:{n}', at) * 52) for at in range(count))
";
    let (project, _) = tried("a.py", &[STAKE_PY, code], &[]);
    assert_eq!(checks(&project), ["backwards ?", "board stake/mines", "hand ?"]);
}

#[test]
fn a_project_keeps_to_the_operator_of_its_games() {
    let decoding = "def seal(server_seed): return hashlib.sha256(bytes.fromhex(server_seed)).hexdigest()\n";
    let (project, _) = tried("a.py", &[STAKE_PY, DICE_PY, decoding], &[]);
    assert_eq!(checks(&project), ["dice stake/dice", "seal ?"]);
    let (project, _) = tried("a.py", &[STAKE_PY, DICE_PY, &decoding.replace("seal", "duel_seal")], &[]);
    assert_eq!(checks(&project), ["dice stake/dice", "duel_seal duel/commit"]);

    let as_text =
        "import hashlib\ndef seal(server_seed): return hashlib.sha256(server_seed.encode()).hexdigest()";
    let (project, _) = tried("duel.py", &[as_text], &[]);
    assert_eq!(checks(&project), ["seal ?"]);
}

#[test]
fn a_game_with_another_operators_separator_is_not_theirs() {
    let code = "export const coin = (s, c, n, rows) =>
  Array.from({ length: rows }, (_, at) => Math.floor(fraction(s, `${c}:${n}`, at) * 2));
export const roulette = (s, c, n) => Math.floor((mac(s, `${c}-${n}-0`).readUInt32BE() / 2 ** 32) * 37);";
    let (project, _) = tried("a.mjs", &[STAKE_JS, DICE_JS, code], &[]);
    assert_eq!(checks(&project), ["coin stake/plinko", "dice stake/dice", "roulette ?"]);
}

#[test]
fn a_curve_over_a_digest_is_matched_only_where_a_name_says_whose_it_is() {
    let curve = "def curve(digest): return max(100, int(99 / (1 - int(digest[:13], 16) / 2**52)))";
    assert_eq!(checks(&tried("a.py", &[curve], &[]).0), ["curve ?"]);
    assert_eq!(checks(&tried("bustabit.py", &[curve], &[]).0), ["curve bustabit-v2/crash"]);
}

#[test]
fn echoes_and_changes_of_encoding_match_nothing() {
    let code = "import base64
def same(text): return text
def packed(text): return bytes.fromhex(text)
def wrapped(text): return {'value': text.lower()}
def armoured(text): return base64.b64encode(text.encode()).decode()
def leading(text): return int(text[:13], 16)
def whole(text): return int(text, 16)
";
    let (project, ran) = tried("a.py", &[code], &[]);
    ran.exits(3);
    assert!(!project.path("fairvec.toml").exists(), "{}", ran.text);
}

#[test]
fn a_rare_jackpot_and_a_coin_are_matched_by_right_code_and_not_by_luck() {
    let scheme = "format = 1\nname = 'site'
[ops.coin]\nfrom = 'stake/dice'\nmap = { exact = 'floor(x / 2^31)' }
[ops.jackpot]\nfrom = 'stake/dice'\nmap = { exact = 'floor(x % 1000 / 999)' }\n";
    let code = "def never(s, c, n): return 0
def parity(s, c, n): return n % 2
def toss(s, c, n): return int(fraction(s, f'{c}:{n}') * 2)
def prize(s, c, n): return int(int(fraction(s, f'{c}:{n}') * 2**32) % 1000 == 999)
";
    let project = super::Project::new();
    project.write("site.toml", scheme).write("a.py", [STAKE_PY, code].concat());
    super::init(&project, &["--scheme", "site.toml", "--op", "site/*", "a.py"]).exits(0);
    assert_eq!(checks(&project), ["prize site/jackpot", "toss site/coin"]);
}
