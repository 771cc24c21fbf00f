//! A verifier that is a web page, in a real browser.
//!
//! A [`Form`] turns a vector into a round. The [`Driver`] hands rounds to the scripts in `script/`, which run
//! inside the page, through a tab of the one browser that all checks share.

mod browser;
mod devtools;
mod driver;
mod form;
mod reply;
mod site;
mod tab;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

pub use driver::Driver;
pub(super) use form::Form;
pub use form::Round;

use crate::secrets;

const HEADING: &str = "A page";

/// A web page and how to use it, as the user gives them.
#[derive(clap::Args, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// A web page, to be opened in a browser
    #[arg(long, value_name = "FILE|URL", help_heading = HEADING)]
    pub page: Option<String>,
    /// What to click once when it has loaded, such as a game's tab
    #[arg(long, value_name = "SELECTOR", help_heading = HEADING)]
    pub choose: Vec<String>,
    /// A field and its text, such as '#seed={server_seed}' or '#game=dice'
    #[arg(long, value_name = "SELECTOR=TEXT", help_heading = HEADING)]
    pub fill: Vec<String>,
    /// What to click when the fields are filled, unless the page answers as one types
    #[arg(long, value_name = "SELECTOR", help_heading = HEADING)]
    pub click: Option<String>,
    /// Where the page shows its result
    #[arg(long, value_name = "SELECTOR", help_heading = HEADING)]
    pub read: Option<String>,
    /// A function of a page that has no form, such as 'dice(server_seed, client_seed, nonce)'
    #[arg(long, value_name = "CALL", help_heading = HEADING)]
    pub call: Option<String>,
    /// A local file or folder to serve in place of a URL that the page loads
    #[arg(long, value_name = "URL=PATH", help_heading = HEADING)]
    pub map: Vec<String>,
    /// The browser [default: $FAIRVEC_BROWSER, or else the Chromium, Chrome or Edge that is installed]
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    pub browser: Option<String>,
    /// Whether other hosts may give the page only scripts and styles, as while `init` tries it.
    #[arg(skip)]
    #[serde(skip)]
    pub is_confined: bool,
}

impl Page {
    /// Whether the options name a page. It is an error if they do so only in part.
    pub(super) fn is_given(&self) -> Result<bool> {
        let is_given = self.page.is_some();
        ensure!(
            is_given || *self == Self::default(),
            "`choose`, `fill`, `click`, `read`, `call`, `map` and `browser` go with `page`"
        );
        ensure!(self.map.iter().all(|entry| entry.contains('=')), "`map` is written URL=PATH");
        Ok(is_given)
    }

    pub(super) fn place(&self) -> &str {
        self.page.as_deref().unwrap_or_default()
    }

    /// Whether a path or URL is that of a page.
    pub fn is_at(place: &str) -> bool {
        let extension = Path::new(site::split_file(place).0).extension();
        site::is_url(place) || extension.is_some_and(|end| end == "html" || end == "htm")
    }

    /// Its file, unless it is on a server.
    pub fn file(&self) -> Option<PathBuf> {
        (!site::is_url(self.place())).then(|| site::split_file(self.place()).0.into())
    }

    /// A copy that may be shown.
    pub(super) fn without_secrets(&self) -> Self {
        Self { page: self.page.as_deref().map(secrets::masked_template), ..self.clone() }
    }

    /// Its name in reports, with what tells its games apart.
    pub(super) fn label(&self) -> String {
        let fixed = self.fill.iter().filter(|entry| !entry.contains('{')).map(String::as_str);
        let function = self.call.iter().filter_map(|call| call.split('(').next());
        let parts: Vec<&str> = self.choose.iter().map(String::as_str).chain(fixed).chain(function).collect();
        let place = secrets::masked_template(self.place());
        if parts.is_empty() { place } else { format!("{place} ({})", parts.join(", ")) }
    }
}
