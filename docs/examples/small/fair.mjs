// Six small verifiers. Each stands alone, takes its op's inputs in order and answers in its op's unit.
import { createHmac } from "node:crypto";

/**
 * dice-sha512/roll
 * @param {string} serverSeed
 * @param {string} clientSeed
 * @param {number} nonce
 */
export function roll(serverSeed, clientSeed, nonce) {
  const hex = createHmac("sha512", serverSeed).update(`${clientSeed}-${nonce}`).digest("hex");
  for (let at = 0; at + 5 <= hex.length; at += 5) {
    const lucky = parseInt(hex.slice(at, at + 5), 16);
    if (lucky < 1_000_000) return lucky % 10_000;
  }
  return 9999;
}

/**
 * stake/dice
 * @param {string} serverSeed
 * @param {string} clientSeed
 * @param {number} nonce
 */
export function stakeDice(serverSeed, clientSeed, nonce) {
  const digest = createHmac("sha256", serverSeed).update(`${clientSeed}:${nonce}:0`).digest();
  const float = digest.readUInt32BE(0) / 2 ** 32;
  return Math.floor(float * 10_001);
}

/**
 * stake/limbo
 * @param {string} serverSeed
 * @param {string} clientSeed
 * @param {number} nonce
 */
export function stakeLimbo(serverSeed, clientSeed, nonce) {
  const digest = createHmac("sha256", serverSeed).update(`${clientSeed}:${nonce}:0`).digest();
  const float = digest.readUInt32BE(0) / 2 ** 32;
  const multiplier = (2 ** 24 / (Math.floor(float * 2 ** 24) + 1)) * 0.99;
  return Math.max(100, Math.floor(multiplier * 100));
}

/**
 * stake/mines
 * @param {string} serverSeed
 * @param {string} clientSeed
 * @param {number} nonce
 * @param {number} mines
 */
export function stakeMines(serverSeed, clientSeed, nonce, mines) {
  const tiles = Array.from({ length: 25 }, (_, tile) => tile);
  const drawn = [];
  for (let draw = 0; draw < mines; draw++) {
    const block = Math.floor(draw / 8);
    const digest = createHmac("sha256", serverSeed).update(`${clientSeed}:${nonce}:${block}`).digest();
    const float = digest.readUInt32BE((draw % 8) * 4) / 2 ** 32;
    const [tile] = tiles.splice(Math.floor(float * tiles.length), 1);
    drawn.push(tile);
  }
  return drawn;
}

/**
 * bustabit-v1/crash
 * @param {string} gameHash
 * @param {string} salt
 */
export function crash(gameHash, salt) {
  const hex = createHmac("sha256", gameHash).update(salt).digest("hex");
  if (BigInt(`0x${hex}`) % 101n === 0n) return 0;
  const h = parseInt(hex.slice(0, 13), 16);
  const e = 2 ** 52;
  return Math.floor((100 * e - h) / (e - h));
}

/**
 * duel/dice
 * @param {string} serverSeed
 * @param {string} clientSeed
 * @param {number} nonce
 */
export function duelDice(serverSeed, clientSeed, nonce) {
  const key = Buffer.from(serverSeed, "hex");
  const digest = createHmac("sha256", key).update(`${clientSeed}:${nonce}`).digest();
  const limit = 0xffffffff - (0xffffffff % 10_001);
  for (let at = 0; at < digest.length; at += 4) {
    const word = digest.readUInt32BE(at);
    if (word < limit) return word % 10_001;
  }
  throw new Error("every word was rejected");
}
