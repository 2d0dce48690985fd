//! What a case's calls have given, for later calls to take: ids, handles, bytes and records.

use adtfuzz_adapter::abi::SLOTS;

use super::Oracle;
use super::replies::replies;
use crate::target::{Binding, Role, Shape};

/// How many scalars and how many whole values are kept.
const MAX_SCALARS: usize = 128;
const MAX_WHOLE: usize = 8;
/// Only so many items of one list are kept, and no longer a whole value.
const MAX_ITEMS: u64 = 8;
const MAX_WHOLE_WORDS: usize = 1 << 18;

/// A scalar in a result.
#[derive(Clone, Copy)]
pub struct Given {
    /// What it is.
    pub role: Role,
    /// Its value.
    pub word: u64,
    /// The [`Earlier::family`] of the objects that gave it.
    pub family: u64,
}

/// The results of one case.
#[derive(Default)]
pub struct Earlier<'t> {
    /// The scalars since a search last took them.
    pub scalars: Vec<Given>,
    /// The latest values that are worth passing back whole.
    pub whole: Vec<(&'t Shape, Vec<u64>)>,
    /// For each handle type and number, the families that have given it.
    handles: Vec<Vec<u64>>,
    families: [u64; SLOTS],
    founded: u32,
    noted: usize,
}

impl<'t> Earlier<'t> {
    /// Each object that is made from nothing has a bit. An object's family is the bits of all that
    /// went into it. A handle means nothing to an object of another family.
    pub fn family(&self, slot: usize) -> u64 {
        self.families[slot % SLOTS]
    }

    pub(super) fn clear(&mut self) {
        self.scalars.clear();
        self.whole.clear();
        self.handles.clear();
        (self.founded, self.noted) = (0, 0);
    }

    fn family_of(&self, slots: impl Iterator<Item = usize>) -> Option<u64> {
        slots.map(|slot| self.family(slot)).reduce(|all, family| all | family)
    }

    /// Notes that the objects in `slots` went into those in `changed`. Returns their family.
    pub(super) fn mix(&mut self, slots: impl Iterator<Item = usize>, changed: u8) -> u64 {
        let family = self.family_of(slots).unwrap_or_else(|| {
            self.founded += 1;
            if changed == 0 { u64::MAX } else { 1u64.rotate_left(self.founded) }
        });
        super::slots_in(changed).for_each(|slot| self.families[slot] = family);
        family
    }

    /// Notes the value at `words[at]`, and returns the position after it.
    fn note(&mut self, shape: &'t Shape, words: &[u64], at: usize, family: u64) -> usize {
        let mut fields =
            |fields: &'t [Shape], at| fields.iter().fold(at, |at, field| self.note(field, words, at, family));
        let end = match shape.plain() {
            Shape::Tuple(shapes) => fields(shapes, at),
            Shape::Choice(_, variants) => fields(&variants[words[at] as usize].fields, at + 1),
            Shape::List(_, item) => {
                // Every handle counts, and bytes count only together.
                let most = if item.has_handles() {
                    u64::MAX
                } else if shape.is_recalled_whole() {
                    0
                } else {
                    MAX_ITEMS
                };
                let noted = words[at].min(most);
                let rest = (0..noted).fold(at + 1, |at, _| self.note(item, words, at, family));
                match item.width() {
                    Some(width) => rest + (words[at] - noted) as usize * width,
                    None => (noted..words[at]).fold(rest, |at, _| item.skip(words, at)),
                }
            }
            Shape::Scalar(scalar) => {
                self.note_scalar(Given { role: scalar.role, word: words[at], family });
                if let Some(kind) = scalar.named().filter(|_| scalar.is_handle()) {
                    *grown(grown(&mut self.handles, kind), words[at] as usize) |= family;
                }
                at + 1
            }
            Shape::Object | Shape::Reference(..) => at + 1,
        };
        if shape.is_recalled_whole() && end - at <= MAX_WHOLE_WORDS {
            let mut copy = if self.whole.len() == MAX_WHOLE { self.whole.remove(0).1 } else { Vec::new() };
            words[at..end].clone_into(&mut copy);
            self.whole.push((shape, copy));
        }
        end
    }

    fn note_scalar(&mut self, given: Given) {
        self.noted += 1;
        if self.scalars.len() < MAX_SCALARS {
            self.scalars.push(given);
        } else {
            // A burst gives thousands, and any of them may matter.
            let at = fastrand::Rng::with_seed(self.noted as u64).usize(..self.noted);
            self.scalars.get_mut(at).into_iter().for_each(|kept| *kept = given);
        }
    }
}

fn grown<T: Default>(items: &mut Vec<T>, at: usize) -> &mut T {
    if items.len() <= at {
        items.resize_with(at + 1, T::default);
    }
    &mut items[at]
}

impl<'t> Oracle<'t> {
    /// Notes what the pending call has given.
    pub(super) fn note_result(&mut self, binding: &Binding, family: u64) {
        let (binding, mut earlier) =
            (&self.instance.bindings[binding.index], std::mem::take(&mut self.earlier));
        if let Some(shape) = binding.result() {
            earlier.note(shape, self.actual(), 0, family);
        } else if let Some(item) = binding.listed() {
            let most = if binding.judging.gives_handles { usize::MAX } else { MAX_ITEMS as usize };
            let replies = replies(self.script(binding), self.actual(), item);
            for words in replies.flat_map(|reply| item.split(reply.items())).take(most) {
                earlier.note(item, words, 0, family);
            }
        }
        self.earlier = earlier;
    }

    /// Whether each handle that the pending call takes has been given, by kin of its objects.
    pub(super) fn has_handles_for(&self, binding: &Binding) -> bool {
        let family = self.earlier.family_of(self.slots(binding).map(|(slot, _)| slot)).unwrap_or(u64::MAX);
        let (words, mut all) = (self.pending(), true);
        self.instance.call.walk(words, 0, &mut |scalar, at| {
            if let Some(kind) = scalar.named().filter(|_| scalar.is_handle()) {
                let givers = self.earlier.handles.get(kind).and_then(|givers| givers.get(words[at] as usize));
                all &= givers.is_some_and(|givers| givers & family != 0);
            }
        });
        all
    }
}
