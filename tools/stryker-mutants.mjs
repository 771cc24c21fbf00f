// Prints Stryker's mutants of a file as a JSON list of sources. For tools/diagnosis-score.
// node tools/stryker-mutants.mjs FOLDER_WITH_STRYKER FILE
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, name] = process.argv.slice(2);
const entry = createRequire(resolve(folder, "package.json")).resolve("@stryker-mutator/instrumenter");
const { Instrumenter } = await import(pathToFileURL(entry).href);

const content = readFileSync(name, "utf8");
const lines = content.split("\n");

/** @param {{ line: number, column: number }} position Both count from 0. */
function offset({ line, column }) {
  return lines.slice(0, line).reduce((sum, text) => sum + text.length + 1, column);
}

const silent = { debug() {}, info() {}, warn: console.error, isDebugEnabled: () => false };
const options = { plugins: null, excludedMutations: [], ignorers: [] };
const { mutants } = await new Instrumenter(silent).instrument([{ name, content, mutate: true }], options);

const sources = [];
for (const { location, replacement } of mutants) {
  sources.push(content.slice(0, offset(location.start)) + replacement + content.slice(offset(location.end)));
}
console.log(JSON.stringify(sources));
