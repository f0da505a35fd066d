//! Tables with one move on each line.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::moves::{Move, Moves, Names, Row};
use super::notation::Notation;
use super::sheet::{Record, Sheet};
use super::table::{is_numbered, is_unnamed, is_word};
use super::{Values, listed, shown};
use crate::diagnostic::Checked;

const FROM: [&str; 8] = ["from", "source", "src", "origin", "fromstate", "statefrom", "current", "start"];
const TO: [&str; 9] = ["to", "target", "destination", "dst", "dest", "tostate", "stateto", "next", "end"];
const LOWER: [&str; 6] = ["lower", "low", "lo", "min", "lb", "lowerbound"];
const UPPER: [&str; 6] = ["upper", "high", "hi", "max", "ub", "upperbound"];

pub struct Columns {
    from: usize,
    to: usize,
    /// The other columns, apart from row names.
    others: Vec<usize>,
    has_header: bool,
    /// By how much the header's cells stand left of their columns.
    shift: usize,
}

fn position(header: &Record, names: &[&str]) -> Option<usize> {
    let plain = |cell: &str| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    names.iter().find_map(|name| header.iter().position(|cell| plain(cell) == *name))
}

impl Columns {
    /// The columns that a header calls `from` and `to`, or the like.
    pub fn named(header: &Record) -> Option<(usize, usize)> {
        position(header, &FROM).zip(position(header, &TO))
    }

    /// The columns, if the table is an edge list.
    pub fn find(rows: &[Record], no_header: bool) -> Option<Self> {
        let (first, body) = rows.split_first()?;
        let width = rows.iter().map(Record::extent).max()?;
        // R's `write.table` has no cell above its row names.
        let shift = usize::from(first.cells.len() + 1 == width && is_numbered(body));
        // A matrix can have states called `start` and `end`, but then its rows have these names too.
        let is_matrix = !body.is_empty() && body.iter().all(|row| first.iter().skip(1).any(|name| name == row.cell(0)));
        let has_words = |column| body.iter().any(|row| is_word(row.cell(column)));
        if let Some((from, to)) = Self::named(first).filter(|_| !no_header && !is_matrix)
            && (position(first, &FROM[..1]).is_some() && position(first, &TO[..1]).is_some()
                || body.iter().all(|row| row.cell(to + shift).parse::<u64>().is_ok()) && body.len() != width
                || has_words(to + shift))
        {
            let is_other = |&column: &usize| column != from && column != to && !is_unnamed(first.cell(column));
            let others = (0..first.extent()).filter(is_other).map(|column| column + shift).collect();
            return Some(Self { from: from + shift, to: to + shift, others, has_header: true, shift });
        }
        // Without those names, it is two columns of states and then numbers.
        let from = usize::from(shift == 1 || is_unnamed(first.cell(0)) && is_numbered(body));
        let others: Vec<usize> = (from + 2..width).collect();
        let has_header = !no_header && is_word(first.cell(width - 1 - shift));
        let is_square = rows.len() == width || rows.len() == width + 1;
        let is_list = body.iter().all(|row| is_word(row.cell(from + 1))) && !body.is_empty()
            || no_header && !is_square && !has_words(0);
        (is_list && matches!(others.len(), 1 | 2)).then_some(Self { from, to: from + 1, others, has_header, shift })
    }

    /// The column of values, or those of the lower and upper ends.
    fn values(&self, sheet: &Sheet, header: &Record, values: Values) -> Checked<(usize, Option<usize>)> {
        let find = |names: &[&str]| position(header, names).filter(|_| self.has_header).map(|at| at + self.shift);
        let names: &[&str] = match values {
            Values::Probabilities => &["probability", "probabilities", "prob", "p", "value"],
            Values::Percent => &["percent", "percentage", "pct", "value"],
            Values::Counts => &["count", "counts", "n", "freq", "frequency", "value"],
            Values::Rates => &["rate", "rates", "value"],
        };
        match (find(&LOWER).zip(find(&UPPER)), find(names), &self.others[..]) {
            (Some((lower, upper)), ..) if values != Values::Counts => Ok((lower, Some(upper))),
            (_, Some(value), _) => Ok((value, None)),
            (_, _, &[value]) if find(&LOWER).or(find(&UPPER)).is_none() => Ok((value, None)),
            (_, _, &[lower, upper]) if !self.has_header && values != Values::Counts => Ok((lower, Some(upper))),
            _ => Err(sheet
                .error(header.place, format!("cannot tell the column of values among {}", listed(header.filled())))
                .help("name it `value`; intervals of probabilities or rates take `lower` and `upper`")),
        }
    }
}

pub fn read(
    sheet: &Sheet,
    rows: &[Record],
    columns: Columns,
    values: Values,
    notes: &mut Vec<String>,
) -> Checked<Moves> {
    let header = &rows[0];
    let body: Vec<&Record> = rows.iter().filter(|row| !columns.has_header || row.cells != header.cells).collect();
    let (value, upper) = columns.values(sheet, header, values)?;
    let unused = columns.others.iter().filter(|&&column| column != value && Some(column) != upper);
    let unused: Vec<&str> = unused.map(|column| header.cell(column - columns.shift)).collect();
    notes.extend((!unused.is_empty()).then(|| format!("These columns are not used: {}.", listed(unused))));
    let numbers = body.iter().flat_map(|row| [value].into_iter().chain(upper).map(|column| row.cell(column)));
    let notation = Notation::of(numbers, values, sheet.delimiter());

    let mut names = Names::default();
    // Sources first, so that the states come in the order of their rows.
    body.iter().try_for_each(|row| names.number(row.cell(columns.from), sheet, row.place).map(drop))?;
    let mut sources: BTreeMap<u32, (u64, BTreeMap<u32, Move>)> = BTreeMap::new();
    let mut repeats = 0;
    for row in &body {
        if row.extent() > header.extent() + columns.shift {
            let error = sheet.error(row.place, "the line has more cells than the first one");
            return Err(error.help("a decimal comma needs quotes, or semicolons between the cells"));
        }
        let number = |column| match row.cell(column) {
            "" => Err(sheet.error(row.place, "the value is missing")),
            cell => notation.number(cell).map_err(|message| sheet.error(row.place, message)),
        };
        let [from, to] = [columns.from, columns.to].map(|column| names.number(row.cell(column), sheet, row.place));
        let (from, new) = (from?, Move { to: to?, value: number(value)?, upper: upper.map(number).transpose()? });
        match sources.entry(from).or_insert((row.place, BTreeMap::new())).1.entry(new.to) {
            Entry::Vacant(vacant) => drop(vacant.insert(new)),
            Entry::Occupied(mut old) if values == Values::Counts && new.value.value.sign().is_ge() => {
                old.get_mut().value.value = &old.get().value.value + &new.value.value;
                repeats += 1;
            }
            Entry::Occupied(_) => {
                let [from, to] = [columns.from, columns.to].map(|column| shown(row.cell(column)));
                return Err(sheet.error(row.place, format!("the move from {from} to {to} is listed a second time")));
            }
        }
    }
    notes.extend(
        (repeats > 0).then(|| format!("Lines that repeat a move are added to its count; there are {repeats}.")),
    );
    let row = |(state, (place, moves)): (u32, (u64, BTreeMap<u32, Move>))| Row {
        state,
        period: 0,
        place: Some(place),
        moves: moves.into_values().collect(),
    };
    Ok(Moves { states: names.list, rows: sources.into_iter().map(row).collect() })
}
