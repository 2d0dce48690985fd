//! Random well-sorted specs, in either language. They lean towards what the compiler treats
//! specially: counters, shared conditions, matched terms that come again, recursion under
//! constructors. Most recursion shrinks the first argument, and most functions are total.

use adtfuzz_spec::ir::Dialect;
use fastrand::Rng;
use itertools::Itertools;

const FUNCTIONS: usize = 5;
const BOOL: usize = 0;
const INT: usize = 1;

const PREAMBLE: &str = "sort Tree<T> { Leaf, Fork(Tree<T>, T, Tree<T>) }\n";

/// A way to write a term: `$0`, `$1`, … stand for arguments of these sorts.
#[derive(Clone)]
struct Symbol {
    text: String,
    params: Vec<usize>,
    result: usize,
}

impl Symbol {
    fn new(text: impl Into<String>, params: &[usize], result: usize) -> Symbol {
        Symbol { text: text.into(), params: params.to_vec(), result }
    }

    fn call(name: &str, params: &[usize], result: usize) -> Symbol {
        let list = (0..params.len()).map(|index| format!("${index}")).join(", ");
        Symbol::new(
            if params.is_empty() { name.to_owned() } else { format!("{name}({list})") },
            params,
            result,
        )
    }

    fn apply(&self, arguments: &[String]) -> String {
        let fill =
            |text: String, (index, argument): (usize, &String)| text.replace(&format!("${index}"), argument);
        arguments.iter().enumerate().fold(self.text.clone(), fill)
    }
}

/// The text of each section of a `.rec` file. An `.adt` file has all but `goals` at its top level.
#[derive(Default)]
struct Sections {
    sorts: String,
    constructors: String,
    functions: String,
    variables: String,
    rules: String,
    goals: String,
}

/// One file that holds `count` specs with no name in common.
pub fn specs(dialect: Dialect, count: usize, rng: &mut Rng) -> String {
    let mut file = Sections::default();
    for id in 0..count {
        let (sorts, constructors, functions, builtins, known, smaller) = Default::default();
        let (is_adt, file) = (dialect == Dialect::Adt, &mut file);
        Builder { rng, is_adt, id, file, sorts, constructors, functions, builtins, known, smaller, fresh: 0 }
            .spec();
    }
    let Sections { sorts, constructors, functions, variables, rules, goals } = file;
    match dialect {
        Dialect::Adt => format!(
            "{PREAMBLE}{sorts}{functions}{rules}spec Random {{\nhidden constructor fn new() -> Self;\n{goals}}}"
        ),
        Dialect::Rec => format!(
            "REC-SPEC Random\nSORTS\n{sorts}CONS\n{constructors}OPNS\n{functions}VARS\n{variables}RULES\n{rules}EVAL\n{goals}END-SPEC"
        ),
    }
}

struct Builder<'a> {
    rng: &'a mut Rng,
    is_adt: bool,
    id: usize,
    file: &'a mut Sections,
    sorts: Vec<String>,
    /// Each sort's first has only earlier sorts in it.
    constructors: Vec<Symbol>,
    functions: Vec<Symbol>,
    builtins: Vec<Symbol>,
    /// The rule's variables and terms so far, with their sorts.
    known: Vec<(String, usize)>,
    /// The variables within its first argument.
    smaller: Vec<(String, usize)>,
    fresh: usize,
}

impl Builder<'_> {
    fn spec(&mut self) {
        if self.is_adt {
            self.sorts.extend(["Bool", "Int", "Tree<Int>"].map(String::from));
            self.constructors.extend(["true", "false"].map(|text| Symbol::new(text, &[], BOOL)));
            self.constructors.extend(["0", "1", "2"].map(|text| Symbol::new(text, &[], INT)));
            self.constructors.extend([Symbol::call("Leaf", &[], 2), Symbol::call("Fork", &[2, INT, 2], 2)]);
            self.builtins.extend(
                ["($0 + $1)", "($0 - $1)", "($0 / 2)"].map(|text| Symbol::new(text, &[INT, INT], INT)),
            );
        }
        for _ in 0..self.rng.usize(2..5) {
            if self.is_adt && self.rng.bool() { self.compound_sort() } else { self.sort() }
        }
        (0..FUNCTIONS).for_each(|_| self.function());
        if self.is_adt { self.operations() } else { self.goals() }
    }

    fn sorts(&mut self, count: usize) -> Vec<usize> {
        // Late sorts come up most, so that functions meet.
        let len = self.sorts.len();
        (0..count).map(|_| self.rng.usize(..len).max(self.rng.usize(..len))).collect()
    }

    fn sort(&mut self) {
        let (own, id) = (self.sorts.len(), self.id);
        let count = if own == 0 { 0 } else { self.rng.usize(..3) };
        let mut shapes = vec![self.sorts(count)];
        let wide = if own == 0 { Vec::new() } else { self.sorts(9) };
        self.sorts.push(format!("S{id}x{own}"));
        match self.rng.u8(..8) {
            0 | 1 => shapes = vec![vec![], vec![own]],
            2 => shapes = vec![vec![]; 3],
            3 => shapes.push(wide),
            _ => shapes.extend((0..self.rng.usize(1..4)).map(|arity| self.sorts(arity % 3 + 1))),
        }
        let mut variants = Vec::new();
        for (tag, params) in shapes.iter().enumerate() {
            let (name, types) =
                (format!("C{id}x{own}x{tag}"), params.iter().map(|&sort| self.sorts[sort].clone()));
            self.constructors.push(Symbol::call(&name, params, own));
            variants.push(match self.is_adt {
                true => Symbol::call(&name, params, own).apply(&types.collect_vec()),
                false => format!("{name} : {} -> {}\n", types.format(" "), self.sorts[own]),
            });
        }
        self.rng.shuffle(&mut variants);
        if self.is_adt {
            self.file.sorts += &format!("sort {} {{ {} }}\n", self.sorts[own], variants.join(", "));
        } else {
            self.file.sorts += &format!("{}\n", self.sorts[own]);
            self.file.constructors += &variants.concat();
        }
    }

    /// An option, a pair or a sequence.
    fn compound_sort(&mut self) {
        let (own, (a, b)) =
            (self.sorts.len(), self.sorts(2).into_iter().collect_tuple().expect("there are two"));
        let (first, second) = (self.sorts[a].clone(), self.sorts[b].clone());
        self.sorts.push(match self.rng.u8(..4) {
            0 => {
                self.constructors.extend([Symbol::call("None", &[], own), Symbol::call("Some", &[a], own)]);
                format!("Option<{first}>")
            }
            1 => {
                self.constructors.push(Symbol::call("", &[a, b], own));
                self.builtins.extend([Symbol::new("$0.0", &[own], a), Symbol::new("$0.1", &[own], b)]);
                format!("({first}, {second})")
            }
            _ => {
                self.constructors
                    .extend([Symbol::new("[]", &[], own), Symbol::new("[$0, ..$1]", &[a, own], own)]);
                self.builtins.extend([
                    Symbol::new("($0 ++ $1)", &[own, own], own),
                    Symbol::new("Seq::push($0, $1)", &[own, a], own),
                    Symbol::new("Seq::sorted($0)", &[own], own),
                    Symbol::new("Seq::len($0)", &[own], INT),
                    Symbol::new(
                        "[if item < $1 { $1 } else { item } for item in $0 if $2]",
                        &[own, a, BOOL],
                        own,
                    ),
                ]);
                format!("Seq<{first}>")
            }
        });
    }

    fn declare(&mut self, name: &str, params: &[usize], result: usize) {
        let (types, result) = (params.iter().map(|&sort| &self.sorts[sort]), &self.sorts[result]);
        self.file.functions += &if self.is_adt {
            let param = |(index, ty)| format!("p{index}: {}{ty}", if self.rng.bool() { "&" } else { "" });
            format!("fn {name}({}) -> {result};\n", types.enumerate().map(param).join(", "))
        } else {
            format!("{name} : {} -> {result}\n", types.format(" "))
        };
    }

    fn function(&mut self) {
        let arity = self.rng.usize(1..4);
        let (name, params) = (format!("f{}x{}", self.id, self.functions.len()), self.sorts(arity));
        let result = if self.rng.bool() { params[0] } else { self.sorts(1)[0] };
        self.declare(&name, &params, result);
        let function = Symbol::call(&name, &params, result);
        self.functions.push(function.clone());
        let (count, is_total) = (self.rng.usize(1..5), self.rng.u8(..8) > 0);
        let (mut left, mut tested) = (String::new(), None);
        let (mut known, mut smaller) = (Vec::new(), Vec::new());
        for index in 0..count + usize::from(is_total) {
            // A rule often has the left side and the tested term of the one before.
            if tested.is_none() || index == count || self.rng.bool() {
                (self.known, self.smaller, tested) = (Vec::new(), Vec::new(), None);
                let depth = if index == count { 0 } else { 3 };
                let patterns =
                    params.iter().enumerate().map(|(at, &sort)| self.pattern(sort, depth, at == 0, true));
                left = function.apply(&patterns.collect_vec());
                (known, smaller) = (self.known.clone(), self.smaller.clone());
            }
            (self.known, self.smaller) = (known.clone(), smaller.clone());
            let count = if index == count { 0 } else { self.rng.usize(..4).saturating_sub(1) };
            let conditions = (0..count)
                .map(|at| if at == 0 { self.condition(&mut tested) } else { self.condition(&mut None) });
            let conditions = conditions.collect_vec().join(if self.is_adt { ", " } else { " and-if " });
            let (right, keyword) = (self.term(result, 3), if count == 0 { "" } else { " if " });
            let (arrow, end) = if self.is_adt { ("=", ";") } else { ("->", "") };
            self.file.rules += &format!("{left} {arrow} {right}{keyword}{conditions}{end}\n");
        }
    }

    fn variable(&mut self, sort: usize) -> String {
        self.fresh += 1;
        let name = format!("v{}x{}", self.id, self.fresh);
        self.file.variables += &format!("{name} : {}\n", self.sorts[sort]);
        name
    }

    fn pattern(&mut self, sort: usize, depth: usize, in_first: bool, top: bool) -> String {
        let text = if depth > 0 && self.rng.u8(..6) < if top && in_first { 5 } else { 2 } {
            let constructor = pick(self.rng, &self.constructors, sort).expect("every sort has one");
            let fields =
                constructor.params.iter().map(|&field| self.pattern(field, depth - 1, in_first, false));
            constructor.apply(&fields.collect_vec())
        } else if depth > 0
            && self.rng.u8(..16) == 0
            && let Some(name) = self.recall(sort)
            && !name.contains(['(', '['])
        {
            name
        } else {
            self.variable(sort)
        };
        self.smaller.extend((in_first && !top).then(|| (text.clone(), sort)));
        self.known.push((text.clone(), sort));
        text
    }

    fn recall(&mut self, sort: usize) -> Option<String> {
        self.rng
            .choice(self.known.iter().filter(|known| known.1 == sort).collect_vec())
            .map(|known| known.0.clone())
    }

    fn condition(&mut self, tested: &mut Option<(String, usize)>) -> String {
        let sort = self.sorts(1)[0];
        let (left, sort) = tested.get_or_insert_with(|| (self.term(sort, 2), sort)).clone();
        match (self.is_adt, self.rng.u8(..4)) {
            (true, 0 | 1) => format!("{} = {left}", self.pattern(sort, 2, false, true)),
            (true, mark) => format!("{left} {} {}", ["!=", "<"][usize::from(mark) - 2], self.term(sort, 1)),
            (false, 0) => format!("{left} = {}", self.ground(sort, 1)),
            (false, mark) => format!("{left} {} {}", if mark == 1 { "=" } else { "<>" }, self.term(sort, 1)),
        }
    }

    fn ground(&mut self, sort: usize, depth: usize) -> String {
        let all = self.constructors.iter().filter(|symbol| symbol.result == sort).collect_vec();
        let least = if depth == 0 { 0 } else { self.rng.usize(..all.len()).max(self.rng.usize(..all.len())) };
        let (constructor, mut fields) = (all[least].clone(), Vec::new());
        for &field in &constructor.params {
            let below = if field == sort || constructor.params.len() < 3 {
                depth.saturating_sub(1)
            } else {
                depth / 3
            };
            fields.push(self.ground(field, below));
        }
        constructor.apply(&fields)
    }

    fn term(&mut self, sort: usize, depth: usize) -> String {
        let (own, earlier) =
            self.functions.split_last().map(|(own, rest)| (own.clone(), rest)).expect("there is one");
        let smaller = self.smaller.iter().filter(|known| known.1 == own.params[0]).collect_vec();
        let mut arguments = Vec::new();
        let symbol = match (self.rng.u8(..12), self.rng.choice(smaller)) {
            _ if depth == 0 => None,
            (0..4, Some(smaller)) if own.result == sort => {
                arguments.push(smaller.0.clone());
                Some(own)
            }
            (0..6, _) => pick(self.rng, &self.constructors, sort),
            (6..8, _) => pick(self.rng, earlier, sort),
            (8, _) if self.is_adt => Some(Symbol::new(
                "(if $0 == $1 { $2 } else { $3 })",
                &[own.params[0], own.params[0], sort, sort],
                sort,
            )),
            (9, _) => pick(self.rng, &self.builtins, sort),
            _ => None,
        };
        let Some(symbol) = symbol else { return self.recall(sort).unwrap_or_else(|| self.ground(sort, 1)) };
        let below = if symbol.params.len() > 4 { 0 } else { depth - 1 };
        arguments.extend(symbol.params[arguments.len()..].iter().map(|&param| self.term(param, below)));
        let text = symbol.apply(&arguments);
        self.known.push((text.clone(), sort));
        text
    }

    fn goals(&mut self) {
        for function in self.functions.clone() {
            for depth in 0..8 {
                let arguments =
                    function.params.iter().map(|&sort| self.ground(sort, depth / 2 + 1)).collect_vec();
                self.file.goals += &(function.apply(&arguments) + "\n");
            }
        }
    }

    /// One operation, whose integers pick a function and its arguments. It lists the result, and
    /// then the arguments, which must not have changed.
    fn operations(&mut self) {
        let id = self.id;
        for (sort, name) in self.sorts.clone().iter().enumerate() {
            self.file.functions += &format!(
                "fn list{id}x{sort}(x: &{name}) -> Seq<Int>;\nfn make{id}x{sort}(n: Int) -> {name};\n"
            );
            let constructors = self.constructors.iter().filter(|symbol| symbol.result == sort && sort != INT);
            let count = constructors.clone().count();
            for (tag, constructor) in constructors.enumerate() {
                let fields = || constructor.params.iter().enumerate();
                let pattern = constructor.apply(&fields().map(|(at, _)| format!("a{at}")).collect_vec());
                let lists = fields().map(|(at, field)| format!(" ++ list{id}x{field}(a{at})")).join("");
                let made =
                    fields().map(|(at, field)| format!("make{id}x{field}(n / {})", at + 2)).collect_vec();
                let made = constructor.apply(&made);
                self.file.rules += &format!("list{id}x{sort}({pattern}) = [{tag}]{lists};\n");
                self.file.rules += &format!("make{id}x{sort}(n) = {made} if n % {count} == {tag};\n");
            }
        }
        self.file.rules += &format!("list{id}x{INT}(n) = [n];\nmake{id}x{INT}(n) = n % 4;\n");
        self.file.goals += &format!("fn run{id}(which: Count, a: Count, b: Count, c: Count) -> Seq<Int>;\n");
        for (index, function) in self.functions.iter().enumerate() {
            let params = || function.params.iter().zip(["a + 8 * b", "b + 8 * c", "c + 8 * a"]).enumerate();
            let made = params().map(|(at, (sort, n))| format!(", x{at} = make{id}x{sort}({n})")).join("");
            let call = function.apply(&params().map(|(at, _)| format!("x{at}")).collect_vec());
            let kept = params().filter(|_| self.rng.bool());
            let kept = kept.map(|(at, (sort, _))| format!(" ++ list{id}x{sort}(x{at})")).join("");
            self.file.goals += &format!(
                "run{id}(which, a, b, c) = list{id}x{}({call}){kept} if which % {FUNCTIONS} == {index}{made};\n",
                function.result
            );
        }
    }
}

fn pick(rng: &mut Rng, symbols: &[Symbol], sort: usize) -> Option<Symbol> {
    rng.choice(symbols.iter().filter(|symbol| symbol.result == sort).collect_vec()).cloned()
}
