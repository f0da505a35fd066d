//! What a table or a log says, before any uncertainty is made.

use rustc_hash::FxHashMap;

use super::notation::Printed;
use super::sheet::Sheet;
use super::shown;
use crate::diagnostic::Checked;
use crate::formats::one_line;

const MAX_STATES: usize = 1_000_000;

pub struct Moves {
    pub states: Vec<String>,
    /// Sorted by state, and then by period.
    pub rows: Vec<Row>,
}

pub struct Row {
    pub state: u32,
    pub period: u32,
    /// Where the row starts in a table.
    pub place: Option<u64>,
    /// Sorted by successor. A move that is not listed was not seen, or not printed.
    pub moves: Vec<Move>,
}

pub struct Move {
    pub to: u32,
    pub value: Printed,
    /// If the table gives intervals, `value` is the lower end.
    pub upper: Option<Printed>,
}

/// The names of states, numbered as they appear.
#[derive(Default)]
pub struct Names {
    pub list: Vec<String>,
    numbers: FxHashMap<Box<str>, u32>,
}

/// `3.0` is the state `3`: a column with gaps often comes out of a program as decimals.
pub fn canonical(name: &str) -> &str {
    let is_whole = |text: &str| text.parse::<i64>().is_ok();
    let is_zeros = |text: &str| !text.is_empty() && text.bytes().all(|c| c == b'0');
    name.split_once('.').filter(|(whole, zeros)| is_whole(whole) && is_zeros(zeros)).map_or(name, |(whole, _)| whole)
}

impl Names {
    #[inline]
    pub fn find(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).or_else(|| self.numbers.get(canonical(name))).copied()
    }

    /// The number of the state that is named at `place`.
    #[inline]
    pub fn number(&mut self, name: &str, sheet: &Sheet, place: u64) -> Checked<u32> {
        self.find(name).map_or_else(|| self.add(canonical(name), sheet, place), Ok)
    }

    fn add(&mut self, name: &str, sheet: &Sheet, place: u64) -> Checked<u32> {
        if name.is_empty() {
            return Err(sheet.error(place, "the name of a state is missing"));
        }
        if one_line(name) != name {
            let message = format!("the state {} has a line break or a control character in it", shown(name));
            return Err(sheet.error(place, message).help("is a quote left open?"));
        }
        if self.list.len() == MAX_STATES {
            return Err(sheet.limit("a million states").help("is this the column of states?"));
        }
        self.numbers.insert(name.into(), self.list.len() as u32);
        self.list.push(name.into());
        Ok(self.list.len() as u32 - 1)
    }
}

impl Moves {
    /// A note on two states that may be one, spelled in two ways.
    pub fn look_alikes(&self) -> Option<String> {
        let mut seen = FxHashMap::default();
        let (first, second) = self.states.iter().find_map(|name| Some((seen.insert(skeleton(name), name)?, name)))?;
        Some(format!("Warning: {} and {} look alike, but count as two states.", shown(first), shown(second)))
    }
}

/// A name without its case, its last full stop, the width of its letters and the form of its accents.
fn skeleton(name: &str) -> String {
    let mut skeleton = String::new();
    for c in name.trim_end_matches('.').to_lowercase().chars().filter(|c| !c.is_whitespace()) {
        match c {
            '\u{300}'..='\u{36f}' => {
                skeleton.pop();
                skeleton.push('?');
            }
            'à'..='ž' => skeleton.push('?'),
            '！'..='～' => skeleton.extend(char::from_u32(c as u32 - 0xfee0)),
            _ => skeleton.push(c),
        }
    }
    skeleton
}
