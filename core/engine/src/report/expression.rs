//! A binding's source text with a call's arguments in place of its parameters.

use adtfuzz_spec::ir::Mode;
use itertools::Itertools;

use super::literal::operand;

/// Methods that traits give a value, and that would hide the ones which a reference has.
const BY_VALUE_METHODS: [&str; 6] = ["into_iter", "into", "try_into", "min", "max", "clamp"];

/// What a parameter is given.
pub enum Argument {
    /// A variable, and how the parameter takes it.
    Object(String, Mode),
    /// An expression with its integers' types, and one without for where a method's signature tells them.
    Data { typed: String, short: String },
}

impl Argument {
    fn whole(&self) -> String {
        match self {
            Argument::Object(name, mode) => format!("{}{name}", mode.prefix()),
            Argument::Data { typed, .. } => typed.clone(),
        }
    }
}

/// Words, string literals and single other characters, white space included.
fn tokens(source: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), source);
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let mut escaped = true;
        let mut closes = |c: char| {
            !std::mem::replace(&mut escaped, false)
                && (c == '"' || {
                    escaped = c == '\\';
                    false
                })
        };
        let len = match first {
            '"' => rest.find(&mut closes).map_or(rest.len(), |at| at + 1),
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ if first.is_whitespace() => rest.len() - rest.trim_start().len(),
            _ => first.len_utf8(),
        };
        tokens.push(if first.is_whitespace() { " " } else { &rest[..len] });
        rest = &rest[len..];
    }
    tokens
}

/// Whether `source` uses `name` on its own, not as a field or the end of a path.
pub fn mentions(source: &str, name: &str) -> bool {
    let tokens = tokens(source);
    (0..tokens.len()).any(|at| tokens[at] == name && stands_alone(&tokens, at))
}

fn stands_alone(tokens: &[&str], at: usize) -> bool {
    !matches!(tokens[..at], [.., ":", ":"])
        && (!matches!(tokens[..at], [.., "."]) || matches!(tokens[..at], [.., ".", "."]))
}

/// The expression with its arguments written in, or, where that could change its meaning, bound first.
pub fn substitute(source: &str, params: &[String], arguments: &[Argument]) -> String {
    let tokens = tokens(source);
    inline(&tokens, params, arguments).unwrap_or_else(|| {
        let bound = params.iter().zip(arguments).filter(|(name, argument)| argument.whole() != **name);
        let (names, values): (Vec<_>, Vec<_>) =
            bound.map(|(name, argument)| (format!("mut {name}"), argument.whole())).unzip();
        match names.len() {
            0 => tokens.concat(),
            1 => format!("{{ let {} = {}; {} }}", names[0], values[0], tokens.concat()),
            _ => format!("{{ let ({}) = ({}); {} }}", names.join(", "), values.join(", "), tokens.concat()),
        }
    })
}

fn inline(tokens: &[&str], params: &[String], arguments: &[Argument]) -> Option<String> {
    let param_at =
        |at: usize| params.iter().position(|name| name == tokens[at]).filter(|_| stands_alone(tokens, at));
    let captures = |at: usize| {
        param_at(at).is_none()
            && stands_alone(tokens, at)
            && arguments.iter().any(|argument| {
                mentions(&argument.whole(), tokens[at])
                    && tokens[at].len() == 1
                    && tokens[at].starts_with(char::is_lowercase)
            })
    };
    // Such a name could be bound again, moved twice, or evaluated in a closure.
    let uses = (0..tokens.len()).filter_map(param_at).counts();
    let repeated = |(index, argument): (usize, &Argument)| {
        matches!(argument, Argument::Data { .. }) && uses.get(&index) != Some(&1)
    };
    if (0..tokens.len()).any(captures)
        || arguments.iter().enumerate().any(repeated)
        || tokens.contains(&"let")
        || tokens.contains(&"match")
    {
        return None;
    }
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        let Some(index) = param_at(at) else {
            text += token;
            continue;
        };
        let (before, after) = (text.trim_end(), tokens[at + 1..].concat());
        let ends_argument = after.starts_with([',', ')']);
        let is_argument = before.ends_with(['(', ',']) && ends_argument;
        // A lifetime or a character that looks like the parameter, or a field in shorthand.
        let in_braces = tokens[..at].contains(&"{")
            && before.ends_with(['{', ','])
            && after.trim_start().starts_with(['}', ',']);
        if text.ends_with('\'') || in_braces {
            return None;
        }
        let in_closure = tokens[..at].contains(&"|");
        let replacement = match &arguments[index] {
            Argument::Object(..) if in_closure && (before.ends_with('|') || after.starts_with('|')) => {
                return None;
            }
            Argument::Object(name, Mode::Owned) => name.clone(),
            Argument::Object(name, _) if after.starts_with('[') => name.clone(),
            Argument::Object(name, _)
                if after.starts_with('.') && !BY_VALUE_METHODS.contains(&tokens[at + 2]) =>
            {
                name.clone()
            }
            Argument::Object(name, _) if text.ends_with('*') && !after.starts_with('.') => {
                text.pop();
                name.clone()
            }
            object @ Argument::Object(..) if after.starts_with('.') => operand(&object.whole()),
            object @ Argument::Object(..) => object.whole(),
            Argument::Data { typed, .. } if in_closure && (typed.starts_with('|') || typed.contains('(')) => {
                return None;
            }
            Argument::Data { short, .. } if is_argument && is_method_argument(before) => short.clone(),
            Argument::Data { short, .. }
                if ends_argument && before.ends_with('&') && is_method_argument(before) =>
            {
                operand(short)
            }
            Argument::Data { typed, .. } if is_argument => typed.clone(),
            Argument::Data { typed, .. } => operand(typed),
        };
        text += &replacement;
    }
    Some(text)
}

/// Whether `before` is `object.method(` and then only earlier arguments.
fn is_method_argument(before: &str) -> bool {
    let Some((callee, arguments)) = before.split_once('(') else { return false };
    callee.len() > 2
        && callee.as_bytes()[1] == b'.'
        && arguments.matches('(').count() == arguments.matches(')').count()
}
