//! Renames one thing everywhere, and only if the model still means the same.

use lsp_server::ErrorCode;
use serde_json::{Value, json};

use super::document::Document;
use super::requests::{Params, Refusal, Reply};
use crate::diagnostic::Span;
use crate::editor::index::{Index, Occurrence, Role};
use crate::syntax::{quote, unquote};

fn refuse<T>(message: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::new(ErrorCode::RequestFailed, message))
}

/// The name at the cursor, and its definition.
fn subject<'a>(document: &'a Document, params: &Params) -> Result<(&'a Occurrence, Span), Refusal> {
    let (index, text) = (document.index(), document.text());
    let Some((occurrence, definition)) = index.at(params.span.start).and_then(|at| Some((at, at.definition?))) else {
        return refuse("only a name that the model declares can be renamed");
    };
    let name = occurrence.name(text);
    match index.occurrences.iter().find(|other| other.is_guess && other.name(text) == name) {
        Some(guess) => {
            let line = document.source.position(guess.span.start).line;
            refuse(format!("`{name}` is in a statement with a syntax error, on line {line}; mend that first"))
        }
        None => Ok((occurrence, definition)),
    }
}

pub fn prepare(document: &Document, params: &Params) -> Reply {
    Ok(json!(document.range(subject(document, params)?.0.span)))
}

pub fn rename(document: &Document, params: &Params) -> Reply {
    let (index, text, (_, definition)) = (document.index(), document.text(), subject(document, params)?);
    let name = unquote(params.all["newName"].as_str().unwrap_or_default().trim());
    if name.is_empty() {
        return refuse("the new name is empty");
    }
    let (written, spans) = (quote(&name), Vec::from_iter(index.references(definition).map(|found| found.span)));
    let (mut renamed, mut end) = (String::new(), 0);
    for span in &spans {
        renamed.extend([&text[end..span.start], &written]);
        end = span.end;
    }
    if meaning(&Index::new(&(renamed + &text[end..]))) != meaning(index) {
        return refuse(format!("`{written}` already means something else here"));
    }
    let edits: Value = spans.iter().map(|&span| document.edit(span, &written)).collect();
    Ok(json!({ "changes": { document.uri(): edits } }))
}

/// What each name stands for, apart from its spelling and its place.
fn meaning(index: &Index) -> Vec<(Role, Option<usize>)> {
    let number = |span: Span| index.occurrences.partition_point(|occurrence| occurrence.span < span);
    let known = index.occurrences.iter().filter(|occurrence| !occurrence.is_guess);
    known.map(|occurrence| (occurrence.role, occurrence.definition.map(number))).collect()
}
