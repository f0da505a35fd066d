//! `imcc fmt`.

use std::fs::write;

use imcc::Source;
use serde_json::Value;

use crate::invariants;
use crate::support::{PUMP, models, read, run, run_in};

fn format(text: &str) -> String {
    imcc::editor::format(&Source::new("model.imc", text)).unwrap()
}

#[track_caller]
fn becomes(text: &str, expected: &str) {
    assert_eq!(format(text), expected);
    invariants::check(text.as_bytes());
}

#[test]
fn spaces_are_canonical() {
    becomes("const  x=-1+2*-y^ -3-1 / 3+a/2", "const x = -1 + 2 * -y^-3 - 1/3 + a / 2\n");
    becomes("states a,q( n : -1 .. N-1, )", "states a, q(n: -1..N - 1)\n");
    becomes(
        "q (n)do go if not(n<1)->idm( 2 ){q(i):5 %±1% for i in 0..n if(i>0),}",
        "q(n) do go if not (n < 1) -> idm(2) { q(i): 5% ± 1% for i in 0..n if (i > 0) }\n",
    );
    becomes("start{}\nquery time to{a,b}within(3)", "start {}\nquery time to { a, b } within (3)\n");
}

#[test]
fn a_keyword_that_is_a_name_is_spaced_as_a_name() {
    becomes("const a = if b>0 then - 1 else time -1", "const a = if b > 0 then -1 else time - 1\n");
    becomes("where (n)->start (n)", "where(n) -> start(n)\n");
}

#[test]
fn arrows_rows_and_comments_line_up() {
    becomes(
        "a->b|c # one\nlonger do x->{a:1}|{b:1} # two\n\n\n\nc->a",
        "a           -> b | c  # one\nlonger do x -> { a: 1 }\n             | { b: 1 }  # two\n\nc -> a\n",
    );
}

#[test]
fn a_rule_on_several_lines_is_not_lined_up() {
    becomes("a->{\nb:1}\nlonger->a\nb->a", "a -> {\n  b: 1,\n}\nlonger -> a\nb      -> a\n");
}

#[test]
fn long_statements_are_broken() {
    let names: Vec<String> = (0..12).map(|n| format!("state_{n:02}")).collect();
    let expected = format!("states {},\n  {}\n", names[..9].join(", "), names[9..].join(", "));
    becomes(&format!("states {}", names.join(",")), &expected);
    let entries: String = names.iter().map(|name| format!("  {name}: 1/12,\n")).collect();
    becomes(&format!("a -> {{{}}} | b", entries.replace('\n', "")), &format!("a -> {{\n{entries}}}\n  | b\n"));
    let constraint = format!("p({0}) <= 0.5 and p({0}) >= 0.1", "b".repeat(30));
    becomes(&format!("a -> {{ b: rest }} where {constraint}"), &format!("a -> {{ b: rest }}\n  where {constraint}\n"));
}

#[test]
fn braces_that_the_author_opened_stay_open() {
    becomes("cost c {\na:1,b->a:2}", "cost c {\n  a: 1,\n  b -> a: 2,\n}\n");
}

#[test]
fn comments_stay_wherever_they_are() {
    becomes(
        "\n\n  # top \na -> { # open\n # own\n b: 0.5 # first\n , c: [0, # inside\n 1] # last\n # end\n} # after\n #or\n | b\n\n#tail",
        "# top\na -> {  # open\n  # own\n  b: 0.5,  # first\n  c: [0,   # inside\n    1],    # last\n  # end\n}  # after\n  #or\n  | b\n\n#tail\n",
    );
    becomes("states \"#a\", # one\n\n\n b", "states \"#a\",  # one\n  b\n");
}

#[test]
fn a_long_constraint_breaks_where_the_statement_goes_on() {
    let chain = format!("a -> {{ b: 1 }} where{}\n", " p(b) <= 1 and".repeat(20) + " p(b) >= 0");
    assert!(format(&chain).lines().all(|line| line.len() <= 100));
    invariants::check(chain.as_bytes());
}

#[test]
fn a_layout_that_would_read_as_other_statements_is_not_used() {
    // A line `2) -> {` would start a new rule.
    let text = format!("a(1, # x\n2) -> {{ {}: 1 }}\n", "b".repeat(100));
    becomes(&text, &text);
}

#[test]
fn line_ends_and_the_byte_order_mark_are_kept() {
    becomes("\u{feff}a->b # c\r\n\r\nb->a\n", "\u{feff}a -> b  # c\r\n\r\nb -> a\r\n");
    becomes(" \n\n", "");
}

#[test]
fn every_conformance_case_keeps_its_answers() {
    let answers = |text: &str| {
        let solved = run(&["solve", "-", "--format", "json"], text);
        let report: Value = serde_json::from_str(&solved.out).unwrap_or_default();
        let results = report["results"].as_array().into_iter().flatten();
        (solved.status, Vec::from_iter(results.map(|result| result["states"].clone())))
    };
    let mut changed = 0;
    for file in models("tests/editor/conformance") {
        let text = read(&file);
        invariants::check(text.as_bytes());
        let formatted = run(&["fmt", "-"], &text);
        if formatted.status == 0 && formatted.out != text {
            assert_eq!(answers(&formatted.out), answers(&text), "{}", file.display());
            changed += 1;
        }
    }
    assert!(changed > 20, "only {changed} cases put the formatter to work");
}

#[test]
fn files_are_rewritten_unless_they_have_syntax_errors_or_are_only_checked() {
    let folder = tempfile::tempdir().unwrap();
    let files = [("broken.imc", "a->{b 1}"), ("messy.imc", "a->b"), ("neat.imc", PUMP)];
    files.iter().for_each(|(name, text)| write(folder.path().join(name), text).unwrap());
    let contents = || files.map(|(name, _)| read(&folder.path().join(name)));

    let checked = run_in(folder.path(), &["fmt", "--check", "messy.imc", "neat.imc"], b"");
    assert_eq!((checked.status, &*checked.out), (1, "messy.imc is not formatted\n"));
    assert_eq!(contents(), files.map(|(_, text)| text));

    let formatted = run_in(folder.path(), &["fmt", "broken.imc", "absent.imc", "messy.imc", "neat.imc"], b"");
    assert_eq!(formatted.status, 1);
    assert!(formatted.err.contains("broken.imc:1:6") && formatted.err.contains("cannot read absent.imc"));
    assert_eq!(contents(), ["a->{b 1}", "a -> b\n", PUMP]);
    assert_eq!(run_in(folder.path(), &["fmt", "--check", "messy.imc", "neat.imc"], b"").status, 0);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_whole_and_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let real = folder.path().join("real.imc");
    write(&real, "a->b").unwrap();
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, folder.path().join("link.imc")).unwrap();
    let reader = std::fs::File::open(&real).unwrap();
    assert_eq!(run_in(folder.path(), &["fmt", "link.imc"], b"").status, 0);
    assert_eq!((read(&real), real.metadata().unwrap().permissions().mode() & 0o777), ("a -> b\n".into(), 0o640));
    assert_eq!(std::io::read_to_string(reader).unwrap(), "a->b");
}
