// A verifier for the dice-sha512, yeet and betkyo schemes. Run it with `node verifier.mjs`.
// Numbers in brackets are clauses of spec/stages.md.
import { hmac, Refusal, serve, sha256 } from "./protocol.mjs";

/** @typedef {import("./protocol.mjs").Seeds} Seeds */

// dice-sha512

/** @param {Seeds} seeds */
function roll({ server_seed, client_seed, nonce }) {
  const hex = hmac("sha512", server_seed, `${client_seed}-${nonce}`).toString("hex");
  for (let at = 0; at + 5 <= hex.length; at += 5) {
    const word = parseInt(hex.slice(at, at + 5), 16);
    if (word < 1_000_000) return word % 10_000;
  }
  return 9999;
}

/** @param {{roll: number, target: number, side: string}} bet */
function win({ roll, target, side }) {
  return side === "under" ? roll < target : roll > target;
}

/** @param {{amount: string, chance_units: number}} bet */
function payout({ amount, chance_units }) {
  return String((BigInt(amount) * 9900n) / BigInt(chance_units));
}

// yeet

/**
 * Buffer.from stops quietly at a bad digit, so the text is checked first.
 * @param {string} hex
 */
function seedBytes(hex) {
  if (!/^[0-9a-f]{64}$/i.test(hex)) throw new Refusal("a seed must be 64 hex digits");
  return Buffer.from(hex, "hex");
}

/** @param {Seeds} seeds */
function roundSeed({ server_seed, client_seed, nonce }) {
  const key = seedBytes(server_seed.trim().replace(/^0x/i, ""));
  return hmac("sha256", key, `${client_seed}:${nonce}:0`);
}

/**
 * Gives a function that takes the next `count` bytes of the stream (3.5).
 * @param {Buffer} key
 */
function stream(key) {
  /** @type {Buffer} */
  let block = Buffer.alloc(0);
  let offset = 0;
  let counter = 0;
  return (/** @type {number} */ count) => {
    if (count < 1 || count > 32) throw new Refusal("a count must be 1 to 32");
    if (offset + count > block.length) {
      const message = Buffer.alloc(8);
      message.writeBigUInt64LE(BigInt(counter++));
      block = hmac("sha256", key, message);
      offset = 0;
    }
    offset += count;
    return block.subarray(offset - count, offset);
  };
}

/** @param {{round_seed: string, counts: number[]}} input */
function read({ round_seed, counts }) {
  const take = stream(seedBytes(round_seed));
  return counts.map((count) => take(count).toString("hex"));
}

/**
 * @param {Buffer} key
 * @param {number[]} ranges
 */
function uints(key, ranges) {
  const take = stream(key);
  return ranges.map((n) => {
    if (n <= 0) throw new Refusal("a range must be positive");
    if (n === 1) return 0;
    const limit = 2 ** 32 - (2 ** 32 % n);
    let word = take(4).readUInt32LE();
    while (word >= limit) word = take(4).readUInt32LE();
    return word % n;
  });
}

// betkyo

/**
 * The first `bits` bits of a digest.
 * @param {string} digest
 * @param {number} bits
 */
function top(digest, bits) {
  return BigInt(`0x${digest.slice(0, bits / 4)}`);
}

/**
 * Number rounds a BigInt once, to the nearest double (4.1).
 * @param {string} digest
 */
function u64(digest) {
  return Number(top(digest, 64)) / 2 ** 64;
}

/** @param {number} hundredths */
function hold(hundredths) {
  return Math.min(Math.max(hundredths, 100), 1_000_000);
}

/** @param {{digest: string}} input */
function bust100({ digest }) {
  const e = 2n ** 52n;
  const h = top(digest, 52);
  return hold(Number((100n * e - h) / (e - h)));
}

/**
 * @param {Seeds} seeds
 * @param {number} k
 */
function uniform({ server_seed, client_seed, nonce }, k) {
  return u64(hmac("sha256", server_seed, `${client_seed}-${nonce}-${k}`).toString("hex"));
}

/**
 * One of 0..n − 1. The clamp is there because u can be 1.0.
 * @param {number} u
 * @param {number} n
 */
function pick(u, n) {
  return Math.min(Math.floor(u * n), n - 1);
}

serve({
  "dice-sha512/commit": (input) => sha256(input.server_seed),
  "dice-sha512/roll": roll,
  "dice-sha512/win": win,
  "dice-sha512/payout": payout,
  "yeet/commit-bytes": (input) => sha256(seedBytes(input.server_seed)),
  "yeet/commit-text": (input) => sha256(input.server_seed),
  "yeet/round-seed": (input) => roundSeed(input).toString("hex"),
  "yeet/read": read,
  "yeet/uints": (input) => uints(seedBytes(input.round_seed), input.ranges),
  "yeet/draw": (input) => uints(roundSeed(input), input.ranges),
  "betkyo/commit": (input) => sha256(input.server_seed),
  "betkyo/u56": (input) => Number(top(input.digest, 56)) / 2 ** 56,
  "betkyo/u64": (input) => u64(input.digest),
  "betkyo/h52": (input) => Number(top(input.digest, 52)),
  "betkyo/bust100": bust100,
  "betkyo/scale": (input) => Math.floor(u64(input.digest) * input.n),
  "betkyo/uniform": (input) => uniform(input, input.cursor),
  "betkyo/limbo": (input) => hold(Math.floor((0.99 / (1 - uniform(input, 0))) * 100)),
  "betkyo/roulette": (input) => pick(uniform(input, 0), 37),
  "betkyo/sicbo": (input) => [0, 1, 2].map((k) => pick(uniform(input, k), 6) + 1),
  "betkyo/koban": (input) => Array.from({ length: input.flips }, (_, k) => (uniform(input, k) < 0.5 ? 0 : 1)),
});
