// Swaps digests underneath the user's code. Node's own hashes are hooked, and any other is met at the taps.
"use strict";

const crypto = require("node:crypto");
const { syncBuiltinESMExports } = require("node:module");
const { Swap, swapIn } = require("./digests.cjs");
const { taps } = require("./taps.cjs");

/** @typedef {{real: string, digest: string}} Forgery */

/** The swaps of the request in hand. @type {Swap[] | undefined} */
let active;
/** The functions that are known to hash in a way that only the taps reach. @type {Set<string>} */
const needTaps = new Set();

const swap = (/** @type {unknown} */ value) => (active ? swapIn(active, value) : value);

/**
 * While a forgery is active, passes the result of `owner[key]` through `change`.
 * @param {any} owner
 * @param {string} key
 * @param {(result: any) => unknown} change
 */
function hook(owner, key, change) {
  const original = owner[key];
  if (!original) return;
  /** @this {unknown} */
  function wrapper(/** @type {unknown[]} */ ...args) {
    const result = original.apply(this, args);
    return active ? change(result) : result;
  }
  const { name, length } = original;
  owner[key] = Object.defineProperties(wrapper, { name: { value: name }, length: { value: length } });
}

for (const { prototype } of [crypto.Hash, crypto.Hmac]) {
  hook(prototype, "digest", swap);
  // Used as a stream, a hash pushes its digest without calling `digest`.
  const { push } = prototype;
  prototype.push = function (chunk, encoding) {
    return push.call(this, swap(chunk), encoding);
  };
}
hook(crypto, "hash", swap);
for (const key of ["sign", "digest"]) {
  hook(Object.getPrototypeOf(crypto.webcrypto.subtle), key, (pending) => pending.then(swap));
}
syncBuiltinESMExports();

/**
 * Runs `ask` with `forgeries` in force, and counts those whose real digest it met.
 * @template T
 * @param {Forgery[]} forgeries
 * @param {() => Promise<T>} ask
 */
async function during(forgeries, ask) {
  const swaps = forgeries.map((forgery) => new Swap(forgery));
  [active, taps.swap] = [swaps, swaps.length ? swap : undefined];
  const answer = await ask().finally(() => (active = taps.swap = undefined));
  return { answer, taken: swaps.filter(({ isTaken }) => isTaken).length };
}

/**
 * The answer of the code as it was written, unless more of the forgeries take in the copy with taps.
 * @param {string} op
 * @param {Forgery[]} forgeries
 * @param {() => Promise<string>} askPlain
 * @param {() => Promise<string | undefined>} askTapped Gives nothing if there is no such copy.
 */
async function forged(op, forgeries, askPlain, askTapped) {
  const plain = needTaps.has(op) ? undefined : await during(forgeries, askPlain);
  if (plain?.taken === forgeries.length) return plain.answer;
  const tapped = await during(forgeries, askTapped);
  if (plain && (tapped.answer === undefined || tapped.taken <= plain.taken)) return plain.answer;
  needTaps.add(op);
  return /** @type {string} */ (tapped.answer);
}

module.exports = { during, forged };
