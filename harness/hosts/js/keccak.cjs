// Keccak-256, which Node lacks. It is SHA3-256 (FIPS 202) with the first padding byte 0x01 in place of 0x06.
"use strict";

const { Buffer } = require("node:buffer");

const RATE_BYTES = 136;

/** @type {(lane: bigint, by: number) => bigint} */
const rotate = (lane, by) => BigInt.asUintN(64, (lane << BigInt(by)) | (lane >> BigInt(64 - by)));

/** The permutation of FIPS 202, section 3. The lane at (x, y) is `lanes[x + 5 * y]`. */
function permute(/** @type {bigint[]} */ lanes) {
  for (let round = 0, register = 1; round < 24; round++) {
    // θ
    const sums = [0, 1, 2, 3, 4].map((x) => lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20]);
    const mixes = sums.map((_, x) => sums[(x + 4) % 5] ^ rotate(sums[(x + 1) % 5], 1));
    const moved = lanes.map((lane, at) => lane ^ mixes[at % 5]);
    // ρ and π
    for (let step = 0, x = 1, y = 0, lane = moved[1]; step < 24; step++) {
      [x, y] = [y, (2 * x + 3 * y) % 5];
      [lane, moved[x + 5 * y]] = [moved[x + 5 * y], rotate(lane, (((step + 1) * (step + 2)) / 2) % 64)];
    }
    // χ
    /** @type {(at: number, by: number) => bigint} */
    const inRow = (at, by) => moved[at - (at % 5) + ((at + by) % 5)];
    moved.forEach((lane, at) => (lanes[at] = lane ^ (~inRow(at, 1) & inRow(at, 2))));
    // ι
    for (let bit = 0; bit < 7; bit++) {
      if (register & 1) lanes[0] ^= 1n << BigInt(2 ** bit - 1);
      register = ((register << 1) ^ ((register >> 7) * 0x71)) & 255;
    }
  }
}

/** @param {Buffer} message */
function keccak256(message) {
  const padded = Buffer.concat([message, Buffer.of(1)], RATE_BYTES * (Math.floor(message.length / RATE_BYTES) + 1));
  padded[padded.length - 1] |= 0x80;
  const lanes = Array(25).fill(0n);
  for (let block = 0; block < padded.length; block += RATE_BYTES) {
    for (let at = 0; at < RATE_BYTES; at += 8) lanes[at / 8] ^= padded.readBigUInt64LE(block + at);
    permute(lanes);
  }
  const digest = Buffer.alloc(32);
  lanes.slice(0, 4).forEach((lane, nth) => digest.writeBigUInt64LE(lane, 8 * nth));
  return digest;
}

module.exports = { keccak256 };
