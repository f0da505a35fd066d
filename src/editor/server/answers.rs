//! Each query's answer, as an inlay hint at the end of its statement.

use std::time::Duration;

use serde_json::{Value, json};

use super::analysis::Analysis;
use super::document::Document;
use super::requests::{Params, Refusal, Reply};
use crate::diagnostic::{Span, counted, printable};
use crate::model::{Model, Query};

use crate::solve::{Answer, Settings, solve};

/// A pause in typing after which solving is worth starting.
const PAUSE: Duration = Duration::from_millis(100);
/// An editor is no place for more transitions than this, or for more than this share of the usual work.
const MOST_TRANSITIONS: usize = 5_000_000;
const BUDGET: f64 = 0.05;
/// Enough for the digits that are shown.
const PRECISION: f64 = 1e-7;

/// The most states in a hint, and in its tooltip.
const IN_LABEL: usize = 3;
const IN_TOOLTIP: usize = 20;

/// The reply waits for the solver; an edit cancels both.
pub fn inlay_hints(document: &Document, params: &Params) -> Reply {
    let analysis = document.analysis(Duration::MAX).ok_or_else(Refusal::outdated)?;
    let hints = document.answers.get_or_init(|| hints(document, &analysis));
    if document.is_retired() {
        return Err(Refusal::outdated());
    }
    let asked = params.span.start..=params.span.end;
    Ok(hints.iter().filter(|(place, _)| asked.contains(place)).map(|(_, hint)| hint.clone()).collect())
}

fn hints(document: &Document, Analysis { program, diagnostics }: &Analysis) -> Vec<(usize, Value)> {
    if diagnostics.has_errors() {
        return Vec::new();
    }
    std::thread::sleep(PAUSE);
    let is_implied = program.query_spans.is_empty();
    let spans = if is_implied { &program.target_spans } else { &program.query_spans };
    let hint = |(query, span): (&Query, &Span)| {
        let statement = is_implied.then(|| document.index().statement_from(span.start)).flatten();
        let place = statement.map_or(span.end, |piece| piece.span.end);
        let (label, tooltip) = answer(program.model(), query, is_implied, document);
        let (label, tooltip) = (printable(&label), printable(&tooltip));
        (
            place,
            json!({ "position": document.position(place), "label": label, "tooltip": tooltip, "paddingLeft": true }),
        )
    };
    program.queries().iter().zip(spans).take_while(|_| !document.is_retired()).map(hint).collect()
}

/// The label and the tooltip. A query that `is_implied` by a target is not there to be read.
fn answer(model: &Model, query: &Query, is_implied: bool, document: &Document) -> (String, String) {
    let give_up = |label: &str, reason: String| (format!("{label}; run `imcc solve`"), reason);
    if model.transition_count() > MOST_TRANSITIONS {
        return give_up(
            "too large to solve here",
            format!("The model has {}.", counted(model.transition_count(), "transition")),
        );
    }
    let states = reported(model, query);
    let settings = Settings {
        precision: PRECISION,
        budget: BUDGET,
        states: Some(states.iter().take(IN_TOOLTIP).copied().collect()),
        monitor: document.monitor.clone(),
        ..Settings::default()
    };
    // Of a curve, only the end is shown.
    let mut last = query.clone();
    if let Some((horizons, _)) = &mut last.horizons {
        *horizons = *horizons.end()..=*horizons.end();
    }
    let answer = match solve(model, &last, &settings).map(|mut answers| answers.pop()) {
        Ok(Some(answer @ Answer { stop: None, .. })) => answer,
        Ok(unfinished) => {
            let stop = unfinished.and_then(|answer| answer.stop).map(|stop| format!("Solving stopped: {stop}."));
            return give_up("not solved here", stop.unwrap_or_default());
        }
        Err(errors) => return give_up("not solved here", errors.0.into_iter().map(|error| error.message).collect()),
    };
    let line = |(at, &state): (usize, &u32)| {
        let [lower, upper] = [&answer.lower, &answer.upper]
            .map(|side| side.values[at].to_proven(answer.error, 1e-6, query.is_probability()));
        let value = if lower == upper { lower } else { format!("[{lower}, {upper}]") };
        format!("{}: {value}", model.states.written(state))
    };
    let lines: Vec<String> = answer.states.iter().enumerate().map(line).collect();
    let list = |most: usize, separator: &str| {
        let more = (states.len() > most).then(|| "…".to_string());
        Vec::from_iter(lines.iter().take(most).cloned().chain(more)).join(separator)
    };
    let title = answer.horizon.map_or_else(|| query.text().into(), |horizon| query.text_within(horizon));
    let lead = match answer.horizon.filter(|_| query.is_curve()) {
        Some(horizon) => format!("within {horizon}, "),
        None if is_implied => "time from ".into(),
        None => String::new(),
    };
    (format!("⇒ {lead}{}", list(IN_LABEL, ", ")), format!("{title}\n{}", list(IN_TOOLTIP, "\n")))
}

/// The start states; or else those at which the query does not stop, since the others are no news.
fn reported(model: &Model, query: &Query) -> Vec<u32> {
    if let Some(start) = &model.start {
        return start.to_vec();
    }
    let (stops, all) = (model.mask(&Vec::from_iter(query.stops())), 0..model.state_count() as u32);
    let going_on: Vec<u32> = all.clone().filter(|&state| !stops[state as usize]).collect();
    if going_on.is_empty() { all.collect() } else { going_on }
}
