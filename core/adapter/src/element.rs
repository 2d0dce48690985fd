//! Values that are one word each. Words order as their values do, so the reference needs to know
//! nothing of the type.

use crate::session::Wire;
use crate::strings::*;
use crate::watched::{Colliding, Tagged, Watched};
use crate::{Argument, Data, Field};

/// The word for a result that no argument could have been, such as half of an array.
const CORRUPT: u64 = u64::MAX;

fn word_for(text: &str) -> Option<u64> {
    text.chars().zip(1..).try_fold(0, |word, (letter, len)| {
        let rank = LETTERS.iter().position(|&known| known == letter)? as u64;
        Some(word + 1 + rank * strings_up_to(MAX_LETTERS.checked_sub(len)?))
    })
}

macro_rules! elements {
    ($([$($generics:tt)*] $ty:ty, $shape:expr, |$word:ident| $read:expr, |$value:ident, $wire:ident| $write:expr;)*) => {$(
        impl<L, $($generics)*> Argument<L> for $ty {
            type Value = Self;

            fn shape() -> String {
                $shape.into()
            }

            #[inline(always)]
            fn read(wire: &mut Wire) -> Self {
                let $word = wire.read();
                $read
            }
        }

        impl<L, $($generics)*> Data<L> for $ty {
            fn shape() -> String {
                <Self as Argument>::shape()
            }

            #[inline(always)]
            fn write(&self, $wire: &mut Wire) {
                let $value = self;
                $wire.write($write);
            }
        }

        impl<L, $($generics)*> Field<L> for $ty {
            const PARTS: usize = 1;

            fn put(value: &Self, wire: &mut Wire) {
                <Self as Data>::write(value, wire);
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ident)*) => { elements! { $([] $ty, stringify!($ty), |word| word as $ty, |value, wire| *value as u64;)* } };
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// Each item differs from its neighbours, so that a read at a shifted offset shows.
macro_rules! arrays {
    ($($ty:ident)*) => { elements! { $(
        [const N: usize] [$ty; N], format!("Array<{}, N{N}>", stringify!($ty)),
        |word| std::array::from_fn(|at| (word as $ty).wrapping_add(at as $ty)),
        |array, wire| if array.windows(2).all(|pair| pair[0].wrapping_add(1) == pair[1]) { array[0] as u64 } else { CORRUPT };
    )* } };
}

arrays!(u8 u16 u32 u64);

elements! {
    [] bool, "bool", |word| word != 0, |value, wire| u64::from(*value);
    [] u128, "u128", |word| word.into(), |value, wire| (*value).try_into().unwrap_or(CORRUPT);
    [] i128, "i128", |word| (word as i64).into(), |value, wire| i64::try_from(*value).map_or(CORRUPT, |value| value as u64);
    [] char, "char", |word| char::from_u32(word as u32).unwrap_or_default(), |value, wire| u64::from(*value);
    [] String, "String", |word| string_for(word), |text, wire| word_for(text).unwrap_or(CORRUPT);
    [] Watched, "Watched", |word| Watched::new(word as u32), |value, wire| value.get().into();
    [] Colliding, "Colliding", |word| Colliding::new(word as u32), |value, wire| value.0.get().into();
    [] Tagged, "Tagged", |word| Tagged::new((word / 2) as u32, word % 2 == 1),
        |value, wire| u64::from(value.0.get()) * 2 + (u64::from(value.1) & wire.shown_tags());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_order_as_their_words_and_map_back() {
        for word in 0..MAX_STRING_WORD {
            assert!(string_for(word) < string_for(word + 1), "{word}");
            assert_eq!(word_for(&string_for(word)), Some(word));
        }
        assert_eq!((word_for("x"), word_for("aaaaaaaa")), (None, None));
    }
}
