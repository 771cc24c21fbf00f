// The globals that a page's script takes for granted.
"use strict";

const { createRequire } = require("node:module");
const { Skip } = require("./call.cjs");

/**
 * A stub that accepts any use and does nothing, so that a script can wire up a page that is not there.
 * @type {any}
 */
const inert = new Proxy(function () {}, {
  get(_, key) {
    if (key === Symbol.toPrimitive) return () => "";
    if (key === Symbol.iterator) return () => [].values();
    return key === "then" ? undefined : inert;
  },
  set: () => true,
  apply: () => inert,
});

/** @type {(name: string, value: unknown) => void} */
const define = (name, value) =>
  void Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });

/**
 * Defines only what the source uses. Code that tests for a global can run without one, and would
 * take the global as a sign that a whole browser is there.
 * @param {string} file
 * @param {string} source
 * @param {boolean} isScript whether it has no other way than `window` to publish a function
 */
function provideGlobals(file, source, isScript) {
  const uses = (/** @type {string} */ name) => new RegExp(`(?<![\\w$.])${name}[.[),]`).test(source);
  const tests = (/** @type {string} */ name) => new RegExp(`typeof[ (]+${name}\\b`).test(source);
  for (const name of ["window", "self"]) {
    if (!isScript && (tests(name) || !uses(name))) continue;
    define(name, globalThis);
    define("addEventListener", inert);
  }
  for (const name of ["document", "location", "localStorage", "navigator"]) {
    if (source.includes(`${name}.`) && !tests(name) && (isScript || uses(name))) define(name, inert);
  }
  if (!source.includes("CryptoJS") || /\bvar\s+CryptoJS\b/.test(source)) return;
  Object.defineProperty(globalThis, "CryptoJS", {
    configurable: true,
    set(value) {
      define("CryptoJS", value);
    },
    get() {
      try {
        define("CryptoJS", createRequire(file)("crypto-js"));
      } catch {
        if (tests("CryptoJS")) return undefined;
        throw new Skip("the script needs the global CryptoJS: run `npm install crypto-js` beside it");
      }
      return Reflect.get(globalThis, "CryptoJS");
    },
  });
}

module.exports = { inert, provideGlobals };
