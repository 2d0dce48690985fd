//! Linear facts about integers, and Fourier–Motzkin elimination to see whether they can hold.

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};

/// Past this many inequalities, elimination gives up and takes the facts to be possible.
const MAX_ROWS: usize = 200;

/// An integer that belongs to an unknown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Atom {
    /// Its value or, if it is no integer, its rank in the order of `<`.
    Value(usize),
    /// How many constructors with fields it holds, which is never negative.
    Size(usize),
}

/// Atoms in ascending order, each with a coefficient that is not 0.
type Terms = Vec<(Atom, i128)>;

/// A sum of multiples of atoms, and a constant. Arithmetic gives `None` when it overflows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Linear {
    pub terms: Terms,
    pub constant: i128,
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Linear {
        Linear { terms: Vec::new(), constant }
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Linear {
        Linear { terms: vec![(atom, 1)], constant: 0 }
    }
}

impl Linear {
    /// `a * self + b * other`.
    pub fn combine(&self, a: i128, other: &Linear, b: i128) -> Option<Linear> {
        let sum = |x: i128, y: i128| x.checked_mul(a)?.checked_add(y.checked_mul(b)?);
        let mut terms = Vec::new();
        for pair in self.terms.iter().merge_join_by(&other.terms, |x, y| x.0.cmp(&y.0)) {
            let term = match pair {
                EitherOrBoth::Both(x, y) => (x.0, sum(x.1, y.1)?),
                EitherOrBoth::Left(x) => (x.0, sum(x.1, 0)?),
                EitherOrBoth::Right(y) => (y.0, sum(0, y.1)?),
            };
            // The least integer has no negative.
            term.1.checked_neg()?;
            terms.extend((term.1 != 0).then_some(term));
        }
        Some(Linear { terms, constant: sum(self.constant, other.constant)? })
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    fn coefficient(&self, atom: Atom) -> i128 {
        self.terms.iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }
}

/// Sums that are known to be at least 0. Of two with the same terms, the tighter is kept.
#[derive(Debug, Clone, Default)]
pub struct Facts(BTreeMap<Terms, i128>);

impl Facts {
    /// Adds that `sum >= 0`. Gives `None` if that is false by itself.
    pub fn add(&mut self, mut sum: Linear) -> Option<()> {
        let Some(divisor) = sum.terms.iter().map(|term| term.1.abs()).reduce(gcd) else {
            return (sum.constant >= 0).then_some(());
        };
        sum.terms.iter_mut().for_each(|term| term.1 /= divisor);
        let constant = sum.constant.div_euclid(divisor);
        self.0.entry(sum.terms).and_modify(|known| *known = constant.min(*known)).or_insert(constant);
        Some(())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn mentions(&self, atom: Atom) -> bool {
        self.0.keys().flatten().any(|term| term.0 == atom)
    }

    /// False only if no integers satisfy both the facts and `sum >= 0`.
    pub fn allows(&self, sum: &Linear) -> bool {
        let mut related = self.related(sum.terms.iter().map(|term| term.0).collect());
        related.add(sum.clone()).and_then(|()| related.eliminate(None)).is_some()
    }

    /// The value nearest to 0 that the facts seem to allow.
    pub fn example(&self, atom: Atom) -> i128 {
        let bounds = self.related(vec![atom]).eliminate(Some(atom)).unwrap_or_default();
        let bound = |sign| bounds.0.get(&vec![(atom, sign)]).copied();
        let least = bound(1).map_or(0, i128::saturating_neg).max(0);
        bound(-1).map_or(least, |greatest| least.min(greatest))
    }

    /// The facts that share an atom with `atoms`, or with one that does.
    fn related(&self, mut atoms: Vec<Atom>) -> Facts {
        let mut related = Facts::default();
        let mut next = 0;
        while let Some(&atom) = atoms.get(next) {
            next += 1;
            if let Atom::Size(_) = atom {
                related.add(atom.into());
            }
            for (terms, &constant) in self.0.iter().filter(|row| row.0.iter().any(|term| term.0 == atom)) {
                related.add(Linear { terms: terms.clone(), constant });
                for (other, _) in terms {
                    if !atoms.contains(other) {
                        atoms.push(*other);
                    }
                }
            }
        }
        related
    }

    /// What follows for `kept` alone, or `None` if the facts contradict each other.
    fn eliminate(mut self, kept: Option<Atom>) -> Option<Facts> {
        while self.count() <= MAX_ROWS {
            let mut signs: BTreeMap<Atom, [usize; 2]> = BTreeMap::new();
            for (atom, coefficient) in self.0.keys().flatten().filter(|term| Some(term.0) != kept) {
                signs.entry(*atom).or_default()[usize::from(*coefficient > 0)] += 1;
            }
            let Some((atom, _)) = signs.into_iter().min_by_key(|(_, [below, above])| below * above) else {
                break;
            };
            let rows = std::mem::take(&mut self.0).into_iter();
            let (mut lower, mut upper) = (Vec::new(), Vec::new());
            for row in rows.map(|(terms, constant)| Linear { terms, constant }) {
                match row.coefficient(atom) {
                    0 => self.add(row)?,
                    1.. => lower.push(row),
                    _ => upper.push(row),
                }
            }
            for (low, up) in lower.iter().cartesian_product(&upper) {
                // Leaving out a row that overflows only allows more.
                if let Some(row) = low.combine(-up.coefficient(atom), up, low.coefficient(atom)) {
                    self.add(row)?;
                }
            }
        }
        Some(self)
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_allowed_has_no_solution() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut refused = 0;
        for _ in 0..2000 {
            let mut row = || {
                let terms = (0..3).map(|n| (Atom::Value(n), random.i128(-2..=2)));
                Linear { terms: terms.filter(|term| term.1 != 0).collect(), constant: random.i128(-4..=4) }
            };
            let rows: Vec<Linear> = (0..5).map(|_| row()).collect();
            let mut facts = Facts::default();
            if rows[1..].iter().all(|row| facts.add(row.clone()).is_some()) && !facts.allows(&rows[0]) {
                refused += 1;
                for (x, y, z) in itertools::iproduct!(-6..=6, -6..=6, -6..=6) {
                    let at = |row: &Linear, n, value: i128| row.coefficient(Atom::Value(n)) * value;
                    let holds =
                        |row: &Linear| at(row, 0, x) + at(row, 1, y) + at(row, 2, z) + row.constant >= 0;
                    assert!(!rows.iter().all(holds), "{rows:?} holds at {x}, {y}, {z}");
                }
            }
        }
        assert!(refused > 100, "only {refused} were refused");
    }
}
