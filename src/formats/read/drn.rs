//! Reads Storm's direct encoding, as Storm and as PRISM write it.

use std::path::Path;

use rayon::prelude::*;

use super::Kind;
use super::draft::{Charge, Draft, faults};
use super::drn_header::Header;
use super::line::{Line, Lines};
use super::rows::{Action, Rows};
use crate::diagnostic::{Checked, Code, Diagnostic, Diagnostics, Span, counted};
use crate::formats::disk;
use crate::model::Model;

pub fn drn(path: &Path, normalize: bool) -> Result<Model, Diagnostics> {
    let source = disk::read_text(path)?;
    disk::reserve(path, 3.0 * source.text().len() as f64)?;
    read(Lines::new(source.text()), normalize).map_err(|mut found| {
        found.tidy(&source);
        found
    })
}

fn read(mut lines: Lines, normalize: bool) -> Result<Model, Diagnostics> {
    let header = Header::read(&mut lines)?;
    let pieces = lines.pieces(|_, mut line| line.eat("state "));
    let (rows, mut pieces): (Vec<Rows>, Vec<Piece>) =
        pieces.into_par_iter().map(|lines| Piece::read(lines, &header, normalize)).unzip();
    faults(rows.iter())?;
    let mut next = 0;
    for piece in &pieces {
        if let Some((first, span)) = piece.first {
            in_order(first, next, span)?;
            next = piece.state + 1;
        }
    }
    header.states.confirm(next as usize)?;
    header.choices.map_or(Ok(()), |choices| choices.confirm(rows.iter().map(|rows| rows.choices).sum()))?;

    let mut draft = Draft::new(header.states, rows)?;
    for &(name, state) in pieces.iter().flat_map(|piece| &piece.labels) {
        draft.label(name).push(state);
    }
    let mut charges: Vec<Vec<Charge>> = header.rewards.iter().map(|_| Vec::new()).collect();
    for (index, charge) in pieces.iter_mut().flat_map(|piece| std::mem::take(&mut piece.charges)) {
        charges[index].push(charge);
    }
    for (name, charges) in header.rewards.iter().zip(charges) {
        draft.add_cost(name, &charges, header.rewards_span)?;
    }
    Ok(draft.finish())
}

fn in_order(state: u32, expected: u32, span: Span) -> Checked<()> {
    if state == expected {
        return Ok(());
    }
    Err(Diagnostic::new(Code::Format, span, format!("expected state {expected}, but found state {state}"))
        .help("states are listed once each, in order from 0"))
}

/// A run of whole states.
#[derive(Default)]
struct Piece<'a> {
    first: Option<(u32, Span)>,
    /// The state being read, and the number of its choices so far.
    state: u32,
    choices: u32,
    labels: Vec<(&'a str, u32)>,
    /// Each with the index of its reward structure.
    charges: Vec<(usize, Charge)>,
}

impl<'a> Piece<'a> {
    fn read(mut lines: Lines<'a>, header: &Header, normalize: bool) -> (Rows, Self) {
        let (mut rows, mut piece) = (Rows::new(normalize), Self::default());
        let read = lines.try_for_each(|mut line| {
            let span = line.span();
            if line.peek().is_ascii_digit() && rows.is_open() {
                let (successor, place) = line.whole("a state")?;
                line.expect(":")?;
                let successor = header.states.admit(successor, place)?;
                // Taken apart like this, the commonest case stays in registers.
                match line.short_number() {
                    Some(number) => rows.add(successor, [number.clone(), number], span),
                    None => rows.add(successor, header.value(&mut line)?, span),
                }
                line.finish()
            } else if line.eat("state") {
                rows.close();
                piece.state(line, header)
            } else if piece.first.is_some() && line.eat("action") {
                piece.action(line, span, header, &mut rows)
            } else if line.eat("//") {
                Ok(())
            } else {
                Err(line.expected(match piece.first {
                    None => "`state`",
                    _ if rows.is_open() => "a transition, `action` or `state`",
                    _ => "`action`",
                }))
            }
        });
        rows.finish(read);
        (rows, piece)
    }

    fn state(&mut self, mut line: Line<'a>, header: &Header) -> Checked<()> {
        let (state, span) = line.whole("the number of a state")?;
        let state = header.states.admit(state, span)?;
        match self.first {
            Some(_) => in_order(state, self.state + 1, span)?,
            None => self.first = Some((state, span)),
        }
        (self.state, self.choices) = (state, 0);
        self.rewards(&mut line, None, header)?;
        while !line.is_done() && !line.eat("//") {
            self.labels.push((line.name()?, state));
        }
        Ok(())
    }

    fn action(&mut self, mut line: Line, span: Span, header: &Header, rows: &mut Rows) -> Checked<()> {
        let name = if line.peek() == b'[' { "" } else { line.name()? };
        let action = match header.kind {
            Kind::Chain if self.choices > 0 => {
                let message = format!("state {} has a second action, but the model is a chain", self.state);
                return Err(Diagnostic::new(Code::Format, span, message).help("a model with choices has `@type: MDP`"));
            }
            Kind::Chain => Action::None,
            Kind::Mdp => Action::Named(if name == "__NOLABEL__" { "" } else { name }),
        };
        rows.open(self.state, self.choices, action, span);
        self.rewards(&mut line, Some(self.choices), header)?;
        self.choices += 1;
        line.finish()
    }

    #[inline]
    fn rewards(&mut self, line: &mut Line, position: Option<u32>, header: &Header) -> Checked<()> {
        let (span, state) = (line.span(), self.state);
        let length = header.rewards(line, |index, amount| {
            self.charges.push((index, Charge { state, position, successor: None, amount }));
        })?;
        let Some(length) = length.filter(|&length| length != header.rewards.len()) else { return Ok(()) };
        let message =
            format!("{} here, but `@reward_models` names {}", counted(length, "reward"), header.rewards.len());
        Err(Diagnostic::new(Code::Format, span, message))
    }
}
