//! What a page gets when it asks for a URL: a local file, the network, or nothing.

use std::path::{Component, Path, PathBuf};

use fairvec_harness::StartError;
use percent_encoding::{percent_decode_str, utf8_percent_encode};

use super::Page;
use crate::verifier::template::RESERVED;

/// Where a local page seems to come from. As `file:` it could load no module, and on plain HTTP at any other
/// name it would lack WebCrypto. No request for it leaves the browser.
const LOCAL_ORIGIN: &str = "http://fairvec.localhost/";

pub(super) fn is_url(place: &str) -> bool {
    place.starts_with("http://") || place.starts_with("https://")
}

/// A path, and the query or fragment after it.
pub(super) fn split_file(place: &str) -> (&str, &str) {
    place.split_at(place.find(['?', '#']).unwrap_or(place.len()))
}

pub(super) enum Source {
    /// A content type and the content.
    File(String, Vec<u8>),
    Missing,
    Network,
    Blocked,
}

#[derive(Clone)]
pub(super) struct Site {
    /// The page's own URL.
    pub url: String,
    /// Starts of URLs, each with its file or folder. The first that has a file serves it.
    mounts: Vec<(String, PathBuf)>,
    is_confined: bool,
}

impl Site {
    pub fn new(page: &Page, dir: &Path) -> Result<Self, StartError> {
        let existing = |path: &Path| {
            let cannot = |error| StartError(format!("cannot read {}: {error}", path.display()));
            dir.join(path).canonicalize().map_err(cannot)
        };
        let mut site =
            Self { url: page.place().to_owned(), mounts: Vec::new(), is_confined: page.is_confined };
        for (url, path) in page.map.iter().filter_map(|entry| entry.rsplit_once('=')) {
            site.mounts.push((url.to_owned(), existing(path.as_ref())?));
        }
        if let Some(file) = page.file() {
            let (file, project) = (existing(&file)?, existing(".".as_ref())?);
            let folder = file.parent().unwrap_or(&file);
            let root = if file.starts_with(&project) { &project } else { folder };
            let parts = file.strip_prefix(root).unwrap_or(&file).iter();
            let parts: Vec<String> = parts
                .map(|part| utf8_percent_encode(&part.to_string_lossy(), RESERVED).to_string())
                .collect();
            site.url = format!("{LOCAL_ORIGIN}{}{}", parts.join("/"), split_file(page.place()).1);
            // The page may be in a folder whose name starts with a dot, which is otherwise closed.
            let own = site.url[..LOCAL_ORIGIN.len()].to_owned() + &parts[..parts.len() - 1].join("/");
            site.mounts.push((own, folder.to_owned()));
            // A bundler's output names its files from its own folder, as /assets/main.js.
            site.mounts.extend([root, folder].map(|folder| (LOCAL_ORIGIN.to_owned(), folder.to_owned())));
        }
        Ok(site)
    }

    /// `kind` is what the browser wants it for, such as `Script` or `Fetch`.
    pub fn source(&self, url: &str, kind: &str) -> Source {
        // A page that was built to be served under /NAME/, as on GitHub Pages, starts each path with that.
        let unbased = url.strip_prefix(LOCAL_ORIGIN).and_then(|path| path.split_once('/'));
        let unbased = unbased.map(|(_, rest)| format!("{LOCAL_ORIGIN}{rest}"));
        let mut files = [Some(url), unbased.as_deref()].into_iter().flatten().flat_map(|url| {
            let in_mount = |(start, path): &(String, PathBuf)| {
                file_at(path, schemeless(url).strip_prefix(schemeless(start))?)
            };
            self.mounts.iter().filter_map(in_mount)
        });
        if let Some((content, file)) = files.find_map(|file| Some((std::fs::read(&file).ok()?, file))) {
            return Source::File(content_type(&file, &content), content);
        }
        let is_own = url.split('/').take(3).eq(self.url.split('/').take(3));
        match kind {
            _ if url.starts_with(LOCAL_ORIGIN) => Source::Missing,
            // They never change a result, and would slow each load.
            "Image" | "Media" | "Font" | "Ping" => Source::Blocked,
            "Script" | "Stylesheet" => Source::Network,
            _ if self.is_confined && !is_own => Source::Blocked,
            _ => Source::Network,
        }
    }
}

/// A page may name a script as `//host/path`, and then the scheme is not the one that its author sees.
fn schemeless(url: &str) -> &str {
    url.split_once("//").map_or(url, |(_, rest)| rest)
}

/// The file for the rest of a URL. Nothing outside the mount is served, and no hidden file such as `.env`.
fn file_at(mount: &Path, rest: &str) -> Option<PathBuf> {
    let rest = percent_decode_str(split_file(rest).0.trim_start_matches('/')).decode_utf8().ok()?;
    let is_open = |part| matches!(part, Component::Normal(name) if !name.to_string_lossy().starts_with('.'));
    let path = if rest.is_empty() { mount.to_owned() } else { mount.join(&*rest) };
    Path::new(&*rest)
        .components()
        .all(is_open)
        .then(|| if path.is_dir() { path.join("index.html") } else { path })
}

fn content_type(file: &Path, content: &[u8]) -> String {
    let kind = match file.extension().and_then(|end| end.to_str()).unwrap_or_default() {
        "wasm" => return "application/wasm".to_owned(),
        "html" | "htm" => "text/html",
        "js" | "mjs" | "cjs" => "text/javascript",
        "css" => "text/css",
        "json" => "application/json",
        _ => "text/plain",
    };
    format!("{kind}{}", if str::from_utf8(content).is_ok() { "; charset=utf-8" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_gets_no_hidden_file_and_none_outside_its_folder() {
        let file = |rest| file_at(Path::new("site"), rest);
        assert_eq!(file("lib/a%20b.js?v=2"), Some(Path::new("site").join("lib/a b.js")));
        for closed in [".env", "lib/.git/config", "..%2Fsecret", "%2Fsecret"] {
            assert_eq!(file(closed), None, "{closed}");
        }
    }
}
