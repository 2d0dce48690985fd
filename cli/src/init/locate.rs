//! Finds TYPE in its crate's source, and spells it as an adapter must.

use anyhow::{Result, bail};
use itertools::Itertools;
use syn::GenericParam;

use super::source::names::{Def, Vantage};
use super::source::ty::{Scope, Ty, declaration};
use super::source::{ModuleId, ROOT, Sources};
use super::subject::{CONCRETE, PLACEHOLDERS, Subject};
use super::words::replace_paths;

/// What a const parameter gets if TYPE leaves it out.
const SOME_SIZE: &str = "4";

/// A crate as one adapter sees it.
pub struct Library {
    /// What paths into it start with: `crate`, for an adapter inside it.
    pub name: String,
    pub sources: Sources,
    pub vantage: Vantage,
}

/// The declaration that `path` means, if the source shows it. A bare name may stand in any module.
fn find(sources: &Sources, own_name: &str, path: &[&str]) -> Result<Option<Def>> {
    let inner = if path.len() > 1 && ["crate", own_name].contains(&path[0]) { &path[1..] } else { path };
    let from_root = ["crate"].iter().chain(inner).map(ToString::to_string).collect_vec();
    let found = sources.resolve(ROOT, &from_root).filter(|&def| sources.item(def).is_some());
    let (None, [name]) = (found, inner) else { return Ok(found) };
    let (mut all, public) = (sources.types_named(name), sources.paths(None));
    if all.iter().any(|def| public.contains_key(def)) {
        all.retain(|def| public.contains_key(def));
    }
    if all.len() > 1 {
        let paths = all.iter().filter_map(|&def| Some(sources.module_path(sources.item(def)?.0)));
        bail!("`{name}` could be any of {}", paths.map(|path| format!("`{path}::{name}`")).format(", "));
    }
    Ok(all.pop())
}

/// The module that an adapter must stand in to name `subject`, if no other crate can or if it is `forced` inside.
pub fn hiding_place(
    sources: &Sources,
    own_name: &str,
    subject: &Subject,
    forced: bool,
) -> Result<Option<ModuleId>> {
    let Some(def) = find(sources, own_name, &subject.path())? else { return Ok(forced.then_some(ROOT)) };
    let declared_in = sources.item(def).map(|it| it.0).filter(|&module| sources.modules[module].root == ROOT);
    let has_file = |&module: &ModuleId| sources.modules[module].file.is_some();
    let place = sources.ancestors(declared_in.unwrap_or(ROOT)).find(has_file);
    Ok(place.filter(|_| forced || !sources.paths(None).contains_key(&def)))
}

impl Library {
    /// `subject` with a usable path for each of the crate's types in it, and with all the arguments
    /// that it needs. The user calls the crate `own_name`.
    pub fn qualify(&self, own_name: &str, subject: &Subject) -> Result<Subject> {
        let (paths, def) =
            (self.sources.paths(self.vantage), find(&self.sources, own_name, &subject.path())?);
        let mut is_first = true;
        let mut text = replace_paths(&subject.0, |path| {
            let is_argument = !std::mem::take(&mut is_first);
            let is_usual = |name| {
                CONCRETE.contains(name) || PLACEHOLDERS.contains(name) || ["Vec", "Box"].contains(name)
            };
            let found = || paths.get(&find(&self.sources, own_name, path).ok()??).cloned();
            match path {
                [name] if is_argument && is_usual(name) => None,
                [name] => found().or_else(|| (!is_argument).then(|| format!("{}::{name}", self.name))),
                [root, rest @ ..] if ["crate", own_name].contains(root) => {
                    found().or_else(|| Some(format!("{}::{}", self.name, rest.join("::"))))
                }
                _ => found(),
            }
        });
        let needed = def.map_or(Vec::new(), |def| self.needed_arguments(def));
        if subject.arguments().is_empty() && !needed.is_empty() {
            text = format!("{text}<{}>", needed.join(", "));
        }
        Ok(Subject(text))
    }

    /// An argument for each parameter that has no default, and a fake one for a clock.
    fn needed_arguments(&self, def: Def) -> Vec<String> {
        let Some((module, item)) = self.sources.item(def) else { return Vec::new() };
        let Some((_, generics)) = declaration(item) else { return Vec::new() };
        let clock = |param: &syn::TypeParam| {
            let bounds = self.sources.bounds(&Scope::new(module), &param.bounds);
            let Ty::Named(fake) = self.fake_clock(bounds.iter().find(|bound| bound.def.is_some())?)? else {
                return None;
            };
            self.sources.paths(self.vantage).remove(&fake.def?)
        };
        let is_pair = generics.type_params().filter(|param| param.default.is_none()).count() == 2;
        let mut placeholders = PLACEHOLDERS.into_iter().skip(usize::from(is_pair));
        let arguments = generics.params.iter().map_while(|param| match param {
            GenericParam::Lifetime(_) => Some("'static".to_owned()),
            GenericParam::Type(param) => clock(param)
                .or_else(|| placeholders.next().filter(|_| param.default.is_none()).map(String::from)),
            GenericParam::Const(param) => param.default.is_none().then(|| SOME_SIZE.to_owned()),
        });
        arguments.collect()
    }

    /// What a qualified `subject` stands for, if the source declares it.
    pub fn type_of(&self, subject: &Subject) -> Option<Ty> {
        let from_root =
            |path: &[&str]| (path[0] == self.name).then(|| format!("crate::{}", path[1..].join("::")));
        let written = syn::parse_str(&replace_paths(&subject.0, from_root)).ok()?;
        let mut scope = Scope::new(ROOT);
        let usual = PLACEHOLDERS.iter().chain(&CONCRETE);
        scope.known.extend(usual.map(|name| (name.to_string(), Ty::plain(name, Vec::new()))));
        Some(self.sources.lower(&scope, &written))
            .filter(|ty| matches!(ty, Ty::Named(named) if named.def.is_some()))
    }
}
