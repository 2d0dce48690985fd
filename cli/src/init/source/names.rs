//! What a path means in a module, and by what path an adapter can name an item.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use itertools::Itertools;
use syn::ext::IdentExt;
use syn::{Item, UseTree, Visibility};

use super::{ModuleId, ROOT, Sources};

/// A module, a type or a trait.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Def {
    Module(ModuleId),
    /// A position among a module's items.
    Item(ModuleId, usize),
}

/// A name that a module declares or imports. `*` is a glob.
pub(super) struct Entry {
    name: String,
    /// The module that it is confined to, unless it is `pub`.
    within: Option<ModuleId>,
    meaning: Meaning,
}

enum Meaning {
    Declared(Def),
    Imported(Vec<String>),
}

/// Where an adapter stands: inside a module of the crate, or else in another crate.
pub type Vantage = Option<ModuleId>;

/// The lookups under way, since globs may import one another.
type Asked = BTreeSet<(ModuleId, String)>;

impl Sources {
    /// Enters the names of the item that is about to be added to `module`.
    pub(super) fn declare(&mut self, module: ModuleId, item: &Item) {
        let own = Meaning::Declared(Def::Item(module, self.modules[module].items.len()));
        match item {
            Item::Struct(syn::ItemStruct { vis, ident, .. })
            | Item::Enum(syn::ItemEnum { vis, ident, .. })
            | Item::Trait(syn::ItemTrait { vis, ident, .. })
            | Item::Type(syn::ItemType { vis, ident, .. }) => self.enter(module, ident.to_string(), vis, own),
            Item::Use(import) => self.import(module, &import.vis, &import.tree, Vec::new()),
            _ => {}
        }
    }

    pub(super) fn declare_module(&mut self, parent: ModuleId, declared: &syn::ItemMod, id: ModuleId) {
        self.enter(parent, declared.ident.to_string(), &declared.vis, Meaning::Declared(Def::Module(id)));
    }

    fn import(&mut self, module: ModuleId, visibility: &Visibility, tree: &UseTree, mut path: Vec<String>) {
        let name = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(module, visibility, &step.tree, path);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.import(module, visibility, tree, path.clone()));
            }
            UseTree::Glob(_) => "*".to_owned(),
            UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.extend((ident != "self").then(|| ident.to_string()));
                match tree {
                    UseTree::Rename(renamed) => renamed.rename.to_string(),
                    _ => path.last().cloned().unwrap_or_default(),
                }
            }
        };
        self.enter(module, name, visibility, Meaning::Imported(path));
    }

    fn enter(&mut self, module: ModuleId, name: String, visibility: &Visibility, meaning: Meaning) {
        let within = self.confinement(module, visibility);
        self.modules[module].entries.push(Entry { name, within, meaning });
    }

    fn confinement(&self, module: ModuleId, visibility: &Visibility) -> Option<ModuleId> {
        match visibility {
            Visibility::Public(_) => None,
            Visibility::Restricted(to) if to.path.is_ident("super") => self.modules[module].parent,
            Visibility::Restricted(to) if !to.path.is_ident("self") => Some(self.modules[module].root),
            _ => Some(module),
        }
    }

    fn admits(&self, within: Option<ModuleId>, vantage: Vantage) -> bool {
        within.is_none_or(|within| vantage.is_some_and(|at| self.ancestors(at).contains(&within)))
    }

    /// Whether something of this `visibility` in `module` can be used from `vantage`.
    pub fn is_visible(&self, module: ModuleId, visibility: &Visibility, vantage: Vantage) -> bool {
        self.admits(self.confinement(module, visibility), vantage)
    }

    /// Whether the first crate has a `pub use` of something from the crate `name`.
    pub(super) fn reexports(&self, name: &str) -> bool {
        let mut entries = self.modules.iter().filter(|module| module.root == ROOT).flat_map(|it| &it.entries);
        entries.any(|entry| {
            entry.within.is_none() && matches!(&entry.meaning, Meaning::Imported(path) if path.iter().take(1).any(|it| it == name))
        })
    }

    /// What `path` means in `module`, whether or not it is visible there.
    pub fn resolve(&self, module: ModuleId, path: &[String]) -> Option<Def> {
        self.follow(module, path, &mut Asked::new())
    }

    fn follow(&self, module: ModuleId, path: &[String], asked: &mut Asked) -> Option<Def> {
        let (root, (first, rest)) = (self.modules[module].root, path.split_first()?);
        let outside = || self.modules[root].externs.get(first).copied().map(Def::Module);
        // In edition 2015 an import starts at the root.
        let start = self.find(module, first, asked).or_else(outside);
        let start = start.or_else(|| self.find(root, first, asked).filter(|_| !rest.is_empty()))?;
        rest.iter().try_fold(start, |found, name| match found {
            Def::Module(module) => self.find(module, name, asked),
            Def::Item(..) => None,
        })
    }

    fn find(&self, module: ModuleId, name: &str, asked: &mut Asked) -> Option<Def> {
        let inside = &self.modules[module];
        match name {
            "crate" => return Some(Def::Module(inside.root)),
            "self" => return Some(Def::Module(module)),
            "super" => return inside.parent.map(Def::Module),
            _ => {}
        }
        let named = inside.entries.iter().filter(|entry| entry.name == name).collect_vec();
        let declared = named.iter().find_map(|entry| match entry.meaning {
            Meaning::Declared(def) => Some(def),
            Meaning::Imported(_) => None,
        });
        if declared.is_some() || !asked.insert((module, name.to_owned())) {
            return declared;
        }
        let found = match named.is_empty() {
            false => named.iter().find_map(|entry| self.meaning(module, entry, asked)),
            true => inside.entries.iter().filter(|entry| entry.name == "*").find_map(|glob| {
                let Def::Module(other) = self.meaning(module, glob, asked)? else { return None };
                self.find(other, name, asked)
            }),
        };
        // A failure stays, or each glob would search all the others again.
        found.inspect(|_| _ = asked.remove(&(module, name.to_owned())))
    }

    fn meaning(&self, module: ModuleId, entry: &Entry, asked: &mut Asked) -> Option<Def> {
        match &entry.meaning {
            Meaning::Declared(def) => Some(*def),
            Meaning::Imported(path) => self.follow(module, path, asked),
        }
    }

    /// `path` from the root of its own crate, if that crate was not read.
    pub(super) fn foreign_path(&self, module: ModuleId, path: &[String]) -> Vec<String> {
        let imported = self.modules[module].entries.iter().find_map(|entry| match &entry.meaning {
            Meaning::Imported(start) if entry.name == path[0] => Some([start, &path[1..]].concat()),
            _ => None,
        });
        let mut path = imported.unwrap_or_else(|| path.to_vec());
        if path.len() > 1 && ["core", "alloc"].contains(&path[0].as_str()) {
            path[0] = "std".to_owned();
        }
        path
    }

    /// The shortest path from `vantage` to all that it can name.
    pub fn paths(&self, vantage: Vantage) -> BTreeMap<Def, String> {
        // A prelude, or an import that only its own crate sees, is no path that a reader would expect.
        let mut paths = self.paths_through(vantage, |_| true);
        paths.extend(self.paths_through(vantage, |it| {
            it.name != "prelude" && (it.within.is_none() || matches!(it.meaning, Meaning::Declared(_)))
        }));
        paths
    }

    fn paths_through(&self, vantage: Vantage, is_wanted: fn(&Entry) -> bool) -> BTreeMap<Def, String> {
        let root = &self.modules[ROOT];
        let mut queue = VecDeque::from([(ROOT, vantage.map_or(root.name.clone(), |_| "crate".to_owned()))]);
        queue.extend(root.externs.iter().filter(|_| vantage.is_some()).map(|(name, &id)| (id, name.clone())));
        let (mut paths, mut entered) = (BTreeMap::new(), BTreeSet::new());
        while let Some((module, path)) = queue.pop_front() {
            if !entered.insert(module) {
                continue;
            }
            let entries = self.modules[module].entries.iter().filter(|entry| is_wanted(entry));
            for entry in entries.filter(|entry| entry.name != "_" && self.admits(entry.within, vantage)) {
                let longer = format!("{path}::{}", entry.name);
                match self.meaning(module, entry, &mut Asked::new()) {
                    Some(Def::Module(other)) if entry.name == "*" => queue.push_front((other, path.clone())),
                    Some(Def::Module(other)) => queue.push_back((other, longer)),
                    Some(item) if entry.name != "*" => _ = paths.entry(item).or_insert(longer),
                    _ => {}
                }
            }
        }
        paths
    }

    pub fn item(&self, def: Def) -> Option<(ModuleId, &Item)> {
        let Def::Item(module, at) = def else { return None };
        Some((module, &self.modules[module].items[at]))
    }

    /// The types of the first crate that are declared under `name`.
    pub fn types_named(&self, name: &str) -> Vec<Def> {
        let entries = self.modules.iter().filter(|module| module.root == ROOT).flat_map(|it| &it.entries);
        let declared = entries.filter(|entry| entry.name == name).filter_map(|entry| match entry.meaning {
            Meaning::Declared(def) => Some(def),
            Meaning::Imported(_) => None,
        });
        declared.filter(|&def| self.item(def).is_some_and(|it| !matches!(it.1, Item::Trait(_)))).collect()
    }

    /// The path of `module` from its own crate's root.
    pub fn module_path(&self, module: ModuleId) -> String {
        let names = self.ancestors(module).map(|id| &self.modules[id]).filter(|it| it.parent.is_some());
        let names = names.map(|module| module.name.as_str()).chain(["crate"]).collect_vec();
        names.iter().rev().join("::")
    }
}

/// The names in `path`.
pub fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.unraw().to_string()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_follow_imports_globs_and_visibility() {
        let sources = Sources::parse(
            "mod inner { pub use crate::outer::*; pub struct Open; pub(crate) struct Shut; struct Own; }
             pub mod outer { pub use super::inner::*; pub use crate::deep::er::{self as near, Far as Near}; }
             mod deep { pub mod er { pub struct Far; } }
             #[cfg(all(test, unix))] pub struct Absent;",
        );
        let path = |name: &str, vantage| sources.paths(vantage).remove(&sources.types_named(name)[0]);
        assert_eq!(path("Open", None).unwrap(), "shop::outer::Open");
        assert_eq!(path("Far", None).unwrap(), "shop::outer::Near");
        assert_eq!((path("Shut", None), path("Own", Some(ROOT))), (None, None));
        assert_eq!(path("Shut", Some(ROOT)).unwrap(), "crate::inner::Shut");
        assert_eq!(path("Own", Some(1)).unwrap(), "crate::inner::Own");
        assert_eq!(sources.types_named("Absent"), []);
        assert_eq!(sources.resolve(ROOT, &["outer".into(), "Missing".into()]), None);
    }
}
