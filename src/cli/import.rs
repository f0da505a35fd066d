//! `imcc import`.

use std::io::Write;
use std::path::PathBuf;

use clap::ArgGroup;
use imcc::import::{self, Layout, Request, Uncertainty};
use imcc::{Code, Diagnostic, Rational, Source};

use super::{Outcome, terminal};

/// A model of more bytes is not edited by hand, and keeps its denser layout.
const MOST_FORMATTED: usize = 200_000;

/// Turn a table or a log into an editable model
#[derive(clap::Args)]
#[command(group(ArgGroup::new("layout").required(true)), group(ArgGroup::new("uncertainty")))]
pub struct Arguments {
    /// A CSV, TSV or xlsx file, or - for standard input
    file: PathBuf,
    /// The file is a matrix or an edge list of these
    #[arg(long, group = "layout", help_heading = "Layout")]
    values: Option<Values>,
    /// The file is a log with the states in this column
    #[arg(long, value_name = "COLUMN", group = "layout", help_heading = "Layout")]
    state: Option<String>,
    /// The file is a log with one history on each line
    #[arg(long, group = "layout", help_heading = "Layout")]
    wide: bool,
    /// The column that tells a log's histories apart
    #[arg(long, value_name = "COLUMN", conflicts_with = "values", help_heading = "Layout")]
    id: Option<String>,
    /// The column of a log's evenly spaced times or dates [default: the order of the lines]
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["values", "wide"], help_heading = "Layout")]
    time: Option<String>,
    /// The first line is data; columns go by number, from 1
    #[arg(long, help_heading = "Layout")]
    no_header: bool,
    /// The sheet of a workbook [default: the first with data]
    #[arg(long, value_name = "NAME", help_heading = "Layout")]
    sheet: Option<String>,
    /// Intervals that all hold together at this level [default for counts: 95%]
    #[arg(long, value_name = "LEVEL", value_parser = level, group = "uncertainty", help_heading = "Uncertainty")]
    confidence: Option<Rational>,
    /// The imprecise Dirichlet model with this prior strength, such as 2
    #[arg(long, value_name = "S", value_parser = strength, group = "uncertainty", help_heading = "Uncertainty")]
    idm: Option<Rational>,
    /// Each number may be off by half a unit of the last printed digit
    #[arg(long, group = "uncertainty", help_heading = "Uncertainty")]
    rounded: bool,
    /// With --rounded: the table was rounded to this many decimals
    #[arg(long, value_name = "N", requires = "rounded", help_heading = "Uncertainty")]
    #[arg(conflicts_with_all = ["normalize", "idm", "confidence"])]
    decimals: Option<u8>,
    /// No uncertainty: divide each row by its sum
    #[arg(long, group = "uncertainty", help_heading = "Uncertainty")]
    normalize: bool,
    /// Whether a move with the value 0 can happen [default: possible, where there is uncertainty]
    #[arg(long, help_heading = "Uncertainty")]
    zeros: Option<Zeros>,
    /// Cut a log into this many consecutive periods, and make a choice set of their estimates
    #[arg(long, value_name = "N", conflicts_with = "values", help_heading = "Uncertainty")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    split: Option<u32>,
    /// A state to reach; may be repeated
    #[arg(long, value_name = "STATE", allow_negative_numbers = true)]
    target: Vec<String>,
    /// A state that is never left; may be repeated
    #[arg(long, value_name = "STATE", allow_negative_numbers = true)]
    absorbing: Vec<String>,
    /// Write the model to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Values {
    Probabilities,
    Percent,
    Counts,
    Rates,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Zeros {
    Possible,
    Impossible,
}

fn level(text: &str) -> Result<Rational, &'static str> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1), |number| (number.trim_end(), 100));
    let level = Rational::parse(number).map(|number| &number / &Rational::integer(scale));
    level.filter(|level| level.sign().is_gt() && *level < Rational::ONE).ok_or("write a level such as 95% or 0.95")
}

fn strength(text: &str) -> Result<Rational, &'static str> {
    Rational::parse(text).filter(|number| number.sign().is_ge()).ok_or("write a number that is not negative, such as 2")
}

impl Arguments {
    pub fn run(self, out: &mut dyn Write) -> Outcome {
        let mut request = Request::new(match (self.values, self.state) {
            (Some(Values::Probabilities), _) => Layout::Table(import::Values::Probabilities),
            (Some(Values::Percent), _) => Layout::Table(import::Values::Percent),
            (Some(Values::Counts), _) => Layout::Table(import::Values::Counts),
            (Some(Values::Rates), _) => Layout::Table(import::Values::Rates),
            (None, Some(state)) => Layout::Log { state, id: self.id, time: self.time },
            (None, None) => Layout::Wide { id: self.id },
        });
        request.uncertainty = (self.confidence.map(Uncertainty::Confidence))
            .or(self.idm.map(Uncertainty::Idm))
            .or(self.rounded.then_some(Uncertainty::Rounded(self.decimals)))
            .or(self.normalize.then_some(Uncertainty::Normalize));
        request.zeros_possible = self.zeros.map(|zeros| zeros == Zeros::Possible);
        (request.targets, request.absorbing) = (self.target, self.absorbing);
        (request.periods, request.no_header, request.sheet) = (self.split.unwrap_or(1), self.no_header, self.sheet);

        let real = |path: &PathBuf| path.canonicalize().ok();
        if self.output.as_ref().and_then(real).is_some_and(|output| Some(output) == real(&self.file)) {
            let message = format!("the model would replace its own data, {}", self.file.display());
            return Err(Diagnostic::general(Code::File, message).help("give `-o` another name").into());
        }
        let mut imported = import::import(&self.file, &request)?;
        if imported.text.len() <= MOST_FORMATTED {
            imported.text = imcc::editor::format(&Source::new("the imported model", imported.text))?;
        }
        match &self.output {
            Some(path) => imcc::formats::save(path, imported.text.as_bytes())?,
            None => out.write_all(imported.text.as_bytes())?,
        }
        // On a terminal the model's own comments are in view.
        if self.output.is_some() || !std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            imported.notes.iter().for_each(|note| terminal::note(&format!("note: {note}")));
        }
        Ok(())
    }
}
