// The JavaScript host: `node fairvec-host.cjs FILE [NAME]...` serves FILE's functions by protocol 1.
"use strict";

// A script's own top-level `process` or `performance` would hide the globals, so both are imported.
const { performance } = require("node:perf_hooks");
const process = require("node:process");
const { setImmediate: turnEventLoop } = require("node:timers/promises");
const { readLines, write } = require("./stdio.cjs");
const { resolve, Skip } = require("./call.cjs");
const { copyOf, withTaps } = require("./copies.cjs");
const { describe, discover } = require("./discover.cjs");
const { bounded, isLazy } = require("./endless.cjs");
const { forged } = require("./forge.cjs");
const { load } = require("./load.cjs");
const { recognise } = require("./recognise.cjs");
const { exit } = require("./startup.cjs");
const { encode, decodeAll, messageOf } = require("./values.cjs");
const { show } = require("./watch.cjs");

/** @typedef {import("./call.cjs").Target} Target */
/** @typedef {import("./copies.cjs").Copy} Copy */
/** @typedef {import("./load.cjs").Scope} Scope */
/**
 * @typedef {object} Request
 * @property {number} id
 * @property {string} op
 * @property {unknown[]} input
 * @property {import("./call.cjs").Step[]} [steps]
 * @property {import("./forge.cjs").Forgery[]} [forged]
 * @property {string[]} [show]
 * @property {number} [items]
 */

const FLUSH_MS = 100;

// With no arguments left, a script's check of argv does not start its own command line.
const [file, ...wanted] = process.argv.splice(2);

let unsent = "";
/** The message to print if the user's code ends the process. It is unset before the host's own exit. */
let earlyEnd = `${file} ended the process while it loaded, or awaits a promise that can never settle`;

function flush() {
  write(unsent);
  unsent = "";
}

/** @param {Scope} scope */
function greet(scope) {
  /** @type {Map<string, Target>} */
  const targets = new Map();
  for (const name of [...wanted, ...discover(scope)]) {
    const target = resolve(scope, name);
    if (target) targets.set(name, target);
  }
  const ops = [...targets.keys()];
  write(`${JSON.stringify({ fairvec: 1, ops, forged: true, ...describe(scope, targets) })}\n`);
  return targets;
}

/** @param {Map<string, Target>} targets */
async function serve(targets) {
  const call = copyOf((op) => targets.get(op));
  /** @type {(thrown: unknown) => string} */
  const failure = (thrown) => `"${thrown instanceof Skip ? "skip" : "error"}":${encode(messageOf(thrown))}`;
  /**
   * A generator hashes only as it is read, so encoding is part of a forged or watched call.
   * @type {(copy: Copy, request: Request, args?: unknown[]) => Promise<string>}
   */
  const answerBy = async (copy, request, args = decodeAll(request.input)) => {
    try {
      return `"result":${encode(await bounded(await copy(request, args), request))}`;
    } catch (thrown) {
      return failure(thrown);
    }
  };
  /** @type {(request: Request, args: unknown[]) => Promise<string>} */
  const answerLater = (request, args) => {
    const plain = () => answerBy(call, request, args);
    const tapped = () => withTaps((copy) => answerBy(copy, request));
    return request.forged ? forged(request.op, request.forged, plain, tapped) : plain();
  };
  /** @type {(request: Request) => Parameters<typeof show>[3]} */
  const recogniser = (request) => (answer) =>
    withTaps((copy) => recognise(request.forged ?? [], () => answerBy(copy, request), answer));
  for (let lines; (lines = readLines()) !== undefined; ) {
    /** @type {Request[]} */
    const requests = JSON.parse(`[${lines.replaceAll("\n", ",")}]`);
    let due = performance.now() + FLUSH_MS;
    for (const request of requests) {
      let answer;
      try {
        const args = decodeAll(request.input);
        if (request.show) {
          const ask = (/** @type {unknown[]} */ spied) => answerLater(request, spied);
          answer = `"result":${await show(request.show, args, ask, recogniser(request))}`;
        } else if (request.forged) {
          answer = await answerLater(request, args);
        } else {
          let result = call(request, args);
          if (typeof result?.then === "function") result = await result;
          answer = `"result":${encode(isLazy(result) ? await bounded(result, request) : result)}`;
        }
      } catch (thrown) {
        answer = failure(thrown);
      }
      unsent += `{"id":${request.id},${answer}}\n`;
      if (performance.now() > due) {
        flush();
        due = performance.now() + FLUSH_MS;
      }
    }
    flush();
    // Run the callbacks that the calls left behind, as logging does, so that they do not pile up.
    await turnEventLoop();
  }
}

async function main() {
  process.on("exit", (code) => {
    flush();
    if (!earlyEnd) return;
    process.stderr.write(`\n${earlyEnd}\n`);
    process.exitCode = code || 1;
  });
  // A stray rejection, as from a demo that runs at load, is no fault of the current request.
  process.on("unhandledRejection", (thrown) => process.stderr.write(`${messageOf(thrown)}\n`));
  try {
    const targets = greet(await load());
    earlyEnd = "the verifier ended the process in a call, or its promise can never settle";
    await serve(targets);
  } catch (thrown) {
    earlyEnd = `cannot load ${file}: ${messageOf(thrown)}`;
    // The frames of Node and of the host would bury the user's own.
    const trace = thrown instanceof Error ? String(thrown.stack).split("\n") : [];
    const own = trace.filter((line) => !["node:", "(<anonymous>)", __dirname].some((it) => line.includes(it)));
    if (own.length > 1) process.stderr.write(`${own.join("\n")}\n`);
    exit(1);
  }
  earlyEnd = "";
  exit(0);
}

main();
