//! What an iterator gave for each move of a script, and whether two iterators gave the same.

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::Listing;

use super::Claim;
use super::iterator::{Disagreement, check};
use crate::target::Shape;

/// One move, and the words that it gave.
pub(super) struct Reply<'a> {
    tag: Move,
    argument: u64,
    words: &'a [u64],
}

impl<'a> Reply<'a> {
    pub fn items(&self) -> &'a [u64] {
        match self.tag {
            Move::Len | Move::Count | Move::SizeHint | Move::AdvanceTo | Move::AdvanceBackTo => &[],
            _ => &self.words[1..],
        }
    }
}

/// Each move of `script` with its argument. The script starts with its number of moves.
pub(super) fn moves(script: &[u64]) -> impl Iterator<Item = (Move, u64)> {
    let mut words = script[1..].iter().copied();
    std::iter::from_fn(move || {
        let tag = Move::ALL[words.next()? as usize];
        let has_argument = tag.takes_count() || matches!(tag, Move::AdvanceTo | Move::AdvanceBackTo);
        Some((tag, if has_argument { words.next()? } else { 0 }))
    })
}

/// They end early if the iterator gave `None`, and is not fused.
pub(super) fn replies<'a>(
    script: &[u64],
    mut given: &'a [u64],
    item: &Shape,
) -> impl Iterator<Item = Reply<'a>> {
    moves(script).map_while(move |(tag, argument)| {
        let len = match tag {
            Move::AdvanceTo | Move::AdvanceBackTo => 0,
            Move::Len | Move::Count => 1,
            Move::SizeHint => 2,
            Move::Take | Move::TakeBack | Move::Fold => given.len().max(1),
            _ if *given.first()? == 0 => 1,
            _ => item.skip(given, 1),
        };
        Some(Reply { tag, argument, words: given.split_off(..len)? })
    })
}

/// How an implementation's own listing is read: it has each member, not runs of them.
pub(super) fn as_given(listing: Listing) -> Listing {
    if listing == Listing::Members { Listing::Ordered } else { listing }
}

/// Checks that two iterators gave the same for one script, as far as correct ones must.
pub(super) fn compare(
    script: &[u64],
    expected: &[u64],
    actual: &[u64],
    item: &Shape,
    listing: Listing,
) -> Result<(), Disagreement> {
    let (ordered, mut is_untouched) = (listing == Listing::Ordered, true);
    for (at, (theirs, ours)) in replies(script, expected, item).zip(replies(script, actual, item)).enumerate()
    {
        let (at_move, expected, actual) = ((at, ours.tag as usize), theirs.words, ours.words);
        let differ = |claim, actual: &[u64]| Err(Disagreement { at_move, claim, actual: actual.to_vec() });
        match ours.tag {
            _ if expected == actual => {}
            Move::SizeHint if expected[0] <= actual[1] && actual[0] <= expected[1] => {}
            Move::SizeHint => return differ(Claim::HintAllows(expected[0]), actual),
            Move::Take | Move::TakeBack | Move::Fold => {
                // In any order, only whole listings must have the same items.
                if ordered || is_untouched && (ours.tag == Move::Fold || expected[0] < ours.argument) {
                    let listed = check(&[1, Move::Fold as u64], expected, actual, item, listing, true);
                    return listed.map_err(|found| Disagreement { at_move, ..found });
                } else if expected[0] != actual[0] {
                    return differ(Claim::Length(expected[0]), &actual[..1]);
                }
            }
            Move::Len | Move::Count => return differ(Claim::Equals(expected.to_vec()), actual),
            _ if ordered => return differ(Claim::Equals(expected.to_vec()), actual),
            _ if expected[0] != actual[0] => return differ(Claim::GivesItem(expected[0] == 1), actual),
            _ => {}
        }
        is_untouched &= matches!(ours.tag, Move::Len | Move::SizeHint);
    }
    Ok(())
}
