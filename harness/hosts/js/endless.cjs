// Reads a generator as far as the op needs, if it never ends.
"use strict";

/** A generator that goes this far past the items that are needed is taken to be endless. */
const SURPLUS = 4096;

/** Whether each function's generator is endless, as its first one showed. @type {Map<string, boolean>} */
const endless = new Map();

/** Whether a result is an iterator, whose items are computed only as they are read. */
const isLazy = (/** @type {any} */ result) =>
  typeof result?.next === "function" && (Symbol.iterator in result || Symbol.asyncIterator in result);

/**
 * The first `items` items of an endless generator. One that ends is read whole, so that an item too many shows.
 * @param {any} result
 * @param {{op: string, items?: number}} request
 */
async function bounded(result, { op, items }) {
  if (!isLazy(result) || (items === undefined && Symbol.iterator in result)) return result;
  const limit = (items ?? 0) + (endless.get(op) && items !== undefined ? 0 : SURPLUS);
  const list = [];
  while (list.length < limit) {
    let next = result.next();
    if (!(Symbol.iterator in result)) next = await next;
    if (next.done) break;
    list.push(next.value);
  }
  const hasEnded = list.length < limit;
  if (!endless.has(op)) endless.set(op, !hasEnded);
  if (hasEnded) return list;
  return endless.get(op) && items !== undefined ? list.slice(0, items) : { $cut: true };
}

module.exports = { bounded, isLazy };
