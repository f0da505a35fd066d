//! What pest finds in a statement, in a form that outlives the text and can be remembered.

use std::cell::OnceCell;
use std::sync::{Arc, PoisonError, RwLock};

use pest::error::Error;
use pest::{Parser, Token};
use rustc_hash::FxHashMap;

use super::parser::{Grammar, Rule};
use crate::diagnostic::Span;

/// The nodes of a statement, each followed by its descendants.
pub(super) type Tree = Arc<[Node]>;

pub(super) struct Node {
    pub rule: Rule,
    /// Counted from the start of the statement.
    pub span: Span,
    pub descendants: usize,
}

/// The trees of statements that were parsed before. Parsing is most of the work of compiling, and
/// an edit changes one statement of thousands.
#[derive(Default)]
pub struct Memo(RwLock<Trees>);

#[derive(Default)]
struct Trees {
    by_text: FxHashMap<Box<str>, (Rule, Tree)>,
    bytes: usize,
}

thread_local! {
    static MEMO: OnceCell<Arc<Memo>> = const { OnceCell::new() };
}

impl Memo {
    /// Past this much text, all is forgotten. A tree is some 30 times the size of its text.
    const MOST_BYTES: usize = 4 << 20;

    /// Makes all later parsing on this thread use the memo. The results are the same without it.
    pub fn attach(self: &Arc<Self>) {
        MEMO.with(|memo| _ = memo.set(self.clone()));
    }

    fn tree(&self, rule: Rule, statement: &str) -> Result<Tree, Box<Error<Rule>>> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).by_text.get(statement).cloned();
        if let Some((_, tree)) = known.filter(|(parsed_as, _)| *parsed_as == rule) {
            return Ok(tree);
        }
        let tree = build(rule, statement)?;
        let mut trees = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if trees.bytes > Self::MOST_BYTES {
            *trees = Trees::default();
        }
        trees.bytes += statement.len();
        trees.by_text.insert(statement.into(), (rule, tree.clone()));
        Ok(tree)
    }
}

pub(super) fn tree(rule: Rule, statement: &str) -> Result<Tree, Box<Error<Rule>>> {
    MEMO.with(|memo| memo.get().map_or_else(|| build(rule, statement), |memo| memo.tree(rule, statement)))
}

fn build(rule: Rule, statement: &str) -> Result<Tree, Box<Error<Rule>>> {
    let (mut nodes, mut open) = (Vec::with_capacity(64), Vec::with_capacity(16));
    for token in Grammar::parse(rule, statement)?.tokens() {
        match token {
            Token::Start { rule, .. } | Token::End { rule, .. } if says_nothing(rule) => {}
            Token::Start { rule, pos } => {
                open.push(nodes.len());
                nodes.push(Node { rule, span: Span::at(pos.pos()), descendants: 0 });
            }
            Token::End { pos, .. } => {
                let at = open.pop().expect("pest ends only what it has started");
                (nodes[at].span.end, nodes[at].descendants) = (pos.pos(), nodes.len() - at - 1);
            }
        }
    }
    Ok(nodes.into())
}

/// Whether the rule is punctuation or a keyword. Closing brackets count, as they end their parents.
#[rustfmt::skip]
fn says_nothing(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        arrow | bar | colon | comma | dots | equals | open_brace | open_paren | EOI
            | k_absorbing | k_avoiding | k_const | k_cost | k_discount | k_do | k_else | k_for | k_if | k_in
            | k_not | k_of | k_probability | k_quantile | k_query | k_start | k_states | k_target | k_then
            | k_time | k_to | k_where | k_within
    )
}
