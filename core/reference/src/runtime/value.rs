//! Elements, and how values are written as words and as text.

use std::cmp::Ordering;

use super::abi::Context;

/// What every sort can do.
pub trait Value: Clone + Ord + Show + 'static {}

impl<T: Clone + Ord + Show + 'static> Value for T {}

/// A value of the spec's parameter number `P`. Values that differ only in `tag` are equal.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Element<const P: usize> {
    key: u64,
    tag: u8,
}

impl<const P: usize> Element<P> {
    #[inline(always)]
    pub fn from_word(cx: &Context, word: u64) -> Self {
        Element { key: (word ^ cx.flip[P]) & !cx.tag_mask[P], tag: (word & cx.tag_mask[P]) as u8 }
    }

    #[inline(always)]
    fn word(self, cx: &Context) -> u64 {
        (self.key ^ cx.flip[P]) | (u64::from(self.tag) & cx.shown_tags)
    }
}

impl<const P: usize> Ord for Element<P> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        { self.key }.cmp(&{ other.key })
    }
}

impl<const P: usize> PartialOrd for Element<P> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const P: usize> PartialEq for Element<P> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<const P: usize> Eq for Element<P> {}

/// An observable value.
pub trait Emit {
    fn emit(&self, cx: &mut Context);
}

/// A value in an error message.
pub trait Show {
    fn show(&self, printer: &mut Printer);
}

/// Writes terms, and leaves out what is too deep or too long to help.
pub struct Printer<'a> {
    cx: &'a Context,
    pub text: String,
    depth: usize,
}

impl<'a> Printer<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Printer { cx, text: String::new(), depth: 0 }
    }

    pub fn call(&mut self, name: &str, method: bool, arguments: &[&dyn Show]) {
        let (receiver, rest) = arguments.split_at(method.into());
        if method {
            self.list("", &mut receiver.iter().copied(), ".");
        }
        self.text += name;
        if !rest.is_empty() || !name.starts_with(char::is_uppercase) {
            self.list("(", &mut rest.iter().copied(), ")");
        }
    }

    pub fn list(&mut self, open: &str, items: &mut dyn Iterator<Item = &dyn Show>, close: &str) {
        self.text += open;
        self.depth += 1;
        for (index, item) in items.enumerate() {
            self.text += if index == 0 { "" } else { ", " };
            if self.depth > 12 || self.text.len() > 300 {
                self.text += "…";
                break;
            }
            item.show(self);
        }
        self.depth -= 1;
        self.text += close;
    }
}

macro_rules! scalars {
    ($([$($generics:tt)*] $ty:ty, |$value:ident, $cx:ident| $word:expr, $text:expr;)*) => {$(
        impl<$($generics)*> Emit for $ty {
            #[inline(always)]
            fn emit(&self, $cx: &mut Context) {
                let $value = *self;
                $cx.emit($word);
            }
        }

        impl<$($generics)*> Show for $ty {
            fn show(&self, printer: &mut Printer) {
                #[allow(unused_variables)]
                let ($value, $cx) = (*self, printer.cx);
                printer.text += &$text.to_string();
            }
        }
    )*};
}

scalars! {
    [] bool, |value, cx| value.into(), value;
    [] i128, |value, cx| value as u64, value;
    [const P: usize] Element<P>, |value, cx| value.word(cx), value.word(cx) as i64;
}

macro_rules! tuples {
    ($(($($field:ident)*))*) => {$(
        #[allow(non_snake_case, unused_variables)]
        impl<$($field: Emit),*> Emit for ($($field,)*) {
            #[inline(always)]
            fn emit(&self, cx: &mut Context) {
                let ($($field,)*) = self;
                $($field.emit(cx);)*
            }
        }

        #[allow(non_snake_case)]
        impl<$($field: Show),*> Show for ($($field,)*) {
            fn show(&self, printer: &mut Printer) {
                let ($($field,)*) = self;
                printer.list("(", &mut [$($field as &dyn Show),*].into_iter(), ")");
            }
        }
    )*};
}

tuples!(() (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));

impl<T: Emit> Emit for Option<T> {
    #[inline(always)]
    fn emit(&self, cx: &mut Context) {
        cx.emit(self.is_some().into());
        if let Some(value) = self {
            value.emit(cx);
        }
    }
}

impl<T: Show> Show for Option<T> {
    fn show(&self, printer: &mut Printer) {
        match self {
            Some(value) => printer.call("Some", false, &[value]),
            None => printer.call("None", false, &[]),
        }
    }
}
