//! Which `#[cfg]` conditions hold in the build that `run` makes.

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Token};

pub fn allows(attributes: &[Attribute], features: &[String]) -> bool {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.filter_map(|attribute| attribute.parse_args().ok()).all(|meta| holds(&meta, features))
}

fn holds(condition: &Meta, features: &[String]) -> bool {
    let name = condition.path().get_ident().map(ToString::to_string).unwrap_or_default();
    match condition {
        Meta::Path(_) => ["fuzzing", "debug_assertions", std::env::consts::FAMILY].contains(&&*name),
        Meta::List(list) => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            let mut parts = parts.iter().flatten().map(|part| holds(part, features));
            match &*name {
                "all" => parts.all(|part| part),
                "any" => parts.any(|part| part),
                _ => !parts.any(|part| part),
            }
        }
        Meta::NameValue(pair) => {
            let Expr::Lit(syn::ExprLit { lit: Lit::Str(value), .. }) = &pair.value else { return false };
            let value = value.value();
            match &*name {
                "feature" => features.contains(&value),
                "target_pointer_width" => value == usize::BITS.to_string(),
                "target_endian" => (value == "little") == cfg!(target_endian = "little"),
                "target_arch" => value == std::env::consts::ARCH,
                "target_os" => value == std::env::consts::OS,
                "target_family" => value == std::env::consts::FAMILY,
                _ => name == "target_has_atomic",
            }
        }
    }
}
