//! The way back to the editor, shared by all threads.

use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

use lsp_server::{Message, Notification, RequestId, Response};
use serde_json::Value;

use super::requests::Reply;

#[derive(Clone)]
pub struct Client(Arc<Mutex<Box<dyn Write + Send>>>);

impl Client {
    pub fn new(output: impl Write + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Box::new(output))))
    }

    pub fn reply(&self, id: RequestId, reply: Reply) {
        self.send(Message::Response(match reply {
            Ok(result) => Response::new_ok(id, result),
            Err(refusal) => Response::new_err(id, refusal.code as i32, refusal.message),
        }));
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(Message::Notification(Notification { method: method.into(), params }));
    }

    fn send(&self, message: Message) {
        // An editor that no longer reads has gone, and the end of its input ends the session.
        let _ = message.write(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
    }
}
