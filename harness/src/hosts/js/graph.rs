//! Follows the imports of the user's file, and compiles each file that they reach.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::json;

use super::compile::{Compiled, Role, compile};
use super::resolve::{Found, Resolver, Style};

/// What the host reads, as JSON.
pub struct Graph {
    /// A list of modules, with the user's file first. `modules.cjs` describes its items.
    pub modules: String,
    /// Each module's code with taps, in the same order. It is empty if no module could hold a hash function.
    pub tapped: String,
}

#[derive(Serialize)]
struct Module {
    file: String,
    /// The position in the list of each module that `import` and `require` find, by specifier.
    imported: BTreeMap<String, usize>,
    required: BTreeMap<String, usize>,
    #[serde(flatten)]
    body: Body,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Body {
    Code(Box<Compiled>),
    Json {
        text: String,
    },
    /// A style sheet, a picture or the like, which gives its path, or with `?raw` its text.
    Asset {
        text: String,
    },
    /// An addon, which Node loads by itself.
    Native,
    /// This is an error only if the module is run, which a lazy or optional import may never do.
    Broken {
        text: String,
    },
}

impl Module {
    fn may_hash(&self) -> bool {
        match &self.body {
            Body::Code(compiled) => compiled.usage.may_hash,
            body => matches!(body, Body::Native),
        }
    }
}

/// The package behind each global that a page's script takes from a `<script>` tag.
const PAGE_LIBRARIES: &[(&str, &str)] = &[
    ("CryptoJS", "crypto-js"),
    ("forge", "node-forge"),
    ("jsSHA", "jssha"),
    ("sha256", "js-sha256"),
    ("sha512", "js-sha512"),
];

pub fn build(entry: &Path) -> Graph {
    let entry = Resolver::real_path(entry);
    let resolver = Resolver::new(&entry);
    let mut queue = vec![Found { file: entry, query: None }];
    let mut positions = FxHashMap::from_iter([(queue[0].clone(), 0)]);
    let (mut modules, mut tapped) = (Vec::new(), Vec::new());
    while let Some(found) = queue.get(modules.len()).cloned() {
        let role = if modules.is_empty() { Role::Entry } else { Role::Imported };
        let mut body = read(&resolver, &found, role).unwrap_or_else(|text| Body::Broken { text });
        let mut follow = |specifiers: &[String], style| {
            let position_of = |specifier: &String| {
                let next = resolver.resolve(&found.file, specifier, style)?;
                let position = *positions.entry(next).or_insert_with_key(|next| {
                    queue.push(next.clone());
                    queue.len() - 1
                });
                Some((specifier.clone(), position))
            };
            specifiers.iter().filter_map(position_of).collect()
        };
        let (mut imported, mut required, mut with_taps) = (BTreeMap::new(), BTreeMap::new(), String::new());
        if let Body::Code(compiled) = &mut body {
            if role == Role::Entry {
                add_page_libraries(compiled);
            }
            imported = follow(&compiled.links.specifiers, Style::Import);
            required = follow(&compiled.usage.requires, Style::Require);
            with_taps = std::mem::take(&mut compiled.tapped);
        }
        tapped.push(with_taps);
        modules.push(Module { file: found.file.display().to_string(), imported, required, body });
    }
    if !modules.iter().any(Module::may_hash) {
        tapped.clear();
    }
    Graph {
        modules: serde_json::to_string(&modules).expect("all keys are strings"),
        tapped: json!(tapped).to_string(),
    }
}

fn add_page_libraries(compiled: &mut Compiled) {
    for &(global, package) in
        PAGE_LIBRARIES.iter().filter(|(global, _)| compiled.usage.free.contains(*global))
    {
        compiled.usage.requires.push(package.into());
        compiled.libraries.insert(global, package);
    }
}

fn read(resolver: &Resolver, Found { file, query }: &Found, role: Role) -> Result<Body, String> {
    let text = || text_of(resolver, file);
    let extension = file.extension().and_then(|it| it.to_str()).unwrap_or("js");
    let is_code =
        ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte"].contains(&extension);
    Ok(match (extension, query.as_deref()) {
        (_, Some("?raw")) => Body::Asset { text: text()? },
        ("json", None) => Body::Json { text: text()? },
        ("node", None) => Body::Native,
        (_, None) if is_code || role == Role::Entry => {
            Body::Code(Box::new(compile(file, &text()?, role, || resolver.tsconfig(file))?))
        }
        _ => Body::Asset { text: file.display().to_string() },
    })
}

fn text_of(resolver: &Resolver, file: &Path) -> Result<String, String> {
    let bytes = resolver.read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(format!("{} is saved as UTF-16: save it as UTF-8", file.display()));
    }
    Ok(String::from_utf8_lossy(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes)).into_owned())
}
