//! Cuts a file into statements, line by line and without parsing them.

use memchr::{memchr, memchr3};

use crate::diagnostic::Span;

/// The words that start a declaration.
pub const KEYWORDS: [&str; 7] = ["const", "states", "target", "start", "absorbing", "cost", "query"];

/// Words that can follow a name in mid-statement, so `start if …` is not a `start` statement.
const CONNECTIVES: [&str; 14] =
    ["if", "do", "for", "in", "mod", "and", "or", "then", "else", "avoiding", "within", "discount", "where", "of"];

/// The text of one statement, from its first token to its last.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub span: Span,
    /// Whether it has `->` outside brackets.
    pub is_rule: bool,
}

/// The statements of `text`, in order.
pub fn outline(text: &str) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let (mut depth, mut continues) = (0, false);
    let mut start = 0;
    while start < text.len() {
        let end = memchr(b'\n', &text.as_bytes()[start..]).map_or(text.len(), |length| start + length);
        let line = Line::scan(&text[start..end]);
        start = end + 1;
        if line.text.is_empty() {
            continue;
        }
        let span = Span::locate(line.text, text);
        match pieces.last_mut() {
            Some(piece) if line.joins(piece, piece.span.of(text), depth, continues) => {
                piece.span.end = span.end;
                piece.is_rule = piece.is_rule || arrow(line.code, depth).is_some();
            }
            _ => {
                pieces.push(Piece { span, is_rule: arrow(line.code, 0).is_some() });
                depth = 0;
            }
        }
        depth = (depth + line.depth_change).max(0);
        continues = if line.code.is_empty() { continues } else { line.ends_open() };
    }
    pieces
}

struct Line<'s> {
    /// The line without its `#` comment and outer spaces.
    text: &'s str,
    /// The same, but also without a mistaken `//` comment, whose words must not steer the cut.
    code: &'s str,
    depth_change: isize,
}

impl<'s> Line<'s> {
    fn scan(line: &'s str) -> Self {
        let bytes = line.as_bytes();
        let (mut at, mut depth_change) = (0, 0);
        let (text_end, code_end) = loop {
            let next = memchr3(b'#', b'"', b'/', &bytes[at..]).map_or(bytes.len(), |length| at + length);
            depth_change += bracket_balance(&bytes[at..next]);
            at = match bytes[next..] {
                [] | [b'#', ..] => break (next, next),
                [b'/', b'/', ..] => break (bytes.len(), next),
                [b'"', ..] => memchr(b'"', &bytes[next + 1..]).map_or(bytes.len(), |length| next + length + 2),
                _ => next + 1,
            };
        };
        Self {
            text: line[..text_end].trim_matches(is_space),
            code: line[..code_end].trim_matches(is_space),
            depth_change,
        }
    }

    /// Whether this line belongs to the statement before it, which has `depth` open brackets.
    fn joins(&self, piece: &Piece, statement: &str, depth: isize, continues: bool) -> bool {
        if self.code.starts_with('|') {
            return true;
        }
        if depth == 0 && !continues {
            return first_word(self.code).0 == "where" && arrow(self.code, 0).is_none();
        }
        // The statement is unfinished. A line that can only be a new statement ends it all the same.
        let starts_rule = arrow(self.code, 0).is_some_and(|at| match keyword(statement) {
            Some("cost") if depth > 0 => self.code[at..].contains('{'),
            Some(_) => true,
            None => piece.is_rule || (depth > 0 && self.depth_change >= 0),
        });
        !starts_rule && keyword(self.code).is_none()
    }

    /// Whether the line ends in a comma or an operator.
    fn ends_open(&self) -> bool {
        let before_word = self.code.strip_suffix(" and").or_else(|| self.code.strip_suffix(" or"));
        self.code.ends_with([',', '=', '|', '+', '-', '*', '/', '^', '<', '>', '±'])
            || before_word.is_some_and(|before| before.ends_with(|c: char| c == ')' || c == '%' || c.is_ascii_digit()))
    }
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}'
}

/// Opening brackets less closing ones. The byte-sized sums let this compile to vector instructions.
fn bracket_balance(bytes: &[u8]) -> isize {
    let step = |c: u8| i8::from(c == b'(' || c | 0x20 == b'{') - i8::from(c == b')' || c | 0x20 == b'}');
    bytes.chunks(96).map(|chunk| chunk.iter().fold(0i8, |sum, &c| sum.wrapping_add(step(c))) as isize).sum()
}

/// The offset of the first `->` outside brackets and quotes.
fn arrow(code: &str, mut depth: isize) -> Option<usize> {
    let bytes = code.as_bytes();
    memchr(b'>', bytes)?;
    let mut quoted = false;
    bytes.windows(2).position(|pair| {
        match pair[0] {
            b'"' => quoted = !quoted,
            b'(' | b'[' | b'{' if !quoted => depth += 1,
            b')' | b']' | b'}' if !quoted => depth -= 1,
            _ => {}
        }
        !quoted && depth <= 0 && pair == b"->"
    })
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(text.len()))
}

/// The keyword that `text` starts with, if a name follows it as in a declaration.
fn keyword(text: &str) -> Option<&str> {
    let (word, rest) = first_word(text);
    if !KEYWORDS.contains(&word) {
        return None;
    }
    let rest = rest.trim_start_matches(is_space);
    let (next, _) = first_word(rest);
    (rest.starts_with('"') || !next.is_empty() && !CONNECTIVES.contains(&next)).then_some(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> Vec<&str> {
        outline(text).iter().map(|piece| piece.span.of(text)).collect()
    }

    #[test]
    fn statements_continue_in_brackets_and_after_operators() {
        assert_eq!(
            cut("a -> {\n b: 1 # }\n}\n\n | c\nstates a,\n b"),
            ["a -> {\n b: 1 # }\n}\n\n | c", "states a,\n b"]
        );
        assert_eq!(cut("a -> b\n where p(b) > 0\nwhere -> a"), ["a -> b\n where p(b) > 0", "where -> a"]);
        assert_eq!(cut("cost c {\n a -> b: 1,\n start if x: 2\n}").len(), 1);
    }

    #[test]
    fn an_unfinished_statement_ends_where_the_next_one_starts() {
        assert_eq!(
            cut("a -> { b: 1\nb -> a\nconst x = 1 +\nstates a"),
            ["a -> { b: 1", "b -> a", "const x = 1 +", "states a"]
        );
    }
}
