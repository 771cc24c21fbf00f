// Module hooks. They run either in this thread (`registerHooks`) or in Node 20's loader thread.
"use strict";

const { readFileSync, statSync } = require("node:fs");
/** @type {any} */
const Module = require("node:module");
const { allowedNodeEnvironmentFlags, version } = require("node:process");
const { compileFunction } = require("node:vm");

/** Appended to the user's source, so that the host can evaluate code in the file's top-level scope. */
const PEEK = "\n;globalThis.__fairvecPeek((__code, __value) => eval(__code));\n";
const TYPESCRIPT = /\.[cm]?tsx?$/;

/** The user's file, and its source unless tsx is to supply that. @type {{url: string, source?: string}} */
let entry;

/** @param {typeof entry} data */
function initialize(data) {
  entry = data;
}

/** @param {string | URL} file */
const readText = (file) => new TextDecoder().decode(readFileSync(file));

/** Whether `source` parses as CommonJS, which `import`, `export` and top-level `await` do not. */
function isCommonJs(/** @type {string} */ source) {
  try {
    compileFunction(source.replace(/^#!/, "//"));
    return true;
  } catch {
    return false;
  }
}

/** @returns {string} */
function stripTypes(/** @type {string} */ source) {
  if (!Module.stripTypeScriptTypes) {
    throw new Error(
      `Node ${version} cannot run TypeScript: run \`npm install --save-dev tsx\` in the project, or use Node 22.13 or later`,
    );
  }
  const transforms = allowedNodeEnvironmentFlags.has("--experimental-transform-types");
  return Module.stripTypeScriptTypes(source, { mode: transforms ? "transform" : "strip" });
}

/**
 * Completes a relative import as a bundler does: `./hash` or `./hash.js` may mean `./hash.ts`.
 * @param {string} specifier
 * @param {{parentURL?: string}} context
 * @param {Function} next
 */
function resolve(specifier, context, next) {
  const { parentURL } = context;
  const isOurs = entry.source !== undefined && parentURL?.startsWith("file:");
  if (!isOurs || !specifier.startsWith(".")) return next(specifier, context);
  const endings = ["", ".js", ".ts", ".mjs", "/index.js", "/index.ts"];
  const found = [...endings.map((end) => specifier + end), specifier.replace(/js$/, "ts")].find(
    (path) => statSync(new URL(path, parentURL), { throwIfNoEntry: false })?.isFile(),
  );
  return next(found ?? specifier, context);
}

/**
 * @param {string} url
 * @param {object} context
 * @param {Function} next
 */
function load(url, context, next) {
  if (entry.source === undefined) {
    const loaded = next(url, context);
    if (url !== entry.url) return loaded;
    const extend = (/** @type {any} */ result) => ({ ...result, source: `${result.source}${PEEK}` });
    return loaded instanceof Promise ? loaded.then(extend) : extend(loaded);
  }
  if (url === entry.url) return { format: "module", source: entry.source + PEEK, shortCircuit: true };
  if (!TYPESCRIPT.test(url)) return next(url, context);
  const source = stripTypes(readText(new URL(url)));
  return { format: isCommonJs(source) ? "commonjs" : "module", source, shortCircuit: true };
}

module.exports = { PEEK, TYPESCRIPT, initialize, isCommonJs, load, readText, resolve, stripTypes };
