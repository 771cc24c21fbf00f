//! The edges of seeds and nonces (clause 1).

use super::Maker;
use crate::engine::HashCall;
use crate::rule::{Digest, Kind};
use crate::value::{MAX_SAFE_INTEGER, Value};
use crate::vector::family::{
    CLIENT_SEEDS, LENGTHS, NONCES, ODD_SEEDS, PASTED_HEX, REFUSALS, SERVER_SEEDS, SHARED_SEEDS,
};
use crate::vector::{Edge, Reach};

const TYPED: [(&str, &[&str]); 15] = [
    ("empty", &[""]),
    ("zero", &["0"]),
    ("spaces", &[" ", " lead", "trail ", " both ", "two  words", "tab\t", "\nline\r\n", "a\nb"]),
    (
        "odd spaces",
        &[
            "\u{a0}a\u{a0}",
            "\u{feff}a",
            "\u{feff}b\u{feff}",
            "a\u{85}",
            "\u{85}b",
            "\u{1f}a",
            "a\u{2028}b\u{2029}",
            "\u{3000}a",
        ],
    ),
    ("control characters", &["a\0b", "\0", "\0a", "\u{1}a\u{7f}", "\u{1b}[0m"]),
    ("separators", &["a:b", "a-b", "-1", "a,b", "a|b_c.d;e/f", "a:1:", "a-1-0"]),
    ("digits only", &["7", "007", "00", "1e3", "1.50", "0x1F", "+5", "12345678901234567890"]),
    ("words of a language", &["null", "undefined", "false", "NaN", "__proto__", "None"]),
    ("replacement patterns", &["$&", "a$$b", "$$", "$$$$", "$`$'$1", "%s%d%", "{0}{nonce}${x}"]),
    ("quotes and markup", &["\"q\"", "it's", "back\\slash\\n", "\\u0041", "<b>&amp;", "a+b%20c", "?a=1&b#c"]),
    ("letter case", &["MiXeD", "\u{130}\u{131}\u{df}", "DEADBEEF", "deadbeef"]),
    ("accents", &["\u{e9}", "caf\u{e9}", "\u{ff}\u{c5}", "\u{20ac}5", "\u{201c}\u{153}\u{201d}"]),
    (
        "combining marks",
        &[
            "e\u{301}",
            "a\u{30a}\u{323}",
            "\u{212b}",
            "\u{fb01}\u{ff21}",
            "\u{2460}\u{b2}",
            "\u{1112}\u{1161}\u{d55c}",
        ],
    ),
    (
        "other scripts",
        &["\u{441}\u{438}\u{434}", "\u{7a2e}\u{5b50}", "\u{5d6}\u{5e8}\u{5e2}", "\u{7ff}\u{800}\u{fffd}"],
    ),
    (
        "emoji",
        &[
            "\u{1f3b2}",
            "a\u{1f340}b",
            "\u{1f469}\u{200d}\u{1f4bb}",
            "\u{2764}\u{fe0f}",
            "\u{10000}\u{10fffd}",
        ],
    ),
];

/// Where SHA-256 and SHA-512 need another block for the padding or the data, or hash a long key.
const BLOCK_LENGTHS: [usize; 12] = [55, 56, 63, 64, 65, 111, 112, 119, 120, 127, 128, 129];

pub(super) fn add(maker: &mut Maker<'_>) {
    let rule = maker.rule;
    for (position, param) in rule.params.iter().enumerate().filter(|_| rule.hashes()) {
        match param.kind {
            Kind::Text => client_seeds(maker, position),
            Kind::Nonce => nonces(maker, position),
            Kind::Seed | Kind::Hex | Kind::HexOf(_) | Kind::CheckedHex | Kind::PastedHex => {
                server_seeds(maker, position)
            }
            _ => {}
        }
    }
    shared_seeds(maker);
}

/// A verifier that keeps state, or caches by too little of its input, fails these.
fn shared_seeds(maker: &mut Maker<'_>) {
    let (rule, mut rng) = (maker.rule, maker.rng(&SHARED_SEEDS, ""));
    let edge = |name| Edge::new(&SHARED_SEEDS, name, Reach::Typed);
    let (whole, one_character) = (edge("one input changed"), edge("one character changed"));
    let mut input = maker.inputs(&mut rng);
    for (position, param) in rule.params.iter().enumerate().filter(|(_, param)| param.pinned.is_none()) {
        for _ in 0..4 {
            input[position] = param.ordinary_value(&mut rng);
            maker.add(input.clone(), &whole);
        }
        let Some(text) = input[position].text().filter(|_| param.kind.is_seed()).map(str::to_owned) else {
            continue;
        };
        for (at, digit) in [(text.len() - 1, "0"), (text.len() - 1, "1"), (0, "0"), (0, "1")] {
            input[position] = Value::Text([&text[..at], digit, &text[at + 1..]].concat());
            maker.add(input.clone(), &one_character);
        }
    }

    // Inputs that run together into the same text: "a1" and 1 as "a" and 11; nonce 1, block 10 as nonce 11, block 0.
    let (texts, nonces) =
        (rule.inputs_where(|kind| *kind == Kind::Text), rule.inputs_where(|kind| *kind == Kind::Nonce));
    if let (Some(&text), Some(&nonce)) = (texts.first(), nonces.first()) {
        let (joined, mut input) = (edge("inputs that join into the same text"), maker.inputs(&mut rng));
        for (seed, number) in
            [("a1", 1), ("a", 11), ("a", 1), ("b", 2), ("b", 21), ("b2", 1), ("c1", 23), ("c12", 3)]
        {
            (input[text], input[nonce]) = (seed.into(), Value::from(number));
            maker.add(input.clone(), &joined);
        }
    }
}

fn client_seeds(maker: &mut Maker<'_>, position: usize) {
    for (name, seeds) in TYPED {
        maker.vary(&CLIENT_SEEDS, name, Reach::Typed, position, seeds.iter().map(|&seed| seed.into()));
    }
    // Each character that JSON, a shell or an 8-bit charset treats in a way of its own.
    let blocks = [
        '\u{1}'..='\u{1f}',
        ' '..='/',
        ':'..='@',
        '['..='`',
        '{'..='~',
        '\u{7f}'..='\u{9f}',
        '\u{a1}'..='\u{ff}',
    ];
    let blocks = blocks.map(|block| Value::Text(format!("a{}z", block.collect::<String>())));
    maker.vary(&CLIENT_SEEDS, "every character of a block", Reach::Typed, position, blocks);
    let mut rng = maker.rng(&CLIENT_SEEDS, "long");
    let long = [32, 33, 64, 65, 100, 101, 128, 129, 255, 256, 257, 1024, 1025, 5000]
        .map(|len| Value::Text(rng.hex(len)));
    maker.vary(
        &CLIENT_SEEDS,
        "long",
        Reach::Typed,
        position,
        long.into_iter().chain([Value::Text("\u{e9}".repeat(40))]),
    );

    let edge =
        Edge::new(&LENGTHS, format!("{}: fills a block", maker.rule.params[position].name), Reach::Typed);
    let mut rng = maker.rng(&LENGTHS, &edge.name);
    for len in BLOCK_LENGTHS {
        let mut input = maker.inputs(&mut rng);
        let [empty, one] = ["", "a"].map(|seed| {
            input[position] = seed.into();
            let mut hashes: Vec<(usize, HashCall, Digest)> = Vec::new();
            drop(maker.rule.run_with(&input, &[], &mut [&mut hashes]));
            let lengths = hashes
                .iter()
                .flat_map(|(_, call, _)| [call.key.as_ref().map_or(0, Vec::len), call.message.len()]);
            lengths.collect::<Vec<_>>()
        });
        let rest = empty.iter().zip(&one).find(|(empty, one)| empty != one).map_or(0, |(empty, _)| *empty);
        input[position] = Value::Text(rng.hex(len.saturating_sub(rest)));
        maker.add(input, &edge);
    }
}

fn nonces(maker: &mut Maker<'_>, position: usize) {
    maker.vary(&NONCES, "0", Reach::Typed, position, [Value::from(0)]);
    let tens = (0..=15).map(|power| (format!("10^{power}"), 10_i64.pow(power), 0));
    let twos = [8, 16, 24, 31, 32, 53]
        .map(|power| (format!("2^{power}"), 1_i64 << power, if power > 16 { 3 } else { 0 }));
    for (name, value, after) in tens.chain(twos) {
        // Real play gets to a nonce only after one pair of seeds has seen that many rounds.
        let reach = Reach::share(1.0 / Value::from(value.max(1_000_000)).number().unwrap_or(1.0));
        let around = (value - 1..=value + after).filter(|nonce| (1..=MAX_SAFE_INTEGER).contains(nonce));
        maker.vary(&NONCES, &format!("around {name}"), reach, position, around.map(Value::from));
    }
}

fn server_seeds(maker: &mut Maker<'_>, position: usize) {
    let len = maker.rule.params[position].kind.digits();
    let mut rng = maker.rng(&SERVER_SEEDS, &maker.rule.params[position].name);
    let mut vary = |family, name, reach, seeds: Vec<String>| {
        maker.vary(family, name, reach, position, seeds.into_iter().map(Value::Text));
    };
    let zeros = [1, 2, 2, 8].map(|zeros| "0".repeat(zeros) + &rng.hex(len - zeros));
    vary(&SERVER_SEEDS, "leading zeros", Reach::share(1.0 / 256.0), zeros.into());
    vary(&SERVER_SEEDS, "trailing zeros", Reach::share(1.0 / 256.0), vec![rng.hex(len - 2) + "00"]);
    let rare = vec![rng.text(b"0123456789", len), "0".repeat(len), "f".repeat(len)];
    vary(&SERVER_SEEDS, "digits only, or all alike", Reach::share(1e-13), rare);

    let seed = rng.hex(63) + "f";
    let each = |forms: &[&str]| forms.iter().map(|form| form.replace('#', &seed)).collect::<Vec<_>>();
    let lengths = |rng: &mut crate::random::SeededRng, lengths: &[usize]| {
        lengths.iter().map(|&len| rng.hex(len)).collect()
    };
    let kind = &maker.rule.params[position].kind;
    let mut vary = |family, name, seeds: Vec<String>| {
        maker.vary(family, name, Reach::Typed, position, seeds.into_iter().map(Value::Text));
    };
    if matches!(kind, Kind::CheckedHex | Kind::PastedHex) {
        vary(&REFUSALS, "not 32 bytes", lengths(&mut rng, &[2, 32, 62, 66, 128]));
    }
    if *kind == Kind::Seed {
        vary(&ODD_SEEDS, "short", lengths(&mut rng, &[1, 31, 32, 33]));
        vary(
            &ODD_SEEDS,
            "around a block",
            lengths(&mut rng, &[55, 56, 63, 65, 111, 112, 127, 128, 129, 130, 131, 200, 300]),
        );
        let mixed = rng.text(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", 40);
        vary(
            &ODD_SEEDS,
            "not lower-case hex",
            vec![seed.to_uppercase(), rng.text(b"0123abcdefABCDEF", 64), mixed, format!("0x{seed}")],
        );
    }
    if *kind == Kind::PastedHex {
        vary(&PASTED_HEX, "capitals", vec![seed.to_uppercase(), rng.text(b"0123abcdefABCDEF", 64)]);
        vary(&PASTED_HEX, "prefix", each(&["0x#", "0X#", " 0x# "]));
        vary(&PASTED_HEX, "spaces", each(&[" #", "#\n", "\t#\r\n", "\u{b}#\u{c}"]));
        let odd = [
            "\u{feff}#",
            "#\u{feff}",
            "\u{a0}#",
            "#\u{2028}\u{2029}",
            "\u{1680}\u{2000}\u{200a}#\u{202f}\u{205f}\u{3000}",
        ];
        vary(&PASTED_HEX, "odd spaces", each(&odd));
        vary(
            &REFUSALS,
            "not a space in JavaScript",
            each(&["\u{85}#", "#\u{85}", "\u{1f}#", "#\0", "\u{200b}#", "\u{180e}#"]),
        );
        vary(
            &REFUSALS,
            "odd length",
            [lengths(&mut rng, &[3, 63, 65]), vec![format!("0x{}", &seed[1..])]].concat(),
        );
        vary(&REFUSALS, "no digits", each(&["0x", " "]));
        vary(
            &REFUSALS,
            "more than the seed",
            each(&[
                "#zz", "#  00", "0x0x#", "0x0X#", "0X0x#", "0X0X#", "0x  #", "#0x", "x#", "#\nz", "#\n0",
                "z\n#",
            ]),
        );
        let bad = ["zz", "1g", "g1", "-1", "+1", " 1", "0x", "1_", "\u{ff11}\u{ff12}", "\u{661}\u{662}"];
        let inside = bad.iter().map(|pair| format!("{}{pair}{}", &seed[..30], &seed[32..]));
        vary(
            &REFUSALS,
            "not hex",
            inside
                .chain([format!("{}  {}", &seed[..32], &seed[32..]), seed[..62].to_owned() + "fg"])
                .collect(),
        );
    }
}
