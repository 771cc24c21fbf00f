// Calls a function in either copy of the user's program: as it was written, or with taps.
"use strict";

const { resolve, Skip } = require("./call.cjs");
const { loadTapped } = require("./load.cjs");

/** @typedef {(request: {op: string, steps?: import("./call.cjs").Step[]}, args: unknown[]) => any} Copy */

/** @type {Promise<Copy | undefined> | undefined} */
let tapped;
/** The globals in which the copies differ, as the copy that is not running has them. @type {PropertyDescriptorMap} */
const idleGlobals = {};

/**
 * @param {(op: string) => import("./call.cjs").Target | undefined} find
 * @returns {Copy}
 */
function copyOf(find) {
  return ({ op, steps }, args) => {
    const target = find(op);
    if (!target) throw new Skip("there is no such function");
    return target.call(args, steps);
  };
}

/** Hands the globals to the other copy. */
function switchGlobals() {
  for (const [name, idle] of Object.entries(idleGlobals)) {
    idleGlobals[name] = Object.getOwnPropertyDescriptor(globalThis, name) ?? idle;
    Reflect.defineProperty(globalThis, name, idle);
  }
}

async function loadSecondCopy() {
  const before = Object.getOwnPropertyDescriptors(globalThis);
  // Code that cannot start twice is not at fault for that. Its forged vectors go unasked.
  const scope = await loadTapped().catch(() => undefined);
  for (const [name, first] of Object.entries(before)) {
    const second = Object.getOwnPropertyDescriptor(globalThis, name);
    if (!Object.is(first.value, second?.value) || first.get !== second?.get) idleGlobals[name] = first;
  }
  switchGlobals();
  return scope && copyOf((op) => resolve(scope, op));
}

/**
 * Gives `use` the copy with taps, which is loaded on first need. Gives nothing if there is no such copy.
 * @template T
 * @param {(copy: Copy) => Promise<T>} use
 */
async function withTaps(use) {
  const copy = await (tapped ??= loadSecondCopy());
  if (!copy) return undefined;
  switchGlobals();
  return use(copy).finally(switchGlobals);
}

module.exports = { copyOf, withTaps };
