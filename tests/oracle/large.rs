//! Models too large for brute force, which reach the sparse and iterative solvers. The fractions
//! of `exact` are the reference: they are checked by exact residuals, and by brute force on small models.

use std::fmt::Write;

use imcc::{Method, Program, Settings};

use crate::brute::Value;
use crate::generate::Generator;
use crate::replay::parts_sum_to_width;
use crate::{by, check, compile, question, read, seeds, solve};

pub fn exactly(program: &Program) -> [Vec<Value>; 2] {
    let answer = solve(program, &Settings { exact: true, ..Settings::default() });
    assert_eq!(answer.error, 0.0);
    [answer.lower, answer.upper].map(|side| (0..side.values.len()).map(|at| read(&side.text(at))).collect())
}

fn agree(text: &str, queries: &[&str]) {
    for query in queries {
        let program = compile(text, query);
        let truths = exactly(&program);
        crate::replay::replay(&program, &text[..text.len().min(3000)]);
        for settings in
            [by(Method::Auto), by(Method::PolicyIteration), Settings { precision: 1e-12, ..Settings::default() }]
        {
            check(&solve(&program, &settings), &truths, &settings, &text[..text.len().min(3000)]);
        }
    }
}

#[test]
fn random_sparse_games() {
    for seed in seeds(6).take(500) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (count, width) = (random.usize(30..70), [2, 3, 12][seed as usize % 3]);
        let mut text = format!(
            "states s(i: 0..{count})\ntarget goal = s(0)\nabsorbing s(0), s({count})\ncost fee {{ s(i) if i mod 7 == 3: [1, 2] }}\n"
        );
        for (state, action) in (1..count).flat_map(|state| ["a", "b"].map(|action| (state, action))) {
            let entry =
                |_| format!("s({}): [{}/{}, 1/{width}] if 0 < 1, ", random.usize(..=count), random.u8(..2), 2 * width);
            let entries: String = (0..width).map(entry).collect();
            writeln!(text, "s({state}) do {action} -> {{ {entries} s({}): rest if 0 < 1 }}", random.usize(1..count))
                .unwrap();
        }
        agree(
            &text,
            &[
                "min time to goal, s(i) if i > 28",
                "max probability of goal",
                "min probability of goal",
                "min cost fee to goal, s(i) if i > 28",
                "max cost fee",
                "max cost fee discount 0.9",
            ],
        );
    }
}

#[test]
fn grids_with_and_against_the_drift() {
    for (towards, away) in [("0.3 ± 0.01", "0.2 ± 0.01"), ("[0.01, 0.02]", "[0.4, 0.5]")] {
        let text = format!(
            "states s(x: 0..14, y: 0..14)
             target goal = s(0, 0)
             s(x, y) -> {{ s(max(x - 1, 0), y): {towards}, s(x, max(y - 1, 0)): {towards}, s(min(x + 1, 14), y): {away}, s(x, min(y + 1, 14)): {away} }}"
        );
        agree(&text, &["time to goal", "probability of goal avoiding s(2, 3)"]);
    }
}

/// Copies of a small game, wired to each other at random. Each copy of a state has that state's
/// value, so the small game is the oracle for a component of tens of thousands of states.
#[test]
fn many_copies_of_a_game_have_its_values() {
    const COUNT: usize = 6;
    for seed in seeds(3).take(40) {
        let model = |copies: usize| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut text = format!(
                "states s(i: 0..{COUNT}, k: 0..{copies} - 1)\ntarget goal = s(0, k)\nabsorbing goal, s({COUNT}, k)\n\
                 cost fee {{ s(i, k) if i mod 3 == 1: [1, 2] }}\n"
            );
            for (state, action) in (1..COUNT).flat_map(|state| ["a", "b"].map(|action| (state, action))) {
                let width = [2, 5, 30][seed as usize % 3];
                let mut to = |next: usize| {
                    let (factor, shift) = (random.usize(2..1000), random.usize(..1000));
                    format!("s({next}, ({factor} * k + {shift} + k * k mod 89) mod {copies})")
                };
                let entries: String = (1..=width)
                    .map(|at| {
                        format!("{}: [{}/{}, 1/{width}], ", to((state * at + at) % (COUNT + 1)), at % 2, 2 * width)
                    })
                    .collect();
                let last = to(if action == "a" { state % (COUNT - 1) + 1 } else { state - 1 });
                writeln!(text, "s({state}, k) do {action} -> {{ {entries}{last}: rest }}").unwrap();
            }
            text
        };
        let (small, copies) = (model(1), [9001, 2503, 307][seed as usize % 3]);
        let ends = format!("goal, s({COUNT}, k)");
        for query in
            [format!("min time to {ends}"), "max probability of goal".into(), format!("max cost fee to {ends}")]
        {
            let truths = exactly(&compile(&small, &query))
                .map(|truths| truths.into_iter().flat_map(|truth| std::iter::repeat_n(truth, copies)).collect());
            let (program, settings) = (compile(&model(copies), &query), Settings::default());
            let explanation = imcc::explain(&program, &program.queries()[0], &settings).unwrap();
            check(&explanation.answer, &truths, &settings, &small);
            assert!(parts_sum_to_width(&explanation, &small), "{query} has no width in {small}");
        }
    }
}

/// Large components leave their factors to the explanation; on a grid and on a line these differ.
#[test]
fn the_parts_of_a_width_sum_to_it_on_large_components() {
    for (last_x, last_y) in [(119, 119), (2999, 0)] {
        let text = format!(
            "states s(x: 0..{last_x}, y: 0..{last_y})
             target goal = s(0, 0)
             s(x, y) -> {{ s(max(x - 1, 0), y): 0.26 ± 0.01, s(x, max(y - 1, 0)): 0.26 ± 0.01, s(min(x + 1, {last_x}), y): 0.24 ± 0.005, s(x, min(y + 1, {last_y})): rest }}"
        );
        let program = compile(&text, "time to goal");
        let explanation = imcc::explain(&program, &program.queries()[0], &Settings::default()).unwrap();
        assert!(parts_sum_to_width(&explanation, &text));
    }
}

/// In the transposed chain, a hub's row has an entry for every state.
#[test]
fn the_parts_of_a_width_sum_to_it_around_a_hub() {
    let text = "states s(i: 0..45006), g
        s(0) -> { s(100 * j + 1): 1/400 for j in 0..399 }
        s(i) if i > 0 -> { s(0): 0.3 ± 0.05, s((i + 1) mod 45007): 0.3 ± 0.05, s((7 * i * i + 11) mod 45007): rest, g: [0.1, 0.2] if i mod 97 == 0 }";
    let program = compile(text, "time to g");
    let explanation = imcc::explain(&program, &program.queries()[0], &Settings::default()).unwrap();
    assert!(parts_sum_to_width(&explanation, text));
}

/// With few costs and several dozen states, a policy can have the value 0 or stall in a free loop.
#[test]
fn models_with_coarse_numbers_are_solved_in_doubles() {
    let (mut escalated, settings) = (Vec::new(), Settings { max_iterations: Some(60), ..Settings::default() });
    for seed in seeds(300) {
        let mut generator = Generator { random: fastrand::Rng::with_seed(seed), is_stiff: false };
        let sample = generator.model_of(8 + seed as usize % 30);
        let program = compile(&sample.text, &question(&mut generator, &sample).to_string());
        let answer = solve(&program, &settings);
        check(&answer, &exactly(&program), &settings, &format!("seed {seed}\n{}", sample.text));
        escalated.extend(
            [answer.lower, answer.upper].iter().any(|side| !side.arithmetic().ends_with("doubles")).then_some(seed),
        );
    }
    assert!(escalated.len() as u64 <= seeds(300).end / 100, "{escalated:?}");
}
