//! Answers as inlay hints.

use serde_json::{Value, json};

use crate::client::{Editor, URI, each};
use crate::support::PUMP;

fn hints(editor: &mut Editor) -> Value {
    editor.about("inlayHint", json!({ "range": editor.everything() })).unwrap()
}

#[test]
fn without_a_query_a_target_shows_the_time_to_it() {
    let mut editor = Editor::open(PUMP);
    let found = hints(&mut editor);
    assert_eq!(each(&found, "label"), ["⇒ time from good: [5, 11], worn: 1"]);
    assert_eq!(found[0]["position"], editor.cursor("= broken‸"));
}

#[test]
fn each_query_shows_its_answer_and_follows_edits() {
    let queries = "start good\nquery time to failure # slow\nquery probability of failure within 1..2\n";
    let mut editor = Editor::open(&format!("{PUMP}{queries}"));
    let found = hints(&mut editor);
    assert_eq!(each(&found, "label"), ["⇒ good: [5, 11]", "⇒ within 2, good: [0.1, 0.25]"]);
    assert_eq!(found[0]["position"], editor.cursor("to failure‸"));
    editor.replace("0.25", "0.5");
    editor.replace("1..2", "200");
    assert_eq!(each(&hints(&mut editor), "label")[0], "⇒ good: [3, 11]");
    assert!(each(&hints(&mut editor), "label")[1].contains("> 0.99999"));
    editor.replace("0.5", "0.05");
    assert_eq!(hints(&mut editor), json!([]));
}

#[test]
fn an_edit_cancels_the_solver() {
    let walk = "states q(n: 0..2000)\nq(n) if n > 0 -> { q(min(n + 1, 2000)): [0.4, 0.6], q(n - 1): rest }\n";
    let mut editor = Editor::open(&format!("{walk}{}", "query time to q(0) within 100000\n".repeat(200)));
    assert!(editor.diagnostics().is_empty());
    let pending = editor.send("textDocument/inlayHint", json!({ "textDocument": { "uri": URI } }));
    assert!(editor.at("hover", "‸rest").is_object());
    editor.replace("0.4", "0.3");
    assert_eq!(editor.reply(pending).unwrap_err().0, -32801);
}
