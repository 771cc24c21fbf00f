//! Plays rounds in a page, and gets it going again after a hang, a crash or a navigation.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fairvec_harness::{Limits, StartError};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::browser::Browser;
use super::devtools::Trouble;
use super::site::Site;
use super::tab::{Event, Tab};
use super::{Page, Round};

/// After this many hangs, or this many breakdowns of any kind, nothing more is asked.
const MAX_HANGS: u32 = 2;
const MAX_BREAKDOWNS: u32 = 12;

/// What came of a round. `script/round.js` writes it.
#[derive(Deserialize, Clone, Debug)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Seen(Seen),
    /// A field has no room for an input.
    Skip(String),
    /// The page cannot be used, for a reason that is no round's fault.
    Lost(String),
    Hang(String),
    Crash(String),
    /// The text may be an earlier round's, so the round is to be played on a page that is loaded anew.
    Again,
}

/// What a player would have seen. Each text is empty if there was none.
#[derive(Deserialize, Clone, Debug)]
#[serde(rename_all = "camelCase")]
pub struct Seen {
    pub text: String,
    /// Whether the round wrote the text. If not, the page has shown it since before the round's last input.
    pub is_written: bool,
    /// An alert, an uncaught error, or a field's own message.
    pub complaint: String,
    /// Why a request of the round failed.
    pub outage: String,
    /// The scripts that the page could not load.
    pub missing: String,
}

pub struct Driver {
    /// `None` after a breakdown, until the next round.
    tab: Option<Tab>,
    browser: Arc<Browser>,
    page: Page,
    dir: PathBuf,
    site: Site,
    limits: Limits,
    needs_reload: bool,
    /// What the script has learnt of how long the page takes. It is kept here to outlast a reload.
    pace: Json,
    hangs: u32,
    breakdowns: u32,
    /// Why nothing more is asked.
    given_up: Option<String>,
    /// The scripts that were missing when the page last gave an answer, and that it therefore does not need.
    pub(super) unneeded: String,
    pub(super) is_slow: bool,
}

impl Driver {
    /// Opens a page whose paths are relative to `dir`.
    pub fn open(page: &Page, dir: &Path, limits: Limits) -> Result<Self, StartError> {
        let dir = Path::new(".").join(dir);
        let mut driver = Self {
            site: Site::new(page, &dir)?,
            browser: Browser::shared(page.browser.as_deref(), &dir)?,
            tab: None,
            page: page.clone(),
            dir,
            limits,
            needs_reload: false,
            pace: json!({}),
            hangs: 0,
            breakdowns: 0,
            given_up: None,
            unneeded: String::new(),
            is_slow: false,
        };
        driver.ready().map_err(|trouble| StartError(trouble.to_string()))?;
        Ok(driver)
    }

    pub fn is_slow(&self) -> bool {
        self.is_slow || self.pace["usesServer"] == true
    }

    /// Starts over, with the page loaded anew and no breakdown counted.
    pub fn reset(&mut self) {
        (self.needs_reload, self.hangs, self.breakdowns, self.given_up) = (true, 0, 0, None);
    }

    /// Plays a round, and then gives what a function of `script/scout.js` finds in the page.
    pub fn scout<T: DeserializeOwned>(&mut self, round: Round, function: &str) -> Result<T, StartError> {
        if let [Outcome::Lost(why) | Outcome::Hang(why) | Outcome::Crash(why)] = &self.play(&[round])[..] {
            return Err(StartError(why.clone()));
        }
        let found = self.tab.as_mut().map_or(Err(Trouble::Crash), |tab| tab.call(function));
        serde_json::from_value(found.map_err(|trouble| StartError(trouble.to_string()))?)
            .map_err(|error| StartError(format!("the page could not be read: {error}")))
    }

    /// The outcome of each round, which is never [`Outcome::Again`].
    pub(super) fn play(&mut self, rounds: &[Round]) -> Vec<Outcome> {
        let (mut outcomes, mut crashed_at) = (Vec::new(), None);
        while outcomes.len() < rounds.len() {
            if let Some(why) = &self.given_up {
                outcomes.resize(rounds.len(), Outcome::Lost(why.clone()));
            } else if let Err(trouble) = self.ready() {
                self.given_up = Some(trouble.to_string());
            } else if let Err(trouble) = self.play_some(rounds, &mut outcomes) {
                let outcome = match trouble {
                    // The system may have killed the tab, so only a second crash is the round's doing.
                    Trouble::Crash if crashed_at.replace(outcomes.len()) != Some(outcomes.len()) => {
                        self.tab = None;
                        continue;
                    }
                    Trouble::Silence => {
                        Outcome::Hang(format!("the page froze for {:.1?}", self.limits.timeout))
                    }
                    Trouble::Crash => Outcome::Crash(trouble.to_string()),
                    Trouble::Failed(why) => Outcome::Lost(why),
                };
                self.break_down(&outcome);
                outcomes.push(outcome);
            }
        }
        outcomes
    }

    fn ready(&mut self) -> Result<(), Trouble> {
        match (&mut self.tab, std::mem::take(&mut self.needs_reload)) {
            (Some(tab), true) => tab.reload()?,
            (Some(_), false) => {}
            (None, _) => {
                self.browser = Browser::shared(self.page.browser.as_deref(), &self.dir)
                    .map_err(|error| Trouble::Failed(error.0))?;
                let patience = self.limits.greeting_timeout.max(Duration::from_secs(20));
                self.tab = Some(Tab::open(Arc::clone(&self.browser), self.site.clone(), patience)?);
            }
        }
        Ok(())
    }

    /// Plays the rounds that have no outcome yet, until they end or the page must be loaded anew.
    fn play_some(&mut self, rounds: &[Round], outcomes: &mut Vec<Outcome>) -> Result<(), Trouble> {
        let timeout = self.limits.timeout;
        let settings = |pace: &Json| json!({ "timeout": timeout.as_secs_f64() * 1000.0, "pace": pace });
        // The script keeps the timeout itself while it can run, and waits a little before it starts to count.
        let deadline = || Instant::now() + timeout.mul_f64(1.5) + Duration::from_millis(500);
        let Some(tab) = &mut self.tab else { return Ok(()) };
        tab.start("play", &json!([rounds[outcomes.len()..], settings(&self.pace)]))?;
        let mut until = deadline();
        while outcomes.len() < rounds.len() {
            let report = match tab.next(until)? {
                Event::Report(report) => report,
                Event::Navigated { is_reached: false } => {
                    return Err(Trouble::Failed("the page's server could not be reached".to_owned()));
                }
                Event::Navigated { is_reached: true } => {
                    tab.await_load()?;
                    tab.start("arrive", &json!([rounds[outcomes.len()], settings(&self.pace)]))?;
                    (self.needs_reload, until) = (true, deadline());
                    continue;
                }
                Event::Response(_, Ok(result)) if result["exceptionDetails"].is_object() => {
                    return Err(Trouble::Failed(
                        "fairvec's script does not run in this browser or page".to_owned(),
                    ));
                }
                Event::Loaded | Event::Response(..) => continue,
            };
            let (outcome, pace) =
                serde_json::from_str(&report).map_err(|error| Trouble::Failed(error.to_string()))?;
            (self.pace, until) = (pace, deadline());
            match outcome {
                Outcome::Again => self.needs_reload = true,
                Outcome::Seen(_) | Outcome::Skip(_) => outcomes.push(outcome),
                broken => {
                    self.break_down(&broken);
                    outcomes.push(broken);
                    break;
                }
            }
            if self.needs_reload {
                break;
            }
        }
        Ok(())
    }

    fn break_down(&mut self, outcome: &Outcome) {
        self.tab = None;
        self.hangs += u32::from(matches!(outcome, Outcome::Hang(_)));
        self.breakdowns += 1;
        if let Outcome::Lost(why) = outcome {
            self.given_up = Some(why.clone());
        } else if self.hangs >= MAX_HANGS || self.breakdowns >= MAX_BREAKDOWNS {
            self.given_up = Some("the page crashed or fell silent too often".to_owned());
        }
    }
}
