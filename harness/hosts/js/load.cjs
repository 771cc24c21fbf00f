// Runs the user's file as what it is (script, CommonJS, ES module, TypeScript), and opens its scope.
"use strict";

const fs = require("node:fs");
/** @type {any} */
const Module = require("node:module");
const { dirname, join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { compileFunction, runInThisContext } = require("node:vm");
const { inert, provideGlobals } = require("./browser.cjs");
const { member } = require("./call.cjs");
const hooks = require("./hooks.cjs");

/**
 * The exports, top-level declarations and new globals of the file at `url`, as one namespace.
 * @typedef {import("./call.cjs").Owner & {url: string, names: string[]}} Scope
 */

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;
/** The name is not consumed: after a comment that ends in "function", it may start a real declaration. */
const DECLARATION =
  /\b(?:function[\s*]+|(?:class|const|let|var|namespace)\s+)(?=([\p{ID_Continue}$]+)(?![\p{ID_Continue}$]|\s*=\s*(?:require|await import)\(["'][^.]))/gu;
const NEEDS_MODULE = /\b(?:require\s*[(.]|import\s*\(|module\.exports|exports[.[]|typeof exports|__dirname|__filename)/;

/** Evaluates code in the file's top-level scope. @type {(code: string, value?: unknown) => any} */
let peek = () => undefined;
Object.defineProperty(globalThis, "__fairvecPeek", {
  value: (/** @type {typeof peek} */ given) => (peek = given),
});

/**
 * @param {string} file
 * @param {string} [source]
 */
function installHooks(file, source) {
  const data = { url: pathToFileURL(file).href, source };
  hooks.initialize(data);
  if (Module.registerHooks) Module.registerHooks({ resolve: hooks.resolve, load: hooks.load });
  else Module.register(pathToFileURL(require.resolve("./hooks.cjs")), { data });
}

/**
 * @param {string} file
 * @param {string} source
 */
function runCommonJs(file, source) {
  const loaded = new Module(file, module);
  Object.assign(loaded, { filename: file, paths: Module._nodeModulePaths(dirname(file)) });
  require.cache[file] = loaded;
  loaded._compile(source + hooks.PEEK, file, "commonjs");
  loaded.loaded = true;
  return loaded.exports;
}

/**
 * @param {string} file
 * @param {string} source
 */
async function runJavaScript(file, source) {
  const isFree = !file.endsWith(".cjs");
  const mayBeModule = isFree && /\b(import|export|await)\b/.test(source);
  const isModule = /\.m[jt]s$/.test(file) || (mayBeModule && !hooks.isCommonJs(source));
  // Without our addition to the source, a syntax error is reported at its true place.
  if (!isModule) compileFunction(source.replace(/^#!/, "//"), [], { filename: file });
  // A pasted-in crypto-js defines its global only where it sees no module system.
  const needsModule = NEEDS_MODULE.test(source) && !/\.CryptoJS\s*=[^=]/.test(source);
  const isScript = !isModule && isFree && !needsModule;
  provideGlobals(file, source, isScript);
  if (isScript) return void runInThisContext(source + hooks.PEEK, file);
  if (isModule || hooks.TYPESCRIPT.test(file)) installHooks(file, source);
  return isModule ? import(pathToFileURL(file).href) : runCommonJs(file, source);
}

/**
 * The closest file called `name`, beside or above `path`.
 * @param {string} name
 * @param {string} path
 * @returns {string | undefined}
 */
function nearest(name, path) {
  const dir = dirname(path);
  if (dir === path) return undefined;
  return fs.existsSync(join(dir, name)) ? join(dir, name) : nearest(name, dir);
}

/**
 * @param {string} file
 * @param {string} source
 */
async function runWithTsx(file, source) {
  const near = Module.createRequire(file);
  provideGlobals(file, source, false);
  // By itself, tsx would look for tsconfig.json from the working directory, not from the file.
  const config = nearest("tsconfig.json", file);
  if (config) process.env.TSX_TSCONFIG_PATH ??= config;
  const manifest = nearest("package.json", file);
  const inModulePackage = manifest && JSON.parse(hooks.readText(manifest)).type === "module";
  await import(pathToFileURL(near.resolve("tsx")).href);
  if (file.endsWith(".mts") || (!file.endsWith(".cts") && inModulePackage)) {
    installHooks(file);
    return import(pathToFileURL(file).href);
  }
  // For CommonJS, tsx reads the file itself and wraps its output in a function.
  const { readFileSync } = fs;
  /** @type {(path: any, options: any) => any} */
  const read = (path, options) => (path === file ? source + hooks.PEEK : readFileSync(path, options));
  fs.readFileSync = read;
  try {
    return near(file);
  } finally {
    fs.readFileSync = readFileSync;
  }
}

/**
 * @param {string} file
 * @param {string} source
 */
async function run(file, source) {
  if (!hooks.TYPESCRIPT.test(file)) return runJavaScript(file, source);
  if (nearest("node_modules/tsx", file)) return runWithTsx(file, source);
  const stripped = hooks.stripTypes(source);
  return runJavaScript(file, stripped).catch((thrown) => {
    if (thrown instanceof SyntaxError || thrown?.code === "ERR_MODULE_NOT_FOUND") {
      thrown.message += " (Node reads no tsconfig.json: `npm install --save-dev tsx` may help)";
    }
    throw thrown;
  });
}

/** @returns {Promise<Scope>} */
async function load(/** @type {string} */ path) {
  const file = fs.realpathSync(path);
  const source = hooks.readText(file);
  if (/^\ufffd\ufffd.?\0/s.test(source)) throw new Error("it is saved as UTF-16: save it as UTF-8");
  const builtins = new Set(Object.getOwnPropertyNames(globalThis));
  const exported = await run(file, source);
  const globals = Object.keys(globalThis).filter((name) => !builtins.has(name));
  const declared = [...source.matchAll(DECLARATION)].map((match) => match[1]);
  const fallback = member(exported, "default") ?? exported;

  /** @param {string} name */
  function lookUp(name) {
    if (name === "default") return fallback;
    const value = member(exported, name);
    if (value !== undefined) return value;
    if (typeof fallback === "function" && fallback.name === name) return fallback;
    if (!IDENTIFIER.test(name) || name === "require") return undefined;
    const found = peek(name);
    if (found === globalThis) return found;
    const isBuiltin =
      name in Object.prototype || (builtins.has(name) && found === Reflect.get(globalThis, name));
    return found === inert || (isBuiltin && !declared.includes(name)) ? undefined : found;
  }

  /** @type {Scope["set"]} */
  function assign(name, value) {
    if (member(exported, name) !== undefined && Reflect.set(exported, name, value)) return true;
    // Read the name first, which throws if it is undeclared. Assigning alone would make a global.
    if (IDENTIFIER.test(name)) peek(`${name}, ${name} = __value`, value);
    return IDENTIFIER.test(name);
  }

  const exports = Object.keys(exported ?? {}).filter((name) => name !== "default");
  return {
    url: pathToFileURL(file).href,
    names: [...new Set([...exports, ...declared, ...globals, "default"])],
    self: exported ?? globalThis,
    get: (name) => attempt(() => lookUp(name)),
    set: (name, value) => attempt(() => assign(name, value)) ?? false,
  };
}

/**
 * Code for `peek` throws on a name that is undeclared, reserved or constant.
 * @template T
 * @param {() => T} action
 */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

module.exports = { load };
