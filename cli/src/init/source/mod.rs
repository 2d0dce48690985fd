//! A crate's source as a tree of modules. Macros are not expanded, so what is read here can fall
//! short; rustc has the last word on every binding.
//!
//! [`cfg`] leaves out what a fuzzing build lacks, [`names`] resolves paths, [`ty`] simplifies types,
//! [`api`] lists a type's methods and [`parts`] what it is made of.

pub mod api;
mod cfg;
pub mod names;
pub mod parts;
pub mod ty;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cargo_metadata::PackageId;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, Item, Lit, Meta};

use super::dependency::{Graph, library};
use names::Entry;

/// A position in [`Sources::modules`].
pub type ModuleId = usize;

/// The root of the crate that was asked for.
pub const ROOT: ModuleId = 0;

#[derive(Default)]
pub struct Module {
    pub name: String,
    pub parent: Option<ModuleId>,
    pub root: ModuleId,
    /// None for a module in braces.
    pub file: Option<PathBuf>,
    /// Where the files of its own modules stand.
    pub folder: PathBuf,
    pub items: Vec<Item>,
    docs: String,
    entries: Vec<Entry>,
    /// In a root: the roots of the dependencies that were read, by the names that it has for them.
    externs: BTreeMap<String, ModuleId>,
    /// In a root: the features that are on.
    features: Vec<String>,
}

#[derive(Default)]
pub struct Sources {
    pub modules: Vec<Module>,
    /// The files that could not be read, each with the cause.
    pub unread: Vec<String>,
}

impl Sources {
    /// Reads the library of `package`, and those of the dependencies that are in folders or that it re-exports.
    pub fn of(graph: &Graph, package: &PackageId) -> Sources {
        let mut sources = Sources::default();
        sources.add_package(graph, package, &mut BTreeMap::new());
        sources
    }

    /// Reads the crate whose root is `file`, and no other.
    pub fn read(file: &Path, features: Vec<String>) -> Sources {
        let mut sources = Sources::default();
        sources.add_crate("crate", file, features);
        sources
    }

    fn add_package(&mut self, graph: &Graph, id: &PackageId, read: &mut BTreeMap<PackageId, ModuleId>) {
        let Some(target) = library(&graph.metadata[id]) else { return };
        let root = self.add_crate(&target.name, target.src_path.as_ref(), graph.features(id));
        read.insert(id.clone(), root);
        for (name, dependency) in graph.dependencies(id) {
            let is_local = graph.metadata[dependency].source.is_none();
            if !read.contains_key(dependency) && (is_local || root == ROOT && self.reexports(name)) {
                self.add_package(graph, dependency, read);
            }
            self.modules[root].externs.extend(read.get(dependency).map(|&other| (name.to_owned(), other)));
        }
    }

    fn add_crate(&mut self, name: &str, file: &Path, features: Vec<String>) -> ModuleId {
        let root = self.modules.len();
        let folder = file.parent().unwrap_or(file).to_owned();
        let file = Some(file.to_owned());
        self.modules.push(Module {
            name: name.to_owned(),
            root,
            file,
            folder,
            features,
            ..Module::default()
        });
        self.add_file(root);
        root
    }

    fn add_file(&mut self, id: ModuleId) {
        let Some(file) = self.modules[id].file.clone() else { return };
        // `#[path]` can lead in a circle.
        if self.ancestors(id).skip(1).any(|above| self.modules[above].file.as_ref() == Some(&file)) {
            return;
        }
        let text = std::fs::read_to_string(&file).map_err(|cause| cause.to_string());
        match text.and_then(|text| syn::parse_file(&text).map_err(|cause| cause.to_string())) {
            Ok(parsed) if self.is_built(id, &parsed.attrs) => {
                self.modules[id].docs = docs(&parsed.attrs);
                self.add_items(id, parsed.items)
            }
            Ok(_) => {}
            Err(cause) => self.unread.push(format!("{}: {cause}", file.display())),
        }
    }

    fn add_items(&mut self, id: ModuleId, items: Vec<Item>) {
        for item in items {
            match item {
                _ if !self.is_built(id, attributes(&item)) => {}
                Item::Mod(module) => self.add_module(id, module),
                // Many crates wrap plain items in a macro that adds a `cfg`.
                Item::Macro(call) if call.ident.is_none() => {
                    self.add_items(id, call.mac.parse_body::<syn::File>().map_or(Vec::new(), |it| it.items))
                }
                item => {
                    self.declare(id, &item);
                    self.modules[id].items.push(item);
                }
            }
        }
    }

    fn add_module(&mut self, parent: ModuleId, declared: syn::ItemMod) {
        let (id, above, name) =
            (self.modules.len(), &self.modules[parent], declared.ident.unraw().to_string());
        let beside = above.file.as_deref().and_then(Path::parent).unwrap_or(&above.folder);
        let mut folder = above.folder.join(&name);
        let file = match texts(&declared.attrs, "path").next() {
            _ if declared.content.is_some() => None,
            Some(path) => {
                let file = beside.join(path);
                let file = file.canonicalize().unwrap_or(file);
                folder = file.parent().unwrap_or(&file).to_owned();
                Some(file)
            }
            None => {
                Some(folder.join("mod.rs")).filter(|it| it.is_file()).or(Some(folder.with_extension("rs")))
            }
        };
        let root = above.root;
        self.modules.push(Module { name, parent: Some(parent), root, file, folder, ..Module::default() });
        self.declare_module(parent, &declared, id);
        match declared.content {
            Some((_, items)) => self.add_items(id, items),
            None => self.add_file(id),
        }
    }

    /// The module, and then those around it.
    pub fn ancestors(&self, id: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(id), |&id| self.modules[id].parent)
    }

    fn is_built(&self, id: ModuleId, attributes: &[Attribute]) -> bool {
        cfg::allows(attributes, &self.modules[self.modules[id].root].features)
    }
}

fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Enum(syn::ItemEnum { attrs, .. })
        | Item::Fn(syn::ItemFn { attrs, .. })
        | Item::Impl(syn::ItemImpl { attrs, .. })
        | Item::Macro(syn::ItemMacro { attrs, .. })
        | Item::Mod(syn::ItemMod { attrs, .. })
        | Item::Struct(syn::ItemStruct { attrs, .. })
        | Item::Trait(syn::ItemTrait { attrs, .. })
        | Item::Type(syn::ItemType { attrs, .. })
        | Item::Use(syn::ItemUse { attrs, .. }) => attrs,
        _ => &[],
    }
}

/// The text of each `#[name = "text"]`.
fn texts(attributes: &[Attribute], name: &str) -> impl Iterator<Item = String> {
    attributes.iter().filter_map(move |attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident(name) => match &pair.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    })
}

/// An item's doc comment.
fn docs(attributes: &[Attribute]) -> String {
    texts(attributes, "doc").flat_map(|line| [line, "\n".to_owned()]).collect()
}

#[cfg(test)]
impl Sources {
    /// A crate of one file.
    pub fn parse(text: &str) -> Sources {
        let mut sources = Sources::default();
        sources.modules.push(Module { name: "shop".to_owned(), ..Module::default() });
        sources.add_items(ROOT, syn::parse_file(text).unwrap().items);
        sources
    }
}
