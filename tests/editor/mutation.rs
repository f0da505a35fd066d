//! Valid models, damaged at random.

use fastrand::Rng;

use crate::invariants;
use crate::support::{models, read};

const MUTANTS_PER_MODEL: usize = 25;
const SCRAPS: &str = "( ) [ ] { } , : ; . .. -> | = == - + * / ^ ± % \" ' “ − → 𝜆 \u{feff} \n \r \r\n \t #c\n \n#c\n // /* \
    0 1 -1 0.5 1e-400 rest if then else for in where and not do start cost query states const p( max( rates idm(2)";

#[test]
fn no_mutant_breaks_the_compiler_or_the_formatter() {
    let mut random = seeded();
    let texts: Vec<String> = models("tests/editor/conformance").iter().map(|file| read(file)).collect();
    // The cases that compile thousands of rows would only make this slow.
    let is_small = |text: &&String| imcc::Program::compile(text).is_ok_and(|it| it.model().transition_count() < 500);
    let valid: Vec<&String> = texts.iter().filter(is_small).collect();
    assert!(valid.len() > 50);
    for text in valid {
        let code: String = text.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
        for _ in 0..MUTANTS_PER_MODEL {
            let mutant = (0..random.usize(1..4)).fold(code.clone(), |text, _| mutate(&text, &mut random));
            check(&mutant);
        }
    }
}

/// Random damage seldom leaves a model valid, so this keeps only the changes of layout that do.
#[test]
fn comments_line_ends_and_long_names_anywhere_do_not_unsettle_the_formatter() {
    let model = "const start = 1/4 + 2 * -1/8 + [0, 0.1] - 0\nstates q(n: 0..2, m: 0..1), where, NAME\n\
        target t = { NAME, q(n, 0) if n > 1 and n < 3 }\nstart where, NAME\n\
        q(n, m) do go if n < 9 -> { q(i, m): start for i in 0..1, NAME: rest, } where p(NAME) >= 0.1 and p(NAME) <= 1 \
        | idm(2) { NAME: 1, where: 2 } | NAME\nwhere -> NAME | where\nNAME -> { NAME: 0.5 + 0.25 - 0.25, where: rest }\n\
        cost c { NAME -> where: 1, q(n, m) do go: n + m }\nquery min cost c to NAME, where within 1 + 2\n";
    let mut random = seeded();
    for _ in 0..60 {
        let mut text = model.replace("NAME", &"x".repeat(random.usize(1..70)));
        for _ in 0..random.usize(..25) {
            let gaps: Vec<_> = text.match_indices([' ', ',', ')', '}', '\n']).map(|(at, _)| at).collect();
            let mut changed = text.clone();
            changed.insert_str(gaps[random.usize(..gaps.len())], ["#c\n", "\n", "\n#c\n", "\n\n"][random.usize(..4)]);
            text = if imcc::Program::compile(&changed).is_ok() { changed } else { text };
        }
        assert!(imcc::Program::compile(&text).is_ok());
        check(&text);
    }
}

/// Seeded, so that a failure repeats. `IMCC_SEED` tries other mutants.
fn seeded() -> Rng {
    Rng::with_seed(std::env::var("IMCC_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

fn check(mutant: &str) {
    assert!(std::panic::catch_unwind(|| invariants::check(mutant.as_bytes())).is_ok(), "the mutant was {mutant:?}");
}

pub fn mutate(text: &str, random: &mut Rng) -> String {
    let mut pieces: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    let scraps: Vec<&str> = SCRAPS.split(' ').collect();
    pieces.push("");
    let (at, other) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
    match random.u8(..8) {
        0 => drop(pieces.remove(at)),
        1 => pieces.swap(at, other),
        2 => pieces.insert(at, pieces[other]),
        3 => pieces.truncate(at.max(other)),
        4 => pieces[at] = scraps[random.usize(..scraps.len())],
        5 => pieces.insert(at, [" # remark\n", "\n", "\n# remark\n"][other % 3]),
        _ => pieces.insert(at, scraps[random.usize(..scraps.len())]),
    }
    pieces.concat()
}
