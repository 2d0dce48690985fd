//! Arguments other than objects.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds, RangeInclusive};

use crate::handle::Handle;
use crate::session::Wire;
use crate::values::AdtfuzzValues;

/// A type that a binding's parameter can have.
#[diagnostic::on_unimplemented(
    message = "a binding cannot take `{Self}`",
    note = "it can take `Subject`, `&Subject`, `&mut Subject`, elements, integers, `List<T>`, `Text`, `Bytes`, ranges, `Pred<T>`, `Handle<T>` and what `values` declares"
)]
pub trait Argument<L = AdtfuzzValues> {
    /// What the binding's expression receives.
    type Value;
    /// The type, as the engine reads it in a signature.
    fn shape() -> String;
    /// Reads exactly the words of one value of that shape.
    fn read(wire: &mut Wire) -> Self::Value;
}

/// A parameter of this type is a `Vec<T>`.
pub struct List<T>(PhantomData<T>);

/// A parameter of this type is a `Vec<u8>`.
pub type Bytes = List<u8>;

/// A parameter of this type is a `String` that stands for a spec's `Text`, not for an element.
pub struct Text;

/// A parameter of this type is a closure from `&T` to `bool`.
pub struct Pred<T>(PhantomData<T>);

/// Any of Rust's ranges.
#[derive(Clone)]
pub struct Bounds<T>(Bound<T>, Bound<T>);

impl<T> RangeBounds<T> for Bounds<T> {
    fn start_bound(&self) -> Bound<&T> {
        self.0.as_ref()
    }

    fn end_bound(&self) -> Bound<&T> {
        self.1.as_ref()
    }
}

/// Reads a value that follows `tags` words which the shape has fixed.
fn after<L, T: Argument<L>>(tags: usize, wire: &mut Wire) -> T::Value {
    (0..tags).for_each(|_| _ = wire.read());
    T::read(wire)
}

fn predicate<L, T: Argument<L, Value = T> + Ord + 'static>(wire: &mut Wire) -> Box<dyn Fn(&T) -> bool> {
    let tag = wire.read();
    let negated = tag % 2 == 1;
    if tag < 2 {
        let pivot = T::read(wire);
        Box::new(move |x| (*x < pivot) != negated)
    } else {
        let members = List::<T>::read(wire);
        Box::new(move |x| members.contains(x) != negated)
    }
}

macro_rules! arguments {
    ($([$($generics:tt)*] $ty:ty => $value:ty, $shape:literal $($part:ident)*, |$wire:pat_param| $read:expr;)*) => {$(
        impl<L, $($generics)*> Argument<L> for $ty {
            type Value = $value;

            fn shape() -> String {
                format!($shape $(, <$part as Argument<L>>::shape())*)
            }

            #[inline(always)]
            fn read($wire: &mut Wire) -> $value {
                $read
            }
        }
    )*};
}

arguments! {
    [A: Argument<L>, B: Argument<L>] (A, B) => (A::Value, B::Value), "({}, {})" A B, |wire| (A::read(wire), B::read(wire));
    [A: Argument<L>, B: Argument<L>, C: Argument<L>] (A, B, C) => (A::Value, B::Value, C::Value), "({}, {}, {})" A B C,
        |wire| (A::read(wire), B::read(wire), C::read(wire));
    [T: Argument<L>] List<T> => Vec<T::Value>, "List<{}>" T, |wire| (0..wire.read()).map(|_| T::read(wire)).collect();
    [T: Argument<L>] Vec<T> => Vec<T::Value>, "List<{}>" T, |wire| List::<T>::read(wire);
    [] () => (), "()", |_| ();
    [T: Argument<L>, E: Argument<L>] Result<T, E> => Result<T::Value, E::Value>, "Result<{}, {}>" T E,
        |wire| if wire.read() == 0 { Ok(T::read(wire)) } else { Err(E::read(wire)) };
    [T: Clone + Eq + Hash + 'static] Handle<T> => T, "Handle<_>", |wire| Handle::nth(wire.read());
    [] Text => String, "Text", |wire| (0..wire.read()).map(|_| <char as Argument>::read(wire)).collect();
    [T: Argument<L>] Option<T> => Option<T::Value>, "Option<{}>" T, |wire| (wire.read() == 1).then(|| T::read(wire));
    [T: Argument<L>] Bound<T> => Bound<T::Value>, "Bound<{}>" T, |wire| match wire.read() {
        0 => Bound::Included(T::read(wire)),
        1 => Bound::Excluded(T::read(wire)),
        _ => Bound::Unbounded,
    };
    [T: Argument<L>] Bounds<T> => Bounds<T::Value>, "Bounds<{}>" T, |wire| Bounds(after::<L, Bound<T>>(1, wire), Bound::<T>::read(wire));
    [T: Argument<L>] Range<T> => Range<T::Value>, "Range<{}>" T, |wire| after::<L, T>(2, wire)..after::<L, T>(1, wire);
    [T: Argument<L>] RangeInclusive<T> => RangeInclusive<T::Value>, "RangeInclusive<{}>" T, |wire| after::<L, T>(2, wire)..=after::<L, T>(1, wire);
    [T: Argument<L, Value = T> + Ord + 'static] Pred<T> => Box<dyn Fn(&T) -> bool>, "Pred<{}>" T, |wire| predicate::<L, T>(wire);
}
