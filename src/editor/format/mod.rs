//! The canonical layout of a model. Only spaces, line ends and trailing commas ever change.

mod layout;
mod words;

use std::sync::Arc;

use rayon::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::index::Index;
use crate::diagnostic::{Diagnostics, Source, Span};
use crate::syntax::{Piece, outline, tokens};
use layout::{Line, lay_out};
use words::{Word, words};

/// Heads up to this wide have their arrows lined up.
const WIDEST_HEAD: usize = 28;
/// More rules in a row than this come from a program, and read fastest without padding.
const LONGEST_RUN: usize = 100;

/// The text in the canonical style, or else its syntax errors.
///
/// A byte-order mark is kept, and all lines end as the first one does.
pub fn format(source: &Arc<Source>) -> Result<String, Diagnostics> {
    let text = source.text();
    let index = Index::new(text);
    if !index.errors.is_empty() {
        let mut errors = Diagnostics(index.errors);
        errors.tidy(source);
        return Err(errors);
    }
    let (mut lines, mut end) = (Vec::new(), 0);
    let are_adjacent =
        |a: &Piece, b: &Piece| a.is_rule && b.is_rule && !has_blank_line(&text[a.span.end..b.span.start]);
    for run in index.statements.chunk_by(are_adjacent) {
        let words = |piece: &Piece| words(text, piece.span, &index);
        let laid_out: Vec<Vec<Line>> = if run.len() > LONGEST_RUN {
            run.par_iter().map(|piece| statement(text, piece, &words(piece), 0)).collect()
        } else {
            let statements: Vec<Vec<Word>> = run.iter().map(words).collect();
            let heads = statements.iter().filter_map(|words| layout::head_width(words, 0));
            let arrow = heads.filter(|&width| width <= WIDEST_HEAD).max().unwrap_or(0);
            run.iter().zip(&statements).map(|(piece, words)| statement(text, piece, words, arrow)).collect()
        };
        for (piece, own) in run.iter().zip(laid_out) {
            push_gap(text, Span::new(end, piece.span.start), &mut lines);
            lines.extend(own);
            end = piece.span.end;
        }
    }
    push_gap(text, Span::new(end, text.len()), &mut lines);
    lines.pop_if(|line| line.is_blank());

    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let is_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    Ok(mark.to_string() + &join(&lines, if is_crlf { "\r\n" } else { "\n" }))
}

/// Line ends carry meaning and keywords can be names, so a layout could read as other statements.
/// If it does, the statement stays as it was written.
fn statement<'s>(text: &'s str, piece: &Piece, words: &[Word<'s>], arrow: usize) -> Vec<Line<'s>> {
    let lines = lay_out(words, piece.is_rule, arrow);
    if lines.len() == 1 || matches!(outline(&join(&lines, "\n"))[..], [only] if only.is_rule == piece.is_rule) {
        return lines;
    }
    piece.span.of(text).lines().map(|line| Line { code: line.trim_end().into(), comment: None }).collect()
}

fn has_blank_line(gap: &str) -> bool {
    let lines: Vec<&str> = gap.split('\n').collect();
    lines.len() > 2 && lines[1..lines.len() - 1].iter().any(|line| !line.contains('#'))
}

/// Adds the comments between two statements, and one blank line wherever there were any.
fn push_gap<'s>(text: &'s str, gap: Span, lines: &mut Vec<Line<'s>>) {
    let mut end = gap.start;
    let comments = tokens(text, gap).into_iter().map(|comment| (comment.span, Some(comment.text.trim_end())));
    for (span, comment) in comments.chain([(Span::at(gap.end), None)]) {
        let line_ends = text[end..span.start].matches('\n').count();
        end = span.end;
        match lines.last_mut() {
            Some(last) if line_ends == 0 && comment.is_some() => last.comment = comment,
            last => {
                let is_parted = last.is_some() && line_ends > 1;
                lines.extend(is_parted.then(Line::default));
                lines.extend(comment.is_some().then(|| Line { code: String::new(), comment }));
            }
        }
    }
}

/// The lines as text, with the comments that follow code on neighbouring lines in one column.
fn join(lines: &[Line], line_end: &str) -> String {
    let has_remark = |line: &Line| line.comment.is_some() && line.has_code();
    let mut text = String::new();
    for run in lines.chunk_by(|a, b| has_remark(a) && has_remark(b)) {
        let column = run.iter().map(|line| line.code.width()).max().unwrap_or(0) + 2;
        for line in run {
            text += &line.code;
            if has_remark(line) {
                text += &" ".repeat(column - line.code.width());
            }
            text.extend([line.comment.unwrap_or_default(), line_end]);
        }
    }
    text
}
