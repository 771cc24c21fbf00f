// Finds what a dotted name means in the user's file, and calls it.
"use strict";

const { fieldMethods, promising, sourceOf } = require("./signatures.cjs");
const { decodeAll } = require("./values.cjs");

/** @typedef {import("./load.cjs").Scope} Scope */
/** @typedef {[string, unknown[]]} Step */
/** @typedef {{fn?: Function, call: (args: unknown[], steps?: Step[]) => any}} Target */
/** @typedef {{self: any, get: (key: string) => any, set: (key: string, value: unknown) => boolean}} Owner */

/** The most shared instances of one class. There is one for each list of constructor arguments. */
const MAX_SHARED = 1024;
/** @type {Map<Function, Map<string, object>>} */
const sharedInstances = new Map();

/** `new` builds an instance for one call, and `new shared` one that later calls use too. */
const isConstruction = (/** @type {Step} */ [name]) => name === "new" || name === "new shared";

/** The function could not be called for this request. Unlike a refusal, this says nothing of the input. */
class Skip extends Error {}

/** @param {any} value */
const isFunction = (value) => typeof value === "function";
/** @param {any} value */
const isClass = (value) => isFunction(value) && /^class\b/.test(sourceOf(value));

/**
 * A member, unless it is one that every object or function inherits.
 * @param {any} object
 * @param {string} key
 */
function member(object, key) {
  if (Object(object) !== object) return undefined;
  const common = isFunction(object) ? Function.prototype : Object.prototype;
  return key in common && !Object.hasOwn(object, key) ? undefined : object[key];
}

/** @returns {Owner} */
const ownerOf = (/** @type {any} */ self) => ({
  self,
  get: (key) => member(self, key),
  set: (key, value) => Reflect.set(self, key, value),
});

/**
 * @param {Owner} owner
 * @param {Step[]} steps
 * @param {string} key
 * @param {unknown[]} args
 */
async function afterSteps(owner, steps, key, args) {
  for (const [name, input] of steps) {
    const method = owner.get(name);
    if (isFunction(method)) await method.apply(owner.self, decodeAll(input));
    else if (!owner.set(name, decodeAll(input)[0])) throw new Skip(`cannot set ${name}`);
  }
  return owner.get(key).apply(owner.self, args);
}

/**
 * @param {Owner} owner
 * @param {string} key
 * @returns {Target}
 */
function plainTarget(owner, key) {
  const fn = owner.get(key);
  const [needsNew, callable] = [isClass(fn), promising(fn)];
  return {
    fn,
    call(args, steps) {
      if (needsNew) throw new Skip(`${key} is a class: name one of its methods`);
      if (!steps) return callable.apply(owner.self, args);
      if (steps.some(isConstruction)) throw new Skip(`${key} is not an instance method`);
      return afterSteps(owner, steps, key, args);
    },
  };
}

/**
 * The instance that all methods of a class share, as they would in a service.
 * @param {Function} type
 * @param {unknown[]} args The constructor's arguments, as they came in the request.
 * @param {() => object} build
 * @returns {any}
 */
function sharedInstance(type, args, build) {
  const instances = sharedInstances.get(type) ?? new Map();
  const key = JSON.stringify(args);
  if (!instances.has(key)) {
    if (instances.size >= MAX_SHARED) instances.clear();
    sharedInstances.set(type, instances.set(key, build()));
  }
  return instances.get(key);
}

/**
 * @param {any} type
 * @param {string} key
 * @returns {Target}
 */
function instanceTarget(type, key) {
  const unbuilt = `the class ${type.name} needs constructor arguments`;
  function withoutArguments() {
    try {
      return new type();
    } catch {
      throw new Skip(unbuilt);
    }
  }
  return {
    fn: member(type.prototype, key),
    call(args, steps = []) {
      const given = steps.find(isConstruction);
      const rest = steps.filter((step) => step !== given);
      const build = given ? () => new type(...decodeAll(given[1])) : withoutArguments;
      const self = given?.[0] === "new" ? build() : sharedInstance(type, given?.[1] ?? [], build);
      if (!isFunction(self[key])) throw new Skip(`${key} is not a method of ${type.name}`);
      // JavaScript does not enforce arity: an argument that is missing shows as an undefined field.
      if (!given && type.length > 0 && Object.values(self).includes(undefined)) {
        return afterSteps(ownerOf(self), rest, key, args).catch((thrown) => {
          throw Object.values(self).includes(undefined) ? new Skip(unbuilt) : thrown;
        });
      }
      return rest.length ? afterSteps(ownerOf(self), rest, key, args) : self[key](...args);
    },
  };
}

/**
 * @param {Owner} owner
 * @param {string[]} path
 * @returns {Target | undefined}
 */
function follow(owner, [key, ...rest]) {
  const value = owner.get(key);
  if (rest.length) return follow(ownerOf(value), rest);
  if (isFunction(value)) return plainTarget(owner, key);
  const type = owner.self;
  if (!isFunction(type) || !type.prototype) return undefined;
  const isMethod = isFunction(member(type.prototype, key)) || fieldMethods(type).includes(key);
  return isMethod ? instanceTarget(type, key) : undefined;
}

/**
 * Looks for `name` in the file's scope, then inside its default export.
 * @param {Scope} scope
 * @param {string} name
 */
function resolve(scope, name) {
  const path = name.split(".");
  try {
    return follow(scope, path) ?? follow(scope, ["default", ...path]);
  } catch {
    // A getter on the way threw.
    return undefined;
  }
}

module.exports = { Skip, isClass, isFunction, member, resolve };
