//! The language server's message loop.
//!
//! The loop only keeps the texts. Compiling happens on workers and each request has a thread of its
//! own, so no model, however large, holds up the next message.

mod analysis;
mod answers;
mod client;
mod completion;
mod diagnostics;
mod document;
mod highlight;
mod hover;
mod navigation;
mod rename;
mod requests;

use std::io::{BufRead, Error, Result, Write};
use std::sync::Arc;

use gen_lsp_types::{DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams};
use lsp_server::{ErrorCode, Message, Notification, Request};
use rustc_hash::FxHashMap;
use serde_json::{Value, from_value, json};

use crate::syntax::Memo;
use analysis::Analyst;
use client::Client;
use document::Document;
use requests::Refusal;

/// Expressions nest 200 deep, and the parser and the compiler recurse on them.
const STACK: usize = 16 << 20;

/// Speaks the Language Server Protocol until the client says `exit` or closes the input.
///
/// It is an error if a message is malformed, or if the session ends without `shutdown`.
pub fn serve(mut input: impl BufRead, output: impl Write + Send + 'static) -> Result<()> {
    let (client, memo) = (Client::new(output), Arc::default());
    let mut server = Server {
        analyst: Analyst::start(&client, &memo)?,
        client,
        memo,
        documents: FxHashMap::default(),
        phase: Phase::New,
    };
    while let Some(message) = Message::read(&mut input)? {
        match message {
            Message::Request(request) => server.request(request)?,
            Message::Notification(notification) if notification.method == "exit" => break,
            // Going on without an edit would leave the server with a text that the user does not have.
            Message::Notification(notification) => server.notification(notification)?,
            Message::Response(_) => {}
        }
    }
    if server.phase == Phase::ShutDown { Ok(()) } else { Err(Error::other("it ended without `shutdown`")) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    New,
    Running,
    ShutDown,
}

struct Server {
    client: Client,
    analyst: Analyst,
    memo: Arc<Memo>,
    documents: FxHashMap<String, Arc<Document>>,
    phase: Phase,
}

impl Server {
    fn request(&mut self, Request { id, method, params }: Request) -> Result<()> {
        let reply = match (self.phase, &*method) {
            (Phase::New, "initialize") => {
                self.phase = Phase::Running;
                let info = json!({ "name": "imcc", "version": env!("CARGO_PKG_VERSION") });
                Ok(json!({ "capabilities": requests::capabilities(), "serverInfo": info }))
            }
            (Phase::New, _) => Err(Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Phase::ShutDown, _) => Err(Refusal::new(ErrorCode::InvalidRequest, "the server has shut down")),
            (Phase::Running, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (Phase::Running, _) => {
                let document = params["textDocument"]["uri"].as_str().and_then(|uri| self.documents.get(uri));
                match (requests::handler(&method), document.cloned()) {
                    (None, _) => Err(Refusal::new(ErrorCode::MethodNotFound, format!("imcc has no `{method}`"))),
                    (_, None) => Err(Refusal::new(ErrorCode::InvalidParams, "the document is not open")),
                    (Some(handler), Some(document)) => {
                        let (client, memo) = (self.client.clone(), self.memo.clone());
                        let respond = move || {
                            memo.attach();
                            client.reply(id, requests::run(handler, &document, &params));
                        };
                        return std::thread::Builder::new().stack_size(STACK).spawn(respond).map(drop);
                    }
                }
            }
        };
        self.client.reply(id, reply);
        Ok(())
    }

    fn notification(&mut self, Notification { method, params }: Notification) -> Result<()> {
        match &*method {
            _ if self.phase != Phase::Running => {}
            "textDocument/didOpen" => {
                let opened = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.replace(Document::new(opened.uri.0, opened.version, opened.text));
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
                if let Some(old) = self.documents.get(&text_document.text_document_identifier.uri.0) {
                    self.replace(old.edited(text_document.version, content_changes));
                }
            }
            "textDocument/didClose" => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri.0;
                if let Some(closed) = self.documents.remove(&uri) {
                    closed.retire();
                    diagnostics::publish(&self.client, &closed, Vec::new());
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn replace(&mut self, document: Document) {
        let document = Arc::new(document);
        if let Some(old) = self.documents.insert(document.uri().into(), document.clone()) {
            old.retire();
        }
        self.analyst.submit(&document);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.documents.values().for_each(|document| document.retire());
    }
}
