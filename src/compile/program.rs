//! A model together with the names and text that further queries are checked against.

use std::ops::Range;
use std::sync::Arc;

use super::gaps::Gaps;
use super::scope::{Resolver, Scope};
use super::term::Node;
use super::value::Value;
use crate::diagnostic::{Checked, Diagnostic, Diagnostics, Source, Span};
use crate::model::{Family, Model, Query};
use crate::syntax::ast::Set;
use crate::syntax::{parse_query, parse_rule_head, parse_set, quote, tokens};

/// How to read a model.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Names of constants, each with an expression that replaces its own.
    pub constants: Vec<(String, String)>,
    /// Queries that replace the model's own, if there are any.
    pub queries: Vec<String>,
    /// In another tool's file, divide a row whose sum misses 1 by that sum.
    pub normalize: bool,
}

/// A valid model and the queries asked of it.
#[derive(Debug)]
pub struct Program {
    pub(super) model: Model,
    pub(super) scope: Scope,
    pub(super) source: Arc<Source>,
    pub(super) gaps: Gaps,
    pub(super) queries: Vec<Query>,
    pub(super) confidence: (usize, f64),
    pub(crate) target_spans: Vec<Span>,
    pub(crate) query_spans: Vec<Span>,
    pub(crate) diagnostics: Diagnostics,
}

impl Program {
    /// Compiles `.imc` text.
    pub fn compile(text: &str) -> Result<Self, Diagnostics> {
        Self::compile_source(&Source::new("model.imc", text), &Options::default())
    }

    /// Compiles a named text.
    pub fn compile_source(source: &Arc<Source>, options: &Options) -> Result<Self, Diagnostics> {
        super::analyse(source, options).validated()
    }

    /// Wraps a model that has no text.
    pub(crate) fn from_model(model: Model, options: &Options) -> Result<Self, Diagnostics> {
        let scope = Scope {
            states: model.states.clone(),
            targets: model.targets.iter().cloned().collect(),
            ..Scope::default()
        };
        let unknown = options.constants.iter().map(|(name, _)| *super::declarations::unknown_override(name, &[]));
        let (source, gaps, diagnostics) = (Source::new("", ""), Gaps::default(), Diagnostics(unknown.collect()));
        let mut program = Self {
            model,
            scope,
            source,
            gaps,
            queries: Vec::new(),
            confidence: (0, 0.0),
            target_spans: Vec::new(),
            query_spans: Vec::new(),
            diagnostics,
        };
        program.settle_queries(options, true);
        program.diagnostics.0.retain(|diagnostic| !diagnostic.is_echo());
        program.validated()
    }

    pub(crate) fn validated(self) -> Result<Self, Diagnostics> {
        if self.diagnostics.has_errors() { Err(self.diagnostics) } else { Ok(self) }
    }

    /// Decides which queries are asked, and reports the gaps that they meet.
    pub(super) fn settle_queries(&mut self, options: &Options, mut stops_known: bool) {
        if !options.queries.is_empty() {
            let mut found = Vec::new();
            self.queries = options.queries.iter().filter_map(|text| self.resolve_query(text, &mut found)).collect();
            self.diagnostics.0.append(&mut found);
            stops_known = self.queries.len() == options.queries.len();
        } else if self.queries.is_empty() {
            self.queries =
                self.model.targets.iter().map(|(name, states)| Query::time_to(&quote(name), states.clone())).collect();
        }
        if stops_known && !self.queries.is_empty() {
            self.diagnostics.0.extend(self.gaps_met_by(&self.queries));
        }
    }

    /// The missing and failed rows that the queries need; with no query, all of them.
    pub(crate) fn gaps_met_by(&self, queries: &[Query]) -> Vec<Diagnostic> {
        let mut gaps = Diagnostics(self.gaps.met_by(queries, &self.model, &self.scope, self.source.text()));
        gaps.tidy(&self.source);
        gaps.0
    }

    /// The failures of families' rules, at any state.
    pub(crate) fn failed_rules(&self) -> Vec<Diagnostic> {
        self.gaps.failures(|_| true, &self.scope, self.source.text())
    }

    /// Resolves a text that is not part of the model's own.
    fn resolve<T>(
        &self,
        name: &str,
        text: &str,
        found: &mut Vec<Diagnostic>,
        read: impl FnOnce(&mut Resolver, &mut Vec<Diagnostic>) -> Checked<T>,
    ) -> Option<T> {
        let (source, mut resolver, mut warnings) =
            (Source::new(name, text), Resolver::new(&self.scope, text), Vec::new());
        let result = read(&mut resolver, &mut warnings);
        let result = resolver.keep(result).filter(|_| resolver.errors.is_empty());
        found.extend(resolver.errors.into_iter().chain(warnings).map(|found| Diagnostic {
            source: Some(source.clone()),
            fixes: Vec::new(),
            ..found
        }));
        result
    }

    fn resolve_query(&self, text: &str, found: &mut Vec<Diagnostic>) -> Option<Query> {
        let text = text.trim_start().strip_prefix("query ").unwrap_or(text);
        self.resolve("query", text, found, |resolver, warnings| {
            resolver.query(&parse_query(text)?, &self.model, warnings)
        })
    }

    /// Checks a further query, such as `max probability of failure within 52`.
    pub fn query(&self, text: &str) -> Result<Query, Diagnostics> {
        let mut found = Diagnostics::default();
        let query = self.resolve_query(text, &mut found.0);
        found.0.extend(query.iter().flat_map(|query| self.gaps_met_by(std::slice::from_ref(query))));
        found.tidy(&self.source);
        query.filter(|_| !found.has_errors()).ok_or(found)
    }

    /// The states of a set, such as `queue(n) if n > 8`, in order.
    pub fn states(&self, set: &str) -> Result<Vec<u32>, Diagnostics> {
        let mut found = Diagnostics::default();
        let states = self.resolve("set", set, &mut found.0, |resolver, _| {
            resolver.set(&parse_set(set)?).ok_or_else(Diagnostic::echo)
        });
        found.tidy(&self.source);
        states.map(|states| states.to_vec()).ok_or(found)
    }

    /// The text that the model was compiled from, if it was.
    pub fn text(&self) -> Option<&str> {
        Some(self.source.text()).filter(|text| !text.is_empty())
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The model alone. This frees the text, which can be the larger part.
    pub fn into_model(self) -> Model {
        self.model
    }

    /// The queries that are asked: those of the options, or else the model's, or else the time to each target.
    pub fn queries(&self) -> &[Query] {
        &self.queries
    }

    /// Likely mistakes that do not stop the model from being used.
    pub fn warnings(&self) -> &Diagnostics {
        &self.diagnostics
    }

    /// The number of `confidence` rows, and a level at which all of them hold at once (Bonferroni's).
    pub fn joint_confidence(&self) -> Option<(usize, f64)> {
        let (rows, risk) = self.confidence;
        (rows > 0).then_some((rows, (1.0 - risk).max(0.0)))
    }

    pub(crate) fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// Statements that declare the same states in another model. Families keep their written
    /// ranges, so the constants come too.
    pub(crate) fn declarations(&self) -> String {
        let text = self.source.text();
        let families: Vec<String> = match &self.gaps.declarations[..] {
            [] => self.model.states.families().iter().map(Family::declaration).collect(),
            spans => spans.iter().map(|span| span.of(text).to_string()).collect(),
        };
        let ranges = self.gaps.declarations.iter().flat_map(|&span| tokens(text, span).into_iter().skip(1));
        let mut constants: Vec<String> = ranges
            .filter_map(|token| {
                let value = match &self.scope.constants.get(&*token.name())?.node {
                    Node::Fixed(Value::Number(number)) => number.to_literal(),
                    Node::Fixed(Value::Interval(lower, upper)) => {
                        format!("[{}, {}]", lower.to_literal(), upper.to_literal())
                    }
                    Node::Truth(truth) => format!("1 == {}", u8::from(*truth)),
                    _ => self.constant(&token.name())?,
                };
                Some(format!("const {} = {value}\n", quote(&token.name())))
            })
            .collect();
        constants.sort();
        constants.dedup();
        constants.into_iter().chain(families.chunks(8).map(|line| format!("states {}\n", line.join(", ")))).collect()
    }

    /// A family as its `states` statement writes it.
    pub(crate) fn declaration(&self, name: &str) -> Option<&str> {
        let at = self.model.states.families().iter().position(|family| family.name == name)?;
        Some(self.gaps.declarations.get(at)?.of(self.source.text()))
    }

    /// The first state that the rule at `span` gives rows to, those rows, and the number of states it matches.
    pub(crate) fn first_choice(&self, span: Span) -> Option<(u32, Range<usize>, usize)> {
        let (model, text) = (&self.model, self.source.text());
        let mut head = parse_rule_head(text, span).ok()?;
        let action = head.action.take().map(|action| action.text);
        let states = Resolver::new(&self.scope, text).set(&Set { members: vec![head], span })?;
        states.iter().find_map(|&state| {
            let rows = model.choices(state).find(|rows| model.action(rows.start) == action.as_deref())?;
            Some((state, rows, states.len()))
        })
    }

    /// The value of a constant, for a person to read.
    pub(crate) fn constant(&self, name: &str) -> Option<String> {
        match &self.scope.constants.get(name)?.node {
            Node::Whole(whole) => Some(whole.to_string()),
            Node::Fixed(value) => Some(value.to_string()),
            Node::Truth(truth) => Some(truth.to_string()),
            _ => None,
        }
    }
}
