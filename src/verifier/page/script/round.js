// Plays rounds in a page, and reports what a player would have seen of each.
"use strict";

const { activity, hold, idle } = require("./activity.js");
const { forge } = require("./forge.js");
const { enter, holds, isField, textOf } = require("./form.js");
const { Result, rest } = require("./result.js");

/**
 * @typedef {object} Round
 * @property {string[]} choose What is clicked once, after the page has loaded.
 * @property {[string, string][]} fill Selectors, each with its text.
 * @property {string} [click]
 * @property {string} [read]
 * @property {[string, unknown[]]} [call] A function and its arguments, in place of a form.
 * @property {import("./forge.js").Forgery[]} forged
 * @property {boolean} isDue Whether the rule gives the page no leave to refuse.
 */
/** @typedef {{timeout: number, pace: import("./result.js").Pace}} Settings */
/** @typedef {Record<string, unknown> | "again"} Outcome The forms of `Outcome` in driver.rs. */

const report = /** @type {any} */ (window).__fairvecReport;
/** @type {string[]} */
const missingScripts = [];
/** The first alert or error of the round, and where the page tried to go. */
let [complaint, leftFor] = ["", ""];
let [isFresh, isChosen] = [true, false];

function complain(/** @type {unknown} */ what) {
  complaint ||= String(what);
  return true;
}

Object.assign(window, { alert: complain, confirm: () => true, prompt: () => null, open: () => null });
addEventListener("unhandledrejection", ({ reason }) => complain(reason));
addEventListener("invalid", ({ target }) => complain(/** @type {any} */ (target).validationMessage), true);
addEventListener(
  "error",
  ({ target, message }) => {
    if (target instanceof HTMLScriptElement) missingScripts.push(target.src);
    else if (message) complain(message);
  },
  true,
);
/** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
  const { url, sameDocument } = event.destination;
  if (sameDocument) return;
  // A form may lead to a page that holds the result, and then `arrive` ends the round.
  if (new URL(url).origin === location.origin) return void hold(event);
  event.preventDefault();
  leftFor = url;
});

/** The element for a selector, which a framework may not have made yet. */
async function find(/** @type {string} */ selector, /** @type {number} */ deadline) {
  for (;;) {
    const element = document.querySelector(selector);
    if (element) return /** @type {HTMLElement} */ (element);
    if (performance.now() > deadline) throw new Error(`nothing on the page matches ${selector}`);
    await idle(10);
  }
}

const seen = (/** @type {string} */ text, /** @type {boolean} */ isWritten) => ({
  seen: { text, isWritten, complaint, outage: activity.outage, missing: missingScripts.join(", ") },
});

/** @returns {Promise<Outcome>} */
async function callFunction(/** @type {[string, unknown[]]} */ [name, args]) {
  const called = window.eval(name);
  const plain = (/** @type {string} */ _, /** @type {any} */ value) => {
    if (ArrayBuffer.isView(value)) return Array.from(/** @type {Uint8Array} */ (value));
    return typeof value === "bigint" || (typeof value === "number" && !isFinite(value)) ? String(value) : value;
  };
  try {
    return seen(String(JSON.stringify(await called(...args), plain)), true);
  } catch (error) {
    complain(error);
    return seen("", false);
  }
}

/** @returns {Promise<Outcome>} */
async function useForm(/** @type {Round} */ round, /** @type {Settings} */ { timeout, pace }) {
  const deadline = performance.now() + timeout;
  for (const selector of isChosen ? [] : round.choose) {
    (await find(selector, deadline)).click();
    await idle();
  }
  isChosen = true;
  // What a live page shows for a form that is half filled is no answer, so the last change starts the watch.
  const isSet = (/** @type {[string, string]} */ [selector, text]) => {
    const field = document.querySelector(selector);
    return field && isField(field) && holds(field, text);
  };
  const last = round.fill.findLastIndex((entry) => !isSet(entry));
  let result;
  try {
    for (const [at, [selector, text]] of round.fill.entries()) {
      const field = await find(selector, deadline);
      if (!isField(field)) throw new Error(`${selector} is no input, textarea or select`);
      if (at === last) {
        // The hashing of a half-filled form must not finish after that of the whole one.
        if (!round.click) await rest(performance.now() + (pace.enough ?? timeout / 8));
        complaint = "";
        result = new Result(round.read);
      }
      if (holds(field, text)) continue;
      if (!enter(field, text)) return { skip: `the field ${selector} has no room for the input` };
      await idle();
    }
    result ??= new Result(round.read);
    if (round.click) {
      await rest(performance.now() + (pace.enough ?? timeout / 8));
      const button = await find(round.click, deadline);
      if (button.matches(":disabled")) complain("the button is disabled");
      button.click();
    }
    const wasFresh = isFresh;
    const isOwed = () => Boolean(round.read) && round.isDue && !complaint && !leftFor && wasFresh;
    const isFinal = await result.final(pace, performance.now() + timeout, isOwed);
    if (leftFor) return { crash: `the page tried to leave for ${leftFor}` };
    if (!isFinal && activity.requests.size > 0) return { lost: "the page's server does not answer" };
    if (!isFinal) return { hang: `the page was still at work after ${timeout / 1000}s` };
    // Text that was not written may be the last round's answer. Only a page that is loaded anew can tell.
    const isInDoubt = result.isWritten ? result.text === "" && round.isDue : result.text !== "" || round.isDue;
    return round.read && isInDoubt && !wasFresh ? "again" : seen(result.text, result.isWritten);
  } finally {
    result?.observer.disconnect();
  }
}

/** Why the document is no verifier, if its server said so. */
function badStatus() {
  const { responseStatus } = /** @type {any} */ (performance.getEntriesByType("navigation")[0]);
  return responseStatus >= 400 && { lost: `the page's server answers with HTTP ${responseStatus}` };
}

/** Plays rounds, and reports on each as it ends. It stops after one that needs the page loaded anew. */
async function play(/** @type {Round[]} */ rounds, /** @type {Settings} */ settings) {
  for (const round of rounds) {
    let outcome = /** @type {Outcome | false} */ (isFresh && badStatus());
    if (isFresh) await rest(performance.now() + settings.timeout / 8);
    activity.pending.clear();
    activity.requests.clear();
    [complaint, leftFor, activity.outage, activity.horizon] = ["", "", "", settings.timeout];
    try {
      forge(round.forged);
      outcome ||= await (round.call ? callFunction(round.call) : useForm(round, settings));
    } catch (error) {
      const missing = missingScripts.map((url) => `; it could not load ${url} (see --map)`).join("");
      outcome = { lost: `${/** @type {Error} */ (error).message}${missing}` };
    }
    forge([]);
    [isFresh, activity.horizon] = [false, 0];
    settings.pace.usesServer ||= activity.usesServer;
    report(JSON.stringify([outcome, settings.pace]));
    if (outcome === "again" || !(outcome.seen || outcome.skip)) return;
  }
}

/** Ends a round whose form has led to this document. */
async function arrive(/** @type {Round} */ round, /** @type {Settings} */ { timeout, pace }) {
  const result = new Result(round.read);
  await result.final({ linger: pace.linger ?? 0 }, performance.now() + timeout, () => false);
  const text = textOf(result.elements());
  if (text === "") complain(`the form leads to ${location.pathname}, which shows no result`);
  report(JSON.stringify([badStatus() || seen(text, true), { ...pace, usesServer: true }]));
}

// The timers that a document sets as it loads may be what makes its result.
if (document.referrer) activity.horizon = 1000;

module.exports = { arrive, missingScripts, play };
