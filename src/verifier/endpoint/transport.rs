//! One HTTP exchange with an endpoint: its headers, its pace and its redirects.

use std::net::IpAddr;
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use fairvec_harness::{MAX_REPLY_BYTES, StartError, interrupted};
use regex::Regex;
use ureq::Agent;
use ureq::http::header::{CONTENT_TYPE, LOCATION, RETRY_AFTER};
use ureq::http::{self, HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri};

use super::Endpoint;
use super::request::Request;
use crate::secrets;

/// The most requests in a second to another machine, unless the user says otherwise.
const GENTLE_RATE: f64 = 10.0;
const MAX_REDIRECTS: usize = 5;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{(\w+)\}").expect("a valid pattern"));
/// A header whose value is one variable, perhaps after a word such as `Bearer` or `session=`.
pub(super) static ENDS_IN_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[\w-]+:\s*(\w+[ =])?\$\{\w+\}$").expect("a valid pattern"));

pub(super) struct Answer {
    pub status: StatusCode,
    pub text: String,
    pub retry_after: Option<Duration>,
}

pub(super) enum Failure {
    /// The server took the request, and did not answer in time.
    Silence,
    /// The connection could not be made, or was dropped.
    Broken(String),
    /// The answer was a redirect that is not followed.
    Redirect(String),
}

pub(super) struct Transport {
    agent: Agent,
    headers: HeaderMap,
    interval: Duration,
    next_turn: Instant,
}

impl Transport {
    pub fn new(endpoint: &Endpoint, timeout: Duration) -> Result<Self, StartError> {
        // This fails only when a provider is in place already.
        #[expect(deprecated, reason = "ring lacks post-quantum TLS, but is small and builds on every target")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let is_local = is_on_this_machine(endpoint.url());
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(timeout))
            .user_agent(concat!("fairvec/", env!("CARGO_PKG_VERSION")));
        let config = if is_local { config.proxy(None) } else { config };
        let rate = endpoint.rate.unwrap_or(if is_local { f64::INFINITY } else { GENTLE_RATE });
        Ok(Self {
            agent: config.build().into(),
            headers: endpoint.header.iter().map(|line| header(line)).collect::<Result<_, _>>()?,
            interval: Duration::from_secs_f64(rate.recip()),
            next_turn: Instant::now(),
        })
    }

    /// Holds back the next request.
    pub fn pause(&mut self, wait: Duration) {
        self.next_turn = self.next_turn.max(Instant::now() + wait);
    }

    /// Sends a request, and follows redirects as long as they stay on its host.
    pub fn exchange(&mut self, request: &Request) -> Result<Answer, Failure> {
        let mut request = request.clone();
        for _ in 0..=MAX_REDIRECTS {
            let (head, text) = self.send(&request).map_err(|error| match error {
                ureq::Error::Timeout(_) => Failure::Silence,
                other => Failure::Broken(other.to_string()),
            })?;
            let value_of = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
            let Some(location) = value_of(LOCATION).filter(|_| head.status.is_redirection()) else {
                let retry_after = value_of(RETRY_AFTER).and_then(retry_delay);
                return Ok(Answer { status: head.status, text, retry_after });
            };
            let elsewhere = || format!("it redirects to another host, {location}, which is not followed");
            request.url =
                on_same_host(&request.url, location).ok_or_else(|| Failure::Redirect(elsewhere()))?;
            request.body.take_if(|_| !matches!(head.status.as_u16(), 307 | 308));
        }
        Err(Failure::Redirect("it redirects without end".to_owned()))
    }

    fn send(&mut self, request: &Request) -> Result<(http::response::Parts, String), ureq::Error> {
        while let Some(wait) =
            self.next_turn.checked_duration_since(Instant::now()).filter(|_| !interrupted())
        {
            std::thread::sleep(wait.min(Duration::from_millis(50)));
        }
        self.pause(self.interval);
        let mut head = http::Request::new(());
        (*head.uri_mut(), *head.headers_mut()) = (request.url.clone(), self.headers.clone());
        let response = match &request.body {
            Some((kind, content)) => {
                *head.method_mut() = Method::POST;
                head.headers_mut().entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(kind));
                self.agent.run(head.map(|()| &content[..]))?
            }
            None => self.agent.run(head)?,
        };
        let (head, mut body) = response.into_parts();
        let bytes = body.with_config().limit(MAX_REPLY_BYTES as u64).read_to_vec()?;
        Ok((head, String::from_utf8_lossy(&bytes).into_owned()))
    }
}

/// The name of a header, and its value as it was written.
pub(super) fn split_header(line: &str) -> Option<(HeaderName, &str)> {
    let (name, value) = line.split_once(':').filter(|_| !line.contains(char::is_control))?;
    Some((name.parse().ok()?, value.trim()))
}

/// A header with its variables filled in. Their values are kept out of reports from then on.
fn header(line: &str) -> Result<(HeaderName, HeaderValue), StartError> {
    let (name, template) = split_header(line).ok_or_else(|| StartError("a header has no name".to_owned()))?;
    let (mut text, mut from) = (String::new(), 0);
    for found in VARIABLE.captures_iter(template) {
        let unset = || StartError(format!("the header {name} needs the environment variable {}", &found[1]));
        let value = std::env::var(&found[1]).ok().filter(|value| !value.is_empty()).ok_or_else(unset)?;
        secrets::learn_value(&value);
        text.extend([&template[from..found.get_match().start()], &value]);
        from = found.get_match().end();
    }
    let value = HeaderValue::from_bytes((text + &template[from..]).as_bytes())
        .map_err(|_| StartError(format!("a variable of the header {name} has a line break or the like")))?;
    Ok((name, value))
}

fn is_on_this_machine(url: &str) -> bool {
    let origin = url.split('{').next().and_then(|start| start.parse::<Uri>().ok());
    origin.as_ref().and_then(Uri::host).is_some_and(|host| {
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|it: IpAddr| it.is_loopback())
    })
}

/// Where a redirect leads, if that is the same server, or the same host under HTTPS.
fn on_same_host(from: &Uri, location: &str) -> Option<Uri> {
    let (scheme, host) = (from.scheme_str()?, from.authority()?);
    let folder = from.path().trim_end_matches(|c| c != '/');
    let absolute = match location {
        _ if location.split(['/', '?']).next()?.contains(':') => location.to_owned(),
        _ if location.starts_with("//") => format!("{scheme}:{location}"),
        _ if location.starts_with('/') => format!("{scheme}://{host}{location}"),
        _ if location.starts_with('?') => format!("{scheme}://{host}{}{location}", from.path()),
        _ => format!("{scheme}://{host}{folder}{location}"),
    };
    let to: Uri = absolute.parse().ok()?;
    (to.authority() == Some(host) && [scheme, "https"].contains(&to.scheme_str()?)).then_some(to)
}

/// The wait that a `Retry-After` asks for, in seconds or until a date.
fn retry_delay(value: &str) -> Option<Duration> {
    let until =
        || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    value.trim().parse().ok().map(Duration::from_secs).or_else(until)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_is_followed_only_on_the_same_host() {
        let from = Uri::from_static("http://a.test/api/verify?x=1");
        let followed = |location| on_same_host(&from, location).map(|to| to.to_string());
        assert_eq!(followed("/v2?x=a:b").as_deref(), Some("http://a.test/v2?x=a:b"));
        assert_eq!(followed("check?x=1").as_deref(), Some("http://a.test/api/check?x=1"));
        assert_eq!(followed("https://a.test/api").as_deref(), Some("https://a.test/api"));
        for elsewhere in ["//b.test/", "http://b.test/", "http://a.test:81/", "http://a.test@b.test/"] {
            assert_eq!(followed(elsewhere), None, "{elsewhere}");
        }
        assert_eq!(on_same_host(&Uri::from_static("https://a.test/"), "http://a.test/"), None);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(retry_delay("120"), Some(Duration::from_secs(120)));
        assert_eq!(retry_delay("Fri, 31 Dec 1999 23:59:59 GMT"), Some(Duration::ZERO));
        assert!(retry_delay("Fri, 31 Dec 9999 23:59:59 GMT") > Some(Duration::from_secs(1 << 30)));
        assert_eq!(retry_delay("soon"), None);
    }

    #[test]
    fn only_this_machine_is_asked_without_a_limit() {
        assert!(is_on_this_machine("http://127.0.0.1:80/{nonce}") && is_on_this_machine("http://[::1]/"));
        assert!(!is_on_this_machine("http://localhost.a.test/?seed={server_seed}"));
    }
}
