//! Sorts as Rust types.

use adtfuzz_spec::ir::*;
use itertools::Itertools;

pub fn rust_type(ty: &Type) -> String {
    let arguments = rust_types(ty.arguments());
    match ty {
        Type::Bool => "bool".to_owned(),
        Type::Int(_) => "i128".to_owned(),
        Type::Param(index) => format!("T{index}"),
        Type::Tuple(_) => format!("({arguments})"),
        Type::Sort(sort, _) => format!("{}<{arguments}>", sort_name(*sort)),
        Type::Unknown(_) => unreachable!("the spec is checked"),
    }
}

pub fn rust_types(types: &[Type]) -> String {
    types.iter().map(rust_type).join(", ")
}

pub fn sort_name(sort: SortId) -> String {
    match sort {
        OPTION => "Option".to_owned(),
        SEQ => "Seq".to_owned(),
        MAP => "Map".to_owned(),
        _ => format!("S{sort}"),
    }
}

/// `T0: Value, T1: Value` for two parameters.
pub fn bounded(count: usize, bound: &str) -> String {
    (0..count).map(|index| format!("T{index}: {bound}")).join(", ")
}

/// A constructor applied to `fields`, as a pattern or an expression. Not for `Seq` or `Map`.
pub fn variant(spec: &Spec, id: FnId, fields: &str) -> String {
    let function = &spec.functions[id];
    match function.sort.expect("a constructor has a sort") {
        OPTION if function.params.is_empty() => "None".to_owned(),
        OPTION => format!("Some({fields})"),
        sort => format!("S{sort}::C{id}({fields})"),
    }
}

/// Whether a field of this type in a constructor of `owner` needs a `Node` to have a size.
pub fn is_boxed(spec: &Spec, owner: SortId, field: &Type) -> bool {
    fn holds(spec: &Spec, ty: &Type, wanted: SortId, seen: &mut Vec<SortId>) -> bool {
        match *ty {
            Type::Sort(SEQ | MAP, _) => return false,
            Type::Sort(sort, _) if sort == wanted => return true,
            Type::Sort(sort, _) if !seen.contains(&sort) => {
                seen.push(sort);
                if fields(spec, sort).any(|field| holds(spec, field, wanted, seen)) {
                    return true;
                }
            }
            _ => {}
        }
        ty.arguments().iter().any(|ty| holds(spec, ty, wanted, seen))
    }
    holds(spec, field, owner, &mut Vec::new())
}

fn fields(spec: &Spec, sort: SortId) -> impl Iterator<Item = &Type> {
    spec.sorts[sort].constructors.iter().flat_map(|&id| &spec.functions[id].params).map(|param| &param.ty)
}

/// `a0, a1, …`, one for each of a constructor's fields.
pub fn field_names(function: &Function) -> String {
    (0..function.params.len()).map(|index| format!("a{index}")).join(", ")
}

pub fn declarations(spec: &Spec) -> String {
    (MAP + 1..spec.sorts.len()).map(|sort| declaration(spec, sort)).collect()
}

fn declaration(spec: &Spec, id: SortId) -> String {
    let sort = &spec.sorts[id];
    let own = Type::Sort(id, (0..sort.params.len()).map(Type::Param).collect());
    let (name, params) = (rust_type(&own), rust_types(own.arguments()));
    let (mut variants, mut show, mut emit) = (String::new(), String::new(), String::new());
    for (tag, &constructor) in sort.constructors.iter().enumerate() {
        let function = &spec.functions[constructor];
        let field = |Param { ty, .. }: &Param| {
            if is_boxed(spec, id, ty) { format!("Node<{}>", rust_type(ty)) } else { rust_type(ty) }
        };
        variants += &format!("C{constructor}({}), ", function.params.iter().map(field).join(", "));
        let names = field_names(function);
        let pattern = variant(spec, constructor, &names);
        show += &format!("{pattern} => p.call({:?}, {}, &[{names}]), ", function.name, function.is_method());
        let fields = (0..function.params.len()).map(|index| format!("a{index}.emit(cx); ")).join("");
        emit += &format!("{pattern} => {{ cx.emit({tag}); {fields}}} ");
    }
    let bounds = bounded(sort.params.len(), "Value");
    // The last variant cannot be built. It uses every parameter, as Rust demands.
    let mut source = format!(
        "#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum S{id}<{bounds}> {{ {variants}Never(std::convert::Infallible, std::marker::PhantomData<({params})>) }}
impl<{bounds}> Show for {name} {{ fn show(&self, p: &mut Printer) {{ match self {{ {show}_ => {{}} }} }} }}\n"
    );
    if spec.is_observable(&own) {
        let bounds = bounded(sort.params.len(), "Value + Emit");
        source += &format!(
            "impl<{bounds}> Emit for {name} {{ fn emit(&self, cx: &mut Context) {{ match self {{ {emit}_ => {{}} }} }} }}\n"
        );
    }
    source
}
