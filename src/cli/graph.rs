//! `imcc graph`.

use std::fmt::Write as _;
use std::io::Write;
use std::path::PathBuf;

use imcc::{Code, Diagnostic, Model, Rational, Reachability, Wide, counted, printable};
use layout::backends::svg::SVGWriter;
use layout::core::base::Orientation;
use layout::core::color::Color;
use layout::core::style::StyleAttr;
use layout::std_shapes::render::get_shape_size;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::input::Input;
use super::{Outcome, terminal};

/// Nobody can read a drawing of more than this.
const MOST_STATES: usize = 60;
const MOST_TRANSITIONS: usize = 240;

/// Draw the model: targets are green, and states that can keep a chain from every target are red
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Write a .svg or .dot file [default: DOT on standard output]
    #[arg(short, long, value_name = "FILE", value_parser = |text: &str| super::input::with_extension(text, &["svg", "dot"]))]
    output: Option<PathBuf>,
}

#[derive(Default)]
struct Drawing {
    /// A label and a colour; a node without a colour is one of a state's several rows.
    nodes: Vec<(String, Option<&'static str>)>,
    edges: Vec<(usize, usize, String)>,
}

impl Arguments {
    pub fn run(self, out: &mut dyn Write) -> Outcome {
        let program = self.input.load(&[])?;
        let model = program.model();
        terminal::report(program.warnings());
        if model.state_count() > MOST_STATES || model.transition_count() > MOST_TRANSITIONS {
            let size = format!(
                "{} and {}",
                counted(model.state_count(), "state"),
                counted(model.transition_count(), "transition")
            );
            let error = Diagnostic::general(
                Code::Limit,
                format!(
                    "{size} are past the limit of {MOST_STATES} and {MOST_TRANSITIONS} for a drawing that can be read"
                ),
            );
            return Err(error
                .help("draw a small instance with `--const`, or see the values with `solve --plot`")
                .into());
        }
        let drawing = Drawing::of(model);
        let Some(path) = self.output else { return Ok(out.write_all(drawing.dot().as_bytes())?) };
        let text = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            drawing.svg()
        } else {
            drawing.dot()
        };
        Ok(imcc::formats::save(&path, text.as_bytes())?)
    }
}

/// The number in a few digits, but never 1 unless it is.
fn short(number: &Rational) -> String {
    let rounded = |number: &Rational| Wide::from(number).to_digits(3);
    match rounded(number) {
        text if text == "1" && *number < Rational::ONE => format!("1 - {}", rounded(&(&Rational::ONE - number))),
        text => text,
    }
}

impl Drawing {
    fn of(model: &Model) -> Self {
        let (verdicts, mut drawing) = (Reachability::of(model), Self::default());
        for state in 0..model.state_count() as u32 {
            let targets: Vec<&str> =
                model.targets().filter(|(_, states)| states.contains(&state)).map(|(name, _)| name).collect();
            drawing.nodes.push(match targets[..] {
                [_, ..] => (format!("{}\ntarget {}", model.state_name(state), targets.join(", ")), Some("#c9ecd0")),
                [] if !verdicts.is_empty() && verdicts.iter().all(|verdict| verdict.stuck.contains(&state)) => {
                    (format!("{}\ntrap", model.state_name(state)), Some("#f9d0d0"))
                }
                [] => (model.state_name(state), Some("#eef2f7")),
            });
        }
        for state in 0..model.state_count() {
            let rows = model.describe(state as u32);
            for row in &rows {
                let mut from = state;
                if rows.len() > 1 {
                    from = drawing.nodes.len();
                    drawing.nodes.push((row.action.unwrap_or("or").into(), None));
                    drawing.edges.push((state, from, String::new()));
                }
                let label = |lower: &Rational, upper: &Rational| {
                    if lower == upper { short(lower) } else { format!("[{}, {}]", short(lower), short(upper)) }
                };
                drawing
                    .edges
                    .extend(row.entries.iter().map(|(to, lower, upper)| (from, *to as usize, label(lower, upper))));
            }
        }
        drawing
    }

    fn dot(&self) -> String {
        let quoted = |text: &str| {
            format!(
                "\"{}\"",
                printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n")
            )
        };
        let mut text = String::from("digraph {\n  rankdir=LR\n  node [shape=box, style=\"rounded,filled\"]\n");
        for (index, (label, colour)) in self.nodes.iter().enumerate() {
            let _ =
                writeln!(text, "  n{index} [label={}, fillcolor=\"{}\"]", quoted(label), colour.unwrap_or("#ffffff"));
        }
        self.edges
            .iter()
            .for_each(|(from, to, label)| _ = writeln!(text, "  n{from} -> n{to} [label={}]", quoted(label)));
        text + "}\n"
    }

    fn svg(&self) -> String {
        let (mut graph, mut writer) = (VisualGraph::new(Orientation::TopToBottom), SVGWriter::new());
        let mut add = |(index, (label, colour)): (usize, &(String, Option<&str>))| {
            // A loop would be drawn across its node, so it is written inside.
            let stay = self
                .edges
                .iter()
                .find(|(from, to, _)| *from == index && *to == index)
                .map_or(String::new(), |(.., bounds)| format!("\nstays {bounds}"));
            let shape =
                ShapeKind::new_box(&printable(&format!("{label}{stay}")).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"));
            let mut size = get_shape_size(Orientation::TopToBottom, &shape, 14, false);
            (size.x, size.y) = (0.62 * size.x + 20.0, size.y + 12.0);
            let look = StyleAttr::new(Color::fast("#57606a"), 1, Some(Color::fast(colour.unwrap_or("#ffffff"))), 8, 14);
            graph.add_node(Element::create(shape, look, Orientation::TopToBottom, size))
        };
        let nodes: Vec<_> = self.nodes.iter().enumerate().map(&mut add).collect();
        for (from, to, label) in self.edges.iter().filter(|(from, to, _)| from != to) {
            graph.add_edge(
                Arrow { look: StyleAttr::new(Color::fast("#8c959f"), 1, None, 0, 12), ..Arrow::simple(label) },
                nodes[*from],
                nodes[*to],
            );
        }
        if !nodes.is_empty() {
            graph.do_it(false, false, false, &mut writer);
        }
        polish(&writer.finalize())
    }
}

/// Adds a margin, which the layout leaves none of for labels, and puts the labels on top of the edges.
fn polish(svg: &str) -> String {
    let size =
        |name: &str| svg.split(name).nth(1).and_then(|rest| rest.split('"').next()?.parse::<f64>().ok()).unwrap_or(0.0);
    let (width, height) = (size(" width=\"") + 120.0, size(" height=\""));
    let mut parts = svg[svg.find("<defs>").unwrap_or(0)..].trim_end_matches("</svg>").split("<text ");
    let (mut shapes, mut labels) =
        (parts.next().unwrap_or_default().replace("Times, serif", "sans-serif"), String::new());
    for (label, rest) in parts.filter_map(|part| part.split_once("</text>")) {
        let _ = write!(labels, "<text {label}</text>");
        shapes += rest;
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"-60 0 {width} {height}\">\
         <rect x=\"-60\" width=\"100%\" height=\"100%\" fill=\"white\"/>{shapes}\
         <g stroke=\"white\" stroke-width=\"3\" stroke-linejoin=\"round\" paint-order=\"stroke\" transform=\"translate(0 2)\">{labels}</g></svg>\n"
    )
}
