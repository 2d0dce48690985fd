//! The type's public methods and the crate's own traits for it, read from its source. Macros are
//! not expanded, so the lists can fall short; the compiler alone decides what is bound.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use cargo_metadata::Target;
use itertools::Itertools;
use syn::{ImplItem, Item, Safety, TraitItem, Type, Visibility};
use walkdir::WalkDir;

use super::candidate::Candidate;
use super::probe::{Probe, Scope};
use super::subject::Subject;
use super::words::mentions;

#[derive(Default)]
pub struct Api {
    /// Safe, public and inherent.
    inherent: BTreeSet<String>,
    traits: Vec<Trait>,
}

struct Trait {
    /// Where it may be imported from, the shortest path first.
    paths: Vec<String>,
    methods: Vec<String>,
}

/// An item, and the modules that it stands in.
type Placed = (Vec<String>, Item);

impl Api {
    pub fn read(library: &Target, subject: &Subject) -> Api {
        let root = library.src_path.parent().map_or(Path::new("."), |folder| folder.as_std_path());
        let sources = Sources::read(root);
        let mut names = vec![subject.name().to_owned()];
        let mut items = sources.items_naming(&names);
        // An alias has the methods of what it stands for.
        while let Some(name) = items.iter().find_map(|(_, item)| match item {
            Item::Type(alias) if names.iter().any(|name| alias.ident == name) => {
                name_of(&alias.ty).filter(|name| !names.contains(name))
            }
            _ => None,
        }) {
            names.push(name);
            items = sources.items_naming(&names);
        }

        let mut blocks = items
            .iter()
            .filter_map(|(modules, item)| match item {
                Item::Impl(block) if names.contains(&name_of(&block.self_ty)?) => Some((modules, block)),
                _ => None,
            })
            .collect_vec();
        // Several types may have the name: those in the modules that TYPE names are meant.
        let definitions = items.iter().filter(
            |(_, item)| matches!(item, Item::Struct(it) if names.iter().any(|name| it.ident == name)),
        );
        if let (true, [_, module, _, ..]) = (definitions.count() > 1, &subject.path()[..]) {
            let is_inside = |modules: &[String]| modules.iter().any(|name| name == module);
            if blocks.iter().any(|(modules, _)| is_inside(modules)) {
                blocks.retain(|(modules, _)| is_inside(modules));
            }
        }
        let own =
            blocks.iter().filter(|(_, block)| block.trait_.is_none()).flat_map(|(_, block)| &block.items);
        let inherent = own.filter_map(|item| match item {
            ImplItem::Fn(method) if matches!(method.vis, Visibility::Public(_)) => {
                offered(&method.sig, &method.attrs)
            }
            _ => None,
        });
        let implemented = blocks
            .iter()
            .filter_map(|(_, block)| Some(block.trait_.as_ref()?.0.segments.last()?.ident.to_string()));
        Api {
            inherent: inherent.collect(),
            traits: sources.traits(&library.name, &implemented.collect_vec()),
        }
    }

    /// A `use` for each trait whose methods `candidates` may need.
    pub fn imports(&mut self, probe: &Probe, candidates: &[Candidate]) -> Result<Vec<String>> {
        let scope = |it: &Trait| Scope {
            setup: String::new(),
            items: it.paths.iter().map(|path| import(path)).collect(),
        };
        if !self.traits.is_empty() {
            let errors = probe.check(&self.traits.iter().map(scope).collect_vec())?;
            for (own, errors) in self.traits.iter_mut().zip(errors) {
                own.paths = errors
                    .iter()
                    .position(Option::is_none)
                    .map(|at| own.paths[at].clone())
                    .into_iter()
                    .collect();
            }
            self.traits.retain(|own| !own.paths.is_empty());
        }
        let is_needed = |own: &&Trait| {
            own.methods.iter().any(|method| !self.inherent.contains(method) && calls(candidates, method))
        };
        Ok(self.traits.iter().filter(is_needed).map(|own| import(&own.paths[0])).collect())
    }

    /// The methods that none of `bindings` calls.
    pub fn unbound(&self, bindings: &[Candidate]) -> Vec<String> {
        let used = self.traits.iter().filter(|own| own.methods.iter().any(|method| calls(bindings, method)));
        let methods = self.inherent.iter().chain(used.flat_map(|own| &own.methods));
        methods.filter(|method| !calls(bindings, method)).sorted().dedup().cloned().collect()
    }
}

fn import(path: &str) -> String {
    format!("use {path} as _;")
}

fn calls(candidates: &[Candidate], method: &str) -> bool {
    candidates.iter().any(|candidate| mentions(&candidate.body, method))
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

    /// The public traits of the crate `library` that have one of these names.
    fn traits(&self, library: &str, names: &[String]) -> Vec<Trait> {
        let headers = names.iter().map(|name| format!("trait {name}")).collect_vec();
        let traits = self.items_naming(&headers).into_iter().filter_map(|(modules, item)| match item {
            Item::Trait(it)
                if names.contains(&it.ident.to_string()) && matches!(it.vis, Visibility::Public(_)) =>
            {
                let outer = (0..=modules.len())
                    .map(|depth| modules[..depth].to_vec())
                    .chain([vec!["prelude".into()]]);
                let path = |modules: Vec<String>| {
                    format!(
                        "{library}::{}{}",
                        modules.iter().map(|name| format!("{name}::")).format(""),
                        it.ident
                    )
                };
                let methods = it.items.iter().filter_map(|item| match item {
                    TraitItem::Fn(method) => offered(&method.sig, &method.attrs),
                    _ => None,
                });
                Some(Trait { paths: outer.map(path).collect(), methods: methods.collect() })
            }
            _ => None,
        });
        traits.collect()
    }
}
