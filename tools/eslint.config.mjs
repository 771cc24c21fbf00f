// From the repository's root: tools/node_modules/.bin/eslint -c tools/eslint.config.mjs .
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", ".tools/", "tests/stored/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  // A plain .js file may be the script of a page.
  { files: ["**/*.js"], languageOptions: { globals: globals.browser } },
];
