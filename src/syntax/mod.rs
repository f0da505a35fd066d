//! Text to statements. This stage knows nothing of what names mean.
//!
//! A file is cut into statements by [`outline`], and each is parsed on its own, so that one
//! mistake costs one statement and large files parse in parallel.

pub(crate) mod ast;
mod expression;
mod file;
mod hints;
mod literal;
mod mistake;
mod outline;
mod parser;
mod token;
mod tree;

pub(crate) use expression::MAX_DEPTH;
pub(crate) use file::{plus_minus_signs, statements};
pub(crate) use literal::{LiteralRule, LiteralState};
pub(crate) use mistake::mend;
pub(crate) use outline::{KEYWORDS, Piece, outline};
pub(crate) use parser::{parse_declaration, parse_expression, parse_query, parse_rule, parse_rule_head, parse_set};
pub(crate) use token::{Token, TokenKind, quote, tokens, unquote};
pub(crate) use tree::Memo;
