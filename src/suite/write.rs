//! Writes vector files, and the manifest of their digests.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

use super::{Recipe, VECTOR_FORMAT};
use crate::document::{MAX_DOCUMENT_LEN, read_text};
use crate::files::replace_file;
use crate::scheme::{Op, Origin};
use crate::vector::json::{ANY_ORDER, FORGED, MAY_REFUSE, write_ascii};
use crate::vector::{Vector, family};

/// The manifest of a folder of vectors, which `sha256sum --check` reads.
const MANIFEST: &str = "SHA256SUMS";

/// How many parts of ordinary vectors are in memory at once.
const PARTS_AT_ONCE: u64 = 16;

fn file_name(op: &Op) -> String {
    format!("{}.json", op.name)
}

/// The files that [`write_dir`] writes.
pub fn written_files(ops: &[&Op], dir: &Path) -> Vec<PathBuf> {
    ops.iter().map(|op| dir.join(file_name(op))).chain([dir.join(MANIFEST)]).collect()
}

/// Writes a file for each op, and the manifest. Returns how many vectors that was.
pub fn write_dir(ops: &[&Op], recipe: &Recipe, dir: &Path, progress: &(dyn Fn(u64) + Sync)) -> Result<u64> {
    let (manifest, mut total) = (dir.join(MANIFEST), 0);
    for op in ops {
        let name = file_name(op);
        let (count, digest) = replace_file(&dir.join(&name), |file| write_op(op, recipe, file, progress))?;
        total += count;
        // Whatever else is listed stays, and the list is true after each file, whenever the run ends.
        let earlier = if manifest.exists() { read_text(&manifest, MAX_DOCUMENT_LEN)? } else { String::new() };
        let entry = format!("{digest}  {name}");
        let mut lines: Vec<&str> = earlier.lines().filter(|line| line.get(66..) != Some(&name)).collect();
        lines.push(&entry);
        lines.sort_by_key(|line| line.get(66..));
        replace_file(&manifest, |file| Ok(writeln!(file, "{}", lines.join("\n"))?))?;
    }
    Ok(total)
}

fn header(op: &Op, recipe: &Recipe, edges: &[Vector]) -> Vec<u8> {
    let mut flags = Map::new();
    let is_used = |flag| edges.iter().any(|vector| vector.flags(op).any(|used| used == flag));
    for family in family::ALL.iter().filter(|family| **family == &family::ORDINARY || is_used(family.name)) {
        flags.insert(family.name.into(), format!("{} (clause {}).", family.about, family.clause).into());
    }
    for (flag, about) in [
        (
            MAY_REFUSE,
            "A verifier may refuse this input, which counts as skipped. A wrong answer diverges (clause 1.1).",
        ),
        (
            FORGED,
            "Where a hash comes out as `real`, use `digest`. If you cannot, skip this vector (clause 7.5).",
        ),
        (ANY_ORDER, "The order of the list is no part of the result: sort yours to compare (clause 5.5)."),
    ] {
        flags.extend(is_used(flag).then(|| (flag.into(), about.into())));
    }
    let inputs: Vec<_> = op.rule.params.iter().map(|param| &param.name).collect();
    let mut fields =
        vec![("format", json!(VECTOR_FORMAT)), ("op", json!(op.name)), ("inputs", json!(inputs))];
    fields.extend([("seed", json!(recipe.seed)), ("random", json!(recipe.random))]);
    fields.extend([("edges", json!(edges.len())), ("flags", flags.into())]);
    if let Origin::File(text) = &op.origin {
        fields.push(("scheme", json!(text)));
    }

    let mut out = b"{\n".to_vec();
    for (key, value) in fields {
        out.extend(format!("\"{key}\":").bytes());
        write_ascii(&mut out, &value);
        out.extend(b",\n");
    }
    out.extend(b"\"vectors\":[");
    out
}

/// Each vector after a comma and a newline, and how many there are.
fn lines(op: &Op, vectors: impl Iterator<Item = Vector>) -> (Vec<u8>, u64) {
    let (mut out, mut scratch, mut count) = (Vec::with_capacity(1 << 18), Vec::new(), 0);
    for vector in vectors {
        out.extend_from_slice(b",\n");
        vector.write_line(op, &mut scratch, &mut out);
        count += 1;
    }
    (out, count)
}

fn write_op(
    op: &Op,
    recipe: &Recipe,
    file: &mut (impl Write + Send),
    progress: &(dyn Fn(u64) + Sync),
) -> Result<(u64, String)> {
    let edges = recipe.edges(op).vectors;
    let header = header(op, recipe, &edges);
    let (sender, receiver) = mpsc::sync_channel::<Vec<(Vec<u8>, u64)>>(1);
    std::thread::scope(|scope| {
        let writer = scope.spawn(move || -> std::io::Result<_> {
            let (mut digest, mut total) = (Sha256::new(), 0);
            let mut write = |bytes: &[u8]| file.write_all(bytes).map(|()| digest.update(bytes));
            write(&header)?;
            for (text, count) in receiver.into_iter().flatten().filter(|(_, count)| *count > 0) {
                // The first vector has no comma before it.
                write(&text[usize::from(total == 0)..])?;
                total += count;
                progress(count);
            }
            write(b"\n]}\n")?;
            Ok((total, hex::encode(digest.finalize())))
        });
        let parts = recipe.parts();
        let batches = parts.clone().step_by(PARTS_AT_ONCE.try_into()?).map(|first| {
            let batch = first..parts.end.min(first + PARTS_AT_ONCE);
            batch.into_par_iter().map(|number| lines(op, recipe.part(op, number))).collect()
        });
        for batch in [vec![lines(op, edges.into_iter())]].into_iter().chain(batches) {
            if fairvec_harness::interrupted() || sender.send(batch).is_err() {
                break;
            }
        }
        drop(sender);
        let written = writer.join().ok().context("the writing thread failed")??;
        if fairvec_harness::interrupted() {
            bail!("interrupted");
        }
        Ok(written)
    })
}
