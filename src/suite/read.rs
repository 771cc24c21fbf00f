//! Reads stored vector files, of any size, in bounded memory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::VECTOR_FORMAT;
use super::cursor::Cursor;
use crate::rule::Forgery;
use crate::scheme::Op;
use crate::text::shortened;
use crate::value::Value;
use crate::vector::{Edge, Reach, Vector, family};

/// A vector file whose header has been read.
#[derive(Clone, Debug)]
pub struct StoredFile {
    /// Where it is.
    pub path: PathBuf,
    /// The op of its vectors.
    pub op: String,
    /// The scheme of that op, if it is not built in.
    pub scheme: Option<String>,
    /// What its header says that it holds.
    pub declared: Declared,
}

/// The contents of a vector file by its header, which tell a whole file from one that has been cut.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// How many ordinary vectors there are.
    pub random: Option<u64>,
    /// How many edge vectors there are.
    pub edges: Option<u64>,
    /// The flags that its vectors have.
    pub flags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    #[serde(rename = "id")]
    _id: IgnoredAny,
    #[serde(deserialize_with = "crate::vector::json::named_inputs")]
    input: Vec<(String, Value)>,
    #[serde(default)]
    forged: Vec<Forgery>,
    expected: Option<Value>,
    #[serde(default)]
    refuse: bool,
    flags: Vec<String>,
    #[serde(default)]
    note: String,
    reach: Option<Reach>,
}

impl StoredFile {
    /// The file at `path`, or those in the folder there and in its own folders.
    pub fn find(path: &Path) -> Result<Vec<Self>> {
        let mut paths = vec![path.to_owned()];
        for _ in 0..2 {
            let mut deeper = Vec::new();
            for path in paths {
                if !path.is_dir() {
                    deeper.push(path);
                    continue;
                }
                for entry in path.read_dir().with_context(|| format!("cannot read {}", path.display()))? {
                    let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
                    let is_vectors = path.extension().is_some_and(|end| end == "json");
                    deeper.extend(
                        (!name.as_encoded_bytes().starts_with(b".") && (is_vectors || path.is_dir()))
                            .then_some(path),
                    );
                }
            }
            paths = deeper;
        }
        paths.retain(|path| !path.is_dir());
        paths.sort();
        ensure!(
            !paths.is_empty(),
            "{} holds no vector file; `fairvec generate --out DIR` writes them",
            path.display()
        );
        paths.iter().map(|path| Self::open(path)).collect()
    }

    fn open(path: &Path) -> Result<Self> {
        let mut cursor = Cursor::open(path)?;
        let (mut format, mut op, mut scheme) = (None, None, None);
        let mut declared = Declared::default();
        while let Some(key) = cursor.key()? {
            match key.as_str() {
                "random" => declared.random = Some(cursor.value()?),
                "edges" => declared.edges = Some(cursor.value()?),
                "flags" => {
                    declared.flags = cursor.value::<HashMap<String, IgnoredAny>>()?.into_keys().collect()
                }
                "format" => match format.insert(cursor.value::<u32>()?) {
                    &mut VECTOR_FORMAT => {}
                    other => bail!(cursor.fail(format!(
                        "format {other} is unknown; this fairvec reads format {VECTOR_FORMAT}"
                    ))),
                },
                "op" => op = Some(cursor.value()?),
                "scheme" => scheme = Some(cursor.value()?),
                // A formatter that sorts keys leaves `vectors` last, too.
                "vectors" if op.is_some() && format.is_some() => break,
                "vectors" => while cursor.item::<IgnoredAny>()?.is_some() {},
                _ => cursor.value::<IgnoredAny>().map(drop)?,
            }
        }
        let op = op
            .filter(|_| format.is_some())
            .ok_or_else(|| cursor.fail("not a vector file: it needs `format` and `op`"))?;
        Ok(Self { path: path.to_owned(), op, scheme, declared })
    }

    /// The file's vectors. The first error names its line, and ends the iteration.
    pub fn vectors<'a>(&self, op: &'a Op) -> Result<impl Iterator<Item = Result<Vector>> + Send + use<'a>> {
        let mut cursor = Cursor::open(&self.path)?;
        while cursor.key()?.ok_or_else(|| cursor.fail("`vectors` is missing"))? != "vectors" {
            cursor.value::<IgnoredAny>()?;
        }
        let (mut cursor, mut edges) = (Some(cursor), HashMap::new());
        Ok(std::iter::from_fn(move || {
            let open = cursor.as_mut()?;
            let next = match open.item::<Line>() {
                Ok(Some(line)) => {
                    line.into_vector(op, &mut edges).map(Some).map_err(|cause| open.fail(cause))
                }
                Ok(None) => open.finish().map(|()| None),
                Err(error) => Err(error),
            };
            cursor.take_if(|_| !matches!(next, Ok(Some(_))));
            next.transpose()
        }))
    }
}

impl Line {
    fn into_vector(self, op: &Op, edges: &mut HashMap<String, Arc<Edge>>) -> Result<Vector, String> {
        if self.expected.is_some() == self.refuse {
            return Err("a vector has either `expected` or `\"refuse\":true`".to_owned());
        }
        let flag = self.flags.first().map_or(family::ORDINARY.name, String::as_str);
        let family = family::named(flag)?;
        let edge = (family != &family::ORDINARY).then(|| {
            let edge = Edge::new(family, &self.note, self.reach.unwrap_or(Reach::Typed));
            if edges.len() > 10_000 {
                edges.clear();
            }
            let known = edges.entry(self.note).or_insert_with(|| edge.clone());
            if *known == edge { known.clone() } else { edge }
        });
        let input = op.rule.arrange(self.input)?;
        // An answer that has been edited would blame a right verifier, or pass a wrong one.
        let vector =
            Vector::new(&op.rule, input, self.forged, edge).ok_or("the rule leaves this round undefined")?;
        let show = |answer: &Option<Value>| {
            answer.as_ref().map_or("a refusal".to_owned(), |answer| shortened(&answer.json(), 80))
        };
        if vector.expected != self.expected {
            return Err(format!(
                "the file expects {}, but the rule gives {}",
                show(&self.expected),
                show(&vector.expected)
            ));
        }
        Ok(vector)
    }
}
