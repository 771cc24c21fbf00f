#!/usr/bin/env node
// The `fairvec` command of the npm package: starts the binary from the package for this platform.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { dirname, join } = require("node:path");

/** How long the binary gets to act on a signal that may have reached it too, in milliseconds. */
const GRACE = 1000;

/**
 * Exit code 1 would say that the verifier diverges.
 * @param {string} cause
 * @returns {never}
 */
function fail(cause) {
  console.error(`error: ${cause}`);
  process.exit(2);
}

/**
 * The system's loader would stop the binary with exit code 1, or say that it does not exist.
 * @param {string} floor
 */
function requireGlibc(floor) {
  // A report looks up the name of each open socket's peer unless told not to.
  const report = /** @type {any} */ (Object.assign(process.report, { excludeNetwork: true }).getReport());
  const found = report.header.glibcVersionRuntime;
  if (found === undefined || found.localeCompare(floor, "en", { numeric: true }) < 0) {
    fail(
      `this build of fairvec needs glibc ${floor} or later, and this system has ${found ?? "none"}.\n` +
        "Build it on this system, or for a musl target: see docs/install.md in fairvec's source.",
    );
  }
}

function findBinary() {
  const name = `fairvec-${process.platform}-${process.arch}`;
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch {
    fail(
      `the package ${name}, which holds fairvec's binary for this platform, is not installed.\n` +
        "Install its tarball beside fairvec's, and do not pass --omit=optional to npm.\n" +
        "If there is none for this platform, build one: see docs/install.md in fairvec's source.",
    );
  }
  const { binary, glibc } = require(manifest).fairvec;
  if (glibc) requireGlibc(glibc);
  return join(dirname(manifest), binary);
}

const binary = findBinary();

// A terminal signals the whole process group, and fairvec takes a second signal as "stop without a report".
// So a signal is passed on only if the binary is still there after a moment.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => setTimeout(() => child.kill(signal), GRACE).unref());
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`));
child.on("exit", (code, signal) => {
  process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 2);
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});
