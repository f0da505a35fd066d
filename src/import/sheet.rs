//! A file as records of cells, which can be read more than once and without holding them all.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use csv::StringRecord;

use super::{Layout, Request, listed, shown, workbook};
use crate::diagnostic::{Checked, Code, Diagnostic, nearest, unreadable};

/// How many bytes the delimiter is chosen from.
const SAMPLE: u64 = 1 << 16;
/// The most bytes in one record. A quote that is never closed would take the rest of the file.
const MAX_RECORD: u64 = 64 << 20;

pub struct Sheet {
    name: String,
    content: Content,
}

enum Content {
    Text { file: File, delimiter: u8 },
    Workbook(workbook::Worksheet),
}

/// A line that is not blank.
#[derive(Clone, Default)]
pub struct Record {
    pub cells: StringRecord,
    /// For [`Sheet::error`]: the offset in a text, or the row of a worksheet.
    pub place: u64,
}

impl Record {
    /// The cell without the spaces around it. Past the last one it is empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.cells.get(column).unwrap_or_default();
        if matches!(cell.as_bytes(), [b'#'..=b'~'] | [b'#'..=b'~', .., b'#'..=b'~']) {
            return cell;
        }
        // A quote after a space is not CSV's own.
        let trimmed = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
        let quoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        quoted.filter(|_| cell.starts_with(' ')).map_or(trimmed, str::trim)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        (0..self.cells.len()).map(|column| self.cell(column))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.iter().filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last that is not empty.
    pub fn extent(&self) -> usize {
        self.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether it is a `#` comment, as opposed to a name such as `#1` or an error such as `#N/A`.
    #[inline]
    pub fn is_comment(&self) -> bool {
        self.cells.as_slice().starts_with('#') && (self.cell(0).starts_with("# ") || self.cells.as_slice() == "#")
    }

    pub fn text(&self) -> String {
        shown(&self.filled().collect::<Vec<_>>().join(", "))
    }

    /// The column with this name, in any case if none has it exactly.
    pub fn column(&self, name: &str) -> Option<usize> {
        let (name, folded) = (name.trim(), name.trim().to_lowercase());
        let exact = self.iter().position(|cell| cell == name);
        exact.or_else(|| self.iter().position(|cell| cell.to_lowercase() == folded))
    }
}

pub enum Records<'a> {
    Text(&'a Sheet, Box<csv::Reader<io::Take<&'a File>>>),
    Workbook(std::slice::Iter<'a, Record>),
}

impl Records<'_> {
    /// Reads the next record that is neither blank nor a comment, and says whether there was one.
    #[inline]
    pub fn read(&mut self, record: &mut Record) -> Checked<bool> {
        loop {
            match self {
                Self::Workbook(rows) => match rows.next() {
                    Some(row) => record.clone_from(row),
                    None => return Ok(false),
                },
                Self::Text(sheet, reader) => {
                    record.place = reader.position().byte();
                    reader.get_mut().set_limit(MAX_RECORD);
                    let read = reader.read_record(&mut record.cells);
                    if reader.get_ref().limit() == 0 {
                        let error = sheet.error(record.place, "the line is past the limit of 64 MB");
                        return Err(Box::new(Diagnostic { code: Code::Limit, ..*error.help("is a quote left open?") }));
                    }
                    if !read.map_err(|cause| sheet.unreadable(record.place, &cause))? {
                        return Ok(false);
                    }
                }
            }
            if record.filled().next().is_some() && !record.is_comment() {
                return Ok(true);
            }
        }
    }

    /// The next records, `most` at most.
    pub fn take(&mut self, most: usize) -> Checked<Vec<Record>> {
        let (mut records, mut record) = (Vec::new(), Record::default());
        while records.len() < most && self.read(&mut record)? {
            records.push(record.clone());
        }
        Ok(records)
    }
}

impl Sheet {
    pub fn open(path: &Path, request: &Request) -> Checked<Self> {
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        let mut sample = Vec::new();
        let opened = rereadable(path).and_then(|file| (&file).take(SAMPLE).read_to_end(&mut sample).map(|_| file));
        let file = opened.map_err(|cause| unreadable(path, &cause))?;
        let refuse = |what: &str, help| Err(Diagnostic::general(Code::Data, format!("{name} {what}")).help(help));
        let content = match sample[..] {
            [b'P', b'K', 3, 4, ..] => Content::Workbook(workbook::read(file, &name, request.sheet.as_deref())?),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => return refuse("is an old or encrypted workbook", "save it as xlsx or CSV"),
            [0x1f, 0x8b, ..] => return refuse("is packed with gzip", "unpack it, or pipe it to `imcc import -`"),
            _ if sample.contains(&0) => return refuse("is not UTF-8 text; it may be UTF-16", "save it as CSV UTF-8"),
            _ if request.sheet.is_some() => return refuse("is no workbook", "leave `--sheet` out"),
            _ => Content::Text { file, delimiter: delimiter(&sample, request) },
        };
        Ok(Self { name, content })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn note(&self) -> Option<String> {
        if let Content::Workbook(sheet) = &self.content { sheet.note.clone() } else { None }
    }

    /// The character between cells. A workbook has none.
    pub fn delimiter(&self) -> Option<u8> {
        if let Content::Text { delimiter, .. } = self.content { Some(delimiter) } else { None }
    }

    /// The records from the top.
    pub fn records(&self) -> Checked<Records<'_>> {
        match &self.content {
            Content::Workbook(sheet) => Ok(Records::Workbook(sheet.rows.iter())),
            Content::Text { file, delimiter } => {
                { file }.rewind().map_err(|cause| unreadable(self.name.as_ref(), &cause))?;
                Ok(Records::Text(self, Box::new(reader(file.take(MAX_RECORD), *delimiter))))
            }
        }
    }

    /// An error about the whole file.
    pub fn general(&self, message: impl std::fmt::Display) -> Box<Diagnostic> {
        Diagnostic::general(Code::Data, format!("{}: {message}", self.name))
    }

    pub fn limit(&self, what: &str) -> Box<Diagnostic> {
        Diagnostic::general(Code::Limit, format!("{} is past the limit of {what}", self.name))
    }

    /// An error about the record at `place`.
    #[cold]
    pub fn error(&self, place: u64, message: impl std::fmt::Display) -> Box<Diagnostic> {
        let place = match &self.content {
            Content::Text { file, .. } => format!("line {}", line_at(file, place).unwrap_or(0)),
            Content::Workbook(_) => format!("row {place}"),
        };
        Diagnostic::general(Code::Data, format!("{}, {place}: {message}", self.name))
    }

    fn unreadable(&self, place: u64, cause: &csv::Error) -> Box<Diagnostic> {
        if cause.is_io_error() {
            return unreadable(self.name.as_ref(), cause);
        }
        let error = self.error(place, "the text is not UTF-8").help("save the file again as CSV UTF-8");
        Box::new(Diagnostic { code: Code::NotUtf8, ..*error })
    }

    /// The column that an option names: by the `header` if there is one, or else by its number from 1.
    pub fn column(&self, header: Option<&Record>, name: &str, width: usize) -> Checked<usize> {
        if let Some((header, column)) = header.and_then(|header| Some((header, header.column(name)?))) {
            return match header.iter().filter(|cell| *cell == header.cell(column)).count() {
                1 => Ok(column),
                _ => Err(self.error(header.place, format!("several columns are called {}", shown(name)))),
            };
        }
        let number = name.parse().ok().filter(|number| (1..=width).contains(number));
        number.map(|number: usize| number - 1).ok_or_else(|| {
            let help = header.map_or(format!("without a header, columns go by number: 1 to {width}"), |header| {
                nearest(name, header.filled()).map_or(format!("the columns are {}", listed(header.filled())), |near| {
                    format!("did you mean `{near}`?")
                })
            });
            self.general(format!("there is no column {}", shown(name))).help(help)
        })
    }
}

/// The file itself, or a copy of what a pipe gives.
fn rereadable(path: &Path) -> io::Result<File> {
    let mut input: Box<dyn Read> = match path == "-" {
        true => Box::new(io::stdin()),
        false if path.metadata()?.is_file() => return File::open(path),
        false => Box::new(File::open(path)?),
    };
    let mut copy = tempfile::tempfile()?;
    // Binary data is refused by its start, so an endless device is not copied.
    let mut start = Vec::new();
    input.by_ref().take(SAMPLE).read_to_end(&mut start)?;
    io::copy(&mut &start[..], &mut copy)?;
    if start.starts_with(b"PK") || !start.contains(&0) {
        io::copy(&mut input, &mut copy)?;
    }
    copy.rewind().map(|()| copy)
}

fn reader<R: Read>(input: R, delimiter: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).buffer_capacity(1 << 16).from_reader(input)
}

/// Of the delimiters that split most lines, the one that gives the most lines one length.
/// The comma loses a tie, because it may be the decimal mark.
fn delimiter(sample: &[u8], request: &Request) -> u8 {
    let is_ragged = matches!(request.layout, Layout::Wide { .. });
    let score = |&delimiter: &u8| {
        let records = reader(sample, delimiter).into_byte_records().flatten().take(200);
        let mut lengths: Vec<usize> =
            records.filter(|cells| !cells.as_slice().starts_with(b"# ")).map(|cells| cells.len()).collect();
        let all = lengths.len();
        lengths.retain(|&length| length > 1);
        lengths.sort_unstable();
        let alike = lengths.chunk_by(usize::eq).map(<[usize]>::len).max().unwrap_or(0);
        (2 * lengths.len() >= all && alike > 0).then_some((if is_ragged { lengths.len() } else { alike }, delimiter))
    };
    let best = b",|;\t".iter().filter_map(score).max_by_key(|&(score, _)| score);
    best.map_or(b',', |(_, delimiter)| delimiter)
}

/// The line, from 1, of the first text at or after `offset`.
fn line_at(mut file: &File, offset: u64) -> io::Result<u64> {
    let resume = file.stream_position()?;
    file.rewind()?;
    let (mut reader, mut line, mut at, mut previous) = (BufReader::new(file), 1, 0, 0);
    'scan: while let bytes @ [_, ..] = reader.fill_buf()? {
        for &byte in bytes {
            if at >= offset && !matches!(byte, b'\r' | b'\n') {
                break 'scan;
            }
            line += u64::from(byte == b'\r' || byte == b'\n' && previous != b'\r');
            (at, previous) = (at + 1, byte);
        }
        let length = bytes.len();
        reader.consume(length);
    }
    file.seek(SeekFrom::Start(resume)).map(|_| line)
}
