//! Hover.

use crate::client::Editor;
use crate::support::PUMP;

fn hover(text: &str, place: &str) -> String {
    let found = Editor::open(text).at("hover", place);
    let lines: Vec<&str> = found["contents"]["value"].as_str().unwrap_or("\n\n").split('\n').collect();
    lines[1..lines.len() - 1].join("\n")
}

fn bounds(row: &str) -> String {
    hover(&format!("states a, b, c\na -> {row}\n"), "‸->").lines().skip(1).map(str::trim).collect::<Vec<_>>().join("; ")
}

#[test]
fn a_name_shows_its_value_even_if_the_model_has_errors() {
    let text = format!("const N = 2^3\nstates q(n: 1..N)\nq(n) -> {{\n{PUMP}");
    assert_eq!(hover(&text, "1..‸N"), "const N = 8");
    assert_eq!(hover(&text, "worn: ‸wear"), "const wear = [0.1, 0.25]");
    assert_eq!(hover(&text, "‸q(n) ->"), "q(n: 1..N): 8 states");
    assert_eq!(hover(&text, "‸failure"), "target failure = broken\n1 state");
}

#[test]
fn a_rule_shows_its_effective_bounds() {
    assert_eq!(hover(PUMP, "‸rest"), "Effective bounds at good:\n  good: [0.75, 0.9]\n  worn: [0.1, 0.25]");
    assert_eq!(bounds("{ a: [0, 0.9], b: [0.3, 0.4], c: [0.1, 0.2] }"), "a: [0.4, 0.6]; b: [0.3, 0.4]; c: [0.1, 0.2]");
    assert_eq!(bounds("b | { b: 0.5, c: 0.5 }"), "b: [0.5, 1]; c: [0, 0.5]");
    assert_eq!(bounds("idm(2) { b: 6, c: 2 }"), "b: [0.6, 0.8]; c: [0.2, 0.4]");
    assert_eq!(bounds("total_variation(0.1) { a: 0.95, b: 0.05, c: 0 }"), "a: [0.85, 1]; b: [0, 0.15]; c: [0, 0.1]");
    assert_eq!(bounds("{ b: [0, 1], c: rest } where p(b) >= 3 * p(c)"), "b: [0.75, 1]; c: [0, 0.25]");
    assert_eq!(bounds("rates { b: [2, 3], c: 0.5 }"), "b: [2, 3]; c: 0.5");
    assert_eq!(bounds("{ b: 0.5 }"), "");
}

#[test]
fn a_family_shows_the_first_state_of_the_rule_and_its_action() {
    let text = "states q(n: 0..4)\nq(n) do stay -> q(n)\nq(n) do go if n > 1 -> { q(0): 1 / n, q(n): rest }";
    assert_eq!(hover(text, "‸rest"), "Effective bounds at q(2), the first of 3 states:\n  q(0): 0.5\n  q(2): 0.5");
}

#[test]
fn a_name_cannot_end_the_code_block() {
    let found = Editor::open("states \"```*x*\"").at("hover", "‸x");
    assert_eq!(found["contents"]["value"], "````text\nstate \"```*x*\"\n````");
}
