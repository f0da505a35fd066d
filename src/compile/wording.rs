//! Words the faults of rows, wherever the rows came from.

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::model::{Entry, Fault};
use crate::number::Rational;

/// What a message needs to know of a row.
pub struct Wording<'a> {
    /// The name of its kind, or none for plain bounds.
    pub kind: &'a str,
    pub row: Span,
    pub place: &'a dyn Fn(&Entry) -> Span,
    /// The name of the state that an entry leads to.
    pub name: &'a dyn Fn(&Entry) -> String,
}

pub fn word(fault: &Fault, wording: &Wording) -> Box<Diagnostic> {
    let noun = match wording.kind {
        "rates" => "rate",
        "idm" | "confidence" => "count",
        "normalized" => "weight",
        _ => "probability",
    };
    let of_entry = |code, entry: &Entry, complaint: &str| {
        let (lower, upper) = (entry.lower.to_readable(), entry.upper.to_readable());
        let value = if entry.lower == entry.upper { lower } else { format!("[{lower}, {upper}]") };
        Diagnostic::new(
            code,
            (wording.place)(entry),
            format!("the {noun} of `{}` is {value}, which {complaint}", (wording.name)(entry)),
        )
    };
    let of_row = |code, message: &str| Diagnostic::new(code, wording.row, message);
    let advice = match wording.kind {
        "" => {
            "give one entry `rest`, which takes what the others leave; for weights or rounded numbers, put `normalized` before the row"
        }
        _ => "this kind of row starts from one distribution, so its numbers must sum to 1",
    };
    match fault {
        Fault::Negative(entry) => of_entry(Code::Bound, entry, "reaches below 0").help("cut it off with `max(0, …)`"),
        Fault::AboveOne(entry) => of_entry(Code::Bound, entry, "reaches above 1").help("cut it off with `min(1, …)`"),
        Fault::Reversed(entry) => {
            of_entry(Code::ReversedInterval, entry, "ends below its start").help("the lower end comes first")
        }
        Fault::NotPrecise(entry) => {
            of_entry(Code::Type, entry, "is an interval").help(format!("a `{}` row takes plain numbers", wording.kind))
        }
        Fault::NotACount(entry) => of_entry(Code::Bound, entry, "is no whole number within the limit of 1e15 per row")
            .help("give the number of times that the move was seen"),
        Fault::TooMuch(sum) => {
            let message = format!("the lower bounds sum to {}, which is more than 1", sum.to_readable());
            of_row(Code::RowSum, &message)
                .label(format!("{} too much", (sum - &Rational::ONE).to_readable()))
                .help(advice)
        }
        Fault::TooLittle(sum) => {
            let message = format!("the upper bounds sum to {}, which is less than 1", sum.to_readable());
            of_row(Code::RowSum, &message)
                .label(format!("{} is missing", (&Rational::ONE - sum).to_readable()))
                .help(advice)
        }
        Fault::NoEntries => {
            of_row(Code::RowSum, "the row has no entries").help("a state that stays put is declared `absorbing`")
        }
        Fault::NoWeight => {
            of_row(Code::RowSum, &format!("every {noun} is 0")).help("a state that stays put is declared `absorbing`")
        }
        Fault::Infeasible => of_row(Code::Constraint, "no distribution meets both the bounds and the constraints")
            .help("widen a bound, or drop a constraint"),
        Fault::Oversized => of_row(Code::Limit, "the common denominator of this row is past the limit on digits")
            .help("round its numbers to decimals"),
    }
}

/// Says that `first - last` is a subtraction, and offers the interval.
pub fn offer_interval(error: Box<Diagnostic>, [first, last]: [Span; 2], text: &str) -> Box<Diagnostic> {
    let interval = format!("[{}, {}]", first.of(text), last.of(text));
    let error = error.help(format!("this is a subtraction; a range is written `{interval}`"));
    error.fix("Make it an interval", first.to(last), interval)
}
