//! A scanned adapter to the source of its library: the adapter, the plumbing, and the C table.

use std::path::Path;

use adtfuzz_adapter::{Move, abi};
use adtfuzz_engine::target::c::*;
use adtfuzz_spec::Spec;
use adtfuzz_spec::diagnostic::nearest;
use adtfuzz_spec::ir::{self, Mode};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::glue::Glue;
use super::kind::makes;
use super::project::Project;
use super::scan::{Function, PREFIX, Scanned};
use super::{layout, pieces, stubs};

const DROP: &str = "adt_drop";
const BEGIN: &str = "adt_begin_case";
/// Every table has this text, and no other library does.
pub const MARK: &str = "adtfuzz C table";

/// `command` builds a test.
pub fn source(project: &Project, scanned: &Scanned, command: [String; 2]) -> Result<String> {
    let (spec, cpp) = (&project.spec, project.is_cpp());
    let defined =
        |name: &str| scanned.functions.iter().find(|function| function.has_body && function.name == name);
    let bound = bindings(project, scanned)?;
    let objects = objects(project, &bound, defined(DROP))?;
    let (operations, calls): (Vec<_>, Vec<_>) =
        bound.into_iter().map(|(operation, _, call)| (operation, call)).unzip();
    let pieces = pieces::split(project, &scanned.functions)?;
    let handle_types = spec.integers.iter().filter(|integer| integer.is_handle).count();
    let begins = defined(BEGIN).is_some();
    let program = Program { pointers: Vec::new(), pieces, command, objects, handle_types, begins, calls };
    let glues = operations.iter().zip(&program.calls);
    let glues = glues
        .map(|(operation, call)| Glue { spec, operation, call, objects: &program.objects })
        .collect_vec();

    let lists =
        glues.iter().map(|glue| glue.parts().iter().filter(|part| matches!(part, Part::List { .. })).count());
    let moves = Move::ALL.map(|known| format!("ADTF_{}", known.name().to_uppercase())).join(", ");
    let boxes =
        !cpp && program.objects.boxed && program.calls.iter().any(|call| call.returns == Returns::Object);
    let text = |text: &str| quote(text.as_bytes());
    let drop_line = defined(DROP).map(|it| format!("#line {} {}", it.place.line, text(&it.place.file)));
    let holes = [
        ("ADAPTER", project.file_name().to_owned()),
        ("VERSION", abi::VERSION.to_string()),
        ("SLOTS", abi::SLOTS.to_string()),
        ("LISTS", lists.max().unwrap_or(0).max(1).to_string()),
        ("CATCHES", glues.iter().any(Glue::catches).to_string()),
        ("MOVES", moves),
        ("ELEMENTS", format!("{ELEMENTS_SOURCE}\n{}", program.handles_source())),
        ("TYPES", include_str!("source/types.h").to_owned()),
        ("WORDS", include_str!("source/words.h").to_owned()),
        ("CALLS", include_str!("source/calls.h").to_owned()),
        (
            "SIZES",
            [
                size_of::<abi::Table>(),
                size_of::<abi::Instance>(),
                size_of::<abi::Binding>(),
                size_of::<abi::Frame>(),
            ]
            .iter()
            .join(", "),
        ),
        ("BOX", if boxes { Objects::BOX_SOURCE } else { "" }.to_owned()),
        ("BEGIN", if program.begins { format!("{BEGIN}();") } else { String::new() }),
        ("DROP_LINE", drop_line.unwrap_or_default()),
        ("DROP", program.objects.drop("adtf_old")),
        ("GLUE", glues.iter().map(Glue::definitions).join("")),
        ("BINDINGS", glues.iter().map(|glue| format!("{}{},", glue.line(), glue.binding())).join("\n")),
        ("OPTIONS", options(spec, scanned)?),
        ("SETUP", setup(project, &program, &glues)?),
        ("FILE", text(&project.adapter.to_string_lossy())),
        ("FOLDER", text(&project.folder.to_string_lossy())),
        ("SPEC", text(&project.settings.spec)),
        ("MARK", text(MARK)),
    ];
    // One pass, so that nothing in the user's text is taken for a hole.
    let fill = |(index, piece): (usize, &'static str)| match index % 2 {
        0 => piece,
        _ => &holes.iter().find(|hole| hole.0 == piece).expect("each hole has a text").1,
    };
    Ok(include_str!("source/table.c").split('@').enumerate().map(fill).collect())
}

type Bound<'a> = (&'a ir::Function, &'a Function, Call);

fn bindings<'a>(project: &'a Project, scanned: &'a Scanned) -> Result<Vec<Bound<'a>>> {
    let spec = &project.spec;
    let operations = spec.operations().into_iter().map(|id| (&spec.functions[id], id)).collect_vec();
    let (mut bound, mut refusals) = (Vec::<Bound>::new(), Vec::new());
    for function in scanned.functions.iter().filter(|it| it.has_body && ![DROP, BEGIN].contains(&&*it.name)) {
        let name = &function.name[PREFIX.len()..];
        let stem =
            name.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(stem, _)| stem);
        let find = |name: &str| operations.iter().find(|(operation, _)| operation.name == name);
        let cause = match find(name).or_else(|| find(stem?)) {
            // The code under test may have names like ours.
            None if !Path::new(&*function.place.file).starts_with(&project.folder) => continue,
            None => {
                let near = nearest(
                    name,
                    operations.iter().map(|(operation, _)| &*operation.name).chain(["drop", "begin_case"]),
                );
                format!(
                    "the spec has no such operation{}",
                    near.map(|near| format!("; did you mean `{PREFIX}{near}`?")).unwrap_or_default()
                )
            }
            Some(_) if bound.iter().any(|other| other.1.name == function.name) => {
                format!("it is defined twice; call a second binding `{}_2`", function.name)
            }
            Some(&(operation, id)) => match layout::fit(spec, operation, function, project.is_cpp()) {
                Ok(call) => {
                    bound.push((operation, function, call));
                    continue;
                }
                Err(cause) => format!(
                    "{cause}\n  the spec has `{}` at {}\n  the stub is  `{}`",
                    spec.signature(id),
                    spec.place(operation.span),
                    stubs::prototype(spec, operation, project.is_cpp())
                ),
            },
        };
        refusals.push(format!(
            "`{}` does not fit `{}`\n  --> {}\n  {cause}",
            function.name, spec.name, function.place
        ));
    }
    ensure!(refusals.is_empty(), "{}", refusals.join("\n\nerror: "));
    Ok(bound)
}

fn objects(project: &Project, bound: &[Bound], dropper: Option<&Function>) -> Result<Objects> {
    let (spec, cpp, file) = (&project.spec, project.is_cpp(), project.adapter.display());
    let makers =
        bound.iter().filter(|(operation, ..)| makes(spec, operation)).map(|bound| bound.1).collect_vec();
    let is_boxed = |function: &Function| function.returns.count("*") == 0;
    let Some(first) = makers.first() else {
        let first = spec.operations().into_iter().map(|id| &spec.functions[id]).find(|it| makes(spec, it));
        bail!(
            "{file} makes no object yet; give a body to `{PREFIX}{}` or another constructor",
            first.map_or("new", |it| &it.name)
        );
    };
    if let Some(other) = makers.iter().find(|other| is_boxed(other) != is_boxed(first)) {
        bail!(
            "`{}` and `{}` must both return `Subject *`, or neither\n  --> {}",
            first.name,
            other.name,
            other.place
        );
    }
    let dropper = match dropper.map(|function| (function, &function.params[..])) {
        Some((_, [object])) => Some(layout::passing(&object.ty, Mode::Owned, cpp)),
        Some((function, _)) => bail!("`{DROP}` must take one object\n  --> {}", function.place),
        None if cpp => None,
        None => bail!("{file} must give `{DROP}` a body, which frees an object; it may be empty"),
    };
    Ok(Objects { cpp, boxed: is_boxed(first), dropper })
}

fn options(spec: &Spec, scanned: &Scanned) -> Result<String> {
    let known = spec.options.iter().map(stubs::option_macro).collect_vec();
    let setting = |(name, place): &(String, _)| match known.iter().position(|known| known == name) {
        Some(index) => Ok(format!("{{adtf_text(\"{}\"), (uint64_t)({name})}}, ", spec.options[index].name)),
        None => {
            bail!("`{}` has no option for `{name}`\n  --> {place}\n  it has: {}", spec.name, known.join(", "))
        }
    };
    scanned.options.iter().map(setting).collect()
}

/// The arguments of `adtf_join` that give the table's `setup`.
fn setup(project: &Project, program: &Program, glues: &[Glue]) -> Result<String> {
    let is_pointer = |index: usize| {
        let leaf = glues.iter().flat_map(Glue::parts).find_map(|part| match part {
            Part::Scalar(leaf, meaning) if *meaning == Meaning::Element(index) => Some(leaf),
            _ => None,
        });
        leaf.map_or("\"false\"".to_owned(), |leaf| {
            format!("ADTF_IS_POINTER({}) ? \"true\" : \"false\"", leaf.ty)
        })
    };
    let pointers = (0..ir::MAX_PARAMS).map(is_pointer).join(", \",\", ");
    let json = serde_json::to_string(program)?;
    let (start, end) = json.split_at(json.find("[]").expect("`pointers` comes first") + 1);
    let start = format!("type Subject = {};\n{start}", pieces::subject(project, &program.pieces));
    Ok(format!("{}, {pointers}, {}", quote(start.as_bytes()), quote(end.as_bytes())))
}
