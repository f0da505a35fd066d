//! Finds the table in a sheet, and tells a matrix from an edge list.

use super::moves::Moves;
use super::notation::{is_blank, is_number};
use super::sheet::{Record, Sheet};
use super::{Values, edges, matrix};
use crate::diagnostic::Checked;

/// The most cells in a table.
const MAX_CELLS: usize = 20_000_000;

pub fn read(sheet: &Sheet, values: Values, no_header: bool, notes: &mut Vec<String>) -> Checked<Moves> {
    let mut rows = load(sheet)?;
    if rows.iter().all(|row| row.extent() == 1) {
        // Programs print matrices with spaces between the columns.
        rows.iter_mut().for_each(|row| {
            row.cells = row.cell(0).split_whitespace().map(|cell| cell.trim_matches('"')).collect();
        });
    }
    drop_empty_columns(&mut rows);
    let widest = rows.iter().map(Record::extent).max().unwrap_or(0);
    let is_prose = |row: &Record| match row.filled().collect::<Vec<_>>()[..] {
        [only] => !is_number(only),
        [first, _] => !is_number(first) && row.extent() == 2 && widest > 3,
        _ => false,
    };
    let titles = rows.iter().take_while(|row| is_prose(row) || row.extent() == 1 && widest > 1).count();
    let mut prose: Vec<Record> = rows.drain(..titles).collect();
    // A last line with only a state's name is that state's empty row.
    while let [header, .., last] = &rows[..]
        && last.filled().count() == 1
        && is_prose(last)
        && header.filled().all(|name| name != last.cell(0))
        && (last.cell(0).contains(' ') || edges::Columns::named(header).is_none())
    {
        prose.extend(rows.pop());
    }
    notes.extend(prose.iter().map(|line| format!("The line {} is not part of the table.", line.text())));
    if rows.is_empty() {
        return Err(sheet.general("there is no table in it").help("cells are separated by commas, semicolons or tabs"));
    }
    drop_empty_columns(&mut rows);
    match edges::Columns::find(&rows, no_header) {
        Some(columns) => edges::read(sheet, &rows, columns, values, notes),
        None => matrix::read(sheet, rows, values, no_header, notes),
    }
}

fn load(sheet: &Sheet) -> Checked<Vec<Record>> {
    let (mut records, mut record, mut rows, mut cells) = (sheet.records()?, Record::default(), Vec::new(), 0);
    while records.read(&mut record)? {
        cells += record.cells.len();
        if cells > MAX_CELLS {
            return Err(sheet.limit("20 million cells for a table").help("a log takes `--state` or `--wide`"));
        }
        rows.push(Record { cells: record.iter().collect(), place: record.place });
    }
    Ok(rows)
}

fn drop_empty_columns(rows: &mut [Record]) {
    let mut is_used = vec![false; rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)];
    for row in rows.iter() {
        row.iter().zip(&mut is_used).for_each(|(cell, is_used)| *is_used |= !cell.is_empty());
    }
    if is_used.contains(&false) {
        keep_columns(rows, |column| is_used[column]);
    }
}

pub fn keep_columns(rows: &mut [Record], keep: impl Fn(usize) -> bool) {
    for row in rows {
        row.cells = row.iter().enumerate().filter(|&(column, _)| keep(column)).map(|(_, cell)| cell).collect();
    }
}

/// Whether the first cells count the rows from 0 or 1, as the row names of R and pandas do.
pub fn is_numbered(rows: &[Record]) -> bool {
    counts_up(rows.iter().map(|row| row.cell(0)))
}

pub fn counts_up<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    (0..=1usize).any(|first| (first..).zip(cells.clone()).all(|(number, cell)| cell.parse() == Ok(number)))
}

/// Whether this is what R and pandas put above their row names.
pub fn is_unnamed(header: &str) -> bool {
    matches!(header, "" | "Unnamed: 0" | "...1")
}

/// Whether a cell can only be a name.
pub fn is_word(cell: &str) -> bool {
    !is_blank(cell) && !super::notation::is_missing(cell) && !is_number(cell)
}
