//! The choices that one thread has read, checked as the compiler checks rows.

use crate::compile::{Wording, word};
use crate::diagnostic::{Checked, Diagnostic, Span};
use crate::model::{Batch, Choice, Entry, Fault, Lowered, RowKind};
use crate::number::Rational;

/// Past this many faulty rows, more messages would only repeat the cause.
pub const MOST_FAULTS: usize = 20;

#[derive(Default)]
pub struct Rows {
    pub batch: Batch,
    pub faults: Vec<Diagnostic>,
    pub choices: usize,
    pub transitions: usize,
    normalize: bool,
    open: Option<(Choice, Span)>,
    entries: Vec<Entry>,
    places: Vec<Span>,
    lowered: Lowered,
    /// The actions that are named after their position.
    numbered: Vec<u32>,
}

/// What a choice is called.
#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// It is the one row of a chain's state.
    None,
    /// An empty name is replaced by the position, so that a policy can tell the choices apart.
    Named(&'a str),
}

impl Rows {
    pub fn new(normalize: bool) -> Self {
        Self { normalize, ..Self::default() }
    }

    /// Starts the choice that has this position among those of its state.
    #[inline]
    pub fn open(&mut self, state: u32, position: u32, action: Action, span: Span) {
        self.close();
        let action = match action {
            Action::None => 0,
            Action::Named("") => {
                while self.numbered.len() <= position as usize {
                    self.numbered.push(self.batch.action(Some(&self.numbered.len().to_string())));
                }
                self.numbered[position as usize]
            }
            Action::Named(name) => self.batch.action(Some(name)),
        };
        self.open = Some((Choice { state, action, origin: position }, span));
        self.choices += 1;
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    #[inline(always)]
    pub fn add(&mut self, successor: u32, [lower, upper]: [Rational; 2], span: Span) {
        self.entries.push(Entry::new(successor, self.places.len() as u32, lower, upper));
        self.places.push(span);
        self.transitions += 1;
    }

    #[inline]
    pub fn close(&mut self) {
        let Some((choice, span)) = self.open.take() else { return };
        let lowered = self.lowered.lower(choice.state, &RowKind::Bounds, &mut self.entries, &mut self.batch.shapes);
        match lowered.or_else(|fault| self.rescale(choice.state, fault)) {
            Ok(()) => self.batch.push(choice, &self.lowered, |state| state),
            Err(_) if self.faults.len() >= MOST_FAULTS => {}
            Err(fault) => self.faults.push(*self.describe(&fault, choice.state, span)),
        }
        self.entries.clear();
        self.places.clear();
    }

    /// Closes the last choice of a piece. A mistake that stopped the piece leaves that choice unchecked.
    pub fn finish(&mut self, read: Checked<()>) {
        match read {
            Ok(()) => self.close(),
            Err(mistake) => self.faults.push(*mistake),
        }
    }

    /// If the user allows it, the bounds whose sum misses 1 become the row, divided by that sum.
    fn rescale(&mut self, state: u32, fault: Fault) -> Result<(), Fault> {
        match fault {
            Fault::TooMuch(_) if self.normalize => self.entries.iter_mut().for_each(|e| e.upper = e.lower.clone()),
            Fault::TooLittle(_) if self.normalize => self.entries.iter_mut().for_each(|e| e.lower = e.upper.clone()),
            _ => return Err(fault),
        }
        self.lowered.lower(state, &RowKind::Normalized, &mut self.entries, &mut self.batch.shapes)
    }

    #[cold]
    fn describe(&self, fault: &Fault, state: u32, row: Span) -> Box<Diagnostic> {
        let place = |entry: &Entry| self.places[entry.origin as usize];
        let name = |entry: &Entry| format!("s({})", entry.state);
        let mut error = word(fault, &Wording { kind: "", row, place: &place, name: &name });
        error.help = match fault {
            Fault::TooMuch(_) | Fault::TooLittle(_) => {
                Some("if the numbers are only rounded, `--normalize` divides each such row by its sum".into())
            }
            Fault::NoEntries => Some("the file may be truncated".into()),
            _ => None,
        };
        error.at_state(&format!("s({state})"))
    }
}
