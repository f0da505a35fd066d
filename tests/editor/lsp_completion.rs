//! Completion, which always works on unfinished text.

use crate::client::{Editor, URI, each};

const MODEL: &str =
    "const N = 3\nstates idle, \"in use\", q(n: 0..N)\ntarget full = q(N)\nidle do go -> idle\ncost euros {}\n";

#[track_caller]
fn offers(typed: &str, wanted: &[&str], unwanted: &[&str]) {
    let mut editor = Editor::open(&format!("{MODEL}{}", typed.replace('‸', "")));
    let list = editor.at("completion", &format!("{{}}\n{typed}"));
    let labels = list["items"].as_array().map_or(Vec::new(), |_| each(&list["items"], "label"));
    assert!(wanted.iter().all(|label| labels.contains(label)), "{typed}: {labels:?}");
    assert!(!unwanted.iter().any(|label| labels.contains(label)), "{typed}: {labels:?}");
}

#[test]
fn what_is_offered_fits_the_place() {
    offers("‸", &["const", "query", "idle", "q"], &["N"]);
    offers("idle -> ‸", &["idle", "\"in use\"", "confidence"], &["N", "const"]);
    offers("q(n) -> { q(‸", &["n", "N", "max"], &["idle"]);
    offers("q(n) -> { idle: ‸ }", &["n", "N", "rest"], &["idle"]);
    offers("idle -> { idle: max(1, 2) * ‸", &["N"], &["idle", "n", "rest"]);
    offers("idle -> {\n  idle: [0, 1],\n  i‸", &["idle"], &["N", "const"]);
    offers("idle -> { idle: 1 } where p(‸", &["idle"], &["N"]);
    offers("q(n) ‸", &["do", "if"], &["idle"]);
    offers("cost more { idle do ‸", &["go"], &["idle"]);
    offers("target t = ‸", &["idle", "full"], &["N"]);
    offers("query ‸", &["time to", "max"], &["idle"]);
    offers("query min cost ‸", &["euros"], &["idle"]);
    offers("query time to ‸", &["full"], &["N"]);
    offers("query time to full ‸", &["within"], &["full"]);
    offers("query time to full within ‸", &["N"], &["full"]);
}

#[test]
fn nothing_is_offered_in_comments_numbers_and_new_names() {
    for typed in ["# ‸", "idle -> idle # i‸", "const x = 1‸", "const ‸", "states a, ‸"] {
        offers(typed, &[], &["idle", "N", "const", "if"]);
    }
}

#[test]
fn a_quoted_name_replaces_what_was_typed_of_it() {
    let mut editor = Editor::open(&format!("{MODEL}start \"in u\""));
    let list = editor.at("completion", "start \"in u‸");
    let item = list["items"].as_array().unwrap().iter().find(|item| item["label"] == "\"in use\"").unwrap();
    editor.fix(&serde_json::json!({ "edit": { "changes": { URI: [item["textEdit"]] } } }));
    assert!(editor.text.ends_with("\nstart \"in use\""), "{}", editor.text);
}
