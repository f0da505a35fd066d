//! Diagnostics and their fixes, in the protocol's terms.

use gen_lsp_types::{DiagnosticSeverity, DiagnosticTag};
use serde_json::{Value, json};

use super::client::Client;
use super::document::Document;
use super::requests::{PATIENCE, Params, Reply};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};

/// Editors slow down with more than this.
const MOST_SHOWN: usize = 1000;

pub fn publish(client: &Client, document: &Document, diagnostics: Vec<Value>) {
    let params = json!({ "uri": document.uri(), "version": document.version, "diagnostics": diagnostics });
    client.notify("textDocument/publishDiagnostics", params);
}

pub fn convert(document: &Document, found: &Diagnostics) -> Vec<Value> {
    let (errors, warnings): (Vec<_>, Vec<_>) = found.0.iter().partition(|diagnostic| diagnostic.is_error());
    errors.into_iter().chain(warnings).take(MOST_SHOWN).map(|diagnostic| convert_one(document, diagnostic)).collect()
}

fn convert_one(document: &Document, diagnostic: &Diagnostic) -> Value {
    let help = diagnostic.help.as_ref().map_or(String::new(), |help| format!("\nhelp: {help}"));
    let related = diagnostic.labels.iter().skip(1);
    let related = related.map(|label| json!({ "location": document.location(label.span), "message": label.text }));
    json!({
        "range": document.range(diagnostic.span()),
        "severity": if diagnostic.is_error() { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning },
        "code": diagnostic.code.name(),
        "source": "imcc",
        "message": diagnostic.message.clone() + &help,
        "relatedInformation": related.collect::<Value>(),
        "tags": Vec::from_iter((diagnostic.code == Code::Unused).then_some(DiagnosticTag::Unnecessary)),
    })
}

/// The fixes for the lines that are asked about, since a cursor is seldom right on the mistake.
pub fn quick_fixes(document: &Document, params: &Params) -> Reply {
    let only = params.all["context"]["only"].as_array();
    let is_wanted = only.is_none_or(|kinds| kinds.iter().any(|kind| kind == "quickfix" || kind == ""));
    let Some(analysis) = is_wanted.then(|| document.analysis(PATIENCE)).flatten() else { return Ok(json!([])) };
    let line = |offset| document.source.line(document.source.line_of(offset));
    let meets = |a: Span, b: Span| a.start <= b.end && b.start <= a.end;
    let lines = line(params.span.start).to(line(params.span.end));
    let mut near: Vec<_> = analysis.diagnostics.0.iter().filter(|found| meets(found.span(), lines)).collect();
    near.sort_by_key(|found| !meets(found.span(), params.span));
    let line_end = if document.text()[line(0).end..].starts_with("\r\n") { "\r\n" } else { "\n" };
    let actions = near.into_iter().take(MOST_SHOWN).flat_map(|diagnostic| {
        diagnostic.fixes.iter().map(move |fix| {
            let edit = document.edit(fix.span, &fix.replacement.replace('\n', line_end));
            json!({
                "title": fix.title,
                "kind": "quickfix",
                "diagnostics": [convert_one(document, diagnostic)],
                "isPreferred": diagnostic.fixes.len() == 1,
                "edit": { "changes": { document.uri(): [edit] } },
            })
        })
    });
    Ok(actions.collect())
}
