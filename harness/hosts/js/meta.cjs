// `import.meta`, with the `env` of a production build by Vite.
"use strict";

const { existsSync, readFileSync } = require("node:fs");
const { createRequire, isBuiltin } = require("node:module");
const { dirname, join } = require("node:path");
const process = require("node:process");
const { pathToFileURL } = require("node:url");
const util = require("node:util");

/** A later file overrides an earlier one, and the environment overrides them all. */
const ENV_FILES = [".env", ".env.local", ".env.production", ".env.production.local"];

/**
 * The closest folder that has a package.json, from `dir` upwards.
 * @param {string} dir
 * @returns {string | undefined}
 */
function packageRoot(dir) {
  if (existsSync(join(dir, "package.json"))) return dir;
  return dirname(dir) === dir ? undefined : packageRoot(dirname(dir));
}

/** @param {string} dir */
function viteEnv(dir) {
  const root = packageRoot(dir) ?? dir;
  const files = ENV_FILES.map((name) => join(root, name)).filter(existsSync);
  const all = Object.assign({}, ...files.map((file) => util.parseEnv(readFileSync(file, "utf8"))), process.env);
  const exposed = Object.entries(all).filter(([name]) => name.startsWith("VITE_"));
  return { MODE: "production", PROD: true, DEV: false, SSR: false, BASE_URL: "/", ...Object.fromEntries(exposed) };
}

/** @param {string} file */
function importMeta(file) {
  const url = pathToFileURL(file).href;
  /** @type {object | undefined} */
  let env;
  return {
    url,
    filename: file,
    dirname: dirname(file),
    main: false,
    get env() {
      return (env ??= viteEnv(dirname(file)));
    },
    /** @param {string} specifier */
    resolve(specifier) {
      if (isBuiltin(specifier)) return specifier;
      if (specifier.startsWith(".") || URL.canParse(specifier)) return new URL(specifier, url).href;
      return pathToFileURL(createRequire(file).resolve(specifier)).href;
    },
  };
}

module.exports = { importMeta };
