// For each line "x formula", prints the bits of the formula's value in JavaScript, or NaN.
import { readFileSync } from "node:fs";

const { floor, ceil, trunc, round, abs, min, max } = Math;
const functions = {
  ...{ floor, ceil, trunc, round, abs, min, max },
  round_even: (value) => (abs(value % 1) === 0.5 ? 2 * round(value / 2) : round(value)),
  precision: (value, digits) => Number(value.toPrecision(digits)),
};

const answers = readFileSync(0, "utf8").trim().split("\n").map((line) => {
  const [, x, formula] = /(\d+) (.*)/.exec(line);
  const run = new Function("x", ...Object.keys(functions), `return ${formula.replaceAll("^", "**")}`);
  const value = run(Number(BigInt(x)), ...Object.values(functions));
  return Number.isNaN(value) ? "NaN" : new BigUint64Array(Float64Array.of(value).buffer)[0];
});
console.log(answers.join("\n"));
