// Runs the user's file as what it is (a page's script or a module), and opens its scope.
"use strict";

const { pathToFileURL } = require("node:url");
const { compileFunction, runInThisContext } = require("node:vm");
const browser = require("./browser.cjs");
const { member } = require("./call.cjs");
const { SCRIPT, scriptFunction } = require("./constants.cjs");
const { COMMON_JS, Program } = require("./modules.cjs");
const { startUp } = require("./startup.cjs");
const { giveMethodsState } = require("./vue.cjs");

/** @typedef {import("./modules.cjs").Source} Source */
/**
 * The exports, top-level declarations and new globals of the file at `url`, as one namespace.
 * @typedef {import("./call.cjs").Owner & {url: string, names: string[]}} Scope
 */
/** @typedef {(code: string, value?: unknown) => any} Peek Evaluates code in the file's top-level scope. */

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;
const builtins = new Set(Object.getOwnPropertyNames(globalThis));

/** Whether a file expects a page to run it, with its top-level names as globals. */
function isScript(/** @type {Source} */ { file, isModule, needsLoader, free, tested, published }) {
  if (isModule || needsLoader || /\.c[jt]s$/.test(file)) return false;
  // A library that is pasted in defines its global only where it sees no module system.
  const isPasted = published.some((name) => !builtins.has(name) && !COMMON_JS.includes(name));
  if (isPasted && (tested.includes("module") || tested.includes("exports"))) return true;
  return !free.some((name) => COMMON_JS.includes(name) || name === "babelHelpers");
}

/**
 * Runs the user's file once, and gives the way into its scope.
 * @param {Program} program
 * @param {boolean} isFirst Whether it has not run before, in any copy of the program.
 */
async function run(program, isFirst) {
  const [entry] = program.sources;
  /** @type {Peek | undefined} */
  let peek;
  browser.define("__fairvecPeek", (/** @type {Peek} */ given) => (peek = given));
  const load = async () => {
    if (!isScript(entry)) await program.run();
    else if (isFirst) runInThisContext(entry.code, entry.file);
    // A global `const` cannot be declared twice, so any later run is inside a function.
    else compileFunction(entry.code, [], { filename: entry.file }).call(globalThis);
    if (entry.file.endsWith(".vue")) giveMethodsState(program.exports.default);
  };
  await browser.withFrameworks(entry, () => startUp(load, () => peek !== undefined));
  return peek ?? (() => undefined);
}

/** One of the files that fairvec wrote beside the host. */
const compiled = (/** @type {string} */ name) => require(`./${name}`);

/** Loads the code as it was written. */
function load() {
  /** @type {Source[]} */
  const sources = compiled("modules.json");
  const [entry] = sources;
  if (entry.kind !== "code") throw new Error(entry.kind === "broken" ? entry.text : "it is not a source file");
  const isOwn = (/** @type {Source} */ it) => it === entry || (it.code && !it.file.includes("node_modules"));
  browser.providePage(sources.filter(isOwn), isScript(entry));
  return open(sources, true);
}

/** Loads a second copy of the code, with taps. There is none if the code can hash only through Node. */
async function loadTapped() {
  /** @type {[Source[], string[]]} */
  const [sources, tapped] = [compiled("modules.json"), compiled("tapped.json")];
  return tapped.length ? open(sources.map((source, nth) => ({ ...source, code: tapped[nth] })), false) : undefined;
}

/**
 * @param {Source[]} sources
 * @param {boolean} isFirst
 * @returns {Promise<Scope>}
 */
async function open(sources, isFirst) {
  const [entry] = sources;
  const { file, declared } = entry;
  const program = new Program(sources);
  browser.provideLibraries(entry, program.requireFrom(entry));
  if (isScript(entry) && entry.free.includes("require")) browser.define("require", program.requireFrom(entry));
  const peek = await run(program, isFirst);
  const exported = isScript(entry) ? undefined : program.exports;
  const script = entry.constants.length ? scriptFunction(entry, () => run(program, false)) : undefined;
  const globals = Object.keys(globalThis).filter((name) => !builtins.has(name));
  const fallback = member(exported, "default") ?? exported;

  /** @param {string} name */
  function lookUp(name) {
    if (name === "default") return fallback;
    const value = member(exported, name);
    if (value !== undefined) return value;
    if (typeof fallback === "function" && fallback.name === name) return fallback;
    if (!IDENTIFIER.test(name) || name === "require") return undefined;
    const found = peek(name);
    if (found === globalThis) return found;
    const isBuiltin =
      name in Object.prototype || (builtins.has(name) && found === Reflect.get(globalThis, name));
    return browser.isStandIn(found) || (isBuiltin && !declared.includes(name)) ? undefined : found;
  }

  /** @type {Scope["set"]} */
  function assign(name, value) {
    if (member(exported, name) !== undefined && Reflect.set(exported, name, value)) return true;
    // Read the name first, which throws if it is undeclared. Assigning alone would make a global.
    if (IDENTIFIER.test(name)) peek(`${name}, ${name} = __value`, value);
    return IDENTIFIER.test(name);
  }

  const exports = Object.keys(exported ?? {}).filter((name) => name !== "default");
  // The language lists the exports of an ES module in this order.
  if (entry.hasExports) exports.sort();
  return {
    url: pathToFileURL(file).href,
    names: [...new Set([...exports, ...declared, ...globals, "default"])],
    self: exported ?? globalThis,
    get: (name) => attempt(() => lookUp(name)) ?? (name === SCRIPT ? script : undefined),
    set: (name, value) => attempt(() => assign(name, value)) ?? false,
  };
}

/**
 * Code for `peek` throws on a name that is undeclared, reserved or constant.
 * @template T
 * @param {() => T} action
 */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

module.exports = { load, loadTapped };
