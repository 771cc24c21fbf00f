//! Code loads as it does under a bundler, a page or a framework.

use serde_json::json;

use crate::js_python::{assert_fails, project};
use crate::{fixture, launches, start};

/// On each Node, `op` of the first file gives this for no arguments.
#[track_caller]
fn assert_gives(files: &[(&str, &str)], op: &str, expected: &str) {
    let dir = project(files);
    for mut host in start(dir.path(), files[0].0, &[op]) {
        assert_eq!(host.call(op, json!([])), expected, "{}", files[0].0);
    }
}

#[test]
fn typescript_that_is_more_than_types_loads() {
    let main = "import { Bet, Side } from './types.js';
        import rule = require('./rule');
        export { Bet };
        namespace House { export const edge = 1; }
        abstract class Game<T> { double = this.sides * 2; unset!: T; constructor(private sides: number) {} }
        class Die extends Game<Bet> {}
        const log: string[] = [];
        function hold() { using _ = { [Symbol.dispose]: () => log.push('freed') }; log.push('held'); }
        export const all = () => (hold(), [Side.Over, Side[2], House.edge, <number>rule, new Die(6), log]);";
    let types = "export interface Bet {}\nexport enum Side { Under = 2, Over }";
    let files = [("main.ts", main), ("types.ts", types), ("rule.cts", "export = 7;")];
    assert_gives(&files, "all", r#"[3,"Under",1,7,{"sides":6,"double":12},["held","freed"]]"#);
}

#[test]
fn decorators_are_called_in_the_way_that_the_tsconfig_says() {
    let class = "export class Die { @tag roll() { return 6; } }";
    let standard = format!("const tag = (roll, it) => () => [it.kind, it.name, roll()];\n{class}");
    for file in ["a.ts", "a.js"] {
        assert_gives(&[(file, &standard)], "Die.roll", r#"["method","roll",6]"#);
    }
    let experimental =
        format!("const tag = (_, key, {{ value }}) => ({{ value: () => [key, value()] }});\n{class}");
    let config = ("tsconfig.json", r#"{"compilerOptions": {"experimentalDecorators": true}}"#);
    assert_gives(&[("a.ts", &experimental), config], "Die.roll", r#"["roll",6]"#);
}

#[test]
fn jsx_assets_and_the_environment_of_vite_load() {
    let main = "import './app.css';
        import table from './table.json';
        import salt from './salt.txt?raw';
        export const View = () => <><b a:b='c'>{table}</b></>;
        export const all = () => [table, salt, import.meta.env.VITE_EDGE, import.meta.env.KEY, import.meta.env.PROD];";
    let others = [
        ("app.css", "b {}"),
        ("table.json", "[1]"),
        ("salt.txt", "00"),
        (".env", "VITE_EDGE=1\nKEY=secret"),
        (".env.production", "VITE_EDGE=2"),
    ];
    for file in ["a.tsx", "a.js"] {
        assert_gives(&[&[(file, main)], &others[..]].concat(), "all", r#"[[1],"00","2",null,true]"#);
    }
}

#[test]
fn aliases_come_from_the_config_beside_the_file() {
    let vite = "export default { resolve: { alias: { '@': path.resolve(__dirname, './src/lib') } } };";
    let vite_list = "export default { resolve: { alias: [{ find: '~', replacement: '/src/lib' }] } };";
    for (config, text, specifier) in [
        ("tsconfig.json", r#"{"compilerOptions": {"paths": {"@/*": ["./src/lib/*"]}}}"#, "@/edge"),
        ("vite.config.ts", vite, "@/edge"),
        ("vite.config.js", vite_list, "~/edge"),
        ("svelte.config.js", "export default {};", "$lib/edge"),
        ("tsconfig.json", r#"{"extends": "./unbuilt.json"}"#, "./Lib/Edge"),
    ] {
        let main = format!("export {{ edge }} from '{specifier}';");
        let edge = ("app/src/lib/edge.ts", "export const edge = (): number => 1;");
        assert_gives(&[("app/src/main.ts", &main), edge, (&format!("app/{config}"), text)], "edge", "1");
    }
}

#[test]
fn commonjs_can_be_imported_in_every_way() {
    let main = "import whole, { edge } from 'odd';
        import * as star from 'odd';
        import compiled from './compiled.cjs';
        export const all = async () => [whole.edge, edge, star.edge, compiled(), (await import('odd')).edge];";
    let files = [
        ("main.mjs", main),
        ("node_modules/odd/index.js", "(function (to) { to['ed' + 'ge'] = 1; })(module.exports);"),
        ("compiled.cjs", "exports.__esModule = true; exports.default = () => 2;"),
    ];
    assert_gives(&files, "all", "[1,1,1,2,1]");
}

#[test]
fn imports_are_live_and_may_be_circular_or_wait() {
    let main = "import { count, bump, late } from './other.mjs';
        export function step() { return 2; }
        export const all = () => (bump(), { count, late });";
    let other = "import { step } from './main.mjs';
        export let count = step();
        export const bump = () => count++, late = await Promise.resolve(5);";
    assert_gives(&[("main.mjs", main), ("other.mjs", other)], "all", r#"{"count":3,"late":5}"#);
}

#[test]
fn a_name_that_is_not_exported_stops_the_loading() {
    let dir = project(&[
        ("a.js", "import { b } from './b';\nexport const a = () => b;"),
        ("b.js", "export let c;"),
    ]);
    for launch in launches(dir.path(), "a.js", &[]) {
        assert_fails(Ok(launch), r#"does not export "b""#);
    }
}

#[test]
fn the_script_of_a_component_loads() {
    let setup = r#"<template><p>{{ a < b }}</p></template><!-- <script>throw 1</script> -->
        <script setup lang="ts" generic="T extends Array<string>">
        const props = defineProps<{ a: T }>();
        const edge = (): number => 1;
        </script>"#;
    assert_gives(&[("a.vue", setup)], "edge", "1");
    let svelte = "<script module>export const base = 1;</script>
        <script>export let bet; $: shown = bet.roll; function edge() { return base; }</script>";
    assert_gives(&[("a.svelte", svelte)], "edge", "1");
    let options = "<script>export default {
        props: ['rows'], data: () => ({ base: 1 }), computed: { twice() { return 2 * this.base; } },
        methods: { edge() { return this.twice; }, width() { return this.rows + 1; } } };</script>";
    assert_gives(&[("a.vue", options)], "methods.edge", "2");
    let skip = r#"Skip("the code needs the prop rows, which only its page has")"#;
    assert_gives(&[("a.vue", options)], "methods.width", skip);
}

#[test]
fn no_answer_comes_of_a_global_that_only_the_page_has() {
    let files =
        [("a.js", "new Vue({}); const rate = Config.rate; edge = () => 1; var pay = () => 2 * rate;")];
    assert_gives(&files, "edge", "1");
    assert_gives(&files, "pay", r#"Skip("the code needs the global Config, which only its page has")"#);
}

#[test]
fn a_file_loads_though_it_hides_its_functions_or_starts_a_program() {
    let server = "const { createServer } = require('node:net'), edge = () => 1;
        const taken = createServer().listen(`${__dirname}/${process.pid}`);
        createServer().listen(taken.address());";
    for text in [
        "(function () { 'use strict'; function edge() { return 1; } })();",
        "const edge = () => 1; main(); function main() { process.exit(2); }",
        "export const edge = () => 1; (async () => { await 0; process.exit(2); })();",
        server,
    ] {
        assert_gives(&[("a.js", text)], "edge", "1");
    }
}

#[test]
fn a_script_with_its_seeds_in_constants_is_a_function() {
    let text = "import { join } from 'node:path';
        const SERVER_SEED = 'a', NONCE = 1;
        const round = join(SERVER_SEED, `${NONCE}`);";
    let dir = project(&[("a.js", text)]);
    for mut host in start(dir.path(), "a.js", &[]) {
        assert_eq!(host.0.greeting().params["script"], ["{SERVER_SEED,NONCE}"]);
        assert_eq!(host.call("script", json!([{"SERVER_SEED": "b", "NONCE": 0}])), r#"{"round":"b/0"}"#);
        assert_eq!(host.call("script", json!([{"NONCE": 2}])), r#"{"round":"a/2"}"#);
    }
}

#[test]
fn a_callback_gives_the_result_or_the_refusal() {
    let text = "exports.half = (n, callback) => setTimeout(() => callback(n % 2 ? 'odd' : null, n / 2));";
    let dir = project(&[("a.js", text)]);
    for mut host in start(dir.path(), "a.js", &[]) {
        assert_eq!(host.0.greeting().params["half"], ["n"]);
        assert_eq!([4, 3].map(|n| host.call("half", json!([n]))), ["2", r#"Refusal("odd")"#]);
    }
}

#[test]
fn a_generator_is_cut_to_the_items_needed_only_if_it_never_ends() {
    let text = "function* endless() { for (let n = 0; ; n++) yield n; }
        async function* later() { yield* endless(); }
        function* three() { yield* [0, 1, 2]; }";
    let dir = project(&[("a.js", text)]);
    for mut host in start(dir.path(), "a.js", &[]) {
        for (op, expected) in [("endless", "[0,1]"), ("later", "[0,1]"), ("three", "[0,1,2]")].repeat(2) {
            assert_eq!(host.ask(op, json!([]), json!({"items": 2})), expected, "{op}");
        }
    }
}

#[test]
fn the_intervals_of_a_watched_call_end_with_it() {
    let text = "let ticks = 0;
        const spin = () => void setInterval(() => ticks++);
        const count = () => new Promise((done) => setTimeout(() => done(ticks), 20));";
    let dir = project(&[("a.js", text)]);
    for mut host in start(dir.path(), "a.js", &[]) {
        host.ask("spin", json!([]), json!({"show": ["hashes"]}));
        assert_eq!(host.call("count", json!([])), "0");
    }
}

#[test]
fn code_that_hashes_only_through_node_is_loaded_once() {
    let text = fixture("commonjs.cjs")
        + "\nprocess.loads = (process.loads ?? 0) + 1; var loads = () => process.loads;";
    let dir = project(&[("a.cjs", &text), ("rule.cjs", &fixture("rule.cjs"))]);
    for mut host in start(dir.path(), "a.cjs", &["roll", "loads"]) {
        host.assert_rolls("roll");
        assert_eq!(host.call("loads", json!([])), "1");
    }
}
