//! Every name in a text, with what it stands for. It needs no model, so it works on any text.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::walk::Walk;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::{Piece, statements};

pub struct Index {
    pub statements: Vec<Piece>,
    /// In the order of the text. A word that is not among them is a keyword.
    pub occurrences: Vec<Occurrence>,
    /// Why statements could not be read. The names in those are guesses.
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub span: Span,
    pub role: Role,
    /// The name in the declaration. All occurrences of one thing agree on it.
    pub definition: Option<Span>,
    pub is_guess: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    State,
    Target,
    Constant,
    Index,
    Cost,
    Action,
    Function,
    RowKind,
    /// In a statement that could not be read, a name that nothing declares.
    Unknown,
}

impl Role {
    fn namespace(self) -> Self {
        if self == Self::Target { Self::State } else { self }
    }
}

impl Occurrence {
    pub fn is_definition(&self) -> bool {
        self.definition == Some(self.span)
    }

    pub fn name<'s>(&self, text: &'s str) -> Cow<'s, str> {
        crate::syntax::unquote(self.span.of(text))
    }
}

impl Index {
    pub fn new(text: &str) -> Self {
        let (statements, mut errors) = statements(text);
        let mut occurrences = Walk::all(text, &statements, &mut errors);
        occurrences.sort_by_key(|occurrence| occurrence.span);
        link(&mut occurrences, text);
        Self { statements, occurrences, errors }
    }

    /// The name that the cursor is in or just after.
    pub fn at(&self, offset: usize) -> Option<&Occurrence> {
        let before = self.occurrences.partition_point(|occurrence| occurrence.span.start <= offset);
        self.occurrences[..before].last().filter(|occurrence| offset <= occurrence.span.end)
    }

    /// The name that is exactly the token at `span`.
    pub fn exactly(&self, span: Span) -> Option<&Occurrence> {
        self.at(span.start).filter(|occurrence| occurrence.span == span)
    }

    pub fn within(&self, span: Span) -> &[Occurrence] {
        let before = |offset| self.occurrences.partition_point(|occurrence| occurrence.span.start < offset);
        &self.occurrences[before(span.start)..before(span.end)]
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Occurrence> {
        self.occurrences.iter().filter(|occurrence| occurrence.is_definition())
    }

    pub fn references(&self, definition: Span) -> impl Iterator<Item = &Occurrence> {
        self.occurrences.iter().filter(move |occurrence| occurrence.definition == Some(definition))
    }

    /// The last statement that starts at or before `offset`.
    pub fn statement_from(&self, offset: usize) -> Option<Piece> {
        self.statements[..self.statements.partition_point(|piece| piece.span.start <= offset)].last().copied()
    }
}

/// Points each name that is not local to a statement at its first declaration.
fn link(occurrences: &mut [Occurrence], text: &str) {
    let mut declared: FxHashMap<(Role, Cow<str>), Occurrence> = FxHashMap::default();
    for occurrence in occurrences.iter().filter(|occurrence| occurrence.is_definition()) {
        declared.entry((occurrence.role.namespace(), occurrence.name(text))).or_insert(*occurrence);
    }
    for occurrence in occurrences.iter_mut().filter(|occurrence| occurrence.role != Role::Index) {
        let namespaces = match occurrence.role {
            Role::Unknown => &[Role::State, Role::Constant, Role::Index, Role::Cost, Role::Action][..],
            role => &[role.namespace()],
        };
        if let Some(found) = namespaces.iter().find_map(|&role| declared.get(&(role, occurrence.name(text)))) {
            (occurrence.role, occurrence.definition) = (found.role, found.definition);
        }
    }
}
