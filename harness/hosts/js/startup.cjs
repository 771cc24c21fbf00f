// Keeps the host alive while a file starts its own command line or server as it loads.
"use strict";

const process = require("node:process");
const { setImmediate: turnEventLoop } = require("node:timers/promises");
const { inspect } = require("node:util");

/** What fails when a server's port is taken, or its database is out of reach. */
const NETWORK_CALLS = ["listen", "connect", "getaddrinfo"];

/** What `process.exit` throws while a file loads. */
class EarlyExit extends Error {
  message =
    "it ended the process while it loaded: put its command line under " +
    "`if (require.main === module)` or `if (import.meta.main)`, or test it as a command";
}

const exit = process.exit.bind(process);
let isLoading = false;

process.exit = (code) => {
  if (isLoading) throw new EarlyExit();
  return exit(code);
};

process.on("uncaughtException", (/** @type {any} */ thrown) => {
  if (thrown instanceof EarlyExit || NETWORK_CALLS.includes(thrown?.syscall)) return;
  process.stderr.write(`${inspect(thrown)}\n`);
  exit(1);
});

/**
 * Runs `load`, and then what that left to do at once.
 * @param {() => Promise<unknown>} load
 * @param {() => boolean} isAtLastStep Whether the file has declared everything, so that an exit loses nothing.
 */
async function startUp(load, isAtLastStep) {
  isLoading = true;
  try {
    await load().catch((thrown) => {
      if (!(thrown instanceof EarlyExit && isAtLastStep())) throw thrown;
    });
    await turnEventLoop();
  } finally {
    isLoading = false;
  }
}

module.exports = { exit, startUp };
