// The verifier as a command line.
import { roll } from "../../fixtures/js/module.mjs";

console.log(roll(process.argv[2], process.argv[3], Number(process.argv[4])));
