//! Definitions, references and the list of symbols.

use gen_lsp_types::SymbolKind;
use serde_json::{Value, json};

use super::document::Document;
use super::requests::{Params, Reply};
use crate::diagnostic::Span;
use crate::editor::index::{Occurrence, Role};

fn definition_at(document: &Document, params: &Params) -> Option<Span> {
    document.index().at(params.span.start)?.definition
}

fn occurrences<'a>(document: &'a Document, params: &Params) -> impl Iterator<Item = &'a Occurrence> + use<'a> {
    definition_at(document, params).into_iter().flat_map(|definition| document.index().references(definition))
}

pub fn definition(document: &Document, params: &Params) -> Reply {
    Ok(definition_at(document, params).map_or(Value::Null, |span| document.location(span)))
}

pub fn references(document: &Document, params: &Params) -> Reply {
    let with_definition = params.all["context"]["includeDeclaration"] != false;
    let wanted = occurrences(document, params).filter(|occurrence| with_definition || !occurrence.is_definition());
    Ok(wanted.map(|occurrence| document.location(occurrence.span)).collect())
}

pub fn highlights(document: &Document, params: &Params) -> Reply {
    Ok(occurrences(document, params).map(|occurrence| json!({ "range": document.range(occurrence.span) })).collect())
}

pub fn symbols(document: &Document, _: &Params) -> Reply {
    let index = document.index();
    let symbol = |occurrence: &Occurrence| {
        let (kind, detail) = match occurrence.role {
            Role::State => (SymbolKind::EnumMember, "state"),
            Role::Target => (SymbolKind::Enum, "target"),
            Role::Constant => (SymbolKind::Constant, "constant"),
            Role::Cost => (SymbolKind::Property, "cost"),
            Role::Action => (SymbolKind::Method, "action"),
            _ => return None,
        };
        let whole = match occurrence.role {
            Role::State | Role::Action => occurrence.span,
            _ => index.statement_from(occurrence.span.start)?.span,
        };
        Some(json!({
            "name": occurrence.span.of(document.text()), "kind": kind, "detail": detail,
            "range": document.range(whole), "selectionRange": document.range(occurrence.span),
        }))
    };
    Ok(index.definitions().filter_map(symbol).collect())
}
