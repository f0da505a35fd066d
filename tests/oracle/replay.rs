//! Explanations are checked by using them: an extreme chain has its bound's values, and the parts of a width sum to it.

use imcc::{Bound, Explanation, Program, Settings};

use crate::generate::Generator;
use crate::large::exactly;
use crate::{check, compile, question, seeds, solve};

pub fn replay(program: &Program, context: &str) -> bool {
    let explanation = imcc::explain(program, &program.queries()[0], &Settings::default()).unwrap();
    let (truths, context) = (exactly(program), format!("{}\n{context}", program.queries()[0].text()));
    for (bound, truth) in [Bound::Lower, Bound::Upper].into_iter().zip(truths) {
        let text = explanation.chain(bound);
        let chain = Program::compile(&text).unwrap_or_else(|errors| panic!("{errors}\n{text}\n{context}"));
        assert!(chain.model().is_precise() && !chain.model().has_actions(), "{text}");
        let settings = Settings { states: Some(explanation.reported.clone()), precision: 4e-6, ..Settings::default() };
        let mut answer = solve(&chain, &settings);
        answer.error = settings.precision;
        check(&answer, &[truth.clone(), truth.clone()], &settings, &format!("{bound:?}\n{text}\n{context}"));
        let trap = explanation.trap(bound);
        assert_eq!(trap.is_some(), truth.contains(&crate::brute::Value::Infinite), "{context}");
        for trap in trap.iter() {
            let moves = |state: u32| explanation.distribution(bound, state).into_iter().map(|(next, _)| next);
            assert!(trap.path.windows(2).all(|pair| moves(pair[0]).any(|next| next == pair[1])), "{context}");
            assert!(
                trap.states
                    .iter()
                    .chain(trap.path.last())
                    .flat_map(|&state| moves(state))
                    .all(|next| trap.states.contains(&next)),
                "{context}"
            );
        }
    }
    parts_sum_to_width(&explanation, &context)
}

/// Checks that they do, and says whether there is a width.
pub fn parts_sum_to_width(explanation: &Explanation, context: &str) -> bool {
    let Some(width) = explanation.width() else { return false };
    let (sum, upper) = (
        width.shares.iter().map(|share| share.part.to_f64()).sum::<f64>(),
        explanation.answer.upper.values[width.from as usize].to_f64(),
    );
    assert!((sum - width.total.to_f64()).abs() <= 1e-5 * upper, "{} has parts of {sum} for {context}", width.total);
    true
}

#[test]
fn an_extreme_chain_gives_its_bound_back() {
    let mut widths = 0;
    for seed in seeds(400) {
        let mut generator = Generator { random: fastrand::Rng::with_seed(seed), is_stiff: seed % 4 == 0 };
        let sample = generator.model();
        let question = crate::brute::Question { horizon: None, ..question(&mut generator, &sample) };
        widths +=
            u64::from(replay(&compile(&sample.text, &question.to_string()), &format!("seed {seed}\n{}", sample.text)));
    }
    assert!(widths > seeds(400).end / 5);
}
