// One plain loop over a vector file: no isolation, no diagnosis.
import { readFileSync } from "node:fs";
import { roll } from "../../fixtures/js/module.mjs";

const { vectors } = JSON.parse(readFileSync(process.argv[2], "utf8"));
for (const { input, expected, forged } of vectors) {
  if (!forged && roll(input.server_seed, input.client_seed, input.nonce) !== expected) process.exit(1);
}
