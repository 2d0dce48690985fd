//! Checks what an iterator gave for a script against the sequence that the spec gave.

use std::collections::HashMap;

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::Listing;

use super::Claim;
use crate::target::Shape;

/// Longer results are compared in a test at their first difference.
const SHORT: u64 = 16;

pub(super) struct Disagreement {
    pub at_move: (usize, usize),
    pub claim: Claim,
    pub actual: Vec<u64>,
}

/// The spec's sequence, with its items by position.
struct Items<'a> {
    words: &'a [u64],
    len: u64,
    layout: Layout,
}

enum Layout {
    /// Each item has this many words.
    Fixed(usize),
    /// Where each item starts, and where the last ends.
    Starts(Vec<usize>),
    /// The words are runs of integers; this has the position of each run's first member.
    Runs(Vec<u64>),
}

impl<'a> Items<'a> {
    fn new(sequence: &'a [u64], item: &Shape, listing: Listing) -> Self {
        let (mut len, words) = (sequence[0], &sequence[1..]);
        let layout = match (listing, item.width()) {
            (Listing::Members, _) => {
                len = 0;
                let firsts = words.chunks_exact(2).map(|run| {
                    let first = len;
                    len = len.saturating_add(run[1].saturating_sub(run[0])).saturating_add(1);
                    first
                });
                Layout::Runs(firsts.collect())
            }
            (_, Some(width)) => Layout::Fixed(width),
            (_, None) => Layout::Starts(
                std::iter::successors(Some(0), |&at| (at < words.len()).then(|| item.skip(words, at)))
                    .collect(),
            ),
        };
        Items { words, len, layout }
    }

    fn with<R>(&self, position: u64, then: impl FnOnce(&[u64]) -> R) -> R {
        let at = position as usize;
        match &self.layout {
            Layout::Fixed(width) => then(&self.words[at * width..][..*width]),
            Layout::Starts(starts) => then(&self.words[starts[at]..starts[at + 1]]),
            Layout::Runs(firsts) => {
                let run = firsts.partition_point(|&first| first <= position) - 1;
                then(&[self.words[2 * run] + (position - firsts[run])])
            }
        }
    }

    fn option(&self, position: Option<u64>) -> Vec<u64> {
        position.map_or(vec![0], |position| self.with(position, |item| [&[1], item].concat()))
    }

    /// Whether `actual` is exactly `count` items from `first` on, if that is quick to tell.
    fn are(&self, first: u64, count: u64, actual: &[u64]) -> bool {
        match &self.layout {
            Layout::Fixed(width) => self.words[first as usize * width..][..count as usize * width] == *actual,
            Layout::Starts(starts) => {
                self.words[starts[first as usize]..starts[(first + count) as usize]] == *actual
            }
            Layout::Runs(firsts) => {
                let run = firsts.partition_point(|&start| start <= first).saturating_sub(1);
                let mut members = self.words[2 * run..].chunks_exact(2).flat_map(|run| run[0]..=run[1]);
                firsts
                    .get(run)
                    .and_then(|start| (first - start).checked_sub(1))
                    .map(|skip| members.nth(skip as usize));
                actual.len() as u64 == count && members.zip(actual).all(|(member, actual)| member == *actual)
            }
        }
    }
}

struct Checker<'a> {
    items: Items<'a>,
    item: &'a Shape,
    ordered: bool,
    /// The positions that the iterator has left.
    front: u64,
    back: u64,
    actual: &'a [u64],
    /// Where order is free: each item given, and the move that gave it.
    seen: Vec<(&'a [u64], (usize, usize))>,
    /// The position and the tag of the current move.
    at_move: (usize, usize),
}

type Checked<T> = Result<T, (Claim, Vec<u64>)>;

/// How many items `expected` stands for.
pub(super) fn len(expected: &[u64], item: &Shape, listing: Listing) -> u64 {
    Items::new(expected, item, listing).len
}

/// `script` starts with its number of moves, and `expected` with its number of items.
pub(super) fn check(
    script: &[u64],
    expected: &[u64],
    actual: &[u64],
    item: &Shape,
    listing: Listing,
    fused: bool,
) -> Result<(), Disagreement> {
    let items = Items::new(expected, item, listing);
    let ordered = listing != Listing::Unordered;
    let mut checker = Checker {
        back: items.len,
        items,
        item,
        ordered,
        front: 0,
        actual,
        seen: Vec::new(),
        at_move: (0, 0),
    };
    for (tag, argument) in super::replies::moves(script) {
        checker.at_move.1 = tag as usize;
        match checker.step(tag, argument) {
            Err((claim, actual)) => return Err(Disagreement { at_move: checker.at_move, claim, actual }),
            Ok(more) if tag >= Move::Take || !more && !fused => break,
            Ok(_) => checker.at_move.0 += 1,
        }
    }
    checker.check_seen()
}

impl<'a> Checker<'a> {
    fn take(&mut self, words: usize) -> &'a [u64] {
        self.actual.split_off(..words).expect("the adapter wrote a result for each move")
    }

    /// Returns false once the iterator has given `None`.
    fn step(&mut self, tag: Move, n: u64) -> Checked<bool> {
        let left = self.back - self.front;
        match tag {
            Move::Next | Move::Nth => {
                let position = (n < left).then(|| self.front + n);
                self.front = position.map_or(self.back, |position| position + 1);
                return self.one(position);
            }
            Move::NextBack | Move::NthBack | Move::Last => {
                let position = (n < left).then(|| self.back - 1 - n);
                self.back = position.unwrap_or(self.front);
                return self.one(position);
            }
            Move::Len | Move::Count => match self.take(1) {
                [len] if *len == left => {}
                other => return Err((Claim::Equals(vec![left]), other.to_vec())),
            },
            Move::SizeHint => match self.take(2) {
                [least, most] if (*least..=*most).contains(&left) => {}
                other => return Err((Claim::HintAllows(left), other.to_vec())),
            },
            Move::AdvanceTo => self.front = self.first_where(n, |item, target| item >= target),
            Move::AdvanceBackTo => self.back = self.first_where(n, |item, target| item > target),
            Move::Take | Move::TakeBack => self.many(n.min(left), tag == Move::TakeBack)?,
            Move::Fold => self.many(left, false)?,
        }
        Ok(true)
    }

    fn first_where(&self, target: u64, holds: fn(u64, u64) -> bool) -> u64 {
        let flip = if let Shape::Scalar(scalar) = self.item.plain() { scalar.flip() } else { 0 };
        let (mut low, mut high) = (self.front, self.back);
        while low < high {
            let middle = low.midpoint(high);
            if self.items.with(middle, |item| holds(item[0] ^ flip, target ^ flip)) {
                high = middle
            } else {
                low = middle + 1
            }
        }
        low
    }

    fn one(&mut self, position: Option<u64>) -> Checked<bool> {
        let given = self.take(if self.actual[0] == 0 { 1 } else { self.item.skip(self.actual, 1) });
        match position {
            None if given[0] == 0 => Ok(false),
            Some(position)
                if self.ordered && given[0] == 1 && self.items.with(position, |item| *item == given[1..]) =>
            {
                Ok(true)
            }
            _ if self.ordered => Err((Claim::Equals(self.items.option(position)), given.to_vec())),
            Some(_) if given[0] == 1 => {
                self.seen.push((&given[1..], self.at_move));
                Ok(true)
            }
            _ => Err((Claim::GivesItem(position.is_some()), given.to_vec())),
        }
    }

    fn many(&mut self, count: u64, backwards: bool) -> Checked<()> {
        let (whole, given) = (self.actual, self.take(1)[0]);
        if self.ordered && !backwards && given == count && self.items.are(self.front, count, self.actual) {
            return Ok(());
        }
        if !self.ordered && given != count {
            return Err((Claim::Length(count), vec![given]));
        }
        let (front, back, width) = (self.front, self.back, self.item.width());
        let position =
            |index: u64| (index < count).then(|| if backwards { back - 1 - index } else { front + index });
        for index in 0..given.max(count) {
            let item =
                (index < given).then(|| self.take(width.unwrap_or_else(|| self.item.skip(self.actual, 0))));
            match (item, position(index)) {
                (Some(item), _) if !self.ordered => self.seen.push((item, self.at_move)),
                (Some(item), Some(position)) if self.items.with(position, |expected| expected == item) => {}
                _ if given.max(count) <= SHORT => {
                    let items = (0..count).flat_map(|index| self.items.option(position(index)).split_off(1));
                    return Err((
                        Claim::Equals(std::iter::once(count).chain(items).collect()),
                        whole.to_vec(),
                    ));
                }
                (item, position) => {
                    return Err((
                        Claim::ItemAt(index, self.items.option(position)),
                        item.map_or(vec![0], |item| [&[1], item].concat()),
                    ));
                }
            }
        }
        Ok(())
    }

    /// Where order is free, no item may come more often than the spec has it.
    fn check_seen(&self) -> Result<(), Disagreement> {
        if self.seen.is_empty() {
            return Ok(());
        }
        // Equal sums of hashes settle the usual case, a whole listing, without sorting it.
        let hash = |item: &[u64]| {
            item.iter()
                .fold(0x243f_6a88_85a3_08d3, |hash, word| fastrand::Rng::with_seed(hash ^ word).u64(..))
        };
        let positions = || 0..self.items.len;
        if self.seen.len() as u64 == self.items.len {
            let expected = positions().map(|position| self.items.with(position, hash));
            if expected.fold(0, u64::wrapping_add)
                == self.seen.iter().map(|seen| hash(seen.0)).fold(0, u64::wrapping_add)
            {
                return Ok(());
            }
        }
        let mut counts: HashMap<&[u64], (u64, u64), fnv::FnvBuildHasher> =
            self.seen.iter().map(|seen| (seen.0, (0, 0))).collect();
        for position in positions() {
            self.items.with(position, |item| counts.get_mut(item).map(|count| count.0 += 1));
        }
        for &(item, at_move) in &self.seen {
            let (allowed, given) = counts.get_mut(item).expect("each item seen has an entry");
            *given += 1;
            if given > allowed {
                return Err(Disagreement {
                    at_move,
                    claim: Claim::AtMost(item.to_vec(), *allowed),
                    actual: vec![*given],
                });
            }
        }
        Ok(())
    }
}
