//! Makes one adapter, or two to run against each other, and the spec if the user names none.

use std::path::{Path, PathBuf};

use adtfuzz_spec::Spec;
use anyhow::{Result, bail};
use itertools::Itertools;

use super::draft::Draft;
use super::outline::Outline;
use super::select;
use super::site::{Request, Site};
use crate::adapter;
use crate::progress::tell;

/// One adapter.
pub struct Side {
    pub site: Site,
    pub draft: Draft,
}

pub struct Job {
    pub spec: Spec,
    /// The spec's file, unless it is shipped.
    pub spec_file: Option<PathBuf>,
    /// What the spec was drafted from, if it was.
    pub outline: Option<Outline>,
    /// The second comes first, so that a failure undoes its files first.
    pub against: Option<Side>,
    pub main: Side,
}

impl Job {
    /// Binds a type to `spec`, which is in `file` unless it is shipped.
    pub fn with_spec(request: Request, spec: Spec, file: Option<PathBuf>) -> Result<Job> {
        let main = Side::bind(Site::open(request)?, &spec, file.is_some(), None)?;
        Ok(Job { spec, spec_file: file, outline: None, against: None, main })
    }

    /// Drafts a spec from a type, and binds the type to it.
    pub fn from_type(request: Request) -> Result<Job> {
        let mut site = Site::open(request)?;
        let Some(mut outline) = outline_of(&site)? else {
            let unread = site
                .library
                .iter()
                .flat_map(|it| &it.sources.unread)
                .map(|it| format!("\n  cannot read {it}"));
            bail!(
                "cannot draft a spec: the source of `{}` was not found{}\n  \
                 a type of std or of a macro needs a SPEC, from `adtfuzz specs` or your own",
                site.subject.0,
                unread.format("")
            );
        };
        outline.skip_refused();
        let name = format!("{}.adt", site.subject.name().to_lowercase());
        let spec = adtfuzz_spec::load_text(&name, &outline.spec_text(&site.subject.0))?;
        let mut draft = Draft::new(&site, &spec, &outline, &[])?;
        let refusals = draft.refusals(&site, &outline)?;
        outline.skip(|operation| Some(refusals.iter().find(|it| it.0 == operation.binding.name)?.1.clone()));
        draft.unbound_methods.clear();

        site.folder.write(&name, &outline.spec_text(&site.subject.0))?;
        let file = site.dir.join(name);
        let spec = adtfuzz_spec::load(&Path::new(".").join(&file).to_string_lossy())?;
        Ok(Job {
            spec,
            spec_file: Some(file),
            outline: Some(outline),
            against: None,
            main: Side { site, draft },
        })
    }

    /// Binds a second type to the same spec.
    pub fn add_against(&mut self, request: Request) -> Result<()> {
        let is_own = self.spec_file.is_some();
        let mut side = Side::bind(Site::open(request)?, &self.spec, is_own, Some(&self.main.draft))?;
        self.main.draft.pair(&mut side.draft)?;
        self.against = Some(side);
        Ok(())
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        std::iter::once(&self.main).chain(&self.against)
    }

    /// An adapter that can make no object.
    pub fn unconstructed(&self) -> Option<&Side> {
        self.sides().find(|side| !side.draft.bindings.iter().any(|it| select::constructs(&self.spec, it)))
    }

    /// Writes the adapters. If they can run, leaves them built and the spec compiled.
    pub fn finish(&mut self) -> Result<()> {
        self.write()?;
        if self.unconstructed().is_none() {
            self.build()?;
        }
        Ok(())
    }

    pub fn keep(self) {
        self.against.into_iter().chain([self.main]).for_each(|side| side.site.folder.keep());
    }

    fn write(&mut self) -> Result<()> {
        for Side { site, draft } in self.against.iter_mut().chain([&mut self.main]) {
            let name =
                self.spec_file.as_ref().map_or(Ok(self.spec.name.clone()), |file| site.way_to(file))?;
            let symbol = site.module.as_ref().map(|module| module.symbol.as_str());
            let source = draft.source(&self.spec, &name, symbol);
            site.write(&source)?;
        }
        Ok(())
    }

    fn build(&mut self) -> Result<()> {
        let build = |job: &Job| job.sides().map(|side| side.site.build()).collect::<Result<Vec<_>>>();
        let (built, compiled) = std::thread::scope(|scope| {
            let spec = &self.spec;
            let compiling = scope.spawn(|| adtfuzz_reference::load(spec).map(drop));
            (build(self), compiling.join().expect("compiling a spec does not panic"))
        });
        compiled?;
        match built.and_then(|libraries| libraries.iter().try_for_each(|it| adapter::load(it).map(drop))) {
            // The further instances were only type-checked, and a crate may refuse one in a constant.
            Err(_) if self.main.draft.instances.len() > 1 => {
                tell("trying again with only the first instance");
                for Side { draft, .. } in self.against.iter_mut().chain([&mut self.main]) {
                    draft.instances.truncate(1);
                    draft.spare_instances.clear();
                }
                self.write()?;
                build(self).map(drop)
            }
            loaded => loaded,
        }
    }
}

impl Side {
    /// Only the operations of the user's `own` spec need the type's source.
    fn bind(site: Site, spec: &Spec, is_own: bool, partner: Option<&Draft>) -> Result<Side> {
        let outline = if is_own { outline_of(&site)? } else { None };
        let partners = partner.map_or(&[][..], |draft| &draft.bindings);
        let draft = Draft::new(&site, spec, &outline.unwrap_or_default(), partners)?;
        Ok(Side { site, draft })
    }
}

fn outline_of(site: &Site) -> Result<Option<Outline>> {
    let found = site.library.as_ref().and_then(|library| Some((library, library.type_of(&site.subject)?)));
    let setup = format!("{} type T = u32; type K = u32; type V = u32;", site.preamble.join(" "));
    found.map(|(library, ty)| Outline::checked(&site.probe, &setup, library, &ty)).transpose()
}
