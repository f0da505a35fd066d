//! Models as a new user would write them. Beside each is what `imcc check` says of it.

use crate::client::Editor;
use crate::invariants;
use crate::support::{models, path, read, run, run_in, snapshot};

const FOLDER: &str = "tests/editor/newcomers";

/// The models that need their author to decide something.
const NOT_MECHANICAL: [&str; 8] = [
    "family-slips",
    "forgotten-rows",
    "latin-1",
    "one-line-per-move",
    "prism-habits",
    "prism-module",
    "prism-rows",
    "spreadsheet-names",
];

#[test]
fn each_gets_the_messages_beside_it() {
    for file in models(FOLDER) {
        let checked = run_in(&path(FOLDER), &["check", file.file_name().unwrap().to_str().unwrap()], b"");
        assert_eq!(checked.status, 1, "{}", file.display());
        snapshot(&file.with_extension("txt"), &checked.err);
        invariants::check(&std::fs::read(file).unwrap());
    }
}

#[test]
fn taking_the_first_fix_again_and_again_gives_the_model_that_was_meant() {
    let mut all = String::new();
    for file in models(FOLDER) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        if NOT_MECHANICAL.contains(&name) {
            continue;
        }
        let mut editor = Editor::open(&read(&file));
        while let Some(fix) = editor.fixes().first().filter(|_| editor.version < 30) {
            editor.fix(fix);
        }
        let checked = run(&["check", "-"], &editor.text);
        assert_eq!(checked.status, 0, "{name}:\n{}\n{}", editor.text, checked.err);
        all += &format!("=== {name}\n{}\n", run(&["fmt", "-"], &editor.text).out);
    }
    snapshot(&path(FOLDER).join("mended.txt"), &all);
}
