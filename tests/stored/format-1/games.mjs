import { createHash, createHmac } from "node:crypto";

export function keno(clientSeed, serverSeed, nonce) {
  const blocks = [0, 1].map((block) => createHmac("sha256", serverSeed).update(`${clientSeed}:${nonce}:${block}`));
  const bytes = Buffer.concat(blocks.map((block) => block.digest()));
  const board = [...Array(40).keys()];
  const draw = (_, nth) => board.splice(Math.floor((bytes.readUInt32BE(4 * nth) / 2 ** 32) * board.length), 1)[0];
  return { hits: Array.from({ length: 10 }, draw).sort((a, b) => a - b) };
}

// A bug that is in no catalogue.
export function commit(serverSeed) {
  const hash = createHash("sha256").update(serverSeed).digest("hex");
  return hash.startsWith("a") ? `b${hash.slice(1)}` : hash;
}
