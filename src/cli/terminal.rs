//! What goes to standard error.

use std::io::{IsTerminal, Write};

use imcc::{Diagnostics, Style, counted, printable};

/// More messages than this are of no use to a reader.
const MOST_SHOWN: usize = 100;

pub fn report(diagnostics: &Diagnostics) {
    let is_coloured =
        std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let errors = diagnostics.0.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let shown = diagnostics
        .0
        .iter()
        .filter(|diagnostic| diagnostics.0.len() <= MOST_SHOWN || errors == 0 || diagnostic.is_error());
    for diagnostic in shown.take(MOST_SHOWN) {
        let _ = writeln!(
            std::io::stderr(),
            "{}",
            diagnostic.render(if is_coloured { Style::Colour } else { Style::Plain })
        );
    }
    if diagnostics.0.len() > MOST_SHOWN {
        note(&format!(
            "{} in all; `imcc check --format json` lists every one",
            counted(diagnostics.0.len(), "problem")
        ));
    } else if errors > 1 {
        note(&counted(errors, "error"));
    }
}

pub fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}
