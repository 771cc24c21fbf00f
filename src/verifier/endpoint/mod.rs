//! A verifier behind a URL.

mod client;
mod request;
mod transport;

use anyhow::{Result, ensure};
use serde::Serialize;

pub use client::Client;
pub(super) use request::RequestTemplate;

use crate::secrets;

const HEADING: &str = "An endpoint";

/// A verifier behind a URL, as the user gives it.
#[derive(clap::Args, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Endpoint {
    /// The URL of an endpoint, with placeholders such as {server_seed}
    #[arg(long, value_name = "TEMPLATE", help_heading = HEADING)]
    pub url: Option<String>,
    /// What is posted to it: JSON, a form or plain text, with placeholders
    #[arg(long, value_name = "TEMPLATE", allow_hyphen_values = true, help_heading = HEADING)]
    pub body: Option<String>,
    /// A header to send, in which ${NAME} stands for an environment variable
    #[arg(long, value_name = "NAME: VALUE", help_heading = HEADING)]
    pub header: Vec<String>,
    /// The most requests in a second [default: 10, and no limit on this machine]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    pub rate: Option<f64>,
}

impl Endpoint {
    /// Whether the options name an endpoint. It is an error if they do so only in part.
    pub(super) fn is_given(&self) -> Result<bool> {
        let is_given = self.url.is_some();
        ensure!(is_given || *self == Self::default(), "`body`, `header` and `rate` go with `url`");
        ensure!(self.rate.is_none_or(|rate| rate >= 0.01), "`rate` is 0.01 or more");
        ensure!(
            self.header.iter().all(|line| transport::split_header(line).is_some()),
            "a header is written 'Name: value', on one line"
        );
        Ok(is_given)
    }

    pub(super) fn url(&self) -> &str {
        self.url.as_deref().unwrap_or_default()
    }

    /// A copy that may be shown.
    pub(super) fn without_secrets(&self) -> Self {
        let masked = |template: &Option<String>| template.as_deref().map(secrets::masked_template);
        // A header that takes its secret from the environment is shown whole, so that a run can be repeated.
        let header = |line: &String| match transport::ENDS_IN_VARIABLE.is_match(line) {
            true => line.clone(),
            false => secrets::masked_template(line),
        };
        let header = self.header.iter().map(header).collect();
        // The secrets of a form are found as those of a query are.
        let body =
            self.body.as_ref().map(|body| secrets::masked_template(&format!("?{body}"))[1..].to_owned());
        Self { url: masked(&self.url), body, header, rate: self.rate }
    }

    /// The texts besides the URL that may hold secrets.
    pub(super) fn templates(&self) -> Vec<String> {
        self.header.iter().cloned().chain(self.body.iter().map(|body| format!("?{body}"))).collect()
    }
}
