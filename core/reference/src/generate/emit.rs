//! Instructions to Rust statements. A value is moved at its last use, cloned before it, and
//! dropped as soon as it is dead, so that nothing keeps a collection shared.

use std::collections::{BTreeMap, BTreeSet};

use super::lower::{Action, Block, Instruction, Local, Lowering, Order, Use};

type Uses = BTreeMap<Local, Use>;

/// The statements of `block`, ending in its result. It may move the locals in `owned`, and drops
/// those that it does not.
pub fn emit(block: &Block, mut owned: BTreeSet<Local>, locals: &Lowering) -> String {
    let (instructions, borrowed) = (schedule(block, locals), &locals.borrowed);
    let mut last_use: BTreeMap<Local, usize> = BTreeMap::new();
    for (at, (_, uses)) in instructions.iter().enumerate() {
        last_use.extend(uses.keys().map(|&local| (local, at)));
    }
    last_use.insert(block.result, usize::MAX);

    let mut text = String::new();
    for (at, (instruction, _)) in instructions.iter().enumerate() {
        text += &drop_dead(&mut owned, |local| last_use.get(&local).is_none_or(|&last| last < at));
        let dying: BTreeSet<Local> = owned.iter().copied().filter(|local| last_use[local] == at).collect();
        let mut operands = Vec::new();
        for &(local, how) in &instruction.operands {
            let only_use = instruction.operands.iter().filter(|operand| operand.0 == local).count() == 1;
            let moves = how == Use::Move && only_use && dying.contains(&local) && owned.remove(&local);
            operands.push(operand(local, how, moves, borrowed));
        }
        let defined = instruction.defines.first().copied().unwrap_or_default();
        text += &match &instruction.action {
            Action::Statement(template) => {
                let numbered = operands.iter().enumerate().rev();
                numbered.fold(template.clone(), |text, (index, operand)| text.replace(&format!("${index}"), operand))
            }
            Action::If(blocks) => {
                owned.retain(|local| !dying.contains(local));
                let [then, otherwise] = blocks.each_ref().map(|block| emit(block, dying.clone(), locals));
                format!("let v{defined} = if *{} {{\n{then}\n}} else {{\n{otherwise}\n}};", operands[0])
            }
            Action::Each(item, body) => format!(
                "let v{defined} = {{ let source = {}; cx.spend(source.count() * 2); let mut items = Vec::with_capacity(source.count());
for v{item} in source.iter() {{ items.push({{\n{}\n}}); }} Seq::of(items) }};",
                operands[0],
                emit(body, BTreeSet::new(), locals)
            ),
        };
        text += "\n";
        owned.extend(instruction.defines.iter().filter(|&&local| !borrowed[local]));
    }
    text += &drop_dead(&mut owned, |local| local != block.result);
    text + &operand(block.result, Use::Move, owned.contains(&block.result), borrowed)
}

fn operand(local: Local, how: Use, moves: bool, borrowed: &[bool]) -> String {
    match how {
        Use::Borrow if !borrowed[local] => format!("&v{local}"),
        Use::Move if !moves => format!("v{local}.clone()"),
        _ => format!("v{local}"),
    }
}

fn drop_dead(owned: &mut BTreeSet<Local>, dead: impl Fn(Local) -> bool) -> String {
    let drops = owned.iter().filter(|&&local| dead(local)).map(|local| format!("drop(v{local}); ")).collect();
    owned.retain(|&local| !dead(local));
    drops
}

/// Leaves out what is not needed, and puts the reads of a value before the call that consumes it.
fn schedule<'a>(block: &'a Block, locals: &Lowering) -> Vec<(&'a Instruction, Uses)> {
    let mut needed = BTreeSet::from([block.result]);
    let mut pending = Vec::new();
    for instruction in block.instructions.iter().rev() {
        if instruction.order != Order::Optional
            || instruction.defines.iter().any(|local| needed.contains(local))
        {
            let uses = instruction.uses();
            needed.extend(uses.keys());
            pending.push((instruction, uses));
        }
    }
    pending.reverse();

    let mut ordered = Vec::new();
    while !pending.is_empty() {
        let movable = &pending
            [..pending.iter().take_while(|(instruction, _)| instruction.order != Order::Fixed).count()];
        let undefined: BTreeSet<Local> =
            movable.iter().flat_map(|(instruction, _)| &instruction.defines).copied().collect();
        let shared = |local: &Local| {
            !locals.borrowed[*local]
                && !locals.scalars.contains(local)
                && movable.iter().filter(|(_, uses)| uses.contains_key(local)).count() > 1
        };
        let harmless = |(_, uses): &(_, Uses)| {
            uses.keys().all(|local| !undefined.contains(local))
                && uses.iter().all(|(local, how)| *how == Use::Borrow || !shared(local))
        };
        let next = movable.iter().position(harmless).unwrap_or(0);
        ordered.push(pending.remove(next));
    }
    ordered
}
