//! A checked question about a model.

use std::ops::{Range, RangeInclusive};

use super::{Model, StateSet};
use crate::number::Rational;
use crate::syntax::quote;

/// One end of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The rows resolve so that the value is least.
    Lower,
    /// The rows resolve so that the value is greatest.
    Upper,
}

/// What a player wants of the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Min,
    Max,
}

impl Aim {
    pub fn opposite(self) -> Self {
        if self == Self::Min { Self::Max } else { Self::Min }
    }

    /// Whether the player prefers `a` to `b`.
    #[inline(always)]
    pub fn prefers<T: PartialOrd>(self, a: &T, b: &T) -> bool {
        if self == Self::Min { a < b } else { a > b }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    Time,
    Probability,
    /// The cost with this index in the model.
    Cost(usize),
    Quantile(Rational),
}

/// A question that its model can answer: every state at which it does not stop has its rows.
#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) text: String,
    pub(crate) controller: Option<Aim>,
    pub(crate) measure: Measure,
    pub(crate) target: Option<StateSet>,
    pub(crate) avoid: StateSet,
    /// The horizons, and where `text` spells them.
    pub(crate) horizons: Option<(RangeInclusive<u64>, Range<usize>)>,
    pub(crate) discount: Option<Rational>,
}

impl Query {
    pub(crate) fn time_to(name: &str, target: StateSet) -> Self {
        let (text, avoid) = (format!("time to {name}"), StateSet::default());
        Self {
            text,
            controller: None,
            measure: Measure::Time,
            target: Some(target),
            avoid,
            horizons: None,
            discount: None,
        }
    }

    /// The query as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the values are probabilities.
    pub fn is_probability(&self) -> bool {
        self.measure == Measure::Probability
    }

    /// Whether one fixed chain attains each bound, which is so unless steps are counted.
    pub fn is_stationary(&self) -> bool {
        self.horizons.is_none() && !matches!(self.measure, Measure::Quantile(_))
    }

    /// Whether it asks for several horizons.
    pub fn is_curve(&self) -> bool {
        self.horizons.as_ref().is_some_and(|(horizons, _)| horizons.start() < horizons.end())
    }

    /// The text of the query for one of its horizons.
    pub(crate) fn text_within(&self, horizon: u64) -> String {
        let mut text = self.text.clone();
        if let Some((_, place)) = self.horizons.as_ref().filter(|_| self.is_curve()) {
            text.replace_range(place.clone(), &format!("within {horizon}"));
        }
        text
    }

    /// The query as model text that needs no constants; `named` writes a set.
    pub(crate) fn spell(&self, model: &Model, mut named: impl FnMut(&[u32]) -> String) -> String {
        let mut text = self.controller.map_or("", |aim| if aim == Aim::Min { "min " } else { "max " }).to_string();
        text += &match &self.measure {
            Measure::Time => "time".into(),
            Measure::Probability => "probability".into(),
            Measure::Cost(index) => format!("cost {}", quote(&model.costs[*index].name)),
            Measure::Quantile(level) => format!("quantile {} of time", level.to_literal()),
        };
        let link = if self.is_probability() { "of" } else { "to" };
        text.extend(self.target.iter().map(|target| format!(" {link} {}", named(target))));
        text.extend((!self.avoid.is_empty()).then(|| format!(" avoiding {}", named(&self.avoid))));
        text.extend(self.horizons.iter().map(|(horizons, _)| match self.is_curve() {
            true => format!(" within {}..{}", horizons.start(), horizons.end()),
            false => format!(" within {}", horizons.start()),
        }));
        text.extend(self.discount.iter().map(|factor| format!(" discount {}", factor.to_literal())));
        text
    }

    /// The states at which the query stops.
    pub(crate) fn stops(&self) -> impl Iterator<Item = u32> {
        self.target.iter().flat_map(|target| target.iter()).chain(self.avoid.iter()).copied()
    }
}
