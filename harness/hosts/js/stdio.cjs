// Takes stdin and stdout for the protocol. The user's code gets a silent stdin, and stderr for stdout.
"use strict";

const { Buffer } = require("node:buffer");
const { closeSync, openSync, readSync, writeSync } = require("node:fs");
const process = require("node:process");
const { Readable } = require("node:stream");

/**
 * Points a standard descriptor at `path`, and returns a descriptor for what it was.
 * Node has no dup2, but a newly opened file takes the lowest free number.
 * @param {number} fd
 * @param {string} path
 * @param {string} flags
 */
function divert(fd, path, flags) {
  let kept;
  try {
    closeSync(openSync(path, flags));
    kept = openSync(`/dev/fd/${fd}`, flags);
  } catch {
    // Windows has no /dev/fd. There, only the streams below are diverted.
    return fd;
  }
  closeSync(fd);
  openSync(path, flags);
  return kept;
}

const input = divert(0, "/dev/null", "r");
const output = divert(1, "/dev/fd/2", "a");

// This stdin never ends, since a script that waits for the end of input would then run and exit.
const silent = Object.assign(new Readable({ read() {} }), { fd: 0 });
Object.defineProperties(process, {
  stdin: { get: () => silent },
  stdout: { get: () => process.stderr },
});

const chunk = Buffer.allocUnsafe(1 << 16);
let partial = "";

/** Waits for one or more whole lines, and returns them without the last newline. */
function readLines() {
  for (let length; (length = readSync(input, chunk)) > 0; ) {
    const text = chunk.toString("latin1", 0, length);
    const end = text.lastIndexOf("\n");
    if (end >= 0) {
      const lines = partial + text.slice(0, end);
      partial = text.slice(end + 1);
      return lines;
    }
    partial += text;
  }
  return undefined;
}

/** @param {string} text */
function write(text) {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) done += writeSync(output, bytes, done);
}

module.exports = { readLines, write };
