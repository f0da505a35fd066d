//! The life of a session, and its robustness.

use serde_json::{Value, json};

use crate::client::{Editor, URI, each};
use crate::mutation::mutate;
use crate::support::{PUMP, run};

#[test]
fn a_session_starts_with_initialize_and_ends_with_shutdown() {
    let mut editor = Editor::start();
    assert_eq!(editor.about("hover", json!({})).unwrap_err().0, -32002);
    assert_eq!(editor.ask("initialize", json!({})).unwrap()["capabilities"]["positionEncoding"], "utf-16");
    assert_eq!(editor.ask("workspace/symbol", json!({})).unwrap_err().0, -32601);
    assert_eq!(editor.about("hover", json!({})).unwrap_err(), (-32602, "the document is not open".into()));
    assert_eq!(editor.ask("shutdown", Value::Null), Ok(Value::Null));
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn input_that_is_not_the_protocol_ends_the_session_with_a_message() {
    let ended = run(&["lsp"], "states a, b\n");
    assert_eq!(ended.status, 1);
    assert!(ended.err.contains("is for an editor to start"), "{}", ended.err);
}

#[test]
fn positions_outside_the_text_are_its_ends_and_malformed_ones_are_refused() {
    let mut editor = Editor::open(PUMP);
    let far = json!({ "position": { "line": 4, "character": 4_000_000 } });
    assert_eq!(editor.about("definition", far).unwrap()["range"]["start"], editor.cursor("‸broken"));
    assert_eq!(editor.about("hover", json!({ "position": { "line": 99, "character": 9 } })), Ok(Value::Null));
    assert_eq!(editor.about("hover", json!({ "position": { "line": -1 } })).unwrap_err().0, -32602);
}

#[test]
fn formatting_edits_only_the_lines_that_change() {
    let mut editor = Editor::open(&PUMP.replace("failure = ", "failure="));
    let edits = editor.about("formatting", json!({})).unwrap();
    assert_eq!(each(&edits, "newText"), ["target failure = broken\n"]);
    editor.apply(&edits);
    assert_eq!(editor.text, PUMP);
    editor.replace("worn -> broken", "worn->");
    assert_eq!(editor.about("formatting", json!({})), Ok(json!([])));
}

#[test]
fn a_huge_model_holds_up_neither_requests_nor_the_next_version() {
    let huge = "const N = 30000\nstates q(n: 0..N)\ntarget t = q(0)\nq(n) -> { q(0): 1 / (N + i - i) for i in 1..N }\n";
    let mut editor = Editor::open(huge);
    for size in ["30001", "30002", "30003"] {
        assert_eq!(each(&editor.about("documentSymbol", json!({})).unwrap(), "name"), ["N", "q", "t"]);
        let old = editor.text[10..15].to_string();
        editor.replace(&old, size);
    }
    editor.replace("30003", "M");
    assert_eq!(editor.diagnostics()[0]["code"], "imcc::unknown_constant");
}

#[test]
fn every_request_is_answered_on_damaged_text() {
    let model = "const N = 3\nstates \"é😀\", q(n: 0..N)\ntarget t = \"é😀\"\ncost c { q(n) do go: n }\n\
        q(n) do go -> { q(i): [0, 0.5] for i in 0..n, t: rest } where p(t) >= 0.1\nquery min cost c to t\n";
    let (mut editor, mut random) = (Editor::open(""), fastrand::Rng::with_seed(5));
    for _ in 0..150 {
        // The client of these tests does not end lines at a lone carriage return.
        let text = mutate(&mutate(model, &mut random), &mut random).replace('\r', "");
        editor.version += 1;
        let document = json!({ "uri": URI, "version": editor.version });
        editor.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
        editor.text = text;
        editor.diagnostics();
        let whole =
            ["documentSymbol", "semanticTokens/full", "formatting", "codeAction"].map(|method| (method, json!({})));
        let local = ["hover", "completion", "completion", "completion", "references", "rename"].map(|method| {
            let offset = editor.text.floor_char_boundary(random.usize(..=editor.text.len()));
            (method, json!({ "position": editor.position(offset), "newName": "x" }))
        });
        for (method, params) in whole.into_iter().chain(local) {
            let reply = editor.about(method, params.clone());
            assert!(matches!(reply, Ok(_) | Err((-32803, _))), "{method} {params} on {:?}: {reply:?}", editor.text);
        }
    }
}
