//! Bars from the lower to the upper value, and bands between them over a horizon, a sweep or an index.

use imcc::Wide;

use super::axis::Axis;
use super::svg::{COLOURS, Canvas, FAINT, INK, WIDTH, clip};

/// A band is drawn with at most this many points, each covering its neighbours.
const MOST_POINTS: usize = 600;

pub struct Series {
    pub name: String,
    /// The place along the horizontal axis, and the lower and upper value there.
    pub points: Vec<(f64, [Wide; 2])>,
}

pub fn bars(canvas: &mut Canvas, title: &str, rows: &[(String, [Wide; 2])], error: f64) {
    let axis = Axis::fit(rows.iter().flat_map(|(_, ends)| *ends), true, 1e3).rounded();
    let left = 36.0 + 7.0 * rows.iter().map(|(name, _)| name.chars().count().min(32)).max().unwrap_or(0) as f64;
    let (x, bottom) = (|place: f64| left + place * (WIDTH - 170.0 - left), 48.0 + 24.0 * rows.len() as f64);
    canvas.panel(title, bottom + 36.0, |canvas| {
        for (place, label) in axis.ticks() {
            canvas.line(&[[x(place), 44.0], [x(place), bottom]], FAINT, 1.0);
            canvas.text([x(place), bottom + 16.0], "middle", &label);
        }
        for (index, (name, ends)) in rows.iter().enumerate() {
            let points = ends.map(|end| [x(axis.place(end)), 58.0 + 24.0 * index as f64]);
            let [lower, upper] =
                ends.map(|end| if end.is_infinite() { "∞".into() } else { end.to_proven(error.max(1e-4), 1e-4, true) });
            canvas.text([left - 12.0, points[0][1] + 4.0], "end", &clip(name, 32));
            canvas.line(&points, COLOURS[0], 4.0);
            points
                .iter()
                .zip(ends)
                .for_each(|(&point, end)| canvas.dot(point, COLOURS[usize::from(end.is_infinite())]));
            canvas.text(
                [WIDTH - 155.0, points[0][1] + 4.0],
                "start",
                &if lower == upper { lower } else { format!("{lower} to {upper}") },
            );
        }
    });
}

/// Draws the first few series. `names` stand for the places 0, 1, 2 … if these are no numbers.
pub fn bands(canvas: &mut Canvas, title: &str, along: &str, names: &[String], all: &[Series]) {
    let series = &all[..all.len().min(COLOURS.len())];
    let points = series.iter().flat_map(|series| &series.points);
    let is_sparse = series[0].points.len() < 30 && series[0].points[0].0 > 0.0;
    let across =
        Axis::fit(points.clone().map(|(at, _)| Wide::from(*at)), false, if is_sparse { 30.0 } else { f64::INFINITY });
    let up = Axis::fit(points.flat_map(|(_, ends)| *ends), true, 1e3).rounded();
    let (x, y) = (|place: f64| 84.0 + place * (WIDTH - 124.0), |place: f64| 350.0 - place * 300.0);
    let legend = series.len().div_ceil(3) + usize::from(all.len() > series.len());
    canvas.panel(title, 404.0 + 20.0 * legend as f64, |canvas| {
        for (place, label) in up.ticks() {
            canvas.line(&[[x(0.0), y(place)], [x(1.0), y(place)]], FAINT, 1.0);
            canvas.text([x(0.0) - 8.0, y(place) + 4.0], "end", &label);
        }
        let named = names
            .iter()
            .enumerate()
            .step_by(names.len().div_ceil(6).max(1))
            .map(|(at, name)| (across.place((at as f64).into()), clip(name, 14)));
        for (place, label) in if names.is_empty() { across.ticks() } else { named.collect() } {
            canvas.line(&[[x(place), y(0.0)], [x(place), y(0.0) + 5.0]], INK, 1.0);
            canvas.text([x(place), y(0.0) + 19.0], "middle", &label);
        }
        canvas.line(&[[x(0.0), y(0.0)], [x(1.0), y(0.0)]], INK, 1.0);
        canvas.text([x(0.5), y(0.0) + 38.0], "middle", along);
        for (index, (series, colour)) in series.iter().zip(COLOURS).enumerate() {
            let groups = series.points.chunks(series.points.len().div_ceil(MOST_POINTS));
            let edge = |end: usize, outer: fn(f64, f64) -> f64| -> Vec<[f64; 2]> {
                let height = |group: &[(f64, [Wide; 2])]| {
                    group.iter().map(|(_, ends)| up.place(ends[end])).reduce(outer).unwrap_or(0.0)
                };
                groups
                    .clone()
                    .map(|group| [x(across.place(group[group.len() / 2].0.into())), y(height(group))])
                    .collect()
            };
            let edges = [edge(0, f64::min), edge(1, f64::max)];
            canvas.area(&edges[0].iter().chain(edges[1].iter().rev()).copied().collect::<Vec<_>>(), colour);
            edges.iter().for_each(|edge| canvas.line(edge, colour, 1.8));
            edges.iter().flatten().filter(|_| series.points.len() <= 24).for_each(|&point| canvas.dot(point, colour));
            let corner = [84.0 + 215.0 * (index % 3) as f64, 398.0 + 20.0 * (index / 3) as f64];
            canvas.rectangle(corner, [12.0; 2], colour);
            canvas.text(
                [corner[0] + 18.0, corner[1] + 10.5],
                "start",
                &clip(&series.name, if all.len() == 1 { 80 } else { 28 }),
            );
        }
        if all.len() > series.len() {
            canvas.text(
                [84.0, 448.5],
                "start",
                &format!("{} more are not drawn; choose states with --from", all.len() - series.len()),
            );
        }
    });
}
