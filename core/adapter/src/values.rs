//! The user's own structs and enums as arguments and results.
//!
//! They may belong to another crate than the adapter, so each trait has a parameter, `L`, for a
//! type that the adapter does own. That satisfies the orphan rule.

use crate::Argument;
use crate::argument::{List, Text};
use crate::session::Wire;

/// The `L` of an adapter that declares no values. [`values!`](crate::values) shadows it.
pub struct AdtfuzzValues;

/// A type that a field in [`values!`](crate::values) can have.
#[diagnostic::on_unimplemented(
    message = "a value cannot have a field of type `{Self}`",
    note = "a field is an integer, `bool`, `char`, `Text`, `Bytes`, another value, or `Vec`, `Option`, `Result` or a tuple of those"
)]
pub trait Field<L>: Argument<L> {
    /// 1 for a scalar, and else more. It cannot be computed for a type that contains itself, which
    /// has no finite shape, so rustc refuses such a type.
    const PARTS: usize;
    /// Writes what [`Argument::read`] reads.
    fn put(value: &Self::Value, wire: &mut Wire);
}

fn put_variant<L, T: Field<L>>(tag: u64, field: &T::Value, wire: &mut Wire) {
    wire.write(tag);
    T::put(field, wire);
}

macro_rules! fields {
    ($([$($part:ident)*] $ty:ty, |$value:pat_param, $wire:pat_param| $put:expr;)*) => {$(
        impl<L, $($part: Field<L>),*> Field<L> for $ty {
            const PARTS: usize = 2 $(+ $part::PARTS)*;

            fn put($value: &Self::Value, $wire: &mut Wire) {
                $put
            }
        }
    )*};
}

fields! {
    [] (), |_, _| ();
    [A B] (A, B), |(a, b), wire| { A::put(a, wire); B::put(b, wire) };
    [A B C] (A, B, C), |(a, b, c), wire| { A::put(a, wire); B::put(b, wire); C::put(c, wire) };
    [T] List<T>, |items, wire| { wire.write(items.len() as u64); items.iter().for_each(|item| T::put(item, wire)) };
    [T] Vec<T>, |items, wire| List::<T>::put(items, wire);
    [] Text, |text, wire| <str as crate::Data>::write(text, wire);
    [T] Option<T>, |option, wire| match option {
        None => wire.write(0),
        Some(value) => put_variant::<L, T>(1, value, wire),
    };
    [T E] Result<T, E>, |result, wire| match result {
        Ok(value) => put_variant::<L, T>(0, value, wire),
        Err(error) => put_variant::<L, E>(1, error, wire),
    };
}

/// `name<parts>`, as the engine reads it. A raw identifier's `#` becomes a letter.
pub fn applied(name: &str, parts: &[String]) -> String {
    let name = name.replace('#', "·");
    if parts.is_empty() { name } else { format!("{name}<{}>", parts.join(", ")) }
}

/// Lets bindings take and give these structs and enums, which are declared elsewhere. It is the
/// `values` section of [`adapter!`](crate::adapter).
#[macro_export]
macro_rules! values {
    ($($keyword:ident $name:ident $({ $($named:tt)* })? $(($($unnamed:tt)*))? $(;)?)*) => {
        pub struct AdtfuzzValues;
        $($crate::value!($keyword $name $({ $($named)* })? $(($($unnamed)*))?);)*
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! value {
    (struct $name:ident ($field:ty $(,)?)) => {
        $crate::value!(@impl $name, if <$field as $crate::Field<AdtfuzzValues>>::PARTS == 1 { "Newtype" } else { "Struct" },
            <$field as $crate::Field<AdtfuzzValues>>::PARTS != 1, [], [$name [$name] ($field)]);
    };
    (struct $name:ident $($fields:tt)?) => {
        $crate::value!(@impl $name, "Struct", true, [], [$name [$name] $($fields)?]);
    };
    (enum $name:ident { $($variant:ident $({ $($named:tt)* })? $(($($unnamed:tt)*))?),+ $(,)? }) => {
        $crate::value!(@impl $name, concat!("Enum_", stringify!($name)), true, [],
            $([$variant [$name::$variant] $({ $($named)* })? $(($($unnamed)*))?])+);
    };
    (enum $name:ident { $($variant:ident $({ $($named:tt)* })? $(($($unnamed:tt)*))?,)+ .. }) => {
        $crate::value!(@impl $name, concat!("Enum_", stringify!($name)), true, [_],
            $([$variant [$name::$variant] $({ $($named)* })? $(($($unnamed)*))?])+);
    };
    (@impl $name:ident, $kind:expr, $tagged:expr, [$($other:pat)?], $([$variant:ident [$($path:tt)+] $($fields:tt)?])+) => {
        impl $crate::Argument<AdtfuzzValues> for $name {
            type Value = Self;

            fn shape() -> String {
                _ = const { <Self as $crate::Field<AdtfuzzValues>>::PARTS };
                let variants = [$($crate::values::applied(stringify!($variant), &$crate::variant!([shape] $($fields)?))),+];
                $crate::values::applied($kind, &variants)
            }

            fn read(wire: &mut $crate::session::Wire) -> Self {
                let mut tag = if $tagged { wire.read() } else { 0 };
                $(
                    if tag == 0 {
                        return $crate::variant!([read wire $($path)+] $($fields)?);
                    }
                    tag -= 1;
                )+
                unreachable!("the engine sends only the variants that are listed")
            }
        }

        impl $crate::Field<AdtfuzzValues> for $name {
            const PARTS: usize = if $tagged { 2 $(+ $crate::variant!([parts] $($fields)?))+ } else { 1 };

            fn put(value: &Self, wire: &mut $crate::session::Wire) {
                let mut tag = 0;
                $(
                    if matches!(value, $($path)+ { .. }) {
                        if $tagged {
                            wire.write(tag);
                        }
                        return $crate::variant!([put value wire [$($path)+]] $($fields)?);
                    }
                    tag += 1;
                )+
                // Makes rustc name a variant that is missing from the list.
                match value {
                    $($($path)+ { .. } => {})+
                    $($other => panic!(concat!("it gave a variant of `", stringify!($name), "` that the adapter does not list")),)?
                }
            }
        }

        impl $crate::Data<AdtfuzzValues> for $name {
            fn shape() -> String {
                <Self as $crate::Argument<AdtfuzzValues>>::shape()
            }

            fn write(&self, wire: &mut $crate::session::Wire) {
                <Self as $crate::Field<AdtfuzzValues>>::put(self, wire)
            }
        }
    };
}

/// One job on the fields of one variant. Rust lets unnamed fields be written as `{ 0: a, 1: b }`,
/// so every variant is first given that form.
#[doc(hidden)]
#[macro_export]
macro_rules! variant {
    ($job:tt) => { $crate::variant!($job {}) };
    ($job:tt ($($ty:ty),* $(,)?)) => { $crate::variant!(@number $job {} [0 1 2 3 4 5 6 7 8 9 10 11] $($ty,)*) };
    (@number $job:tt $done:tt $keys:tt) => { $crate::variant!($job $done) };
    (@number $job:tt { $($done:tt)* } [$key:tt $($keys:tt)*] $ty:ty, $($rest:ty,)*) => {
        $crate::variant!(@number $job { $($done)* $key: $ty, } [$($keys)*] $($rest,)*)
    };
    ([shape] { $($key:tt: $ty:ty),* $(,)? }) => {
        [$($crate::values::applied(concat!("_", stringify!($key)), &[<$ty as $crate::Argument<AdtfuzzValues>>::shape()])),*]
    };
    ([parts] { $($key:tt: $ty:ty),* $(,)? }) => { 0 $(+ <$ty as $crate::Field<AdtfuzzValues>>::PARTS)* };
    ([read $wire:ident $($path:tt)+] { $($key:tt: $ty:ty),* $(,)? }) => {
        $($path)+ { $($key: <$ty as $crate::Argument<AdtfuzzValues>>::read($wire)),* }
    };
    ([put $value:ident $wire:ident $path:tt] { $($key:tt: $ty:ty),* $(,)? }) => {{
        $($crate::variant!(@put $value $wire $path $key: $ty);)*
    }};
    (@put $value:ident $wire:ident [$($path:tt)+] $key:tt: $ty:ty) => {
        if let $($path)+ { $key: field, .. } = $value {
            <$ty as $crate::Field<AdtfuzzValues>>::put(field, $wire)
        }
    };
}
