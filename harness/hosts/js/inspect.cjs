// Asks V8 what no other API tells: which files are loaded, and where a function was written.
"use strict";

const { Session } = require("node:inspector");

/**
 * Runs `look` with the URL of each loaded script, and a function that gives a function's URL.
 * The session is in-process, so it opens no port and its calls are synchronous.
 * @template T
 * @param {(urls: string[], urlOf: (fn: Function) => string | undefined) => T} look
 */
function withScripts(look) {
  const session = new Session();
  /** @type {Map<string, string>} */
  const urls = new Map();
  /** @returns {any} */
  const ask = (/** @type {string} */ method, params = {}) => {
    let answer;
    session.post(method, params, (_, result) => (answer = result));
    return answer;
  };
  /** @param {Function} fn */
  const urlOf = (fn) => {
    Reflect.set(globalThis, "__fairvecSubject", fn);
    const { objectId } = ask("Runtime.evaluate", { expression: "__fairvecSubject" }).result;
    /** @type {{name: string, value: any}[]} */
    const facts = ask("Runtime.getProperties", { objectId, ownProperties: true }).internalProperties;
    const location = facts.find(({ name }) => name === "[[FunctionLocation]]");
    return urls.get(location?.value.value.scriptId);
  };
  session.connect();
  try {
    session.on("Debugger.scriptParsed", ({ params }) => urls.set(params.scriptId, params.url));
    ask("Debugger.enable");
    return look([...urls.values()], urlOf);
  } finally {
    Reflect.deleteProperty(globalThis, "__fairvecSubject");
    session.disconnect();
  }
}

module.exports = { withScripts };
