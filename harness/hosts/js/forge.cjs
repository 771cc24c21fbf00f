// Swaps digests underneath the user's code. Node's own hashes are hooked before that code loads;
// libraries are recognised by their shape, so that any version, alias or vendored copy will do.
"use strict";

const { Buffer } = require("node:buffer");
const crypto = require("node:crypto");
const { syncBuiltinESMExports } = require("node:module");
const { fileURLToPath } = require("node:url");
const { withScripts } = require("./inspect.cjs");

/** @typedef {{real: string, digest: string}} Forgery */
/** @typedef {import("./load.cjs").Scope} Scope */

/** What libraries call the hashes that a scheme can name. */
const NAMES = "md5 sha1 sha256 sha384 sha512 sha512_256 sha3_256 sha3_512 keccak_256".split(" ");

/** The most times that libraries are searched for after a forged digest went unused. */
const MAX_SEARCHES = 4;

/** @type {Forgery[] | undefined} */
let active;
let taken = false;
let searches = 0;
const hooked = new Set();

/** The digest to use in place of `real`, both as text in `encoding`. */
function replacement(/** @type {string} */ real, /** @type {BufferEncoding} */ encoding) {
  const spell = (/** @type {string} */ hex) => Buffer.from(hex, "hex").toString(encoding);
  const forgery = active?.find((candidate) => spell(candidate.real) === real);
  taken ||= Boolean(forgery);
  return forgery ? spell(forgery.digest) : real;
}

/** Forges bytes in place. */
function overwrite(/** @type {Uint8Array} */ bytes) {
  bytes.set(Buffer.from(replacement(Buffer.from(bytes).toString("hex"), "hex"), "hex"));
  return bytes;
}

/**
 * While a forgery is active, passes the result of `owner[key]` through `change`.
 * @param {any} owner
 * @param {string} key
 * @param {(result: any, args: any[], self: any) => unknown} change
 */
function hook(owner, key, change) {
  const original = owner?.[key];
  if (typeof original !== "function" || hooked.has(original)) return;
  /** @this {unknown} */
  function wrapper(/** @type {unknown[]} */ ...args) {
    const result = original.apply(this, args);
    return active ? change(result, args, this) : result;
  }
  const { name, length } = original;
  owner[key] = Object.defineProperties(wrapper, { name: { value: name }, length: { value: length } });
  hooked.add(wrapper);
}

function hookNode() {
  /** @type {(output: string | Buffer, encoding: BufferEncoding) => unknown} */
  const swap = (output, encoding) =>
    typeof output === "string" ? replacement(output, encoding) : overwrite(output);
  for (const { prototype } of [crypto.Hash, crypto.Hmac]) {
    hook(prototype, "digest", (output, [encoding]) => swap(output, encoding));
    // Used as a stream, a hash pushes its digest without calling `digest`.
    const { push } = prototype;
    prototype.push = function (chunk, encoding) {
      return push.call(this, active && Buffer.isBuffer(chunk) ? overwrite(chunk) : chunk, encoding);
    };
  }
  hook(crypto, "hash", (output, [, , form]) =>
    swap(output, (typeof form === "string" ? form : form?.outputEncoding) ?? "hex"),
  );
  for (const key of ["sign", "digest"]) {
    hook(Object.getPrototypeOf(crypto.webcrypto.subtle), key, async (pending) => {
      return overwrite(new Uint8Array(await pending)).buffer;
    });
  }
  syncBuiltinESMExports();
}

/** Hooks `value` if it is part of a known library. Each library's HMAC uses the hash hooked here. */
function hookLibrary(/** @type {any} */ value) {
  // @noble/hashes
  if (typeof value === "function" && value.blockLen && value.outputLen <= 64) {
    hook(Object.getPrototypeOf(value.create()), "digestInto", (result, [out], { outputLen }) => {
      overwrite(out.subarray(0, outputLen));
      return result;
    });
  }
  // crypto-js
  hook(value?.lib?.Hasher, "finalize", (words) => {
    const { Hex } = value.enc;
    return Object.assign(words, { words: Hex.parse(replacement(Hex.stringify(words), "hex")).words });
  });
  // node-forge
  for (const algorithm of NAMES.map((name) => value?.md?.[name])) {
    hook(algorithm, "create", (hash) => {
      hook(hash, "digest", (bytes) => value.util.createBuffer(replacement(bytes.bytes(), "latin1")));
      hooked.delete(hash.digest);
      return hash;
    });
  }
}

/** Hooks the libraries that are loaded by now, and says whether any was new. */
async function searchLibraries(/** @type {Scope} */ scope) {
  searches++;
  const before = hooked.size;
  const modules = Object.values(require.cache).map((loaded) => loaded?.exports);
  for (const url of withScripts((urls) => urls)) {
    const isHash = /^file:.*\/(sha(1|2|3|256|512)|legacy)\.m?js$/.test(url) && url !== scope.url;
    if (isHash && !require.cache[fileURLToPath(url)]) modules.push(await import(url).catch(() => {}));
  }
  for (const value of [...modules, ...[...scope.names, "CryptoJS"].map(scope.get)]) {
    try {
      [value, ...NAMES.map((name) => value?.[name])].forEach(hookLibrary);
    } catch {
      // The value only looked like a library. If forging then fails, fairvec's probe reports that.
    }
  }
  return hooked.size > before;
}

/**
 * Runs `call` with `forgeries` in force.
 * @param {Forgery[]} forgeries
 * @param {Scope} scope
 * @param {() => Promise<string>} call
 * @returns {Promise<string>}
 */
async function during(forgeries, scope, call) {
  if (searches === 0) await searchLibraries(scope);
  active = forgeries;
  taken = false;
  const outcome = call();
  await outcome.catch(() => {});
  active = undefined;
  // The call itself may have been the first to load its library.
  const again = !taken && searches < MAX_SEARCHES && (await searchLibraries(scope));
  return again ? during(forgeries, scope, call) : outcome;
}

hookNode();

module.exports = { during };
