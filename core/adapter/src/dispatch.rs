//! Lets [`adapter!`](crate::adapter) treat a parameter or a result according to its type.
//!
//! Method lookup on `&&&Probe<L, S, T>` tries the trait with the most references first, and passes
//! over those that `T` does not satisfy. `S` is the type under test, which may itself be a `Vec`
//! or a `String`, so no single trait could tell objects from data.

use std::iter::FusedIterator;
use std::marker::PhantomData;

use crate::script::{self, Back};
pub use crate::script::{Abilities, Advance};
use crate::session::Wire;
use crate::{Argument, Data};

pub struct Probe<L, S, T>(PhantomData<fn(L, S, T)>);

impl<L, S, T> Probe<L, S, T> {
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Probe(PhantomData)
    }

    /// Fixes `T` as the type of `value`.
    #[inline(always)]
    pub fn infer(&self, _value: &T) {}

    /// Gives a closure's first parameter the type `&mut T`.
    pub fn advance(&self, advance: Advance<T>) -> Option<Advance<T>> {
        Some(advance)
    }
}

pub trait ObjectParam {
    type Value;
    fn param_shape(&self) -> String;
    /// # Safety
    /// The next word names a slot that holds a box of `S`, which no other argument names unless
    /// both only read it, and which outlives the value.
    unsafe fn read(&self, wire: &mut Wire) -> Self::Value;
}

macro_rules! object_params {
    ($($ty:ty, $shape:literal, |$slot:ident| $read:expr;)*) => {$(
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, L, S> ObjectParam for &Probe<L, S, $ty> {
            type Value = $ty;

            fn param_shape(&self) -> String {
                $shape.to_owned()
            }

            #[inline(always)]
            unsafe fn read(&self, wire: &mut Wire) -> $ty {
                let $slot = wire.slot();
                // SAFETY: the caller vouches for the slot.
                unsafe { $read }
            }
        }
    )*};
}

object_params! {
    S, "Self", |slot| *Box::from_raw(std::mem::take(slot).cast::<S>());
    &'a S, "&Self", |slot| &*slot.cast::<S>();
    &'a mut S, "&mut Self", |slot| &mut *slot.cast::<S>();
}

pub trait DataParam<L, T> {
    fn param_shape(&self) -> String
    where
        T: Argument<L>,
    {
        T::shape()
    }

    /// # Safety
    /// Always safe; it only mirrors [`ObjectParam::read`].
    #[inline(always)]
    unsafe fn read(&self, wire: &mut Wire) -> T::Value
    where
        T: Argument<L>,
    {
        T::read(wire)
    }
}

impl<L, S, T> DataParam<L, T> for Probe<L, S, T> {}

pub trait ObjectResult<R> {
    fn result_shape(&self, _: &Abilities<R>) -> String;
    fn finish(&self, result: R, _: &Abilities<R>, wire: &mut Wire);
}

macro_rules! object_results {
    ($([$($error:ident)?] $ty:ty, $shape:literal, |$result:ident, $wire:ident| $finish:expr;)*) => {$(
        impl<L, S, $($error: Data<L>)?> ObjectResult<$ty> for &&Probe<L, S, $ty> {
            fn result_shape(&self, _: &Abilities<$ty>) -> String {
                format!($shape $(, $error::shape())?)
            }

            fn finish(&self, $result: $ty, _: &Abilities<$ty>, $wire: &mut Wire) {
                $finish
            }
        }
    )*};
}

object_results! {
    [] S, "Self", |object, wire| wire.store(Some(object));
    [] Option<S>, "Option<Self>", |result, wire| Data::<L>::write(&result.map(|object| wire.store(Some(object))), wire);
    [E] Result<S, E>, "Result<Self, {}>", |result, wire| result.map(|object| wire.store(Some(object))).write(wire);
}

pub trait IteratorResult<L, R: Iterator> {
    fn result_shape(&self, abilities: &Abilities<R>) -> String
    where
        R::Item: Data<L>,
    {
        abilities.shape(R::Item::shape())
    }

    #[inline(always)]
    fn finish(&self, result: R, abilities: &Abilities<R>, wire: &mut Wire)
    where
        R::Item: Data<L>,
    {
        script::run(result, abilities, wire);
    }
}

impl<L, S, R: Iterator> IteratorResult<L, R> for &Probe<L, S, R> {}

pub trait DataResult<L, R> {
    fn result_shape(&self, _: &Abilities<R>) -> String
    where
        R: Data<L>,
    {
        R::shape()
    }

    #[inline(always)]
    fn finish(&self, result: R, _: &Abilities<R>, wire: &mut Wire)
    where
        R: Data<L>,
    {
        result.write(wire);
    }
}

impl<L, S, R> DataResult<L, R> for Probe<L, S, R> {}

macro_rules! abilities {
    ($($has:ident $lacks:ident [$($bound:tt)*] fn $name:ident() -> $ty:ty = $yes:expr, $no:expr;)*) => {$(
        pub trait $has<L, R: $($bound)*> {
            #[inline(always)]
            fn $name(&self) -> $ty {
                $yes
            }
        }

        impl<L, S, R: $($bound)*> $has<L, R> for &Probe<L, S, R> {}

        pub trait $lacks<R> {
            #[inline(always)]
            fn $name(&self) -> $ty {
                $no
            }
        }

        impl<L, S, R> $lacks<R> for Probe<L, S, R> {}
    )*};
}

abilities! {
    HasBack LacksBack [DoubleEndedIterator<Item: Data<L>>] fn probe_back() -> Option<Back<R>> = Some(script::back::<L, R>), None;
    HasLen LacksLen [ExactSizeIterator] fn probe_len() -> Option<fn(&R) -> usize> = Some(R::len), None;
    IsFused NotFused [FusedIterator] fn probe_fused() -> bool = true, false;
}
