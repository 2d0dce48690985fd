//! Type variables and unification.

use crate::ir::Type;

#[derive(Default)]
pub(super) struct Unifier {
    solutions: Vec<Option<Type>>,
}

impl Unifier {
    pub fn fresh(&mut self) -> Type {
        self.solutions.push(None);
        Type::Unknown(self.solutions.len() - 1)
    }

    /// `ty` with every solved variable replaced, and every other by what `open` gives.
    pub fn apply(&self, ty: &Type, open: fn(usize) -> Type) -> Type {
        match ty {
            Type::Unknown(id) => {
                self.solutions[*id].as_ref().map_or_else(|| open(*id), |ty| self.apply(ty, open))
            }
            other => other.map(|ty| self.apply(ty, open)),
        }
    }

    pub fn known(&self, ty: &Type) -> Type {
        self.apply(ty, Type::Unknown)
    }

    pub fn unify(&mut self, a: &Type, b: &Type) -> bool {
        let (a, b) = (self.known(a), self.known(b));
        let same_head = match (&a, &b) {
            _ if a == b => return true,
            (Type::Unknown(id), other) | (other, Type::Unknown(id)) => {
                let finite = !occurs(*id, other);
                self.solutions[*id] = finite.then(|| other.clone());
                return finite;
            }
            (Type::Int(_), Type::Int(_)) => true,
            (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
            (Type::Sort(a, _), Type::Sort(b, _)) => a == b,
            _ => false,
        };
        same_head && a.arguments().iter().zip(b.arguments()).all(|(a, b)| self.unify(a, b))
    }
}

fn occurs(id: usize, ty: &Type) -> bool {
    *ty == Type::Unknown(id) || ty.arguments().iter().any(|ty| occurs(id, ty))
}
