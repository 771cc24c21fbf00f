// Tells a digest in any of the forms that code holds it in, and puts another in its place in the same form.
"use strict";

const { Buffer } = require("node:buffer");
const { types } = require("node:util");

/** @typedef {(bytes: Buffer) => (number | bigint)[]} Cutting */

/** The shortest list that can hold a digest: MD5's 16 bytes as 64-bit words. */
const MIN_ITEMS = 2;
/** A list may go on past its digest, as a hash's state does. The longest state is SHA-3's 200 bytes. */
const MAX_ITEMS = 200;

/** The ways to write a digest as one text or number. @type {((bytes: Buffer) => string | bigint)[]} */
const SPELLINGS = [
  (bytes) => bytes.toString("hex"),
  (bytes) => bytes.toString("hex").toUpperCase(),
  (bytes) => `0x${bytes.toString("hex")}`,
  (bytes) => bytes.toString("base64"),
  (bytes) => bytes.toString("base64url"),
  (bytes) => bytes.toString("latin1"),
  (bytes) => bytes.toString("utf8"),
  (bytes) => BigInt(`0x${bytes.toString("hex")}`),
];

/** @type {(size: number, read: (bytes: Buffer, at: number) => number | bigint) => [number, Cutting]} */
const wordsOf = (size, read) => [
  8 * size,
  (bytes) => Array.from({ length: Math.floor(bytes.length / size) }, (_, nth) => read(bytes, nth * size)),
];

/** The ways to cut a digest into unsigned words, each with the width of a word in bits. */
const CUTTINGS = [
  wordsOf(1, (bytes, at) => bytes[at]),
  wordsOf(4, (bytes, at) => bytes.readUInt32BE(at)),
  wordsOf(4, (bytes, at) => bytes.readUInt32LE(at)),
  wordsOf(8, (bytes, at) => bytes.readBigUInt64BE(at)),
  wordsOf(8, (bytes, at) => bytes.readBigUInt64LE(at)),
];

/**
 * A value as a list whose items can be changed, if it is one of a digest's size.
 * @param {any} value
 * @returns {any[] | undefined}
 */
function listOf(value) {
  let list = value;
  if (!Array.isArray(value) && !types.isTypedArray(value)) {
    if (types.isDataView(value)) list = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    else if (types.isArrayBuffer(value) && value.byteLength) list = new Uint8Array(value);
    else return undefined;
  }
  return list.length >= MIN_ITEMS && list.length <= MAX_ITEMS ? list : undefined;
}

/** Whether `item` has the bits of the unsigned `word`. */
function isWord(/** @type {unknown} */ item, /** @type {number | bigint} */ word, /** @type {number} */ bits) {
  if (typeof item === "bigint") return BigInt.asUintN(bits, item) === BigInt(word);
  return typeof item === "number" && (bits === 8 ? item === word || item + 256 === word : item >>> 0 === word);
}

/** One digest to replace. */
class Swap {
  /** Whether the real digest has been met. */
  isTaken = false;

  /** @param {{real: string, digest: string}} forgery */
  constructor({ real, digest }) {
    const [from, to] = [real, digest].map((hex) => Buffer.from(hex, "hex"));
    this.spellings = new Map(SPELLINGS.map((spell) => [spell(from), spell(to)]));
    // A digest that is no whole number of words, such as SHA-1's in 64 bits, would be only partly replaced.
    const cuttings = CUTTINGS.filter(([bits]) => (8 * from.length) % bits === 0);
    this.cuttings = cuttings.map(([bits, cut]) => ({ bits, from: cut(from), to: cut(to) }));
  }

  /** @param {string | bigint} value */
  inScalar(value) {
    const forged = this.spellings.get(value);
    this.isTaken ||= forged !== undefined;
    return forged ?? value;
  }

  /** Changes the list itself, since other code may hold it too. */
  inList(/** @type {any[]} */ list) {
    for (const { bits, from, to } of this.cuttings) {
      if (!isWord(list[0], from[0], bits) || !from.every((word, nth) => isWord(list[nth], word, bits))) continue;
      // With no negative word to go by, unsigned is safe: right code for signed words masks them anyway.
      const isSigned = from.some((_, nth) => list[nth] < 0);
      const words = to.map((word) => (isSigned ? BigInt.asIntN(bits, BigInt(word)) : BigInt(word)));
      const isBig = typeof list[0] === "bigint";
      if (words.every((word, nth) => Reflect.set(list, nth, isBig ? word : Number(word)))) this.isTaken = true;
      return;
    }
  }
}

/**
 * Gives `value` with each real digest replaced, in the value itself or in a field, as in crypto-js's `words`.
 * @param {Swap[]} swaps
 * @param {any} value
 * @param {boolean} [isField]
 * @returns {any}
 */
function swapIn(swaps, value, isField = false) {
  if (typeof value === "string" || typeof value === "bigint") {
    return swaps.reduce((scalar, swap) => swap.inScalar(scalar), value);
  }
  // Looking into a proxy or a getter would run the user's code.
  if (typeof value !== "object" || value === null || types.isProxy(value)) return value;
  const list = listOf(value);
  if (list) for (const swap of swaps) swap.inList(list);
  if (list || isField || Array.isArray(value) || ArrayBuffer.isView(value)) return value;
  for (const key of Object.keys(value)) {
    const field = Object.getOwnPropertyDescriptor(value, key)?.value;
    const forged = swapIn(swaps, field, true);
    if (!Object.is(forged, field)) Reflect.set(value, key, forged);
  }
  return value;
}

module.exports = { Swap, swapIn };
