//! An instance's bindings, sorted by what their signatures say they are good for.

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::{IntKind, Mode};
use itertools::Itertools;

use super::clock::BurstLimit;
use crate::stable_hash;
use crate::target::{Action, Binding, Form, Instance, Output, Role, Shape, Target};

const TABLE_BITS: u32 = 12;
const PLAIN_WEIGHT: u32 = 8;

pub struct Catalog<'t> {
    /// Every operation's bindings, by ascending hash.
    pub entries: Vec<Entry<'t>>,
    /// For each top of a hash, the first entry whose hash is no less.
    table: Vec<u16>,
    /// Make an object from nothing, or from data.
    pub creators: Vec<&'t Binding>,
    pub empty_creators: Vec<&'t Binding>,
    pub cloner: Option<&'t Binding>,
    /// Read an object with no argument: a small result, or an iterator or a list.
    pub probes: Vec<&'t Binding>,
    pub listers: Vec<&'t Binding>,
    /// Read an object at one key, index or range.
    pub lookups: Vec<&'t Binding>,
    /// Read an object with arguments or a script, each as often as its weight says.
    pub questions: Vec<&'t Binding>,
    /// Read two objects.
    pub comparers: Vec<&'t Binding>,
    /// Change an object with no argument.
    pub drainers: Vec<&'t Binding>,
    /// Take a list of the spec's `contents`, or one item of them.
    pub bulk_builders: Vec<&'t Binding>,
    pub item_builders: Vec<&'t Binding>,
    pub cue: Option<&'t Binding>,
    pub moves: Vec<Move>,
    /// The options that may be sizes, such as a bounded type's capacity.
    pub named_sizes: Vec<u64>,
    /// Whether the spec's `contents` are made of integers, and not only of elements.
    pub holds_integers: bool,
}

/// A binding, and what it has been seen to do to sizes. That guides only the making of plans: how
/// one runs must not depend on what ran before.
pub struct Entry<'t> {
    pub hash: u32,
    pub binding: &'t Binding,
    pub skipped: bool,
    pub weight: u32,
    pub calls: u32,
    pub grew: u32,
    pub shrank: u32,
    /// Calls on objects that were not tiny, and how many of them lost a third or more.
    pub sizeable: u32,
    pub collapsed: u32,
    /// What the calls on small objects have cost, and how many there were.
    pub cost: u32,
    pub costed: u32,
    pub limit: BurstLimit,
}

impl Entry<'_> {
    /// Once enough is known, the counts stay as they are.
    #[inline(always)]
    pub fn is_learning(&self) -> bool {
        self.calls < 1 << 11
    }

    pub fn note(&mut self, before: u64, after: u64, cost: u64) {
        self.calls += 1;
        self.grew += u32::from(after > before);
        self.shrank += u32::from(after + 1 == before);
        self.sizeable += u32::from(before >= 6);
        self.collapsed += u32::from(before >= 6 && 3 * after <= 2 * before);
        self.costed += u32::from(before < 64);
        self.cost += if before < 64 { cost.min(1000) as u32 } else { 0 };
    }

    /// Whether one call takes as long as several plain ones.
    pub fn is_heavy(&self) -> bool {
        self.cost > 3 * self.costed
    }

    pub fn grows(&self) -> bool {
        self.grew * 8 > self.calls || self.calls < 4 && self.binding.changes && self.binding.fields.len() > 1
    }

    /// Whether it takes items out one at a time.
    pub fn shrinks(&self) -> bool {
        self.shrank * 16 > self.calls && !self.collapses() && self.binding.repeats()
    }

    pub fn takes_list(&self) -> bool {
        self.binding.data().any(|shape| matches!(shape, Shape::List(..)))
    }

    pub fn collapses(&self) -> bool {
        self.collapsed * 6 > self.sizeable
    }
}

fn has_integer(shape: &Shape) -> bool {
    match shape.plain() {
        Shape::Scalar(scalar) => matches!(scalar.role, Role::Int(kind) if kind != IntKind::Char),
        Shape::Tuple(fields) => fields.iter().any(has_integer),
        Shape::Choice(_, variants) => variants.iter().flat_map(|variant| &variant.fields).any(has_integer),
        _ => false,
    }
}

/// How often an operation is called, by how many ways there are to call it.
fn weight(binding: &Binding) -> u32 {
    let has_range = binding.data().any(|shape| matches!(shape, Shape::Choice(Form::Range, _)));
    if binding.only_reads && binding.fields.len() == 1 {
        // The probes and the end of a case call these anyway.
        return PLAIN_WEIGHT / 4;
    }
    PLAIN_WEIGHT * (1 + u32::from(has_range) + 2 * u32::from(binding.iterates()))
}

impl<'t> Catalog<'t> {
    pub fn new(target: &Target, instance: &'t Instance, avoided: &[String]) -> Self {
        let skipped = |binding: &Binding| binding.skipped || avoided.contains(&binding.name);
        let operations =
            || instance.bindings.iter().filter(|binding| matches!(binding.action, Action::Operation(_)));
        let entry = |binding: &'t Binding| Entry {
            hash: stable_hash(binding.label().as_bytes()),
            binding,
            skipped: skipped(binding),
            weight: weight(binding),
            calls: 0,
            grew: 0,
            shrank: 0,
            sizeable: 0,
            collapsed: 0,
            cost: 0,
            costed: 0,
            limit: BurstLimit::default(),
        };
        let entries = operations().map(entry).sorted_by_key(|entry| entry.hash).collect_vec();
        let first_from =
            |top: u32| entries.partition_point(|entry| entry.hash < top << (32 - TABLE_BITS)) as u16;

        let select = |modes: &[Mode], wanted: &dyn Fn(&Binding, &[&Shape]) -> bool| {
            let fits = |binding: &Binding| {
                binding.objects.iter().map(|object| &object.mode).eq(modes)
                    && wanted(binding, &binding.data().collect_vec())
            };
            operations()
                .filter(|binding| !skipped(binding) && fits(binding))
                .sorted_by_key(|binding| binding.operation)
                .collect_vec()
        };
        let lists = |binding: &Binding| {
            binding.iterates()
                || matches!(&binding.output, Output::Data(shape) if matches!(shape.plain(), Shape::List(..)))
        };
        let is_item = |shape: &Shape| instance.item.as_ref().is_some_and(|item| item.is_like(shape));
        let takes_items =
            |_: &Binding, data: &[&Shape]| matches!(data, [Shape::List(_, item)] if is_item(item));
        let takes_item = |binding: &Binding, _: &[&Shape]| {
            binding.repeats()
                && !binding.iterates()
                && binding.objects[0].field == 0
                && is_item(&binding.item())
        };
        let (reads, changes) = (&[Mode::Shared][..], &[Mode::Mutable][..]);
        let drainers =
            select(changes, &|binding, data| data.is_empty() && binding.repeats() && !lists(binding));
        let pops = drainers.iter().copied().filter(|binding| binding.output != Output::Nothing).collect_vec();
        Catalog {
            table: (0..1 << TABLE_BITS).map(first_from).collect(),
            entries,
            creators: select(&[], &|binding, _| binding.creates()),
            empty_creators: select(&[], &|binding, data| binding.creates() && data.is_empty()),
            cloner: select(reads, &|binding, data| binding.creates() && data.is_empty())
                .into_iter()
                .max_by_key(|binding| binding.name == "clone"),
            probes: select(reads, &|binding, data| data.is_empty() && !binding.creates() && !lists(binding)),
            listers: select(reads, &|binding, data| data.is_empty() && lists(binding)),
            lookups: select(reads, &|binding, data| {
                !binding.creates() && matches!(data, [Shape::Scalar(_) | Shape::Choice(Form::Range, _)])
            }),
            questions: select(reads, &|binding, _| !binding.creates() && binding.fields.len() > 1)
                .into_iter()
                .flat_map(|binding| {
                    std::iter::repeat_n(binding, weight(binding) as usize / PLAIN_WEIGHT as usize)
                })
                .collect(),
            comparers: select(&[Mode::Shared; 2], &|binding, data| data.is_empty() && !binding.creates()),
            drainers: if pops.is_empty() { drainers } else { pops },
            bulk_builders: [
                select(&[], &|binding, data| binding.creates() && takes_items(binding, data)),
                select(changes, &|binding, data| {
                    binding.repeats() && !binding.iterates() && takes_items(binding, data)
                }),
            ]
            .concat(),
            item_builders: select(changes, &takes_item),
            cue: instance.bindings.iter().find(|binding| binding.action == Action::PanicAt),
            holds_integers: instance.item.as_ref().is_some_and(has_integer),
            named_sizes: instance
                .options
                .iter()
                .flatten()
                .copied()
                .filter(|size| (2..=1 << 12).contains(size))
                .collect(),
            moves: Move::ALL.into_iter().filter(|known| !target.skipped_moves.contains(known)).collect(),
        }
    }

    /// The entry with this hash, or else the next one round the circle.
    #[inline(always)]
    pub fn find(&self, hash: u32) -> usize {
        let mut index = usize::from(self.table[(hash >> (32 - TABLE_BITS)) as usize]);
        while self.entries.get(index).is_some_and(|entry| entry.hash < hash) {
            index += 1;
        }
        if index == self.entries.len() { 0 } else { index }
    }
}
