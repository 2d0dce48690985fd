//! Random small specs. Their rules split on an argument or a test, as real ones do, with slips.

use fastrand::Rng;
use itertools::Itertools;

#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Own,
    Int,
    Nat,
    Bool,
    List,
    Maybe,
}

impl Ty {
    const ALL: [Ty; 7] = [Ty::Own, Ty::Own, Ty::Int, Ty::Nat, Ty::Bool, Ty::List, Ty::Maybe];

    fn name(self) -> &'static str {
        ["Self", "Int", "Nat", "Bool", "Seq<Int>", "Option<Int>"][self as usize]
    }

    fn sort(self) -> Ty {
        if self == Ty::Nat { Ty::Int } else { self }
    }
}

struct Writer {
    random: Rng,
    /// The parameters and the result of each function so far.
    functions: Vec<(Vec<Ty>, Ty)>,
    variables: Vec<Ty>,
}

pub fn spec(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), functions: Vec::new(), variables: Vec::new() };
    let count = writer.random.usize(1..=3);
    let mut text = String::from(
        "spec S {\noption o;\nconstructor fn z() -> Self;\nconstructor fn s(a: Self) -> Self;\n\
         constructor fn c(n: Int, a: Self) -> Self;\n",
    );
    for id in 0..count {
        // Now and then a function is declared early, so that two can call each other.
        while writer.functions.len() <= id || writer.functions.len() < count && writer.chance(5) {
            let params = (0..writer.random.usize(1..=2)).map(|_| writer.ty()).collect();
            let result = writer.ty();
            writer.functions.push((params, result));
        }
        text += &writer.function(id, id + 1 < count);
    }
    text + "}\n"
}

impl Writer {
    fn chance(&mut self, one_in: u8) -> bool {
        self.random.u8(..one_in) == 0
    }

    fn ty(&mut self) -> Ty {
        self.random.choice(Ty::ALL).unwrap()
    }

    fn function(&mut self, id: usize, may_hide: bool) -> String {
        let (params, result) = self.functions[id].clone();
        let signature =
            params.iter().enumerate().map(|(index, ty)| format!("p{index}: {}", ty.name())).join(", ");
        let hidden = if may_hide && self.chance(2) { "hidden " } else { "" };
        let mut text = format!("{hidden}fn f{id}({signature}) -> {};\n", result.name());
        let split = self.random.usize(..params.len());
        let cases = [3, 2, 2, 2, 2, 2][params[split] as usize];
        for case in 0..cases + usize::from(self.chance(3)) {
            self.variables.clear();
            let patterns =
                params.iter().enumerate().map(|(index, &ty)| match index == split && case < cases {
                    true => self.pattern(ty, case),
                    false => self.field(ty),
                });
            let left = format!("f{id}({})", patterns.collect_vec().join(", "));
            let is_last = case == cases || params[split].sort() == Ty::Int && case == 1;
            let mark = if is_last && !self.chance(3) || self.chance(12) { "else " } else { "" };
            let tests = match self.random.u8(..12) {
                0 => continue,
                1 if self.chance(2) => {
                    text += &format!("{left} panics;\n");
                    continue;
                }
                1 => {
                    let test = self.term(Ty::Bool, 2);
                    text += &format!("{left} panics if {test};\n");
                    vec![format!(" if !{test}")]
                }
                2 | 3 => {
                    let ty = self.ty();
                    let (a, b) = (self.term(ty, 1), self.term(ty, 1));
                    let marks = [["<", ">="], ["==", "!="], ["<=", ">"], ["<=", ">="], ["<", ">"]];
                    self.random.choice(marks).unwrap().map(|mark| format!(" if {a} {mark} {b}")).to_vec()
                }
                4 => {
                    let (ty, case) = (self.ty(), self.random.usize(..2));
                    let term = self.term(ty, 2);
                    vec![format!(" if {} = {term}", self.pattern(ty, case))]
                }
                _ => vec![String::new()],
            };
            for test in tests {
                let depth = self.random.usize(..4);
                text += &format!("{mark}{left} = {}{test};\n", self.term(result, depth));
            }
        }
        text
    }

    fn field(&mut self, ty: Ty) -> String {
        let earlier = self.variable(ty);
        match self.random.u8(..20) {
            0 => {
                let case = self.random.usize(..2);
                return self.pattern(ty, case);
            }
            1 if earlier.is_some() => return earlier.unwrap_or_default(),
            _ => self.variables.push(ty.sort()),
        }
        format!("v{}", self.variables.len() - 1)
    }

    fn pattern(&mut self, ty: Ty, case: usize) -> String {
        match (ty, case) {
            (Ty::Int | Ty::Nat, 1) => self.field(ty),
            _ => self.build(ty, case, &mut Self::field),
        }
    }

    fn build(&mut self, ty: Ty, case: usize, field: &mut dyn FnMut(&mut Self, Ty) -> String) -> String {
        match (ty, case) {
            (Ty::Own, 0) => "z()".to_owned(),
            (Ty::Own, 1) => format!("s({})", field(self, ty)),
            (Ty::Own, _) => format!("c({}, {})", field(self, Ty::Int), field(self, ty)),
            (Ty::Int | Ty::Nat, _) => case.to_string(),
            (Ty::Bool, _) => (case == 1).to_string(),
            (Ty::List, 0) => "Seq::nil()".to_owned(),
            (Ty::List, _) => format!("[{}, ..{}]", field(self, Ty::Int), field(self, ty)),
            (Ty::Maybe, 0) => "None".to_owned(),
            (Ty::Maybe, _) => format!("Some({})", field(self, Ty::Int)),
        }
    }

    fn variable(&mut self, ty: Ty) -> Option<String> {
        let known = self.variables.iter().positions(|known| *known == ty.sort()).collect_vec();
        self.random.choice(known).map(|index| format!("v{index}"))
    }

    fn term(&mut self, ty: Ty, depth: usize) -> String {
        let (ty, case) = (ty.sort(), self.random.usize(..3));
        let Some(depth) = depth.checked_sub(1) else {
            let variable = self.variable(ty).filter(|_| !self.chance(5));
            return variable
                .unwrap_or_else(|| self.build(ty, if ty == Ty::Int { case } else { 0 }, &mut Self::field));
        };
        let callees = self.functions.iter().positions(|function| function.1.sort() == ty).collect_vec();
        let part = |writer: &mut Self, ty| {
            let depth = writer.random.usize(..=depth);
            writer.term(ty, depth)
        };
        match (self.random.u8(..10), ty, self.random.choice(callees)) {
            (0..4, _, Some(id)) => {
                let params = self.functions[id].0.clone();
                let arguments = params.into_iter().map(|ty| match ty.sort() == Ty::Int && self.chance(2) {
                    true => format!("{} - 1", self.term(ty, 0)),
                    false => part(self, ty),
                });
                format!("f{id}({})", arguments.collect_vec().join(", "))
            }
            (4, ..) => format!(
                "(if {} {{ {} }} else {{ {} }})",
                part(self, Ty::Bool),
                part(self, ty),
                part(self, ty)
            ),
            (5, Ty::Int, _) => format!("{}.len()", part(self, Ty::List)),
            (6, Ty::Int, _) if case == 0 => format!("{}.at({})", part(self, Ty::List), part(self, ty)),
            (_, Ty::Int, _) => {
                let mark = self.random.choice(["+", "+", "-", "-", "*", "/", "%"]).unwrap();
                format!("({} {mark} {})", part(self, ty), part(self, ty))
            }
            (5, Ty::Bool, _) => "o".to_owned(),
            (_, Ty::Bool, _) => {
                let (mark, operands) = (self.random.choice(["==", "!=", "<", "<=", ">"]).unwrap(), self.ty());
                format!("({} {mark} {})", part(self, operands), part(self, operands))
            }
            (5 | 6, Ty::Maybe, _) => format!("{}.get({})", part(self, Ty::List), part(self, Ty::Int)),
            (5, Ty::List, _) => format!("{}.skip({})", part(self, ty), part(self, Ty::Int)),
            (6, Ty::List, _) => {
                let source = if case == 0 { format!("0..{}", self.term(Ty::Int, 0)) } else { part(self, ty) };
                self.variables.push(Ty::Int);
                let (item, filter) = (part(self, Ty::Int), part(self, Ty::Bool));
                self.variables.pop();
                format!("[{item} for v{} in {source} if {filter}]", self.variables.len())
            }
            _ => self.build(ty, case, &mut |writer, ty| part(writer, ty)),
        }
    }
}
