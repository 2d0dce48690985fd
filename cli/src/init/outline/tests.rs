//! What is drafted for each kind of signature. `cli/tests/init` compiles and runs such drafts.

use super::*;
use crate::init::subject::Subject;

/// The spec of the type `Shop` in `source`, and its bindings.
fn draft(source: &str) -> String {
    let library = Library { name: "shop".to_owned(), sources: Sources::parse(source), vantage: None };
    let subject = library.qualify("shop", &Subject("Shop".to_owned())).unwrap();
    let outline = Outline::read(&library, &library.type_of(&subject).unwrap(), &BTreeSet::new());
    let text = outline.spec_text(&subject.0);
    adtfuzz_spec::load_text("shop.adt", &text).unwrap_or_else(|error| panic!("{error}"));
    text + &outline.operations.iter().map(|it| &it.binding).join("\n")
}

#[track_caller]
fn assert_drafts(source: &str, present: &[&str], absent: &[&str]) {
    let text = draft(source);
    present.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
    absent.iter().for_each(|part| assert!(!text.contains(part), "`{part}` in:\n{text}"));
}

#[test]
fn a_size_is_kept_small_and_a_position_near_the_length() {
    assert_drafts(
        "pub struct Shop; pub type Cents = u64;
         impl Shop {
             pub fn new(capacity: u32, precision: u8) -> Self {}
             pub fn len(&self) -> usize {}
             pub fn reserve(&mut self, more: usize) {}
             pub fn insert(&mut self, index: usize, price: Cents) -> u32 {}
             pub fn get(&self, index: usize) -> i8 {}
             pub fn cancel(&mut self, order_id: u32) {}
         }",
        &[
            "new(capacity: Count, precision: 0..=16)",
            "reserve(&mut self, more: Count)",
            "insert(&mut self, index: Count, price: Cents) -> Id",
            "get(&self, index: Index) -> Int",
            "cancel(&mut self, order_id: Id)",
        ],
        &[],
    );
}

#[test]
fn a_hidden_value_is_a_handle_only_if_a_change_issues_it() {
    assert_drafts(
        "pub struct Shop<T>(T); pub struct Index(usize); pub struct Price(u64); pub struct Secret(u8);
         impl Index { pub fn new(at: usize) -> Index {} }
         impl Price { pub fn new(cents: u64) -> Price {} pub fn get(self) -> u64 { self.0 } }
         impl<X> Shop<X> {
             pub fn add(&mut self, item: X, price: Price) -> Index {}
             pub fn take(&mut self, index: Index) -> Option<Price> {}
             pub fn unlock(&self, secret: &Secret) {}
         }",
        &[
            "type ShopIndex = Handle;",
            "add(&mut self, item: T, price: Nat) -> ShopIndex",
            "Handle::of(a.add(item, shop::Price::new(price)))",
            "take(&mut self, index: ShopIndex) -> Option<Nat>",
            "unlock: no value of `Secret` can be made for `secret`",
        ],
        &[],
    );
}

#[test]
fn a_panic_is_allowed_only_where_it_is_promised_and_can_be_reached() {
    assert_drafts(
        "/// A shop. `close` panics on Sundays.
         pub struct Shop;
         impl Shop {
             /// # Panics
             /// If it is not there.
             pub fn remove(&mut self, item: u8) {}
             /// Like [`Self::remove`].
             pub fn discard(&mut self, item: u8) { self.remove(item) }
             /// Like `remove`, but never panics.
             pub fn try_remove(&mut self, item: u8) { self.remove(item) }
             /// Panics if the storage exceeds `isize::MAX` bytes.
             pub fn push(&mut self, open: bool) {}
             pub fn close(&mut self) {}
             /// `days` must be at least 1.
             pub fn rest(&mut self, days: u8) {}
             pub fn sell(&mut self, qty: u32) { assert!(qty > 0); }
             pub fn buy(&mut self, qty: u32) { self.0 += qty; assert!(qty > 0); }
         }",
        &[
            "_.remove(_) may panic",
            "_.discard(_) may panic",
            "_.close() may panic",
            "_.rest(_) may panic",
            "_.sell(_) may panic",
        ],
        &["_.try_remove", "_.push", "_.buy"],
    );
}

#[test]
fn only_what_follows_a_hash_table_loses_its_order() {
    assert_drafts(
        "use std::collections::*;
         pub struct Shop { stock: HashMap<u8, u8>, log: Vec<u16> }
         impl Shop {
             fn walk(&self) -> Vec<u8> { self.stock.keys().copied().collect() }
             pub fn items(&self) -> Vec<u8> { self.walk() }
             pub fn sorted(&self) -> Vec<u8> { let mut all = self.walk(); all.sort(); all }
             pub fn log(&self) -> impl Iterator<Item = &u16> { self.log.iter() }
             pub fn any(&self) -> Option<u8> { self.stock.keys().next().copied() }
             pub fn total(&self) -> u8 { self.stock.values().sum() }
             pub fn capacity(&self) -> usize {}
         }",
        &[
            "fn items(&self) -> Unordered<Nat>",
            "fn sorted(&self) -> Bytes",
            "fn log(&self) -> Iter<Nat>",
            "free fn any",
            "    fn total",
            "free fn capacity",
        ],
        &["fn walk"],
    );
}

#[test]
fn a_change_that_reads_the_real_clock_frees_every_result() {
    let source = "pub struct Shop { till: Till } struct Till;
         impl Till { fn stamp(&mut self) { self.at = std::time::Instant::now(); } }
         impl Shop {
             pub fn sell(&mut self) { self.till.stamp() }
             pub fn sold(&self) -> u32 {}
             pub fn wait(&self) { std::thread::sleep(self.pause) }
         }";
    assert_drafts(source, &["`sell` reads the real clock", "free fn sold", "wait: it can block"], &[]);
    assert_drafts(&source.replace("self.till.stamp()", ""), &["fn sold"], &["free"]);
}

#[test]
fn types_that_lead_in_a_circle_come_to_an_end() {
    assert_drafts(
        "pub struct Shop<T>(Box<Shop<Vec<T>>>); pub type A = B; pub type B = A;
         pub enum Tree { Leaf, Fork(Vec<Tree>) }
         impl<T> Shop<T> { pub fn a(&self, x: A) {} pub fn plant(&self, tree: Tree) {} pub fn tree(&self) -> Tree {} }",
        &["a: no value of", "type Tree = Handle", "fn plant(&self, tree: Tree)"],
        &[],
    );
}
