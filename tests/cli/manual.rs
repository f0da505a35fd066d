//! Every example, and every model and command in the manual.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Output, imcc};

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// The fenced blocks in one language, each with its page. The reference of diagnostics has its own test.
fn blocks(language: &str) -> Vec<(PathBuf, String)> {
    let pages =
        files("docs", "md").into_iter().filter(|page| !page.ends_with("diagnostics.md")).chain(["README.md".into()]);
    let of_page = |page: PathBuf| {
        let text = fs::read_to_string(&page).unwrap();
        let fenced =
            text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
        fenced.map(|block| (page.clone(), block.to_string())).collect::<Vec<_>>()
    };
    pages.flat_map(of_page).collect()
}

#[test]
fn every_example_is_solved_and_formatted() {
    for path in files("examples", "imc") {
        let path = path.to_str().unwrap();
        let Output { status, err, .. } = imcc(&["solve", path], "");
        assert_eq!((status, err.as_str(), imcc(&["fmt", "--check", path], "").status), (0, "", 0), "{path}");
    }
}

#[test]
fn every_model_in_the_manual_is_valid() {
    for (page, model) in blocks("imc") {
        let program = imcc::Program::compile(&model).unwrap_or_else(|errors| panic!("{}: {errors}", page.display()));
        for query in program.queries() {
            assert!(imcc::solve(program.model(), query, &imcc::Settings::default()).unwrap()[0].converged());
        }
    }
}

/// Whether the lines are as shown; `…` stands for any lines, and the last digits of a proof may vary by machine.
fn matches(shown: &[&str], lines: &[&str]) -> bool {
    const PROOF: &str = "proven to a relative error of";
    match (shown, lines) {
        (["…", rest @ ..], _) => (0..=lines.len()).any(|skipped| matches(rest, &lines[skipped..])),
        ([first, rest @ ..], [line, more @ ..]) => {
            (first.trim_end() == line.trim_end() || first.starts_with(PROOF) && line.starts_with(PROOF))
                && matches(rest, more)
        }
        _ => shown.is_empty() && lines.iter().all(|line| line.is_empty()),
    }
}

#[cfg(unix)]
#[test]
fn every_command_in_the_manual_prints_what_it_shows() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(fs::canonicalize("examples").unwrap(), folder.path().join("examples")).unwrap();
    let path = format!(
        "{}:{}",
        Path::new(env!("CARGO_BIN_EXE_imcc")).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    for (page, block) in blocks("console") {
        for session in format!("\n{block}").split("\n$ ").skip(1) {
            let (command, shown) = session.split_once('\n').unwrap_or((session, ""));
            let done = std::process::Command::new("sh")
                .args(["-c", command])
                .env("PATH", &path)
                .current_dir(&folder)
                .output()
                .unwrap();
            let printed = String::from_utf8(if done.stdout.is_empty() { done.stderr } else { done.stdout }).unwrap();
            assert!(
                matches(&shown.lines().collect::<Vec<_>>(), &printed.lines().collect::<Vec<_>>()),
                "{}: `{command}` printed\n{printed}",
                page.display()
            );
        }
    }
}

#[test]
fn every_link_in_the_manual_leads_to_a_file() {
    for page in files("docs", "md").into_iter().chain(["README.md".into()]) {
        let text = fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.is_empty() && !link.contains(':'))
        {
            assert!(page.with_file_name(link).exists(), "{} links to {link}", page.display());
        }
    }
}
