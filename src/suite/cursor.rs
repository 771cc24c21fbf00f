//! Reads a JSON document of any size as a stream, and knows the line that it is on.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::{DeserializeOwned, IgnoredAny};

/// The most bytes in one vector, or in one field of the header.
const MAX_VALUE_LEN: usize = 16 << 20;
/// The fewest bytes that are read at a time.
const CHUNK: u64 = 1 << 18;

/// Walks the top level of a JSON document, and hands each value below it to serde.
pub(super) struct Cursor {
    name: String,
    file: BufReader<File>,
    chunk: u64,
    /// Ends with a comma or with the file, so never inside a number, a keyword, an escape or a character.
    buffer: Vec<u8>,
    at: usize,
    /// The lines that have left the buffer.
    lines_before: usize,
    /// What the next key and the next item come after.
    openers: [u8; 2],
}

impl Cursor {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let mut file = BufReader::new(File::open(path).with_context(|| format!("cannot read {name}"))?);
        if file.fill_buf().with_context(|| format!("cannot read {name}"))?.starts_with("\u{feff}".as_bytes())
        {
            file.consume(3);
        }
        Ok(Self { name, file, chunk: CHUNK, buffer: Vec::new(), at: 0, lines_before: 0, openers: *b"{[" })
    }

    fn line(&self) -> usize {
        self.lines_before + self.buffer[..self.at].iter().filter(|&&byte| byte == b'\n').count()
    }

    pub fn fail(&self, cause: impl fmt::Display) -> anyhow::Error {
        anyhow!("{}, line {}: {cause}", self.name, self.line() + 1)
    }

    /// Reads more, and says whether there was any.
    fn refill(&mut self) -> Result<bool> {
        self.lines_before = self.line();
        self.buffer.drain(..std::mem::take(&mut self.at));
        ensure!(self.buffer.len() <= MAX_VALUE_LEN, self.fail("a value is larger than 16 MiB, the limit"));
        let kept = self.buffer.len();
        let read = self.file.by_ref().take(self.chunk.max(kept as u64)).read_to_end(&mut self.buffer);
        // To serde, the start of a token may be a mistake or another value, and not a sign to read on.
        read.and_then(|_| self.file.by_ref().take(MAX_VALUE_LEN as u64).read_until(b',', &mut self.buffer))
            .map_err(|error| self.fail(error))?;
        Ok(self.buffer.len() > kept)
    }

    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.buffer.get(self.at).copied() {
                Some(byte) if byte.is_ascii_whitespace() => self.at += 1,
                Some(byte) => return Ok(Some(byte)),
                None if self.refill()? => {}
                None => return Ok(None),
            }
        }
    }

    fn take(&mut self, wanted: u8) -> Result<bool> {
        let found = self.peek()? == Some(wanted);
        self.at += usize::from(found);
        Ok(found)
    }

    fn require(&mut self, wanted: u8) -> Result<()> {
        match (self.take(wanted)?, self.peek()?) {
            (true, _) => Ok(()),
            (_, None) => Err(self.fail("the file is cut short")),
            (_, Some(0 | 0xfe | 0xff)) => Err(self.fail("this is not UTF-8 text: save it as UTF-8")),
            _ => Err(self.fail(format!("expected `{}`", char::from(wanted)))),
        }
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        loop {
            let mut values = serde_json::Deserializer::from_slice(&self.buffer[self.at..]).into_iter::<T>();
            let (value, len) = (values.next(), values.byte_offset());
            match value {
                Some(Ok(value)) => {
                    self.at += len;
                    return Ok(value);
                }
                Some(Err(error)) if !error.is_eof() => {
                    let cause = error.to_string();
                    let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
                    bail!("{}, line {}: {cause}", self.name, self.line() + error.line().max(1));
                }
                _ if self.refill()? => {}
                _ => {
                    self.at = self.buffer.len();
                    return Err(self.fail("the file is cut short"));
                }
            }
        }
    }

    /// Moves to the next member of the object (0) or the list (1), and says whether there is one.
    fn advance(&mut self, level: usize, closer: u8) -> Result<bool> {
        let opener = std::mem::replace(&mut self.openers[level], b',');
        if opener != b',' {
            self.require(opener)?;
        }
        let more = !self.take(closer)?;
        if more && opener == b',' {
            self.require(b',')?;
        }
        Ok(more)
    }

    pub fn key(&mut self) -> Result<Option<String>> {
        let key = self.advance(0, b'}')?.then(|| self.value()).transpose()?;
        key.map(|key| self.require(b':').map(|()| key)).transpose()
    }

    pub fn item<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        self.advance(1, b']')?.then(|| self.value()).transpose()
    }

    pub fn finish(&mut self) -> Result<()> {
        while let Some(key) = self.key()? {
            ensure!(key != "vectors", self.fail("`vectors` is there twice"));
            self.value::<IgnoredAny>()?;
        }
        ensure!(self.peek()?.is_none(), self.fail("there is more after the end of the document"));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_read_may_end_at_any_byte() {
        let text = r#"{"format":-12.5e-1,
            "vectors":[1e+2,{"a":[-0.25E-3,true,null]},"é,😀\ud83d\ude00\",\\",70]}"#;
        let items = [json!(100.0), json!({"a": [-0.00025, true, null]}), json!("é,😀😀\",\\"), json!(70)];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        for chunk in 1..=text.len() as u64 {
            let open = || Cursor { chunk, ..Cursor::open(file.path()).unwrap() };
            let mut cursor = open();
            assert_eq!(cursor.key().unwrap().unwrap(), "format");
            assert_eq!(cursor.value::<Value>().unwrap(), json!(-1.25), "reads of {chunk}");
            assert_eq!(cursor.key().unwrap().unwrap(), "vectors");
            let read: Vec<Value> = std::iter::from_fn(|| cursor.item().unwrap()).collect();
            assert_eq!(read, items, "reads of {chunk}");
            cursor.finish().unwrap();

            // serde skips a value with other code than it reads one with.
            let mut cursor = open();
            while cursor.key().unwrap().is_some() {
                cursor.value::<IgnoredAny>().unwrap();
            }
        }
    }
}
