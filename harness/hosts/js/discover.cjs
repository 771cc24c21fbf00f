// Lists the user's own functions, and the names of their parameters.
"use strict";

const { basename } = require("node:path");
const { types } = require("node:util");
const { fieldMethods, isClass, isFunction, member, resolve, sourceOf } = require("./call.cjs");
const { origin, withScripts } = require("./inspect.cjs");

const MAX_DEPTH = 3;
const MAX_VALUES = 2000;

/** The keys of an object and of the classes that it comes from, without getters, which run code. */
function* keysOf(/** @type {any} */ object) {
  const roots = [null, undefined, Object.prototype, Function.prototype];
  for (; !roots.includes(object); object = Object.getPrototypeOf(object)) {
    for (const [key, field] of Object.entries(Object.getOwnPropertyDescriptors(object))) {
      if (!field.get && key !== "constructor" && key !== "prototype") yield key;
    }
  }
}

/** The innermost package directory in a URL, or "" outside of any. */
const packageOf = (/** @type {string} */ url) =>
  /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(url)?.[0] ?? "";

/**
 * @param {import("./load.cjs").Scope} scope
 * @param {(fn: Function) => boolean} isOwn
 */
function walk(scope, isOwn) {
  const found = [];
  const seen = new Set([globalThis]);
  const queue = scope.names.map((name) => ({ path: [name], value: scope.get(name) }));
  for (const { path, value } of queue) {
    if (Object(value) !== value || seen.has(value)) continue;
    seen.add(value);
    if (Array.isArray(value) || ArrayBuffer.isView(value) || types.isProxy(value)) continue;
    const name = path.join(".");
    if (isFunction(value)) {
      if (!isOwn(value)) continue;
      if (!isClass(value)) found.push(name);
      for (const key of keysOf(value.prototype)) {
        const method = member(value.prototype, key);
        if (isFunction(method) && isOwn(method)) found.push(`${name}.${key}`);
      }
      found.push(...fieldMethods(value).map((key) => `${name}.${key}`));
    }
    if (path.length === MAX_DEPTH) continue;
    for (const key of keysOf(value)) {
      if (queue.length < MAX_VALUES) queue.push({ path: [...path, key], value: member(value, key) });
    }
  }
  return found;
}

/** @param {import("./load.cjs").Scope} scope */
const discover = (scope) =>
  withScripts((_, urlOf) =>
    walk(scope, (fn) => {
      const url = urlOf(fn);
      if (!url) return String(fn.name).startsWith("bound ");
      if (url.startsWith("node:") || url.includes(`/${basename(__dirname)}/`)) return false;
      return ["", packageOf(scope.url)].includes(packageOf(url));
    }),
  );

/**
 * Parameter names, read from the source. A destructured object is one entry: "{a,b}".
 * A class gives its constructor's parameters.
 * @param {Function} [fn]
 * @returns {string[] | undefined}
 */
function parameters(fn) {
  if (!fn) return undefined;
  const noise = /\/\*[^]*?\*\/|\/\/.*|(["'`])(?:\\.|(?!\1).)*\1|^async\s|\s/g;
  const whole = sourceOf(fn).replace(noise, "");
  const source = isClass(fn) ? /constructor\(.*/.exec(whole)?.[0] : whole;
  if (!source) return isClass(Object.getPrototypeOf(fn)) ? parameters(Object.getPrototypeOf(fn)) : [];
  const lone = /^([\w$]+)=>/.exec(source);
  if (lone) return [lone[1]];
  const names = [""];
  let depth = 0;
  // Defaults and renamings are dropped: from their `=` or `:` to the next comma at that depth.
  let droppingAt = Infinity;
  for (const char of source.slice(source.indexOf("(") + 1)) {
    if (")]}".includes(char) && --depth < 0) break;
    if (depth < droppingAt || (char === "," && depth === droppingAt)) droppingAt = Infinity;
    if ("=:".includes(char)) droppingAt = Math.min(droppingAt, depth);
    if (char === "," && depth === 0) names.push("");
    else if (droppingAt === Infinity) names[names.length - 1] += char;
    if ("([{".includes(char)) depth++;
  }
  return names.filter(Boolean).map((name) => name.replace(",}", "}"));
}

/**
 * What the greeting says of each function. A constructor's parameters are under `Class.new`.
 * @param {import("./load.cjs").Scope} scope
 * @param {Map<string, import("./call.cjs").Target>} targets
 */
function describe(scope, targets) {
  /** @type {Record<string, string[] | undefined>} */
  const params = {};
  /** @type {Record<string, string>} */
  const origins = {};
  withScripts((_, urlOf) => {
    for (const [name, { fn }] of targets) {
      params[name] = parameters(fn);
      if (fn) origins[name] = origin(urlOf(fn), sourceOf(fn));
      const owner = name.slice(0, Math.max(name.lastIndexOf("."), 0));
      if (owner) params[`${owner}.new`] ??= parameters(resolve(scope, owner)?.fn);
    }
  });
  return { params, origins };
}

module.exports = { describe, discover };
