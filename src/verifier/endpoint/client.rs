//! Asks an endpoint, and tells a fault of the verifier from trouble with its server.
//!
//! A failure counts against a vector only if it comes again just after an ordinary round was answered.

use std::time::Duration;

use fairvec_harness::{Reply, StartError, interrupted};

use super::Endpoint;
use super::request::{Request, RequestTemplate};
use super::transport::{Answer, Failure, Transport};
use crate::random::SeededRng;
use crate::rule::Rule;
use crate::text::shortened;

/// How often one request is sent to a server that is busy.
const TRIES: u32 = 4;
/// The first wait for a busy server that names none. It doubles each time.
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// How often a failure must come again to be the vector's doing. A silence is slow, and must do so once.
const CONFIRMATIONS: usize = 3;
/// Hangs after which nothing more is asked, since each may tie up the server.
const MAX_HANGS: u32 = 2;

type Outcome = Result<Answer, Failure>;

pub struct Client {
    transport: Transport,
    timeout: Duration,
    hangs: u32,
    /// Why nothing more is asked.
    given_up: Option<String>,
}

impl Client {
    pub fn new(endpoint: &Endpoint, timeout: Duration) -> Result<Self, StartError> {
        Ok(Self { transport: Transport::new(endpoint, timeout)?, timeout, hangs: 0, given_up: None })
    }

    /// Sends a request that `template` made for `rule`, and gives the reply to `on_reply`.
    pub(in crate::verifier) fn ask(
        &mut self,
        request: &Request,
        template: &RequestTemplate,
        rule: &Rule,
        on_reply: impl FnOnce(Reply<'_>),
    ) {
        let ordinary = || template.request(&rule.ordinary_inputs(&mut SeededRng::new(&["example"]))).ok();
        match self.given_up.clone().map_or_else(|| self.settled(request, ordinary), Err) {
            Ok(Ok(answer)) if answer.status.is_success() => on_reply(Reply::Result(&answer.text)),
            Ok(failed) => on_reply(self.blame(&failed)),
            Err(why) => on_reply(Reply::Unasked(self.given_up.insert(why).clone())),
        }
    }

    /// The outcome that is due to the request itself, or what is wrong with the server.
    fn settled(
        &mut self,
        request: &Request,
        ordinary: impl Fn() -> Option<Request>,
    ) -> Result<Outcome, String> {
        let is_success = |outcome: &Outcome| outcome.as_ref().is_ok_and(|it| it.status.is_success());
        let mut outcome = self.when_free(request)?;
        let confirmations = match &outcome {
            Err(Failure::Silence) => 1,
            Ok(answer) if answer.status.is_client_error() => 1,
            _ => CONFIRMATIONS,
        };
        for _ in 0..confirmations {
            if is_success(&outcome) {
                break;
            }
            let control = self.when_free(&ordinary().ok_or("no ordinary round can be sent")?)?;
            if !is_success(&control) {
                return Err(format!(
                    "the endpoint does not answer an ordinary round: {}",
                    self.describe(&control)
                ));
            }
            outcome = self.when_free(request)?;
        }
        Ok(outcome)
    }

    /// Sends a request, and again after a wait for as long as the server says that it is busy.
    fn when_free(&mut self, request: &Request) -> Result<Outcome, String> {
        let mut tries = 0;
        while !interrupted() {
            let answer = match self.transport.exchange(request) {
                Ok(answer) if is_busy(&answer) => answer,
                Err(Failure::Redirect(why)) => return Err(why),
                outcome => return Ok(outcome),
            };
            let wait = answer.retry_after.unwrap_or(FIRST_WAIT * (1 << tries));
            tries += 1;
            if tries == TRIES || wait > LONGEST_WAIT {
                return Err(format!("the server is down or overloaded (HTTP {})", answer.status));
            }
            self.transport.pause(wait);
        }
        Err("the run was interrupted".to_owned())
    }

    fn blame(&mut self, outcome: &Outcome) -> Reply<'static> {
        let how = self.describe(outcome);
        match outcome {
            // A firewall or a limit on size stopped the request before the verifier saw it.
            Ok(answer) if matches!(answer.status.as_u16(), 401 | 403 | 406 | 413 | 414 | 431) => {
                Reply::Skip(format!("the server turns the request away (HTTP {})", answer.status))
            }
            Ok(_) => Reply::Refusal(how),
            Err(Failure::Silence) => {
                self.hangs += 1;
                if self.hangs == MAX_HANGS {
                    self.given_up = Some("the endpoint fell silent too often".to_owned());
                }
                Reply::Hang(how)
            }
            Err(_) => Reply::Crash("the server drops the connection on this request alone".to_owned()),
        }
    }

    fn describe(&self, outcome: &Outcome) -> String {
        match outcome {
            Ok(answer) => format!("HTTP {} {}", answer.status, shortened(answer.text.trim(), 200)),
            Err(Failure::Silence) => format!("gave no reply for {:.1?}", self.timeout),
            Err(Failure::Broken(why) | Failure::Redirect(why)) => why.clone(),
        }
    }
}

/// Whether a status, a gateway's or a CDN's among them, says to come back later.
fn is_busy(Answer { status, retry_after, .. }: &Answer) -> bool {
    matches!(status.as_u16(), 408 | 425 | 429 | 502..=504 | 507..)
        || !status.is_success() && retry_after.is_some()
}
