//! The tokens of a statement, each with the space before it and the comments after it.

use std::borrow::Cow;

use crate::diagnostic::Span;
use crate::editor::index::Index;
use crate::syntax::{TokenKind, tokens};

pub struct Word<'s> {
    pub text: Cow<'s, str>,
    /// Whether the canonical style puts a space before it.
    pub is_spaced: bool,
    /// Whether the author put it first on a line.
    pub starts_line: bool,
    /// Whether it is part of the language and not a name or a number.
    pub is_syntax: bool,
    /// Whether it ends a value, so that a `-` after it subtracts.
    pub ends_value: bool,
    /// The number of brackets around it. A bracket is outside itself.
    pub depth: usize,
    pub comments: Vec<Comment<'s>>,
}

pub struct Comment<'s> {
    pub text: &'s str,
    pub starts_line: bool,
}

impl Word<'_> {
    pub fn is(&self, syntax: &str) -> bool {
        self.is_syntax && self.text == syntax
    }
}

/// The words of a statement that has no syntax error, less the commas that end lists.
pub fn words<'s>(text: &'s str, span: Span, index: &Index) -> Vec<Word<'s>> {
    let (mut words, mut depth, mut end) = (Vec::<Word>::new(), 0usize, span.start);
    let mut names = index.within(span).iter().map(|name| name.span).peekable();
    for token in tokens(text, span) {
        let starts_line = text[end..token.span.start].contains('\n');
        // `+-` draws a warning, which a space between its signs would hide.
        let is_margin = token.text == "-" && text[..token.span.start].ends_with('+') && end == token.span.start;
        end = token.span.end;
        if let Some(plus) = words.last_mut().filter(|_| is_margin) {
            plus.text = "+-".into();
            continue;
        }
        if token.kind == TokenKind::Comment {
            let comment = Comment { text: token.text.trim_end(), starts_line };
            words.last_mut().into_iter().zip([comment]).for_each(|(word, comment)| word.comments.push(comment));
            continue;
        }
        if token.nesting() < 0 {
            depth = depth.saturating_sub(1);
            let comma = words.pop_if(|word| word.is(","));
            words.last_mut().into_iter().zip(comma).for_each(|(word, comma)| word.comments = comma.comments);
        }
        while names.next_if(|name| name.start < token.span.start).is_some() {}
        let is_syntax = token.kind != TokenKind::Number && names.peek() != Some(&token.span);
        // A comma goes with the item before it, ahead of that item's comments.
        let before_comma = words.last_mut().filter(|_| token.text == ",");
        let comments = before_comma.map(|word| std::mem::take(&mut word.comments)).unwrap_or_default();
        let is_percent = token.kind == TokenKind::Number && token.text.contains(' ');
        words.push(Word {
            text: if is_percent { token.text.replace(' ', "").into() } else { token.text.into() },
            is_spaced: false,
            starts_line,
            is_syntax,
            ends_value: !is_syntax || token.nesting() < 0,
            depth,
            comments,
        });
        depth += usize::from(token.nesting() > 0);
    }
    for at in 1..words.len() {
        words[at].is_spaced = is_spaced(&words, at);
    }
    words
}

fn is_spaced(words: &[Word], at: usize) -> bool {
    let (before, word) = (&words[at - 1], &words[at]);
    let is_sign = before.is("-") && !(at > 1 && words[at - 2].ends_value);
    match (&*before.text, &*word.text) {
        (_, "," | ":" | ")" | "]" | ".." | "^") | ("(" | "[" | ".." | "^", _) | ("{", "}") => false,
        (_, "(") if !before.is_syntax => false,
        (_, "/") => !is_fraction(words, at),
        ("/", _) => !is_fraction(words, at - 1),
        _ => !is_sign,
    }
}

/// Whether the `/` at `at` stands between two whole numbers, as in `1/3`, and neither is part of a power.
fn is_fraction(words: &[Word], at: usize) -> bool {
    let word = |offset| at.checked_add_signed(offset).and_then(|at| words.get(at));
    let is_whole = |offset| word(offset).is_some_and(|word| word.text.bytes().all(|c| c.is_ascii_digit()));
    is_whole(-1) && is_whole(1) && ![-2, 2].into_iter().filter_map(word).any(|word| word.is("^"))
}
