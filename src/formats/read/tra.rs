//! Reads PRISM's `.tra` files.

use std::path::Path;

use rayon::prelude::*;

use super::draft::{Draft, faults};
use super::line::{Line, Lines};
use super::prism::{self, Counts};
use super::rows::{Action, Rows};
use super::{Kind, unsupported};
use crate::diagnostic::{Checked, Code, Diagnostic, Diagnostics};
use crate::formats::disk;
use crate::model::Model;

pub fn tra(path: &Path, normalize: bool) -> Result<Model, Diagnostics> {
    let source = disk::read_text(path)?;
    disk::reserve(path, 3.0 * source.text().len() as f64)?;
    let (mut draft, counts) = read(Lines::new(source.text()), normalize).map_err(|mut found| {
        found.tidy(&source);
        found
    })?;
    drop(source);
    prism::read_companions(path, &counts, &mut draft)?;
    Ok(draft.finish())
}

fn read(mut lines: Lines, normalize: bool) -> Result<(Draft, Counts), Diagnostics> {
    let counts = header(&mut lines)?;
    let pieces =
        lines.pieces(|mut before, mut after| before.whole("").ok().map(|n| n.0) < after.whole("").ok().map(|n| n.0));
    let read_piece = |mut lines: Lines| {
        let (mut rows, mut current) = (Rows::new(normalize), None);
        let mut data = std::iter::from_fn(|| lines.next_data());
        let read = data.try_for_each(|line| transition(line, &counts, &mut current, &mut rows));
        rows.finish(read);
        rows
    };
    // Pieces are cut where the source grows, so a file that is out of order is so within a piece.
    let rows: Vec<Rows> = pieces.into_par_iter().map(read_piece).collect();
    let complete = counts.lines.confirm(rows.iter().map(|rows| rows.transitions).sum());
    if let Err(mut found) = faults(rows.iter()) {
        // A file that is cut off has a faulty last row, but that is not the cause.
        let all_read = found.0.iter().all(|fault| fault.code != Code::Format);
        found.0.extend(complete.err().filter(|_| all_read).map(|error| *error));
        return Err(found);
    }
    complete?;
    counts.choices.map_or(Ok(()), |choices| choices.confirm(rows.iter().map(|rows| rows.choices).sum()))?;
    Ok((Draft::new(counts.states, rows)?, counts))
}

fn header(lines: &mut Lines) -> Checked<Counts> {
    let mut kind = None;
    for mut comment in lines.clone().take_while(|line| line.peek() == b'#') {
        if comment.eat("#") && comment.eat("Transitions") && comment.eat("(") {
            kind = Some(Kind::named(comment.rest().trim_end().trim_end_matches(')'), comment.span())?);
        }
    }
    if let Some(mut first) = lines.clone().next_data() {
        let span = first.span();
        if first.rest().split_whitespace().filter(|word| word.parse::<u64>().is_ok()).count() == 4 {
            return Err(unsupported("POMDP", span));
        }
        if ["dtmc", "ctmc", "mdp", "ma"].contains(&first.word().to_ascii_lowercase().as_str()) {
            return Err(Diagnostic::new(Code::Format, span, "this is Storm's own `.tra` format, not PRISM's")
                .help("have Storm write a `.drn` or `.umb` file with `--exportbuild`"));
        }
    }
    Counts::read(lines, kind, "transition")
}

/// Reads `source [choice] target probability [action]`. `current` is the open source and choice.
#[inline]
fn transition(mut line: Line, counts: &Counts, current: &mut Option<(u32, u32)>, rows: &mut Rows) -> Checked<()> {
    let span = line.span();
    let (state, position, successor) = counts.transition(&mut line)?;
    let bounds = line.bounds()?;
    if line.peek() == b',' {
        return Err(line.expected("an action or the end of the line").help("decimals have a point, not a comma"));
    }
    let name = line.word();
    line.finish()?;
    if *current != Some((state, position)) {
        let follows = match *current {
            Some((before, choice)) if before == state => position == choice + 1,
            Some((before, _)) if before > state => false,
            _ => position == 0,
        };
        if !follows {
            return Err(Diagnostic::new(Code::Format, span, "this transition is out of order")
                .help("lines are sorted by source and choice, and each state's choices count from 0"));
        }
        rows.open(state, position, if counts.choices.is_some() { Action::Named(name) } else { Action::None }, span);
        *current = Some((state, position));
    }
    rows.add(successor, bounds, span);
    Ok(())
}
