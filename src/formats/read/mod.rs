//! Other tools' files to models. Each reader feeds `Rows` on many threads, and a `Draft` joins them.

mod archive;
mod draft;
mod drn;
mod drn_header;
mod line;
mod prism;
mod rows;
mod tra;
mod umb;
mod umb_index;

pub use drn::drn;
pub use tra::tra;
pub use umb::umb;

use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::model::{MAX_ENTRIES, MAX_STATES};

/// The types of model that are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Chain,
    Mdp,
}

impl Kind {
    fn named(name: &str, span: Span) -> Checked<Self> {
        match name.to_ascii_uppercase().as_str() {
            "DTMC" | "IDTMC" => Ok(Self::Chain),
            "MDP" | "IMDP" => Ok(Self::Mdp),
            _ => Err(unsupported(name, span)),
        }
    }
}

fn unsupported(name: &str, span: Span) -> Box<Diagnostic> {
    let error = Diagnostic::new(Code::Unsupported, span, format!("imcc does not read models of the type `{name}`"));
    error.help(match name.to_ascii_uppercase().as_str() {
        "CTMC" | "ICTMC" => "write its rows as `rates { … }`, or give its edges to `imcc import --values rates`",
        _ => "it reads DTMC, MDP, IDTMC and IMDP, with numbers for probabilities",
    })
}

/// A count that a file declares, and where.
#[derive(Clone, Copy)]
struct Declared {
    count: usize,
    noun: &'static str,
    span: Span,
}

impl Declared {
    fn new(count: u64, noun: &'static str, span: Span) -> Checked<Self> {
        let (most, words) = if noun == "state" { (MAX_STATES, "100 million") } else { (MAX_ENTRIES, "a billion") };
        match usize::try_from(count) {
            Ok(count) if count <= most => Ok(Self { count, noun, span }),
            _ => Err(Diagnostic::new(Code::Limit, span, format!("{count} {noun}s are past the limit of {words}"))),
        }
    }

    /// Checks that the content has as many.
    fn confirm(self, found: usize) -> Checked<()> {
        if found == self.count {
            return Ok(());
        }
        let message = format!("the file declares {}, but there are {found}", self.spelled());
        let error = Diagnostic::new(Code::Format, self.span, message);
        Err(if found < self.count { error.help("the file may be truncated; export it again") } else { error })
    }

    /// `index` as the number of one of the counted things.
    #[inline]
    fn admit(self, index: u64, span: Span) -> Checked<u32> {
        if index < self.count as u64 { Ok(index as u32) } else { Err(self.lacks(index, span)) }
    }

    #[cold]
    fn lacks(self, index: u64, span: Span) -> Box<Diagnostic> {
        let message = format!("there is no {} {index}: the model has {}", self.noun, self.spelled());
        Diagnostic::new(Code::Format, span, message).help("numbers start at 0")
    }

    fn spelled(self) -> String {
        crate::diagnostic::counted(self.count, self.noun)
    }
}
