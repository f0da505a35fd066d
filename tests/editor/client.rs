//! An editor's side of the protocol, for one document.

use std::io::BufReader;
use std::process::{Child, ChildStdout};

use lsp_server::{Message, Notification, Request, RequestId, Response};
use serde_json::{Value, json};

use crate::support::imcc;

pub const URI: &str = "file:///model.imc";

pub struct Editor {
    pub server: Child,
    output: BufReader<ChildStdout>,
    unread: Vec<Message>,
    last_id: i32,
    pub text: String,
    pub version: i32,
}

impl Editor {
    pub fn start() -> Self {
        let mut server = imcc().arg("lsp").spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        Self { server, output, unread: Vec::new(), last_id: 0, text: String::new(), version: 1 }
    }

    pub fn open(text: &str) -> Self {
        let mut editor = Self::start();
        editor.ask("initialize", json!({ "capabilities": {} })).unwrap();
        editor.notify("initialized", json!({}));
        editor.text = text.into();
        let document = json!({ "uri": URI, "languageId": "imc", "version": 1, "text": text });
        editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
        editor
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn send(&mut self, method: &str, params: Value) -> RequestId {
        self.last_id += 1;
        let request = Request::new(self.last_id.into(), method.into(), params);
        Message::from(request).write(self.server.stdin.as_mut().unwrap()).unwrap();
        self.last_id.into()
    }

    fn wait<T>(&mut self, pick: impl Fn(&Message) -> Option<T>) -> T {
        loop {
            if let Some((at, found)) = self.unread.iter().enumerate().find_map(|(at, next)| Some((at, pick(next)?))) {
                self.unread.remove(at);
                return found;
            }
            self.unread.push(Message::read(&mut self.output).unwrap().expect("the server is running"));
        }
    }

    /// The result, or the code and the message of the error.
    pub fn reply(&mut self, wanted: RequestId) -> Result<Value, (i32, String)> {
        let result = self.wait(|message| match message {
            Message::Response(Response { id, response_result }) if *id == wanted => Some(response_result.clone()),
            _ => None,
        });
        result.map_err(|error| (error.code, error.message))
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, (i32, String)> {
        let id = self.send(method, params);
        self.reply(id)
    }

    /// Asks about the document.
    pub fn about(&mut self, method: &str, mut params: Value) -> Result<Value, (i32, String)> {
        params["textDocument"] = json!({ "uri": URI });
        self.ask(&format!("textDocument/{method}"), params)
    }

    /// Asks about the place of the `‸` in `marked`, which is otherwise a piece of the text.
    pub fn at(&mut self, method: &str, marked: &str) -> Value {
        self.about(method, json!({ "position": self.cursor(marked) })).unwrap()
    }

    pub fn cursor(&self, marked: &str) -> Value {
        self.position(self.text.find(&marked.replace('‸', "")).unwrap() + marked.find('‸').unwrap())
    }

    pub fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({ "line": before.matches('\n').count(), "character": column })
    }

    pub fn everything(&self) -> Value {
        json!({ "start": self.position(0), "end": self.position(self.text.len()) })
    }

    fn offsets(&self, range: &Value) -> std::ops::Range<usize> {
        let boundaries = || (0..=self.text.len()).filter(|&at| self.text.is_char_boundary(at));
        let offset = |end: &str| boundaries().find(|&at| self.position(at) == range[end]).unwrap();
        offset("start")..offset("end")
    }

    pub fn text_in(&self, range: &Value) -> &str {
        &self.text[self.offsets(range)]
    }

    /// The diagnostics of the current version.
    pub fn diagnostics(&mut self) -> Vec<Value> {
        let version = self.version;
        self.wait(|message| match message {
            Message::Notification(Notification { params, .. }) if params["version"] == version => {
                params["diagnostics"].as_array().cloned().filter(|_| params["uri"] == URI)
            }
            _ => None,
        })
    }

    /// Makes edits, which are in the order of the text, and tells the server.
    pub fn apply(&mut self, edits: &Value) {
        let mut changes = Vec::new();
        for edit in edits.as_array().unwrap().iter().rev() {
            self.text.replace_range(self.offsets(&edit["range"]), edit["newText"].as_str().unwrap());
            changes.push(json!({ "range": edit["range"], "text": edit["newText"] }));
        }
        self.version += 1;
        let document = json!({ "uri": URI, "version": self.version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    pub fn replace(&mut self, old: &str, new: &str) {
        let start = self.text.find(old).unwrap();
        let range = json!({ "start": self.position(start), "end": self.position(start + old.len()) });
        self.apply(&json!([{ "range": range, "newText": new }]));
    }

    pub fn fixes(&mut self) -> Vec<Value> {
        let params = json!({ "range": self.everything(), "context": { "diagnostics": [] } });
        self.about("codeAction", params).unwrap().as_array().unwrap().clone()
    }

    pub fn fix(&mut self, action: &Value) {
        self.apply(&action["edit"]["changes"][URI]);
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.stdin.take();
        let _ = self.server.wait();
    }
}

/// One field of each item of a list, as text.
pub fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}
