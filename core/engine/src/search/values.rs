//! Chooses scalars: near one another, equal to earlier ones, or taken from an object's contents.

use adtfuzz_spec::ir::{IntKind, MAX_PARAMS};

use super::domain::Domain;
use super::entropy::Entropy;
use super::pace::Span;
use super::plan::Header;
use super::run::Runner;
use crate::target::{Instance, Role, Scalar};

/// One pool for each of the spec's parameters, one for integers and one for characters.
pub const POOLS: usize = MAX_PARAMS + 2;
const INTEGERS: usize = MAX_PARAMS;
const CHARS: usize = MAX_PARAMS + 1;
/// How many bits of a value vary, by the header's choice.
pub const SPREADS: [u32; 16] = [1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 10, 12, 16, 20, 64];
/// Each width of UTF-8, and each kind of line break.
const ALPHABET: [char; 16] = [
    'a',
    'b',
    ' ',
    '\n',
    '\r',
    'é',
    '€',
    '𝄞',
    'A',
    '\t',
    '\u{2028}',
    '\u{85}',
    '\u{c}',
    '\u{301}',
    '\0',
    '\u{10ffff}',
];
const RECENT: usize = 64;

/// The values of one sort in one case.
#[derive(Clone)]
pub struct Pool {
    /// Fresh values are `base` plus some of the bits of `mask`.
    pub base: u64,
    pub mask: u64,
    recent: [u64; RECENT],
    drawn: usize,
    /// Values in an object, when it was last looked at.
    landmarks: Vec<u64>,
}

impl Default for Pool {
    fn default() -> Self {
        Pool { base: 0, mask: 0, recent: [0; RECENT], drawn: 0, landmarks: Vec::new() }
    }
}

impl Pool {
    #[inline(always)]
    fn note(&mut self, word: u64) {
        self.recent[self.drawn % RECENT] = word;
        self.drawn += 1;
    }
}

#[derive(Default)]
pub struct Values {
    pub pools: [Pool; POOLS],
    domain: Domain,
    pub spans: [Option<Span>; POOLS],
    alphabet: [char; 4],
    last_letter: char,
    /// The slot, its size and the case's cost when the landmarks were taken.
    surveyed: Option<(usize, u64, u64)>,
    /// About how many bits the largest sizes in this case have.
    pub size_bits: u32,
}

#[inline(always)]
pub fn pool_of(role: Role) -> Option<usize> {
    match role {
        Role::Element(index) => Some(index % MAX_PARAMS),
        Role::Int(IntKind::Int | IntKind::Nat) => Some(INTEGERS),
        Role::Int(IntKind::Char) => Some(CHARS),
        _ => None,
    }
}

/// Many structures split a value of this many bits at a word's worth of bits, a byte, a half word or a word.
fn boundary(bits: u32, entropy: &mut Entropy) -> u64 {
    let choices = [6, 8, 16, 16, 32, 32];
    1 << entropy.pick(&choices[..choices.partition_point(|&choice| choice < bits).max(1)])
}

impl Values {
    fn letter(&mut self, bits: u32) -> char {
        let completes_crlf = self.last_letter == '\r' && bits & 12 != 0;
        self.last_letter = if completes_crlf { '\n' } else { self.alphabet[bits as usize % 4] };
        self.last_letter
    }

    pub fn reset(&mut self, instance: &Instance, header: &Header) {
        let mut entropy = Entropy::new(header.seed);
        self.domain.reset(header.seed, instance.integers);
        for (index, pool) in self.pools[..=INTEGERS].iter_mut().enumerate() {
            let (min, max) = instance
                .elements
                .get(index)
                .and_then(Option::as_ref)
                .map_or((0, u64::MAX), |element| (element.min, element.max));
            let (bits, extent) =
                (SPREADS[header.spreads as usize >> (4 * index) & 15], max.wrapping_sub(min as u64));
            pool.mask = (u64::MAX >> (64 - bits)) & (u64::MAX >> extent.leading_zeros());
            pool.base = if min < 0 { (pool.mask / 4).wrapping_neg() } else { 0 };
            if header.has(Header::SHIFTED) {
                let scalar_bits = u64::BITS - extent.leading_zeros();
                let boundary = boundary(scalar_bits, &mut entropy);
                match entropy.below(6) {
                    0 => pool.base = max.wrapping_sub(pool.mask),
                    1 => pool.base = min as u64,
                    2 => pool.base = boundary.saturating_sub(pool.mask / 2 + 1),
                    3 => pool.mask |= (boundary * 3) | (3 << 16),
                    _ => pool.mask |= boundary * entropy.pick(&[1, 3, 7]),
                }
            }
            (pool.recent[0], pool.drawn) = (pool.base, 1);
        }
        self.spans = [None; POOLS];
        let letters = entropy.pick(&[2, 5, 8, 8, 8, 16]);
        self.alphabet = std::array::from_fn(|_| entropy.pick(&ALPHABET[..letters]));
        // A line break of two characters is the one that can be cut in two.
        self.alphabet[0] = if entropy.one_in(3) { '\r' } else { self.alphabet[0] };
        (self.surveyed, self.size_bits, self.last_letter) = (None, 5, ' ');
    }
}

impl Runner<'_, '_> {
    /// A value for an argument of a call on the object in `slot`.
    #[inline(always)]
    pub fn scalar(&mut self, scalar: &Scalar, slot: usize, entropy: &mut Entropy) -> u64 {
        if !self.oracle.earlier.scalars.is_empty() {
            self.take_results();
        }
        let bits = entropy.next();
        match pool_of(scalar.role) {
            Some(index) if index != CHARS => {
                let pool = &self.scratch.values.pools[index];
                // Both are worked out, so that the usual choice costs no branch.
                let fresh = pool.base.wrapping_add(
                    u64::from(bits >> 5).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) & pool.mask,
                );
                let recent = pool.recent[(((bits >> 16) as usize * pool.drawn.min(RECENT)) >> 16) % RECENT];
                let usual = std::hint::select_unpredictable(bits & 31 < 18, fresh, recent);
                let word = scalar.wrap(if bits & 31 < 29 {
                    usual
                } else {
                    self.special(scalar, index, usual, slot, entropy)
                });
                self.scratch.values.pools[index].note(word);
                word
            }
            _ => self.unpooled(scalar, bits, slot, entropy),
        }
    }

    /// Lets later arguments be what calls have given.
    #[inline(never)]
    fn take_results(&mut self) {
        let values = &mut self.scratch.values;
        for given in self.oracle.earlier.scalars.drain(..) {
            match (given.role, pool_of(given.role)) {
                (Role::Int(IntKind::Named(kind)), _) => values.domain.note_result(kind.into(), given),
                (_, Some(pool)) => values.pools[pool].note(given.word),
                _ => {}
            }
        }
    }

    #[inline(never)]
    fn special(
        &mut self,
        scalar: &Scalar,
        pool: usize,
        usual: u64,
        slot: usize,
        entropy: &mut Entropy,
    ) -> u64 {
        let nudge = entropy.pick(&[0, 0, 1, u64::MAX]);
        let word = match entropy.below(16) {
            0 => return entropy.pick(&[scalar.min as u64, scalar.max, 0]),
            1 => 1 << entropy.below(u64::from(64 - scalar.max.leading_zeros())),
            2..=7 => return usual.wrapping_add(entropy.pick(&[1, u64::MAX])),
            _ => {
                let landmarks = self.landmarks(pool, slot, false);
                let (any, ends) = (entropy.try_pick(landmarks), [landmarks.first(), landmarks.last()]);
                if entropy.one_in(4) { entropy.pick(&ends).copied() } else { any }.unwrap_or(usual)
            }
        };
        word.wrapping_add(nudge)
    }

    /// The values of one pool in the object in `slot`. Unless they must be `exact`, they are taken
    /// again only when that costs little beside the calls made since.
    pub fn landmarks(&mut self, pool: usize, slot: usize, exact: bool) -> &[u64] {
        let (values, oracle) = (&mut self.scratch.values, &mut *self.oracle);
        let (size, cost) = (oracle.size(slot), oracle.cost());
        let stale =
            |(_, then, when): (usize, u64, u64)| exact || cost - when > 4 * size + 64 || size > 3 * then + 8;
        if values.surveyed.is_none_or(stale) {
            values.surveyed = Some((slot, size, cost));
            values.pools.iter_mut().for_each(|pool| pool.landmarks.clear());
            let (item, contents) = (&oracle.instance.item, oracle.target.reference.contents);
            if let Some((item, words)) = item.as_ref().zip(oracle.describe(contents, slot)) {
                let mut note = |scalar: &Scalar, at: usize| {
                    pool_of(scalar.role)
                        .into_iter()
                        .for_each(|pool| values.pools[pool].landmarks.push(words[at]))
                };
                (0..words[0]).fold(1, |at, _| item.walk(words, at, &mut note));
            }
        }
        &values.pools[pool].landmarks
    }

    fn unpooled(&mut self, scalar: &Scalar, bits: u32, slot: usize, entropy: &mut Entropy) -> u64 {
        let word = match scalar.role {
            Role::Int(IntKind::Index) => self.index(bits, self.oracle.size(slot), slot, entropy),
            Role::Int(IntKind::Count) => self.count(bits, slot, entropy),
            Role::Int(IntKind::Named(kind)) => {
                let family =
                    if self.oracle.is_live(slot) { self.oracle.earlier.family(slot) } else { u64::MAX };
                return self.scratch.values.domain.draw(kind.into(), scalar, family, entropy);
            }
            Role::Int(_) => self.scratch.values.letter(bits).into(),
            _ => u64::from(bits & 1),
        };
        word.min(scalar.max)
    }

    /// A position in something of length `len`, or just outside it.
    pub fn index(&mut self, bits: u32, len: u64, slot: usize, entropy: &mut Entropy) -> u64 {
        let (any, few) = ((u64::from(bits >> 5) * len) >> 27, u64::from(bits >> 5) % 4);
        match bits & 31 {
            0..=12 => any,
            16..=18 => 0,
            19..=20 => len.saturating_sub(1),
            21..=23 => len,
            24 => few.min(len),
            25 => len.saturating_sub(few),
            26 => len + 1,
            27..=28 => entropy.size(1, len.max(2).ilog2()).min(len),
            29 => len.saturating_sub(entropy.size(1, len.max(2).ilog2())),
            13..=15 | 30 => self.stretch(slot, entropy).unwrap_or(any).min(len),
            _ if entropy.one_in(4) => {
                entropy.pick(&[u64::MAX, u64::MAX / 2 + 1, u32::MAX.into(), 2 * len + 2])
            }
            _ => any,
        }
    }

    /// About the distance from an integer in the contents to the next one, such as a run's length,
    /// or to the end of its block.
    fn stretch(&mut self, slot: usize, entropy: &mut Entropy) -> Option<u64> {
        let size = self.oracle.size(slot);
        let landmarks = self.catalog.holds_integers.then(|| self.landmarks(INTEGERS, slot, false))?;
        if let (Some(first), true) = (landmarks.first(), size >= 32 && entropy.one_in(2)) {
            let block = boundary(size.ilog2() + 2, entropy);
            return Some(
                (block - first % block + block * entropy.below(size / block).min(entropy.below(3)))
                    - entropy.below(2),
            );
        }
        let pairs = (landmarks.len() as u64).checked_sub(1).filter(|&pairs| pairs > 0)?;
        let at = [0, pairs - 1, entropy.below(pairs)][entropy.below(3) as usize] as usize;
        Some(landmarks[at].abs_diff(landmarks[at + 1]).saturating_add(entropy.pick(&[0, 1, 1, 2])))
    }

    /// A size to allocate or fill.
    fn count(&mut self, bits: u32, slot: usize, entropy: &mut Entropy) -> u64 {
        match bits & 7 {
            0..=2 => u64::from(bits >> 3) % 9,
            3 => (self.oracle.size(slot) + u64::from(bits >> 3) % 4).saturating_sub(1),
            4..=6 => entropy.size(1, 7),
            _ => entropy.size(1, self.scratch.values.size_bits.max(8)),
        }
    }
}
