//! Tables with a row and a column for each state.

use super::moves::{Move, Moves, Names, Row, canonical};
use super::notation::{Notation, is_blank, is_missing};
use super::sheet::{Record, Sheet};
use super::table::{counts_up, is_numbered, is_unnamed, is_word, keep_columns};
use super::{Values, listed, shown};
use crate::diagnostic::{Checked, counted, nearest};

const LAYOUTS: &str = "name the rows of a matrix in a first column; give an edge list the header `from,to,value`";
const MARGINS: [&str; 8] = ["total", "totals", "sum", "all", "row total", "column total", "grand total", "n"];

/// The names of the rows and columns. The records hold only the numbers.
struct Labels {
    rows: Vec<String>,
    columns: Vec<String>,
    header: u64,
}

pub fn read(
    sheet: &Sheet,
    mut rows: Vec<Record>,
    values: Values,
    no_header: bool,
    notes: &mut Vec<String>,
) -> Checked<Moves> {
    let mut labels = take_labels(sheet, &mut rows, values, no_header, notes)?;
    let notation = Notation::of(rows.iter().flat_map(Record::iter), values, sheet.delimiter());
    drop_margins(&mut rows, &mut labels, &notation, notes);
    let mut names = Names::default();
    for (column, name) in (0..).zip(&labels.columns) {
        if names.number(name, sheet, labels.header)? != column {
            return Err(sheet.error(labels.header, format!("two columns are called {}", shown(name))));
        }
    }
    let (width, mut has_blanks) = (labels.columns.len(), false);
    let mut read = Vec::new();
    for (record, label) in rows.iter().zip(&labels.rows) {
        let state = names.find(label).ok_or_else(|| {
            let error = sheet.error(record.place, format!("the row {} has no column of that name", shown(label)));
            let columns = labels.columns.iter().map(String::as_str);
            error.help(match nearest(label, columns.clone()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the columns are {}; a state that is never entered needs one too", listed(columns)),
            })
        })?;
        let is_empty = record.iter().all(is_missing);
        let is_short = record.cells.len() < width && sheet.delimiter().is_some() && !is_empty;
        if is_short || record.extent() > width {
            let found = counted(if is_short { record.cells.len() } else { record.extent() }, "number");
            return Err(sheet.error(record.place, format!("the row has {found}, but there are {width} columns")));
        }
        let mut moves = Vec::new();
        for (to, cell) in (0..).zip(record.iter()).filter(|(_, cell)| !is_empty && !is_blank(cell)) {
            let in_column = |message| format!("in the column {}, {message}", shown(&labels.columns[to as usize]));
            let value = notation.number(cell).map_err(|message| sheet.error(record.place, in_column(message)))?;
            moves.push(Move { to, value, upper: None });
        }
        has_blanks |= !is_empty && moves.len() < width;
        read.push(Row { state, period: 0, place: Some(record.place), moves });
    }
    read.sort_by_key(|row| row.state);
    if let Some([_, again]) = read.array_windows().find(|[a, b]| a.state == b.state) {
        let message = format!("{} has a second row", shown(&names.list[again.state as usize]));
        return Err(sheet.error(again.place.unwrap_or_default(), message).help("a file holds one matrix"));
    }
    notes.extend(has_blanks.then(|| "Cells that are blank or hold a dash count as 0.".into()));
    Ok(Moves { states: names.list, rows: read })
}

/// Removes the header and the column of labels, whichever there are.
fn take_labels(
    sheet: &Sheet,
    rows: &mut Vec<Record>,
    values: Values,
    no_header: bool,
    notes: &mut Vec<String>,
) -> Checked<Labels> {
    let first_cells = |rows: &[Record]| rows.iter().map(|row| row.cell(0).to_string()).collect::<Vec<_>>();
    let (header, width) = (rows[0].place, rows.iter().map(Record::extent).max().unwrap_or(0));
    let all_named = rows.iter().all(|row| is_word(row.cell(0)));
    let has_header = !no_header
        && match rows[0].iter().skip(1).any(is_word) {
            true => true,
            false if all_named => rows.len() + 1 != width,
            false => {
                is_word(rows[0].cell(0))
                    || rows.len() != width
                    || width > 1 && counts_up(rows[0].iter().skip(1)) && rows[0].cell(0).is_empty()
            }
        };
    let not_square = |rows: usize, columns: usize| {
        let message = format!("the matrix has {} for {}", counted(rows, "row"), counted(columns, "column"));
        sheet.general(message).help(LAYOUTS)
    };
    if !has_header {
        if !no_header && values == Values::Counts && width > 2 && counts_up(rows[0].iter()) {
            return Err(sheet
                .error(header, "this line could be counts, or the names of the states")
                .help("if it is counts, pass `--no-header`; if names, give each state a row"));
        }
        if rows.len() + usize::from(all_named) != width {
            return Err(not_square(rows.len(), width - usize::from(all_named)));
        }
        let names: Vec<String> =
            if all_named { first_cells(rows) } else { (1..=width).map(|n| n.to_string()).collect() };
        notes.extend((!all_named).then(|| "The matrix names no states, so they are numbered from 1.".into()));
        keep_columns(rows, |column| column > 0 || !all_named);
        return Ok(Labels { rows: names.clone(), columns: names, header });
    }

    let top = rows.remove(0);
    let mut columns: Vec<String> = top.iter().take(top.extent()).map(|name| canonical(name).into()).collect();
    let names_rows = |rows: &[Record], columns: &[String]| {
        rows.iter().all(|row| columns.iter().any(|name| name == canonical(row.cell(0))))
    };
    if rows.is_empty() {
        return Err(not_square(0, columns.len()));
    }
    if rows.iter().all(|row| row.extent() == columns.len() + 1) && !is_unnamed(&columns[0]) {
        // R's `write.table` has no cell above its row names.
        columns.insert(0, String::new());
    }
    // Row numbers that R or pandas added stand before the labels, or in their place.
    let has_labels_too = rows.iter().any(|row| is_word(row.cell(1))) || rows.len() + 2 == columns.len();
    if is_unnamed(&columns[0])
        && is_numbered(rows)
        && (has_labels_too || rows.len() + 1 == columns.len())
        && !names_rows(rows, &columns)
    {
        keep_columns(rows, |column| column > 0);
        columns.remove(0);
    }
    let has_labels = is_unnamed(&columns[0])
        || rows.iter().any(|row| is_word(row.cell(0)))
        || rows.len() < columns.len() && is_word(&columns[0]) && names_rows(rows, &columns[1..]);
    if !has_labels {
        let names = columns.iter().map(String::as_str);
        if !names.clone().any(is_word) && !counts_up(names) {
            return Err(sheet.error(header, "cannot tell whether this line is a header or data").help(LAYOUTS));
        }
        return match rows.len() == columns.len() {
            true => Ok(Labels { rows: columns.clone(), columns, header }),
            false => Err(not_square(rows.len(), columns.len())),
        };
    }
    let labels = first_cells(rows);
    keep_columns(rows, |column| column > 0);
    columns.remove(0);
    restore_names(&mut columns, &labels);
    Ok(Labels { rows: labels, columns, header })
}

/// A header may be in capitals. R turns the column `0-49` into `X0.49`, and calls columns without a name `V1`, `V2`….
fn restore_names(columns: &mut [String], labels: &[String]) {
    let mangled = |label: &str| {
        let name = label.replace(|c: char| !c.is_alphanumeric() && c != '_', ".");
        if label.starts_with(char::is_alphabetic) { name } else { format!("X{name}") }
    };
    let is_generic = columns.len() == labels.len()
        && !labels.iter().any(|label| columns.contains(label))
        && counts_up(columns.iter().map(|name| name.strip_prefix(['V', 'X']).unwrap_or_default()));
    for (column, label) in columns.iter_mut().zip(labels) {
        let is_respelled = *column == mangled(label) || column.to_lowercase() == label.to_lowercase();
        if is_generic || is_respelled && !labels.contains(column) {
            column.clone_from(label);
        }
    }
}

/// Removes a last column and a last row that are called totals and are the sums of the others.
fn drop_margins(rows: &mut Vec<Record>, labels: &mut Labels, notation: &Notation, notes: &mut Vec<String>) {
    let is_margin = |name: &&String| MARGINS.contains(&name.to_lowercase().as_str());
    let value = |cell: &str| notation.number(cell).map_or(0.0, |printed| printed.value.to_f64());
    let agrees = |sum: f64, total: &str| (sum - value(total)).abs() <= 0.01 * sum.abs();
    if let (Some(name), [body @ .., last]) = (labels.rows.last().filter(is_margin), &rows[..])
        && (0..last.extent()).all(|at| agrees(body.iter().map(|row| value(row.cell(at))).sum(), last.cell(at)))
    {
        notes.push(format!("The row {} holds sums, and is no state.", shown(name)));
        rows.pop();
        labels.rows.pop();
    }
    let last = labels.columns.len().saturating_sub(1);
    if let Some(name) = labels.columns.last().filter(is_margin).filter(|name| !labels.rows.contains(name))
        && rows.iter().all(|row| agrees(row.iter().take(last).map(value).sum(), row.cell(last)))
    {
        notes.push(format!("The column {} holds sums, and is no state.", shown(name)));
        keep_columns(rows, |column| column != last);
        labels.columns.pop();
    }
}
