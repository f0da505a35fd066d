//! The short way for rules of one state and plain numbers. At anything unusual it gives up, and
//! the rule takes the general way, which has the messages.

use crate::model::{Batch, Choice, Entry, Family, Lowered, RowKind, States};
use crate::number::Rational;
use crate::syntax::{LiteralRule, LiteralState};

#[derive(Default)]
pub struct Shortcut<'a> {
    entries: Vec<Entry>,
    lowered: Lowered,
    written: LiteralState<'a>,
    family: Option<&'a Family>,
}

impl<'a> Shortcut<'a> {
    /// Adds the rule to `batch` and says so, or leaves its rows out.
    pub fn add(&mut self, text: &'a str, statement: u32, states: &'a States, batch: &mut Batch) -> bool {
        let Some(mut rule) = LiteralRule::parse(text) else { return false };
        let Some(state) = self.state(&mut rule, states) else { return false };
        let choice = Choice { state, action: batch.action(rule.action()), origin: statement };
        let added = self.rows(&mut rule, choice, states, batch).is_some();
        if !added {
            batch.retract(choice);
        }
        added
    }

    #[inline(always)]
    fn state(&mut self, rule: &mut LiteralRule<'a>, states: &'a States) -> Option<u32> {
        rule.state(&mut self.written)?;
        // Names are short, so this beats a call to compare memory.
        if self.family.is_none_or(|family| !family.name.bytes().eq(self.written.name.bytes())) {
            self.family = states.find(self.written.name);
        }
        self.family?.state(&self.written.indices)
    }

    fn rows(
        &mut self,
        rule: &mut LiteralRule<'a>,
        choice: Choice,
        states: &'a States,
        batch: &mut Batch,
    ) -> Option<()> {
        while let Some(has_braces) = rule.next_row() {
            self.entries.clear();
            let mut rests = 0;
            while self.entries.is_empty() || has_braces && rule.next_entry()? {
                let state = self.state(rule, states)?;
                let bounds = if has_braces { rule.value()? } else { Some((Rational::ONE, Rational::ONE)) };
                let is_rest = bounds.is_none();
                let (lower, upper) = bounds.unwrap_or((Rational::ZERO, Rational::ONE));
                rests += usize::from(is_rest);
                self.entries.push(Entry { state, origin: 0, lower, upper, is_rest });
            }
            self.entries.sort_unstable_by_key(|entry| entry.state);
            (rests <= 1 && self.entries.is_sorted_by(|a, b| a.state < b.state)).then_some(())?;
            self.lowered.lower(choice.state, &RowKind::Bounds, &mut self.entries, &mut batch.shapes).ok()?;
            self.lowered.pinned.is_none().then(|| batch.push(choice, &self.lowered, |state| state))?;
        }
        Some(())
    }
}
