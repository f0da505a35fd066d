//! Valid models, damaged at random.

use fastrand::Rng;

use crate::invariants;
use crate::support::{models, read};

const MUTANTS_PER_MODEL: usize = 25;
const SCRAPS: &str = "( ) [ ] { } , : ; . .. -> | = == - + * / ^ ± % \" ' “ − → 𝜆 \u{feff} \n \r \r\n \t #c\n \n#c\n // /* \
    0 1 -1 0.5 1e-400 rest if then else for in where and not do start cost query states const p( max( rates idm(2)";

/// Seeded, so that a failure repeats. `IMCC_SEED` tries other mutants.
#[test]
fn no_mutant_breaks_the_compiler_or_the_formatter() {
    let mut random = Rng::with_seed(std::env::var("IMCC_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let texts: Vec<String> = models("tests/editor/conformance").iter().map(|file| read(file)).collect();
    // The cases that compile thousands of rows would only make this slow.
    let is_small = |text: &&String| imcc::Program::compile(text).is_ok_and(|it| it.model().transition_count() < 500);
    let valid: Vec<&String> = texts.iter().filter(is_small).collect();
    assert!(valid.len() > 50);
    for text in valid {
        let code: String = text.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
        for _ in 0..MUTANTS_PER_MODEL {
            let mutant = (0..random.usize(1..4)).fold(code.clone(), |text, _| mutate(&text, &mut random));
            let outcome = std::panic::catch_unwind(|| invariants::check(mutant.as_bytes()));
            assert!(outcome.is_ok(), "the mutant was {mutant:?}");
        }
    }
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
