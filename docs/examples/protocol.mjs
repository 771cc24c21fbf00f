// The verifier's side of the line protocol (spec/protocol.md), for Node 20 or later.
// Hash through `sha256` and `hmac` below, so that forged digests take effect (7.5) and hashes are shown (7.7).
import { createHash, createHmac } from "node:crypto";

/** @typedef {{server_seed: string, client_seed: string, nonce: number}} Seeds */
/** @typedef {Record<string, (input: any) => unknown>} Ops */

/** Throw this where the rule refuses an input (6.3). Any other error ends the process. */
export class Refusal extends Error {}

/**
 * The forged digests of the request in hand.
 * @type {{real: string, digest: string}[]}
 */
let forged = [];

/**
 * The hashes of the request in hand, if it asks to be shown them.
 * @type {object[] | undefined}
 */
let hashes;

/**
 * @param {string} algorithm
 * @param {string | Buffer | null} key
 * @param {string | Buffer} message
 */
function digestOf(algorithm, key, message) {
  const real = (key === null ? createHash(algorithm) : createHmac(algorithm, key)).update(message).digest();
  const hex = (/** @type {string | Buffer} */ bytes) => Buffer.from(bytes).toString("hex");
  if (hashes && hashes.length < 64) {
    hashes.push({ algorithm, key: key === null ? null : hex(key), message: hex(message), digest: hex(real) });
  }
  const entry = forged.find((entry) => entry.real === hex(real));
  return entry ? Buffer.from(entry.digest, "hex") : real;
}

/**
 * Gives hex. Here and in `hmac`, a string enters as UTF-8.
 * @param {string | Buffer} message
 */
export function sha256(message) {
  return digestOf("sha256", null, message).toString("hex");
}

/**
 * @param {"sha256" | "sha512"} algorithm
 * @param {string | Buffer} key
 * @param {string | Buffer} message
 */
export function hmac(algorithm, key, message) {
  return digestOf(algorithm, key, message);
}

/**
 * @param {Ops} ops
 * @param {string} line
 */
function answer(ops, line) {
  const request = JSON.parse(line);
  forged = request.forged ?? [];
  hashes = request.show && [];
  let reply;
  try {
    reply = { result: ops[request.op](request.input) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    reply = { error: error.message };
  }
  return { id: request.id, ...(hashes ? { result: { hashes } } : reply) };
}

/**
 * Greets, then answers requests until the input ends. Each chunk of input gets one write.
 * @param {Ops} ops
 */
export function serve(ops) {
  process.stdout.write(`${JSON.stringify({ fairvec: 1, ops: Object.keys(ops), forged: true, hashes: true })}\n`);
  let unfinished = "";
  process.stdin.setEncoding("utf8").on("data", (chunk) => {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    process.stdout.write(lines.map((line) => `${JSON.stringify(answer(ops, line))}\n`).join(""));
  });
}
