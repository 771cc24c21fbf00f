// The globals that the tapped copy of the code calls. `src/hosts/js/taps.rs` puts the calls in.
"use strict";

/**
 * What listens to the taps during the request in hand. `swap` gives the result to go on with.
 * @type {Record<"onArgument" | "onResult" | "swap", ((value: unknown) => unknown) | undefined>}
 */
const taps = { onArgument: undefined, onResult: undefined, swap: undefined };

Object.defineProperties(globalThis, {
  __fairvecIn: {
    value(/** @type {unknown[]} */ ...args) {
      if (taps.onArgument) args.forEach(taps.onArgument);
    },
  },
  __fairvecOut: {
    value(/** @type {unknown} */ result) {
      if (typeof result === "number") return result;
      taps.onResult?.(result);
      return taps.swap ? taps.swap(result) : result;
    },
  },
});

module.exports = { taps };
