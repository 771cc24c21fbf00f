// Checks a verifier against the files in vectors/, with no fairvec binary: node --test vectors.test.mjs
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inspect, isDeepStrictEqual } from "node:util";

/**
 * The code under test, by op: put calls to your own here. To refuse an input is to throw.
 * @type {Record<string, (input: any) => unknown>}
 */
const ops = {
  "dice-sha512/roll": ({ server_seed, client_seed, nonce }) => {
    const hex = createHmac("sha512", server_seed).update(`${client_seed}-${nonce}`).digest("hex");
    const word = hex.match(/.{5}/g)?.map((digits) => parseInt(digits, 16)).find((word) => word < 1_000_000);
    return word === undefined ? 9999 : word % 10_000;
  },
  "yeet/round-seed": ({ server_seed, client_seed, nonce }) => {
    const key = server_seed.trim().replace(/^0x/i, "");
    if (!/^[0-9a-f]{64}$/i.test(key)) throw new Error("a seed must be 64 hex digits");
    return createHmac("sha256", Buffer.from(key, "hex")).update(`${client_seed}:${nonce}:0`).digest("hex");
  },
};

for (const [op, call] of Object.entries(ops)) {
  test(op, async (t) => {
    const file = JSON.parse(readFileSync(`vectors/${op}.json`, "utf8"));
    assert.deepEqual([file.format, file.op], [1, op]);
    const diverged = [];
    let passed = 0;
    let skipped = 0;
    for (const { id, input, forged, expected, refuse, flags, note } of file.vectors) {
      // A forged vector's answer holds only if the hash is replaced, which `fairvec run` does.
      if (forged) {
        skipped++;
        continue;
      }
      let got;
      let refused = false;
      try {
        got = await call(input);
      } catch (error) {
        [got, refused] = [String(error), true];
      }
      const wanted = refuse ? "a refusal" : inspect(expected);
      if (refuse ? refused : !refused && isDeepStrictEqual(got, expected)) passed++;
      else if (refused && flags.includes("may-refuse")) skipped++;
      else diverged.push(`${id} (${note ?? "ordinary"}): expected ${wanted}, got ${inspect(got)}`);
    }
    t.diagnostic(`${op}: ${passed} passed, ${diverged.length} diverged, ${skipped} skipped`);
    assert.ok(diverged.length === 0, diverged.slice(0, 10).join("\n"));
    assert.ok(passed > 0, "no vector was checked");
  });
}
