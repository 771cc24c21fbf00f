// Packs the npm tarballs from built binaries: `fairvec`, and `fairvec-PLATFORM` for each binary.
import { execSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const USAGE = `Usage: node packaging/npm/pack.mjs OUT_DIR [PLATFORM=]BINARY...
PLATFORM is Node's name for it, such as linux-x64, darwin-arm64 or win32-x64. The default is this machine's.`;

const root = fileURLToPath(new URL("../..", import.meta.url));
const cargo = fs.readFileSync(join(root, "Cargo.toml"), "utf8");
const licenses = { "LICENSE-MIT": join(root, "LICENSE-MIT"), "LICENSE-APACHE": join(root, "LICENSE-APACHE") };

/** @param {string} key */
function fromCargo(key) {
  return cargo.match(new RegExp(`^${key} = "(.*)"`, "m"))?.[1];
}

/**
 * The newest glibc whose symbols a binary links to. A static binary has none.
 * @param {string} binary
 */
function glibcFloor(binary) {
  const versions = fs.readFileSync(binary, "latin1").match(/(?<=\0GLIBC_)[\d.]+(?=\0)/g) ?? [];
  return versions.sort((a, b) => a.localeCompare(b, "en", { numeric: true })).at(-1);
}

/**
 * @param {string} out
 * @param {object} manifest
 * @param {Record<string, string>} files The source of each file, by its name in the package.
 */
function pack(out, manifest, files) {
  const folder = fs.mkdtempSync(join(tmpdir(), "fairvec-pack-"));
  try {
    for (const [name, source] of Object.entries({ ...licenses, ...files })) {
      fs.copyFileSync(source, join(folder, name));
      // A binary loses its mode on the way through a workflow's artifacts.
      if (name === "fairvec") fs.chmodSync(join(folder, name), 0o755);
    }
    const common = { version: fromCargo("version"), license: fromCargo("license") };
    fs.writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, ...common }, null, 2));
    // Through a shell, because npm is a batch file on Windows.
    const tarball = execSync("npm pack --loglevel=error", { cwd: folder, encoding: "utf8" }).trim();
    fs.mkdirSync(out, { recursive: true });
    fs.copyFileSync(join(folder, tarball), join(out, tarball));
    console.log(resolve(out, tarball));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/**
 * Gives the package's name.
 * @param {string} out
 * @param {{os: string, cpu: string, path: string}} build
 */
function packBinary(out, { os, cpu, path }) {
  const name = `fairvec-${os}-${cpu}`;
  const binary = os === "win32" ? "fairvec.exe" : "fairvec";
  const glibc = os === "linux" ? glibcFloor(path) : undefined;
  const description = `The fairvec binary for ${os} on ${cpu}`;
  const manifest = { name, description, os: [os], cpu: [cpu], preferUnplugged: true };
  pack(out, { ...manifest, fairvec: { binary, glibc } }, { [binary]: path });
  if (glibc) console.error(`${name} needs glibc ${glibc} or later.`);
  return name;
}

/** @param {string} argument */
function parseBuild(argument) {
  const named = argument.match(/^(\w+)-(\w+)=(.*)$/s);
  const [os, cpu, path] = named?.slice(1) ?? [process.platform, process.arch, argument];
  return { os, cpu, path };
}

const [out, ...rest] = process.argv.slice(2);
const builds = rest.map(parseBuild);
const missing = builds.find(({ path }) => !fs.statSync(path, { throwIfNoEntry: false })?.isFile());
if (missing || builds.length === 0) {
  console.error(missing ? `error: ${missing.path} is not a file; run \`cargo build --release\`.` : USAGE);
  process.exit(2);
}

// The platforms are optional peers, which no package manager fetches. For an optional dependency, pnpm and Yarn
// ask the registry even when they are given its tarball, and whoever holds that name would supply the binary.
const names = builds.map((build) => packBinary(out, build));
const launcher = join(root, "packaging/npm/launcher.cjs");
const manifest = {
  name: "fairvec",
  description: fromCargo("description"),
  bin: { fairvec: basename(launcher) },
  engines: { node: ">=20" },
  peerDependencies: Object.fromEntries(names.map((name) => [name, fromCargo("version")])),
  peerDependenciesMeta: Object.fromEntries(names.map((name) => [name, { optional: true }])),
};
pack(out, manifest, { [basename(launcher)]: launcher, "README.md": join(root, "README.md") });
