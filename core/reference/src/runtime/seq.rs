//! The prelude's `Seq`: a window on a shared `VecDeque`, so that slicing copies nothing.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::collections::vec_deque::Iter;
use std::rc::Rc;

use super::Context;
use super::show::{Printer, Show};

#[derive(Clone)]
pub struct Seq<T> {
    /// Absent in a new sequence, which saves an allocation.
    items: Option<Rc<VecDeque<T>>>,
    start: usize,
    len: usize,
}

impl<T> Seq<T> {
    #[inline]
    pub fn nil() -> Self {
        Seq { items: None, start: 0, len: 0 }
    }

    pub fn of(items: Vec<T>) -> Self {
        Seq { start: 0, len: items.len(), items: (!items.is_empty()).then(|| Rc::new(items.into())) }
    }

    #[inline]
    pub fn iter(&self) -> Iter<'_, T> {
        self.items.as_ref().map_or_else(Iter::default, |items| items.range(self.start..self.start + self.len))
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.len
    }

    #[inline]
    fn item(&self, index: usize) -> Option<&T> {
        self.items.as_ref().filter(|_| index < self.len)?.get(self.start + index)
    }

    /// The first item of a sequence that is not empty.
    #[inline]
    pub fn head(&self) -> &T {
        self.item(0).expect("the pattern matched")
    }

    #[inline]
    fn nearest(&self, index: i128) -> usize {
        index.clamp(0, self.len as i128) as usize
    }

    #[inline]
    fn inside(&self, index: i128) -> Option<usize> {
        usize::try_from(index).ok().filter(|&index| index < self.len)
    }
}

impl<T: Clone> Seq<T> {
    /// Changes the items in place, after copying the window if they are shared.
    #[inline(always)]
    fn edit(mut self, cx: &mut Context, change: impl FnOnce(&mut VecDeque<T>)) -> Self {
        if self.items.as_ref().is_none_or(|items| Rc::strong_count(items) > 1) {
            cx.spend(self.len / 4);
            self.unshare();
        }
        let items = self.items.as_mut().and_then(Rc::get_mut).expect("it was just made unique");
        if items.len() != self.len {
            trim(items, self.start, self.len);
        }
        change(items);
        (self.start, self.len) = (0, items.len());
        self
    }

    #[inline(never)]
    fn unshare(&mut self) {
        let mut items = Vec::with_capacity(self.len + 4);
        if let Some((front, back)) = self.items.as_deref().map(VecDeque::as_slices) {
            let (start, end) = (self.start, self.start + self.len);
            items.extend_from_slice(&front[start.min(front.len())..end.min(front.len())]);
            items
                .extend_from_slice(&back[start.saturating_sub(front.len())..end.saturating_sub(front.len())]);
        }
        self.items = Some(Rc::new(items.into()));
    }

    pub fn cons(cx: &mut Context, first: T, rest: Self) -> Self {
        rest.edit(cx, |items| items.push_front(first))
    }

    /// The fields of a sequence that is not empty.
    #[inline]
    pub fn uncons(self) -> (T, Self) {
        let first = self.head().clone();
        (first, Seq { start: self.start + 1, len: self.len - 1, ..self })
    }
}

#[inline(never)]
fn trim<T>(items: &mut VecDeque<T>, start: usize, len: usize) {
    items.truncate(start + len);
    (0..start).for_each(|_| drop(items.pop_front()));
}

/// The prelude's native functions, with their signatures.
impl<T: Clone + Ord> Seq<T> {
    #[inline]
    pub fn len(_: &mut Context, seq: &Self) -> i128 {
        seq.len as i128
    }

    #[inline]
    pub fn get(_: &mut Context, seq: &Self, index: i128) -> Option<T> {
        seq.item(index.try_into().ok()?).cloned()
    }

    #[inline]
    pub fn push(cx: &mut Context, seq: Self, item: T) -> Self {
        seq.edit(cx, |items| items.push_back(item))
    }

    pub fn concat(cx: &mut Context, left: Self, right: Self) -> Self {
        cx.spend(left.len.min(right.len));
        match (left.len, right.len) {
            (0, _) => right,
            (_, 0) => left,
            (short, long) if short < long / 4 => {
                right.edit(cx, |items| left.iter().rev().for_each(|item| items.push_front(item.clone())))
            }
            _ => left.edit(cx, |items| items.extend(right.iter().cloned())),
        }
    }

    #[inline]
    pub fn take(_: &mut Context, seq: Self, count: i128) -> Self {
        Seq { len: seq.nearest(count), ..seq }
    }

    #[inline]
    pub fn skip(_: &mut Context, seq: Self, count: i128) -> Self {
        let count = seq.nearest(count);
        Seq { start: seq.start + count, len: seq.len - count, ..seq }
    }

    pub fn insert(cx: &mut Context, seq: Self, index: i128, item: T) -> Self {
        let index = seq.nearest(index);
        cx.spend(index.min(seq.len - index) / 8);
        seq.edit(cx, |items| items.insert(index, item))
    }

    pub fn remove(cx: &mut Context, seq: Self, index: i128) -> Self {
        let Some(index) = seq.inside(index) else { return seq };
        cx.spend(index.min(seq.len - index) / 8);
        seq.edit(cx, |items| drop(items.remove(index)))
    }

    pub fn set(cx: &mut Context, seq: Self, index: i128, item: T) -> Self {
        let Some(index) = seq.inside(index) else { return seq };
        seq.edit(cx, |items| items[index] = item)
    }

    pub fn splice(cx: &mut Context, seq: Self, start: i128, end: i128, new: Self) -> Self {
        let (start, end) = (seq.nearest(start), seq.nearest(end.max(start)));
        let (before, after) = (start, seq.len - end);
        cx.spend(new.len + before.min(after) / 4);
        // Turning the gap to an end moves the shorter side only.
        seq.edit(cx, |items| {
            items.rotate_right(after);
            items.truncate(after + before);
            items.extend(new.iter().cloned());
            items.rotate_left(after);
        })
    }

    pub fn position(cx: &mut Context, seq: &Self, item: &T) -> Option<i128> {
        let found = seq.iter().position(|other| other == item);
        cx.spend(found.unwrap_or(seq.len) * 2);
        found.map(|index| index as i128)
    }

    pub fn reversed(cx: &mut Context, seq: Self) -> Self {
        cx.spend(seq.len);
        seq.edit(cx, |items| items.make_contiguous().reverse())
    }

    pub fn sorted(cx: &mut Context, seq: Self) -> Self {
        cx.spend(seq.len * 8);
        seq.edit(cx, |items| items.make_contiguous().sort())
    }

    pub fn repeat(cx: &mut Context, item: T, count: i128) -> Self {
        let count = count.max(0).try_into().unwrap_or(usize::MAX);
        cx.spend(count);
        Seq::of(vec![item; count])
    }

    pub fn range(cx: &mut Context, start: i128, end: i128) -> Seq<i128> {
        let count = end.saturating_sub(start).max(0).try_into().unwrap_or(usize::MAX);
        cx.spend(count);
        Seq::of((0..count).map(|index| start + index as i128).collect())
    }

    pub fn flatten(cx: &mut Context, parts: Seq<Self>) -> Self {
        cx.spend(parts.iter().map(Seq::count).sum());
        Seq::of(parts.iter().flat_map(Seq::iter).cloned().collect())
    }
}

impl<T: Ord> Ord for Seq<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.iter().cmp(other.iter())
    }
}

impl<T: Ord> PartialOrd for Seq<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Ord> PartialEq for Seq<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.iter().eq(other.iter())
    }
}

impl<T: Ord> Eq for Seq<T> {}

impl<T: Show> Show for Seq<T> {
    fn show(&self, printer: &mut Printer) {
        printer.list("[", &mut self.iter().map(|item| item as &dyn Show), "]");
    }
}
