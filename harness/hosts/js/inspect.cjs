// Asks V8 what no other API tells: where a function was written, and which functions ran.
"use strict";

const { createHash } = require("node:crypto");
const { Session } = require("node:inspector");
const { fileURLToPath } = require("node:url");

/** Opens a session that is in-process, so that it takes no port and its calls are synchronous. */
function connect() {
  const session = new Session();
  /** @returns {any} */
  const ask = (/** @type {string} */ method, params = {}) => {
    let answer;
    session.post(method, params, (_, result) => (answer = result));
    return answer;
  };
  session.connect();
  return { session, ask };
}

/**
 * Names a function by its file and its text, which are the same in every process.
 * @param {string | undefined} url
 * @param {string} source
 */
function origin(url, source) {
  if (!url?.startsWith("file:")) return "";
  return `${fileURLToPath(url)}#${createHash("sha256").update(source).digest("hex").slice(0, 16)}`;
}

/** Starts counting calls. Returns a function that stops, and lists the origins of the functions that ran. */
function watchCalls() {
  const { session, ask } = connect();
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true });
  return () => {
    /** @type {import("node:inspector").Profiler.ScriptCoverage[]} */
    const scripts = ask("Profiler.takePreciseCoverage").result;
    ask("Profiler.stopPreciseCoverage");
    ask("Debugger.enable");
    const files = scripts.filter(({ url }) => url.startsWith("file:"));
    const origins = files.flatMap(({ scriptId, url, functions }) => {
      const source = ask("Debugger.getScriptSource", { scriptId }).scriptSource;
      const ran = functions.map(({ ranges }) => ranges[0]).filter(({ count }) => count > 0);
      return ran.map(({ startOffset, endOffset }) => origin(url, source.slice(startOffset, endOffset)));
    });
    session.disconnect();
    return origins;
  };
}

/**
 * Runs `look` with a function that gives the URL of any function's file.
 * @template T
 * @param {(urlOf: (fn: Function) => string | undefined) => T} look
 */
function withUrls(look) {
  const { session, ask } = connect();
  /** @type {Map<string, string>} */
  const urls = new Map();
  /** @param {Function} fn */
  const urlOf = (fn) => {
    Reflect.set(globalThis, "__fairvecSubject", fn);
    const { objectId } = ask("Runtime.evaluate", { expression: "__fairvecSubject" }).result;
    /** @type {{name: string, value: any}[]} */
    const facts = ask("Runtime.getProperties", { objectId, ownProperties: true }).internalProperties;
    const location = facts.find(({ name }) => name === "[[FunctionLocation]]");
    return urls.get(location?.value.value.scriptId);
  };
  try {
    session.on("Debugger.scriptParsed", ({ params }) => urls.set(params.scriptId, params.url));
    ask("Debugger.enable");
    return look(urlOf);
  } finally {
    Reflect.deleteProperty(globalThis, "__fairvecSubject");
    session.disconnect();
  }
}

module.exports = { origin, watchCalls, withUrls };
