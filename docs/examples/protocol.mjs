// The verifier's side of the line protocol (spec/protocol.md), for Node 20 or later.
// Hash through `sha256` and `hmac` below, so that forged digests take effect (7.5).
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

/** @param {Buffer} real */
function forge(real) {
  const entry = forged.find((entry) => entry.real === real.toString("hex"));
  return entry ? Buffer.from(entry.digest, "hex") : real;
}

/**
 * Gives hex. Here and in `hmac`, a string enters as UTF-8.
 * @param {string | Buffer} message
 */
export function sha256(message) {
  return forge(createHash("sha256").update(message).digest()).toString("hex");
}

/**
 * @param {"sha256" | "sha512"} algorithm
 * @param {string | Buffer} key
 * @param {string | Buffer} message
 */
export function hmac(algorithm, key, message) {
  return forge(createHmac(algorithm, key).update(message).digest());
}

/**
 * @param {Ops} ops
 * @param {string} line
 */
function answer(ops, line) {
  const request = JSON.parse(line);
  forged = request.forged ?? [];
  try {
    return { id: request.id, result: ops[request.op](request.input) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { id: request.id, error: error.message };
  }
}

/**
 * Greets, then answers requests until the input ends. Each chunk of input gets one write.
 * @param {Ops} ops
 */
export function serve(ops) {
  process.stdout.write(`${JSON.stringify({ fairvec: 1, ops: Object.keys(ops), forged: true })}\n`);
  let unfinished = "";
  process.stdin.setEncoding("utf8").on("data", (chunk) => {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    process.stdout.write(lines.map((line) => `${JSON.stringify(answer(ops, line))}\n`).join(""));
  });
}
