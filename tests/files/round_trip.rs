//! Random models keep their answers on a tour through every format.

use std::fmt::Write;

use fastrand::Rng;
use imcc::formats::{export, load};
use imcc::{Code, Options, Program, Settings};

use crate::support::Folder;

fn row(random: &mut Rng, states: usize, has_intervals: bool) -> String {
    let mut successors: Vec<usize> = (0..states).collect();
    random.shuffle(&mut successors);
    let weights: Vec<u32> = (0..random.usize(1..=states.min(4))).map(|_| random.u32(1..9)).collect();
    let total: u32 = weights.iter().sum();
    let is_ball = has_intervals && weights.len() <= 3 && random.u8(..5) == 0;
    let mut entry = |(weight, next): (&u32, usize)| match has_intervals && !is_ball {
        true => {
            let (lower, upper) = (random.u32(0..=*weight), random.u32(*weight..=total));
            format!("x({next}): [{lower}/{total}, {upper}/{total}]")
        }
        false => format!("x({next}): {weight}/{total}"),
    };
    let entries: Vec<String> = weights.iter().zip(successors).map(&mut entry).collect();
    format!("{}{{ {} }}", if is_ball { "total_variation(1/7) " } else { "" }, entries.join(", "))
}

fn model(random: &mut Rng) -> String {
    let (states, has_intervals, most_actions) = (random.usize(2..7), random.bool(), random.usize(1..4));
    let mut text = format!("states x(n: 0..{})\ntarget \"the end\" = x(0)\ntarget bad = x(1)\n", states - 1);
    let mut costs = String::new();
    for state in 0..states {
        for action in 0..random.usize(1..=most_actions) {
            let (head, row) = (format!("x({state}) do a{action}"), row(random, states, has_intervals));
            writeln!(text, "{head} -> {row}").unwrap();
            write!(costs, "{head}: {}/3, ", random.u8(..4)).unwrap();
            if let Some(next) = row.find("x(").filter(|_| random.u8(..8) == 0) {
                write!(costs, "{head} -> {}: 2.5, ", &row[next..next + 4]).unwrap();
            }
        }
    }
    text + &format!("cost Euros {{ {costs} }}\ncost hours {{ x(n): n }}")
}

fn answers(program: &Program) -> Vec<f64> {
    let queries = [
        "min time to \"the end\" within 9",
        "max probability of \"the end\" avoiding bad within 6",
        "min cost Euros discount 0.9",
        "max cost hours to \"the end\" within 5",
    ];
    let answer = |text: &str| {
        let answer =
            imcc::solve(program.model(), &program.query(text).unwrap(), &Settings::default()).unwrap().remove(0);
        let values = answer.lower.values.iter().chain(&answer.upper.values);
        values.map(|value| value.to_digits(12).parse::<f64>().unwrap()).collect::<Vec<_>>()
    };
    queries.into_iter().flat_map(answer).collect()
}

#[test]
fn random_models_keep_their_answers() {
    let mut tours = 0;
    for seed in 0..80 {
        let (folder, mut random) = (Folder::new(), Rng::with_seed(seed));
        let text = model(&mut random);
        let mut program = Program::compile(&text).unwrap();
        let expected = answers(&program);
        let mut names = ["m.drn", "m.tra", "m.umb", "m.imc", "m.drn.gz"];
        random.shuffle(&mut names);
        for name in names {
            if let Err(refusal) = export(&program, &folder.path(name)) {
                assert!(name.contains("drn") && refusal.0[0].code == Code::Export && text.contains("2.5"), "{refusal}");
                continue;
            }
            program = load(&folder.path(name), &Options::default()).unwrap();
            let found = answers(&program);
            assert_eq!(found.len(), expected.len());
            for (found, expected) in found.iter().zip(&expected) {
                assert!(
                    (found - expected).abs() <= 3e-6 * expected + 1e-12,
                    "{name}: {found} for {expected} in\n{text}"
                );
            }
            tours += 1;
        }
    }
    assert!(tours > 300);
}

#[test]
fn a_file_of_many_pieces_is_read_whole() {
    let text = "states x(n: 0..20000)\nstart x(20000)\ntarget end = x(0)\ncost c { x(n): n mod 3 }
                x(n) do slow if n > 0 -> { x(n - 1): [0.25, 0.5], x(n): rest }\nx(n) do fast if n > 0 -> x(n - 1)";
    let folder = Folder::with("m.imc", text);
    for name in ["m.drn", "m.tra", "m.umb"] {
        folder.run(&format!("export m.imc -o {name}"));
        let program = load(&folder.path(name), &Options::default()).unwrap();
        let query = program.query("max cost c to end").unwrap();
        let answer = &imcc::solve(program.model(), &query, &Settings::default()).unwrap()[0];
        assert_eq!(
            [&answer.lower, &answer.upper].map(|side| side.values.last().unwrap().to_digits(5)),
            ["40002", "80004"]
        );
    }
    folder.write("m.drn", folder.read("m.drn").replace("state 19000 ", "state 19001 "));
    folder.refuses("check m.drn", &["expected state 19000"]);
}
