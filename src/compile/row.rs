//! One written row with its names resolved.

use rustc_hash::FxHashMap;

use super::constraint::Relation;
use super::pattern::Address;
use super::scope::{Resolver, suggest};
use super::term::{Node, Term};
use crate::diagnostic::{Checked, Code, Diagnostic, Span, nearest};
use crate::model::RowKind;
use crate::number::Rational;
use crate::syntax::MAX_DEPTH;
use crate::syntax::ast;

/// Each kind of row, and an example of its parameter if it has one.
pub const ROW_KINDS: [(&str, Option<&str>); 6] = [
    ("contaminated", Some("0.05")),
    ("total_variation", Some("0.05")),
    ("normalized", None),
    ("idm", Some("2")),
    ("confidence", Some("95%")),
    ("rates", None),
];

pub struct Row<'a> {
    /// A name from [`ROW_KINDS`], or none for plain bounds.
    pub kind: &'static str,
    parameter: Option<Term>,
    pub entries: Vec<Entry<'a>>,
    pub relations: Vec<Relation<'a>>,
    /// Whether no number in it depends on an index.
    pub is_fixed: bool,
    pub span: Span,
}

pub struct Entry<'a> {
    pub address: Address<'a>,
    /// `None` is `rest`.
    pub value: Option<Term>,
    pub loops: Vec<[Term; 2]>,
    pub guard: Option<Term>,
    pub value_span: Span,
    /// The two sides, if the value reads like `0.1 - 0.2`.
    pub dash: Option<[Span; 2]>,
}

impl<'a> Resolver<'a> {
    pub fn row(&mut self, row: &ast::Row) -> Checked<Row<'a>> {
        let (kind, parameter, entries) = match (&row.lead, &row.entries) {
            (Some(next), None) => {
                let value = Some(Term { node: Node::Whole(1), span: next.span });
                (
                    "",
                    None,
                    vec![Entry {
                        address: self.address(next)?,
                        value,
                        loops: Vec::new(),
                        guard: None,
                        value_span: next.span,
                        dash: None,
                    }],
                )
            }
            (lead, entries) => {
                let kind = lead.as_ref().map_or(Ok(("", None)), |lead| self.kind(lead));
                let (kind, parameter) = self.keep(kind).unwrap_or(("", None));
                let written = entries.as_deref().unwrap_or_default();
                self.check_repeats(written);
                (kind, parameter, written.iter().filter_map(|entry| self.entry(entry, kind)).collect())
            }
        };
        let mut relations = Vec::new();
        if let Some(constraints) = &row.constraints {
            if !kind.is_empty() {
                let error = Diagnostic::new(
                    Code::Constraint,
                    constraints.span,
                    format!("a `{kind}` row takes no `where` clause"),
                );
                return Err(error.help("constraints go with a plain row of bounds"));
            }
            let has_mistake = !self.errors.is_empty();
            self.relations(
                constraints,
                &|name| has_mistake || entries.iter().any(|entry| entry.address.family.name == name),
                &mut relations,
            )?;
        }
        let is_fixed =
            relations.is_empty() && entries.iter().flat_map(|entry| &entry.value).chain(&parameter).all(Term::is_fixed);
        Ok(Row { kind, parameter, entries, relations, is_fixed, span: row.span })
    }

    fn kind(&mut self, lead: &ast::Pattern) -> Checked<(&'static str, Option<Term>)> {
        let Some(&(kind, example)) = ROW_KINDS.iter().find(|(kind, _)| *kind == lead.name.text) else {
            let error = Diagnostic::new(
                Code::Syntax,
                lead.name.span,
                format!("there is no kind of row called `{}`", lead.name.text),
            );
            let kinds = ROW_KINDS.map(|(kind, _)| kind);
            return Err(match nearest(&lead.name.text, kinds) {
                Some(near) => suggest(error, lead.name.span, near),
                None => error.help(format!("the kinds are {}; put `|` between two rows", kinds.join(", "))),
            });
        };
        match (example, lead.arguments.as_deref()) {
            (Some(_), Some([parameter])) => Ok((kind, Some(self.number(parameter)))),
            (None, None) => Ok((kind, None)),
            (Some(example), _) => {
                Err(Diagnostic::new(Code::Parameter, lead.span, format!("`{kind}` takes one parameter"))
                    .help(format!("write, say, `{kind}({example})`")))
            }
            (None, Some(_)) => Err(Diagnostic::new(Code::Parameter, lead.span, format!("`{kind}` takes no parameter"))
                .help(format!("write `{kind} {{ … }}`"))),
        }
    }

    fn check_repeats(&mut self, entries: &[ast::Entry]) {
        let mut seen = FxHashMap::default();
        for ast::Entry { state, .. } in entries.iter().filter(|entry| entry.loops.is_empty() && entry.guard.is_none()) {
            let arguments: String = self.text[state.name.span.end..state.span.end].split_whitespace().collect();
            if let Some(first) = seen.insert((&*state.name.text, arguments), state.span) {
                let error = Diagnostic::new(
                    Code::DuplicateEntry,
                    state.span,
                    format!("the row lists `{}` twice", state.span.of(self.text)),
                );
                self.errors.push(
                    *error
                        .label("again here")
                        .also(first, "first here")
                        .help("add the two up, or correct one of the names"),
                );
            }
        }
    }

    fn entry(&mut self, entry: &ast::Entry, kind: &str) -> Option<Entry<'a>> {
        if entry.loops.len() > MAX_DEPTH {
            return self.keep(Err(Diagnostic::new(
                Code::Limit,
                entry.state.span,
                format!("this entry is past the limit of {MAX_DEPTH} loops"),
            )));
        }
        let outer = self.bound.len();
        let mut loops = Vec::new();
        for range in &entry.loops {
            loops.push([self.number(&range.first), self.number(&range.last)]);
            self.bound.push(range.name.text.to_string());
        }
        let address = self.address(&entry.state);
        let address = self.keep(address);
        let is_rest = entry.value.as_name().is_some_and(|name| name.text == "rest");
        if is_rest && !kind.is_empty() {
            let error = Diagnostic::new(Code::MisplacedRest, entry.value.span, format!("a `{kind}` row has no `rest`"));
            self.errors.push(*error.help(if kind == "rates" {
                "leave the entry out: staying needs no rate"
            } else {
                "write the number out"
            }));
        }
        let value = (!is_rest).then(|| self.number(&entry.value));
        let guard = entry.guard.as_ref().map(|guard| self.condition(guard));
        self.bound.truncate(outer);
        let dash = entry.value.as_rising_dash().map(|ends| ends.map(|end| end.span));
        Some(Entry { address: address?, value, loops, guard, value_span: entry.value.span, dash })
    }
}

impl Row<'_> {
    /// The kind with its parameter, for the state with these indices. `listed` are the row's states.
    pub fn evaluate_kind(&self, indices: &[i64], listed: &[u32]) -> Checked<RowKind> {
        let Some(term) = &self.parameter else {
            let mut constraints = Vec::new();
            self.relations.iter().try_for_each(|relation| relation.evaluate(indices, listed, &mut constraints))?;
            return Ok(match self.kind {
                "rates" => RowKind::Rates,
                "normalized" => RowKind::Normalized,
                _ if constraints.is_empty() => RowKind::Bounds,
                _ => RowKind::Constrained(constraints),
            });
        };
        let parameter = term.number(indices, "a parameter")?;
        let looks_like_percent = parameter > Rational::ONE && parameter < Rational::integer(100);
        RowKind::with_parameter(self.kind, parameter).map_err(|message| {
            let error = Diagnostic::new(Code::Parameter, term.span, message);
            if looks_like_percent {
                error.help("for a percentage, add `%`").fix("Add `%`", Span::at(term.span.end), "%")
            } else {
                error
            }
        })
    }
}

impl Entry<'_> {
    /// Runs `body` for each combination of the values of the `loops`.
    #[inline]
    pub fn repeat(
        loops: &[[Term; 2]],
        indices: &mut Vec<i64>,
        body: &mut dyn FnMut(&mut Vec<i64>) -> Checked<()>,
    ) -> Checked<()> {
        let Some(([first, last], inner)) = loops.split_first() else { return body(indices) };
        for value in first.integer(indices, "a range")?..=last.integer(indices, "a range")? {
            indices.push(value);
            let done = Self::repeat(inner, indices, body);
            indices.pop();
            done?;
        }
        Ok(())
    }

    /// How often the `loops` run, counted no further than `most`. A range that fails counts as empty.
    pub fn steps(loops: &[[Term; 2]], indices: &mut Vec<i64>, most: f64) -> f64 {
        let Some(([first, last], inner)) = loops.split_first() else { return 1.0 };
        let (Ok(first), Ok(last)) = (first.integer(indices, ""), last.integer(indices, "")) else { return 0.0 };
        let length = (last as f64 - first as f64 + 1.0).max(0.0);
        if length > most || inner.iter().flatten().all(Term::is_fixed) {
            return length * if length > most { 1.0 } else { Self::steps(inner, indices, most).max(1.0) };
        }
        let mut total = 0.0;
        for value in (first..=last).rev() {
            indices.push(value);
            total += Self::steps(inner, indices, most - total).max(1.0);
            indices.pop();
            if total > most {
                break;
            }
        }
        total
    }
}
