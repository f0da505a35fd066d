//! Logs with one history on each line.

use rustc_hash::FxHashSet;

use super::moves::Moves;
use super::sheet::{Record, Sheet};
use super::table::{is_numbered, is_unnamed};
use super::tally::Tally;
use super::{Request, listed, shown};
use crate::diagnostic::Checked;

/// The columns are told apart by this many lines.
const PREVIEW: usize = 200;

pub fn read(sheet: &Sheet, id: Option<&str>, request: &Request, notes: &mut Vec<String>) -> Checked<Moves> {
    let preview = sheet.records()?.take(PREVIEW)?;
    let top = preview.iter().position(|line| line.filled().count() > 1).ok_or_else(|| {
        sheet.general("no line has two states").help("cells are separated by commas, semicolons or tabs")
    })?;
    notes.extend(preview[..top].iter().map(|line| format!("The line {} is not part of the log.", line.text())));
    let (header, skipped) = ((!request.no_header).then(|| &preview[top]), top + usize::from(!request.no_header));
    let body = &preview[skipped..];
    let width = header.map_or(usize::MAX, |header| header.extent());
    // R's `write.table` has no cell above its row names.
    let shift = usize::from(header.is_some() && is_numbered(body) && body.iter().any(|line| line.extent() > width));

    let id = match id {
        Some(name) => Some(sheet.column(header, name, preview[top].cells.len())?),
        None => header.and_then(|header| header.column("id")),
    };
    let first = header.map_or(0, |header| header.iter().take_while(|name| is_unnamed(name)).count()) + shift;
    let is_state = |column: usize| column >= first && Some(column) != id.map(|id| id + shift);
    let columns = (0..preview[top].extent() + shift).filter(|&column| is_state(column));
    check_columns(sheet, header, body, &columns.clone().collect::<Vec<_>>(), shift)?;
    if let Some(header) = header {
        let names: Vec<&str> = columns.map(|column| header.cell(column - shift)).collect();
        notes.push(format!("One step is one column: {}.", listed(names)));
    }

    let tally = Tally::run(sheet, request.periods, |fresh| {
        let (mut tally, mut records, mut record) = (fresh(), sheet.records()?, Record::default());
        records.take(skipped)?;
        while records.read(&mut record)? {
            if record.extent() - shift > width {
                return Err(sheet.error(record.place, "the line has more cells than the header"));
            }
            if header.is_some_and(|header| header.cells == record.cells) {
                continue;
            }
            let mut before = (None, 0.0);
            for column in (0..record.extent()).filter(|&column| is_state(column)) {
                let visit = (tally.state(record.cell(column), sheet, record.place)?, before.1 + 1.0);
                tally.add(std::mem::replace(&mut before, visit), visit);
            }
            tally.histories += 1;
        }
        Ok(tally)
    })?;
    Ok(tally.finish(notes))
}

/// Refuses a header that looks like a history, and a column that looks like anything but states.
fn check_columns(
    sheet: &Sheet,
    header: Option<&Record>,
    body: &[Record],
    columns: &[usize],
    shift: usize,
) -> Checked<()> {
    let cells = |columns: &[usize]| -> FxHashSet<&str> {
        let cells = body.iter().flat_map(|line| columns.iter().map(|&column| line.cell(column)));
        cells.filter(|cell| !cell.is_empty()).collect()
    };
    if let Some(header) = header {
        let (names, states) = (columns.iter().map(|column| header.cell(column - shift)), cells(columns));
        let repeats = names.clone().collect::<FxHashSet<_>>().len() < columns.len();
        if repeats || names.clone().all(|name| states.contains(name)) {
            return Err(sheet
                .error(header.place, "this line looks like a history, not like a header")
                .help("if it is one, pass `--no-header`; if not, give the columns distinct names that no state has"));
        }
    }
    // A column of ids differs on every line; states repeat, and show up in other columns too.
    let [first, rest @ ..] = columns else { return Ok(()) };
    let (own, others) = (cells(&[*first]), cells(rest));
    if body.len() > 2 && own.len() == body.len() && 2 * own.difference(&others).count() > own.len() {
        let name = header.map_or((first + 1).to_string(), |header| header.cell(first - shift).into());
        let message = format!("the column {} differs on every line, so it looks like ids and not states", shown(&name));
        return Err(sheet.general(message).help("name it with `--id`"));
    }
    Ok(())
}
