// Shows the hashes of any library, from the arguments and results that pass the taps.
"use strict";

const { Buffer } = require("node:buffer");
const { types } = require("node:util");
const { explain, isDigestLength } = require("./explain.cjs");
const { during } = require("./forge.cjs");
const { taps } = require("./taps.cjs");

/** The most inputs of one call, and the most digests, that are noted. */
const MAX_VALUES = 1024;
const MAX_BYTES = 1024;
const MAX_REMEMBERED = 4096;

/**
 * The hashes behind each list of digests. `init` makes thousands of calls that hash the same few seeds.
 * @type {Map<string, import("./watch.cjs").Hash[]>}
 */
const explained = new Map();

/**
 * The bytes that a value stands for, in hex: text as UTF-8, a list of bytes, or crypto-js's words.
 * @param {any} value
 * @returns {string | undefined}
 */
function hexOf(value) {
  if (typeof value === "string") return value.length > MAX_BYTES ? undefined : Buffer.from(value).toString("hex");
  if (typeof value !== "object" || value === null || types.isProxy(value)) return undefined;
  if (types.isArrayBuffer(value) && value.byteLength) return hexOf(new Uint8Array(value));
  if (Array.isArray(value.words) && value.sigBytes <= MAX_BYTES) {
    const words = value.words.map((/** @type {number} */ word) => (word >>> 0).toString(16).padStart(8, "0"));
    return words.join("").slice(0, 2 * value.sigBytes);
  }
  const isByte = (/** @type {any} */ item) => typeof item === "number" && item === (item & 255);
  const isBytes = types.isUint8Array(value) || (Array.isArray(value) && value.every(isByte));
  return isBytes && value.length <= MAX_BYTES ? Buffer.from(value).toString("hex") : undefined;
}

/** Whether a value is a digest's worth of 32-bit words. */
const isWords = (/** @type {any} */ value) =>
  (Array.isArray(value) || types.isInt32Array(value) || types.isUint32Array(value)) &&
  !types.isProxy(value) &&
  isDigestLength(4 * value.length) &&
  [...value].every(Number.isInteger) &&
  value.some((/** @type {number} */ word) => Math.abs(word) > 0xffff);

/**
 * The bytes, in hex, that a result would spell if it were a digest.
 * @param {any} value
 * @returns {string | undefined}
 */
function readAsDigest(value) {
  if (typeof value === "bigint") {
    // A number has lost its leading zeros, so it is filled up to whole words.
    const digits = value.toString(16);
    return digits.padStart(8 * Math.ceil(digits.length / 8), "0");
  }
  if (isWords(value)) return hexOf({ words: [...value], sigBytes: 4 * value.length });
  if (typeof value !== "string") return hexOf(value);
  if (/^(0x)?[\da-f]{32,128}$/i.test(value)) return value.toLowerCase().replace("0x", "");
  if (/^[\w+/-]{22,86}={0,2}$/.test(value)) return Buffer.from(value, "base64").toString("hex");
  const isBinary = isDigestLength(value.length) && /[\x80-\xff]/.test(value);
  return isBinary ? Buffer.from(value, "latin1").toString("hex") : undefined;
}

/**
 * The hashes and HMACs that a call computes, found by repeating it in the tapped copy.
 * @param {import("./forge.cjs").Forgery[]} forgeries
 * @param {() => Promise<string>} repeat
 * @param {string} firstAnswer A call that now answers otherwise may have hashed something else, so it gives none.
 */
async function recognise(forgeries, repeat, firstAnswer) {
  /** @type {[Set<string>, string[], Set<string>]} */
  const [inputs, texts, digests] = [new Set(), [], new Set()];
  taps.onArgument = (value) => {
    const hex = inputs.size < MAX_VALUES ? hexOf(value) : undefined;
    if (hex === undefined) return;
    inputs.add(hex);
    // A library hands one text down through several functions.
    if (typeof value === "string" && hex !== texts.at(-1) && texts.length < MAX_VALUES) texts.push(hex);
  };
  taps.onResult = (value) => {
    const hex = digests.size < MAX_VALUES ? readAsDigest(value) : undefined;
    if (hex && isDigestLength(hex.length / 2)) digests.add(hex);
  };
  const { answer } = await during(forgeries, repeat).finally(() => (taps.onArgument = taps.onResult = undefined));
  if (answer !== firstAnswer) return [];

  if (explained.size >= MAX_REMEMBERED) explained.clear();
  const key = [...digests].join();
  const hashes = explained.get(key) ?? explain([...inputs], texts, digests);
  explained.set(key, hashes);
  const used = (/** @type {string} */ digest) => forgeries.find(({ real }) => real === digest)?.digest ?? digest;
  return hashes.map((hash) => ({ ...hash, digest: used(hash.digest) }));
}

module.exports = { recognise };
