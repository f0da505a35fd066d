//! The stable names of all diagnostics.

/// Whether a diagnostic stops the input from being used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It does.
    Error,
    /// It does not, but is likely a mistake.
    Warning,
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $summary:literal,)*) => {
        /// The kind of a diagnostic. Its name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $summary] $variant,)*
        }

        impl Code {
            /// Every code, in the order of the reference.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name, such as `imcc::unknown_state`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("imcc::", $name),)*
                }
            }

            /// Whether it is an error or a warning.
            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
                }
            }

            /// What it means, in a sentence.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary,)*
                }
            }
        }
    };
}

codes! {
    Syntax "syntax" Error "The text does not follow the grammar.",
    UnclosedBracket "unclosed_bracket" Error "A bracket is opened and never closed.",
    NotUtf8 "not_utf8" Error "The file is not UTF-8 text.",
    UnknownState "unknown_state" Error "A name is no state, family or target.",
    UnknownConstant "unknown_constant" Error "A name is no constant or index.",
    UnknownFunction "unknown_function" Error "A name is called but is no function.",
    UnknownCost "unknown_cost" Error "A query names a cost that the model lacks.",
    UnknownAction "unknown_action" Error "A cost names an action that no rule has.",
    DuplicateName "duplicate_name" Error "A name is declared twice.",
    Cycle "cycle" Error "Constants, or targets, are defined in terms of each other.",
    ArgumentCount "argument_count" Error "A family or function has the wrong number of arguments.",
    Type "type" Error "A number, an interval or a condition stands where another is needed.",
    Arithmetic "arithmetic" Error "An operation has no result, such as a division by zero.",
    AmbiguousPercent "ambiguous_percent" Error "A percentage after `±` could be absolute or relative.",
    ReversedInterval "reversed_interval" Error "An interval ends below its start.",
    OutOfRange "out_of_range" Error "An entry leads to an index outside its family's range.",
    Bound "bound" Error "A probability is outside `[0, 1]`, or a rate, count or weight is not allowed.",
    RowSum "row_sum" Error "No distribution fits the bounds of a row.",
    Parameter "parameter" Error "The parameter of a row kind is missing or out of range.",
    Constraint "constraint" Error "A `where` clause is not linear, names an unlisted state, or cannot be met.",
    DuplicateEntry "duplicate_entry" Error "A row lists a state twice.",
    MisplacedRest "misplaced_rest" Error "`rest` is used twice, inside an expression, or in a kind of row that has none.",
    DuplicateRow "duplicate_row" Error "Two rules give a row to the same state and action.",
    MissingRow "missing_row" Error "A state that a query needs has no row.",
    MixedTime "mixed_time" Error "Some rows have rates and others have probabilities.",
    NegativeCost "negative_cost" Error "A cost is below zero.",
    Query "query" Error "A query cannot be asked of this model, or there is nothing to ask.",
    Limit "limit" Error "The input is past a stated limit.",
    File "file" Error "A file cannot be read or written.",
    Format "format" Error "Another tool's file does not follow its format, or disagrees with itself.",
    Unsupported "unsupported" Error "Another tool's file holds a type of model that imcc does not solve.",
    Export "export" Error "A format cannot hold what the model means.",
    Data "data" Error "A table or log cannot be turned into a model as asked.",
    NoMatch "no_match" Warning "A rule, set or cost entry matches nothing.",
    PinnedInterval "pinned_interval" Warning "The rest of its row pins an interval to a point.",
    MeantInterval "meant_interval" Warning "A subtraction is written as if it were an interval.",
    Unused "unused" Warning "A constant or cost is never used.",
    UnreachableTarget "unreachable_target" Warning "No start state can reach a target.",
}
