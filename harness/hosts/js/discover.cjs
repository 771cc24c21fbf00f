// Lists the user's own functions, and the names of their parameters.
"use strict";

const { basename } = require("node:path");
const { types } = require("node:util");
const { isClass, isFunction, member, resolve } = require("./call.cjs");
const { SCRIPT } = require("./constants.cjs");
const { origin, withUrls } = require("./inspect.cjs");
const { fieldMethods, isCallback, signatureOf, sourceOf } = require("./signatures.cjs");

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
function discover(scope) {
  const found = withUrls((urlOf) =>
    walk(scope, (fn) => {
      const url = urlOf(fn);
      if (!url) return String(fn.name).startsWith("bound ");
      if (url.startsWith("node:") || url.includes(`/${basename(__dirname)}/`)) return false;
      return ["", packageOf(scope.url)].includes(packageOf(url));
    }),
  );
  return found.length ? found : [SCRIPT];
}

/**
 * Parameter names. A destructured object is one entry: "{a,b}".
 * A class gives its constructor's parameters.
 * @param {Function} [fn]
 * @returns {string[] | undefined}
 */
function parameters(fn) {
  if (!fn) return undefined;
  const parent = Object.getPrototypeOf(fn);
  const params = signatureOf(fn).params ?? (isClass(parent) ? parameters(parent) : []);
  return isCallback(params?.at(-1)) ? params?.slice(0, -1) : params;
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
  withUrls((urlOf) => {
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
