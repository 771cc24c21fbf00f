// Arguments from JSON, and results to JSON.
"use strict";

const { Buffer } = require("node:buffer");
const { types } = require("node:util");

const MAX_CAUSES = 16;
const MAX_DEPTH = 32;
/** Roughly the most characters of JSON that one result may take. */
const MAX_SIZE = 1 << 20;
/** Replaces a cycle or a part past the limits, so that the rest of a result can still be read (7.7). */
const CUT = '{"$cut":true}';

/**
 * @param {any} value
 * @returns {unknown}
 */
function decode(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(decode);
  if ("$bytes" in value) return Buffer.from(value.$bytes, "hex");
  if ("$big" in value) return BigInt(value.$big);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decode(item)]));
}

/** @param {unknown[]} values */
const decodeAll = (values) => values.map(decode);

/** A trip through UTF-8 replaces lone surrogates, which strict JSON readers reject. */
const quote = (/** @type {string} */ text) =>
  JSON.stringify(/[\ud800-\udfff]/.test(text) ? Buffer.from(text).toString() : text);

/** @param {unknown} value */
function scalar(value) {
  switch (typeof value) {
    case "number":
      if (!Number.isFinite(value)) return `"${value}"`;
      return Object.is(value, -0) ? "-0.0" : `${value}`;
    case "string":
      return value.length > MAX_SIZE ? CUT : quote(value);
    case "bigint":
    case "boolean":
      return `${value}`;
    default:
      return "null";
  }
}

/**
 * @param {any} value
 * @param {object[]} parents
 * @param {{left: number}} budget
 * @returns {string}
 */
function nested(value, parents, budget) {
  if (types.isAnyArrayBuffer(value)) value = new Uint8Array(value);
  if (types.isBoxedPrimitive(value)) value = value.valueOf();
  let json;
  if (typeof value !== "object" || value === null) json = scalar(value);
  else if (parents.length >= MAX_DEPTH || parents.includes(value)) json = CUT;
  else if (!types.isUint8Array(value)) return container(value, [...parents, value], budget);
  else if (value.length > MAX_SIZE) json = CUT;
  else json = `{"$bytes":"${Buffer.from(value).toString("hex")}"}`;
  budget.left -= json.length;
  return json;
}

/**
 * @param {any} value
 * @param {object[]} parents
 * @param {{left: number}} budget
 */
function container(value, parents, budget) {
  // Decimal types (big.js, bignumber.js, decimal.js) give their digits this way.
  if (typeof value.toJSON === "function") return nested(value.toJSON(), parents, budget);
  const isList = Symbol.iterator in value && !types.isMap(value);
  const parts = [];
  for (const item of Symbol.iterator in value ? value : fields(value)) {
    if (--budget.left < 0) return CUT;
    if (isList) {
      parts.push(nested(item, parents, budget));
      continue;
    }
    const key = nested(String(item[0]), parents, budget);
    // A JSON key must be a string, so an overlong key cuts its whole object.
    if (key === CUT) return CUT;
    parts.push(`${key}:${nested(item[1], parents, budget)}`);
  }
  return isList ? `[${parts.join()}]` : `{${parts.join()}}`;
}

/** An object's own fields, and the getters of its class. */
function* fields(/** @type {any} */ object) {
  const keys = Object.keys(object);
  const prototype = Object.getPrototypeOf(object);
  if (prototype && prototype !== Object.prototype) {
    const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
    keys.push(...members.filter(([, member]) => member.get).map(([key]) => key));
  }
  for (const key of keys) {
    try {
      yield [key, object[key]];
    } catch {
      // The call succeeded, so a getter that throws is no refusal: the field is only absent.
    }
  }
}

/** @param {unknown} value */
const encode = (value) =>
  typeof value === "object" ? nested(value, [], { left: MAX_SIZE }) : scalar(value);

/**
 * One error's message, with its code where the message lacks it.
 * @param {any} error
 * @param {boolean} isCause A cause is given with the name of its class.
 */
function describe(error, isCause) {
  const text = String((!isCause && error?.message) || error);
  const code = error?.code;
  return typeof code === "string" && !text.includes(code) ? `${text} (${code})` : text;
}

/**
 * What was thrown, and then its causes: only a cause says why a `fetch` failed.
 * @param {any} thrown
 */
function messageOf(thrown) {
  try {
    // The loop also visits what it adds to the set.
    const chain = new Set([thrown]);
    for (const error of chain) {
      for (const cause of [error?.cause, ...(Array.isArray(error?.errors) ? error.errors : [])]) {
        if (cause && chain.size < MAX_CAUSES) chain.add(cause);
      }
    }
    const texts = [...chain].map((error, nth) => describe(error, nth > 0));
    // An error must stay text, so it is shortened here before `encode` would replace it with CUT.
    return texts.join("; caused by ").slice(0, MAX_SIZE);
  } catch {
    return "a value with no text was thrown";
  }
}

module.exports = { decodeAll, encode, messageOf };
