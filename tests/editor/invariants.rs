//! What must hold for any input at all. The mutation test and the fuzzer both check it.

use imcc::editor::format;
use imcc::{Code, Diagnostics, Options, Program, Source, Style, lint};

pub fn check(bytes: &[u8]) {
    let source = match Source::decode("model.imc", bytes.to_vec()) {
        Ok(source) => source,
        Err(error) => return check_places(&error.into()),
    };
    let (found, size) = compile(source.text());
    check_places(&found);
    match format(&source) {
        Err(errors) => {
            check_places(&errors);
            assert!(found.has_errors(), "the formatter refuses a valid model");
        }
        Ok(formatted) => {
            let again = format(&Source::new("model.imc", formatted.as_str())).expect("formatted text parses");
            assert_eq!(again, formatted, "formatting is not idempotent");
            assert_eq!(marks(&formatted), marks(source.text()), "formatting loses or moves text");
            let (found_after, size_after) = compile(&formatted);
            assert_eq!((codes(&found_after), size_after), (codes(&found), size), "formatting changes the meaning");
        }
    }
}

/// The diagnostics, and the numbers of states and transitions if there is no error.
fn compile(text: &str) -> (Diagnostics, Option<(usize, usize)>) {
    match Program::compile_source(&Source::new("model.imc", text), &Options::default()) {
        Ok(program) => (lint(&program), Some((program.model().state_count(), program.model().transition_count()))),
        Err(errors) => (errors, None),
    }
}

fn codes(found: &Diagnostics) -> Vec<Code> {
    found.0.iter().map(|diagnostic| diagnostic.code).collect()
}

/// The characters that the formatter may neither add nor drop.
fn marks(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !matches!(c, ',' | '\u{feff}' | '\u{200b}')).collect()
}

fn check_places(found: &Diagnostics) {
    assert!(!found.0.iter().any(|diagnostic| diagnostic.message.is_empty()), "a diagnostic says nothing");
    for diagnostic in &found.0 {
        let text = diagnostic.source.as_ref().map_or("", |source| source.text());
        let labels = diagnostic.labels.iter().map(|label| label.span);
        for span in labels.chain(diagnostic.fixes.iter().map(|fix| fix.span)) {
            assert!(text.get(span.start..span.end).is_some(), "{span:?} is outside the text: {}", diagnostic.message);
        }
        assert!(diagnostic.render(Style::Plain).contains(diagnostic.code.name()), "cannot show {}", diagnostic.message);
    }
}
