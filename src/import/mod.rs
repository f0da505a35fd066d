//! Tables and logs to the text of an editable model.
//!
//! ```
//! use imcc::import::{Layout, Request, Uncertainty, Values, import};
//!
//! let mut request = Request::new(Layout::Table(Values::Counts));
//! request.uncertainty = Some(Uncertainty::Normalize);
//! request.targets.push("broken".into());
//! let imported = import("examples/data/pump_counts.csv".as_ref(), &request)?;
//! assert_eq!(imcc::Program::compile(&imported.text)?.model().state_count(), 3);
//! # Ok::<(), imcc::Diagnostics>(())
//! ```

mod digits;
mod edges;
mod estimate;
mod log;
mod matrix;
mod moves;
mod notation;
mod sheet;
mod table;
mod tally;
mod text;
mod time;
mod wide;
mod workbook;

use std::path::Path;

use crate::diagnostic::{Checked, Code, Diagnostic, Diagnostics};
use crate::model::RowKind;
use crate::number::Rational;
use sheet::Sheet;

/// What the numbers of a table are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// Each row sums to 1.
    Probabilities,
    /// Each row sums to 100.
    Percent,
    /// How often each move was seen.
    Counts,
    /// Moves per unit of continuous time.
    Rates,
}

/// How a file is laid out. A column is given by its name in the header, or by its number from 1.
#[derive(Clone, Debug)]
pub enum Layout {
    /// A matrix or an edge list.
    Table(Values),
    /// One observation on each line.
    Log {
        /// The column of states.
        state: String,
        /// The column that tells histories apart.
        id: Option<String>,
        /// The column of times. Without it, the lines are in order.
        time: Option<String>,
    },
    /// One history on each line.
    Wide {
        /// The column that names the history, and holds no state.
        id: Option<String>,
    },
}

/// How numbers become sets of distributions.
#[derive(Clone, Debug, PartialEq)]
pub enum Uncertainty {
    /// None: each row is divided by its sum.
    Normalize,
    /// Half a unit of the last digit, which is this decimal place if one is given.
    Rounded(Option<u8>),
    /// Confidence intervals that all hold together at this level, such as 0.95.
    Confidence(Rational),
    /// The imprecise Dirichlet model with this prior strength.
    Idm(Rational),
}

/// How to turn a file into a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// What the file holds.
    pub layout: Layout,
    /// Without it, counts get 95% confidence and other numbers are taken as they are.
    pub uncertainty: Option<Uncertainty>,
    /// Whether a move with the value 0 can happen. Without it, it can wherever there is uncertainty.
    pub zeros_possible: Option<bool>,
    /// The states of the target.
    pub targets: Vec<String>,
    /// States that are never left, whatever the data say.
    pub absorbing: Vec<String>,
    /// The number of consecutive periods that a log is cut into. Each gives one alternative of a choice set.
    pub periods: u32,
    /// Whether the first line is data and not a header.
    pub no_header: bool,
    /// The sheet of a workbook, if not its first.
    pub sheet: Option<String>,
}

/// A model made from data.
#[derive(Clone, Debug)]
pub struct Imported {
    /// Valid `.imc` text, whose comments say how the rows were made.
    pub text: String,
    /// What was assumed or left out. The comments say the same.
    pub notes: Vec<String>,
}

/// Reads a CSV, TSV or xlsx file; `-` is standard input.
pub fn import(path: &Path, request: &Request) -> Result<Imported, Diagnostics> {
    request.check()?;
    let sheet = Sheet::open(path, request)?;
    let mut notes: Vec<String> = sheet.note().into_iter().collect();
    let moves = match &request.layout {
        Layout::Table(values) => table::read(&sheet, *values, request.no_header, &mut notes)?,
        Layout::Log { state, id, time } => {
            log::read(&sheet, state, id.as_deref(), time.as_deref(), request, &mut notes)?
        }
        Layout::Wide { id } => wide::read(&sheet, id.as_deref(), request, &mut notes)?,
    };
    notes.extend(moves.look_alikes());
    let estimate = estimate::Estimate::new(moves, request, &sheet, &mut notes)?;
    Ok(Imported { text: text::model(&estimate, sheet.name(), &notes), notes })
}

impl Request {
    /// The defaults for a file with this layout.
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            uncertainty: None,
            zeros_possible: None,
            targets: Vec::new(),
            absorbing: Vec::new(),
            periods: 1,
            no_header: false,
            sheet: None,
        }
    }

    fn values(&self) -> Values {
        if let Layout::Table(values) = self.layout { values } else { Values::Counts }
    }

    /// Refuses options that make no sense together.
    fn check(&self) -> Checked<()> {
        let parameter = |name, value: &Rational| RowKind::with_parameter(name, value.clone()).err();
        let complaint = match (&self.uncertainty, self.values()) {
            _ if self.periods == 0 || self.periods > 1 && matches!(self.layout, Layout::Table(_)) => {
                Some("`--split` takes a log, and one period or more".into())
            }
            (Some(Uncertainty::Confidence(level)), Values::Counts) => parameter("confidence", level),
            (Some(Uncertainty::Idm(strength)), Values::Counts) => parameter("idm", strength),
            (Some(Uncertainty::Confidence(_) | Uncertainty::Idm(_)), _) => {
                Some("`--confidence` and `--idm` need counts; for a table's printed digits, use `--rounded`".into())
            }
            (Some(Uncertainty::Rounded(_)), Values::Counts) => {
                Some("counts are not rounded; use `--confidence`, `--idm` or `--normalize`".into())
            }
            (Some(Uncertainty::Normalize), Values::Rates) => Some("rates have no sum to be normalized to".into()),
            (Some(Uncertainty::Normalize), _) | (None, Values::Probabilities | Values::Percent | Values::Rates)
                if self.zeros_possible == Some(true) =>
            {
                Some("`--zeros possible` needs uncertainty: `--confidence`, `--idm` or `--rounded`".into())
            }
            _ => None,
        };
        complaint.map_or(Ok(()), |message| Err(Diagnostic::general(Code::Data, message)))
    }
}

/// The first few names in backticks, for a message.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 12;
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(MOST).map(shown).collect();
    shown.join(", ") + if names.next().is_some() { ", …" } else { "" }
}

/// A cell in backticks, cut short if it is long.
fn shown(cell: &str) -> String {
    let end = cell.floor_char_boundary(60);
    format!("`{}{}`", crate::formats::one_line(&cell[..end]), if end < cell.len() { "…" } else { "" })
}
