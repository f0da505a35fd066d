//! Compiles each new version of a text in the background.

use std::io::{Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, Weak};

use super::client::Client;
use super::document::Document;
use super::{STACK, diagnostics};
use crate::check::lint;
use crate::compile::{Options, Program, analyse_until};
use crate::diagnostic::Diagnostics;
use crate::syntax::Memo;

/// With two, a large model in one file does not hold up another, and a retired version can wind down.
const WORKERS: usize = 2;

pub struct Analysis {
    /// It may have errors, and must not be solved then.
    pub program: Program,
    pub diagnostics: Diagnostics,
}

pub struct Analyst {
    queue: Sender<Weak<Document>>,
}

impl Analyst {
    pub fn start(client: &Client, memo: &Arc<Memo>) -> Result<Self> {
        let (queue, waiting) = channel::<Weak<Document>>();
        let waiting = Arc::new(Mutex::new(waiting));
        for _ in 0..WORKERS {
            // In a shared pool, a small model's tasks would queue behind a large one's.
            let memo = memo.clone();
            let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK).start_handler(move |_| memo.attach());
            let pool = pool.build().map_err(Error::other)?;
            let (client, waiting) = (client.clone(), waiting.clone());
            let next = move || waiting.lock().ok()?.recv().ok();
            std::thread::Builder::new().stack_size(STACK).spawn(move || {
                for document in std::iter::from_fn(next).filter_map(|document| document.upgrade()) {
                    if catch_unwind(AssertUnwindSafe(|| pool.install(|| analyse(&document, &client)))).is_err() {
                        document.retire();
                    }
                }
            })?;
        }
        Ok(Self { queue })
    }

    pub fn submit(&self, document: &Arc<Document>) {
        if self.queue.send(Arc::downgrade(document)).is_err() {
            document.retire();
        }
    }
}

fn analyse(document: &Document, client: &Client) {
    if document.is_retired() {
        return;
    }
    let program = analyse_until(&document.source, &Options::default(), document.retired.clone());
    if document.is_retired() {
        return;
    }
    let analysis = Analysis { diagnostics: lint(&program), program };
    let found = diagnostics::convert(document, &analysis.diagnostics);
    document.settle(analysis, || diagnostics::publish(client, document, found));
}
