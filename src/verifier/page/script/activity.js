// Knows what work a page still has in hand, so that no result is read before it is finished.
//
// A timer counts if a round set it going. One that a clock or an animation of the page's own sets does not.
"use strict";

const postTask = /** @type {any} */ (window).scheduler.postTask.bind(/** @type {any} */ (window).scheduler);
/** What a server answers when it is down or overloaded. */
const BUSY = [408, 429, 502, 503, 504];

const activity = {
  /** @type {Set<unknown>} The timers, promises and workers that are waited for. */
  pending: new Set(),
  /** @type {Set<unknown>} Those of them that wait for a server. */
  requests: new Set(),
  /** Rises whenever the page starts something. */
  stirs: 0,
  /** A timer that is longer than this, in milliseconds, is not waited for. It is 0 between rounds. */
  horizon: 0,
  usesServer: false,
  /** Why a request of this round failed, if one did. */
  outage: "",
};
let isInBackground = false;

/** Resolves once the page has run every task that is ready, and `delay` milliseconds have passed. */
const idle = (delay = 0) => postTask(() => {}, { priority: "background", delay });

/**
 * Puts `around` in the place of a function, if the browser has that function.
 * @param {any} owner
 * @param {string} key
 * @param {(original: any, self: any, args: any[]) => unknown} around
 */
function wrap(owner, key, around) {
  if (owner?.[key]) owner[key] = new Proxy(owner[key], { apply: around });
}

/** Waits for `work` until the function that this returns is called. */
function hold(/** @type {unknown} */ work, isRequest = false) {
  activity.stirs++;
  if (!isInBackground) {
    activity.pending.add(work);
    if (isRequest) activity.requests.add(work);
    activity.usesServer ||= isRequest && activity.horizon > 0;
  }
  return () => release(work);
}

function release(/** @type {unknown} */ work) {
  activity.requests.delete(work);
  return activity.pending.delete(work);
}

for (const [start, cancel, kind] of [
  ["setTimeout", "clearTimeout", "timer"],
  ["setInterval", "clearInterval", "timer"],
  ["requestAnimationFrame", "cancelAnimationFrame", "frame"],
  ["requestIdleCallback", "cancelIdleCallback", "idle"],
]) {
  wrap(window, start, (original, self, [callback, ...rest]) => {
    const run = (/** @type {unknown[]} */ ...args) => {
      isInBackground = !(start === "setInterval" ? activity.pending.has(key) : release(key));
      // The promises that the callback resolves belong to the background too.
      if (isInBackground) idle().then(() => (isInBackground = false));
      return typeof callback === "function" ? callback.apply(window, args) : window.eval(callback);
    };
    const id = original.call(self, run, ...rest);
    const key = `${kind} ${id}`;
    if ((Number(rest[0]) || 0) < activity.horizon) hold(key);
    return id;
  });
  wrap(window, cancel, (original, self, [id]) => {
    release(`${kind} ${id}`);
    return original.call(self, id);
  });
}

for (const [owner, keys] of /** @type {[any, string[]][]} */ ([
  [window.SubtleCrypto?.prototype, ["digest", "sign", "verify", "importKey", "deriveBits", "deriveKey"]],
  [WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
  [Response.prototype, ["arrayBuffer", "blob", "json", "text"]],
  [Blob.prototype, ["arrayBuffer", "text"]],
])) {
  for (const key of keys) {
    wrap(owner, key, (original, self, args) => {
      const promise = original.apply(self, args);
      return promise.finally(hold(promise));
    });
  }
}

/** Ends the wait for a request. A `status` of 0 means that no answer came. */
function answered(/** @type {unknown} */ request, /** @type {number} */ status) {
  if (release(request) && (status === 0 || BUSY.includes(status))) {
    activity.outage = status ? `HTTP ${status}` : "no connection";
  }
}

wrap(window, "fetch", async (original, self, args) => {
  const request = original.apply(self, args);
  hold(request, true);
  try {
    const response = await request;
    answered(request, response.status);
    return response;
  } catch (error) {
    answered(request, 0);
    throw error;
  }
});

wrap(XMLHttpRequest.prototype, "send", (original, self, args) => {
  hold(self, true);
  self.addEventListener("loadend", () => answered(self, self.status), { once: true });
  return original.apply(self, args);
});

wrap(Worker.prototype, "postMessage", (original, self, args) => {
  const done = hold(self);
  for (const type of ["message", "error"]) self.addEventListener(type, done, { once: true });
  return original.apply(self, args);
});

// React and other frameworks put off their work by posting a message to themselves.
for (const owner of [MessagePort.prototype, window]) {
  wrap(owner, "postMessage", (original, self, args) => {
    activity.stirs++;
    return original.apply(self, args);
  });
}

/** Whether the page starts nothing and has nothing in hand, once its ready tasks have run. */
async function isAtRest(/** @type {number} */ delay) {
  const before = activity.stirs;
  await idle(delay);
  isInBackground = false;
  return activity.stirs === before && activity.pending.size === 0;
}

module.exports = { activity, hold, idle, isAtRest, wrap };
