//! Drives an iterator that a binding returned through the script that follows its arguments.

use crate::Data;
use crate::session::Wire;

/// One call on an iterator. A script is a count, and then each move's tag and argument, if any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Move {
    /// `next()`.
    Next,
    /// `next_back()`.
    NextBack,
    /// `nth(n)`.
    Nth,
    /// `nth_back(n)`.
    NthBack,
    /// `len()`.
    Len,
    /// `size_hint()`.
    SizeHint,
    /// Skips the items below the argument.
    AdvanceTo,
    /// Skips, from the back, the items above the argument.
    AdvanceBackTo,
    /// Up to `n` items, by `next`. This and the following moves end a script.
    Take,
    /// Up to `n` items, by `next_back`.
    TakeBack,
    /// All items, by `fold`.
    Fold,
    /// `count()`.
    Count,
    /// `last()`.
    Last,
}

impl Move {
    /// Every move, by tag.
    pub const ALL: [Move; 13] = {
        use Move::*;
        [
            Next,
            NextBack,
            Nth,
            NthBack,
            Len,
            SizeHint,
            AdvanceTo,
            AdvanceBackTo,
            Take,
            TakeBack,
            Fold,
            Count,
            Last,
        ]
    };

    /// Whether its argument is a number of items.
    pub fn takes_count(self) -> bool {
        matches!(self, Move::Nth | Move::NthBack | Move::Take | Move::TakeBack)
    }

    /// Its name in cases and signatures.
    pub fn name(self) -> &'static str {
        const NAMES: &str = "next next_back nth nth_back len size_hint advance_to advance_back_to take take_back fold count last";
        NAMES.split(' ').nth(self as usize).expect("each move has a name")
    }
}

/// Takes the last item, or the `n`th from the back; writes it as an `Option` if asked to, or else
/// alone; and says whether there was one.
pub type Back<R> = fn(&mut R, Option<usize>, bool, &mut Wire) -> bool;
/// Reads an element, and skips to it.
pub type Advance<R> = fn(&mut R, &mut Wire);

/// What a result can do beyond `Iterator`.
pub struct Abilities<R> {
    pub back: Option<Back<R>>,
    pub len: Option<fn(&R) -> usize>,
    pub fused: bool,
    pub advance_to: Option<Advance<R>>,
    pub advance_back_to: Option<Advance<R>>,
}

impl<R> Abilities<R> {
    pub(crate) fn shape(&self, item: String) -> String {
        let abilities = [
            (self.back.is_some(), ", next_back"),
            (self.len.is_some(), ", len"),
            (self.fused, ", fused"),
            (self.advance_to.is_some(), ", advance_to"),
            (self.advance_back_to.is_some(), ", advance_back_to"),
        ];
        format!(
            "Iter<{item}{}>",
            abilities.iter().filter(|ability| ability.0).map(|ability| ability.1).collect::<String>()
        )
    }
}

pub(crate) fn back<L, R: DoubleEndedIterator<Item: Data<L>>>(
    iterator: &mut R,
    nth: Option<usize>,
    optional: bool,
    wire: &mut Wire,
) -> bool {
    let item = match nth {
        Some(n) => iterator.nth_back(n),
        None => iterator.next_back(),
    };
    if optional { write_option(item, wire) } else { item.map(|item| item.write(wire)).is_some() }
}

fn write_option<L>(item: Option<impl Data<L>>, wire: &mut Wire) -> bool {
    item.write(wire);
    item.is_some()
}

/// The engine sends only moves that `abilities` allows.
pub(crate) fn run<L, R: Iterator<Item: Data<L>>>(mut iterator: R, abilities: &Abilities<R>, wire: &mut Wire) {
    let back = || abilities.back.expect("the iterator is double-ended");
    for _ in 0..wire.read() {
        let tag = Move::ALL[wire.read() as usize];
        if let Move::AdvanceTo | Move::AdvanceBackTo = tag {
            let advance =
                if tag == Move::AdvanceTo { abilities.advance_to } else { abilities.advance_back_to };
            advance.expect("the binding has this move")(&mut iterator, wire);
            continue;
        }
        let n = if tag.takes_count() { wire.read() as usize } else { 0 };
        let more = match tag {
            Move::Next => write_option(iterator.next(), wire),
            Move::Nth => write_option(iterator.nth(n), wire),
            Move::NextBack => back()(&mut iterator, None, true, wire),
            Move::NthBack => back()(&mut iterator, Some(n), true, wire),
            Move::Len => {
                wire.write(abilities.len.expect("the iterator has an exact size")(&iterator) as u64);
                true
            }
            Move::SizeHint => {
                let (least, most) = iterator.size_hint();
                wire.write(least as u64);
                wire.write(most.unwrap_or(usize::MAX) as u64);
                true
            }
            Move::Take => {
                return wire.counted(|wire| {
                    (0..n).map_while(|_| iterator.next()).map(|item| item.write(wire)).count() as u64
                });
            }
            Move::TakeBack => {
                return wire.counted(|wire| {
                    (0..n).take_while(|_| back()(&mut iterator, None, false, wire)).count() as u64
                });
            }
            Move::Fold => {
                return wire.counted(|wire| iterator.fold(0, |count, item| (item.write(wire), count + 1).1));
            }
            Move::Count => return wire.write(iterator.count() as u64),
            _ => return iterator.last().write(wire),
        };
        // What an iterator does after `None` is its own business, unless it is fused.
        if !more && !abilities.fused {
            return;
        }
    }
}
