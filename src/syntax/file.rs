//! Mistakes that are larger than a statement, and that would otherwise be reported on every line.

use memchr::{memchr, memchr_iter, memmem};

use super::outline::{Piece, outline};
use super::token::tokens;
use crate::diagnostic::{Code, Diagnostic, Span};

/// The statements of `text` that are worth reading, and what is wrong with the rest.
pub fn statements(text: &str) -> (Vec<Piece>, Vec<Diagnostic>) {
    let mut pieces = outline(text);
    if let Some(error) = wide_characters(text).or_else(|| stray_line_end(text)).or_else(|| prism(text, &pieces)) {
        return (Vec::new(), vec![*error]);
    }
    let (mut errors, mut comment_end) = (Vec::new(), 0);
    pieces.retain(|piece| {
        if piece.span.start >= comment_end && piece.span.of(text).starts_with("/*") {
            let length = text[piece.span.start + 2..].find("*/").map(|inside| inside + 4);
            comment_end = length.map_or(text.len(), |length| piece.span.start + length);
            errors.push(*block_comment(text, piece.span.start, length));
        }
        piece.span.start >= comment_end
    });
    (pieces, errors)
}

/// UTF-16 without a byte-order mark can pass for UTF-8.
fn wide_characters(text: &str) -> Option<Box<Diagnostic>> {
    let at = memchr(0, &text.as_bytes()[..text.len().min(4)])?;
    let error = Diagnostic::new(Code::NotUtf8, Span::new(at, at + 1), "the file is not UTF-8 text");
    Some(error.label("a zero byte").help("save the file again with the encoding UTF-8; it may be in UTF-16 now"))
}

/// A carriage return does not end a comment, so reading on could silently lose statements.
fn stray_line_end(text: &str) -> Option<Box<Diagnostic>> {
    let is_stray = |&at: &usize| !matches!(text.as_bytes().get(at + 1), None | Some(b'\n' | b'\r'));
    let at = memchr_iter(b'\r', text.as_bytes()).find(is_stray)?;
    let error = Diagnostic::new(Code::Syntax, Span::at(at), "this line ends in a carriage return (CR) alone");
    Some(error.help("save the file again with the line ends of Unix (LF) or Windows (CRLF)"))
}

fn prism(text: &str, pieces: &[Piece]) -> Option<Box<Diagnostic>> {
    let mut declarations = pieces.iter().filter(|piece| !piece.is_rule).map(|piece| piece.span);
    let start = declarations.find(|span| span.of(text).starts_with("module "))?.start;
    declarations.find(|span| span.of(text) == "endmodule")?;
    let error = Diagnostic::new(Code::Syntax, Span::new(start, start + 6), "this is a model in PRISM's language");
    Some(error.help(
        "have PRISM export it as .tra and .lab files, which imcc reads; or write the variables as a family, \
         `states s(n: 0..2)`, and each command as a rule, `s(n) do go if n < 2 -> { s(n + 1): 0.1, s(n): rest }`",
    ))
}

fn block_comment(text: &str, start: usize, length: Option<usize>) -> Box<Diagnostic> {
    let error = Diagnostic::new(Code::Syntax, Span::new(start, start + 2), "`/*` does not start a comment")
        .help("start each comment line with `#`");
    let Some(end) = length.map(|length| start + length) else { return error };
    let lines: Vec<String> = text[start + 2..end - 2].trim().lines().map(|line| format!("# {}", line.trim())).collect();
    let is_followed = text[end..].lines().next().is_some_and(|rest| !rest.trim().is_empty());
    error.fix("Write `#` comments", Span::new(start, end), lines.join("\n") + if is_followed { "\n" } else { "" })
}

/// A warning for each `+-`, which is valid but adds a negative number.
pub fn plus_minus_signs(text: &str, pieces: &[Piece]) -> Vec<Diagnostic> {
    let (mut warnings, mut read) = (Vec::new(), 0);
    for at in memmem::find_iter(text.as_bytes(), "+-") {
        let piece = pieces.get(pieces.partition_point(|piece| piece.span.end <= at));
        let Some(piece) = piece.filter(|piece| piece.span.start <= at && at >= read) else { continue };
        read = piece.span.end;
        for pair in tokens(text, piece.span).windows(2) {
            let span = pair[0].span.to(pair[1].span);
            if span.of(text) == "+-" {
                let warning =
                    Diagnostic::new(Code::MeantInterval, span, "`+-` subtracts; it does not make an interval");
                warnings.push(*warning.help("write `±` or `+/-` for a margin").fix("Write `±`", span, "±"));
            }
        }
    }
    warnings
}
