//! Chooses values of a spec's own types: named integers, and what earlier calls have given.

use super::entropy::Entropy;
use super::run::Runner;
use crate::oracle::Given;
use crate::target::{Role, Scalar, Shape};

/// How many values of one type are kept, as results and as arguments.
const KEPT: usize = 128;

/// What one case has seen of each of the spec's named integers.
#[derive(Default)]
pub struct Domain {
    seed: u64,
    kinds: Vec<Seen>,
    /// The latest arguments and results of any of them.
    latest: [u64; 8],
    drawn: usize,
}

#[derive(Default)]
struct Seen {
    results: Vec<Given>,
    arguments: Vec<u64>,
}

fn keep<T>(kept: &mut Vec<T>, item: T, bits: usize) {
    if kept.len() == KEPT {
        kept.remove(bits % (KEPT / 2));
    }
    kept.push(item);
}

/// Any of `items`, and as often one of the last few.
fn recent<T: Copy>(items: &[T], entropy: &mut Entropy) -> Option<T> {
    let skipped = if entropy.one_in(2) { items.len().saturating_sub(3) } else { 0 };
    entropy.try_pick(&items[skipped..])
}

impl Domain {
    pub fn reset(&mut self, seed: u64) {
        (self.seed, self.latest, self.drawn) = (seed, [0; 8], 0);
        for seen in &mut self.kinds {
            seen.results.clear();
            seen.arguments.clear();
        }
    }

    fn seen(&mut self, kind: usize, word: u64) -> &mut Seen {
        self.drawn += 1;
        self.latest[self.drawn % 8] = word;
        self.kind(kind)
    }

    fn kind(&mut self, kind: usize) -> &mut Seen {
        if self.kinds.len() <= kind {
            self.kinds.resize_with(kind + 1, Seen::default);
        }
        &mut self.kinds[kind]
    }

    pub fn note_result(&mut self, kind: usize, given: Given) {
        let drawn = self.drawn;
        keep(&mut self.seen(kind, given.word).results, given, drawn);
    }

    /// A value for a call on an object of `family`.
    pub fn draw(&mut self, kind: usize, scalar: &Scalar, family: u64, entropy: &mut Entropy) -> u64 {
        let results = &self.kind(kind).results;
        let earlier =
            (0..4).filter_map(|_| recent(results, entropy)).find(|given| given.family & family != 0);
        let word = match earlier {
            // A handle that no call has given makes the oracle decline the call.
            _ if scalar.is_handle() => return earlier.map_or(0, |given| given.word),
            Some(given) if entropy.one_in(2) => given.word,
            _ => self.invent(kind, scalar, entropy),
        };
        let (word, drawn) = (scalar.wrap(word), self.drawn);
        keep(&mut self.seen(kind, word).arguments, word, drawn);
        word
    }

    fn invent(&mut self, kind: usize, scalar: &Scalar, entropy: &mut Entropy) -> u64 {
        let (min, extent) = (scalar.min as u64, scalar.extent());
        let known = &self.kinds[kind];
        let known =
            if entropy.one_in(4) { recent(&known.results, entropy).map(|given| given.word) } else { None }
                .or_else(|| recent(&known.arguments, entropy));
        let latest = [0; 2].map(|_| entropy.pick(&self.latest));
        match (entropy.below(32), known) {
            (0..=4, Some(known)) => known,
            (5..=7, Some(known)) => known.wrapping_add(entropy.pick(&[1, u64::MAX])),
            (8..=9, _) => min,
            (10, _) => scalar.max,
            // Limits are met where amounts of different types are equal, or add up.
            (11..=12, _) => latest[0].wrapping_add(entropy.pick(&[0, 0, 1, u64::MAX])),
            (13, _) => latest[0].abs_diff(latest[1]),
            (14, _) => latest[0].wrapping_add(latest[1]),
            _ => {
                // Each case keeps to a window of the type, so that its values meet.
                let case =
                    &mut Entropy::new(self.seed ^ (kind as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
                let bits = u64::from(64 - extent.leading_zeros());
                let bits = [1 + case.below(3), 1 + case.below(6), 1 + case.below(bits), bits]
                    [case.below(4) as usize];
                let width = extent.min(u64::MAX >> (64 - bits.max(1)));
                let around_zero =
                    if scalar.min < 0 { (width / 2).wrapping_neg().wrapping_sub(min) } else { 0 };
                let starts = [extent - width, case.below(extent - width), around_zero.min(extent - width)];
                let start = starts[case.below(8).min(2) as usize];
                min.wrapping_add(start)
                    .wrapping_add(width.checked_add(1).map_or(entropy.wide(), |count| entropy.below(count)))
            }
        }
    }
}

impl<'t> Runner<'_, 't> {
    /// Adds an earlier result to the pending call, as it was or a little changed, and says whether it did.
    /// Bytes that a deserializer accepts, and those that it nearly does, come from nowhere else.
    pub fn recall(&mut self, shape: &'t Shape, slot: usize, entropy: &mut Entropy) -> bool {
        let whole = &self.oracle.earlier.whole;
        if whole.is_empty() || !shape.is_recalled_whole() || entropy.one_in(4) {
            return false;
        }
        let (first, count) = (entropy.below(whole.len() as u64) as usize, whole.len());
        let mut alike =
            (first..first + count).map(|at| &whole[at % count]).filter(|(given, _)| given.is_like(shape));
        let Some(mut words) = alike.next().map(|(_, words)| words.clone()) else { return false };
        let donor = alike.next().map_or(Vec::new(), |(_, words)| words[1..].to_vec());
        for _ in 0..entropy.pick(&[0, 0, 0, 1, 1, 1, 2, 4]) {
            if matches!(shape, Shape::List(..)) && entropy.one_in(3) {
                resize(&mut words, &donor, entropy);
            } else {
                self.change_scalar(shape, &mut words, slot, entropy);
            }
        }
        let fits = shape.admits(&words, &mut 0) && words.len() < self.oracle.room() / 4;
        self.oracle.extend(if fits { &words } else { &[] });
        fits
    }

    fn change_scalar(&mut self, shape: &Shape, words: &mut [u64], slot: usize, entropy: &mut Entropy) {
        let (wanted, mut found) = (1 + position(words.len() - 1, entropy), None);
        shape.walk(words, 0, &mut |scalar, at| found = found.filter(|_| at > wanted).or(Some((scalar, at))));
        let Some((scalar, at)) = found else { return };
        words[at] = match (entropy.below(4), scalar.role) {
            (0, Role::Int(_)) => words[at] ^ 1 << entropy.below(8),
            (1, Role::Int(_)) => words[at].wrapping_add(entropy.pick(&[1, u64::MAX])),
            _ => self.scalar(scalar, slot, entropy),
        };
        words[at] = scalar.wrap(words[at]);
    }
}

/// A position below `len`. Headers and lengths stand near the start.
fn position(len: usize, entropy: &mut Entropy) -> usize {
    let most = entropy.pick(&[8, 32, len, len]).min(len);
    entropy.below(most as u64) as usize
}

/// Changes the length of a list of scalars, whose first word is that length.
fn resize(list: &mut Vec<u64>, donor: &[u64], entropy: &mut Entropy) {
    let start = 1 + position(list.len(), entropy);
    let end = list.len().min(start + entropy.pick(&[1, 2, 4, 8]));
    match entropy.below(5) {
        0 => list.truncate(start),
        1 => list.truncate(list.len().max(2) - 1),
        2 => drop(list.drain(start..end)),
        3 => drop(list.splice(start..start, list[start..end].to_vec())),
        _ => drop(list.splice(start.., donor.iter().skip(start - 1).copied())),
    }
    list[0] = list.len() as u64 - 1;
}
