// What the code of `src/hosts/js/lower.rs` calls, as `babelHelpers`, for decorators and for `using`.
"use strict";

/**
 * Applies TypeScript's experimental decorators, last first, to a class or to its member `key`.
 * @param {Function[]} decorators
 * @param {any} target
 * @param {PropertyKey} [key]
 * @param {PropertyDescriptor | null} [descriptor] `null` for a method or accessor, whose descriptor is looked up.
 */
function decorate(decorators, target, key, descriptor) {
  if (key === undefined) return decorators.reduceRight((type, decorator) => decorator(type) ?? type, target);
  let member = descriptor === null ? Object.getOwnPropertyDescriptor(target, key) : descriptor;
  for (const decorator of decorators.toReversed()) member = decorator(target, key, member) ?? member;
  if (member) Object.defineProperty(target, key, member);
  return member;
}

/** @type {(index: number, decorator: Function) => (target: unknown, key: unknown) => void} */
const decorateParam = (index, decorator) => (target, key) => void decorator(target, key, index);

/** A standard decorator in the form of an experimental one. What that form cannot express stops the loading. */
function asExperimental(/** @type {Function} */ decorator) {
  const refuse = () => {
    throw new Error("a standard decorator loads only on a class or a method, and with no `addInitializer`");
  };
  const common = { addInitializer: refuse, metadata: {} };
  return (/** @type {any} */ target, /** @type {PropertyKey} */ name, /** @type {PropertyDescriptor} */ member) => {
    if (name === undefined) return decorator(target, { ...common, kind: "class", name: target.name });
    if (!member?.value) refuse();
    const context = { ...common, kind: "method", name, static: typeof target === "function", private: false };
    return { ...member, value: decorator(member.value, context) ?? member.value };
  };
}

/** The resources of one block. `u` and `a` add one by `using` and `await using`; `d` ends the block. */
function usingCtx() {
  /** @type {(() => unknown)[]} */
  const disposals = [];
  let isAsync = false;
  const add = (/** @type {any} */ resource, /** @type {symbol} */ key) => {
    if (resource) disposals.unshift(() => (resource[key] ?? resource[Symbol.dispose]).call(resource));
    return resource;
  };
  return {
    u: (/** @type {unknown} */ resource) => add(resource, Symbol.dispose),
    a: (/** @type {unknown} */ resource) => ((isAsync = true), add(resource, Symbol.asyncDispose)),
    d() {
      // The compiled code puts what the block threw in `e`.
      const rethrow = () => {
        if ("e" in this) throw this.e;
      };
      if (isAsync) return disposals.reduce((last, next) => last.finally(next), Promise.resolve()).then(rethrow);
      disposals.forEach((dispose) => dispose());
      return rethrow();
    },
  };
}

/** @param {boolean} hasExperimentalDecorators */
const helpersFor = (hasExperimentalDecorators) => ({
  /** @type {typeof decorate} */
  decorate: (decorators, ...rest) =>
    decorate(hasExperimentalDecorators ? decorators : decorators.map(asExperimental), ...rest),
  decorateParam,
  usingCtx,
});

module.exports = { helpersFor };
