//! `--plot`: one panel per query, of the kind that suits its results.

mod axis;
mod charts;
mod heat;
mod svg;

use imcc::{Answer, Names, Rational, Wide};

use super::solve::Run;
use super::table::title;
use charts::Series;
use svg::Canvas;

/// More states than this are too many for a bar each.
const MOST_BARS: usize = 30;

pub fn draw(runs: &[Run]) -> String {
    let mut canvas = Canvas::default();
    for (index, (_, answers)) in runs[0].results.iter().enumerate() {
        let note = if runs.iter().flat_map(|run| &run.results[index].1).all(Answer::converged) {
            ""
        } else {
            "NOT CONVERGED: "
        };
        let title = format!("{note}{}", title(answers));
        if runs.iter().flat_map(|run| &run.results[index].1).all(|answer| answer.states.is_empty()) {
            canvas.panel(&title, 48.0, |_| ());
        } else if runs.len() > 1 || answers.len() > 1 {
            over_runs(&mut canvas, &title, runs, index);
        } else {
            over_states(&mut canvas, &title, &runs[0].names, &answers[0]);
        }
    }
    canvas.finish()
}

fn ends(answer: &Answer, at: usize) -> [Wide; 2] {
    [answer.lower.values[at], answer.upper.values[at]]
}

/// Bands over the horizon if there are several, or else over the first swept constant.
fn over_runs(canvas: &mut Canvas, title: &str, runs: &[Run], query: usize) {
    let is_curve = runs[0].results[query].1.len() > 1;
    let mut values: Vec<String> = runs.iter().filter(|_| !is_curve).map(|run| run.constants[0].1.clone()).collect();
    values.dedup();
    let number = |text: &str| Some(Rational::parse(text)?.to_f64()).filter(|number| number.is_finite());
    let names = if values.iter().all(|value| number(value).is_some()) { Vec::new() } else { values };
    let (mut series, mut places) = (Vec::<Series>::new(), std::collections::HashMap::new());
    for (run, answer) in runs.iter().flat_map(|run| run.results[query].1.iter().map(move |answer| (run, answer))) {
        let others: String =
            run.constants[usize::from(!is_curve)..].iter().map(|(name, value)| format!(", {name} = {value}")).collect();
        let along = match answer.horizon.filter(|_| is_curve) {
            Some(horizon) => horizon as f64,
            None => names
                .iter()
                .position(|name| *name == run.constants[0].1)
                .map_or(number(&run.constants[0].1).unwrap_or(0.0), |at| at as f64),
        };
        for (at, &state) in answer.states.iter().enumerate() {
            let place = *places.entry(run.names.of(state) + &others).or_insert_with_key(|name| {
                series.push(Series { name: name.clone(), points: Vec::new() });
                series.len() - 1
            });
            series[place].points.push((along, ends(answer, at)));
        }
    }
    series.iter_mut().for_each(|series| series.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    charts::bands(canvas, title, if is_curve { "steps" } else { &runs[0].constants[0].0 }, &names, &series);
}

/// A map or a band for each large family, and bars for the other states.
fn over_states(canvas: &mut Canvas, title: &str, names: &Names, answer: &Answer) {
    let (places, mut others): (Vec<usize>, _) = ((0..answer.states.len()).collect(), Vec::new());
    let (family, values) = (|at: usize| names.family(answer.states[at]), |at: usize| names.indices(answer.states[at]));
    for members in places.chunk_by(|&a, &b| family(a).0 == family(b).0) {
        match family(members[0]) {
            (_, indices) if indices.len() == 2 && members.len() > 12 => {
                let cells: Vec<_> =
                    members.iter().map(|&at| ([values(at)[0], values(at)[1]], ends(answer, at))).collect();
                heat::map(canvas, title, [indices[0], indices[1]], &cells);
            }
            (name, indices) if indices.len() == 1 && members.len() > 12 => {
                let points = members.iter().map(|&at| (values(at)[0] as f64, ends(answer, at))).collect();
                charts::bands(
                    canvas,
                    title,
                    indices[0],
                    &[],
                    &[Series { name: format!("{name}({})", indices[0]), points }],
                );
            }
            _ => others.extend_from_slice(members),
        }
    }
    if others.len() > MOST_BARS {
        let points = others.iter().map(|&at| (answer.states[at] as f64, ends(answer, at))).collect();
        charts::bands(
            canvas,
            title,
            "the state's number, in the order of declaration",
            &[],
            &[Series { name: "lower to upper".into(), points }],
        );
    } else if !others.is_empty() {
        charts::bars(
            canvas,
            title,
            &others.iter().map(|&at| (names.of(answer.states[at]), ends(answer, at))).collect::<Vec<_>>(),
            answer.error,
        );
    }
}
