//! Diagnostics as one types, and their quick fixes.

use serde_json::json;

use crate::client::{Editor, URI};
use crate::support::PUMP;

#[test]
fn positions_count_utf_16_units() {
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let mut editor = Editor::open(&format!("{mark}states \"😀é\", worn{line_end}\"😀é\" -> wron{line_end}"));
        let expected = json!({ "start": { "line": 1, "character": 9 }, "end": { "line": 1, "character": 13 } });
        let found = editor.diagnostics();
        assert_eq!(found[0]["range"], expected);
        assert_eq!(found[0]["message"], "there is no state `wron`\nhelp: did you mean `worn`?");
        editor.replace("worn", "wron");
        assert!(editor.diagnostics().is_empty());
    }
}

#[test]
fn warnings_are_marked_and_closing_clears_them() {
    let mut editor = Editor::open(&format!("const spare = 1\n{PUMP}"));
    let found = editor.diagnostics();
    assert_eq!((&found[0]["severity"], &found[0]["tags"]), (&json!(2), &json!([1])));
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": URI } }));
    assert!(editor.diagnostics().is_empty());
}

#[test]
fn a_statement_that_only_moves_is_reported_at_its_new_place() {
    let mut editor = Editor::open(&PUMP.replace("worn: wear", "worn: 2 * waer"));
    editor.diagnostics();
    editor.replace("const", "# A pump\n\nconst");
    let found = editor.diagnostics();
    assert_eq!(editor.text_in(&found[0]["range"]), "waer");
}

#[test]
fn a_clash_shows_the_other_place() {
    let mut editor = Editor::open(&format!("{PUMP}worn -> good\n"));
    let found = editor.diagnostics();
    assert_eq!(found[0]["relatedInformation"][0]["location"]["range"]["start"], editor.cursor("‸worn -> broken"));
}

/// Spoils the pump, applies the fix with this title, and expects no error and the `mended` text.
#[track_caller]
fn mends(old: &str, new: &str, title: &str, mended: &str) {
    let mut editor = Editor::open(&PUMP.replace(old, new));
    assert_eq!(editor.diagnostics()[0]["severity"], 1);
    let fixes = editor.fixes();
    editor.fix(fixes.iter().find(|fix| fix["title"] == title).unwrap_or_else(|| panic!("{fixes:#?}")));
    assert!(editor.text.contains(mended), "{}", editor.text);
    assert!(editor.diagnostics().iter().all(|found| found["severity"] != 1));
}

#[test]
fn quick_fixes_mend_the_model() {
    mends("worn: wear", "worn: waer", "Change to `wear`", PUMP);
    mends(", broken", "", "Declare the state `broken`", PUMP);
    mends("worn -> broken\n", "", "Add a row for `worn`", "\nworn -> { worn: rest }\n");
    mends("worn -> broken\n", "", "Make `worn` absorbing", "\nabsorbing worn\n");
    mends("good: rest", "good: 0.5", "Give `good` the rest", PUMP);
    mends("worn: wear", "worn: [10, 25]", "Make it a percentage", "worn: [10%, 25%]");
}

#[test]
fn fixes_are_offered_anywhere_on_their_line_and_only_there() {
    let mut editor = Editor::open(&PUMP.replace("worn: wear", "worn: waer"));
    for (place, count) in [("‸good ->", 1), ("‸worn ->", 0)] {
        let range = json!({ "start": editor.cursor(place), "end": editor.cursor(place) });
        assert_eq!(editor.about("codeAction", json!({ "range": range })).unwrap().as_array().unwrap().len(), count);
    }
}
