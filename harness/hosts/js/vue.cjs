// Gives the methods of a Vue component the `this` that they expect.
"use strict";

const { absent } = require("./browser.cjs");

/**
 * Puts the component's data and computed values within reach of its methods.
 * @param {any} component The options that a `.vue` file exports.
 */
function giveMethodsState(component) {
  const { methods, data, computed = {}, props = [] } = component ?? {};
  if (!methods) return;
  /** @type {Record<string, unknown>} */
  const state = {};
  Object.setPrototypeOf(methods, state);
  for (const name of Array.isArray(props) ? props : Object.keys(props)) {
    state[name] = absent(`the prop ${name}`);
  }
  for (const [name, value] of Object.entries(computed)) {
    Object.defineProperty(state, name, { get: value.get ?? value });
  }
  Object.assign(state, data?.call(methods, methods));
}

module.exports = { giveMethodsState };
