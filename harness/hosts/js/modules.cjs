// Runs the modules that fairvec compiled, and joins ES modules to CommonJS as a bundler does.
"use strict";

/** @type {any} */
const Module = require("node:module");
const { dirname } = require("node:path");
const { fileURLToPath } = require("node:url");
const { compileFunction } = require("node:vm");
const { helpersFor } = require("./helpers.cjs");
const { importMeta } = require("./meta.cjs");

/**
 * One file, as `src/hosts/js/graph.rs` writes it. The fields from `code` on exist only for code.
 * @typedef {object} Source
 * @property {"code" | "json" | "asset" | "native" | "broken"} kind
 * @property {string} file
 * @property {string} text The JSON, the asset's value, or why the file is broken.
 * @property {Record<string, number>} imported The position of the source that each specifier names.
 * @property {Record<string, number>} required
 * @property {string} code
 * @property {boolean} isModule
 * @property {boolean} hasExports
 * @property {boolean} isAsync
 * @property {boolean} needsLoader
 * @property {{specifier: string, names: string[], exportsAll: boolean}[]} imports
 * @property {boolean} hasExperimentalDecorators
 * @property {string[]} declared
 * @property {string[]} constants
 * @property {string[]} free
 * @property {string[]} tested
 * @property {string[]} published
 * @property {Record<string, string>} libraries
 */
/**
 * A module in one copy of the program.
 * @typedef {object} Instance
 * @property {Source} source
 * @property {any} module What CommonJS calls `module`.
 * @property {any} namespace What `import * as` gives.
 * @property {"new" | "running" | "done" | "failed"} state
 * @property {unknown} [failure]
 * @property {Promise<void>} [pending] Set if it, or a module that it imports, awaits at the top level.
 */

/** The names that Node gives to a CommonJS module. */
const COMMON_JS = ["exports", "require", "module", "__filename", "__dirname"];

/** @type {(object: object, key: string, get: () => unknown) => void} */
function addGetter(object, key, get) {
  if (!Object.hasOwn(object, key)) Object.defineProperty(object, key, { get, enumerable: true });
}

/**
 * Makes the exports of a CommonJS module importable by name, and as the default.
 * @param {any} namespace
 * @param {any} exports
 */
function fillNamespace(namespace, exports) {
  const fallback = exports?.__esModule && "default" in exports ? exports.default : exports;
  addGetter(namespace, "default", () => fallback);
  if (Object(exports) !== exports) return namespace;
  for (const key of Object.keys(exports)) {
    addGetter(namespace, key, () => exports[key]);
    // For a module that was compiled from ES, Node imports `exports` where a bundler imports
    // `exports.default`. Code that is written for either then finds what it expects.
    if (Object.isExtensible(fallback) && !(key in fallback)) {
      Object.defineProperty(fallback, key, { value: exports[key], writable: true, configurable: true });
    }
  }
  return Object.setPrototypeOf(namespace, exports);
}

/** One copy of the user's program, with module state of its own. */
class Program {
  /** @type {Map<Source, Instance>} */
  #instances = new Map();

  /** @param {Source[]} sources The user's file comes first. */
  constructor(sources) {
    this.sources = sources;
  }

  /** Runs the user's file as a module. On a second run, what it imports is not run again. */
  async run() {
    this.#instances.delete(this.sources[0]);
    await this.#evaluate(this.#instance(this.sources[0]));
  }

  /** What the user's file has exported. */
  get exports() {
    const { source, namespace, module } = this.#instance(this.sources[0]);
    return source.hasExports ? namespace : module.exports;
  }

  /**
   * The `require` of a module. A specifier that is computed at run time may be left to Node.
   * @param {Source} source
   * @returns {NodeJS.Require}
   */
  requireFrom(source) {
    const native = Module.createRequire(source.file);
    /** @param {string} specifier */
    const require = (specifier) => {
      if (Module.isBuiltin(specifier)) return this.#builtin(specifier);
      const found = this.sources[source.required[specifier]] ?? this.#at(native.resolve(specifier));
      if (!found) return native(specifier);
      const instance = this.#instance(found);
      if (this.#evaluate(instance)) throw new Error(`cannot require ${found.file}, which awaits as it loads`);
      return found.hasExports ? instance.namespace : instance.module.exports;
    };
    return Object.assign(require, native);
  }

  /** @param {string} file */
  #at(file) {
    return this.sources.find((source) => source.file === file);
  }

  /** One of Node's own modules, but for a `createRequire` that stays within this program. */
  #builtin(/** @type {string} */ specifier) {
    const builtin = require(specifier);
    if (builtin !== Module) return builtin;
    const createRequire = (/** @type {string | URL} */ from) => {
      const source = this.#at(String(from).startsWith("file:") ? fileURLToPath(from) : String(from));
      return source ? this.requireFrom(source) : Module.createRequire(from);
    };
    return new Proxy(Module, { get: (_, key) => (key === "createRequire" ? createRequire : Module[key]) });
  }

  /** @param {Source} source */
  #instance(source) {
    let instance = this.#instances.get(source);
    if (!instance) {
      const loaded = Object.assign(new Module(source.file), { filename: source.file, parent: module });
      const namespace = Object.setPrototypeOf({}, null);
      if (source.hasExports) Object.defineProperty(namespace, "__esModule", { value: true });
      this.#instances.set(source, (instance = { source, module: loaded, namespace, state: "new" }));
    }
    return instance;
  }

  /**
   * What a static import names: a module of the program, or the namespace of one of Node's.
   * @param {Source} source
   * @param {string} specifier
   * @returns {Instance | {namespace: any}}
   */
  #imported(source, specifier) {
    if (Module.isBuiltin(specifier)) return { namespace: fillNamespace({}, this.#builtin(specifier)) };
    const found = this.sources[source.imported[specifier]];
    if (found) return this.#instance(found);
    const hint = "install the project's packages, or give the alias under `paths` in tsconfig.json";
    const problem = `cannot find "${specifier}", which ${source.file} imports`;
    throw new Error(specifier.startsWith(".") ? problem : `${problem}: ${hint}`);
  }

  /**
   * @param {Source} source
   * @param {string} specifier
   */
  async #importLater(source, specifier) {
    if (!Module.isBuiltin(specifier) && !Object.hasOwn(source.imported, specifier)) {
      return import(importMeta(source.file).resolve(specifier));
    }
    const imported = this.#imported(source, specifier);
    if ("source" in imported) await this.#evaluate(imported);
    return imported.namespace;
  }

  /**
   * Runs a module once. Gives a promise only if the module cannot finish at once.
   * @param {Instance} instance
   */
  #evaluate(instance) {
    if (instance.state === "failed") throw instance.failure;
    if (instance.state !== "new") return instance.pending;
    instance.state = "running";
    const finish = () => {
      if (!instance.source.hasExports) fillNamespace(instance.namespace, instance.module.exports);
      Object.assign(instance, { state: "done", pending: undefined });
    };
    try {
      instance.pending = this.#start(instance)?.then(finish);
      if (!instance.pending) finish();
    } catch (failure) {
      Object.assign(instance, { state: "failed", failure });
      throw failure;
    }
    return instance.pending;
  }

  /**
   * @param {Instance} instance
   * @returns {Promise<unknown> | void}
   */
  #start(instance) {
    const { source, module } = instance;
    if (source.kind === "code") return this.#runCode(instance);
    if (source.kind === "broken") throw new Error(source.text);
    if (source.kind === "native") module.exports = require(source.file);
    else module.exports = source.kind === "json" ? JSON.parse(source.text) : source.text;
  }

  /**
   * @param {Instance} instance
   * @returns {Promise<unknown> | void}
   */
  #runCode(instance) {
    const { source, module, namespace } = instance;
    const { file } = source;
    const imports = source.imports.map(({ specifier }) => this.#imported(source, specifier));
    /** @type {Record<string, unknown>} */
    const given = {
      exports: module.exports,
      require: this.requireFrom(source),
      module,
      __filename: file,
      __dirname: dirname(file),
      babelHelpers: helpersFor(source.hasExperimentalDecorators),
      __fairvec: {
        export: (/** @type {Record<string, () => unknown>} */ getters) =>
          Object.entries(getters).forEach(([name, get]) => addGetter(namespace, name, get)),
        link: (/** @type {number} */ nth) => imports[nth].namespace,
        import: (/** @type {unknown} */ specifier) => this.#importLater(source, String(specifier)),
        meta: source.needsLoader && importMeta(file),
      },
    };
    // An ES module that tests for CommonJS must find none. One that just uses it was written for a compiler.
    const isGiven = (/** @type {string} */ name) =>
      COMMON_JS.includes(name) ? !(source.isModule && source.tested.includes(name)) : source.free.includes(name);
    const names = ["__fairvec", ...Object.keys(given).filter(isGiven)];
    const body = compileFunction(source.code, names, { filename: file });
    const result = body.apply(module.exports, names.map((name) => given[name]));
    return source.isModule ? this.#runModule(instance, imports, result()) : undefined;
  }

  /**
   * @param {Instance} instance
   * @param {(Instance | {namespace: any})[]} imports
   * @param {Generator | AsyncGenerator} body As `src/hosts/js/link.rs` describes it.
   */
  #runModule({ source, namespace }, imports, body) {
    body.next();
    // Every import starts now, so that one which leads back here finds this module running and does not wait.
    const waits = imports.map((each) => "source" in each && this.#evaluate(each)).filter(Boolean);
    const resume = () => {
      source.imports.forEach(({ specifier, names, exportsAll }, nth) => {
        const from = imports[nth];
        const isFinal = "source" in from && from.state === "done" && from.source.hasExports;
        const missing = isFinal && names.find((name) => name !== "default" && !(name in from.namespace));
        if (missing) throw new Error(`"${specifier}" does not export "${missing}", which ${source.file} imports`);
        for (const name of exportsAll ? Object.keys(from.namespace) : []) {
          if (name !== "default") addGetter(namespace, name, () => from.namespace[name]);
        }
      });
      return body.next();
    };
    if (waits.length || source.isAsync) return Promise.all(waits).then(resume);
    resume();
  }
}

module.exports = { COMMON_JS, Program };
