//! A chain of games, in which each game's hash gives the hash of the game before it.

use std::ops::ControlFlow::Continue;

use anyhow::{Context, Result, ensure};
use sha2::{Digest as _, Sha256};

use super::Progress;
use crate::history::{Batch, Bet, History, as_digest};
use crate::rule::{Action, Digest, Encoding, Hash, Hashing, Part, Stream};
use crate::scheme::Op;
use crate::text::grouped;
use crate::value::Value;

/// The most links that are walked, and the most of their hashes that are kept.
const MAX_LINKS: u64 = 200_000_000;
const MAX_KEPT: u64 = 1 << 20;

type Link = [u8; 32];

/// A game whose hash is stated, by the user or by a bet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    pub game: u64,
    hash: Link,
    /// The position of its bet, unless the user gave it.
    pub position: Option<u64>,
    /// The lowest game down to which the links from this one are known to hold, and that game's hash.
    holds_to: (u64, Link),
}

/// Two games, of which the later one's hash does not lead to the earlier one's.
pub(super) struct Break {
    pub later: Anchor,
    pub earlier: Anchor,
    /// Whether the chain goes on past the earlier game, so that only its hash is out of place.
    pub is_stray: bool,
}

pub(super) struct Chain<'a> {
    previous: &'a Op,
    /// Whether the op hashes a link's hex, and not its bytes, if all it does is one SHA-256.
    is_of_hex: Option<bool>,
    /// The position of `game_hash` among the inputs of the game.
    at: usize,
    anchors: Vec<Anchor>,
    /// The latest game whose hash is given, and each `stride`th hash from there back.
    top: u64,
    stride: u64,
    kept: Vec<Link>,
}

fn link(text: &str) -> Option<Link> {
    as_digest(text)?.bytes().try_into().ok()
}

fn text(link: &Link) -> Value {
    Digest::new(link).to_string().into()
}

/// Whether an op takes a link as hex, if its result is just the SHA-256 of that link.
fn plain_sha256(op: &Op) -> Option<bool> {
    let ([Stream::Hashed(Hashing { hash: Hash::Sha256, key: None, message, .. })], [_]) =
        (&op.rule.streams[..], &op.rule.body.steps[..])
    else {
        return None;
    };
    match &message[..] {
        [Part::Field(field, how @ (Encoding::Text | Encoding::Bytes))] if field.slot() == Some(0) => {
            let is_digest =
                matches!(op.rule.body.steps[0].action, Action::Digest(_)) && op.rule.body.result.is_slot(1);
            is_digest.then_some(*how == Encoding::Text)
        }
        _ => None,
    }
}

impl Anchor {
    fn new(game: u64, hash: Link, position: Option<u64>) -> Self {
        Self { game, hash, position, holds_to: (game, hash) }
    }
}

impl Break {
    /// The position of the bet at which it shows: the earlier game's, unless that is a published end.
    pub fn position(&self) -> Option<u64> {
        self.earlier.position.or(self.later.position.filter(|_| self.later.game == self.earlier.game))
    }
}

impl<'a> Chain<'a> {
    /// Reads `GAME=HASH` links, and walks back from the latest over the games that have no hash in the history.
    pub fn new(
        previous: &'a Op,
        op: &Op,
        links: &[String],
        history: &History<'_>,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let at = op.rule.params.iter().position(|param| param.name == "game_hash");
        let at =
            at.with_context(|| format!("{} takes no `game_hash`, so its games are in no chain", op.name))?;
        let anchor = |text: &String| {
            let parts =
                text.split_once('=').and_then(|(game, hash)| Some((game.trim().parse().ok()?, link(hash)?)));
            let (game, hash) =
                parts.with_context(|| format!("`link` is GAME=HASH, with 64 hex digits, not {text:?}"))?;
            Ok(Anchor::new(game, hash, None))
        };
        let anchors: Vec<Anchor> = links.iter().map(anchor).collect::<Result<_>>()?;
        let top = anchors.iter().max_by_key(|anchor| anchor.game).copied();
        let mut chain = Self {
            previous,
            is_of_hex: plain_sha256(previous),
            at,
            anchors,
            top: top.map_or(0, |it| it.game),
            stride: 1,
            kept: Vec::new(),
        };
        chain
            .before(&[0; 32], 1)
            .with_context(|| format!("{} does not give a link of a chain", previous.name))?;
        let (mut lowest, mut anchors) = (None, Vec::new());
        history.read(
            |batch| {
                let unhashed = batch.bets.iter().filter(|bet| bet.inputs[at] == Value::Null);
                Ok((unhashed.filter_map(|bet| bet.game).min(), chain.anchors_of(&batch)))
            },
            |(low, own)| {
                lowest = lowest.into_iter().chain(low).min();
                anchors.extend(own);
                Continue(())
            },
        )?;
        chain.anchors.extend(anchors);
        chain.anchors.sort_by_key(|anchor| (std::cmp::Reverse(anchor.game), anchor.position.is_some()));
        ensure!(
            top.is_some() || !chain.anchors.is_empty(),
            "the bets have no hashes: give one with --link GAME=HASH"
        );
        let games = || chain.anchors.iter().map(|anchor| anchor.game).chain(lowest);
        let span = games().max().unwrap_or(0) - games().min().unwrap_or(0);
        ensure!(
            span <= MAX_LINKS,
            "the games are {} links apart, and {} is the limit",
            grouped(span),
            grouped(MAX_LINKS)
        );
        if let Some((top, len)) =
            top.zip(lowest).and_then(|(top, lowest)| Some((top, top.game.checked_sub(lowest)?)))
        {
            chain.stride = (len + 1).div_ceil(MAX_KEPT);
            chain.kept = Vec::with_capacity(usize::try_from(len / chain.stride + 1)?);
            chain.kept.push(top.hash);
            let mut hash = top.hash;
            for _ in 0..len / chain.stride {
                hash = chain.walk(&hash, chain.stride, progress);
                chain.kept.push(hash);
            }
            let walked = (top.game - len / chain.stride * chain.stride, hash);
            // The walk passes the other anchors by, so it holds as far as it went only if there is none on the way.
            if chain.anchors.iter().filter(|it| it.game > walked.0).count() == 1 {
                chain.anchors.iter_mut().filter(|it| it.game == top.game).for_each(|it| it.holds_to = walked);
            }
        }
        Ok(chain)
    }

    /// The hash of the game so many before the one that has this hash.
    fn before(&self, hash: &Link, games: u64) -> Option<Link> {
        // A chain is walked on one thread, so the usual links skip the engine and its text.
        if let Some(is_of_hex) = self.is_of_hex {
            let step = |hash: Link, _| {
                if is_of_hex { Sha256::digest(hex::encode(hash)) } else { Sha256::digest(hash) }.into()
            };
            return Some((0..games).fold(*hash, step));
        }
        let step = |hash: Value, _| self.previous.rule.run(&[hash], &[]).ok();
        link((0..games).try_fold(text(hash), step)?.text()?)
    }

    fn walk(&self, hash: &Link, games: u64, progress: Progress<'_>) -> Link {
        const STEP: u64 = 1 << 16;
        (0..games.div_ceil(STEP)).fold(*hash, |hash, nth| {
            let len = STEP.min(games - nth * STEP);
            progress(len, "links");
            self.before(&hash, len).unwrap_or_default()
        })
    }

    /// The two ends of each run of bets whose hashes follow from each other.
    fn anchors_of(&self, batch: &Batch) -> Vec<Anchor> {
        let anchor =
            |bet: &Bet| Some(Anchor::new(bet.game?, link(bet.inputs[self.at].text()?)?, Some(bet.position)));
        let mut all = Vec::from_iter(batch.bets.iter().filter_map(anchor));
        all.sort_by_key(|anchor| std::cmp::Reverse(anchor.game));
        let follows =
            |a: &Anchor, b: &Anchor| a.game == b.game + 1 && self.before(&a.hash, 1) == Some(b.hash);
        let ends = all.chunk_by(follows).flat_map(|run| {
            let (top, bottom) = (run[0], run[run.len() - 1]);
            [Anchor { holds_to: bottom.holds_to, ..top }].into_iter().chain((run.len() > 1).then_some(bottom))
        });
        ends.collect()
    }

    /// Gives each bet that has no hash the one that the chain has for its game.
    pub fn fill(&self, bets: &mut [Bet]) {
        let mut stretch: (u64, Vec<Link>) = (u64::MAX, Vec::new());
        let index = |number: u64| usize::try_from(number).ok();
        for bet in bets.iter_mut().filter(|bet| bet.inputs[self.at] == Value::Null) {
            let Some(back) = bet.game.and_then(|game| self.top.checked_sub(game)) else { continue };
            let (nth, rest) = (back / self.stride, index(back % self.stride).unwrap_or(0));
            let Some(kept) = index(nth).and_then(|nth| self.kept.get(nth)) else { continue };
            if stretch.0 != nth {
                stretch.0 = nth;
                stretch.1.splice(.., [*kept]);
            }
            while stretch.1.len() <= rest {
                stretch.1.push(self.before(&stretch.1[stretch.1.len() - 1], 1).unwrap_or_default());
            }
            bet.inputs[self.at] = text(&stretch.1[rest]);
        }
    }

    /// Whether a hash that the user gave is checked against another.
    pub fn has_published_end(&self) -> bool {
        self.anchors.len() > 1 && self.anchors.iter().any(|anchor| anchor.position.is_none())
    }

    /// Each broken link, the latest first.
    pub fn breaks(&self, progress: Progress<'_>) -> Vec<Break> {
        let leads_to = |later: &Anchor, earlier: &Anchor| {
            let (game, hash) =
                if later.holds_to.0 >= earlier.game { later.holds_to } else { (later.game, later.hash) };
            self.walk(&hash, game - earlier.game, progress) == earlier.hash
        };
        let (mut breaks, mut at) = (Vec::new(), 0);
        while let [later, earlier, rest @ ..] = &self.anchors[at..] {
            at += 1;
            if !leads_to(later, earlier) {
                let is_stray = rest.first().is_some_and(|next| leads_to(later, next));
                at += usize::from(is_stray);
                breaks.push(Break { later: *later, earlier: *earlier, is_stray });
            }
        }
        breaks
    }
}
