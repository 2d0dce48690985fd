//! Elements, and how values are written as words.

use std::cmp::Ordering;

use super::abi::Context;
use super::seq::Seq;
pub use super::show::{Printer, Show};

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
    fn word(self, flip: &[u64; 4], shown_tags: u64) -> u64 {
        (self.key ^ flip[P]) | (u64::from(self.tag) & shown_tags)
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

impl Printer {
    pub fn new(cx: &Context) -> Self {
        Printer { flip: cx.flip, shown_tags: cx.shown_tags, ..Printer::default() }
    }
}

impl<const P: usize> Show for Element<P> {
    fn show(&self, printer: &mut Printer) {
        let word = self.word(&printer.flip, printer.shown_tags);
        if printer.flip[P] == 0 { i128::from(word) } else { i128::from(word as i64) }.show(printer);
    }
}

impl<const P: usize> Emit for Element<P> {
    #[inline(always)]
    fn emit(&self, cx: &mut Context) {
        cx.emit(self.word(&cx.flip, cx.shown_tags));
    }
}

impl Emit for bool {
    #[inline(always)]
    fn emit(&self, cx: &mut Context) {
        cx.emit((*self).into());
    }
}

impl Emit for i128 {
    #[inline(always)]
    fn emit(&self, cx: &mut Context) {
        cx.emit(*self as u64);
    }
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

impl<T: Emit> Emit for Seq<T> {
    fn emit(&self, cx: &mut Context) {
        cx.emit(self.count() as u64);
        self.iter().for_each(|item| item.emit(cx));
    }
}
