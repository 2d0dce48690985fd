//! Text to a syntax tree. Names are not resolved here, and patterns are still expressions.

pub mod ast;
mod expression;
mod item;
mod tokens;
mod values;

pub use item::parse_file;
pub use tokens::{MAX_NESTING, Parsed, Token, Tokens};
