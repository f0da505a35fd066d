//! Both bounds over a family of two indices, as colours on one scale.

use imcc::Wide;

use super::axis::Axis;
use super::svg::{Canvas, INK};

const SIDE: f64 = 260.0;
/// A larger family is drawn in blocks, each with the outermost value in it.
const MOST_CELLS: i64 = 130;
const SHADES: f64 = 64.0;
const INFINITE: &str = "#d7263d";

/// From dark blue through green to yellow, steadily brighter.
fn colour(place: f64) -> String {
    const STOPS: [[f64; 3]; 4] = [[38.0, 24.0, 95.0], [32.0, 110.0, 160.0], [70.0, 185.0, 125.0], [250.0, 232.0, 80.0]];
    let scaled = (place.clamp(0.0, 1.0) * SHADES).round() / SHADES * 3.0;
    let (first, share) = ((scaled as usize).min(2), scaled - (scaled as usize).min(2) as f64);
    let [red, green, blue] =
        [0, 1, 2].map(|part| (STOPS[first][part] * (1.0 - share) + STOPS[first + 1][part] * share) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub fn map(canvas: &mut Canvas, title: &str, indices: [&str; 2], cells: &[([i64; 2], [Wide; 2])]) {
    let scale = Axis::fit(cells.iter().flat_map(|(_, ends)| *ends), false, 1e3);
    let shade = |value: Wide| if value.is_infinite() { INFINITE.into() } else { colour(scale.place(value)) };
    let ranges = [0, 1]
        .map(|index| cells.iter().fold([i64::MAX, i64::MIN], |[a, b], (at, _)| [a.min(at[index]), b.max(at[index])]));
    let lengths = ranges.map(|[first, last]| last as f64 - first as f64 + 1.0);
    let counts = lengths.map(|length| length.min(MOST_CELLS as f64) as usize);
    let share = |index: usize, value: i64| (value as f64 - ranges[index][0] as f64 + 0.5) / lengths[index];
    canvas.panel(title, SIDE + 116.0, |canvas| {
        for (end, name) in ["lower", "upper"].into_iter().enumerate() {
            let (left, top) = (66.0 + 305.0 * end as f64, 64.0);
            let mut blocks: Vec<Option<Wide>> = vec![None; counts[0] * counts[1]];
            for (at, ends) in cells {
                let [column, row] = [0, 1]
                    .map(|index| ((share(index, at[index]) * counts[index] as f64) as usize).min(counts[index] - 1));
                let block = &mut blocks[row * counts[0] + column];
                *block = block.filter(|&old| (old > ends[end]) == (end == 1)).or(Some(ends[end]));
            }
            let [width, height] = counts.map(|count| SIDE / count as f64);
            for (row, blocks) in blocks.chunks(counts[0]).enumerate() {
                let (shades, mut column): (Vec<Option<String>>, _) =
                    (blocks.iter().map(|block| block.map(shade)).collect(), 0.0);
                for run in shades.chunk_by(|a, b| a == b) {
                    let corner = [left + column * width, top + SIDE - (row + 1) as f64 * height];
                    run[0].iter().for_each(|fill| canvas.rectangle(corner, [run.len() as f64 * width, height], fill));
                    column += run.len() as f64;
                }
            }
            canvas.text([left + SIDE / 2.0, top - 8.0], "middle", name);
            canvas.text([left + SIDE / 2.0, top + SIDE + 34.0], "middle", indices[0]);
            for [x, y] in [0, 1]
                .map(|end| ranges.map(|range| range[end]))
                .into_iter()
                .chain([ranges.map(|[first, last]| first.midpoint(last))])
            {
                canvas.text([left + SIDE * share(0, x), top + SIDE + 16.0], "middle", &x.to_string());
                canvas.text([left - 6.0, top + SIDE * (1.0 - share(1, y)) + 4.0], "end", &y.to_string());
            }
        }
        canvas.text([60.0, 50.0], "end", &super::svg::clip(indices[1], 8));
        for step in 0..SHADES as usize {
            let place = (step as f64 + 0.5) / SHADES;
            let fill = if scale.has_infinity && place > 0.94 { INFINITE.into() } else { colour(place) };
            canvas.rectangle([652.0, 64.0 + SIDE * (1.0 - (step + 1) as f64 / SHADES)], [16.0, SIDE / SHADES], &fill);
        }
        for (place, label) in scale.ticks() {
            canvas.line(&[[668.0, 64.0 + SIDE * (1.0 - place)], [672.0, 64.0 + SIDE * (1.0 - place)]], INK, 1.0);
            canvas.text([676.0, 68.0 + SIDE * (1.0 - place)], "start", &label);
        }
    });
}
