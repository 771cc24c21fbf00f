//! Puts vectors to a page, and says what each outcome amounts to.

use std::time::{Duration, Instant};

use fairvec_harness::{Reply, StartError, interrupted};

use super::driver::{Outcome, Seen};
use super::{Driver, Round};
use crate::random::SeededRng;
use crate::value::Value;
use crate::vector::Vector;
use crate::verifier::Binding;

/// Rounds go to the page in batches that take about this long, so that progress and time limits stay true.
const BATCH_TIME: Duration = Duration::from_millis(200);
const MAX_BATCH: usize = 512;
const WARM_UP_ROUNDS: u64 = 6;
/// A page whose quickest round takes longer than this gets a small set of vectors.
const SLOW: Duration = Duration::from_millis(15);

impl Driver {
    /// Plays a few ordinary rounds, to time the page. One that answers none of them has not been reached,
    /// since a wrong selector or a missing script is likelier than a verifier that refuses everything.
    pub(in crate::verifier) fn warm_up(&mut self, binding: &Binding) -> Result<(), StartError> {
        let rule = &binding.op().rule;
        let inputs =
            (0..WARM_UP_ROUNDS).map(|nth| rule.ordinary_inputs(&mut SeededRng::new(&["warm-up"]).part(nth)));
        let vectors = inputs.filter_map(|input| Vector::new(rule, input, Vec::new(), None));
        let (mut quickest, mut failure) = (None::<Duration>, None);
        for round in vectors.filter_map(|vector| binding.round(&vector).ok()).filter(|round| round.is_due) {
            let start = Instant::now();
            let Some(outcome) = self.play(std::slice::from_ref(&round)).pop() else { continue };
            let is_written = matches!(&outcome, Outcome::Seen(seen) if seen.is_written);
            match self.reply(binding, &round, &outcome) {
                Reply::Result(_) if is_written => {
                    quickest = quickest.into_iter().chain([start.elapsed()]).min()
                }
                Reply::Result(text) => failure = Some(format!("its result stays {text:?}")),
                Reply::Refusal(why) | Reply::Skip(why) | Reply::Unasked(why) => failure = Some(why),
                // A hang or a crash is the page's own fault, which the vectors will show.
                _ => {
                    failure = None;
                    break;
                }
            }
        }
        self.is_slow = quickest.is_none_or(|time| time > SLOW);
        self.reset();
        match failure.filter(|_| quickest.is_none()) {
            Some(why) => Err(StartError(format!("the page answers no ordinary round: {why}"))),
            None => Ok(()),
        }
    }

    /// Plays each round, and gives its reply to `on_reply` with the caller's own mark.
    pub(in crate::verifier) fn ask<'a, T>(
        &mut self,
        mut questions: impl Iterator<Item = ((&'a Binding, T), Round)>,
        on_reply: impl Fn(T, Reply<'_>),
    ) {
        let mut size = 1;
        while !interrupted() {
            let (marks, rounds): (Vec<_>, Vec<_>) = questions.by_ref().take(size).unzip();
            if rounds.is_empty() {
                break;
            }
            let start = Instant::now();
            let outcomes = self.play(&rounds);
            size = if start.elapsed() < BATCH_TIME { MAX_BATCH.min(2 * size) } else { size.div_ceil(2) };
            for (((binding, mark), round), outcome) in marks.into_iter().zip(&rounds).zip(&outcomes) {
                on_reply(mark, self.reply(binding, round, outcome));
            }
        }
    }

    fn reply<'a>(&mut self, binding: &Binding, round: &Round, outcome: &'a Outcome) -> Reply<'a> {
        let Seen { text, is_written, complaint, outage, missing } = match outcome {
            Outcome::Seen(seen) => seen,
            Outcome::Skip(why) => return Reply::Skip(why.clone()),
            Outcome::Hang(how) => return Reply::Hang(how.clone()),
            Outcome::Crash(how) => return Reply::Crash(how.clone()),
            Outcome::Lost(why) => return Reply::Unasked(why.clone()),
            Outcome::Again => return Reply::Unasked("the page shows no result of its own".to_owned()),
        };
        let is_answer = !text.is_empty() && !binding.is_message(text);
        if *is_written && is_answer {
            self.unneeded.clone_from(missing);
            Reply::Result(text)
        } else if !outage.is_empty() {
            Reply::Unasked(format!("the page could not reach its server ({outage})"))
        } else if !missing.is_empty() && *missing != self.unneeded {
            Reply::Unasked(format!("it could not load {missing}; serve a local copy with --map URL=PATH"))
        } else if round.is_due && !text.is_empty() && complaint.is_empty() {
            // The player is left looking at this text, whoever put it there.
            Reply::Result(text)
        } else {
            let said = [complaint, text].into_iter().find(|said| !said.is_empty());
            Reply::Refusal(said.map_or("the page shows no result", String::as_str).to_owned())
        }
    }
}

impl Binding {
    /// Whether a page's text is words for the player, such as "Invalid seed", and no attempt at an answer.
    fn is_message(&self, text: &str) -> bool {
        let Some(decoder) = &self.decoder else { return false };
        let Ok(answer) = decoder.answer(text, None) else { return true };
        let words: Vec<&str> = leaves(&answer).into_iter().filter_map(Value::text).collect();
        if words.is_empty() {
            return false;
        }
        let rule = &self.op().rule;
        let example = rule.run(&rule.ordinary_inputs(&mut SeededRng::new(&["example"])), &[]);
        let gives_text =
            example.is_ok_and(|example| leaves(&example).iter().any(|leaf| leaf.text().is_some()));
        // A failed calculation that is put on show is a wrong answer.
        let is_calculated =
            |word: &&str| ["NaN", "Infinity", "undefined"].iter().any(|sign| word.contains(sign));
        match gives_text {
            true => words.iter().any(|word| word.contains(' ')),
            false => !words.iter().any(is_calculated) && words.iter().any(|word| is_prose(word)),
        }
    }
}

/// Whether text is not just a number with some marks, as `1,234.50x` is.
fn is_prose(text: &str) -> bool {
    !text.contains(|c: char| c.is_ascii_digit()) || text.chars().filter(|c| c.is_alphabetic()).count() > 2
}

fn leaves(value: &Value) -> Vec<&Value> {
    value.items().map_or_else(|| vec![value], |items| items.iter().flat_map(leaves).collect())
}
