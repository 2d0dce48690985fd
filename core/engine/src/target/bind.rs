//! Fits each binding to its operation, and refuses by name the ones that do not fit.

use adtfuzz_adapter::{Move, abi};
use adtfuzz_reference::abi as reference;
use adtfuzz_spec::Spec;
use adtfuzz_spec::diagnostic::nearest;
use adtfuzz_spec::ir::{Function, IntKind, Listing, Mode, SEQ, Type};
use adtfuzz_spec::syntax::ast::{Name, TypeExpr};
use adtfuzz_spec::syntax::{Parsed, Tokens};
use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::adapter::{items, text};
use super::fit::{Fitter, show};
use super::*;

/// What to do with a binding of an operation that the spec lacks.
#[derive(PartialEq, Clone, Copy)]
pub(super) enum Strangers {
    Refuse,
    Ignore,
}

pub(super) fn instance(
    spec: &Spec,
    reference: &reference::Table,
    adapter: &Adapter,
    raw: &'static abi::Instance,
    strangers: Strangers,
) -> Result<Instance> {
    let (setup, fixtures) = text(&raw.setup)?.split_once('\0').unwrap_or((text(&raw.setup)?, ""));
    let mut fitter = Fitter::new(spec, setup);
    let (mut bindings, mut refusals) = (Vec::<Binding>::new(), Vec::new());
    for (index, raw) in items(&raw.bindings).iter().enumerate() {
        let name = text(&raw.name)?;
        let is_operation = spec.subject().scope.get(name).is_some_and(|&id| !spec.functions[id].hidden);
        if !is_operation && strangers == Strangers::Ignore {
            continue;
        }
        match binding(&mut fitter, |operation| (reference.step)(operation), raw) {
            Ok(binding) => bindings.push(Binding {
                index: bindings.len(),
                position: index,
                number: 1 + bindings.iter().filter(|other| other.name == name).count(),
                ..binding
            }),
            Err(cause) => refusals.push(format!(
                "the binding `{name}` does not fit `{}`\n  --> {}\n  {cause}",
                spec.name,
                adapter.place(index)
            )),
        }
    }
    ensure!(refusals.is_empty(), "{}", refusals.join("\n\nerror: "));
    ensure!(
        bindings.iter().any(Binding::is_constructor),
        "the adapter binds no operation that makes an object from nothing, such as `new`"
    );

    let watched = fitter
        .elements
        .iter()
        .flatten()
        .any(|element| ["Watched", "Tagged", "Colliding"].contains(&element.rust.as_str()));
    for binding in &mut bindings {
        let simple = matches!(binding.objects[..], [ObjectParam { field: 0, .. }])
            && binding.fields.iter().all(|field| field.width() == Some(1));
        let short =
            !matches!(&binding.output, Output::Data(shape) if matches!(shape.plain(), Shape::List(..)));
        binding.is_plain = simple && short && binding.repeats() && !watched;
        binding.only_reads = !binding.creates()
            && !binding.objects.is_empty()
            && binding.objects.iter().all(|object| object.mode == Mode::Shared);
        binding.changes = binding.objects.iter().any(|object| object.mode == Mode::Mutable);
    }
    let pseudo = [
        ("drop", Action::Drop, Shape::Object),
        ("panic_at", Action::PanicAt, Shape::Scalar(Scalar::count())),
    ];
    for (name, action, field) in pseudo.into_iter().take(1 + usize::from(watched)) {
        bindings.push(Binding {
            index: bindings.len(),
            position: items(&raw.bindings).len(),
            name: name.to_owned(),
            number: 1,
            action,
            objects: (field == Shape::Object)
                .then_some(ObjectParam { field: 0, mode: Mode::Owned })
                .into_iter()
                .collect(),
            fields: vec![field],
            params: vec!["x".to_owned()],
            output: Output::Nothing,
            attempt: None,
            partner: None,
            judging: Judging::default(),
            source: if action == Action::Drop { "drop(x)" } else { "Watched::panic_at(x)" },
            unchecked: false,
            skipped: false,
            operation: spec.operations().len(),
            only_reads: false,
            is_plain: false,
            changes: false,
            call: raw.drop,
            step: reference.discard,
        });
    }
    let contents = spec.subject().scope.get("contents").filter(|_| reference.contents.is_some());
    let mut instance = Instance {
        setup,
        fixtures,
        call: any_call(&bindings),
        bindings,
        item: contents.map(|&id| fitter.own_shape(&spec.functions[id].result.arguments()[0])),
        elements: fitter.elements.clone(),
        options: options(spec, items(&raw.options))?,
        watched,
        integers: spec.integers.len(),
        has_open: false,
        is_wary: false,
        observers: Observers::default(),
    };
    open::prepare(&fitter, &mut instance)?;
    Ok(instance)
}

pub(super) fn any_call(bindings: &[Binding]) -> Shape {
    let variant =
        |binding: &Binding| Variant { name: binding.label(), fields: binding.fields.clone(), possible: true };
    Shape::Choice(Form::Enum(""), bindings.iter().map(variant).collect())
}

/// Fits one binding on its own, and gives the Rust type of each of the spec's parameters that it mentions.
/// The spec need not be compiled.
pub fn fit_alone(spec: &Spec, raw: &'static abi::Binding) -> Result<[Option<String>; MAX_PARAMS]> {
    extern "C" fn never_called(_: &mut reference::Context) -> reference::Status {
        unreachable!("the binding is dropped")
    }
    let mut fitter = Fitter::new(spec, "");
    binding(&mut fitter, |_| never_called, raw)?;
    Ok(fitter.elements.map(|element| Some(element?.rust)))
}

fn options(spec: &Spec, settings: &'static [abi::Setting]) -> Result<Vec<Option<u64>>> {
    let mut values = spec.options.iter().map(|option| option.default).collect_vec();
    for setting in settings {
        let (name, names) = (text(&setting.name)?, || spec.options.iter().map(|option| option.name.as_str()));
        let Some(index) = names().position(|known| known == name) else {
            bail!("`{}` has no option `{name}`{}", spec.name, did_you_mean(nearest(name, names())));
        };
        ensure!(
            spec.options[index].default.is_some() || setting.value < 2,
            "the option `{name}` is true or false"
        );
        values[index] = Some(setting.value);
    }
    Ok(values)
}

fn parse_signature(signature: &str) -> Parsed<(Vec<(Name, TypeExpr)>, TypeExpr)> {
    let mut tokens = Tokens::new(signature, 0)?;
    tokens.expect("(")?;
    let params = tokens.list(")", Tokens::param)?;
    tokens.expect("->")?;
    Ok((params, tokens.type_expr()?))
}

fn binding(
    fitter: &mut Fitter,
    step: impl Fn(usize) -> reference::Step,
    raw: &'static abi::Binding,
) -> Result<Binding> {
    let (spec, name, signature) = (fitter.spec, text(&raw.name)?, text(&raw.signature)?);
    let operations = spec.operations();
    let names = || operations.iter().map(|&id| spec.functions[id].name.as_str());
    let Some(operation) = names().position(|known| known == name) else {
        bail!("the spec has no such operation{}", did_you_mean(nearest(name, names())));
    };
    let (id, function) = (operations[operation], &spec.functions[operations[operation]]);
    let Ok((params, result)) = parse_signature(signature) else {
        bail!("its signature `{signature}` cannot be read")
    };
    let mut binding = Binding {
        index: 0,
        position: 0,
        name: name.to_owned(),
        number: 1,
        action: Action::Operation(id),
        fields: Vec::new(),
        params: params.iter().map(|param| param.0.text.clone()).collect(),
        objects: Vec::new(),
        output: Output::Nothing,
        attempt: None,
        partner: None,
        judging: Judging::default(),
        source: text(&raw.source)?,
        unchecked: signature.ends_with(" unchecked"),
        skipped: false,
        operation,
        only_reads: false,
        is_plain: false,
        changes: false,
        call: raw.call,
        step: step(operation),
    };
    if let Err(cause) = fit_signature(fitter, function, &params, &result, &mut binding) {
        bail!(
            "{cause}\n  the binding is `{name}({}) -> {}`\n  the spec has   `{}` at {}",
            params.iter().map(|(name, rust)| format!("{}: {}", name.text, show(rust))).format(", "),
            show(&result),
            spec.signature(id),
            spec.place(function.span)
        );
    }
    Ok(binding)
}

fn fit_signature(
    fitter: &mut Fitter,
    function: &Function,
    params: &[(Name, TypeExpr)],
    result: &TypeExpr,
    binding: &mut Binding,
) -> Result<(), String> {
    if params.len() != function.params.len() {
        return Err(format!("it has {} parameter(s), not {}", params.len(), function.params.len()));
    }
    let attempt = fitter.spec.attempt(&function.result);
    binding
        .fields
        .extend((fitter.spec.is_subject(&function.result) || attempt.is_some()).then_some(Shape::Object));
    fitter.takes = true;
    for (param, (name, rust)) in function.params.iter().zip(params) {
        if !fitter.spec.is_subject(&param.ty) {
            binding.fields.push(fitter.fit(&param.ty, rust)?);
            continue;
        }
        // Taking more than the spec needs is harmless: what the binding consumes is gone on both sides.
        let mode = match (show(rust).as_str(), param.mode) {
            ("Self", _) => Mode::Owned,
            ("&mut Self", Mode::Shared | Mode::Mutable) => Mode::Mutable,
            ("&Self", Mode::Shared) => Mode::Shared,
            (_, mode) => {
                return Err(format!("`{}` must be `{}Subject`", name.text, mode.prefix()));
            }
        };
        if binding.fields.iter().any(|field| field.width() != Some(1)) {
            return Err("an object can follow only objects, integers and elements".to_owned());
        }
        binding.objects.push(ObjectParam { field: binding.fields.len(), mode });
        binding.fields.push(Shape::Object);
    }
    fitter.takes = false;
    binding.output = match (&function.result, result) {
        (_, TypeExpr::Named(name, parts))
            if attempt.is_some() && parts.first().is_some_and(|part| show(part) == "Self") =>
        {
            let rust = TypeExpr::Named(name.clone(), [&[TypeExpr::Tuple(Vec::new())], &parts[1..]].concat());
            binding.attempt = attempt.map(|ty| fitter.fit(&ty, &rust)).transpose()?;
            Output::Object
        }
        _ if function.sets.is_some() && show(result) != "()" => {
            return Err("it sets a fixture, so it gives `()`".to_owned());
        }
        (ty, _) if attempt.is_some() || fitter.spec.is_subject(ty) != (show(result) == "Self") => {
            return Err(format!(
                "it gives `{}`, not `{}`",
                show(result),
                fitter.spec.show_type(ty, &function.generics)
            ));
        }
        (ty, _) if fitter.spec.is_subject(ty) => Output::Object,
        (_, TypeExpr::Tuple(fields)) if fields.is_empty() && !function.judged => Output::Nothing,
        (Type::Sort(SEQ, item), TypeExpr::Named(name, abilities))
            if name.text == "Iter" && !abilities.is_empty() =>
        {
            if function.judged {
                return Err("the spec judges the whole result, so collect it into a `Vec`".to_owned());
            }
            let member = Type::Int(IntKind::Nat);
            let item = fitter
                .fit(if function.listing == Listing::Members { &member } else { &item[0] }, &abilities[0])?;
            let abilities = abilities[1..].iter().map(show).collect_vec();
            binding.fields.push(script(&item, function.listing, &abilities)?);
            Output::Iterator {
                item,
                listing: function.listing,
                fused: abilities.iter().any(|ability| ability == "fused"),
            }
        }
        _ if function.listing != Listing::Ordered => return Err("it must give an iterator".to_owned()),
        (ty, _) => Output::Data(fitter.fit(ty, result)?),
    };
    Ok(())
}

fn script(item: &Shape, listing: Listing, abilities: &[String]) -> Result<Shape, String> {
    let has = |ability: Move| abilities.iter().any(|name| name == ability.name());
    let mut variants = Vec::new();
    for known in Move::ALL {
        let advances = matches!(known, Move::AdvanceTo | Move::AdvanceBackTo);
        if advances
            && has(known)
            && (listing == Listing::Unordered || !matches!(item.plain(), Shape::Scalar(_)))
        {
            return Err(format!("`{}` needs an iterator over ascending integers or elements", known.name()));
        }
        let possible = match known {
            Move::NextBack | Move::NthBack | Move::TakeBack => has(Move::NextBack),
            Move::Len | Move::AdvanceTo | Move::AdvanceBackTo => has(known),
            _ => true,
        };
        let argument = if advances {
            Some(item.plain().clone())
        } else {
            known.takes_count().then(|| Shape::Scalar(Scalar::count()))
        };
        variants.push(Variant {
            name: known.name().to_owned(),
            fields: argument.into_iter().collect(),
            possible,
        });
    }
    Ok(Shape::List(ListForm::Script, Box::new(Shape::Choice(Form::Enum(""), variants))))
}
