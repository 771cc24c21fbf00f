//! Digests, with the words that a round keeps, rejects and leaves unread.

use maud::{Markup, html};

use super::{SIDES, figure};
use crate::engine::WordPosition;
use crate::engine::{Event, Trace, show_outcome};
use crate::rule::Digest;
use crate::text::grouped;
use crate::text::{counted, visible};
use crate::value::Outcome;

/// One read of a round.
pub(super) struct Read<'a> {
    /// The block in which it starts.
    block: usize,
    pub position: WordPosition,
    /// The number that it is taken for, unless it is raw bytes.
    pub word: Option<i128>,
    /// What the formula makes of it.
    gives: Option<&'a Outcome>,
    /// Whether the formula is worked out in floating point.
    pub is_rounded: bool,
}

/// The blocks of a round, and its reads.
struct Reading<'a> {
    blocks: Vec<Digest>,
    reads: Vec<Read<'a>>,
    outcome: &'a Outcome,
}

/// The reads of the rule and, if the cause is known, of the verifier, and the first at which they differ.
pub(super) struct Parting<'a> {
    sides: Vec<Reading<'a>>,
    focus: usize,
}

impl Read<'_> {
    fn is_kept(&self) -> bool {
        self.word.zip(self.position.limit).is_none_or(|(word, limit)| word < limit)
    }

    /// How it lies in the digests, and its fate.
    fn layout(&self) -> (usize, usize, usize, bool) {
        (self.block, self.position.at, self.position.bits, self.is_kept())
    }
}

impl<'a> Reading<'a> {
    fn of(trace: &'a Trace) -> Self {
        let (mut blocks, mut reads) = (Vec::<Digest>::new(), Vec::<Read>::new());
        for step in &trace.events {
            let last = blocks.len().saturating_sub(1);
            let read = |block, position, word| Read { block, position, word, gives: None, is_rounded: false };
            match *step {
                Event::Hash(..) | Event::Named(..) => {}
                Event::Block(digest) => blocks.push(digest),
                Event::Bytes(position) => reads.push(read(last, position, None)),
                // A word that runs on into the next block is known only after that block is made.
                Event::Word(position, word) => {
                    let runs_on = last > 0 && position.at + position.bits > blocks[last].bits();
                    reads.push(read(last - usize::from(runs_on), position, Some(word)));
                }
                Event::Formula { ref outcome, ref computed, .. } => {
                    if let Some(read) = reads.last_mut().filter(|read| read.gives.is_none()) {
                        (read.gives, read.is_rounded) = (Some(outcome), computed.is_some());
                    }
                }
            }
        }
        Self { blocks, reads, outcome: &trace.outcome }
    }

    /// The bits that a read takes of a block, which may be the one after its own.
    fn bits_in(&self, read: &Read<'_>, block: usize) -> std::ops::Range<usize> {
        let end = read.position.at + read.position.bits;
        match block.checked_sub(read.block) {
            Some(0) => read.position.at..end,
            Some(1) => 0..end.saturating_sub(self.blocks[read.block].bits()),
            _ => 0..0,
        }
    }

    /// The block of the read at `focus`, and its neighbour if the read is at the border between them.
    fn draw(&self, focus: usize) -> Markup {
        let focus = focus.min(self.reads.len().saturating_sub(1));
        let read = self.reads.get(focus);
        let shown = match read {
            Some(read) if !self.bits_in(read, read.block + 1).is_empty() => read.block..read.block + 2,
            Some(read) if focus > 0 && self.reads[focus - 1].block < read.block => {
                read.block - 1..read.block + 1
            }
            Some(read) => read.block..read.block + 1,
            None => 0..1,
        };
        html! {
            @for block in shown.take_while(|block| *block < self.blocks.len()) {
                @if self.blocks.len() > 1 { p.note { "block " (block + 1) " of " (self.blocks.len()) } }
                (self.strip(block, focus))
            }
            p.note {
                @if let Some(read) = read { (fate(read)) " " }
                @let result = show_outcome(self.outcome);
                @if result.len() <= 40 { "The result is " b { (visible(&result)) } "." }
            }
        }
    }

    fn strip(&self, block: usize, focus: usize) -> Markup {
        let digits = self.blocks[block].to_string();
        let mut owners = vec![None; digits.len()];
        // Where words overlap, the one in focus is shown whole.
        for nth in (0..self.reads.len()).chain((focus < self.reads.len()).then_some(focus)) {
            let bits = self.bits_in(&self.reads[nth], block);
            let taken = owners.iter_mut().take(bits.end.div_ceil(4)).skip(bits.start / 4);
            taken.for_each(|owner| *owner = Some(nth));
        }
        let digits: Vec<_> = digits.chars().zip(owners).collect();
        html! {
            div.digits {
                @for run in digits.chunk_by(|a, b| a.1 == b.1) {
                    @let text: String = run.iter().map(|(digit, _)| digit).collect();
                    @if let Some(nth) = run[0].1 {
                        @let read = &self.reads[nth];
                        span.(if read.is_kept() { "kept" } else { "rejected" }).focus[nth == focus]
                            title=(fate(read)) { (text) }
                    } @else {
                        span.unread { (text) }
                    }
                }
            }
        }
    }
}

fn fate(read: &Read<'_>) -> String {
    let WordPosition { draw, at, bits, limit, .. } = read.position;
    let Some(word) = read.word else {
        return format!("Read {} takes {} from byte {}.", draw + 1, counted(bits / 8, "byte"), at / 8);
    };
    let fate = match limit {
        Some(limit) if word < limit => format!(" and kept, being below {}", grouped(limit)),
        Some(limit) => format!(" and rejected, not being below {}", grouped(limit)),
        None => String::new(),
    };
    let sign = if word < 0 { "-" } else { "" };
    format!("The word at digit {} is read as {sign}{}{fate}.", at / 4, grouped(word.abs()))
}

impl<'a> Parting<'a> {
    pub fn of(right: &'a Trace, faulty: Option<&'a Trace>) -> Self {
        let sides: Vec<_> = [right].into_iter().chain(faulty).map(Reading::of).collect();
        let (right, other) = (&sides[0].reads, &sides[sides.len() - 1].reads);
        let pairs = || right.iter().zip(other);
        // Two words may differ, and yet round to the same double.
        let focus = pairs()
            .position(|(a, b)| a.layout() != b.layout() || a.gives != b.gives)
            .or_else(|| (right.len() != other.len()).then(|| right.len().min(other.len())))
            .or_else(|| pairs().position(|(a, b)| a.word != b.word))
            .unwrap_or(right.len().saturating_sub(1));
        Self { sides, focus }
    }

    /// The read of the rule, and then of the verifier, at which they part.
    pub fn reads(&self) -> impl Iterator<Item = &Read<'a>> {
        self.sides.iter().map_while(|side| side.reads.get(self.focus))
    }

    /// Whether both read the same bits there, and keep or reject them alike.
    pub fn is_same_place(&self) -> bool {
        let place = |side: &Reading<'_>| {
            side.reads.get(self.focus).map(|read| (read.layout(), side.blocks.get(read.block).copied()))
        };
        self.sides.iter().all(|side| place(side) == place(&self.sides[0]))
    }

    /// The verifier gets a row only if it reads otherwise, and in a way that no other drawing shows.
    pub fn draw(&self, is_word_drawn: bool) -> Option<Markup> {
        self.sides[0].reads.first()?;
        let words: Vec<_> = self.reads().map(|read| read.word).collect();
        let shown =
            if self.is_same_place() && (is_word_drawn || words.first() == words.last()) { 1 } else { 2 };
        let rows =
            SIDES.into_iter().zip(&self.sides).take(shown).map(|(name, side)| (name, side.draw(self.focus)));
        let legend = html! {
            p.digits.key { span.kept { "kept" } span.rejected { "rejected" } span.unread { "unread" } }
        };
        Some(figure("digest", "The digest, and what is read of it", rows.chain([("", legend)])))
    }
}
