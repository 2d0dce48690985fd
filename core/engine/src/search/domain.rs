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
    drawn: usize,
}

#[derive(Default)]
struct Seen {
    results: Vec<Given>,
    arguments: Vec<u64>,
    style: Option<Style>,
}

fn keep<T>(kept: &mut Vec<T>, item: T, bits: usize) {
    // Every other one goes, so that a case's first values can still come back.
    if kept.len() == KEPT {
        let mut at = bits % 2;
        kept.retain(|_| {
            at += 1;
            at.is_multiple_of(2)
        });
    }
    kept.push(item);
}

/// Any of `items`, and as often one of the last few.
fn recent<T: Copy>(items: &[T], entropy: &mut Entropy) -> Option<T> {
    let skipped = if entropy.one_in(2) { items.len().saturating_sub(3) } else { 0 };
    entropy.try_pick(&items[skipped..])
}

impl Domain {
    pub fn reset(&mut self, seed: u64, kinds: usize) {
        (self.seed, self.drawn) = (seed, 0);
        self.kinds.resize_with(kinds, Seen::default);
        for seen in &mut self.kinds {
            seen.results.clear();
            seen.arguments.clear();
            seen.style = None;
        }
    }

    fn seen(&mut self, kind: usize) -> &mut Seen {
        self.drawn += 1;
        &mut self.kinds[kind]
    }

    pub fn note_result(&mut self, kind: usize, given: Given) {
        let drawn = self.drawn;
        keep(&mut self.seen(kind).results, given, drawn);
    }

    /// A value for a call on an object of `family`.
    pub fn draw(&mut self, kind: usize, scalar: &Scalar, family: u64, entropy: &mut Entropy) -> u64 {
        let results = &self.kinds[kind].results;
        let earlier =
            (0..4).filter_map(|_| recent(results, entropy)).find(|given| given.family & family != 0);
        let word = match earlier {
            // A handle that no call has given makes the oracle decline the call.
            _ if scalar.is_handle() => return earlier.map_or(0, |given| given.word),
            Some(given) if entropy.one_in(2) => given.word,
            _ => self.invent(kind, scalar, entropy),
        };
        let (word, drawn) = (scalar.wrap(word), self.drawn);
        keep(&mut self.seen(kind).arguments, word, drawn);
        word
    }

    /// A value that some call of this case has taken or given.
    fn known(&self, kind: usize, entropy: &mut Entropy) -> Option<u64> {
        let seen = self.kinds.get(kind)?;
        let result = if entropy.one_in(4) { recent(&seen.results, entropy) } else { None };
        result.map(|given| given.word).or_else(|| recent(&seen.arguments, entropy))
    }

    fn invent(&mut self, kind: usize, scalar: &Scalar, entropy: &mut Entropy) -> u64 {
        let style = match self.kinds[kind].style {
            Some(style) => style,
            None => *self.kinds[kind].style.insert(Style::new(self.seed, kind, scalar)),
        };
        let (own, choice) = (self.known(kind, entropy), entropy.below(32));
        let (nudge, factor) = (entropy.pick(&[0, 0, 1, u64::MAX]), entropy.pick(&[1, 1, 2, 4]));
        // Limits are met where amounts of different types are equal, add up, or are of one size.
        let mut other = |kind: u64| self.known(((kind * self.kinds.len() as u64) >> 32) as usize, entropy);
        match (choice, own) {
            (0..=2, Some(own)) => own,
            (3..=4, Some(own)) => own.wrapping_add(nudge),
            (5, _) => scalar.min as u64,
            (6, _) if style.strays => scalar.max,
            (7..=8, _) if style.strays => {
                let [a, b] = [style.partner, style.second_partner].map(|kind| other(kind).unwrap_or(0));
                entropy.pick(&[a, a.abs_diff(b), a.wrapping_add(b), a.wrapping_mul(b)]).wrapping_add(nudge)
            }
            (16.., _) if style.is_relative => match other(style.partner) {
                Some(scale) => entropy.below(scale.saturating_mul(factor).saturating_add(2)),
                None => style.draw(entropy),
            },
            _ => style.draw(entropy),
        }
    }
}

/// How one case draws one type's values. It keeps to a window of them, so that they meet.
#[derive(Clone, Copy)]
struct Style {
    first: u64,
    /// The last value less the first.
    width: u64,
    /// Whether it also takes values from outside the window, and many on the scale of another type's.
    strays: bool,
    is_relative: bool,
    /// Those other types, as fractions of 2^32.
    partner: u64,
    second_partner: u64,
}

impl Style {
    fn new(seed: u64, kind: usize, scalar: &Scalar) -> Style {
        // In half of all cases every type is small.
        let is_small = Entropy::new(seed).one_in(2);
        let entropy = &mut Entropy::new(seed ^ (kind as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (min, extent) = (scalar.min as u64, scalar.extent());
        let all = u64::from(64 - extent.leading_zeros());
        let bits = [1 + entropy.below(3), 1 + entropy.below(all), all];
        let bits = if is_small { bits[0] } else { entropy.pick(&bits) };
        let width = extent.min(u64::MAX >> (64 - bits.max(1)));
        let around_zero = if scalar.min < 0 { (width / 2).wrapping_neg().wrapping_sub(min) } else { 0 };
        let start = match entropy.below(8) {
            0 if !is_small => extent - width,
            1 if !is_small => entropy.below(extent - width),
            _ => around_zero.min(extent - width),
        };
        let [partner, second_partner] = [0; 2].map(|_| entropy.below(1 << 32));
        let (strays, is_relative) = (entropy.one_in(2), entropy.one_in(3));
        Style { first: min.wrapping_add(start), width, strays, is_relative, partner, second_partner }
    }

    fn draw(self, entropy: &mut Entropy) -> u64 {
        self.first
            .wrapping_add(self.width.checked_add(1).map_or(entropy.wide(), |count| entropy.below(count)))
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
