//! What can be typed at the cursor, judged from the tokens before it.

use gen_lsp_types::CompletionItemKind as Kind;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::document::Document;
use super::requests::{Params, Reply};
use crate::compile::{FUNCTIONS, ROW_KINDS};
use crate::diagnostic::Span;
use crate::editor::index::Role;
use crate::syntax::{KEYWORDS, Token, TokenKind, outline, tokens};

/// A longer list is cut, and the editor asks again as the word grows.
const MOST_ITEMS: usize = 500;

const STATES: &[Role] = &[Role::State, Role::Target];
const VALUES: &[Role] = &[Role::Index, Role::Constant, Role::Function];
const MEASURES: [&str; 6] = ["time to", "probability of", "cost", "quantile", "min", "max"];
/// Words after which a state, or a value, comes.
const BEFORE_STATE: [&str; 7] = [",", "{", "->", "|", "to", "of", "avoiding"];
const BEFORE_VALUE: [&str; 12] =
    [":", "if", "then", "else", "where", "within", "discount", "quantile", "in", "and", "or", "not"];

pub fn complete(document: &Document, params: &Params) -> Reply {
    let (index, text, cursor) = (document.index(), document.text(), params.span.start);
    let Span { start, end } = index.statement_from(cursor).map(|piece| piece.span).unwrap_or_default();
    // With a letter at the cursor, the last token is always the word that is being typed.
    let probe = format!("{}x", &text[start..cursor]);
    let Some(statement) = outline(&probe).pop().filter(|piece| piece.span.end == probe.len()) else {
        return Ok(json!([]));
    };
    let mut before = tokens(&probe, statement.span);
    before.retain(|token| token.kind != TokenKind::Comment);
    let typed = before.iter().position(|token| token.text == "\"").unwrap_or(before.len().saturating_sub(1));
    let word = Span::new(start + before.get(typed).map_or(cursor - start, |token| token.span.start), cursor);
    if before[..typed].last().is_some_and(|last| last.kind == TokenKind::Number && start + last.span.end == word.start)
    {
        return Ok(json!([]));
    }
    let (roles, keywords) = expected(&before[..typed], statement.is_rule);

    let local = index.within(Span::new(start + statement.span.start, end.max(cursor)));
    let global = index.definitions().filter(|name| name.role != Role::Index);
    let names = local.iter().filter(|name| name.role == Role::Index).chain(global);
    let names = names.filter(|name| roles.contains(&name.role) && name.span.start != word.start);
    let functions = FUNCTIONS.iter().map(|(name, ..)| (*name, Role::Function));
    let built_in = functions.chain(ROW_KINDS.iter().map(|(name, _)| (*name, Role::RowKind)));
    let candidates = names
        .map(|name| (name.span.of(text), name.role))
        .chain(built_in.filter(|(_, role)| roles.contains(role)))
        .map(|(name, role)| (name, describe(role)));
    let keywords = keywords.iter().map(|keyword| (*keyword, (Kind::Keyword, "keyword")));

    let (mut seen, prefix) = (FxHashSet::default(), word.of(text).trim_start_matches('"').to_lowercase());
    let mut found: Vec<_> = keywords.chain(candidates).filter(|(name, _)| seen.insert(*name)).collect();
    let is_cut = found.len() > MOST_ITEMS;
    if is_cut {
        found.retain(|(name, _)| name.to_lowercase().contains(&prefix));
    }
    // An editor may have closed the quote already.
    let closer = usize::from(word.of(text).starts_with('"') && text[cursor..].starts_with('"'));
    let item = |&(name, (kind, detail)): &(&str, (Kind, &str))| {
        let filter = if word.of(text).starts_with('"') { name } else { name.trim_matches('"') };
        let edit = document.edit(Span::new(word.start, cursor + closer), name);
        json!({ "label": name, "kind": kind, "detail": detail, "filterText": filter, "textEdit": edit })
    };
    Ok(json!({ "isIncomplete": is_cut, "items": found.iter().take(MOST_ITEMS).map(item).collect::<Value>() }))
}

fn describe(role: Role) -> (Kind, &'static str) {
    match role {
        Role::State => (Kind::EnumMember, "state"),
        Role::Target => (Kind::Enum, "target"),
        Role::Constant => (Kind::Constant, "constant"),
        Role::Index | Role::Unknown => (Kind::Variable, "index"),
        Role::Cost => (Kind::Property, "cost"),
        Role::Action => (Kind::Method, "action"),
        Role::Function => (Kind::Function, "function"),
        Role::RowKind => (Kind::Function, "kind of row"),
    }
}

/// The names and the keywords that can follow these tokens of a statement.
fn expected(before: &[Token], is_rule: bool) -> (&'static [Role], &'static [&'static str]) {
    let words: Vec<&str> = before.iter().map(|token| token.text).collect();
    let Some(last) = before.last() else { return (STATES, &KEYWORDS) };
    let keyword = if is_rule { "" } else { words[0] };
    let (open, cue) = surroundings(before);
    let is_cue = BEFORE_STATE.contains(&last.text) || BEFORE_VALUE.contains(&last.text) || last.text == "mod";
    let follows_operand = last.nesting() < 0 || last.kind != TokenKind::Symbol && !is_cue;
    match (keyword, &words[..]) {
        (_, ["const" | "target" | "cost"] | ["const" | "target" | "cost", _] | [.., "for"]) => (&[], &[]),
        ("states", _) if open.is_none() || cue != Some(":") => (&[], &[]),
        (_, ["start" | "absorbing"]) => (STATES, &[]),
        (_, [.., "do"]) => (&[Role::Action], &[]),
        (_, [.., "for", _]) => (&[], &["in"]),
        (_, [.., "p", "("]) => (STATES, &[]),
        (_, ["query"]) => (&[], &MEASURES),
        (_, ["query", "min" | "max"]) => (&[], &MEASURES[..4]),
        ("query", [.., "cost"]) => (&[Role::Cost], &[]),
        ("query", [.., "time"]) => (&[], &["to"]),
        ("query", [.., "probability"]) => (&[], &["of"]),
        ("query", _) if cue == Some("quantile") && follows_operand => (&[], &["of time to"]),
        ("query", [.., "quantile", _, "of"]) => (&[], &["time to"]),
        ("query", _) if follows_operand && open.is_none() => (&[], &["to", "avoiding", "within", "discount", "if"]),
        (_, [.., "}"]) if is_rule => (&[], &["where"]),
        _ if follows_operand && cue.is_none() && open.is_none() && keyword != "const" => (&[], &["do", "if"]),
        _ if follows_operand => (&[], &["if", "for", "do", "and", "or", "mod", "then", "else"]),
        (_, [.., ":"]) if is_rule => (VALUES, &["rest"]),
        (_, [.., "->" | "|"]) if is_rule => (&[Role::State, Role::Target, Role::RowKind], &[]),
        _ if matches!(open, Some("(" | "[")) || keyword == "const" => (VALUES, &[]),
        _ if cue.is_some_and(|cue| BEFORE_VALUE.contains(&cue)) => (VALUES, &[]),
        _ => (STATES, &[]),
    }
}

/// The innermost open bracket, and the last word inside it that says whether a state or a value comes.
fn surroundings<'a>(before: &[Token<'a>]) -> (Option<&'a str>, Option<&'a str>) {
    let (mut depth, mut cue) = (0, None);
    for token in before.iter().rev() {
        let is_cue = BEFORE_STATE.contains(&token.text) || BEFORE_VALUE.contains(&token.text);
        cue = cue.or((depth == 0 && is_cue).then_some(token.text));
        depth += token.nesting();
        if depth > 0 {
            return (Some(token.text), cue);
        }
    }
    (None, cue)
}
