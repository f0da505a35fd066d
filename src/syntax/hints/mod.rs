//! Recognises the slips that people make, from habit with other languages or by pasting.

mod advice;
mod shapes;

use super::outline::KEYWORDS;
use super::parser::Rule;
use super::token::{Token, TokenKind};
use crate::diagnostic::{Code, Diagnostic, Span, nearest};

/// Where and how a statement failed to parse.
pub(super) struct Failure<'a> {
    pub text: &'a str,
    pub span: Span,
    pub tokens: &'a [Token<'a>],
    /// The index of the token at which reading stopped; past the last at the end of the statement.
    pub at: usize,
    pub expected: &'a [Rule],
    pub is_declaration: bool,
    /// Whether the text is a query on its own, without the word `query`.
    pub is_query: bool,
}

type Hint = Option<Box<Diagnostic>>;

/// A diagnostic that names the likely intent, if the failure is a known slip.
pub(super) fn hint(failure: &Failure) -> Hint {
    let slips = [
        invisible,
        comment,
        pasted_character,
        statement_start,
        foreign_operator,
        number_or_interval,
        shapes::brackets,
        advice::advice,
        shapes::bare_row,
        shapes::query_wording,
        separator,
        bare_name,
        shapes::stray,
    ];
    slips.iter().find_map(|slip| slip(failure))
}

impl Failure<'_> {
    /// The token `offset` places from the one at which reading stopped.
    fn token(&self, offset: isize) -> Option<&Token<'_>> {
        self.tokens.get(self.at.checked_add_signed(offset)?)
    }

    fn word(&self, offset: isize) -> &str {
        self.token(offset).map_or("", |token| token.text)
    }

    fn is(&self, offset: isize, kind: TokenKind) -> bool {
        self.token(offset).is_some_and(|token| token.kind == kind)
    }

    /// The span from one token to another.
    fn over(&self, first: isize, last: isize) -> Span {
        let end = Span::at(self.span.end);
        self.token(first).map_or(end, |token| token.span).to(self.token(last).map_or(end, |token| token.span))
    }

    /// Whether no space parts the token at `offset` from the one before it.
    fn touches(&self, offset: isize) -> bool {
        self.token(offset - 1)
            .zip(self.token(offset))
            .is_some_and(|(before, token)| before.span.end == token.span.start)
    }

    fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    /// The place of `symbol`, if it is written across the point of failure.
    fn around(&self, symbol: &str) -> Option<Span> {
        let here = self.over(0, 0).start;
        let starts = here.saturating_sub(symbol.len() - 1).max(self.span.start)..=here;
        let found = starts
            .into_iter()
            .find(|&start| self.text.get(start..self.span.end).is_some_and(|rest| rest.starts_with(symbol)));
        found.map(|start| Span::new(start, start + symbol.len()))
    }
}

/// An error whose remedy is to write `replacement` at `span`.
fn replace(span: Span, message: impl Into<String>, replacement: &str) -> Hint {
    let advice = match replacement.trim() {
        "" => "remove this".to_string(),
        new if span.start == span.end => format!("add `{new}`"),
        new => format!("write `{new}`"),
    };
    let title = advice[..1].to_uppercase() + &advice[1..];
    Some(Diagnostic::new(Code::Syntax, span, message).help(advice).fix(title, span, replacement))
}

fn invisible(failure: &Failure) -> Hint {
    let is_invisible = |c: &char| {
        c.is_control() || matches!(c, '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}')
    };
    let character = failure.word(0).chars().next().filter(is_invisible)?;
    replace(failure.over(0, 0), format!("there is an invisible character here, U+{:04X}", character as u32), "")
}

fn comment(failure: &Failure) -> Hint {
    if let Some(span) = failure.around("//") {
        let error = replace(span, "`//` does not start a comment", "#")?;
        return Some(error.help("comments start with `#`; for a whole-number division, write `floor(a / b)`"));
    }
    let at_start = |marker: &&str| failure.span.of(failure.text).starts_with(*marker);
    let marker = ["%", "--"]
        .into_iter()
        .find(at_start)
        .map(|marker| Span::new(failure.span.start, failure.span.start + marker.len()));
    if let Some(span) = failure.around("/*") {
        let error = Diagnostic::new(Code::Syntax, span, "`/*` does not start a comment");
        return Some(error.help("a comment starts with `#`, and runs to the end of its line"));
    }
    let span = marker?;
    Some(
        replace(span, format!("`{}` does not start a comment", span.of(failure.text)), "#")?
            .help("start each comment line with `#`"),
    )
}

fn pasted_character(failure: &Failure) -> Hint {
    let lookalike = |text: &str| {
        Some(match text {
            "−" | "–" | "—" | "‐" | "‑" => "-",
            "×" | "·" | "⋅" | "∗" => "*",
            "÷" => "/",
            "≤" => "<=",
            "≥" => ">=",
            "≠" => "!=",
            "→" | "⟶" | "⇒" => "->",
            "…" => "..",
            "，" => ",",
            "：" => ":",
            "％" => "%",
            _ => return None,
        })
    };
    // A pasted arrow makes a rule look like a declaration, which fails at its first word.
    let anywhere = failure.tokens.iter().find(|token| lookalike(token.text) == Some("->"));
    let in_exponent =
        failure.token(1).filter(|sign| matches!(failure.word(0), "e" | "E") && lookalike(sign.text).is_some());
    let token = anywhere.or(in_exponent).or(failure.token(0))?;
    if matches!(token.text, "“" | "”" | "„" | "‘" | "’" | "'" | "«" | "`") {
        let closes = |other: &&Token| matches!(other.text, "“" | "”" | "‘" | "’" | "'" | "»" | "`");
        let closer = failure.tokens[failure.at + 1..]
            .iter()
            .find(closes)
            .filter(|_| token.text != "'" || !failure.touches(0) || !failure.is(-1, TokenKind::Name))?;
        let name = &failure.text[token.span.end..closer.span.start];
        return replace(
            token.span.to(closer.span),
            "names are quoted with straight double quotes",
            &format!("\"{name}\""),
        );
    }
    if token.text == "\"" {
        return Some(
            Diagnostic::new(Code::UnclosedBracket, token.span, "this quote is never closed")
                .help("end the name with `\"` on the same line"),
        );
    }
    let plain = lookalike(token.text)?;
    if plain == "-" && failure.is(-1, TokenKind::Number) && failure.is(1, TokenKind::Number) && failure.touches(0) {
        return range_as_interval(failure, "a dash does not make an interval");
    }
    replace(token.span, format!("`{}` looks like `{plain}`, but is another character", token.text), plain)
}

fn range_as_interval(failure: &Failure, message: &str) -> Hint {
    replace(failure.over(-1, 1), message, &format!("[{}, {}]", failure.word(-1), failure.word(1)))
}

fn statement_start(failure: &Failure) -> Hint {
    let first = failure.tokens.first()?;
    let second = failure.tokens.get(1).map_or("", |token| token.text);
    let error = |help: &str| {
        Some(
            Diagnostic::new(Code::Syntax, first.span, format!("a statement cannot start with `{}`", first.text))
                .help(help),
        )
    };
    if first.text == "[" && !failure.is_declaration && failure.tokens.iter().any(|token| token.text == "->") {
        return error(
            "a rule starts with its state: `s(n) if n < 3 -> { s(n + 1): 0.4, s(n): rest }`; an action follows it, as in `s(n) do go`",
        );
    }
    if !failure.is_declaration {
        return None;
    }
    if first.text == "const" && matches!(second, "int" | "double" | "float" | "real" | "bool") && failure.at == 2 {
        return replace(
            Span::new(failure.tokens[1].span.start, failure.over(0, 0).start),
            "constants have no type",
            "",
        );
    }
    if KEYWORDS.contains(&first.text) {
        return (failure.at == 1 && matches!(second, ":" | "=") && first.text != "const" && first.text != "target")
            .then(|| {
                replace(
                    failure.over(0, 0),
                    format!("`{}` takes no `{second}`", first.text),
                    if failure.touches(1) { " " } else { "" },
                )
            })?;
    }
    if let Some(arrow) = failure.tokens.windows(2).find(|pair| pair[0].text == "=" && pair[1].text == ">") {
        return replace(arrow[0].span.to(arrow[1].span), "a rule is written with `->`", "->");
    }
    let braces = failure.tokens.iter().position(|token| token.text == "{");
    let meant = match first.text {
        "dtmc" | "mdp" | "ctmc" | "idtmc" | "imdp" | "module" | "endmodule" | "rewards" | "endrewards" => {
            return error(
                "a model has no type line and no modules: declare `states`, then give each a rule such as `a -> { b: 0.5, a: rest }`",
            );
        }
        "label" | "goal" if second != "=" => Some("target"),
        "init" | "initial" if second != "=" => Some("start"),
        "let" | "var" | "param" | "constant" | "formula" if second != "=" => Some("const"),
        "reward" => Some("cost"),
        "time" | "probability" | "quantile" | "min" | "max" if second != "=" => {
            return replace(Span::at(first.span.start), "a query starts with `query`", "query ");
        }
        _ if braces.is_none() && second == "=" => {
            return replace(Span::at(first.span.start), "a constant starts with `const`", "const ");
        }
        word => nearest(word, KEYWORDS),
    };
    if let Some(keyword) = meant {
        return replace(first.span, format!("a statement cannot start with `{}`", first.text), keyword);
    }
    match braces {
        Some(0) => Some(
            replace(Span::at(first.span.start), "this row belongs to no rule", "| ")?
                .help("put `|` before a further row of the rule above"),
        ),
        Some(brace) => {
            let before = &failure.tokens[brace - 1];
            let span = if matches!(before.text, ":" | "=" | ">") { before.span } else { Span::at(before.span.end) };
            replace(
                span,
                "a rule needs `->` between its state and its row",
                if span.start == span.end || before.text == ":" { " ->" } else { "->" },
            )
        }
        None => error(
            "a statement is a rule such as `a -> b`, or starts with const, states, target, start, absorbing, cost or query",
        ),
    }
}

fn foreign_operator(failure: &Failure) -> Hint {
    if matches!(failure.tokens.get(1).map(|token| token.text), Some("P" | "Pmin" | "Pmax" | "R" | "Rmin" | "Rmax"))
        && failure.at == 1
        || failure.at == 0 && matches!(failure.word(0), "P" | "Pmin" | "Pmax" | "R" | "Rmin" | "Rmax")
    {
        let help = "`P=? [F goal]` is written `probability of goal`, and `R=? [F goal]` is `cost NAME to goal` or `time to goal`";
        return Some(
            Diagnostic::new(Code::Syntax, failure.over(0, 0), "queries are not written in temporal logic").help(help),
        );
    }
    for (foreign, own) in [
        ("-->", "->"),
        ("&&", "and"),
        ("||", "or"),
        ("**", "^"),
        ("=>", ">="),
        ("=<", "<="),
        ("<>", "!="),
        ("&", "and"),
        ("...", ".."),
    ] {
        if let Some(span) = failure.around(foreign) {
            // A word needs the spaces that a sign can do without.
            let is_tight = own.starts_with(char::is_alphabetic) && !failure.text[..span.start].ends_with(' ');
            let own = if is_tight { format!(" {own} ") } else { own.into() };
            return replace(span, format!("`{foreign}` is no operator here"), &own);
        }
    }
    let here = failure.over(0, 0);
    let after_value = failure.expects(Rule::operator);
    match failure.word(0) {
        ";" if failure.token(1).is_none() || failure.word(1) == "/" => {
            replace(here, "statements do not end with `;`", "")
        }
        ";" if failure.expects(Rule::EOI) => {
            Some(replace(here, "`;` does not separate statements", "\n")?.help("put each statement on its own line"))
        }
        ";" => replace(here, "items are separated by commas", ","),
        "!" => replace(here, "`!` is no operator here", "not "),
        "%" if after_value && !matches!(failure.word(1), "," | "}" | "") => {
            replace(here, "`%` only follows a number, and makes it a percentage", "mod")
        }
        "%" if failure.word(-1) == "]" && failure.word(-5) == "[" => None,
        "%" if after_value => Some(
            Diagnostic::new(Code::Syntax, here, "`%` only follows a number")
                .help("write it on each number, as in `[10%, 20%]`"),
        ),
        "|" if after_value && !failure.expects(Rule::bar) => {
            replace(here, "`|` separates the rows of a rule, not conditions", "or")
        }
        "?" if after_value => {
            Some(Diagnostic::new(Code::Syntax, here, "`?` is no operator here").help("write `if C then A else B`"))
        }
        "=" | ":" if failure.expects(Rule::open_brace) && failure.word(1) == "{" && failure.word(-2) == "cost" => {
            replace(here, format!("a cost takes no `{}`", failure.word(0)), "")
        }
        "=" | "->"
            if failure.expects(Rule::colon)
                && !failure.tokens[..failure.at].iter().rev().take(2).any(|token| token.text == "if") =>
        {
            let colon = if failure.touches(1) { ": " } else { ":" };
            replace(Span::new(failure.over(-1, -1).end, here.end), "a name and its value are joined by `:`", colon)
        }
        "=" if after_value => replace(here, "`=` does not compare", "=="),
        ":" | "==" if failure.expects(Rule::equals) => {
            let span = if failure.word(1) == "=" { failure.over(0, 1) } else { here };
            replace(span, "a definition is written with `=`", if failure.touches(0) { " =" } else { "=" })
        }
        _ if failure.word(-1).ends_with('%')
            && failure.is(-1, TokenKind::Number)
            && failure.is(0, TokenKind::Number) =>
        {
            let end = failure.over(-1, -1).end;
            replace(Span::new(end - 1, end), "`%` after a number makes it a percentage", "mod")
        }
        _ => None,
    }
}

fn number_or_interval(failure: &Failure) -> Hint {
    let number = |offset| failure.is(offset, TokenKind::Number);
    // Reading stops at the comma, at the digits after it, or at the next number of an interval.
    let whole = |offset| number(offset) && failure.word(offset).bytes().all(|c| c.is_ascii_digit());
    let splits = |&comma: &isize| {
        failure.word(comma) == ","
            && whole(comma - 1)
            && number(comma + 1)
            && !failure.word(comma + 1).contains('.')
            && failure.touches(comma)
            && failure.touches(comma + 1)
    };
    if let Some(comma) = [-3, -2, -1, 0].into_iter().find(splits) {
        let (written, digits) = (failure.over(comma - 1, comma + 1), failure.word(comma + 1));
        let error = replace(
            written,
            "a decimal comma cannot be told from the comma of a list",
            &format!("{}.{digits}", failure.word(comma - 1)),
        )?;
        let thousands = if digits.len() == 3 {
            format!("; or group thousands as in `{}_{digits}`", failure.word(comma - 1))
        } else {
            String::new()
        };
        return Some(error.help(format!("write a decimal point: `{}.{digits}`{thousands}", failure.word(comma - 1))));
    }
    let here = failure.over(0, 0);
    match failure.word(0) {
        ".." | "to" if failure.word(-2) == "[" => {
            let gap = Span::new(failure.over(-1, -1).end, failure.over(1, 1).start);
            replace(gap, "the ends of an interval are separated by a comma", ", ")
        }
        ".." | "to" if number(-1) && number(1) && !failure.expects(Rule::dots) => {
            range_as_interval(failure, "an interval is written in square brackets")
        }
        "to" | ":" | "," if failure.expects(Rule::dots) => replace(here, "a range is written with `..`", ".."),
        "]" if failure.expects(Rule::comma) && failure.word(-2) == "-" && failure.word(-4) == "[" => {
            replace(failure.over(-2, -2), "the ends of an interval are separated by a comma", ",")
        }
        "." if number(-1) && failure.touches(0) => replace(here, "a decimal point needs a digit after it", ".0"),
        _ => None,
    }
}

fn separator(failure: &Failure) -> Hint {
    let after_previous = Span::at(failure.over(-1, -1).end);
    let (name, number) = (failure.is(0, TokenKind::Name), failure.is(0, TokenKind::Number));
    if number
        && failure.word(1) == ":"
        && failure.is(2, TokenKind::Name)
        && matches!(failure.word(3), "," | "}")
        && failure.word(2) != "rest"
    {
        return replace(
            failure.over(0, 2),
            "an entry names its state first",
            &format!("{}: {}", failure.word(2), failure.word(0)),
        );
    }
    if failure.expects(Rule::colon)
        && failure.is(-1, TokenKind::Name)
        && (number || matches!(failure.word(0), "[" | "rest"))
    {
        return replace(after_previous, format!("`:` is missing after `{}`", failure.word(-1)), ":");
    }
    if name && failure.is(-1, TokenKind::Number) && failure.touches(0) && failure.expects(Rule::operator) {
        return replace(after_previous, "a product needs its `*`", " * ");
    }
    let in_list = failure.expects(Rule::comma) && !failure.expects(Rule::colon);
    let starts_item = failure.expects(Rule::close_bracket)
        || failure.word(-2) == "["
        || name && (matches!(failure.word(1), ":" | "(" | "," | "") || failure.tokens[0].text == "states");
    if in_list && (name || number) && starts_item && failure.tokens[0].text != "query" && !failure.is_query {
        let error = replace(after_previous, format!("`,` is missing before `{}`", failure.word(0)), ",")?;
        let quoted = format!("\"{} {}\"", failure.word(-1), failure.word(0));
        if !failure.is(-1, TokenKind::Name) || failure.expects(Rule::operator) || quoted.matches('"').count() > 2 {
            return Some(error);
        }
        let error = error.help(format!("add `,`; or, if it is one name, quote it: `{quoted}`"));
        // Whoever writes no commas at all has not forgotten quotes.
        let has_commas = failure.tokens.iter().any(|token| token.text == ",");
        return Some(if has_commas {
            error.fix(format!("Write `{quoted}`"), failure.over(-1, 0), quoted)
        } else {
            error
        });
    }
    (failure.word(-1) == "," && failure.token(0).is_none() && failure.expects(Rule::family))
        .then(|| replace(failure.over(-1, -1), "only a list in brackets may end in a comma", ""))?
}

/// A name that needs quotes, such as `0-49` or `CCC/C`.
fn bare_name(failure: &Failure) -> Hint {
    let wants_name =
        [Rule::name, Rule::family, Rule::pattern, Rule::head, Rule::entry, Rule::row, Rule::set, Rule::member];
    let starts_badly = failure.is(0, TokenKind::Number) && wants_name.iter().any(|&rule| failure.expects(rule));
    let breaks_off =
        failure.is(-1, TokenKind::Name) && failure.touches(0) && matches!(failure.word(0), "-" | "/" | "+" | "." | "'");
    let first = if starts_badly { 0 } else { breaks_off.then_some(-1)? };
    let belongs = |&offset: &isize| {
        failure.touches(offset) && !matches!(failure.word(offset), "," | ":" | "}" | "->" | "(" | ")")
    };
    let span = failure.over(first, (first + 1..).take_while(belongs).last().unwrap_or(first));
    replace(span, "a name like this needs quotes", &format!("\"{}\"", span.of(failure.text)))
}
