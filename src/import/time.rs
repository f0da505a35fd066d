//! Times of observations, and whether the gaps between them are steps of one length.

const DAY: f64 = 86_400.0;
/// Gaps may differ by this share, as times that are printed to a few digits do.
const TOLERANCE: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct Time {
    /// A plain number, or the seconds of a date.
    pub value: f64,
    /// For a date, the number of its month since the year 0, and its day in the month. The last day is 0.
    calendar: Option<(i32, u8)>,
}

/// Which comes first in a date such as `01/02/2024`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    Day,
    Month,
}

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Whether the meaning of a cell depends on the [`DateOrder`].
pub fn is_ambiguous(cell: &str) -> bool {
    let mut parts = cell.split(['/', '-']);
    parts.clone().count() >= 3 && parts.by_ref().take(2).all(|part| part.len() <= 2 && part.parse::<u8>().is_ok())
}

/// Takes the digits that `text` starts with, and gives their number too.
#[inline]
fn digits(text: &mut &str) -> Option<(i32, usize)> {
    let length = text.bytes().take_while(u8::is_ascii_digit).count();
    let (number, rest) = text.split_at(length);
    *text = rest;
    (1..=8).contains(&length).then(|| (number.bytes().fold(0, |value, c| value * 10 + i32::from(c - b'0')), length))
}

fn month_name(text: &mut &str) -> Option<i32> {
    let month = MONTHS.iter().position(|name| text.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(name)))?;
    *text = text.trim_start_matches(char::is_alphabetic);
    Some(month as i32 + 1)
}

#[inline]
fn skip(text: &mut &str, marks: &[u8]) -> bool {
    let length = text.bytes().take_while(|c| marks.contains(c)).count();
    *text = &text[length..];
    length > 0
}

impl Time {
    pub fn plain(value: f64) -> Self {
        Self { value, calendar: None }
    }

    #[inline]
    pub fn parse(cell: &str, order: DateOrder) -> Option<Self> {
        let plain = |value: f64| value.is_finite().then_some(Self::plain(value));
        match cell.parse() {
            Ok(value) => plain(value),
            Err(_) => Self::date(cell, order).or_else(|| plain(clock(cell).or(cell.replace(',', ".").parse().ok())?)),
        }
    }

    fn date(mut text: &str, order: DateOrder) -> Option<Self> {
        let text = &mut text;
        let next = |text: &mut &str| skip(text, b"-/., ").then(|| digits(text))?;
        let year = |(year, length)| match length {
            4 => Some(year),
            2 => Some(year + if year < 69 { 2000 } else { 1900 }),
            _ => None,
        };
        let (year, month, day) = match (month_name(text), digits(text)) {
            (Some(month), _) => match next(text)? {
                (year, 4) => (year, month, 1),
                (day, _) => (year(next(text)?)?, month, day),
            },
            (None, Some((year, 4))) => match text.trim_start_matches(['-', ' ']).strip_prefix(['Q', 'q']) {
                Some(quarter) => {
                    *text = quarter;
                    (year, 3 * digits(text)?.0 - 2, 1)
                }
                None if text.starts_with(',') => return None,
                None => (year, next(text)?.0, if text.is_empty() { 1 } else { next(text)?.0 }),
            },
            (None, first) => {
                let (first, is_dotted) = (first?.0, text.starts_with('.'));
                skip(text, b"-/. ").then_some(())?;
                match month_name(text).ok_or_else(|| digits(text)) {
                    Ok(month) => (year(next(text)?)?, month, first),
                    Err(Some((year, 4))) if text.is_empty() => (year, first, 1),
                    Err(second) if is_dotted || order == DateOrder::Day => (year(next(text)?)?, second?.0, first),
                    Err(second) => (year(next(text)?)?, first, second?.0),
                }
            }
        };
        let seconds = if text.is_empty() { 0.0 } else { skip(text, b"T ").then(|| clock(text))?? };
        let first = (1..=12).contains(&month).then(|| days(year, month))?;
        let length = days(year + month / 12, month % 12 + 1) - first;
        let calendar = Some((year * 12 + month, if day == length { 0 } else { day as u8 }));
        (1..=length).contains(&day).then_some(Self { value: f64::from(first + day) * DAY + seconds, calendar })
    }

    /// Whether both are dates or both are plain numbers.
    pub fn is_like(self, other: Self) -> bool {
        self.calendar.is_some() == other.calendar.is_some()
    }
}

/// The days from a fixed one to the first of a month. Years start in March, so that the leap day is last.
fn days(year: i32, month: i32) -> i32 {
    let (year, month) = (year + 400 - i32::from(month < 3), (month + 9) % 12);
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5
}

/// The seconds since midnight in UTC of `hh:mm[:ss[.fff]] [AM|PM] [Z|±hh:mm]`.
fn clock(mut text: &str) -> Option<f64> {
    let text = &mut text;
    let (mut hour, minute) = (digits(text)?.0, skip(text, b":").then(|| digits(text))??.0);
    let mut second = 0.0;
    if skip(text, b":") {
        let (number, rest) = text.split_at(text.bytes().take_while(|c| matches!(c, b'0'..=b'9' | b'.')).count());
        (second, *text) = (number.parse().ok()?, rest);
    }
    let mut offset = 0;
    match text.trim_start() {
        "" | "Z" | "UTC" => {}
        "AM" | "am" => hour %= 12,
        "PM" | "pm" => hour = hour % 12 + 12,
        zone => {
            let rest = &mut zone.strip_prefix(['+', '-'])?;
            let minutes = match digits(rest)? {
                (both, 4) => both / 100 * 60 + both % 100,
                (hours, 1 | 2) => hours * 60 + if skip(rest, b":") { digits(rest)?.0 } else { 0 },
                _ => return None,
            };
            offset = rest.is_empty().then_some(if zone.starts_with('-') { -minutes } else { minutes })?;
        }
    }
    (minute < 60 && second < 61.0).then(|| f64::from(hour) * 3600.0 + f64::from(minute - offset) * 60.0 + second)
}

/// The gaps between the consecutive observations of all histories.
#[derive(Default)]
pub struct Spacing {
    /// The shortest and the longest gap, each with the place where it ends.
    extremes: Option<[(f64, u64); 2]>,
    /// The number of months in every gap, or 0 if they are not all the same whole number of months.
    months: Option<i32>,
    is_dated: bool,
}

impl Spacing {
    #[inline]
    pub fn add(&mut self, from: Time, to: Time, place: u64) {
        let gap = (to.value - from.value, place);
        let [least, most] = self.extremes.get_or_insert([gap; 2]);
        if gap.0 < least.0 {
            *least = gap;
        } else if gap.0 > most.0 {
            *most = gap;
        }
        if let Some((from, to)) = from.calendar.zip(to.calendar) {
            let is_same_day = from.1 == to.1 || from.1.min(to.1) == 0 && from.1.max(to.1) >= 28;
            let months = if is_same_day { to.0 - from.0 } else { 0 };
            self.months = Some(if self.months.is_none_or(|known| known == months) { months } else { 0 });
            self.is_dated = true;
        }
    }

    /// The length of a step in words, or else the shortest and longest gap and the place of the latter.
    pub fn step(&self) -> Result<Option<String>, ([String; 2], u64)> {
        let Some([least, most]) = self.extremes else { return Ok(None) };
        // Local times a day or more apart shift by an hour when the clocks change.
        let allowed = (least.0 * TOLERANCE).max(if self.is_dated && least.0 >= DAY - 3600.0 { 7200.0 } else { 0.0 });
        match self.months {
            Some(months @ 1..) if months % 12 == 0 => Ok(Some(amount(f64::from(months / 12), "year"))),
            Some(months @ 1..) => Ok(Some(amount(months.into(), "month"))),
            _ if most.0 - least.0 <= allowed => Ok(Some(self.spell((least.0 + most.0) / 2.0))),
            _ => Err(([self.spell(least.0), self.spell(most.0)], most.1)),
        }
    }

    fn spell(&self, gap: f64) -> String {
        let units = [(DAY, "day"), (3600.0, "hour"), (60.0, "minute")];
        let (size, unit) = units.into_iter().find(|&(size, _)| gap >= size).unwrap_or((1.0, "second"));
        if self.is_dated { amount(gap / size, unit) } else { rounded(gap).to_string() }
    }
}

fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

fn amount(value: f64, unit: &str) -> String {
    format!("{} {unit}{}", rounded(value), if rounded(value) == 1.0 { "" } else { "s" })
}
