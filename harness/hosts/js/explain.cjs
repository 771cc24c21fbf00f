// Finds by trial which of a call's inputs gives which of its digests, and by what hash.
"use strict";

const { Buffer } = require("node:buffer");
const { createHash, createHmac } = require("node:crypto");
const { keccak256 } = require("./keccak.cjs");

/** @typedef {import("./watch.cjs").Hash} Hash */
/** @typedef {{hex: string, keys: string[]}} Message A message to try, with the inputs that may be its key. */

/** The algorithms to try, each with the length of its digest in bytes. @type {Record<string, number>[]} */
const [COMMON, RARE] = [
  { md5: 16, sha1: 20, sha256: 32, sha384: 48, sha512: 64 },
  { "sha512-256": 32, "sha3-256": 32, "sha3-512": 64, keccak256: 32 },
];
/** A key is looked for among so many inputs on either side of its message, and among the keys found so far. */
const KEY_DISTANCE = 8;
/** A message may be given to `update` in up to so many pieces of text. */
const MAX_PIECES = 7;
/** Only the first inputs are tried in the ways that are slow: with new keys, in pieces, and under Keccak. */
const MAX_SLOW_INPUTS = 32;
const MIN_BLOCK_BYTES = 64;

/** Whether any algorithm gives a digest of so many bytes. */
const isDigestLength = (/** @type {number} */ length) => Object.values(COMMON).includes(length);

/** Each input as a whole message. @type {(inputs: string[]) => Message[]} */
const whole = (inputs) =>
  inputs.map((hex, at) => ({
    hex,
    keys: at < MAX_SLOW_INPUTS ? inputs.slice(Math.max(at - KEY_DISTANCE, 0), at + KEY_DISTANCE + 1) : [],
  }));

/** Each run of texts as one message, whose key is one of the texts before it. @type {(texts: string[]) => Message[]} */
const joined = (texts) =>
  texts.slice(0, MAX_SLOW_INPUTS).flatMap((_, start) =>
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
 * @param {string} algorithm
 * @param {Message[]} messages
 * @param {Set<string>} digests
 */
function search(algorithm, messages, digests) {
  /** @type {Map<string, Hash>} */
  const found = new Map();
  /** @type {Set<string>} */
  const knownKeys = new Set();
  /** @type {(key: string | null, message: string, digest: string) => void} */
  const consider = (key, message, digest) => {
    // The last step of an HMAC is a plain hash with the same digest, and a padded key gives the same HMAC.
    // So the first reading that has a key is the one to keep.
    if (!digests.has(digest) || (found.get(digest)?.key ?? null) !== null) return;
    found.set(digest, { algorithm, key, message, digest });
    if (key !== null) knownKeys.add(key);
  };
  for (const { hex, keys } of algorithm === "keccak256" ? messages.slice(0, MAX_SLOW_INPUTS) : messages) {
    const bytes = Buffer.from(hex, "hex");
    if (algorithm === "keccak256") {
      consider(null, hex, keccak256(bytes).toString("hex"));
      continue;
    }
    consider(null, hex, createHash(algorithm).update(bytes).digest("hex"));
    for (const key of new Set([...knownKeys, ...keys])) {
      consider(key, hex, createHmac(algorithm, Buffer.from(key, "hex")).update(bytes).digest("hex"));
    }
  }
  return [...found.values()];
}

/**
 * The hashes among `digests`, in their order. All the arguments are in hex.
 * @param {string[]} inputs
 * @param {string[]} texts The inputs that were text, with their repeats.
 * @param {Set<string>} digests
 */
function explain(inputs, texts, digests) {
  const order = [...digests];
  /** @type {(algorithms: Record<string, number>, messages: Message[]) => Hash[]} */
  const attempt = (algorithms, messages) =>
    Object.entries(algorithms)
      .filter(([, length]) => order.some((hex) => hex.length === 2 * length))
      .flatMap(([algorithm]) => search(algorithm, messages, digests));
  // Each later attempt is slower and less likely to find anything, so it is made only if there is still need.
  const hashes = attempt(COMMON, whole(inputs));
  if (hashes.every(({ key }) => key === null)) {
    const isNew = (/** @type {Hash} */ hash) => hashes.every(({ digest }) => digest !== hash.digest);
    hashes.push(...attempt(COMMON, joined(texts)).filter(isNew));
  }
  if (!hashes.length) hashes.push(...attempt(RARE, whole(inputs)));
  return hashes
    .filter((hash) => !hashes.some((hmac) => isInnerHash(hash, hmac)))
    .sort((one, other) => order.indexOf(one.digest) - order.indexOf(other.digest));
}

module.exports = { explain, isDigestLength };
