// Makes a function of a script that has none, and whose seeds a player types into its constants.
"use strict";

const { define } = require("./browser.cjs");
const { declareSignature } = require("./signatures.cjs");

/** The name of that function. */
const SCRIPT = "script";

/** The constants to replace during the call in hand. @type {Record<string, unknown>} */
let given = {};

define("__fairvecGiven", (/** @type {string} */ name, /** @type {unknown} */ written) => given[name] ?? written);

/**
 * The function takes an object of constants, runs the file with them, and gives the file's other variables.
 * @param {import("./modules.cjs").Source} source
 * @param {() => Promise<(name: string) => unknown>} runAgain Gives a way to read the variables of the new run.
 */
function scriptFunction({ constants, declared }, runAgain) {
  const variables = declared.filter((name) => !constants.includes(name));
  /** @param {Record<string, unknown>} values */
  async function script(values) {
    given = Object(values);
    const read = await runAgain().finally(() => (given = {}));
    return Object.fromEntries(variables.map((name) => [name, read(name)]));
  }
  return declareSignature(script, [`{${constants}}`]);
}

module.exports = { SCRIPT, scriptFunction };
