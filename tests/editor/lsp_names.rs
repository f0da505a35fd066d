//! Definitions, references, renaming, symbols and semantic tokens.

use serde_json::json;

use crate::client::{Editor, URI, each};

const QUEUE: &str = "\
const N = 3
const done = 0.5
states q(n: 0..N), r(n: 0..1), done
target end = \"done\"
q(n) do go -> { q(i): 0.1 for i in 0..n, done: rest } where p(done) >= done
r(n) -> q(n)
cost c { q(n) do go -> q(n): n }
query min cost c to end
";

fn renamed(text: &str, place: &str, name: &str) -> Result<String, String> {
    let mut editor = Editor::open(text);
    let params = json!({ "position": editor.cursor(place), "newName": name });
    let edit = editor.about("rename", params).map_err(|(_, message)| message)?;
    editor.apply(&edit["changes"][URI]);
    Ok(editor.text.clone())
}

#[test]
fn a_name_leads_to_its_definition() {
    let mut editor = Editor::open(QUEUE);
    for (place, definition) in [
        ("0..N‸", "‸N = 3"),
        ("p(‸done)", "1), ‸done"),
        (">= ‸done", "const ‸done"),
        ("-> q(‸n)\ncost", "r(‸n: 0"),
        ("q(‸i)", "for ‸i"),
        ("do ‸go -> q", "do ‸go -> {"),
        ("cost ‸c to", "cost ‸c {"),
        ("to ‸end", "target ‸end"),
    ] {
        assert_eq!(editor.at("definition", place)["range"]["start"], editor.cursor(definition), "{place}");
    }
}

#[test]
fn references_see_through_quotes_and_keep_namespaces_apart() {
    let mut editor = Editor::open(QUEUE);
    let found = editor.at("references", "‸done: rest");
    let texts: Vec<_> = found.as_array().unwrap().iter().map(|place| editor.text_in(&place["range"])).collect();
    assert_eq!(texts, ["done", "\"done\"", "done", "done"]);
    let params = json!({ "position": editor.cursor("‸N"), "context": { "includeDeclaration": false } });
    assert_eq!(editor.about("references", params).unwrap().as_array().unwrap().len(), 1);
    assert_eq!(editor.at("documentHighlight", "‸N").as_array().unwrap().len(), 2);
}

#[test]
fn renaming_an_index_renames_the_patterns_that_bind_it() {
    let expected = QUEUE.replace("r(n: 0", "r(k: 0").replace("r(n) -> q(n)", "r(k) -> q(k)");
    assert_eq!(renamed(QUEUE, "r(‸n) ->", "k"), Ok(expected));
}

#[test]
fn a_new_name_is_quoted_if_it_must_be() {
    assert_eq!(renamed(QUEUE, "to ‸end", "the end"), Ok(QUEUE.replace(" end", " \"the end\"")));
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    for (place, name) in [("‸N", "done"), ("for ‸i", "done"), ("q(‸n: 0", "i"), ("‸r(n) ->", "end"), ("‸N", "")]
    {
        let text = QUEUE.replace("0.1 for", "done / 9 + n / 99 for");
        assert!(renamed(&text, place, name).is_err(), "{place} to {name}");
    }
    assert!(renamed("const a = 1\nstates s\ns -> { s: a }", "‸a =", "rest").is_err());
    let half_typed = format!("{QUEUE}const M = N +");
    assert!(renamed(&half_typed, "‸N", "size").unwrap_err().contains("line 9"));
}

#[test]
fn half_typed_statements_still_declare_and_refer() {
    let mut editor = Editor::open("const p = 0.1 +\nstates a, b,\na -> { b: p");
    assert_eq!(each(&editor.about("documentSymbol", json!({})).unwrap(), "name"), ["p", "a", "b"]);
    assert_eq!(editor.at("definition", "b: ‸p")["range"]["start"], editor.cursor("‸p ="));
}

#[test]
fn semantic_tokens_tell_keywords_from_names() {
    let mut editor = Editor::open("states \"😀\", rest # c\nrest -> { \"😀\": rest }");
    let legend = Editor::start().ask("initialize", json!({})).unwrap();
    let types = &legend["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"];
    let data: Vec<usize> =
        serde_json::from_value(editor.about("semanticTokens/full", json!({})).unwrap()["data"].take()).unwrap();
    let found = Vec::from_iter(data.chunks(5).map(|it| (it[0], it[1], it[2], types[it[3]].as_str().unwrap())));
    let state = "enumMember";
    assert_eq!(found[..4], [(0, 0, 6, "keyword"), (0, 7, 4, state), (0, 6, 4, state), (0, 5, 3, "comment")]);
    assert_eq!(found[4..], [(1, 0, 4, state), (0, 5, 2, "operator"), (0, 5, 4, state), (0, 6, 4, "keyword")]);
}
