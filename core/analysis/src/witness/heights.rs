//! How tall the smallest ground term of each type is, if it has one.

use std::collections::HashMap;

use adtfuzz_spec::ir::*;

/// By a sort, and a bit for each of its arguments that has no ground term.
pub struct Heights(HashMap<(SortId, u8), usize>);

impl Heights {
    pub fn new(spec: &Spec) -> Heights {
        let (mut heights, mut is_stable) = (Heights(HashMap::new()), false);
        while !is_stable {
            is_stable = true;
            for (id, sort) in spec.sorts.iter().enumerate() {
                for empty in 0..1 << sort.params.len() {
                    let height = |&constructor: &FnId| {
                        heights
                            .tallest(spec.functions[constructor].params.iter().map(|param| &param.ty), empty)
                    };
                    if let Some(least) = sort.constructors.iter().filter_map(height).min() {
                        is_stable &= heights.0.insert((id, empty), least + 1) == Some(least + 1);
                    }
                }
            }
        }
        heights
    }

    /// The height of the tallest of `types`. `empty` has a bit for each parameter with no ground term.
    pub fn tallest<'t>(&self, types: impl IntoIterator<Item = &'t Type>, empty: u8) -> Option<usize> {
        types.into_iter().try_fold(0, |most, ty| Some(most.max(self.of(ty, empty)?)))
    }

    fn of(&self, ty: &Type, empty: u8) -> Option<usize> {
        match ty {
            Type::Param(index) => (empty >> index & 1 == 0).then_some(0),
            Type::Sort(sort, arguments) => {
                let bit = |(index, ty)| u8::from(self.of(ty, empty).is_none()) << index;
                self.0.get(&(*sort, arguments.iter().enumerate().map(bit).sum())).copied()
            }
            _ => self.tallest(ty.arguments(), empty),
        }
    }
}
