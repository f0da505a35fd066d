//! Logs with one observation on each line.
//!
//! The file is read with the cheapest `Method` first, and again with the next if its order is not
//! the one that the method needs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::moves::{Moves, canonical};
use super::notation::is_missing;
use super::sheet::{Record, Sheet};
use super::table::is_numbered;
use super::tally::Tally;
use super::time::{DateOrder, Spacing, Time, is_ambiguous};
use super::{Request, shown};
use crate::diagnostic::{Checked, Code, Diagnostic};
use crate::memory;

/// The header is looked for among this many lines.
const PREVIEW: usize = 50;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    /// Ids rise, so one that is left never returns: constant memory.
    Grouped,
    /// Each id's lines are in order: its last observation is kept.
    Interleaved,
    /// All observations are kept and sorted.
    Sorted,
}

struct Log<'a> {
    sheet: &'a Sheet,
    header: Option<Record>,
    /// The number of lines before the data, and of columns in them.
    skipped: usize,
    width: usize,
    state: usize,
    id: Option<usize>,
    time: Option<usize>,
}

#[derive(Clone, Copy)]
struct Visit {
    state: Option<u32>,
    /// Without a column of times, the number of earlier visits in the history.
    time: Time,
    place: u64,
}

/// One reading of the file.
struct Pass<'a> {
    log: &'a Log<'a>,
    tally: Tally,
    spacing: Spacing,
}

pub fn read(
    sheet: &Sheet,
    state: &str,
    id: Option<&str>,
    time: Option<&str>,
    request: &Request,
    notes: &mut Vec<String>,
) -> Checked<Moves> {
    let log = Log::find(sheet, state, id, time, request.no_header, notes)?;
    let order = log.date_order()?;
    let (mut method, mut step) = (Method::Grouped, None);
    let tally = Tally::run(sheet, request.periods, |fresh| {
        loop {
            let mut pass = Pass { log: &log, tally: fresh(), spacing: Spacing::default() };
            if let Some(next) = pass.run(method, order)? {
                method = next;
                continue;
            }
            step = pass.spacing.step().map_err(|([least, most], place)| {
                let message = format!(
                    "the visits are at uneven times, so they are not steps: \
                     the gap before this one is {most}, and the shortest is {least}"
                );
                sheet.error(place, message).help(
                    "resample to one spacing, with a blank state where none was seen; \
                     or leave `--time` out to count each visit as one step",
                )
            })?;
            return Ok(pass.tally);
        }
    })?;
    notes.push(match step.zip(time) {
        Some((step, column)) => format!("One step is {step} in the column {}.", shown(column)),
        None => "One step is one line of a history, in the order of the file; `--time` names a column of times.".into(),
    });
    notes.extend(
        log.id
            .is_none()
            .then(|| "The whole file is one history; `--id` names a column that tells several apart.".into()),
    );
    Ok(tally.finish(notes))
}

impl<'a> Log<'a> {
    fn find(
        sheet: &'a Sheet,
        state: &str,
        id: Option<&str>,
        time: Option<&str>,
        no_header: bool,
        notes: &mut Vec<String>,
    ) -> Checked<Self> {
        let preview = sheet.records()?.take(PREVIEW)?;
        let last = preview.last().ok_or_else(|| sheet.general("there is no data in it"))?;
        let is_wide = |line: &Record| line.filled().count() > 1;
        let is_named = !no_header && state.parse::<usize>().is_err();
        let is_header = |line: &Record| is_named && line.column(state).is_some() && (is_wide(line) || !is_wide(last));
        let top = preview.iter().position(is_header).or_else(|| preview.iter().position(is_wide)).unwrap_or(0);
        notes.extend(preview[..top].iter().map(|line| format!("The line {} is not part of the log.", line.text())));
        let (header, body) = ((!no_header).then(|| preview[top].clone()), &preview[top + usize::from(!no_header)..]);
        let width = preview[top].cells.len();
        // R's `write.table` has no cell above its row names.
        let shift = usize::from(!no_header && is_numbered(body) && body.iter().all(|line| line.extent() == width + 1));
        let column = |name: &str| sheet.column(header.as_ref(), name, width).map(|column| column + shift);
        let (state, id, time) = (column(state)?, id.map(column).transpose()?, time.map(column).transpose()?);
        // A column called `id` tells histories apart, unless it only numbers the lines.
        let own_id = header.as_ref().and_then(|header| header.column("id")).map(|column| column + shift);
        let repeats =
            |&column: &usize| body.iter().map(|line| line.cell(column)).collect::<FxHashSet<_>>().len() < body.len();
        let id = id.or_else(|| {
            let found = own_id.filter(|&column| column != state && Some(column) != time).filter(repeats);
            found.inspect(|_| notes.push("The column `id` tells the histories apart.".into()))
        });
        let is_data =
            |line: &&Record| !is_named && body.iter().any(|other| other.cell(state) == line.cell(state - shift));
        if let Some(line) = header.as_ref().filter(is_data) {
            let error = sheet.error(line.place, "this line looks like data, not like a header");
            return Err(error.help("if it is data, pass `--no-header`"));
        }
        if id == Some(state) || time == Some(state) || id.is_some() && id == time {
            return Err(sheet.general("`--state`, `--id` and `--time` must name different columns"));
        }
        Ok(Self { sheet, header, skipped: top + usize::from(!no_header), width: width + shift, state, id, time })
    }

    /// Gives `take` each line of data until it returns a value.
    fn scan<T>(&self, mut take: impl FnMut(&Record) -> Checked<Option<T>>) -> Checked<Option<T>> {
        let (mut records, mut record) = (self.sheet.records()?, Record::default());
        records.take(self.skipped)?;
        let heading = self.header.as_ref().map(|header| &header.cells);
        while records.read(&mut record)? {
            if record.cells.len() != self.width {
                self.check_width(&record)?;
            }
            // Files that were joined repeat their header.
            if self.width > 1 && heading.is_some_and(|cells| cells.as_slice() == record.cells.as_slice()) {
                continue;
            }
            if let Some(found) = take(&record)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    #[cold]
    fn check_width(&self, record: &Record) -> Checked<()> {
        let needed = self.header.as_ref().map_or(self.width, Record::extent);
        let is_short = record.cells.len() < needed && self.sheet.delimiter().is_some();
        if !is_short && (record.extent() <= self.width || self.header.is_none() && self.sheet.delimiter().is_none()) {
            return Ok(());
        }
        let message = format!("the line {} does not have the log's {} columns", record.text(), self.width);
        Err(self.sheet.error(record.place, message).help("remove it if it is no data; put a comma in a cell in quotes"))
    }

    /// Finds a date that can be read in only one way.
    fn date_order(&self) -> Checked<DateOrder> {
        let Some(column) = self.time else { return Ok(DateOrder::Day) };
        let mut example = None;
        let order = self.scan(|record| {
            let cell = record.cell(column);
            let [day, month] =
                [DateOrder::Day, DateOrder::Month].map(|order| Time::parse(cell, order).map(|time| time.value));
            if !is_ambiguous(cell) || month.is_none() {
                return Ok(Some(DateOrder::Day));
            }
            example = example.take().or_else(|| (day != month).then(|| (shown(cell), record.place)));
            Ok(day.is_none().then_some(DateOrder::Month))
        })?;
        match (order, example) {
            (None, Some((cell, place))) => Err(self
                .sheet
                .error(place, format!("{cell} could have the day or the month first"))
                .help("write dates as year-month-day")),
            _ => Ok(order.unwrap_or(DateOrder::Day)),
        }
    }
}

impl Pass<'_> {
    /// Counts the whole file, or stops and says which method its order needs.
    fn run(&mut self, method: Method, order: DateOrder) -> Checked<Option<Method>> {
        let (log, sheet) = (self.log, self.log.sheet);
        let mut id = String::new();
        // Whether ids have risen so far as text, and as numbers do.
        let mut rising = [true; 2];
        let mut histories: FxHashMap<Box<str>, usize> = FxHashMap::default();
        let (mut current, mut latest): (usize, Vec<Option<Visit>>) = (0, Vec::new());
        let mut all: Vec<(usize, Visit)> = Vec::new();
        let needed = log.scan(|record| {
            let own = log.id.map_or("the file", |column| record.cell(column));
            if is_missing(own) {
                return Err(sheet.error(record.place, "the id is missing").help("give every line its history's id"));
            }
            let own = if own.ends_with('0') { canonical(own) } else { own };
            if own != id {
                if method == Method::Grouped {
                    rising = [rising[0] && own > &*id, rising[1] && (own.len(), own) > (id.len(), &*id)];
                    if rising == [false; 2] {
                        return Ok(Some(Method::Interleaved));
                    }
                    latest.clear();
                }
                current = histories.get(own).copied().unwrap_or(latest.len());
                if current == latest.len() {
                    histories.extend((method != Method::Grouped).then(|| (own.into(), current)));
                    latest.push(None);
                    self.tally.histories += 1;
                }
                own.clone_into(&mut id);
            }
            let before = latest[current];
            let visit = self.visit(record, before, order)?;
            latest[current] = Some(visit);
            match before {
                _ if method == Method::Sorted => {
                    if all.len() == all.capacity() {
                        memory::reserve(2.0 * size_of_val(&all[..]) as f64).map_err(|lack| too_large(sheet, lack))?;
                    }
                    all.push((current, visit));
                }
                Some(before) if visit.time.value < before.time.value => return Ok(Some(Method::Sorted)),
                Some(before) => self.step(before, visit)?,
                None => {}
            }
            Ok(None)
        })?;
        all.sort_unstable_by(|(a, x), (b, y)| {
            a.cmp(b).then(x.time.value.total_cmp(&y.time.value)).then(x.place.cmp(&y.place))
        });
        all.array_windows().filter(|[a, b]| a.0 == b.0).try_for_each(|[a, b]| self.step(a.1, b.1))?;
        Ok(needed)
    }

    #[inline]
    fn visit(&mut self, record: &Record, before: Option<Visit>, order: DateOrder) -> Checked<Visit> {
        let (sheet, place) = (self.log.sheet, record.place);
        let time = match self.log.time.map(|column| record.cell(column)) {
            None => Time::plain(before.map_or(0.0, |before| before.time.value + 1.0)),
            Some(cell) => Time::parse(cell, order)
                .filter(|time| before.is_none_or(|before| before.time.is_like(*time)))
                .ok_or_else(|| {
                    let message = if is_missing(cell) {
                        "the time is missing".into()
                    } else {
                        format!("cannot read the time {}", shown(cell))
                    };
                    sheet
                        .error(place, message)
                        .help("times are all numbers, or all dates such as 2024-03-31 or 2024-03-31 14:30")
                })?,
        };
        Ok(Visit { state: self.tally.state(record.cell(self.log.state), sheet, place)?, time, place })
    }

    #[inline]
    fn step(&mut self, from: Visit, to: Visit) -> Checked<()> {
        if from.time.value == to.time.value {
            let error = self
                .log
                .sheet
                .error(to.place, "a history has this time twice, and visits at uneven times are not steps");
            return Err(error.help(match self.log.id {
                Some(_) => "keep one line for each id and time",
                None => "if the file has several histories, name the column that tells them apart with `--id`",
            }));
        }
        self.spacing.add(from.time, to.time, to.place);
        self.tally.add((from.state, from.time.value), (to.state, to.time.value));
        Ok(())
    }
}

fn too_large(sheet: &Sheet, shortage: memory::Shortage) -> Box<Diagnostic> {
    let message = format!("{} is past the limit of this machine: sorting it takes {shortage}", sheet.name());
    Diagnostic::general(Code::Limit, message).help("sort the file by id and time first")
}
