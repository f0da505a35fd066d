//! The requests that the server answers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use gen_lsp_types::{Position, Range};
use lsp_server::ErrorCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::document::Document;
use super::{answers, completion, diagnostics, highlight, hover, navigation, rename};
use crate::diagnostic::Span;
use crate::editor::format;

/// How long a request that a person is waiting for waits for the compiler.
pub const PATIENCE: Duration = Duration::from_secs(5);

pub type Reply = Result<Value, Refusal>;
pub type Handler = fn(&Document, &Params) -> Reply;

pub struct Refusal {
    pub code: ErrorCode,
    pub message: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn outdated() -> Self {
        Self::new(ErrorCode::ContentModified, "the text has changed")
    }
}

pub struct Params<'a> {
    /// The range that is asked about, or the cursor, or else the whole text.
    pub span: Span,
    pub all: &'a Value,
}

pub fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": gen_lsp_types::TextDocumentSyncKind::Incremental },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "completionProvider": {},
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "hoverProvider": true,
        "inlayHintProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "semanticTokensProvider": { "legend": highlight::legend(), "full": true, "range": true },
    })
}

pub fn handler(method: &str) -> Option<Handler> {
    Some(match method.strip_prefix("textDocument/")? {
        "codeAction" => diagnostics::quick_fixes,
        "completion" => completion::complete,
        "definition" => navigation::definition,
        "documentHighlight" => navigation::highlights,
        "documentSymbol" => navigation::symbols,
        "formatting" => formatting,
        "hover" => hover::hover,
        "inlayHint" => answers::inlay_hints,
        "prepareRename" => rename::prepare,
        "references" => navigation::references,
        "rename" => rename::rename,
        "semanticTokens/full" | "semanticTokens/range" => highlight::semantic_tokens,
        _ => return None,
    })
}

pub fn run(handler: Handler, document: &Document, all: &Value) -> Reply {
    let span = match (all.get("range"), all.get("position")) {
        (Some(range), _) => Range::deserialize(range).map(|range| document.span(range)),
        (_, Some(cursor)) => Position::deserialize(cursor).map(|at| document.span(Range { start: at, end: at })),
        _ => Ok(Span::new(0, document.text().len())),
    };
    let span = span.map_err(|cause| Refusal::new(ErrorCode::InvalidParams, format!("a position is wrong: {cause}")))?;
    catch_unwind(AssertUnwindSafe(|| handler(document, &Params { span, all })))
        .unwrap_or_else(|_| Err(Refusal::new(ErrorCode::InternalError, "imcc has a fault; its log has the details")))
}

/// A text with syntax errors is left alone; its diagnostics say why.
fn formatting(document: &Document, _: &Params) -> Reply {
    let text = document.text();
    let Some(formatted) = format(&document.source).ok().filter(|formatted| formatted != text) else {
        return Ok(json!([]));
    };
    // The lines that stay at either end are left out, so that the cursor and marks there stay too.
    let (old, new): (Vec<_>, Vec<_>) =
        (text.split_inclusive('\n').collect(), formatted.split_inclusive('\n').collect());
    let first = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let last = old[first..].iter().rev().zip(new[first..].iter().rev()).take_while(|(a, b)| a == b).count();
    let length = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    let span = Span::new(length(&old[..first]), length(&old[..old.len() - last]));
    Ok(json!([document.edit(span, &new[first..new.len() - last].concat())]))
}
