//! A sort as a Rust type that can be cloned, ordered, dropped and shown.

use adtfuzz_spec::ir::*;
use itertools::Itertools;

use super::layout::Layout;
use super::types::{bounded, cases, names, rust_type, rust_types, tagged};
use super::{Program, Purpose};

pub fn declaration(program: &Program, id: SortId) -> String {
    let params = program.spec.sorts[id].params.len();
    let own = Type::Sort(id, (0..params).map(Type::Param).collect());
    let sort = Declaration { program, id, name: rust_type(&own), bounds: bounded(params, "Value"), own };
    let (Declaration { name, bounds, .. }, show) = (&sort, sort.show());
    let shown = format!(
        "impl<{bounds}> Show for {name} {{ fn show(&self, p: &mut Printer) {{ let mut this = self; {show} }} }}\n"
    );
    match program.layouts.of(id) {
        Layout::Inline => sort.inline() + &shown + &sort.emit(),
        Layout::Counter => sort.counter() + &shown,
        Layout::Cell => sort.cell(&show),
    }
}

struct Declaration<'a> {
    program: &'a Program<'a>,
    id: SortId,
    own: Type,
    name: String,
    bounds: String,
}

impl Declaration<'_> {
    fn constructors(&self) -> impl Iterator<Item = (FnId, &Function)> {
        let spec = self.program.spec;
        spec.sorts[self.id].constructors.iter().map(|&id| (id, &spec.functions[id]))
    }

    fn cases(&self, value: &str, body: impl FnMut(FnId) -> String) -> String {
        cases(self.program.spec, &self.program.layouts, self.id, value, body)
    }

    /// Whether the constructor's last field is of this sort, so that a walk can loop on it.
    fn ends_in_itself(&self, function: &Function) -> bool {
        function.params.last().is_some_and(|field| field.ty == self.own)
    }

    fn inline(&self) -> String {
        let Declaration { id, bounds, .. } = self;
        let mut variants = self.constructors().map(|(id, f)| format!("C{id}({}), ", field_types(f))).join("");
        if variants.is_empty() || !bounds.is_empty() {
            // This variant cannot be built. It uses every parameter, as Rust demands.
            let params = rust_types(self.own.arguments());
            variants += &format!("Never(std::convert::Infallible, std::marker::PhantomData<({params})>)");
        }
        let copy = if self.program.layouts.is_copy(&self.own) { "Copy, " } else { "" };
        format!(
            "#[derive(Clone, {copy}PartialEq, Eq, PartialOrd, Ord)] pub enum S{id}<{bounds}> {{ {variants} }}\n"
        )
    }

    fn emit(&self) -> String {
        let spec = self.program.spec;
        if self.program.purpose != Purpose::Reference || !spec.is_observable(&self.own) {
            return String::new();
        }
        let body = self.cases("self", |id| {
            let fields = (0..spec.functions[id].params.len()).map(|index| format!("a{index}.emit(cx); "));
            format!("cx.emit({}); {}", tagged(spec, id).1, fields.format(""))
        });
        let (name, bounds) = (&self.name, bounded(self.own.arguments().len(), "Value + Emit"));
        format!("impl<{bounds}> Emit for {name} {{ fn emit(&self, cx: &mut Context) {{ {body} }} }}\n")
    }

    fn counter(&self) -> String {
        // Terms are ordered by their constructors, so a successor that is declared first is the less.
        let ascends = self.constructors().next().is_some_and(|(_, first)| first.params.is_empty());
        let (id, reverse) = (self.id, if ascends { "" } else { ".reverse()" });
        format!(
            "#[derive(Clone, Copy, PartialEq, Eq)] pub struct S{id}(u32);
impl Ord for S{id} {{ fn cmp(&self, other: &Self) -> Order {{ self.0.cmp(&other.0){reverse} }} }}
impl PartialOrd for S{id} {{ fn partial_cmp(&self, other: &Self) -> Option<Order> {{ Some(self.cmp(other)) }} }}\n"
        )
    }

    fn cell(&self, show: &str) -> String {
        let Declaration { id, name, bounds, .. } = self;
        let params = rust_types(self.own.arguments());
        let kind = format!("K{id}<{params}>");
        let mut source = format!(
            "pub struct {kind}(std::marker::PhantomData<({params})>); pub type {name} = Node<{kind}>;\n"
        );
        let (mut constants, mut cells, mut branches) = (Vec::new(), Vec::new(), false);
        let (mut release, mut compare) = (String::new(), String::new());
        for (tag, (_, function)) in self.constructors().enumerate() {
            let count = function.params.len();
            if count == 0 {
                constants.push(tag);
                continue;
            }
            cells.push(tag);
            let types = field_types(function);
            source += &format!("impl<{bounds}> Has<{tag}> for {kind} {{ type Fields = ({types}); }}\n");

            let next = function.params.iter().rposition(|field| field.ty == self.own);
            let mut others = function.params.iter().enumerate().filter(|(index, _)| Some(*index) != next);
            branches |= others.any(|(_, field)| self.program.layouts.leads_back(*id, &field.ty));
            let next = next.map_or("None".to_owned(), |index| format!("Some(fields.{index})"));
            release += &format!("{tag} => {{ let fields = node.dissolve::<{tag}>(); {next} }}\n");

            let loops = self.ends_in_itself(function);
            compare += &format!("{tag} => {{ let (a, b) = (a.fields::<{tag}>(), b.fields::<{tag}>());\n");
            for index in 0..count - usize::from(loops) {
                compare += &format!(
                    "let order = Ord::cmp(&a.{index}, &b.{index}); if order.is_ne() {{ return Break(order); }}\n"
                );
            }
            let last = format!("Continue((&a.{0}, &b.{0})) }}\n", count - 1);
            compare += if loops { &last } else { "Break(Order::Equal) }\n" };
        }
        source + &format!(
            "unsafe impl<{bounds}> Kind for {kind} {{
const CONSTANTS: &[usize] = &{constants:?}; const CELLS: &[usize] = &{cells:?}; const BRANCHES: bool = {branches};
#[inline(always)] unsafe fn release(node: Node<Self>) -> Option<Node<Self>> {{ unsafe {{ match node.tag() {{
{release}_ => impossible() }} }} }}
#[inline(always)] unsafe fn compare<'a>((a, b): Pair<'a, Self>) -> ControlFlow<Order, Pair<'a, Self>> {{ unsafe {{ match a.tag() {{
{compare}_ => impossible() }} }} }}
fn show(mut this: &Node<Self>, p: &mut Printer) {{ {show} }} }}\n"
        )
    }

    /// Statements that show `this`.
    fn show(&self) -> String {
        let (spec, layout) = (self.program.spec, self.program.layouts.of(self.id));
        if spec.dialect == Dialect::Adt {
            return self.cases("this", |id| match &spec.functions[id] {
                function if spec.is_bare(id) => format!("p.put({:?})", function.name),
                function => {
                    let fields = names("a", function.params.len());
                    format!("p.call({:?}, {}, &[{fields}])", function.name, function.is_method())
                }
            });
        } else if layout == Layout::Counter {
            let by_arity = self.constructors().sorted_by_key(|(_, function)| function.params.len());
            let (zero, next) = by_arity.map(|(_, f)| &f.name).collect_tuple().expect("a counter has two");
            let (open, times) = (format!("{next}("), "this.0 as usize");
            return format!("p.repeat({open:?}, {times}); p.put({zero:?}); p.repeat(\")\", {times});");
        }
        let body = self.cases("this", |id| {
            let function = &spec.functions[id];
            let Some(last) = function.params.len().checked_sub(1) else {
                return format!("p.put({:?});", function.name);
            };
            let before = (0..last).map(|index| format!("a{index}.show(p); p.put(\",\"); ")).join("");
            let end = match self.ends_in_itself(function) {
                true => format!("this = a{last}; open += 1; continue;"),
                false => format!("a{last}.show(p); p.put(\")\");"),
            };
            format!("p.put({:?}); {before}{end}", format!("{}(", function.name))
        });
        match layout {
            Layout::Cell => {
                format!("let mut open = 0; loop {{ p.advance(); {body} break }} p.repeat(\")\", open);")
            }
            _ => body,
        }
    }
}

fn field_types(constructor: &Function) -> String {
    constructor.params.iter().map(|field| rust_type(&field.ty) + ", ").collect()
}
