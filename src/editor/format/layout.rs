//! Breaks one statement into lines.

use unicode_width::UnicodeWidthStr;

use super::words::Word;

const WIDTH: usize = 100;
const INDENT: usize = 2;

#[derive(Default)]
pub struct Line<'s> {
    /// With its indentation.
    pub code: String,
    pub comment: Option<&'s str>,
}

impl Line<'_> {
    pub fn has_code(&self) -> bool {
        !self.code.trim_start().is_empty()
    }

    pub fn is_blank(&self) -> bool {
        self.code.is_empty() && self.comment.is_none()
    }
}

/// The lines of a statement. A rule's head is padded to the width `arrow`.
pub fn lay_out<'s>(words: &[Word<'s>], is_rule: bool, arrow: usize) -> Vec<Line<'s>> {
    let mut page = Page { lines: Vec::new(), line: Line::default(), column: 0, waiting: Vec::new() };
    match arrow_at(words).filter(|_| is_rule) {
        Some(at) => page.rule(&words[..at], &words[at..], head_width(words, arrow).map_or(0, |_| arrow)),
        None => page.with_braces(words, 0),
    }
    page.lines.push(page.line);
    page.lines
}

/// The width of what stands before a rule's arrow, if its first row fits on the line behind a head
/// that is padded to `arrow`.
pub fn head_width(words: &[Word], arrow: usize) -> Option<usize> {
    let (head, rows) = words.split_at(arrow_at(words)?);
    let first = rows.split(|word| word.is("|") || word.is("where")).next()?;
    (!has_open_braces(first) && width(head).max(arrow) + width(first) <= WIDTH).then(|| width(head))
}

fn arrow_at(words: &[Word]) -> Option<usize> {
    words.iter().position(|word| word.depth == 0 && word.is("->"))
}

fn width(words: &[Word]) -> usize {
    words.iter().map(|word| word.text.width() + usize::from(word.is_spaced)).sum()
}

/// Whether a line may end after `word`, in a list that is `depth` brackets deep.
fn allows_break(before: &Word, word: &Word, depth: usize) -> bool {
    // Outside brackets, `and` continues a statement only where it cannot be a name.
    let is_plain = depth > 0 || before.text.ends_with(|c: char| matches!(c, ')' | '%' | '0'..='9'));
    let is_sum = (word.is("+") || word.is("-")) && before.ends_value;
    word.depth == depth && (word.is(",") || is_sum || (word.is("and") || word.is("or")) && is_plain)
}

struct Page<'s> {
    lines: Vec<Line<'s>>,
    line: Line<'s>,
    column: usize,
    /// Comments on lines of their own. They take the indentation of the line that follows.
    waiting: Vec<&'s str>,
}

impl<'s> Page<'s> {
    /// `rows` starts with the arrow.
    fn rule(&mut self, head: &[Word<'s>], rows: &[Word<'s>], arrow: usize) {
        self.words(head, INDENT);
        if self.lines.is_empty() {
            self.write(&" ".repeat(arrow.saturating_sub(self.column)));
        }
        let rows: Vec<&[Word]> = rows.chunk_by(|_, next| !next.is("|")).collect();
        let is_short = |row: &&[Word]| !row.iter().any(|word| word.is("{") || word.is("where"));
        let total: usize = rows.iter().map(|row| width(row)).sum();
        let is_one_line = rows.iter().all(is_short) && self.column + total <= WIDTH;
        // Further rows start under the first, if all of them fit there.
        let under = self.column + 2;
        let is_hung = rows.iter().all(|row| under + width(row) - 1 <= WIDTH && !has_open_braces(row));
        let bar = if is_hung { under } else { INDENT };
        for (at, row) in rows.into_iter().enumerate() {
            let indent = if at == 0 { 0 } else { bar };
            if at > 0 && (!is_one_line || self.must_break()) {
                self.new_line(bar);
            }
            let (entries, constraints) =
                row.split_at(row.iter().position(|word| word.is("where")).unwrap_or(row.len()));
            self.with_braces(entries, indent);
            if !constraints.is_empty() && (self.must_break() || self.column + width(constraints) > WIDTH) {
                self.new_line(indent + INDENT);
            }
            self.fill(constraints, 0, indent + 2 * INDENT);
        }
    }

    /// Words with any number of lists in braces: each on the line if it fits, else an item to a line.
    fn with_braces(&mut self, words: &[Word<'s>], indent: usize) {
        for part in words.chunk_by(|word, next| !word.is("}") && !next.is("{")) {
            let [open, items @ .., close] = part else {
                self.words(part, indent + INDENT);
                continue;
            };
            if !open.is("{") {
                self.fill(part, 0, indent + INDENT);
            } else if has_open_braces(part) || !items.is_empty() && self.column + width(part) > WIDTH {
                self.word(open, indent + INDENT);
                for item in items.split_inclusive(|word| word.depth == 1 && word.is(",")) {
                    self.new_line(indent + INDENT);
                    self.fill(item, 1, indent + 2 * INDENT);
                    if !item[item.len() - 1].is(",") {
                        self.write(",");
                    }
                }
                self.flush(indent + INDENT);
                self.write(&" ".repeat(indent));
                self.word(close, indent);
            } else {
                self.words(part, indent + INDENT);
            }
        }
    }

    /// Words on as few lines as hold them.
    fn fill(&mut self, words: &[Word<'s>], depth: usize, indent: usize) {
        let mut start = 0;
        for end in 1..=words.len() {
            if end == words.len() || end > 1 && allows_break(&words[end - 2], &words[end - 1], depth) {
                // The last item of a list is given its comma afterwards.
                let comma = usize::from(depth > 0 && end == words.len() && !words[end - 1].is(","));
                if start > 0 && self.column + width(&words[start..end]) + comma > WIDTH {
                    self.new_line(indent);
                }
                self.words(&words[start..end], indent);
                start = end;
            }
        }
    }

    fn words(&mut self, words: &[Word<'s>], indent: usize) {
        words.iter().for_each(|word| self.word(word, indent));
    }

    /// Adds a word; after a comment, on a new line with this `indent`.
    fn word(&mut self, word: &Word<'s>, indent: usize) {
        if self.must_break() {
            self.new_line(indent);
        }
        if word.is_spaced && self.line.has_code() {
            self.write(" ");
        }
        self.write(&word.text);
        for comment in &word.comments {
            match comment.starts_line || self.must_break() {
                true => self.waiting.push(comment.text),
                false => self.line.comment = Some(comment.text),
            }
        }
    }

    fn write(&mut self, text: &str) {
        self.line.code += text;
        self.column += text.width();
    }

    fn must_break(&self) -> bool {
        self.line.comment.is_some() || !self.waiting.is_empty()
    }

    fn new_line(&mut self, indent: usize) {
        self.flush(indent);
        self.write(&" ".repeat(indent));
    }

    /// Ends the line, and writes the waiting comments with this `indent`.
    fn flush(&mut self, indent: usize) {
        self.lines.push(std::mem::take(&mut self.line));
        self.lines.extend(self.waiting.drain(..).map(|text| Line { code: " ".repeat(indent), comment: Some(text) }));
        self.column = 0;
    }
}

/// Whether some braces hold a comment, or the author began a new line after the opening one.
fn has_open_braces(words: &[Word]) -> bool {
    let Some(open) = words.iter().position(|word| word.is("{")) else { return false };
    let list = &words[open..words.iter().rposition(|word| word.is("}")).unwrap_or(open)];
    list.get(1).is_some_and(|first| first.starts_line) || list.iter().any(|word| !word.comments.is_empty())
}
