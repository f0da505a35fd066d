//! One worksheet of an xlsx file, as the records that its CSV would have.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};

use calamine::{DataRef, Reader, Xlsx};

use super::sheet::Record;
use super::{listed, shown};
use crate::diagnostic::{Checked, Code, Diagnostic, unreadable};
use crate::formats::most_unpacked;

const MAX_FILE: u64 = 100_000_000;
/// The most bytes of cell text, counting eight more for each cell.
const MAX_TEXT: usize = 400_000_000;

pub struct Worksheet {
    pub rows: Vec<Record>,
    pub note: Option<String>,
}

/// The sheet that is `wanted`, or else the first that is not empty.
pub fn read(mut file: File, name: &str, wanted: Option<&str>) -> Checked<Worksheet> {
    let past_limit = |limit| {
        Diagnostic::general(Code::Limit, format!("{name} is past the limit of {limit}")).help("save the sheet as CSV")
    };
    let broken = |cause: calamine::XlsxError| {
        Diagnostic::general(Code::Data, format!("{name} is no xlsx workbook, or a damaged one: {cause}"))
            .help("save it as xlsx or CSV")
    };
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE) {
        return Err(past_limit("100 MB for a workbook"));
    }
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map_err(|cause| unreadable(name.as_ref(), &cause))?;
    if grows_too_much(&bytes) {
        return Err(past_limit("growth for packed files"));
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(broken)?;
    let names = workbook.sheet_names();
    for sheet in names.iter().filter(|sheet| wanted.is_none_or(|wanted| wanted == *sheet)) {
        let mut cells = match workbook.worksheet_cells_reader(sheet) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(broken)?,
        };
        let (mut rows, mut size): (Vec<Record>, usize) = (Vec::new(), 0);
        while let Some(cell) = cells.next_cell().map_err(broken)? {
            let (text, (row, column)) = (text(cell.get_value()), cell.get_position());
            if text.is_empty() {
                continue;
            }
            let place = u64::from(row) + 1;
            let mut record = rows.pop_if(|last| last.place == place).unwrap_or(Record { place, ..Record::default() });
            let gap = (column as usize).saturating_sub(record.cells.len());
            size += text.len() + 8 * (gap + 1);
            if size > MAX_TEXT {
                return Err(past_limit("400 MB for the cells of a sheet"));
            }
            record.cells.extend(std::iter::repeat_n("", gap).chain([text.as_str()]));
            rows.push(record);
        }
        if !rows.is_empty() {
            let note = format!("The data are those of the sheet {}; `--sheet` picks another.", shown(sheet));
            return Ok(Worksheet { rows, note: (wanted.is_none() && names.len() > 1).then_some(note) });
        }
    }
    let which = wanted.map_or(String::new(), |wanted| format!(" {}", shown(wanted)));
    Err(Diagnostic::general(Code::Data, format!("{name} has no sheet{which} with data"))
        .help(format!("its sheets are {}", listed(names.iter().map(String::as_str)))))
}

/// Unpacks every member into nothing. The reader holds some members whole, and their declared sizes may lie.
fn grows_too_much(zip: &[u8]) -> bool {
    const DEFLATED: usize = 8;
    let mut room = most_unpacked(zip.len()) as u64;
    memchr::memmem::find_iter(zip, b"PK\x03\x04").any(|start| {
        let field = |at: usize| Some(usize::from(u16::from_le_bytes(*zip.get(start + at..)?.first_chunk()?)));
        let content = || zip.get(start + 30 + field(26)? + field(28)?..).filter(|_| field(8) == Some(DEFLATED));
        let mut member = flate2::bufread::DeflateDecoder::new(content().unwrap_or_default()).take(room);
        // Damage is for the reader to report.
        let _ = io::copy(&mut member, &mut io::sink());
        room = member.limit().saturating_sub(member.get_ref().total_in());
        room == 0
    })
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(whole) => whole.to_string(),
        DataRef::Float(number) if number.fract() == 0.0 => number.to_string(),
        // A spreadsheet shows 15 digits; those beyond are the noise of its formulas.
        DataRef::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => text.to_string(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) if time.is_duration() || !(1.0..3e6).contains(&time.as_f64()) => {
            time.as_f64().to_string()
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
    }
}
