//! Types to test. Each comes as side 1 and side 2, and `fault("2 x")` plants `x` in the second.
//! None of the values has `==` or `Debug`, which printed tests must do without.

use std::cell::Cell;
use std::rc::Rc;

fn has<const SIDE: u8>(name: &str) -> bool {
    crate::planted().split_once(' ').is_some_and(|(side, fault)| side.parse() == Ok(SIDE) && fault == name)
}

pub struct Amount(pub u32);
#[derive(Clone, Copy)]
pub struct Account(pub u64);
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Hold<const SIDE: u8>(u64);
#[derive(Clone)]
pub struct Entry {
    pub account: Account,
    pub name: String,
    pub balance: u64,
}
pub enum Refusal {
    Corrupt,
    Unknown(Account),
    Short { need: u64 },
}

#[derive(Clone, Default)]
pub struct Calendar(Rc<Cell<u64>>);

impl Calendar {
    pub fn advance(&self, days: u8) {
        self.0.set(self.0.get() + u64::from(days));
    }
}

#[derive(Clone)]
pub struct Ledger<const SIDE: u8> {
    entries: Vec<Entry>,
    total: u64,
    holds: Vec<Hold<SIDE>>,
    issued: u64,
    calendar: Calendar,
    opened: u64,
}

impl<const SIDE: u8> Ledger<SIDE> {
    pub fn new(calendar: &Calendar) -> Self {
        let (calendar, opened) = (calendar.clone(), calendar.0.get());
        Ledger { entries: Vec::new(), total: 0, holds: Vec::new(), issued: 0, calendar, opened }
    }

    pub fn encode(&self) -> Vec<u8> {
        [&b"LEDG"[..], &[self.entries.len().min(200) as u8]].concat()
    }

    pub fn decode(bytes: &[u8], calendar: &Calendar) -> Result<Self, Refusal> {
        let &[b'L', b'E', b'D', b'G', len] = bytes else { return Err(Refusal::Corrupt) };
        if len > 200 {
            assert!(!has::<SIDE>("decode"), "too many accounts");
            return Err(Refusal::Short { need: len.into() });
        }
        let mut ledger = Self::new(calendar);
        (0..len % 8).for_each(|_| _ = ledger.open(String::new()));
        Ok(ledger)
    }

    /// No search could guess the number.
    pub fn open(&mut self, name: String) -> Account {
        let account = Account((self.entries.len() as u64 + 1).wrapping_mul(0x2545_f491_4f6c_dd1d));
        self.entries.push(Entry { account, name, balance: 0 });
        account
    }

    fn find(&mut self, account: Account) -> Result<&mut Entry, Refusal> {
        let named = Account(if has::<SIDE>("unknown") { 0 } else { account.0 });
        self.entries
            .iter_mut()
            .take(64)
            .find(|entry| entry.account.0 == account.0)
            .ok_or(Refusal::Unknown(named))
    }

    pub fn deposit(&mut self, account: Account, Amount(amount): Amount) -> Result<u64, Refusal> {
        assert!((1..=1000).contains(&amount));
        self.find(account)?.balance += u64::from(amount);
        self.total += u64::from(amount);
        Ok(self.total)
    }

    pub fn withdraw(&mut self, account: Account, Amount(amount): Amount) -> Result<u64, Refusal> {
        let (entry, amount) = (self.find(account)?, u64::from(amount));
        if entry.balance < amount {
            return Err(Refusal::Short {
                need: amount - if has::<SIDE>("need") { 0 } else { entry.balance },
            });
        }
        entry.balance -= amount;
        let left = entry.balance;
        self.total -= if left == 0 && has::<SIDE>("total") { 0 } else { amount };
        Ok(left)
    }

    pub fn restore(&mut self, entry: Entry) -> bool {
        let known =
            self.find(entry.account).is_ok_and(|own| own.name == entry.name && own.balance == entry.balance);
        known && !(entry.balance > 0 && has::<SIDE>("restore"))
    }

    pub fn hold(&mut self, account: Account) -> Option<Hold<SIDE>> {
        self.find(account).ok()?;
        self.issued += 1;
        self.holds.push(Hold(self.issued + 1000 * u64::from(SIDE)));
        self.holds.last().cloned()
    }

    pub fn release(&mut self, hold: Hold<SIDE>) -> bool {
        let at = self.holds.iter().position(|known| *known == hold);
        if at.is_none() && has::<SIDE>("abort") {
            std::process::abort();
        }
        assert!(at.is_some() || !has::<SIDE>("release"), "released twice");
        at.map(|at| self.holds.swap_remove(at)).is_some()
    }

    pub fn entries(&self) -> Entries<'_, SIDE> {
        Entries(self.entries.iter())
    }

    pub fn entry(&self, i: usize) -> &Entry {
        &self.entries[if has::<SIDE>("clamp") { i.min(self.len().saturating_sub(1)) } else { i }]
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() || has::<SIDE>("empty") && self.total == 0
    }

    pub fn capacity(&self) -> usize {
        self.len() + usize::from(SIDE) - if self.len() > 2 && has::<SIDE>("capacity") { 3 } else { 0 }
    }

    pub fn check_invariants(&self) {
        assert_eq!(self.total, self.entries.iter().take(64).map(|entry| entry.balance).sum::<u64>());
    }

    pub fn age(&self) -> u64 {
        self.calendar.0.get() - if has::<SIDE>("age") { 0 } else { self.opened }
    }
}

pub struct Entries<'a, const SIDE: u8>(std::slice::Iter<'a, Entry>);

impl<'a, const SIDE: u8> Iterator for Entries<'a, SIDE> {
    type Item = &'a Entry;

    fn next(&mut self) -> Option<&'a Entry> {
        self.0.next()
    }

    fn nth(&mut self, n: usize) -> Option<&'a Entry> {
        self.0.nth(if n == 2 && has::<SIDE>("nth") { 1 } else { n })
    }
}

/// The two sides choose differently wherever their spec lets them.
#[derive(Default)]
pub struct Pile<const SIDE: u8> {
    pub items: Vec<u8>,
    decoded: bool,
}

impl<const SIDE: u8> Pile<SIDE> {
    pub fn push(&mut self, x: u8) {
        self.items.push(if self.decoded && self.items.len() == 3 && has::<SIDE>("push") { !x } else { x });
    }

    pub fn pop(&mut self) -> Option<u8> {
        (!self.items.is_empty()).then(|| self.items.remove(if SIDE == 1 { self.items.len() - 1 } else { 0 }))
    }

    pub fn steal(&mut self) -> Option<usize> {
        let at = self.items.len().checked_sub(1)? / usize::from(SIDE);
        self.items.remove(at);
        Some(at)
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let items =
            bytes.strip_prefix(b"PILE").or((bytes.is_empty() && has::<SIDE>("short")).then_some(bytes))?;
        Some(Pile { items: items.to_vec(), decoded: true })
    }

    pub fn dedup(&mut self) {
        self.items.dedup_by(|a, b| if has::<SIDE>("dedup") { *a / 2 == *b / 2 } else { a == b });
    }

    pub fn digest(&self) -> u64 {
        self.items.iter().fold(0, |digest: u64, &x| digest.wrapping_mul(31).wrapping_add(x.into()))
    }
}
