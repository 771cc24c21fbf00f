// Watches the result of one round until it is final.
"use strict";

const { activity, isAtRest } = require("./activity.js");
const { textOf } = require("./form.js");

/**
 * What earlier rounds have shown of how long the page takes, in milliseconds.
 * @typedef {object} Pace
 * @property {number} [linger] How long to wait at rest, for work that cannot be seen. Unset until it is measured.
 * @property {number} [enough] How long a result must stand, on a page that stays busy after it.
 * @property {boolean} [usesServer]
 */

/** How long a first result is watched for a change, and how long one that is due is waited for. */
const WATCH = 300;
const WAIT = 1500;
/** Work that goes on for this long after the result is taken to be unrelated to it, as a toast is. */
const UNRELATED = 500;
/** How many turns are taken with no pause, since a hash is done sooner than a timer can fire. */
const QUICK_TURNS = 200;

/** Waits until the page has nothing in hand, or until `deadline`. */
async function rest(/** @type {number} */ deadline) {
  while (!(await isAtRest(activity.pending.size > 0 ? 1 : 0)) && performance.now() < deadline);
}

class Result {
  /** The last text that was shown, which the page may have taken away again. */
  text = "";
  /** Whether the page has written the result since this was made. */
  isWritten = false;
  hasChanged = false;
  changedAt = performance.now();
  longestGap = 0;

  /** @param {string | undefined} selector */
  constructor(selector) {
    this.selector = selector;
    this.text = this.shown = textOf(this.elements());
    this.observer = new MutationObserver(() => (this.isWritten = true));
    for (const element of this.elements()) {
      this.observer.observe(element, { childList: true, characterData: true, subtree: true });
    }
  }

  elements() {
    return this.selector ? document.querySelectorAll(this.selector) : [];
  }

  /** Reads the result, and says whether it has changed. */
  look() {
    const shown = textOf(this.elements());
    if (shown === this.shown) return false;
    // A result that is cleared is gone, unless this round has shown it and it has then timed out.
    const hasTimedOut = shown === "" && this.hasChanged && performance.now() - this.changedAt > UNRELATED;
    this.shown = shown;
    if (hasTimedOut) return false;
    this.longestGap = Math.max(this.longestGap, performance.now() - this.changedAt);
    [this.text, this.changedAt, this.isWritten, this.hasChanged] = [shown, performance.now(), true, true];
    return true;
  }

  /**
   * Waits for the final text, and says whether it came before `deadline`.
   * @param {Pace} pace Is brought up to date.
   * @param {number} deadline
   * @param {() => boolean} isOwed Whether to go on waiting for a page at rest that shows nothing new.
   */
  async final(pace, deadline, isOwed) {
    let [restedAt, lateness] = [Infinity, 0];
    for (let turn = 0; ; turn++) {
      const isQuick = turn < QUICK_TURNS && restedAt === Infinity;
      const isCalm = await isAtRest(isQuick ? 0 : 2);
      if (isQuick && !isCalm) continue;
      const hasChanged = this.look();
      const now = performance.now();
      if (hasChanged && restedAt < now) lateness = now - restedAt;
      if (isCalm) restedAt = Math.min(restedAt, now);
      const isNew = this.isWritten && this.text !== "";
      // A text with no digit may be a spinner's, so it is final only on a page at rest.
      const looksFinal = isNew && /\d/.test(this.text) && activity.requests.size === 0;
      const stood = now - this.changedAt;

      if (isCalm) {
        const isFirst = isNew && pace.linger === undefined;
        const usual = isFirst ? (looksFinal ? WATCH : WAIT) : (pace.linger ?? 0);
        const wait = Math.max(usual, !isNew && isOwed() ? WAIT : 0);
        if (now - Math.max(restedAt, isFirst ? this.changedAt : 0) < wait && now < deadline) continue;
        if (isNew) pace.linger = Math.max(pace.linger ?? 0, lateness && 2 * lateness + 50);
        if (looksFinal && restedAt - this.changedAt > UNRELATED) this.noteBusy(pace);
        return true;
      }
      if (looksFinal && stood > (pace.enough ?? Infinity)) return true;
      if (now > deadline) {
        const stands = looksFinal && stood > activity.horizon / 2;
        if (stands) this.noteBusy(pace);
        return stands;
      }
    }
  }

  /** Notes that the page stays busy after its result, so that later rounds need not wait for it. */
  noteBusy(/** @type {Pace} */ pace) {
    pace.enough = 2 * this.longestGap + 100;
  }
}

module.exports = { Result, rest };
