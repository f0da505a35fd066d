//! Seeded property tests: every answer lies within its claimed error of an exact one.
//!
//! `IMCC_CASES=5000 cargo test --test oracle` tries more models than CI does.

mod algebra;
mod brute;
mod generate;
mod large;
mod replay;

use algebra::{Q, ratio};
use brute::{Measure, Problem, Question, Value};
use generate::{Generator, Sample};
use imcc::{Answer, Method, Options, Program, Rational, Settings, Source, Wide};
use num_traits::{One, Signed, Zero};

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("IMCC_CASES").map_or(usual, |cases| cases.parse().expect("IMCC_CASES is a number"))
}

fn compile(text: &str, query: &str) -> Program {
    let options = Options { queries: vec![query.into()], ..Options::default() };
    Program::compile_source(&Source::new("sample.imc", text), &options)
        .unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

fn solve(program: &Program, settings: &Settings) -> Answer {
    imcc::solve(program.model(), &program.queries()[0], settings).unwrap().remove(0)
}

fn read(text: &str) -> Value {
    match text {
        "inf" => Value::Infinite,
        _ => Value::Finite(Rational::parse(text).map_or(text.into(), |number| number.to_string()).parse().unwrap()),
    }
}

/// Checks the promises about one answer. `context` says how to repeat it.
fn check(answer: &Answer, truths: &[Vec<Value>; 2], settings: &Settings, context: &str) {
    let context = format!(
        "{} ({:?}, precision {}, exact {})\n{context}",
        answer.query, settings.method, settings.precision, settings.exact
    );
    assert!(answer.converged() && answer.error <= settings.precision, "the error is {} for {context}", answer.error);
    let Value::Finite(error) = read(&Wide::from(answer.error).to_string()) else { unreachable!() };
    for (side, truths) in [&answer.lower, &answer.upper].into_iter().zip(truths) {
        assert_eq!(side.values.len(), truths.len());
        for (at, truth) in truths.iter().enumerate() {
            let is_right = match (read(&side.text(at)), truth) {
                (Value::Finite(got), Value::Finite(truth))
                    if answer.query.contains("probability") && got.is_one() != truth.is_one() =>
                {
                    false
                }
                (Value::Finite(got), Value::Finite(truth)) => (got - truth).abs() <= &error * truth,
                (got, truth) => got == *truth,
            };
            assert!(is_right, "state {at} is {}, not {truth:?}, for {context}", side.text(at));
        }
    }
}

fn question(generator: &mut Generator, sample: &Sample) -> Question {
    let random = &mut generator.random;
    let measure = [Measure::Time, Measure::Probability, Measure::Cost, Measure::Cost][random.usize(..4)];
    Question {
        controller: [None, Some(false), Some(true)][random.usize(..3)],
        measure,
        has_target: measure != Measure::Cost || random.bool(),
        avoids_first: measure == Measure::Probability && random.bool(),
        horizon: (!sample.has_rates && random.u8(..6) == 0).then(|| random.usize(..7)),
        discount: (!sample.has_rates && measure == Measure::Cost && random.u8(..4) == 0).then(|| ratio(9, 10)),
    }
}

fn agree_with_brute_force(is_stiff: bool, usual: u64, all_settings: &[Settings]) {
    let mut tried = 0;
    for seed in seeds(usual) {
        let mut generator = Generator { random: fastrand::Rng::with_seed(seed), is_stiff };
        let sample = generator.model();
        for _ in 0..3 {
            let question = question(&mut generator, &sample);
            let problems = [false, true].map(|is_upper| Problem { sample: &sample, question: &question, is_upper });
            if problems[0].effort() <= 150 {
                let (program, truths) =
                    (compile(&sample.text, &question.to_string()), problems.map(|problem| problem.solve()));
                all_settings.iter().for_each(|settings| {
                    check(&solve(&program, settings), &truths, settings, &format!("seed {seed}\n{}", sample.text))
                });
                tried += 1;
            }
        }
    }
    assert!(tried > seeds(usual).end, "too few models were small enough");
}

fn by(method: Method) -> Settings {
    Settings { method, ..Settings::default() }
}

#[test]
fn every_method_agrees_with_brute_force() {
    let exact = Settings { exact: true, ..Settings::default() };
    agree_with_brute_force(
        false,
        300,
        &[by(Method::Auto), by(Method::PolicyIteration), by(Method::ValueIteration), exact],
    );
}

#[test]
fn stiff_models_are_within_their_claimed_error() {
    let (fine, exact) =
        (Settings { precision: 1e-15, ..Settings::default() }, Settings { exact: true, ..Settings::default() });
    agree_with_brute_force(true, 120, &[by(Method::Auto), by(Method::PolicyIteration), fine, exact]);
}

#[test]
fn a_solve_that_is_cut_short_still_tells_the_truth() {
    let mut bounded = 0;
    for seed in seeds(200) {
        let mut generator = Generator { random: fastrand::Rng::with_seed(seed), is_stiff: false };
        let sample = generator.model();
        let program = compile(&sample.text, &question(&mut generator, &sample).to_string());
        let truths = large::exactly(&program);
        for (method, most) in [(Method::PolicyIteration, 0), (Method::ValueIteration, 12)] {
            let mut answer = solve(&program, &Settings { max_iterations: Some(most), ..by(method) });
            if answer.stop.take().is_some() && answer.error < 1.0 {
                check(&answer, &truths, &Settings { precision: answer.error, ..by(method) }, &sample.text);
                bounded += 1;
            }
        }
    }
    assert!(bounded > 10);
}

#[test]
fn quantiles_agree_with_counting_steps() {
    for seed in seeds(150) {
        let mut generator = Generator { random: fastrand::Rng::with_seed(seed), is_stiff: false };
        let (sample, controller) = (generator.model(), [None, Some(false), Some(true)][generator.random.usize(..3)]);
        let question = Question {
            controller: controller.map(|late| !late),
            measure: Measure::Probability,
            has_target: true,
            avoids_first: false,
            horizon: None,
            discount: None,
        };
        let problems = [true, false].map(|is_upper| Problem { sample: &sample, question: &question, is_upper });
        if sample.has_rates || problems[0].effort() > 150 {
            continue;
        }
        // A level that equals a limit is the hard case.
        let limits = problems.each_ref().map(Problem::solve);
        let inner = limits
            .iter()
            .flatten()
            .filter_map(|limit| if let Value::Finite(limit) = limit { Some(limit.clone()) } else { None });
        let level: Q = inner.rev().find(|limit| !limit.is_zero() && !limit.is_one()).unwrap_or(ratio(1, 2));
        let truths = [0, 1].map(|side| {
            let quantile = |(state, limit): (usize, &Value)| {
                let patience = [0, 40, 100_000][(limit.cmp(&Value::Finite(level.clone())) as i8 + 1) as usize];
                problems[side]
                    .steps()
                    .take(patience)
                    .position(|values| values[state] >= level)
                    .map_or(Value::Infinite, |steps| Value::Finite(ratio(steps as i64, 1)))
            };
            limits[side].iter().enumerate().map(quantile).collect()
        });
        let query = format!(
            "{}quantile {level} of time to goal",
            controller.map_or("", |late| if late { "max " } else { "min " })
        );
        check(
            &solve(&compile(&sample.text, &query), &Settings::default()),
            &truths,
            &Settings::default(),
            &sample.text,
        );
    }
}
