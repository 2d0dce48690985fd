//! Results that can be observed.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::{Bound, Range, RangeInclusive};

use crate::handle::Handle;
use crate::session::Wire;
use crate::values::AdtfuzzValues;

/// A result that can be compared with a spec's.
#[diagnostic::on_unimplemented(
    message = "a binding cannot give `{Self}`",
    note = "it can give `Subject`, an iterator, or elements, integers, `Handle::of(…)` and what `values` declares in `Option`, `Result`, tuples and slices"
)]
pub trait Data<L = AdtfuzzValues> {
    /// The type, as the engine reads it in a signature.
    fn shape() -> String;
    /// Writes the value as words.
    fn write(&self, wire: &mut Wire);
}

#[inline(always)]
fn variant<L>(wire: &mut Wire, tag: u64, field: &impl Data<L>) {
    wire.write(tag);
    field.write(wire);
}

fn items<L, T: Data<L>>(wire: &mut Wire, items: impl Iterator<Item = T>) {
    wire.counted(|wire| items.map(|item| item.write(wire)).count() as u64);
}

macro_rules! data {
    ($([$($generics:tt)*] $ty:ty, $shape:literal $($part:ident)*, |$value:pat_param, $wire:pat_param| $write:expr;)*) => {$(
        #[allow(non_snake_case)]
        impl<L, $($generics)*> Data<L> for $ty {
            fn shape() -> String {
                format!($shape $(, $part::shape())*)
            }

            #[inline(always)]
            fn write(&self, $wire: &mut Wire) {
                let $value = self;
                $write
            }
        }
    )*};
}

data! {
    [T: Data<L> + ?Sized] &T, "&{}" T, |value, wire| T::write(value, wire);
    [T: Data<L> + ?Sized] &mut T, "&mut {}" T, |value, wire| T::write(value, wire);
    [] (), "()", |_, _| ();
    [A: Data<L>, B: Data<L>] (A, B), "({}, {})" A B, |(a, b), wire| { a.write(wire); b.write(wire) };
    [A: Data<L>, B: Data<L>, C: Data<L>] (A, B, C), "({}, {}, {})" A B C, |(a, b, c), wire| (a, (b, c)).write(wire);
    [T: Data<L>] [T], "Slice<{}>" T, |slice, wire| items(wire, slice.iter());
    [T: Data<L>] Vec<T>, "List<{}>" T, |list, wire| items(wire, list.iter());
    [] str, "str", |text, wire| items::<L, _>(wire, text.chars());
    [] Cow<'_, str>, "Text", |text, wire| items::<L, _>(wire, text.chars());
    [T] Handle<T>, "HandleOf", |handle, wire| wire.write(handle.0);
    [] Ordering, "Ordering", |order, wire| wire.write((*order as i8 + 1) as u64);
    [T: Data<L>] Option<T>, "Option<{}>" T, |option, wire| match option {
        None => wire.write(0),
        Some(value) => variant(wire, 1, value),
    };
    [T: Data<L>, E: Data<L>] Result<T, E>, "Result<{}, {}>" T E, |result, wire| match result {
        Ok(value) => variant(wire, 0, value),
        Err(error) => variant(wire, 1, error),
    };
    [T: Data<L>] Bound<T>, "Bound<{}>" T, |bound, wire| match bound {
        Bound::Included(value) => variant(wire, 0, value),
        Bound::Excluded(value) => variant(wire, 1, value),
        Bound::Unbounded => wire.write(2),
    };
    [T: Data<L>] Range<T>, "Range<{}>" T, |range, wire| (0u8, (0u8, &range.start), (1u8, &range.end)).write(wire);
    [T: Data<L>] RangeInclusive<T>, "RangeInclusive<{}>" T, |range, wire| (0u8, (0u8, range.start()), (0u8, range.end())).write(wire);
}
