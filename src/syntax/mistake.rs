//! Words a parse failure for a modeller.

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::expression::{MAX_DEPTH, too_deep};
use super::hints::{Failure, hint};
use super::outline::outline;
use super::parser::{Grammar, Rule};
use super::token::{Token, TokenKind, tokens};
use crate::diagnostic::{Code, Diagnostic, Span};

/// The diagnostic for the statement at `span`, which the rule `tried` failed to parse.
pub(super) fn explain(error: &Error<Rule>, tried: Rule, text: &str, span: Span) -> Box<Diagnostic> {
    let first = diagnose(error, tried, text, span);
    let is_statement = matches!(tried, Rule::declaration | Rule::whole_rule);
    match (is_statement && first.fixes.len() == 1).then(|| mend(span.of(text))) {
        Some(Mended { text: whole, slips: 2.., is_valid: true }) => {
            let advice = first.help.clone().unwrap_or_default();
            let help = match whole.contains('\n') || whole.len() > 200 {
                true => format!("{advice}; the statement has further slips"),
                false => format!("{advice}; with its other slips mended too, the statement is `{whole}`"),
            };
            let mut error = first.help(help).fix("Mend the whole statement", span, whole);
            error.fixes.reverse();
            error
        }
        _ => first,
    }
}

/// A statement after each slip that has just one fix has been mended.
pub struct Mended {
    pub text: String,
    slips: usize,
    is_valid: bool,
}

/// Parsing stops at the first slip, but a habit shows in every entry. Each round parses again,
/// hence the limits.
pub fn mend(statement: &str) -> Mended {
    const LONGEST: usize = 1000;
    const MOST_SLIPS: usize = 16;
    let mut mended = Mended { text: statement.into(), slips: 0, is_valid: false };
    while mended.slips < MOST_SLIPS && statement.len() <= LONGEST {
        let text = &mended.text;
        let error = outline(text).into_iter().find_map(|piece| {
            let rule = if piece.is_rule { Rule::whole_rule } else { Rule::declaration };
            Some(diagnose(&Grammar::parse(rule, piece.span.of(text)).err()?, rule, text, piece.span))
        });
        mended.is_valid = error.is_none();
        let Some([fix]) = error.as_ref().map(|error| &error.fixes[..]) else { break };
        mended.text.replace_range(fix.span.start..fix.span.end, &fix.replacement);
        mended.slips += 1;
    }
    mended
}

fn diagnose(error: &Error<Rule>, tried: Rule, text: &str, span: Span) -> Box<Diagnostic> {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let ErrorVariant::ParsingError { positives: expected, .. } = &error.variant else {
        // pest stopped before it ran out of stack.
        return too_deep(Span::at(span.start));
    };
    let mut tokens = tokens(text, span);
    tokens.retain(|token| token.kind != TokenKind::Comment);
    let at = tokens.partition_point(|token| token.span.end <= span.start + offset);
    let (is_declaration, is_query) = (tried == Rule::declaration, tried == Rule::whole_query);
    let failure = Failure { text, span, tokens: &tokens, at, expected, is_declaration, is_query };
    hint(&failure).or_else(|| unclosed(&tokens, at)).unwrap_or_else(|| unexpected(&failure))
}

/// A bracket that is still open where reading stopped, if no closer for it follows.
fn unclosed(tokens: &[Token], at: usize) -> Option<Box<Diagnostic>> {
    let mut open = Vec::new();
    for token in &tokens[..at] {
        match token.nesting() {
            1 if open.len() > MAX_DEPTH => return Some(too_deep(token.span)),
            1 => open.push(token),
            -1 => drop(open.pop()),
            _ => {}
        }
    }
    let opener = open.pop()?;
    let closer = match opener.text {
        "(" => ")",
        "[" => "]",
        _ => "}",
    };
    let count = |bracket: &str| tokens.iter().filter(|token| token.text == bracket).count();
    if count(opener.text) <= count(closer) {
        return None;
    }
    let mut end = tokens[..at].iter().rev().find(|token| token.text != ",").map_or(opener.span, |token| token.span);
    if opener.text != "{"
        && tokens.get(at).is_some_and(|token| token.text == ":")
        && at >= 3
        && tokens[at - 2].text == ","
    {
        end = tokens[at - 3].span;
    } else if opener.text == "[" && at >= 2 && tokens[at - 1].text == "," {
        end = tokens[at - 2].span;
    }
    let error = Diagnostic::new(Code::UnclosedBracket, opener.span, format!("this `{}` is never closed", opener.text))
        .label("opened here")
        .also(Span::at(end.end), format!("`{closer}` may belong here"))
        .help(format!("add the missing `{closer}`"));
    Some(error.fix(format!("Add `{closer}`"), Span::at(end.end), if closer == "}" { " }" } else { closer }))
}

fn unexpected(failure: &Failure) -> Box<Diagnostic> {
    let mut wanted: Vec<&str> = Vec::new();
    for phrase in failure.expected.iter().filter_map(|&rule| phrase(rule)) {
        if !wanted.contains(&phrase) {
            wanted.push(phrase);
        }
    }
    wanted.sort_by_key(|phrase| *phrase == END);
    let wanted = match wanted.split_last() {
        None => "something else".to_string(),
        Some((only, [])) => only.to_string(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    };
    let error = match failure.tokens.get(failure.at) {
        Some(found) => {
            Diagnostic::new(Code::Syntax, found.span, format!("expected {wanted}, found `{}`", clip(found.text)))
        }
        None => Diagnostic::new(Code::Syntax, Span::at(failure.span.end), format!("expected {wanted} before {END}")),
    };
    error.label(format!("expected {wanted}")).help(example(failure))
}

const END: &str = "the end of the statement";

fn clip(text: &str) -> &str {
    &text[..text.floor_char_boundary(40)]
}

/// What to call a rule that was expected. Parts that are optional everywhere are left out.
fn phrase(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::expr | Rule::number | Rule::call | Rule::interval | Rule::group => "a value",
        Rule::name | Rule::family | Rule::index => "a name",
        Rule::pattern | Rule::member | Rule::set | Rule::head | Rule::entry | Rule::cost_entry => "a state",
        Rule::row | Rule::entries => "a row",
        Rule::query | Rule::k_time | Rule::k_probability | Rule::k_quantile => {
            "`time`, `probability`, `cost` or `quantile`"
        }
        Rule::arrow => "`->`",
        Rule::colon => "`:`",
        Rule::comma => "`,`",
        Rule::dots => "`..`",
        Rule::equals => "`=`",
        Rule::open_brace => "`{`",
        Rule::close_brace => "`}`",
        Rule::close_bracket => "`]`",
        Rule::close_paren => "`)`",
        Rule::k_to => "`to`",
        Rule::k_of => "`of`",
        Rule::k_in => "`in`",
        Rule::k_then => "`then`",
        Rule::k_else => "`else`",
        Rule::EOI => END,
        _ => return None,
    })
}

/// A correct statement of the kind that failed.
fn example(failure: &Failure) -> &'static str {
    match failure.tokens.first().map_or("", |token| token.text) {
        _ if failure.tokens.iter().any(|token| token.text == "->") && !failure.is_declaration => {
            "a rule looks like `good -> { worn: [0.1, 0.2], good: rest }`"
        }
        "const" => "a constant looks like `const wear = [0.04, 0.09]`",
        "states" => "states are declared like `states idle, queue(n: 0..10)`",
        "target" => "a target looks like `target failure = broken, queue(n) if n > 8`",
        "cost" if failure.is_declaration => "a cost looks like `cost euros { worn: 10, worn do repair: 120 }`",
        "query" | "min" | "max" | "time" | "probability" | "quantile" | "cost" => {
            "queries look like `time to failure`, `max probability of failure within 52` or `cost euros discount 0.99`"
        }
        "start" | "absorbing" => "a set of states looks like `idle, queue(0), queue(n) if n > 8`",
        _ => "values look like `0.25`, `5%`, `[0.1, 0.2]` or `2 * n + 1`, and sets like `idle, queue(0)`",
    }
}
