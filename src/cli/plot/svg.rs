//! The few SVG elements that plots need.

use std::fmt::Write;

pub const WIDTH: f64 = 760.0;
pub const INK: &str = "#24292f";
pub const FAINT: &str = "#e3e6ea";
/// Colours that people with any colour vision can tell apart (Okabe and Ito).
pub const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/// Panels, one below the other.
#[derive(Default)]
pub struct Canvas {
    body: String,
    height: f64,
}

pub fn escape(text: &str) -> String {
    let legal = imcc::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// `text`, cut to at most `most` characters.
pub fn clip(text: &str, most: usize) -> String {
    if text.chars().count() <= most { text.into() } else { text.chars().take(most - 1).chain(['…']).collect() }
}

impl Canvas {
    /// Adds a panel with a title; `draw` works in the panel's own coordinates.
    pub fn panel(&mut self, title: &str, height: f64, draw: impl FnOnce(&mut Self)) {
        let _ = writeln!(self.body, "<g transform=\"translate(0 {})\">", self.height);
        let _ = writeln!(
            self.body,
            "<text x=\"20\" y=\"28\" font-size=\"16\" font-weight=\"bold\">{}</text>",
            escape(&clip(title, 78))
        );
        draw(self);
        self.body += "</g>\n";
        self.height += height;
    }

    pub fn text(&mut self, [x, y]: [f64; 2], anchor: &str, text: &str) {
        let _ = writeln!(self.body, "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>", escape(text));
    }

    pub fn rectangle(&mut self, [x, y]: [f64; 2], [width, height]: [f64; 2], fill: &str) {
        let _ = writeln!(
            self.body,
            "<rect x=\"{x:.2}\" y=\"{y:.2}\" width=\"{width:.2}\" height=\"{height:.2}\" fill=\"{fill}\" shape-rendering=\"crispEdges\"/>"
        );
    }

    pub fn line(&mut self, points: &[[f64; 2]], colour: &str, width: f64) {
        let _ = writeln!(
            self.body,
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"/>",
            list(points)
        );
    }

    pub fn area(&mut self, points: &[[f64; 2]], colour: &str) {
        let _ = writeln!(self.body, "<polygon points=\"{}\" fill=\"{colour}\" fill-opacity=\"0.22\"/>", list(points));
    }

    pub fn dot(&mut self, [x, y]: [f64; 2], colour: &str) {
        let _ = writeln!(self.body, "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3\" fill=\"{colour}\"/>");
    }

    pub fn finish(self) -> String {
        let (body, height) = (self.body, self.height);
        let head = format!(
            "width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" font-family=\"sans-serif\" font-size=\"12\" fill=\"{INK}\""
        );
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {head}>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
        )
    }
}

fn list(points: &[[f64; 2]]) -> String {
    points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}
