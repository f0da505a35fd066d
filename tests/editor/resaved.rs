//! The examples, saved as other editors and systems save them.

use serde_json::Value;

use crate::support::{PUMP, models, path, read, run_in};

fn answers(text: &str) -> Vec<Value> {
    let solved = run_in(&path(""), &["solve", "-", "--format", "json"], text.as_bytes());
    assert_eq!(solved.status, 0, "{}", solved.err);
    let report: Value = serde_json::from_str(&solved.out).unwrap();
    report["results"].as_array().unwrap().iter().map(|result| result["states"].clone()).collect()
}

#[test]
fn harmless_differences_give_the_same_answers() {
    let is_small = |text: &String| imcc::Program::compile(text).unwrap().model().transition_count() < 2000;
    for text in models("examples").iter().map(|file| read(file).replace("\r\n", "\n")).filter(is_small) {
        let expected = answers(&text);
        let windows = format!("\u{feff}{}", text.trim_end().replace('\n', " \r\n"));
        let word_processor =
            text.replace(" -> ", "\u{a0}->\u{2009}").replace(", ", ",\t").replace('\n', "\n\n\u{200b}");
        for variant in [windows, word_processor] {
            assert_eq!(answers(&variant), expected, "{variant}");
        }
    }
}

#[test]
fn other_differences_give_one_message_that_names_the_cause() {
    let text = format!("# A pump\n{PUMP}");
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for (bytes, cause) in [
        (wide(&format!("\u{feff}{text}")), "UTF-16"),
        (wide(&text), "UTF-16"),
        ([b"# Mod\xe8le\n", PUMP.as_bytes()].concat(), "Latin-1"),
        (text.replace('\n', "\r").into_bytes(), "carriage return"),
        (format!("{text}\u{1a}").into_bytes(), "U+001A"),
        (text.replace("good: rest", "go\u{ad}od: rest").into_bytes(), "U+00AD"),
    ] {
        for command in ["check", "fmt"] {
            let refused = run_in(&path(""), &[command, "-"], &bytes);
            assert_eq!((refused.status, refused.err.matches("error[").count()), (1, 1), "{}", refused.err);
            assert!(refused.err.contains(cause), "{}", refused.err);
        }
    }
}
