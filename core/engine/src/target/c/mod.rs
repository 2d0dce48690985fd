//! How the bindings of a C or C++ adapter are called. The CLI works this out from their
//! signatures and writes the adapter's table by it; the table carries it, and tests are printed by it.

mod part;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use part::{Feed, Leaf, Meaning, Part, Tag};

use super::Adapter;
use super::adapter::text;

/// C that maps words to string and pointer elements and back, for tables and for tests.
pub const ELEMENTS_SOURCE: &str = include_str!("elements.h");
/// The variable that holds what a binding returned.
pub const RESULT: &str = "result";
/// The variable of a loop over a C++ range.
pub const ITEM: &str = "adtf_item";

/// A whole adapter. As JSON, it is the last line of its table's `setup`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Program {
    /// For each of the spec's parameters, whether it is an opaque pointer. The compiler fills it in.
    pub pointers: Vec<bool>,
    /// The adapter's source, with its header written in.
    pub pieces: Vec<Piece>,
    /// The command that builds a test, before and after the test's name.
    pub command: [String; 2],
    /// How objects are held.
    pub objects: Objects,
    /// How many types of handle the spec has.
    pub handle_types: usize,
    /// Whether the adapter defines `adt_begin_case`.
    pub begins: bool,
    /// One for each binding of the table.
    pub calls: Vec<Call>,
}

/// Some lines of the adapter.
#[derive(Debug, Serialize, Deserialize)]
pub struct Piece {
    /// The lines.
    pub text: String,
    /// The binding that they declare or define, if they hold nothing else.
    pub function: Option<String>,
}

/// How objects are held. A variable or a slot is always a `Subject *`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Objects {
    /// Whether the adapter is C++.
    pub cpp: bool,
    /// Whether we allocate each `Subject`, since the adapter gives them by value.
    pub boxed: bool,
    /// How `adt_drop` takes one, if it is defined.
    pub dropper: Option<Passing>,
}

/// How a function takes an object.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Passing {
    /// `Subject a`.
    Copy,
    /// `Subject &a`.
    Reference,
    /// `Subject a` or `Subject &&a`, in C++, of an object that the operation consumes.
    Move,
    /// `Subject *a`.
    Pointer,
    /// `Subject **a` or `Subject *&a`.
    Slot {
        /// Whether it is the former.
        by_address: bool,
    },
}

/// One binding.
#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    /// Its name in C.
    pub function: String,
    /// The file in which it is defined.
    pub file: String,
    /// The line at which it is.
    pub line: usize,
    /// One for each parameter of the operation.
    pub inputs: Vec<Part>,
    /// The function's further parameters.
    pub outs: Vec<Out>,
    /// What it returns.
    pub returns: Returns,
    /// Where the operation's result is after the call, unless it is only an object or is not given.
    pub result: Option<Part>,
    /// Whether it is marked `ADT_CHECKED`, so that an abort is its way to panic.
    pub checked: bool,
}

/// A parameter through which a function gives something.
#[derive(Debug, Serialize, Deserialize)]
pub enum Out {
    /// A pointer to this variable.
    Local(Leaf),
    /// The callback of the list with this number.
    Callback(usize),
    /// A pointer to a zeroed `Subject`.
    Object,
}

/// What a function returns.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Returns {
    /// `void`.
    Nothing,
    /// False where Rust would panic.
    Status,
    /// All or part of the result, in this type.
    Value(String),
    /// `Subject` or `Subject *`. If the call has a result too, NULL is `None` or `Err`.
    Object,
}

impl Adapter {
    /// The extension of the adapter's tests: `rs`, `c` or `cpp`.
    pub fn extension(&self) -> &'static str {
        let file = text(&self.table.file).unwrap_or_default();
        ["c", "cpp"].into_iter().find(|&known| file.rsplit('.').next() == Some(known)).unwrap_or("rs")
    }

    /// Whether the adapter is written in C or C++.
    pub fn is_c(&self) -> bool {
        self.extension() != "rs"
    }

    /// How its bindings are called, if it is.
    pub fn c_program(&self) -> Option<Program> {
        let setup = text(&self.instances[0].setup).ok().filter(|_| self.is_c())?;
        serde_json::from_str(setup.lines().last()?).ok()
    }
}

impl Program {
    /// C that numbers handles, for tables and for tests.
    pub fn handles_source(&self) -> String {
        format!("enum {{ ADTF_HANDLE_TYPES = {} }};\n{}", self.handle_types.max(1), include_str!("handles.h"))
    }

    /// `file:line` of the binding at `index`.
    pub fn place(&self, index: usize) -> Option<String> {
        let (call, here) = (self.calls.get(index)?, std::env::current_dir().unwrap_or_default());
        let file = std::path::Path::new(&call.file);
        Some(format!("{}:{}", file.strip_prefix(here).unwrap_or(file).display(), call.line))
    }
}

impl Passing {
    /// The argument for the object that `name` points to.
    pub fn argument(self, name: &str) -> String {
        match self {
            Passing::Copy | Passing::Reference => format!("*{name}"),
            Passing::Move => format!("std::move(*{name})"),
            Passing::Pointer | Passing::Slot { by_address: false } => name.to_owned(),
            Passing::Slot { by_address: true } => format!("&{name}"),
        }
    }
}

impl Objects {
    /// Statements that drop the object that `name` points to.
    pub fn drop(&self, name: &str) -> String {
        let own = self.dropper.map(|passing| format!("adt_drop({});", passing.argument(name)));
        let release = if self.cpp { format!("delete {name};") } else { format!("free({name});") };
        let release = Some(release).filter(|_| self.boxed || own.is_none());
        own.into_iter().chain(release).join(" ")
    }

    /// The definition of `adtf_box`, which [`Call::make`] uses in C.
    pub const BOX_SOURCE: &str = "static Subject *adtf_box(Subject value) { \
        return memcpy(malloc(sizeof value), &value, sizeof value); }";
}

impl Call {
    /// Whether the calls on which the spec demands a panic may be made.
    pub fn can_panic(&self) -> bool {
        self.checked || self.returns == Returns::Status
    }

    /// Declares the variables that it writes to.
    pub fn locals(&self, objects: &Objects) -> Vec<String> {
        let zero = if objects.cpp { "{}" } else { " = 0" };
        let local = |out: &Out| match out {
            Out::Local(Leaf { name, ty }) => Some(format!("{}{zero};", declare(ty, name))),
            _ => None,
        };
        self.outs.iter().filter_map(local).collect()
    }

    /// The call as an expression. `callback` names each list's, and `made` points to the new object.
    pub fn invoke(&self, inputs: &[String], callback: &dyn Fn(usize) -> String, made: &str) -> String {
        let outs = self.outs.iter().map(|out| match out {
            Out::Local(leaf) => format!("&{}", leaf.name),
            Out::Callback(number) => callback(*number),
            Out::Object => made.to_owned(),
        });
        format!("{}({})", self.function, inputs.iter().cloned().chain(outs).join(", "))
    }

    /// A statement that keeps what `invocation` returns in [`RESULT`].
    pub fn keep(&self, invocation: &str) -> String {
        match &self.returns {
            Returns::Value(ty) => format!("{} = {invocation};", declare(ty, RESULT)),
            Returns::Status => format!("bool {RESULT} = {invocation};"),
            Returns::Object => format!("Subject *{RESULT} = {invocation};"),
            Returns::Nothing => format!("{invocation};"),
        }
    }

    /// What follows `made =`, so that it points to the object that `invocation` makes.
    pub fn make(&self, objects: &Objects, invocation: &str) -> String {
        match (self.returns == Returns::Object, objects.cpp) {
            (true, _) if !objects.boxed => format!("{invocation};"),
            (true, true) => format!("new Subject({invocation});"),
            (true, false) => format!("adtf_box({invocation});"),
            (false, true) => format!("new Subject(); {invocation};"),
            (false, false) => format!("calloc(1, sizeof(Subject)); {invocation};"),
        }
    }
}

/// `ty name`, spaced as C is usually written.
pub fn declare(ty: &str, name: &str) -> String {
    format!("{ty}{}{name}", if ty.ends_with(['*', '&']) { "" } else { " " })
}

/// Any bytes as a C string literal.
pub fn quote(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        // `??` may start a trigraph.
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b'\n' => "\\n".to_owned(),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(escape).join(""))
}
