//! The sections of a `.drn` file before `@model`.

use rustc_hash::FxHashMap;

use super::line::{Line, Lines};
use super::{Declared, Kind, unsupported};
use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::number::Rational;

pub struct Header<'a> {
    pub kind: Kind,
    pub states: Declared,
    pub choices: Option<Declared>,
    /// The names of the reward structures, of which some may be empty.
    pub rewards: Vec<&'a str>,
    pub rewards_span: Span,
    placeholders: FxHashMap<u64, [Rational; 2]>,
}

impl<'a> Header<'a> {
    /// Reads up to and including the line `@model`.
    pub fn read(lines: &mut Lines<'a>) -> Checked<Self> {
        let (mut kind, mut states, mut choices, mut rewards) = (None, None, None, None);
        let mut placeholders = FxHashMap::default();
        let model = loop {
            let mut line = lines.next().ok_or_else(|| lines.ends_before("its `@model` section"))?;
            let span = line.span();
            if line.eat("@model") {
                break span;
            } else if line.eat("@type:") {
                kind = Some(Kind::named(line.rest().trim(), line.span())?);
            } else if line.eat("@value_type:") {
                let name = line.rest().trim();
                if !["double", "rational"].contains(&name.trim_end_matches("-interval")) {
                    return Err(unsupported(name, line.span()));
                }
            } else if line.eat("@parameters") {
                if let Some(names) = content(lines).filter(|names| !names.rest().trim().is_empty()) {
                    return Err(unsupported("parametric", names.span()));
                }
            } else if line.eat("@reward_models") {
                rewards = content(lines);
            } else if line.eat("@nr_states") {
                states = Some(count(lines, "state")?);
            } else if line.eat("@nr_choices") {
                choices = Some(count(lines, "choice")?);
            } else if line.eat("$") {
                let (number, _) = line.whole("the number of a placeholder")?;
                line.expect(":")?;
                placeholders.insert(number, line.bounds()?);
                line.finish()?;
            } else if !line.eat("//") && !line.eat("@placeholders") {
                return Err(line.expected("a section such as `@type:` or `@model`"));
            }
        };
        let lacks = |section| Diagnostic::new(Code::Format, model, format!("`{section}` must come before `@model`"));
        let mut header = Self {
            kind: kind.ok_or_else(|| lacks("@type:"))?,
            states: states.ok_or_else(|| lacks("@nr_states"))?,
            choices,
            rewards: Vec::new(),
            rewards_span: rewards.map_or(model, |line| line.span()),
            placeholders,
        };
        header.name_rewards(rewards.map_or("", |line| line.rest()), lines.clone());
        Ok(header)
    }

    /// A structure without a name leaves only a gap in the line of names, and Storm ends that line
    /// with a space. So the first list of rewards says how many there are.
    fn name_rewards(&mut self, names: &'a str, lines: Lines) {
        let list_length = |mut line: Line| {
            line.word();
            line.word();
            self.rewards(&mut line, |_, _| {}).ok()?
        };
        let length = lines.filter(|line| line.peek() != b'/').take(2).find_map(list_length).unwrap_or(0);
        self.rewards = names.split_whitespace().collect();
        if self.rewards.len() < length && names.split(' ').count() >= length {
            self.rewards = names.split(' ').take(length).collect();
        }
    }

    /// A number, an interval or a placeholder.
    #[inline(always)]
    pub fn value(&self, line: &mut Line) -> Checked<[Rational; 2]> {
        if line.eat("$") { self.placeholder(line) } else { line.bounds() }
    }

    fn placeholder(&self, line: &mut Line) -> Checked<[Rational; 2]> {
        let (number, span) = line.whole("the number of a placeholder")?;
        let unknown = || Diagnostic::new(Code::Format, span, format!("the placeholder `${number}` is not declared"));
        self.placeholders.get(&number).cloned().ok_or_else(unknown)
    }

    /// Reads the list of rewards that the line may go on with, and gives its length. `take` gets no zeros.
    #[inline]
    pub fn rewards(&self, line: &mut Line, mut take: impl FnMut(usize, [Rational; 2])) -> Checked<Option<usize>> {
        let mut length = 0;
        if !line.eat("[") || line.eat("]") {
            return Ok(None);
        }
        while length == 0 || line.eat(",") {
            let span = line.span();
            let amount = self.value(line)?;
            if !amount.iter().all(Rational::is_zero) {
                take(length, super::draft::reward(amount, span)?);
            }
            length += 1;
        }
        line.expect("]").map(|()| Some(length))
    }
}

/// The line that belongs to a section. It may be blank, or left out.
fn content<'a>(lines: &mut Lines<'a>) -> Option<Line<'a>> {
    lines.clone().next_raw().filter(|line| !line.rest().trim_start().starts_with('@')).and_then(|_| lines.next_raw())
}

fn count(lines: &mut Lines, noun: &'static str) -> Checked<Declared> {
    let what = format!("the number of {noun}s");
    let mut line = lines.next().ok_or_else(|| lines.ends_before(&what))?;
    let (count, span) = line.whole(&what)?;
    line.finish()?;
    Declared::new(count, noun, span)
}
