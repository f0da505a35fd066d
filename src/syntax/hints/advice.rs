//! Things that people expect to be able to say, and how the language says them.

use super::{Failure, Hint};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::parser::Rule;

/// These have no fix, as each needs its author to decide something.
pub(super) fn advice(failure: &Failure) -> Hint {
    let keyword = if failure.is_declaration { failure.tokens.first()?.text } else { "" };
    let is_query = keyword == "query" || failure.is_query;
    let (in_head, after_row) = (failure.expects(Rule::arrow) && keyword.is_empty(), failure.expects(Rule::bar));
    let (message, help) = match failure.word(0) {
        "," if in_head => ("a rule has one pattern", "name the set, as in `target both = a, b`, and write `both -> …`"),
        "[" if in_head && !failure.touches(0) => ("an action follows `do`", "write, say, `worn do repair -> good`"),
        "do" if in_head => ("the action comes before the condition", "write, say, `q(n) do serve if n > 0 -> …`"),
        "if" | "do" if after_row => {
            ("an action or a condition comes before the arrow", "write, say, `q(n) do serve if n > 0 -> …`")
        }
        "->" if after_row => ("a rule has one arrow", "give each state a rule on a line of its own"),
        "," if after_row => (
            "several next states go in braces",
            "write `{ a: 0.5, b: 0.5 }`; or `a | b` if any mixture of them may happen",
        ),
        "<" | "<=" | ">" | ">=" if failure.word(-1) == ":" => {
            ("a bound is written as an interval", "write `[0, 0.1]` for at most 0.1, and `[0.1, 1]` for at least 0.1")
        }
        "<" | "<=" if is_query && failure.expects(Rule::EOI) => {
            ("a horizon follows `within`", "write, say, `within 10`")
        }
        "from" if is_query => {
            ("a query does not name its start", "add a statement such as `start good`, or pass `--from good`")
        }
        _ if is_query && failure.word(-2) == "cost" && failure.word(-1) == "to" => {
            ("`cost` is followed by the name of a cost", "write, say, `cost euros to failure`")
        }
        "or" if failure.expects(Rule::comma) && !failure.expects(Rule::operator) => {
            ("the members of a set are separated by commas", "write, say, `worn, broken`")
        }
        "," if keyword == "const" && failure.word(2) == "=" => {
            ("a `const` statement defines one constant", "give each a line of its own")
        }
        "]" if failure.word(-2) == "[" && failure.expects(Rule::comma) => {
            ("an interval has two ends", "write `[0.1, 0.2]`; a single value needs no brackets")
        }
        word if word.starts_with(['⁻', '⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹']) => {
            ("a power is written with `^`", "write, say, `10^-3` or `1e-3`")
        }
        _ => return None,
    };
    Some(Diagnostic::new(Code::Syntax, failure.over(0, 0), message).help(help))
}
