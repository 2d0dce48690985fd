//! The type's public methods, read from its crate's source. Macros are not expanded, so the list
//! can fall short; it only tells the user what is left to bind.

use std::path::Path;

use cargo_metadata::Target;
use itertools::Itertools;
use syn::{ImplItem, Item, ItemImpl, Safety, TraitItem, Type, Visibility};
use walkdir::WalkDir;

use super::candidate::Candidate;
use super::subject::Subject;
use super::words::{mentions, words};

/// An item, and the modules that it stands in.
type Placed = (Vec<String>, Item);

/// The safe methods of the type, and of the traits in `imports`, that none of `bindings` calls.
pub fn unbound(
    library: &Target,
    subject: &Subject,
    imports: &[String],
    bindings: &[Candidate],
) -> Vec<String> {
    let sources = Sources::read(library.src_path.parent().map_or(Path::new("."), |root| root.as_std_path()));
    let traits =
        imports.iter().filter_map(|import| words(import).next_back()).map(String::from).collect_vec();
    let methods = inherent(&sources, subject).into_iter().chain(of_traits(&sources, &traits));
    let is_called = |method: &str| bindings.iter().any(|binding| mentions(&binding.body, method));
    methods.filter(|method| !is_called(method)).sorted().dedup().collect()
}

fn inherent(sources: &Sources, subject: &Subject) -> Vec<String> {
    let mut names = vec![subject.name().to_owned()];
    let mut items = sources.items_naming(&names);
    // An alias has the methods of what it stands for.
    while let Some(name) = items.iter().find_map(|(_, item)| match item {
        Item::Type(alias) if names.contains(&alias.ident.to_string()) => {
            name_of(&alias.ty).filter(|name| !names.contains(name))
        }
        _ => None,
    }) {
        names.push(name);
        items = sources.items_naming(&names);
    }

    let is_own = |block: &ItemImpl| {
        block.trait_.is_none() && name_of(&block.self_ty).is_some_and(|it| names.contains(&it))
    };
    let blocks = items.iter().filter_map(|(modules, item)| match item {
        Item::Impl(block) if is_own(block) => Some((modules, block)),
        _ => None,
    });
    // Several types may have the name. If TYPE names a module, the one in there is meant.
    let path = subject.path();
    let is_inside = |modules: &[String]| path.len() > 2 && modules.iter().any(|name| name == path[1]);
    let is_ambiguous = blocks.clone().any(|(modules, _)| is_inside(modules));
    let meant = blocks.filter(|(modules, _)| !is_ambiguous || is_inside(modules));
    let methods = meant.flat_map(|(_, block)| &block.items).filter_map(|item| match item {
        ImplItem::Fn(method) if matches!(method.vis, Visibility::Public(_)) => {
            offered(&method.sig, &method.attrs)
        }
        _ => None,
    });
    methods.collect()
}

fn of_traits(sources: &Sources, names: &[String]) -> Vec<String> {
    let items = sources.items_naming(names).into_iter().flat_map(|(_, item)| match item {
        Item::Trait(declared) if names.contains(&declared.ident.to_string()) => declared.items,
        _ => Vec::new(),
    });
    let methods = items.filter_map(|item| match item {
        TraitItem::Fn(method) => offered(&method.sig, &method.attrs),
        _ => None,
    });
    methods.collect()
}

/// Whether the sources under `root` declare a public type of this name.
pub fn declares(root: &Path, name: &str) -> bool {
    Sources::read(root).items_naming(&[name.to_owned()]).iter().any(|(_, item)| match item {
        Item::Struct(syn::ItemStruct { vis, ident, .. })
        | Item::Enum(syn::ItemEnum { vis, ident, .. })
        | Item::Type(syn::ItemType { vis, ident, .. }) => {
            ident == name && matches!(vis, Visibility::Public(_))
        }
        _ => false,
    })
}

fn name_of(ty: &Type) -> Option<String> {
    match ty {
        Type::Path(path) => Some(path.path.segments.last()?.ident.to_string()),
        _ => None,
    }
}

/// A method's name, if it is safe and documented.
fn offered(signature: &syn::Signature, attributes: &[syn::Attribute]) -> Option<String> {
    let hides = |attribute: &syn::Attribute| {
        attribute.path().is_ident("doc")
            && attribute.parse_args::<syn::Ident>().is_ok_and(|word| word == "hidden")
    };
    let is_safe = !matches!(signature.safety, Safety::Unsafe(_));
    (is_safe && !attributes.iter().any(hides)).then(|| signature.ident.to_string())
}

/// Each file's modules and text.
struct Sources(Vec<(Vec<String>, String)>);

impl Sources {
    fn read(root: &Path) -> Sources {
        let entries = WalkDir::new(root).sort_by_file_name().into_iter();
        let files =
            entries.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != "target").flatten();
        let sources =
            files.filter(|file| file.path().extension().is_some_and(|it| it == "rs")).filter_map(|file| {
                let path = file.path().strip_prefix(root).ok()?.with_extension("");
                let modules = path.iter().map(|part| part.to_string_lossy().into_owned());
                let modules = modules.filter(|name| name != "mod" && name != "lib").collect();
                Some((modules, std::fs::read_to_string(file.path()).ok()?))
            });
        Sources(sources.collect())
    }

    /// The items of the files whose text has any of `needles`.
    fn items_naming(&self, needles: &[String]) -> Vec<Placed> {
        fn flatten(modules: &[String], items: Vec<Item>, found: &mut Vec<Placed>) {
            for item in items {
                match item {
                    Item::Mod(syn::ItemMod { ident, content: Some((_, inner)), .. }) => {
                        flatten(&[modules, &[ident.to_string()]].concat(), inner, found)
                    }
                    item => found.push((modules.to_vec(), item)),
                }
            }
        }
        let mut found = Vec::new();
        for (modules, text) in
            self.0.iter().filter(|(_, text)| needles.iter().any(|needle| text.contains(needle)))
        {
            flatten(modules, syn::parse_file(text).map_or(Vec::new(), |file| file.items), &mut found);
        }
        found
    }
}
