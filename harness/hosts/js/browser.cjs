// The globals that a page or a framework supplies, and that its scripts take for granted.
"use strict";

const { Skip } = require("./call.cjs");
const { COMMON_JS } = require("./modules.cjs");

/** @typedef {import("./modules.cjs").Source} Source */

const WINDOW = ["window", "self"];
const PAGE = ["document", "location", "localStorage", "sessionStorage", "navigator"];

/** @type {WeakSet<object>} */
const standIns = new WeakSet();
/** Whether the user's code is loading, as opposed to answering a request. */
let isLoading = false;

/**
 * An object that accepts any use and does nothing, so that a script can wire up what is not there.
 * @param {(isRead: boolean) => void} onUse Is told whether the object is being read as a number or as text.
 * @returns {any}
 */
function standIn(onUse) {
  /** @type {any} */
  const proxy = new Proxy(function () {}, {
    get(_, key) {
      onUse(key === Symbol.toPrimitive);
      if (key === Symbol.toPrimitive) return () => "";
      if (key === Symbol.iterator) return () => [].values();
      return key === "then" ? undefined : proxy;
    },
    set: () => true,
    apply: () => (onUse(false), proxy),
    construct: () => (onUse(false), proxy),
  });
  standIns.add(proxy);
  return proxy;
}

const inert = standIn(() => {});

/** A stand-in that loading may pass around. No answer can come of it: a call that uses it is skipped. */
const absent = (/** @type {string} */ what) =>
  standIn((isRead) => {
    if (isRead || !isLoading) throw new Skip(`the code needs ${what}, which only its page has`);
  });

/** @type {(name: string, value: unknown) => void} */
const define = (name, value) =>
  void Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });

/** @type {(name: string, get: () => unknown) => void} */
function defineLazily(name, get) {
  // What the code assigns is a global of its own, and so is listed among its names.
  const set = (/** @type {unknown} */ value) =>
    Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true });
  Object.defineProperty(globalThis, name, { get, set, configurable: true });
}

/** The free names that a file does not test for. Code that tests for a global can run without it. */
const neededBy = (/** @type {Source} */ { free, tested }) => free.filter((name) => !tested.includes(name));

/**
 * Defines only what the files use, since libraries take any of these as a sign that a whole browser is there.
 * @param {Source[]} sources The user's own files, with the one that was named first.
 * @param {boolean} isScript Whether that file has no other way than `window` to publish a function.
 */
function providePage(sources, isScript) {
  const needed = sources.flatMap(neededBy);
  for (const name of WINDOW.filter((name) => isScript || needed.includes(name))) {
    define(name, globalThis);
    define("addEventListener", inert);
  }
  for (const name of PAGE.filter((name) => needed.includes(name))) define(name, inert);
  // A script may also reach the page as `window.document`, or wrap its `window.WebSocket`.
  for (const name of isScript && sources[0].free.includes("window") ? [...PAGE, "WebSocket"] : []) {
    if (!sources[0].tested.includes(name)) define(name, inert);
  }
  define("__fairvecElement", () => inert);
}

/**
 * Defines the hash libraries that a script takes from `<script>` tags.
 * @param {Source} entry
 * @param {(name: string) => unknown} requirePackage
 */
function provideLibraries({ libraries, published, tested }, requirePackage) {
  for (const [name, library] of Object.entries(libraries).filter(([name]) => !published.includes(name))) {
    defineLazily(name, () => {
      try {
        return requirePackage(library);
      } catch {
        if (tested.includes(name)) return undefined;
        throw new Skip(`the script needs the global ${name}: run \`npm install ${library}\` beside it`);
      }
    });
  }
}

/**
 * Runs `load` with a stand-in for each other global that the user's file lacks, such as `Vue` or `defineProps`.
 * @template T
 * @param {Source} entry
 * @param {() => Promise<T>} load
 */
async function withFrameworks(entry, load) {
  const supplied = [...COMMON_JS, "babelHelpers", ...entry.published];
  const missing = neededBy(entry).filter((name) => !(name in globalThis) && !supplied.includes(name));
  /** @type {Map<string, () => unknown>} */
  const getters = new Map();
  for (const name of missing) {
    const value = absent(`the global ${name}`);
    const get = () => (define(name, value), value);
    getters.set(name, get);
    defineLazily(name, get);
  }
  isLoading = true;
  try {
    return await load();
  } finally {
    isLoading = false;
    // A name that loading never touched may be a slip in the code, which must fail as it does for a player.
    for (const [name, get] of getters) {
      if (Object.getOwnPropertyDescriptor(globalThis, name)?.get === get) Reflect.deleteProperty(globalThis, name);
    }
  }
}

/** @param {any} value */
const isStandIn = (value) => standIns.has(value);

module.exports = { absent, define, isStandIn, provideLibraries, providePage, withFrameworks };
