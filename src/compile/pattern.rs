//! Patterns and sets of states, and references to single states.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;

use super::scope::{Resolver, suggest};
use super::term::Term;
use crate::diagnostic::{Checked, Code, Diagnostic, Span, counted, nearest};
use crate::model::{Family, StateSet, spell};
use crate::syntax::ast::{self, Name};
use crate::syntax::quote;

/// The states that a pattern stands for.
pub enum Matcher<'a> {
    Range(Range<u32>),
    Set(StateSet),
    /// An argument of `None` ranges over its index and binds it.
    Indexed(&'a Family, Vec<Option<Term>>),
}

/// One of `count` equal parts of a pattern's states.
#[derive(Clone, Copy)]
pub struct Share {
    pub index: usize,
    pub count: usize,
}

impl Share {
    pub const ALL: Self = Self { index: 0, count: 1 };

    fn of(self, length: usize) -> Range<usize> {
        length * self.index / self.count..length * (self.index + 1) / self.count
    }
}

/// The state that an entry leads to.
pub struct Address<'a> {
    pub family: &'a Family,
    arguments: Vec<Term>,
    pub span: Span,
    /// Every entry that is made passes through an address, so this is where compiling can stop.
    cancelled: &'a AtomicBool,
}

impl<'a> Resolver<'a> {
    /// Resolves a pattern and binds the indices that it ranges over.
    pub fn matcher(&mut self, pattern: &ast::Pattern) -> Checked<Matcher<'a>> {
        if let Some(set) = self.scope.targets.get(&*pattern.name.text) {
            return match pattern.arguments {
                None => Ok(Matcher::Set(set.clone())),
                Some(_) => Err(Diagnostic::new(
                    Code::ArgumentCount,
                    pattern.span,
                    format!("`{}` is a target, which takes no arguments", pattern.name.text),
                )),
            };
        }
        let family = self.family(&pattern.name)?;
        let Some(arguments) = &pattern.arguments else { return Ok(Matcher::Range(family.states.clone())) };
        check_count(family, pattern)?;
        let mut terms = Vec::new();
        for (argument, (index, _)) in arguments.iter().zip(&family.indices) {
            let name = argument.as_name().filter(|name| !self.bound.iter().any(|bound| *bound == name.text));
            match name {
                Some(name) if name.text == *index => self.bound.push(index.clone()),
                Some(name)
                    if !self.scope.constants.contains_key(&*name.text) && !self.scope.broken.contains(&*name.text) =>
                {
                    let error = Diagnostic::new(
                        Code::UnknownConstant,
                        name.span,
                        format!("there is no constant or index `{}`", name.text),
                    );
                    return Err(match nearest(&name.text, self.scope.constants.keys().map(String::as_str)) {
                        Some(near) => suggest(error, name.span, near),
                        None => suggest(error, name.span, index)
                            .help(format!("to range over this index, use the name it was declared with: `{index}`")),
                    });
                }
                _ => {
                    terms.push(Some(self.number(argument)));
                    continue;
                }
            }
            terms.push(None);
        }
        Ok(Matcher::Indexed(family, terms))
    }

    pub fn address(&mut self, pattern: &ast::Pattern) -> Checked<Address<'a>> {
        if let Some(set) = self.scope.targets.get(&*pattern.name.text).filter(|_| pattern.arguments.is_none()) {
            let &[state] = &set[..] else {
                let message = format!(
                    "the target `{}` has {}, and a move leads to one",
                    pattern.name.text,
                    counted(set.len(), "state")
                );
                return Err(Diagnostic::new(Code::UnknownState, pattern.span, message).help("name the state"));
            };
            let family = self.scope.states.family_of(state);
            let fixed = |value| Term { node: super::term::Node::Whole(value), span: pattern.span };
            return Ok(Address {
                family,
                arguments: family.values(state).into_iter().map(fixed).collect(),
                span: pattern.span,
                cancelled: &self.scope.cancelled,
            });
        }
        let family = self.family(&pattern.name)?;
        check_count(family, pattern)?;
        Ok(Address {
            family,
            arguments: pattern.arguments.iter().flatten().map(|argument| self.number(argument)).collect(),
            span: pattern.span,
            cancelled: &self.scope.cancelled,
        })
    }

    fn family(&self, name: &Name) -> Checked<&'a Family> {
        let scope = self.scope;
        scope.states.find(&name.text).ok_or_else(|| {
            if scope.broken.contains(&*name.text) {
                return Diagnostic::echo();
            }
            let error = Diagnostic::new(Code::UnknownState, name.span, format!("there is no state `{}`", name.text))
                .label("not declared");
            let candidates = scope.targets.keys().chain(scope.states.families().iter().map(|family| &family.name));
            let written = quote(&name.text);
            let is_family = self.text[name.span.end..].starts_with('(');
            let error = match nearest(&name.text, candidates.map(String::as_str)) {
                Some(near) => suggest(error, name.span, near),
                None if is_family => {
                    error.help(format!("declare it with its range, as in `states {written}(n: 0..10)`"))
                }
                None => error.help(format!("declare it with `states {written}`")),
            };
            match scope.states_end.filter(|_| !is_family) {
                Some(end) => error.fix(format!("Declare the state `{written}`"), Span::at(end), format!(", {written}")),
                None => error,
            }
        })
    }

    /// The states of a set, or `None` if it has a mistake.
    pub fn set(&mut self, set: &ast::Set) -> Option<StateSet> {
        let (mut states, errors) = (Vec::new(), self.errors.len());
        for member in &set.members {
            self.bound.clear();
            let matcher = self.matcher(&member.pattern);
            let Some(matcher) = self.keep(matcher) else { continue };
            let guard = member.guard.as_ref().map(|guard| self.condition(guard));
            let walked = matcher.for_each(Share::ALL, &mut Vec::new(), &mut |state, indices| {
                if passes(&guard, indices).map_err(|error| error.at_state(&self.scope.states.name(state)))? {
                    states.push(state);
                }
                Ok(())
            });
            self.keep(walked);
        }
        self.bound.clear();
        states.sort();
        states.dedup();
        (self.errors.len() == errors).then(|| states.into())
    }
}

#[inline]
pub fn passes(guard: &Option<Term>, indices: &[i64]) -> Checked<bool> {
    guard.as_ref().map_or(Ok(true), |guard| guard.holds(indices))
}

fn check_count(family: &Family, pattern: &ast::Pattern) -> Checked<()> {
    let given = pattern.arguments.as_ref().map_or(0, Vec::len);
    if given == family.indices.len() {
        return Ok(());
    }
    let name = quote(&family.name);
    let indices: Vec<&str> = family.indices.iter().map(|(index, _)| index.as_str()).collect();
    let error = Diagnostic::new(
        Code::ArgumentCount,
        pattern.span,
        format!("`{name}` takes {}, not {given}", counted(indices.len(), "argument")),
    );
    Err(error.help(if indices.is_empty() && given == 1 {
        format!("it is a single state: `{name}`; a probability goes in braces, as in `{{ {name}: 0.5, … }}`")
    } else if indices.is_empty() {
        format!("it is a single state: `{name}`")
    } else {
        format!("it is declared as `{name}({})`", indices.join(", "))
    }))
}

type Visit<'v> = dyn FnMut(u32, &mut Vec<i64>) -> Checked<()> + 'v;

impl Matcher<'_> {
    /// Whether the pattern is written for several states.
    pub fn is_family(&self) -> bool {
        match self {
            Self::Range(states) => states.len() != 1,
            Self::Set(_) => true,
            Self::Indexed(_, arguments) => arguments.iter().any(Option::is_none),
        }
    }

    /// About how many states match.
    pub fn size(&self) -> usize {
        match self {
            Self::Range(states) => states.len(),
            Self::Set(states) => states.len(),
            Self::Indexed(family, arguments) => {
                let fixed = arguments.iter().zip(&family.indices).filter(|(argument, _)| argument.is_some());
                fixed.fold(family.states.len(), |size, (_, (_, level))| size.div_ceil(level.typical_count().max(1)))
            }
        }
    }

    /// Visits the states in order, each with the pattern's indices pushed on `indices`.
    pub fn for_each(&self, share: Share, indices: &mut Vec<i64>, visit: &mut Visit) -> Checked<()> {
        match self {
            Self::Range(states) => share.of(states.len()).try_for_each(|at| visit(states.start + at as u32, indices)),
            Self::Set(states) => states[share.of(states.len())].iter().try_for_each(|&state| visit(state, indices)),
            Self::Indexed(family, arguments) => walk(family, arguments, 0, share, indices, visit),
        }
    }

    /// Whether `state` matches. Pushes the pattern's indices, perhaps also if it does not.
    pub fn matches(&self, state: u32, indices: &mut Vec<i64>) -> Checked<bool> {
        match self {
            Self::Range(states) => Ok(states.contains(&state)),
            Self::Set(states) => Ok(states.binary_search(&state).is_ok()),
            Self::Indexed(family, _) if !family.states.contains(&state) => Ok(false),
            Self::Indexed(family, arguments) => {
                for (argument, value) in arguments.iter().zip(family.values(state)) {
                    match argument {
                        None => indices.push(value),
                        Some(term) if term.integer(indices, "an index")? != value => return Ok(false),
                        Some(_) => {}
                    }
                }
                Ok(true)
            }
        }
    }
}

/// Walks the last `arguments` of a family; the earlier ones have made `prefix`.
fn walk(
    family: &Family,
    arguments: &[Option<Term>],
    prefix: u32,
    share: Share,
    indices: &mut Vec<i64>,
    visit: &mut Visit,
) -> Checked<()> {
    let Some((argument, later)) = arguments.split_first() else { return visit(family.states.start + prefix, indices) };
    let level = &family.indices[family.indices.len() - arguments.len()].1;
    if let Some(term) = argument {
        let extended = level.extend(prefix, term.integer(indices, "an index")?);
        return extended.map_or(Ok(()), |prefix| walk(family, later, prefix, share, indices, visit));
    }
    let ((first, count, base), slot) = (level.after(prefix), indices.len());
    for offset in share.of(count as usize) {
        indices.truncate(slot);
        indices.push(first + offset as i64);
        walk(family, later, base + offset as u32, Share::ALL, indices, visit)?;
    }
    indices.truncate(slot);
    Ok(())
}

impl Address<'_> {
    /// The state, or `None` if an index is out of range.
    #[inline]
    pub fn state(&self, indices: &[i64]) -> Checked<Option<u32>> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Diagnostic::new(Code::Limit, self.span, "compiling was cancelled"));
        }
        let mut prefix = 0;
        for (argument, (_, level)) in self.arguments.iter().zip(&self.family.indices) {
            let Some(next) = level.extend(prefix, argument.integer(indices, "an index")?) else { return Ok(None) };
            prefix = next;
        }
        Ok(Some(self.family.states.start + prefix))
    }

    /// The error for an address that [`Self::state`] found no state for.
    #[cold]
    pub fn out_of_range(&self, indices: &[i64]) -> Box<Diagnostic> {
        let values: SmallVec<[i64; 4]> =
            self.arguments.iter().map(|argument| argument.integer(indices, "an index").unwrap_or(0)).collect();
        let error = Diagnostic::new(
            Code::OutOfRange,
            self.span,
            format!("there is no state `{}`", spell(&self.family.name, &values)),
        );
        let mut prefix = 0;
        for ((index, level), &value) in self.family.indices.iter().zip(&values) {
            let Some(next) = level.extend(prefix, value) else {
                let (first, count, _) = level.after(prefix);
                let error = error.label(format!("`{index}` runs from {first} to {}", first + count as i64 - 1));
                return error
                    .help("give the entry a condition with `if`, or keep the index in range with `min` or `max`");
            };
            prefix = next;
        }
        error
    }
}
