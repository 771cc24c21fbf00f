// Shows what a call does: its hashes, the keys that it reads, and the user's functions that it runs.
"use strict";

const { Buffer } = require("node:buffer");
const crypto = require("node:crypto");
const { syncBuiltinESMExports } = require("node:module");
const { types } = require("node:util");
const { watchCalls } = require("./inspect.cjs");

/** @typedef {{algorithm: string, key: string | null, message: string, digest: string}} Hash */

/** A limit is needed because a generator of bytes may hash without end. */
const MAX_HASHES = 64;

/** The hashes of the request in hand, if it asks for them. @type {Hash[] | undefined} */
let hashes;

/**
 * Anything that Node takes as a key or a message, in hex.
 * @param {any} data
 * @param {BufferEncoding} [encoding]
 * @returns {string}
 */
function hex(data, encoding) {
  if (types.isCryptoKey(data)) return hex(crypto.KeyObject.from(data));
  if (types.isKeyObject(data)) return data.type === "secret" ? hex(data.export()) : "";
  if (!ArrayBuffer.isView(data)) return Buffer.from(data, encoding).toString("hex");
  return Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString("hex");
}

/** @type {(algorithm: any, key: string | null, message: string, digest: string) => void} */
function record(algorithm, key, message, digest) {
  const given = String(algorithm?.name ?? algorithm).toLowerCase();
  const name = given.replace(/^(rsa-)?sha-?/, "sha").replace("/", "-");
  if (hashes && hashes.length < MAX_HASHES) hashes.push({ algorithm: name, key, message, digest });
}

/**
 * While hashes are watched, shows each result of `owner[key]` and its arguments to `see`.
 * @param {any} owner
 * @param {string} key
 * @param {(result: any, args: any[]) => void} see
 */
function tap(owner, key, see) {
  const original = owner[key];
  if (!original) return;
  owner[key] = function (/** @type {unknown[]} */ ...args) {
    const result = original.apply(this, args);
    if (hashes && hashes.length < MAX_HASHES) see(result, args);
    return result;
  };
}

/** @type {(hash: object, algorithm: string, key: string | null) => void} */
function follow(hash, algorithm, key) {
  let message = "";
  tap(hash, "update", (_, [data, encoding]) => (message += hex(data, encoding)));
  tap(hash, "digest", (digest, [encoding]) => record(algorithm, key, message, hex(digest, encoding)));
}

/** @type {(pending: Promise<ArrayBuffer>, algorithm: unknown, key: unknown, data: unknown) => void} */
function followPromise(pending, algorithm, key, data) {
  // A failure is for the caller to see, through its own handler.
  pending.then((digest) => record(algorithm, key ? hex(key) : null, hex(data), hex(digest))).catch(() => {});
}

tap(crypto, "createHash", (hash, [algorithm]) => follow(hash, algorithm, null));
tap(crypto, "createHmac", (hash, [algorithm, key]) => follow(hash, algorithm, hex(key)));
tap(crypto, "hash", (digest, [algorithm, data, form]) => {
  const encoding = (typeof form === "string" ? form : form?.outputEncoding) ?? "hex";
  record(algorithm, null, hex(data), hex(digest, encoding));
});
const subtle = Object.getPrototypeOf(crypto.webcrypto.subtle);
tap(subtle, "digest", (pending, [algorithm, data]) => followPromise(pending, algorithm, null, data));
tap(subtle, "sign", (pending, [, key, data]) => followPromise(pending, key?.algorithm?.hash, key, data));
syncBuiltinESMExports();

/** The intervals that the call in hand has set, if it is watched. @type {NodeJS.Timeout[] | undefined} */
let intervals;

// `init` calls each function thousands of times, and the intervals of a game loop would pile up.
Object.assign(globalThis, {
  setInterval: new Proxy(setInterval, {
    apply(original, self, args) {
      const interval = Reflect.apply(original, self, args);
      intervals?.push(interval);
      return interval;
    },
  }),
});

/**
 * An argument that adds each key that is read from it to `reads`, if it is a plain object.
 * @param {any} argument
 * @param {Set<string>} reads
 */
function spied(argument, reads) {
  if (argument?.constructor !== Object) return argument;
  return new Proxy(argument, {
    get(target, key) {
      if (typeof key === "string") reads.add(key);
      return target[key];
    },
  });
}

/**
 * Node's hashes and those that were recognised at the taps, in the order of the call as far as that is known.
 * @param {Hash[]} ofNode
 * @param {Hash[]} recognised
 */
function merged(ofNode, recognised) {
  /** @type {(hashes: Hash[], known: Hash[]) => Hash[]} */
  const without = (hashes, known) => hashes.filter(({ digest }) => known.every((it) => it.digest !== digest));
  return without(recognised, ofNode).length ? [...recognised, ...without(ofNode, recognised)] : ofNode;
}

/**
 * Runs `answer`, and gives its `"result":…` or `"error":…` in one object with what `wanted` names.
 * @param {string[]} wanted
 * @param {unknown[]} args
 * @param {(args: unknown[]) => Promise<string>} answer
 * @param {(answer: string) => Promise<Hash[] | undefined>} recognise Finds the hashes that are not Node's.
 */
async function show(wanted, args, answer, recognise) {
  /** @type {Set<string>} */
  const reads = new Set();
  const endCalls = wanted.includes("calls") ? watchCalls() : () => [];
  [hashes, intervals] = [wanted.includes("hashes") ? [] : undefined, []];
  const answered = await answer(wanted.includes("reads") ? args.map((each) => spied(each, reads)) : args);
  const seen = { hashes: hashes ?? [], reads: [...reads], calls: endCalls() };
  hashes = undefined;
  const recognised = wanted.includes("hashes") ? await recognise(answered) : undefined;
  seen.hashes = merged(seen.hashes, recognised ?? []).slice(0, MAX_HASHES);
  intervals.forEach(clearInterval);
  intervals = undefined;
  return `{${answered},${JSON.stringify(seen).slice(1)}`;
}

module.exports = { show };
