//! Lets [`adapter!`](crate::adapter) treat a parameter or a result according to its type.
//!
//! Method lookup on `&&&Probe<S, T>` tries the trait with the most references first, and passes
//! over those that `T` does not satisfy. `S` is the type under test, which may itself be a `Vec`
//! or a `String`, so no single trait could tell objects from data.

use std::iter::FusedIterator;
use std::marker::PhantomData;

use crate::script::{self, Back};
pub use crate::script::{Abilities, Advance};
use crate::session::Wire;
use crate::{Argument, Data};

pub struct Probe<S, T>(PhantomData<fn(S, T)>);

impl<S, T> Probe<S, T> {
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
        impl<'a, S> ObjectParam for &Probe<S, $ty> {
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

pub trait DataParam<T> {
    fn param_shape(&self) -> String
    where
        T: Argument,
    {
        T::shape()
    }

    /// # Safety
    /// Always safe; it only mirrors [`ObjectParam::read`].
    #[inline(always)]
    unsafe fn read(&self, wire: &mut Wire) -> T::Value
    where
        T: Argument,
    {
        T::read(wire)
    }
}

impl<S, T> DataParam<T> for Probe<S, T> {}

pub trait ObjectResult<S> {
    fn result_shape(&self, _: &Abilities<S>) -> String {
        "Self".to_owned()
    }

    fn finish(&self, result: S, _: &Abilities<S>, wire: &mut Wire) {
        wire.store(Some(result));
    }
}

impl<S> ObjectResult<S> for &&Probe<S, S> {}

pub trait IteratorResult<R: Iterator> {
    fn result_shape(&self, abilities: &Abilities<R>) -> String
    where
        R::Item: Data,
    {
        abilities.shape(R::Item::shape())
    }

    #[inline(always)]
    fn finish(&self, result: R, abilities: &Abilities<R>, wire: &mut Wire)
    where
        R::Item: Data,
    {
        script::run(result, abilities, wire);
    }
}

impl<S, R: Iterator> IteratorResult<R> for &Probe<S, R> {}

pub trait DataResult<R> {
    fn result_shape(&self, _: &Abilities<R>) -> String
    where
        R: Data,
    {
        R::shape()
    }

    #[inline(always)]
    fn finish(&self, result: R, _: &Abilities<R>, wire: &mut Wire)
    where
        R: Data,
    {
        result.write(wire);
    }
}

impl<S, R> DataResult<R> for Probe<S, R> {}

macro_rules! abilities {
    ($($has:ident $lacks:ident [$($bound:tt)*] fn $name:ident() -> $ty:ty = $yes:expr, $no:expr;)*) => {$(
        pub trait $has<R: $($bound)*> {
            #[inline(always)]
            fn $name(&self) -> $ty {
                $yes
            }
        }

        impl<S, R: $($bound)*> $has<R> for &Probe<S, R> {}

        pub trait $lacks<R> {
            #[inline(always)]
            fn $name(&self) -> $ty {
                $no
            }
        }

        impl<S, R> $lacks<R> for Probe<S, R> {}
    )*};
}

abilities! {
    HasBack LacksBack [DoubleEndedIterator<Item: Data>] fn probe_back() -> Option<Back<R>> = Some(script::back), None;
    HasLen LacksLen [ExactSizeIterator] fn probe_len() -> Option<fn(&R) -> usize> = Some(R::len), None;
    IsFused NotFused [FusedIterator] fn probe_fused() -> bool = true, false;
}
