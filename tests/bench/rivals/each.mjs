// A test for each vector, for `node --test`.
import assert from "node:assert";
import { readFileSync } from "node:fs";
import test from "node:test";
import { roll } from "../../fixtures/js/module.mjs";

const { vectors } = JSON.parse(readFileSync(process.env.VECTORS, "utf8"));
for (const { id, input, expected } of vectors.filter((vector) => !vector.forged)) {
  test(id, () => assert.strictEqual(roll(input.server_seed, input.client_seed, input.nonce), expected));
}
