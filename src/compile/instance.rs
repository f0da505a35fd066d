//! Evaluates a written row at one state after another.
//!
//! Neighbours in a family mostly have the same numbers in the same order, so the last few lowered
//! rows are kept, with positions in place of states, and used again.

use super::pattern::passes;
use super::row::{Entry as Written, Row};
use super::value::Value;
use super::wording::{Wording, offer_interval, word};
use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::memory;
use crate::model::{Batch, Choice, Entry, Fault, Lowered, RowKind, States};

const REMEMBERED: usize = 8;
/// The origin of the entry that stands for the state itself in a row of rates.
const OWN: u32 = u32::MAX >> 1;

#[derive(Default)]
pub struct Instancer {
    /// The state, the written entry, and the index in `values`.
    picked: Vec<(u32, u32, u32)>,
    values: Vec<Value>,
    listed: Vec<u32>,
    /// For each picked entry in the order of states: the written entry, and whether it is a new state.
    signature: Vec<u32>,
    entries: Vec<Entry>,
    memos: Vec<Memo>,
    oldest: usize,
}

struct Memo {
    signature: Vec<u32>,
    kind: RowKind,
    entries: Vec<Entry>,
    lowered: Lowered,
}

/// What a row that was added has to report.
pub struct Remarks {
    pub pinned: Option<Span>,
    /// One less the confidence level, if the row has one.
    pub risk: Option<f64>,
}

impl Instancer {
    /// Adds `row`, at the state with these `indices`, to the `choice`.
    pub fn add(
        &mut self,
        row: &Row,
        choice: Choice,
        indices: &mut Vec<i64>,
        batch: &mut Batch,
        states: &States,
        text: &str,
    ) -> Checked<Remarks> {
        self.pick(row, choice.state, indices)?;
        let known =
            if row.is_fixed { self.memos.iter().position(|memo| memo.signature == self.signature) } else { None };
        let at = match known {
            Some(at) => at,
            None => {
                self.lower(row, choice.state, indices, batch)?.map_err(|fault| self.word(fault, row, states, text))?
            }
        };
        let memo = &self.memos[at];
        batch.push(choice, &memo.lowered, |position| self.listed[position as usize]);
        let risk = if let RowKind::Confidence(level) = &memo.kind { Some(1.0 - level.to_f64()) } else { None };
        Ok(Remarks { pinned: memo.lowered.pinned.map(|origin| row.entries[origin as usize].value_span), risk })
    }

    fn pick(&mut self, row: &Row, state: u32, indices: &mut Vec<i64>) -> Checked<()> {
        self.picked.clear();
        self.values.clear();
        let mut rest = None;
        for (origin, entry) in row.entries.iter().enumerate() {
            match entry.loops.is_empty() {
                true => self.pick_entry(entry, origin as u32, indices, &mut rest)?,
                false => Written::repeat(&entry.loops, indices, &mut |indices| {
                    self.pick_entry(entry, origin as u32, indices, &mut rest)
                })?,
            }
        }
        if row.kind == "rates" {
            self.picked.push((state, OWN, 0));
        }
        self.picked.sort_unstable();
        self.listed.clear();
        self.signature.clear();
        for &(state, origin, _) in &self.picked {
            let is_new = self.listed.last() != Some(&state);
            self.listed.extend(is_new.then_some(state));
            self.signature.push(origin << 1 | u32::from(is_new));
        }
        Ok(())
    }

    #[inline(always)]
    fn pick_entry(&mut self, entry: &Written, origin: u32, indices: &[i64], rest: &mut Option<Span>) -> Checked<()> {
        if !passes(&entry.guard, indices)? {
            return Ok(());
        }
        let Some(state) = entry.address.state(indices)? else {
            let value = entry.value.as_ref().map(|term| term.value(indices)).transpose()?;
            let is_zero = value.is_some_and(|value| value.ends().0.is_zero() && value.ends().1.is_zero());
            return if is_zero { Ok(()) } else { Err(entry.address.out_of_range(indices)) };
        };
        self.picked.push((state, origin, self.values.len() as u32));
        match &entry.value {
            Some(term) if !term.is_fixed() => self.values.push(term.value(indices)?),
            Some(_) => {}
            None => {
                if let Some(first) = rest.replace(entry.value_span) {
                    let error = Diagnostic::new(Code::MisplacedRest, entry.value_span, "a row has one `rest` at most")
                        .label("again here");
                    return Err(error
                        .also(first, "first here")
                        .help("for an entry that may take any share, write `[0, 1]`"));
                }
            }
        }
        if self.picked.len().is_multiple_of(1 << 21) {
            memory::reserve(self.picked.len() as f64 * 250.0).map_err(|shortage| shortage.at(entry.address.span))?;
        }
        Ok(())
    }

    /// The memo that holds the picked row.
    fn lower(&mut self, row: &Row, state: u32, indices: &[i64], batch: &mut Batch) -> Checked<Result<usize, Fault>> {
        let kind = row.evaluate_kind(indices, &self.listed)?;
        self.entries.clear();
        let mut positions = 0;
        for (&(_, origin, value), mark) in self.picked.iter().zip(&self.signature) {
            positions += mark & 1;
            let bounded =
                |value: &Value| Entry::new(positions - 1, origin, value.ends().0.clone(), value.ends().1.clone());
            match row.entries.get(origin as usize).map(|entry| &entry.value) {
                Some(Some(term)) if term.is_fixed() => self.entries.push(bounded(&term.value(indices)?)),
                Some(Some(_)) => self.entries.push(bounded(&self.values[value as usize])),
                Some(None) => self.entries.push(Entry::rest(positions - 1, origin)),
                None => {}
            }
        }
        if let Some(at) = self
            .memos
            .iter()
            .position(|memo| memo.entries == self.entries && memo.signature == self.signature && memo.kind == kind)
        {
            return Ok(Ok(at));
        }
        self.oldest = (self.oldest + 1) % REMEMBERED;
        let at = if self.memos.len() < REMEMBERED { self.memos.len() } else { self.oldest };
        if at == self.memos.len() {
            self.memos.push(Memo {
                signature: Vec::new(),
                kind: RowKind::Bounds,
                entries: Vec::new(),
                lowered: Lowered::default(),
            });
        }
        let memo = &mut self.memos[at];
        memo.entries.clone_from(&self.entries);
        let own = self.listed.partition_point(|&listed| listed < state) as u32;
        let lowered = memo.lowered.lower(own, &kind, &mut self.entries, &mut batch.shapes);
        memo.kind = kind;
        memo.signature.clone_from(&self.signature);
        if lowered.is_err() {
            self.memos.swap_remove(at);
        }
        Ok(lowered.map(|()| at))
    }

    #[cold]
    fn word(&self, fault: Fault, row: &Row, states: &States, text: &str) -> Box<Diagnostic> {
        let written = |entry: &Entry| &row.entries[entry.origin as usize];
        let error = word(
            &fault,
            &Wording {
                kind: row.kind,
                row: row.span,
                place: &|entry| written(entry).value_span,
                name: &|entry| states.name(self.listed[entry.state as usize]),
            },
        );
        let has_rest = row.entries.iter().any(|entry| entry.value.is_none());
        match &fault {
            Fault::Negative(entry) => match written(entry).dash {
                Some(sides) => offer_interval(error, sides, text),
                None => error,
            },
            Fault::AboveOne(entry) if entry.upper <= 100.into() => {
                let (span, percent) = (written(entry).value_span, |number: &crate::number::Rational| {
                    format!("{}%", number.to_readable())
                });
                let meant = if entry.lower == entry.upper {
                    percent(&entry.lower)
                } else {
                    format!("[{}, {}]", percent(&entry.lower), percent(&entry.upper))
                };
                let error = error.help(format!("for a percentage, write `{meant}`; for counts or rates, put `confidence(95%)` or `rates` before the row"));
                if span.of(text).contains(char::is_alphabetic) {
                    error
                } else {
                    error.fix("Make it a percentage", span, meant)
                }
            }
            Fault::TooMuch(_) | Fault::TooLittle(_) if row.kind.is_empty() && !has_rest => {
                let fixed = |entry: &&Written| entry.loops.is_empty() && entry.guard.is_none();
                let size = |entry: &&Written| {
                    entry
                        .value
                        .as_ref()
                        .and_then(|term| term.is_fixed().then(|| term.value(&[]).ok())?)
                        .map(|value| value.ends().1.clone())
                };
                match row.entries.iter().filter(fixed).max_by_key(size).filter(|_| row.entries.len() > 1) {
                    Some(entry) => {
                        error.fix(format!("Give `{}` the rest", entry.address.span.of(text)), entry.value_span, "rest")
                    }
                    None => error,
                }
            }
            _ => error,
        }
    }
}
