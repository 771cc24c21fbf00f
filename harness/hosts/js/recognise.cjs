// Finds the hashes of any library: it notes what passes the taps, and tries which input gives which digest.
"use strict";

const { Buffer } = require("node:buffer");
const { createHash, createHmac } = require("node:crypto");
const { types } = require("node:util");
const { during } = require("./forge.cjs");
const { keccak256 } = require("./keccak.cjs");
const { taps } = require("./taps.cjs");

/** @typedef {import("./watch.cjs").Hash} Hash */

/** The algorithms to try, by the length of a digest in bytes. @type {Record<number, string[]>} */
const ALGORITHMS = {
  16: ["md5"],
  20: ["sha1"],
  32: ["sha256", "sha512-256", "sha3-256"],
  48: ["sha384"],
  64: ["sha512", "sha3-512"],
};
/** A key is looked for among so many inputs on either side of its message, and among the keys found so far. */
const KEY_DISTANCE = 8;
/** A message may be given to `update` in up to so many pieces of text. */
const MAX_PIECES = 7;
const MAX_INPUTS = 1024;
/** Fewer inputs are tried in the ways that are slow: in pieces, and under Keccak. */
const MAX_SLOW_INPUTS = 48;
const MAX_RESULTS = 1024;
const MAX_BYTES = 1024;
const MIN_BLOCK_BYTES = 64;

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
  4 * value.length in ALGORITHMS &&
  [...value].every(Number.isInteger);

/** The digests that a result could be, in hex. */
function digestsOf(/** @type {any} */ value) {
  const readings = [];
  if (typeof value !== "string") {
    readings.push(hexOf(value), isWords(value) && hexOf({ words: [...value], sigBytes: 4 * value.length }));
  } else if (/^(0x)?[\da-f]{32,128}$/i.test(value)) readings.push(value.toLowerCase().replace("0x", ""));
  else if (/^[\w+/-]{22,86}={0,2}$/.test(value)) readings.push(Buffer.from(value, "base64").toString("hex"));
  else if (value.length in ALGORITHMS) readings.push(Buffer.from(value, "latin1").toString("hex"));
  return readings.flatMap((hex) => (hex && hex.length / 2 in ALGORITHMS ? [hex] : []));
}

/**
 * The hashes among `digests` whose message is one of `messages`.
 * @param {{hex: string, keys: string[]}[]} messages Each with the inputs that may be its key.
 * @param {Set<string>} digests
 * @returns {Hash[]}
 */
function explain(messages, digests) {
  /** @type {Map<string, Hash>} */
  const found = new Map();
  /** @type {Set<string>} */
  const knownKeys = new Set();
  /** @type {(algorithm: string, key: string | null, message: string, digest: string) => void} */
  const consider = (algorithm, key, message, digest) => {
    // The last step of an HMAC is a plain hash with the same digest, and a padded key gives the same HMAC.
    // So the first reading that has a key is the one to keep.
    if (!digests.has(digest) || (found.get(digest)?.key ?? null) !== null) return;
    found.set(digest, { algorithm, key, message, digest });
    if (key !== null) knownKeys.add(key);
  };
  const lengths = new Set([...digests].map((hex) => hex.length / 2));
  for (const algorithm of [...lengths].flatMap((length) => ALGORITHMS[length])) {
    for (const { hex, keys } of messages) {
      consider(algorithm, null, hex, createHash(algorithm).update(hex, "hex").digest("hex"));
      for (const key of new Set([...knownKeys, ...keys])) {
        const hmac = createHmac(algorithm, Buffer.from(key, "hex"));
        consider(algorithm, key, hex, hmac.update(hex, "hex").digest("hex"));
      }
    }
  }
  for (const { hex } of !found.size && lengths.has(32) ? messages.slice(0, MAX_SLOW_INPUTS) : []) {
    consider("keccak256", null, hex, keccak256(Buffer.from(hex, "hex")).toString("hex"));
  }
  const hashes = [...digests].flatMap((digest) => found.get(digest) ?? []);
  return hashes.filter((hash) => !hashes.some((hmac) => isInnerHash(hash, hmac)));
}

/** Each input as a whole message. */
const whole = (/** @type {string[]} */ inputs) =>
  inputs.map((hex, at) => ({ hex, keys: inputs.slice(Math.max(at - KEY_DISTANCE, 0), at + KEY_DISTANCE + 1) }));

/** Each run of texts as one message, whose key is one of the texts before it. */
const joined = (/** @type {string[]} */ texts) =>
  texts.flatMap((_, start) =>
    texts.slice(start + 1, start + MAX_PIECES).map((_, more) => ({
      hex: texts.slice(start, start + more + 2).join(""),
      keys: texts.slice(Math.max(start - KEY_DISTANCE, 0), start),
    })),
  );

/** Whether `hash` is the first half of `hmac`, which hashes a block of key and then the message (RFC 2104). */
function isInnerHash(/** @type {Hash} */ hash, /** @type {Hash} */ hmac) {
  if (hash.key !== null || hmac.key === null || !hash.message.endsWith(hmac.message)) return false;
  return (hash.message.length - hmac.message.length) / 2 >= MIN_BLOCK_BYTES;
}

/**
 * The answer of `ask`, with the hashes and HMACs that it computes in the tapped copy.
 * @param {import("./forge.cjs").Forgery[]} forgeries
 * @param {() => Promise<string>} ask
 */
async function recognise(forgeries, ask) {
  /** @type {[Set<string>, string[], Set<string>]} */
  const [inputs, texts, digests] = [new Set(), [], new Set()];
  taps.onArgument = (value) => {
    const hex = inputs.size < MAX_INPUTS ? hexOf(value) : undefined;
    if (hex === undefined) return;
    inputs.add(hex);
    // A library hands one text down through several functions.
    if (typeof value === "string" && hex !== texts.at(-1) && texts.length < MAX_SLOW_INPUTS) texts.push(hex);
  };
  taps.onResult = (value) => {
    if (digests.size < MAX_RESULTS) digestsOf(value).forEach((digest) => digests.add(digest));
  };
  const { answer } = await during(forgeries, ask).finally(() => (taps.onArgument = taps.onResult = undefined));
  const hashes = explain([...whole([...inputs]), ...joined(texts)], digests);
  const used = (/** @type {string} */ digest) => forgeries.find(({ real }) => real === digest)?.digest ?? digest;
  return { answer, hashes: hashes.map((hash) => ({ ...hash, digest: used(hash.digest) })) };
}

module.exports = { recognise };
