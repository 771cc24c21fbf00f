// Swaps digests underneath a page's code: a function that gives a real digest, in any form, gives the forged one.
//
// WebCrypto is wrapped at once. The page's own functions are wrapped only when the first forged round comes.
"use strict";

const { wrap } = require("./activity.js");

/** @typedef {{real: string, digest: string}} Forgery */

/** The names under which libraries keep the functions that finish a hash. */
const FINISHES = /hash|sha|hmac|digest|final|hex|array|base64|toString/i;
const SEARCH_DEPTH = 3;
const builtIn = new Set(Object.getOwnPropertyNames(window));

/** @type {Forgery[]} */
let active = [];
/** @type {(() => unknown)[]} Each gives a part of a library that a bundle keeps to itself. */
const bundled = [];
const visited = new WeakSet();
let hasSearched = false;

/** The numbers that hex spells, with `digits` digits in each. */
const numbersOf = (/** @type {string} */ hex, /** @type {number} */ digits) =>
  Array.from({ length: hex.length / digits }, (_, at) => parseInt(hex.slice(at * digits, (at + 1) * digits), 16));
const latin1 = (/** @type {string} */ hex) => String.fromCharCode(...numbersOf(hex, 2));
/** @type {((hex: string) => string)[]} */
const SPELLINGS = [(hex) => hex, (hex) => hex.toUpperCase(), latin1, (hex) => btoa(latin1(hex))];

/** The forged form of a value that is a real digest. Bytes and 32-bit words are changed in place. */
function swapped(/** @type {any} */ value) {
  if (typeof value === "string") {
    for (const spell of value.length >= 32 ? SPELLINGS : []) {
      const forgery = active.find(({ real }) => spell(real) === value);
      if (forgery) return spell(forgery.digest);
    }
    return value;
  }
  const items = value instanceof ArrayBuffer ? new Uint8Array(value) : (value?.words ?? value);
  if (!Array.isArray(items) && !ArrayBuffer.isView(items)) return value;
  const numbers = /** @type {number[]} */ (items);
  for (const { real, digest } of active) {
    const digits = real.length / numbers.length;
    if (digits !== 2 && digits !== 8) continue;
    const isSame = (/** @type {number} */ number, /** @type {number} */ at) =>
      typeof numbers[at] === "number" && numbers[at] >>> 0 === number;
    if (numbersOf(real, digits).every(isSame)) {
      numbersOf(digest, digits).forEach((number, at) => (numbers[at] = number | 0));
      break;
    }
  }
  return value;
}

function forgeResults(/** @type {any} */ owner, /** @type {string} */ key) {
  wrap(owner, key, (original, self, args) => {
    const result = original.apply(self, args);
    if (active.length === 0) return result;
    // Some libraries write the digest into a buffer that they are given.
    if (args[0] instanceof Uint8Array) swapped(args[0]);
    return result instanceof Promise ? result.then(swapped) : swapped(result);
  });
}

/** Wraps what finishes a hash in a value, in its prototypes, and in the values that it holds. */
function search(/** @type {any} */ value, /** @type {number} */ depth) {
  const isShared = [Object.prototype, Function.prototype, Array.prototype].includes(value);
  if (Object(value) !== value || isShared || value instanceof EventTarget || visited.has(value)) return;
  visited.add(value);
  for (const [key, { value: member, writable }] of Object.entries(Object.getOwnPropertyDescriptors(value))) {
    if (depth > 0) search(member, depth - 1);
    if (typeof member === "function" && writable && FINISHES.test(key)) forgeResults(value, key);
  }
  search(Object.getPrototypeOf(value), depth);
}

/** The variables and functions that the page's scripts have put on `window`. */
function globals() {
  const isOwn = (/** @type {string} */ name) => !builtIn.has(name) && !/^(\d|__fairvec)/.test(name);
  return Object.entries(Object.getOwnPropertyDescriptors(window)).filter(([name]) => isOwn(name));
}

/** Puts forgeries in force, until the next call. */
function forge(/** @type {Forgery[]} */ forgeries) {
  active = forgeries;
  if (hasSearched || forgeries.length === 0) return;
  hasSearched = true;
  for (const part of bundled) search(part(), 0);
  for (const [name, { value, writable }] of globals()) {
    search(value, SEARCH_DEPTH);
    if (typeof value === "function" && writable) forgeResults(window, name);
  }
}

/**
 * Notes a part of a library as it sets a property of this name, which no minifier changes.
 * @param {object} prototype
 * @param {string} key
 * @param {(owner: any) => unknown} partOf
 */
function noteWhenSet(prototype, key, partOf) {
  Object.defineProperty(prototype, key, {
    configurable: true,
    set(value) {
      Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      bundled.push(() => partOf(this));
    },
  });
}

// crypto-js; then @noble/hashes, js-sha256 and js-sha512.
noteWhenSet(Object.prototype, "Hasher", (library) => library.Hasher);
noteWhenSet(Function.prototype, "create", (hash) => (hash.blockLen || hash.hex) && hash.create(""));
for (const key of ["sign", "digest"]) forgeResults(window.SubtleCrypto?.prototype, key);

module.exports = { forge, globals };
