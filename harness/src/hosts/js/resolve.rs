//! Finds the file that an import names, as a bundler that builds for Node does.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use oxc_resolver::{FileSystem, FileSystemOs, ResolveOptions, TsConfig, TsconfigDiscovery};

use super::aliases;

/// A package may offer one file to `import` and another to `require`.
#[derive(Clone, Copy)]
pub enum Style {
    Import,
    Require,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Found {
    pub file: PathBuf,
    /// Such as `?raw`.
    pub query: Option<String>,
}

pub struct Resolver {
    /// For each `Style`, a resolver that reads `tsconfig.json` and one that does not. The second serves when
    /// the config extends a file that is not there, such as one that a framework writes as it builds.
    by_style: [[oxc_resolver::Resolver; 2]; 2],
    /// This also reads inside the zip files in which Yarn keeps packages.
    files: FileSystemOs,
}

impl Resolver {
    pub fn new(entry: &Path) -> Self {
        let yarn_root = entry.ancestors().find(|dir| dir.join(".pnp.cjs").is_file());
        let list = |items: &[&str]| items.iter().map(ToString::to_string).collect::<Vec<_>>();
        let common = ResolveOptions {
            alias: aliases::of_project(entry),
            builtin_modules: true,
            cwd: yarn_root.map(Path::to_owned),
            yarn_pnp: yarn_root.is_some(),
            extensions: list(&[
                ".js", ".ts", ".mjs", ".mts", ".cjs", ".cts", ".jsx", ".tsx", ".json", ".vue", ".node",
            ]),
            // TypeScript names an import after the file that the compiler will write.
            extension_alias: vec![
                (".js".into(), list(&[".js", ".ts", ".tsx"])),
                (".jsx".into(), list(&[".jsx", ".tsx"])),
                (".mjs".into(), list(&[".mjs", ".mts"])),
                (".cjs".into(), list(&[".cjs", ".cts"])),
            ],
            main_fields: list(&["main", "module"]),
            ..ResolveOptions::default()
        };
        let first = oxc_resolver::Resolver::new(common.clone());
        let by_style = ["import", "require"].map(|style| {
            [Some(TsconfigDiscovery::Auto), None].map(|tsconfig| {
                let condition_names = list(&["node", style, "svelte"]);
                first.clone_with_options(ResolveOptions { tsconfig, condition_names, ..common.clone() })
            })
        });
        Self { by_style, files: FileSystemOs::new(yarn_root.is_some()) }
    }

    /// The path without links, in the form that `resolve` gives, so that a file is one module however reached.
    pub fn real_path(file: &Path) -> PathBuf {
        dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned())
    }

    /// `None` for a module of Node's own, and for one that is missing.
    pub fn resolve(&self, importer: &Path, specifier: &str, style: Style) -> Option<Found> {
        let resolvers = &self.by_style[style as usize];
        let find =
            |specifier: &str| resolvers.iter().find_map(|it| it.resolve_file(importer, specifier).ok());
        let found = find(specifier).or_else(|| find(in_any_case(importer, specifier)?.to_str()?))?;
        Some(Found { query: found.query().map(str::to_owned), file: found.into_path_buf() })
    }

    pub fn tsconfig(&self, file: &Path) -> Option<Arc<TsConfig>> {
        self.by_style[0][0].find_tsconfig(file).ok().flatten()
    }

    pub fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.files.read(file)
    }
}

/// The path that a relative import names where file names ignore case, as they do on Windows and macOS.
fn in_any_case(importer: &Path, specifier: &str) -> Option<PathBuf> {
    let step = |dir: PathBuf, part: &str| {
        if part == "." || part == ".." {
            return Some(dir.join(part));
        }
        let is_named = |name: Option<&std::ffi::OsStr>| name.is_some_and(|it| it.eq_ignore_ascii_case(part));
        let paths = fs::read_dir(dir).ok()?.flatten().map(|entry| entry.path());
        let whole_or_stem = paths.filter_map(|path| {
            let is_whole = is_named(path.file_name());
            (is_whole || is_named(path.file_stem()))
                .then(|| if is_whole { path } else { path.with_extension("") })
        });
        whole_or_stem.min()
    };
    specifier.starts_with('.').then(|| specifier.split('/').try_fold(importer.parent()?.to_owned(), step))?
}
