//! Instructions to Rust statements. A value is moved at its last use, cloned before it, and
//! dropped as soon as it is dead, so that nothing keeps a collection or a cell shared.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Write;

use super::code::{Action, Block, Held, Instruction, Local, Order, Use, Uses, add_use};

type Locals = BTreeSet<Local>;

/// The statements of `block`, ending in its result. It may move the locals in `owned`, and drops
/// those that it does not. Those in `outer` are needed if its tests fail, so only a rule that
/// applies may have them.
pub fn emit(block: &Block, mut owned: Locals, outer: &Locals, locals: &[Held]) -> String {
    let mut result = Uses::new();
    block.result.into_iter().for_each(|local| add_use(local, Use::Move, locals, &mut result));
    let instructions = schedule(block, &result, locals);
    let mut last_use: HashMap<Local, usize> = HashMap::new();
    for (at, (_, uses)) in instructions.iter().enumerate() {
        last_use.extend(uses.keys().map(|&local| (local, at)));
    }
    last_use.extend(result.keys().map(|&local| (local, usize::MAX)));

    let mut text = String::new();
    for (at, (instruction, uses)) in instructions.iter().enumerate() {
        drop_dead(&mut owned, |local| last_use.get(&local).is_none_or(|&last| last < at), &mut text);
        let dies = |local: &Local| owned.contains(local) && last_use[local] == at;
        let dying: Locals = uses.keys().copied().filter(dies).collect();
        let mut operands = Vec::new();
        for &(local, how) in &instruction.operands {
            let reads = |other: &&(Local, Use)| other.0 == local || locals[other.0].root == Some(local);
            let last = dying.contains(&local) && instruction.operands.iter().filter(reads).count() == 1;
            operands.push(operand(local, how, how == Use::Move && last && owned.remove(&local), locals));
        }
        let (defined, none) = (instruction.defines.first().copied().unwrap_or_default(), Locals::new());
        text += &match &instruction.action {
            Action::Statement(template) => fill(template, &operands),
            Action::If(blocks) => {
                owned.retain(|local| !dying.contains(local));
                let [then, otherwise] = blocks.each_ref().map(|block| emit(block, dying.clone(), &none, locals));
                format!("let v{defined} = if {} {{\n{then}\n}} else {{\n{otherwise}\n}};", operands[0])
            }
            Action::Each(item, body) => format!(
                "let v{defined} = {{ let source = {}; cx.spend(source.count() * 2); let mut items = Vec::with_capacity(source.count());
for v{item} in source.iter() {{ items.push({{\n{}\n}}); }} Seq::of(items) }};",
                operands[0],
                emit(body, Locals::new(), &none, locals)
            ),
            Action::Switch(subject, arms) => {
                let outer = outer | &owned;
                let arm = |(pattern, tests): &(String, Block)| {
                    format!("{pattern} => 'rule: {{\n{}}}\n", emit(tests, Locals::new(), &outer, locals))
                };
                format!("match {} {{\n{}_ => {{}} }}", fill(subject, &operands), String::from_iter(arms.iter().map(arm)))
            }
            Action::Commit(rule, finish) => {
                let all = outer | &std::mem::take(&mut owned);
                format!("let value = {{\n{}\n}}; {finish}", emit(rule, all, &none, locals))
            }
        };
        text += "\n";
        owned.extend(instruction.defines.iter().filter(|&&local| locals[local].owns()));
    }
    drop_dead(&mut owned, |local| !result.contains_key(&local), &mut text);
    text.extend(block.result.map(|local| operand(local, Use::Move, owned.contains(&local), locals)));
    text
}

fn fill(template: &str, operands: &[String]) -> String {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        let index: usize = piece[..piece.len() - rest.len()].parse().expect("a number follows `$`");
        text.extend([&operands[index], rest]);
    }
    text
}

fn operand(local: Local, how: Use, moves: bool, locals: &[Held]) -> String {
    match (how, locals[local]) {
        (Use::Borrow, Held { borrowed: false, .. }) => format!("&v{local}"),
        (Use::Move, Held { borrowed: true, copy: true, .. }) => format!("(*v{local})"),
        (Use::Move, Held { copy: false, .. }) if !moves => format!("v{local}.clone()"),
        _ => format!("v{local}"),
    }
}

fn drop_dead(owned: &mut Locals, dead: impl Fn(Local) -> bool, text: &mut String) {
    owned.retain(|&local| !dead(local) || write!(text, "drop(v{local}); ").is_err());
}

/// Leaves out what is not needed, and puts the reads of a value before the call that consumes it.
fn schedule<'a>(block: &'a Block, result: &Uses, locals: &[Held]) -> Vec<(&'a Instruction, Uses)> {
    let mut needed: HashSet<Local> = result.keys().copied().collect();
    let mut pending = VecDeque::new();
    for instruction in block.instructions.iter().rev() {
        if instruction.order != Order::Optional
            || instruction.defines.iter().any(|local| needed.contains(local))
        {
            let mut uses = Uses::new();
            instruction.uses(locals, &mut uses);
            needed.extend(uses.keys());
            pending.push_front((instruction, uses));
        }
    }
    let mut ordered = Vec::with_capacity(pending.len());
    while !pending.is_empty() {
        let movable = pending.iter().take_while(|(instruction, _)| instruction.order != Order::Fixed).count();
        reorder(pending.drain(..movable).collect(), locals, &mut ordered);
        ordered.extend(pending.pop_front());
    }
    ordered
}

fn reorder<'a>(
    mut pending: VecDeque<(&'a Instruction, Uses)>,
    locals: &[Held],
    ordered: &mut Vec<(&'a Instruction, Uses)>,
) {
    /// How far ahead a read is looked for, which keeps a huge rule from taking quadratic time.
    const WINDOW: usize = 256;
    let mut undefined: HashSet<Local> = pending.iter().flat_map(|next| &next.0.defines).copied().collect();
    let mut users: HashMap<Local, usize> = HashMap::new();
    pending.iter().flat_map(|next| next.1.keys()).for_each(|&local| *users.entry(local).or_default() += 1);
    loop {
        let shared = |local: &Local| locals[*local].owns() && !locals[*local].cheap && users[local] > 1;
        let harmless = |(_, uses): &(_, Uses)| {
            uses.iter()
                .all(|(local, how)| !undefined.contains(local) && (*how == Use::Borrow || !shared(local)))
        };
        let Some(next) = pending.remove(pending.iter().take(WINDOW).position(harmless).unwrap_or(0)) else {
            return;
        };
        next.0.defines.iter().for_each(|local| _ = undefined.remove(local));
        next.1.keys().for_each(|local| _ = users.entry(*local).and_modify(|count| *count -= 1));
        ordered.push(next);
    }
}
