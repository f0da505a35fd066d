//! Numbers as people and spreadsheets write them.

use super::{Values, shown};
use crate::number::Rational;

/// A number, and how finely it was printed.
#[derive(Clone, Default)]
pub struct Printed {
    pub value: Rational,
    /// The decimal place of the last digit; none for a fraction, which is exact.
    pub places: Option<i32>,
    /// Whether it ends in a 0 that a spreadsheet would have dropped.
    pub is_padded: bool,
}

/// What a comma and a point mean in one file.
pub struct Notation {
    values: Values,
    /// The mark that is decimal in a number such as `1,234`, if the file shows which.
    decimal: Option<char>,
    /// The mark that files with this delimiter usually have.
    usual: char,
}

const MARKS: [char; 2] = ['.', ','];
/// These never are a decimal mark.
const GROUPERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Whether a cell says that there is nothing to count.
pub fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "–" | "—" | ".")
}

/// Whether a cell says that its value is not known.
#[inline]
pub fn is_missing(cell: &str) -> bool {
    matches!(cell, "" | "NA" | "N/A" | "n/a" | "#N/A" | "NaN" | "nan" | "NULL" | "null" | "<NA>" | "\\N")
}

/// Whether a cell is a number in some notation.
pub fn is_number(cell: &str) -> bool {
    MARKS.iter().any(|&decimal| parse(cell, decimal).is_some())
}

/// Whether the cell is groups of three digits with `mark` between them.
fn is_grouped(cell: &str, mark: impl Fn(char) -> bool) -> bool {
    let mut groups = cell.trim_start_matches(['-', '+']).split(mark);
    let digits = |group: &str| group.bytes().all(|c| c.is_ascii_digit());
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && digits(first) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && digits(group))
}

/// The number, and whether it has a percent sign.
fn parse(cell: &str, decimal: char) -> Option<(Printed, bool)> {
    let (text, is_percent) = cell.strip_suffix('%').map_or((cell, false), |text| (text.trim_end(), true));
    if let Some((above, below)) = text.split_once('/') {
        let [above, below] = [above, below].map(|part| part.trim().parse::<i64>().ok());
        let value = Rational::ratio(above?, below.filter(|&below| below > 0)?);
        return Some((Printed { value, ..Printed::default() }, is_percent));
    }
    let text = text.replace('−', "-");
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let is_grouper = |c: char| GROUPERS.contains(&c) || MARKS.contains(&c);
    if whole.contains(is_grouper) && !is_grouped(whole, is_grouper) || text.contains('_') {
        return None;
    }
    // Larger exponents are no measurements, and would make long numbers of short cells.
    let exponent = exponent.parse::<i32>().ok().filter(|exponent| (-400..=400).contains(exponent))?;
    let value = Rational::parse(&format!("{}.{fraction}e{exponent}", whole.replace(is_grouper, "")))?;
    let (places, is_padded) = (Some(fraction.len() as i32 - exponent), fraction.len() > 1 && fraction.ends_with('0'));
    Some((Printed { value, places, is_padded }, is_percent))
}

impl Notation {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, values: Values, delimiter: Option<u8>) -> Self {
        let usual = if delimiter == Some(b';') { ',' } else { '.' };
        let (mut seen, mut has_whole) = ([false; 2], false);
        for cell in cells {
            has_whole |= !cell.is_empty() && cell.bytes().all(|c| c.is_ascii_digit());
            for (index, mark) in MARKS.into_iter().enumerate() {
                seen[index] = seen[index]
                    || cell.contains(mark) && parse(cell, mark).is_some() && parse(cell, MARKS[1 - index]).is_none();
            }
        }
        let decimal = match seen {
            [true, false] => Some('.'),
            [false, true] => Some(','),
            // Beside plain whole counts, the unusual mark groups thousands.
            [false, false] if values == Values::Counts && has_whole => Some(usual),
            _ => None,
        };
        Self { values, decimal, usual }
    }

    /// A cell's number. A percentage becomes a probability.
    pub fn number(&self, cell: &str) -> Result<Printed, String> {
        let is_share = matches!(self.values, Values::Probabilities | Values::Percent);
        let (mut printed, is_percent) = match MARKS.map(|decimal| parse(cell, decimal)) {
            [None, None] => return Err(format!("{} is no number", shown(cell))),
            [Some(point), Some(comma)] if point.0.value != comma.0.value => {
                let mark = if cell.contains('.') { '.' } else { ',' };
                let [decimal, grouped] = if mark == '.' { [point, comma] } else { [comma, point] };
                match self.decimal {
                    // No share is in the thousands.
                    _ if is_share => decimal,
                    Some(known) if known != mark => grouped,
                    known if self.values == Values::Rates && known.unwrap_or(self.usual) == mark => decimal,
                    Some(_) if decimal.0.value.to_i64().is_some() && mark == self.usual => decimal,
                    _ => {
                        let [decimal, grouped] = [decimal, grouped].map(|(printed, _)| printed.value.to_readable());
                        return Err(format!("{} could be {decimal} or {grouped}; write it unambiguously", shown(cell)));
                    }
                }
            }
            [Some(only), _] | [_, Some(only)] => only,
        };
        if is_percent && !is_share {
            return Err(format!("{} is a percentage; a table of them takes `--values percent`", shown(cell)));
        }
        if is_percent || self.values == Values::Percent {
            printed.value = &printed.value * &unit(2);
            printed.places = printed.places.map(|places| places + 2);
        }
        Ok(printed)
    }
}

/// One unit of a decimal place.
pub fn unit(place: i32) -> Rational {
    Rational::parse(&format!("1e{}", -place)).unwrap_or_default()
}
