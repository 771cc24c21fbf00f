// What a function takes, and whether it answers through a callback.
"use strict";

/** @param {Function} fn */
const sourceOf = (fn) => Function.prototype.toString.call(fn);

/** The parameters of the functions that the host makes itself. @type {WeakMap<Function, {params: string[]}>} */
const declaredSignatures = new WeakMap();

/** @type {(fn: Function, params: string[]) => Function} */
const declareSignature = (fn, params) => (declaredSignatures.set(fn, { params }), fn);

/**
 * What the compiler noted in a function's text, as `src/hosts/js/signatures.rs` describes it.
 * @param {Function} fn
 * @returns {{params?: string[] | null, methods?: string[]}}
 */
const signatureOf = (fn) =>
  declaredSignatures.get(fn) ?? JSON.parse(/\/\*fairvec(\{.*?\})\*\//.exec(sourceOf(fn))?.[1] ?? "{}");

/** The methods that exist only on instances of a class. */
const fieldMethods = (/** @type {Function} */ type) => signatureOf(type).methods ?? [];

/** Whether a last parameter of this name is where the function sends its result. */
const isCallback = (/** @type {string | undefined} */ name) => ["callback", "cb", "done"].includes(name ?? "");

/**
 * A function that ends in a callback, as one that gives a promise. Any other is left as it is.
 * @param {Function} fn
 * @returns {Function}
 */
function promising(fn) {
  const params = signatureOf(fn).params ?? [];
  if (!isCallback(params.at(-1))) return fn;
  /** @this {unknown} */
  return function (/** @type {unknown[]} */ ...args) {
    return new Promise((fulfil, reject) => {
      // Node's convention is an error and then the result, but some code passes the result alone.
      const callback = (/** @type {unknown[]} */ ...given) =>
        given[0] instanceof Error || (given.length > 1 && given[0]) ? reject(given[0]) : fulfil(given.at(-1));
      const returned = fn.apply(this, params.map((_, at) => (at < params.length - 1 ? args[at] : callback)));
      // The callback may be optional. A function that calls it later may return the timer that it waits on.
      Promise.resolve(returned).then((result) => result !== undefined && !result?.unref && fulfil(result), reject);
    });
  };
}

module.exports = { declareSignature, fieldMethods, isCallback, promising, signatureOf, sourceOf };
