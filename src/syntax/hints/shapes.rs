//! Slips in the shape of a list, a row or a query.

use super::{Failure, Hint, replace};
use crate::diagnostic::{Code, Diagnostic, Span, nearest};
use crate::syntax::parser::Rule;
use crate::syntax::token::{Token, TokenKind};

impl Failure<'_> {
    /// The offsets of the brackets around the token at `offset`, of whatever kinds they are.
    fn enclosing(&self, offset: isize) -> Option<(isize, isize)> {
        let find = |from: isize, step: isize| {
            let mut depth = 0;
            let offsets = (0..).map(|count| from + count * step);
            offsets.map_while(|at| Some((at, self.token(at)?))).find_map(|(at, token)| {
                depth += token.nesting() * step;
                (depth < 0).then_some(at)
            })
        };
        find(offset - 1, -1).zip(find(offset, 1))
    }

    /// The text between the tokens at two offsets.
    fn between(&self, open: isize, close: isize) -> &str {
        self.text[self.over(open, open).end..self.over(close, close).start].trim()
    }
}

/// One kind of bracket in place of another.
pub(super) fn brackets(failure: &Failure) -> Hint {
    let declares = failure.is_declaration && failure.tokens.first()?.text == "states";
    match failure.word(0) {
        "," if failure.expects(Rule::close_paren) && !failure.expects(Rule::comma) => {
            let (open, close) = failure.enclosing(0)?;
            let interval = format!("[{}, {}]", failure.between(open, 0), failure.between(0, close));
            replace(failure.over(open, close), "an interval is written in square brackets", &interval)
        }
        ")" if failure.expects(Rule::close_bracket) && failure.word(-4) == "[" && failure.word(1) != ")" => {
            replace(failure.over(0, 0), "an interval includes both its ends", "]")
        }
        "%" if failure.word(-1) == "]" && failure.word(-5) == "[" && failure.is(-2, TokenKind::Number) => {
            let interval = format!("[{}%, {}%]", failure.word(-4), failure.word(-2));
            replace(failure.over(-5, 0), "`%` goes on each number", &interval)
        }
        "[" | "{" | "(" if declares && failure.at == 1 => {
            let (open, close) = failure.enclosing(1)?;
            replace(failure.over(open, close), "states are listed without brackets", failure.between(open, close))
        }
        "[" | "(" if failure.word(-1) == "->" && failure.is(1, TokenKind::Name) && failure.word(2) == ":" => {
            let (open, close) = failure.enclosing(1)?;
            let row = format!("{{ {} }}", failure.between(open, close));
            replace(failure.over(open, close), "a row lists its entries in braces", &row)
        }
        "[" if failure.is(-1, TokenKind::Name) && failure.touches(0) => {
            let (open, close) = failure.enclosing(1)?;
            let is_value = failure.expects(Rule::colon) && matches!(failure.word(close + 1), "," | "}");
            let indices = format!("({})", failure.between(open, close));
            replace(failure.over(open, close), "indices go in round brackets", &indices).filter(|_| !is_value)
        }
        _ if declares
            && failure.is(0, TokenKind::Number)
            && failure.word(1) == ".."
            && failure.enclosing(0).is_some() =>
        {
            let name = if failure.word(-1) == "(" { "n".into() } else { format!("n{}", failure.at) };
            let error = replace(Span::at(failure.over(0, 0).start), "an index needs a name", &format!("{name}: "))?;
            Some(error.help("rules refer to an index by its name: `states queue(n: 0..10)`"))
        }
        _ => None,
    }
}

/// A row without braces: PRISM's `0.9 : a + 0.1 : b`, or a line for each move.
pub(super) fn bare_row(failure: &Failure) -> Hint {
    let is_number = failure.is(0, TokenKind::Number);
    let is_after_arrow = failure.word(-1) == "->" && (is_number || failure.word(0) == "[");
    let is_after_state = failure.word(-2) == "->"
        && failure.is(-1, TokenKind::Name)
        && (is_number || matches!(failure.word(0), ":" | "with" | "["));
    if failure.is_declaration || !is_after_arrow && !is_after_state {
        return None;
    }
    let rest = &failure.tokens[failure.at..];
    let entry = |part: &[Token]| match part {
        [value, colon, state] if colon.text == ":" && state.kind == TokenKind::Name => {
            Some(format!("{}: {}", state.text, value.text))
        }
        _ => None,
    };
    if let Some(entries) = rest.split(|token| token.text == "+").map(entry).collect::<Option<Vec<_>>>() {
        let span = failure.over(0, rest.len() as isize - 1);
        return replace(span, "a row lists its entries in braces", &format!("{{ {} }}", entries.join(", ")));
    }
    // `a -> 0-49` is a name that needs quotes.
    let is_name = is_after_arrow && failure.touches(1) && failure.word(1) != ":" && is_number;
    let error = Diagnostic::new(Code::Syntax, failure.over(0, 0), "a row is a state, or entries in braces");
    let help = "one rule lists all the moves from its state: `good -> { worn: 0.1, good: rest }`";
    (!is_name).then(|| error.help(help))
}

/// A query in everyday words.
pub(super) fn query_wording(failure: &Failure) -> Hint {
    let is_query = failure.tokens.first()?.text == "query" && failure.is_declaration || failure.is_query;
    let word = failure.token(0).filter(|token| is_query && token.kind == TokenKind::Name)?.text;
    let with_space = Span::new(failure.over(0, 0).start, failure.over(1, 1).start);
    if failure.expects(Rule::k_of) || failure.expects(Rule::k_to) && failure.word(-1) == "time" {
        let own = if failure.expects(Rule::k_of) { "of" } else { "to" };
        let last = isize::from(matches!(failure.word(1), "reach" | "hit") && failure.token(2).is_some());
        let message = format!("`{}` is followed by `{own}`", failure.word(-1));
        return match failure.token(1) {
            Some(_) if word != "within" => replace(failure.over(0, last), message, own),
            _ => replace(Span::at(with_space.start), message, &format!("{own} ")),
        };
    }
    if matches!(failure.word(-1), "reach" | "reaching" | "hit" | "hitting") && matches!(failure.word(-2), "to" | "of") {
        let span = Span::new(failure.over(-1, -1).start, with_space.start);
        return replace(span, format!("the states follow `{}` directly", failure.word(-2)), "");
    }
    let meant = match word {
        "expected" | "mean" | "average" => {
            return replace(with_space, format!("times and costs are expected values without `{word}`"), "");
        }
        _ if failure.word(-2) == "within" && failure.token(1).is_none() => {
            let span = Span::new(failure.over(-1, -1).end, with_space.end);
            return replace(span, "a horizon is a number of steps, and takes no unit", "");
        }
        "maximum" | "maximal" | "maximize" | "maximise" => "max",
        "minimum" | "minimal" | "minimize" | "minimise" => "min",
        "prob" | "chance" => "probability",
        "reward" => "cost",
        "in" | "before" if failure.expects(Rule::EOI) && failure.is(1, TokenKind::Number) => "within",
        _ if failure.expects(Rule::EOI) => nearest(word, ["within", "avoiding", "discount"])?,
        _ => nearest(word, ["time", "probability", "cost", "quantile"])?,
    };
    replace(failure.over(0, 0), format!("a query has no word `{word}`"), meant)
}

/// A unit, or a name that is left out or has a space in it.
pub(super) fn stray(failure: &Failure) -> Hint {
    let (word, here) = (failure.word(0), failure.over(0, 0));
    if matches!(word, "$" | "€" | "£" | "¥") {
        return replace(here, "a number takes no unit", "");
    }
    if word == "=" && failure.at == 1 && failure.word(-1) == "target" {
        let error = replace(Span::at(failure.over(-1, -1).end), "a target needs a name", " goal")?;
        return Some(error.help("queries refer to a target by its name: `target goal = …`"));
    }
    let is_plain = |offset| failure.is(offset, TokenKind::Name) && !failure.word(offset).starts_with('"');
    let is_spaced_name =
        is_plain(-1) && is_plain(0) && matches!(failure.word(1), ":" | "->") && !failure.expects(Rule::comma);
    let quoted = format!("\"{} {word}\"", failure.word(-1));
    let error = is_spaced_name.then(|| replace(failure.over(-1, 0), "a name with a space needs quotes", &quoted))??;
    if failure.word(1) == ":" {
        return Some(error);
    }
    let error = error.help(format!("write `{quoted}`; or, if `{word}` is an action, put `do` before it"));
    Some(error.fix("Add `do`", Span::at(here.start), "do "))
}
