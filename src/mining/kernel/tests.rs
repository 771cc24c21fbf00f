//! Each level that the CPU has, against the `hmac` crate.

use std::ops::{Range, RangeInclusive};

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256, Sha512};

use super::{Job, Level, SLOT_LEN, Sha, Sieve, Slot, best_offset, search, spell};

const HASHES: [(Sha, usize); 2] = [(Sha::Sha256, 64), (Sha::Sha512, 128)];

type Hits = Vec<(u64, Vec<u8>)>;

/// A seeded stream: the hashes of a counter.
struct Random(u64);

impl Random {
    fn word(&mut self) -> u64 {
        self.0 += 1;
        u64::from_be_bytes(Sha256::digest(self.0.to_be_bytes()).as_chunks().0[0])
    }

    fn below(&mut self, limit: usize) -> usize {
        usize::try_from(self.word() % limit as u64).unwrap()
    }

    fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.word().to_be_bytes()[0]).collect()
    }

    /// A few batches, seldom aligned, that half of the time cross a carry into a higher digit.
    fn candidates(&mut self) -> Range<u64> {
        let carry = (self.word() >> 1) & (u64::MAX << (4 * self.below(13)));
        let start = carry - self.below(40) as u64;
        start..start + self.below(120) as u64
    }

    fn job(&mut self, sha: Sha, key_len: usize, message_len: usize, slot: Slot) -> Job {
        Job { sha, key: self.bytes(key_len), message: self.bytes(message_len), slot, then: None }
    }
}

fn hmac(sha: Sha, key: &[u8], message: &[u8]) -> Vec<u8> {
    fn with<M: Mac + KeyInit>(key: &[u8], message: &[u8]) -> Vec<u8> {
        M::new_from_slice(key).unwrap().chain_update(message).finalize().into_bytes().to_vec()
    }
    match sha {
        Sha::Sha256 => with::<Hmac<Sha256>>(key, message),
        Sha::Sha512 => with::<Hmac<Sha512>>(key, message),
    }
}

fn expected(job: &Job, candidates: Range<u64>) -> Hits {
    let digest = |candidate: u64| {
        let Job { sha, mut key, mut message, slot, then } = job.clone();
        let text = match slot {
            Slot::Key(offset) => &mut key[offset..],
            Slot::Message(offset) | Slot::Plain(offset) => &mut message[offset..],
        };
        text[..SLOT_LEN].copy_from_slice(format!("{:012x}", candidate % (1 << 48)).as_bytes());
        let first = match (slot, sha) {
            (Slot::Plain(_), Sha::Sha256) => Sha256::digest(&message).to_vec(),
            (Slot::Plain(_), Sha::Sha512) => Sha512::digest(&message).to_vec(),
            _ => hmac(sha, &key, &message),
        };
        then.iter().fold(first, |first, then| hmac(sha, &first, then))
    };
    candidates.map(|candidate| (candidate, digest(candidate))).collect()
}

fn assert_finds(job: &Job, sieve: &Sieve, candidates: Range<u64>, expected: &Hits) {
    for level in Level::available() {
        let mut hits = Hits::new();
        search(level, job, sieve, candidates.clone(), &mut |n, digest| hits.push((n, digest.to_vec())));
        assert!(hits == *expected, "{level} differs on {candidates:?} of {job:?}");
    }
}

fn sieve(words: usize, ranges: &[RangeInclusive<u32>]) -> Sieve {
    let mut sieve = Sieve::new(words);
    ranges.iter().for_each(|range| sieve.admit(range.clone()));
    sieve
}

fn assert_digests(job: &Job, candidates: Range<u64>) {
    assert_finds(job, &sieve(1, &[0..=u32::MAX]), candidates.clone(), &expected(job, candidates));
}

#[test]
fn spelling_is_the_low_48_bits_in_hex() {
    assert_eq!(&spell(0xffff_0123_4567_89ab), b"0123456789ab");
    assert_eq!(&spell(0xcdef), b"00000000cdef");
}

#[test]
fn random_jobs_match_the_hmac_crate() {
    let mut random = Random(1 << 32);
    for (sha, block) in HASHES {
        for _ in 0..300 {
            let (other, slotted) = (random.below(3 * block), SLOT_LEN + random.below(3 * block));
            let offset = random.below(slotted - SLOT_LEN + 1);
            let mut job = match random.below(3) {
                0 => random.job(sha, slotted, other, Slot::Key(offset)),
                1 => random.job(sha, 0, slotted, Slot::Plain(offset)),
                _ => random.job(sha, other, slotted, Slot::Message(offset)),
            };
            let then_len = random.below(2 * block);
            job.then = (random.below(2) == 0).then(|| random.bytes(then_len));
            assert_digests(&job, random.candidates());
        }
    }
}

#[test]
fn a_slot_may_end_a_key_or_message_of_any_length() {
    let mut random = Random(2 << 32);
    for (sha, block) in HASHES {
        for len in SLOT_LEN..=2 * block + SLOT_LEN {
            let offset = len - SLOT_LEN;
            assert_digests(&random.job(sha, len, offset, Slot::Key(offset)), random.candidates());
            assert_digests(&random.job(sha, offset, len, Slot::Message(offset)), random.candidates());
            assert_digests(&random.job(sha, 0, len, Slot::Plain(offset)), random.candidates());
        }
    }
}

#[test]
fn the_best_offset_takes_a_message_of_any_length() {
    let mut random = Random(3 << 32);
    for (sha, block) in HASHES {
        let offset = best_offset(sha);
        for len in offset + SLOT_LEN..=block + 1 {
            let job = random.job(sha, 64, len, Slot::Message(offset));
            assert_digests(&job, random.candidates());
            assert_digests(&Job { then: Some(random.bytes(len)), ..job }, random.candidates());
        }
    }
}

#[test]
fn a_range_may_be_long_empty_or_at_either_end() {
    for (sha, _) in HASHES {
        let job = Random(4 << 32).job(sha, 32, 48, Slot::Message(best_offset(sha)));
        for candidates in [0..0, 0..1, Range { start: 9, end: 3 }, 65_001..132_003, u64::MAX - 70..u64::MAX] {
            assert_digests(&job, candidates);
        }
    }
}

#[test]
fn the_sieve_passes_what_it_admits_in_its_words_and_no_other() {
    let ranges = [0..=0x00ff_ffff, 0x7654_3000..=0x7754_2fff, 0xff00_0000..=u32::MAX];
    let admitted = |word: &[u8; 4]| ranges.iter().any(|range| range.contains(&u32::from_be_bytes(*word)));
    for (sha, _) in HASHES {
        let job = Random(5 << 32).job(sha, 64, 48, Slot::Message(best_offset(sha)));
        for words in 1..=8 {
            let mut hits = expected(&job, 5..2000);
            hits.retain(|(_, digest)| digest.as_chunks().0[..words].iter().any(admitted));
            assert!(!hits.is_empty());
            assert_finds(&job, &sieve(words, &ranges), 5..2000, &hits);
        }
    }
}

#[test]
fn the_sieve_passes_both_ends_of_any_range() {
    let mut random = Random(6 << 32);
    for _ in 0..200 {
        let start = u32::try_from(random.word() >> 32).unwrap();
        let end = start.saturating_add(u32::try_from(random.below(3) * random.below(9000)).unwrap());
        let sieve = sieve(1, &[start..=end]);
        assert!(sieve.passes(|_| start) && sieve.passes(|_| end), "{start}..={end}");
    }
}

#[test]
#[should_panic(expected = "the slot runs past the end")]
fn a_slot_past_the_end_is_refused() {
    let job = Random(7 << 32).job(Sha::Sha256, 64, SLOT_LEN, Slot::Message(1));
    search(Level::best(), &job, &Sieve::new(1), 0..1, &mut |_, _| {});
}
