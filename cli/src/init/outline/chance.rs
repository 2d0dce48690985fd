//! Which results may differ between two runs, or between two correct types, as far as the source shows.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::init::source::Sources;
use crate::init::source::api::Method;
use crate::init::source::names::Def;
use crate::init::source::parts::Routine;
use crate::init::source::ty::Ty;
use crate::init::words::{has_part, mentions, words};

const CLOCKS: [&str; 6] =
    ["Instant::now", "SystemTime::now", "Utc::now", "Local::now", "now_utc", ". elapsed ()"];
const DICE: [&str; 11] = [
    "thread_rng",
    "rand::rng",
    "rand::random",
    "from_entropy",
    "from_os_rng",
    "OsRng",
    "getrandom",
    "fastrand::",
    "new_v4",
    "now_v7",
    "process::id",
];
const WAITS: [&str; 4] = ["sleep (", "park (", ". recv ()", ". wait ("];
const GROWTH: [&str; 6] = ["resize", "reserve", "with_capacity", "repeat", "vec !", ". push ("];
const CELLS: &str = "Cell RefCell UnsafeCell Mutex RwLock";
const WRITES: &str = "set replace take store swap borrow_mut lock write unsafe";
const HASH_TABLES: [&str; 4] = ["HashMap", "HashSet", "HashTable", "DashMap"];
const WALKS: [&str; 9] =
    ["iter", "iter_mut", "into_iter", "keys", "into_keys", "values", "values_mut", "into_values", "drain"];
/// After one of these, what came first matters.
const PICKS: [&str; 12] = [
    "next",
    "find",
    "find_map",
    "position",
    "last",
    "nth",
    "take",
    "min_by",
    "min_by_key",
    "max_by",
    "max_by_key",
    "break",
];
const NO_ORDER: [&str; 9] = [
    "arbitrary order",
    "any order",
    "no particular order",
    "unspecified order",
    "random order",
    "order is unspecified",
    "order is not",
    "order is arbitrary",
    "unordered",
];
const LAYOUT: &str = "capacity memory mem allocated allocation heap ptr addr hash";

pub struct Chance<'a> {
    sources: &'a Sources,
    subject: Option<Def>,
    routines: Vec<Routine>,
    /// The fields, at any depth, that hold a hash table.
    tables: Vec<String>,
    /// Whether the type says that its answers are guesses, and holds a hasher that may be seeded by chance.
    guesses: bool,
    has_cells: bool,
}

impl<'a> Chance<'a> {
    pub fn new(sources: &'a Sources, subject: &Ty) -> Chance<'a> {
        let parts = sources.parts(subject);
        let is_table =
            |name: &str| HASH_TABLES.iter().any(|table| name.ends_with(table)) && !name.starts_with("Linked");
        let tables = parts.iter().filter(|(_, named)| is_table(named.name())).map(|(field, _)| field.clone());
        let docs = parts.first().map_or(String::new(), |(_, named)| sources.docs_of(named).0.to_lowercase());
        let is_seeded =
            parts.iter().any(|(_, named)| ["RandomState", "DefaultHashBuilder"].contains(&named.name()));
        Chance {
            sources,
            subject: parts.first().and_then(|(_, named)| named.def),
            routines: sources.routines(&parts),
            tables: tables.collect(),
            has_cells: parts
                .iter()
                .any(|(_, it)| mentions(CELLS, it.name()) || it.name().starts_with("Atomic")),
            guesses: is_seeded
                && ["probab", "false positive", "approximat", "estimat"].iter().any(|it| docs.contains(it)),
        }
    }

    /// The body of `method`, and of all that it may call.
    fn reached<'b>(&'b self, method: &'b Method) -> Vec<&'b str> {
        let (mut bodies, mut seen, mut at) = (vec![(self.subject, method.body.as_str())], BTreeSet::new(), 0);
        while let Some(&(owner, body)) = bodies.get(at) {
            let names: BTreeSet<&str> = words(body).collect();
            for (index, Routine { owner: other, name, body: inner }) in self.routines.iter().enumerate() {
                let has = |before: &str| body.contains(&format!("{before}{name} ("));
                let is_called = || match other {
                    None => has(" ") && !has(". ") || has("::"),
                    _ if *other == owner => has("self . ") || has("Self::"),
                    _ => *other != self.subject && (has(". ") || has("::")),
                };
                if names.contains(name.as_str()) && is_called() && seen.insert(index) {
                    bodies.push((*other, inner));
                }
            }
            at += 1;
        }
        bodies.into_iter().map(|(_, body)| body).collect()
    }

    fn runs(&self, method: &Method, snippets: &[&str]) -> bool {
        self.reached(method).iter().any(|body| snippets.iter().any(|snippet| body.contains(snippet)))
    }

    /// Whether its time or memory may grow with the number that it calls `name`.
    pub fn grows_with(&self, method: &Method, name: &str) -> bool {
        let has = |snippets: &[String]| self.runs(method, &snippets.iter().map(String::as_str).collect_vec());
        let as_size = [
            format!("{name} as usize"),
            format!("usize::from ({name})"),
            format!("usize::try_from ({name})"),
        ];
        has(&[format!(".. {name} "), format!("..= {name} "), format!(".. {name})")])
            || has(&as_size) && self.runs(method, &GROWTH)
    }

    /// Whether it may change a part of the object that a shared reference lets it.
    pub fn writes_through_cell(&self, method: &Method) -> bool {
        let is_write =
            |word: &str| mentions(WRITES, word) || word.starts_with("fetch_") || word.starts_with("compare_");
        self.has_cells && self.reached(method).into_iter().flat_map(words).any(is_write)
    }

    /// Whether a loop in it goes on while something holds of one of `names`.
    pub fn loops_by(&self, method: &Method, names: &[&str]) -> bool {
        let conditions = self.reached(method).into_iter().flat_map(|body| body.split(" while ").skip(1));
        conditions
            .filter_map(|rest| rest.split('{').next())
            .any(|test| names.iter().any(|name| mentions(test, name)))
    }

    /// Whether it may wait, which with one thread can be for ever.
    pub fn blocks(&self, method: &Method) -> bool {
        self.runs(method, &WAITS)
    }

    /// The bodies that go through a hash table and do not sort what they find.
    fn walks<'b>(&'b self, method: &'b Method) -> Vec<&'b str> {
        let walks = |body: &&str| {
            self.tables.iter().any(|field| {
                let access = format!(". {field} ");
                let mut after =
                    body.split(&access).skip(1).map(|rest| rest.split([';', '{']).next().unwrap_or(rest));
                let calls_walk = after.any(|chain| {
                    let mut calls = words(chain).filter(|word| {
                        !["borrow", "borrow_mut", "lock", "read", "write", "unwrap"].contains(word)
                    });
                    chain.starts_with('.') && calls.next().is_some_and(|call| WALKS.contains(&call))
                });
                calls_walk || body.contains(&format!("self . {field} {{"))
            })
        };
        let bodies = self.reached(method);
        let sorts = |body: &str| words(body).any(|word| word.starts_with("sort"));
        bodies.iter().copied().filter(walks).filter(|body| !sorts(body) && !sorts(&method.body)).collect_vec()
    }

    /// Whether what it lists comes in no fixed order.
    pub fn in_order(&self, method: &Method) -> bool {
        let docs = method.docs.to_lowercase().split_whitespace().join(" ");
        let mut parts = self.sources.parts(&method.output).into_iter().flat_map(|(_, named)| named.path);
        NO_ORDER.iter().any(|words| docs.contains(words))
            || !self.walks(method).is_empty()
            || parts.any(|step| ["hash_map", "hash_set", "hash_table"].contains(&step.as_str()))
    }

    /// What it does that can leave two objects different after the same calls.
    pub fn in_state(&self, method: &Method) -> Option<&'static str> {
        let summary = super::promises::summary(&method.docs).to_lowercase().replace("random access", "");
        let picks = |body: &&str| PICKS.iter().any(|word| mentions(body, word));
        let causes = [
            (self.runs(method, &CLOCKS), "reads the real clock"),
            (
                self.runs(method, &DICE) || words(&summary).any(|it| it.starts_with("random")),
                "draws random numbers",
            ),
            (self.walks(method).iter().any(picks), "picks by a hash table's order"),
            (summary.replace("arbitrary order", "").contains("an arbitrary"), "makes an arbitrary choice"),
            (self.guesses, "guesses with a seeded hasher"),
        ];
        causes.into_iter().find(|it| it.0).map(|it| it.1)
    }

    /// What it does that can make its result differ.
    pub fn in_result(&self, method: &Method) -> Option<&'static str> {
        let is_number = method.output.foreign().is_some_and(|it| super::integers::sort_of(it.0).is_some());
        let is_pair = matches!(&method.output, Ty::Tuple(fields) if fields.len() == 2);
        let tells_layout =
            (is_number || is_pair) && has_part(&method.name, LAYOUT) || method.body.contains("as * const");
        let prints_table = method.output.to_string() == "String" && !self.walks(method).is_empty();
        self.in_state(method)
            .or(tells_layout.then_some("depends on how the object is laid out"))
            .or(prints_table.then_some("follows a hash table's order"))
    }
}
