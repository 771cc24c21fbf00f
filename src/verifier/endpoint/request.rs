//! From a vector's inputs to an HTTP request.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;
use ureq::http::Uri;

use super::Endpoint;
use crate::random::SeededRng;
use crate::rule::Rule;
use crate::value::Value;
use crate::verifier::stdin::StdinTemplate;
use crate::verifier::template::{Encoding, Template};
use crate::verifier::{Unsendable, require_all_inputs};

/// The scheme and the host, in which no input may stand.
static ORIGIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^https?://[^/?#{}]+([/?]|$)").expect("a valid pattern"));
static JSON: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"^\s*(\{\s*"|\[)"#).expect("a valid pattern"));
static FORM: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[\w.%\[\]-]+=\S*$").expect("a valid pattern"));

#[derive(Clone, Debug)]
pub struct Request {
    pub url: Uri,
    /// The content type and the content of a POST.
    pub body: Option<(&'static str, Vec<u8>)>,
}

#[derive(Clone, Debug)]
pub struct RequestTemplate {
    url: Template,
    body: Option<Body>,
}

#[derive(Clone, Debug)]
enum Body {
    Json(Template),
    Form(Template),
    Text(StdinTemplate),
}

impl RequestTemplate {
    pub fn parse(endpoint: &Endpoint, rule: &Rule) -> Result<Self> {
        ensure!(
            ORIGIN.is_match(endpoint.url()) && !endpoint.url().contains('#'),
            "`url` starts with http:// or https:// and a host, and has no #"
        );
        let in_url = |before: &str| if before.contains('?') { Encoding::Percent } else { Encoding::Path };
        let url = Template::parse(endpoint.url(), rule, in_url);
        let body = endpoint.body.as_deref().map(|text| match text {
            _ if JSON.is_match(text) => Body::Json(Template::parse(text, rule, in_json)),
            _ if FORM.is_match(text) => Body::Form(Template::parse(text, rule, |_| Encoding::Percent)),
            _ => Body::Text(StdinTemplate::parse(text, rule)),
        });
        let mut placed: Vec<_> = url.placeholders().collect();
        match &body {
            Some(Body::Json(template) | Body::Form(template)) => placed.extend(template.placeholders()),
            Some(Body::Text(template)) => placed.extend(template.placeholders()),
            None => {}
        }
        require_all_inputs(rule, |at| placed.iter().any(|placeholder| placeholder.at == at))?;
        let example = url.fill(&rule.ordinary_inputs(&mut SeededRng::new(&["example"])));
        ensure!(
            example.ok().is_none_or(|url| url.parse::<Uri>().is_ok()),
            "`url` is no URL; write a space as %20, and likewise other such characters"
        );
        Ok(Self { url, body })
    }

    /// The request for these inputs, or why they would not arrive as they are.
    pub fn request(&self, inputs: &[Value]) -> Result<Request, Unsendable> {
        let body = match &self.body {
            Some(Body::Json(json)) => Some(("application/json", json.fill(inputs)?.into_bytes())),
            Some(Body::Form(form)) => Some(("application/x-www-form-urlencoded", form.fill(inputs)?.into())),
            Some(Body::Text(text)) => Some(("text/plain; charset=utf-8", text.fill(inputs)?)),
            None => None,
        };
        let url = self.url.fill(inputs)?.parse().map_err(|_| "the text is too long for a URL")?;
        Ok(Request { url, body })
    }
}

/// The encoding of a place in JSON, which is inside a string after an odd number of quotes.
fn in_json(before: &str) -> Encoding {
    let quotes = before.replace(r"\\", "").replace(r#"\""#, "").matches('"').count();
    if quotes % 2 == 1 { Encoding::InJsonString } else { Encoding::Json }
}
