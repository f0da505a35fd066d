//! One table, as people and programs save it.

use crate::support::{Folder, gzip, import_refuses, imported};

const MODEL: &str = "states \"0-9\", ok, bad\n\"0-9\" -> { \"0-9\": 0.5, ok: 0.375, bad: 0.125 }\n\
                     ok -> { ok: 0.9, bad: 0.1 }\nbad -> { bad: 1 }\n";
const PLAIN: &str = "from,0-9,ok,bad\n0-9,0.5,0.375,0.125\nok,0,0.9,0.1\nbad,0,0,1\n";

#[test]
fn every_form_of_a_table_gives_the_same_model() {
    let forms = [
        PLAIN.into(),
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace(',', ";").replace('.', ","),
        format!("sep=;\nMoves, by year\n{}", PLAIN.replace(',', ";").replace('.', ",")),
        PLAIN.replace(',', "\t"),
        PLAIN.replace(',', "   "),
        PLAIN.replace(',', " , "),
        PLAIN.replace('\n', ",,\n\n,,,,,\n"),
        PLAIN.lines().map(|line| format!(",{line}\n")).collect(),
        format!("# exported today\nTable 1,,,\n{PLAIN}\nSource: our own records\n"),
        PLAIN.replace("from,", ","),
        PLAIN.replace("from,", ""),
        PLAIN.replace("from,0-9,ok", "\"\",X0.9,OK"),
        PLAIN.replace("from,0-9,ok,bad", "\"\",V1,V2,V3"),
        PLAIN.replace("from,0-9,ok,bad\n", ""),
        PLAIN.replace(",0,0,", ",,-,").replace("0.5", "50%").replace("0.375", "3/8").replace("0.125", "1.25E-01"),
        "0-9,ok,bad\n0.5,0.375,0.125\n0,0.9,0.1\n0,0,1".into(),
        "\"\",0-9,ok,bad\n\"1\",0.5,0.375,0.125\n\"2\",0,0.9,0.1\n\"3\",0,0,1".into(),
        ",from,0-9,ok,bad\n0,0-9,0.5,0.375,0.125\n1,ok,0,0.9,0.1\n2,bad,0,0,1".into(),
        ",0-9,ok,bad,Total\nbad,0,0,1,1\nok,0,0.9,0.1,1\n0-9,\"0,5\",\"0,375\",\"0,125\",1".into(),
        "0-9,0-9,0.5\n0-9,ok,0.375\n0-9,bad,0.125\nok,ok,0.9\nok,bad,0.1\nbad,bad,1".into(),
        ",To,From,P\n1,0-9,0-9,0.5\n2,ok,0-9,0.375\n3,bad,0-9,0.125\n4,ok,ok,0.9\n5,bad,ok,0.1\n6,bad,bad,1".into(),
    ];
    for form in forms {
        assert_eq!(imported(&form, "--values probabilities"), MODEL, "{form}");
    }
}

#[test]
fn thousands_and_totals_of_counts_are_understood() {
    let forms = [
        ",a,b\na,1200,3\nb,4,5",
        ",a,b\na,\"1,200\",3\nb,4,5",
        ";a;b\na;1.200;3\nb;4;5",
        ";a;b\na;1\u{a0}200;3\nb;4;5",
        ",a,b\na,1200.0,3.0\nb,4.0,5.0",
        ",a,b,Sum\na,1200,3,1203\nb,4,5,9\nSum,1204,8,1212",
        "from,to,count\na,a,1000\na,b,3\nb,a,4\nb,b,5\na,a,200",
    ];
    for form in forms {
        let expected = "states a, b\na -> normalized { a: 1200, b: 3 }\nb -> normalized { a: 4, b: 5 }\n";
        assert_eq!(imported(form, "--values counts --normalize"), expected, "{form}");
    }
}

#[test]
fn numbers_can_be_the_names_of_states() {
    let named = |data| imported(data, "--values probabilities").lines().next().unwrap().to_string();
    assert_eq!(named("0.5,0.5\n0,1"), "states \"1\", \"2\"");
    for form in ["0,1\n0.5,0.5\n0,1", ",0,1\n0,0.5,0.5\n1,0,1", ",0,1\n1,0.5,0.5\n2,0,1", "from,0,1\n0,0.5,0.5\n1,0,1"]
    {
        assert_eq!(named(form), "states \"0\", \"1\"", "{form}");
    }
}

#[test]
fn standard_input_is_a_file_too() {
    let folder = Folder::with("d.csv", PLAIN);
    let input = std::fs::File::open(folder.path("d.csv")).unwrap();
    let output = folder.command("import - --values probabilities").stdin(input).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().ends_with(" -> { bad: 1 }\n"));
}

/// A zip archive without compression.
fn zip(members: &[(&str, String)]) -> Vec<u8> {
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    let word = |value: usize| (value as u32).to_le_bytes();
    for (name, content) in members {
        let mut crc = flate2::Crc::new();
        crc.update(content.as_bytes());
        let size = word(content.len());
        let shared =
            [&[20, 0, 0, 0, 0, 0, 0, 0, 33, 0][..], &crc.sum().to_le_bytes(), &size, &size, &word(name.len())].concat();
        directory.extend([b"PK\x01\x02\x14\0", &shared[..], &[0; 10], &word(body.len()), name.as_bytes()].concat());
        body.extend([b"PK\x03\x04", &shared[..], name.as_bytes(), content.as_bytes()].concat());
    }
    let end = [
        &b"PK\x05\x06\0\0\0\0"[..],
        &word(members.len() * 0x10001),
        &word(directory.len()),
        &word(body.len()),
        &[0; 2],
    ];
    [&body[..], &directory, &end.concat()].concat()
}

/// A workbook whose one sheet has these cells, from B3 on.
fn workbook(table: &str) -> Vec<u8> {
    let row = |(row, line): (u32, &str)| {
        let cell = |(column, text): (char, &str)| match text.parse::<f64>() {
            Ok(_) => format!("<c r=\"{column}{row}\"><v>{text}</v></c>"),
            Err(_) => format!("<c r=\"{column}{row}\" t=\"inlineStr\"><is><t>{text}</t></is></c>"),
        };
        format!("<row r=\"{row}\">{}</row>", ('B'..).zip(line.split(',')).map(cell).collect::<String>())
    };
    let rows: String = (3..).zip(table.lines()).map(row).collect();
    let schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, target| {
        format!("<Relationships><Relationship Id=\"r1\" Type=\"{schema}/{kind}\" Target=\"{target}\"/></Relationships>")
    };
    let sheets = "<sheets><sheet name=\"Moves\" sheetId=\"1\" r:id=\"r1\"/></sheets>";
    zip(&[
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", format!("<workbook xmlns:r=\"{schema}\">{sheets}</workbook>")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ])
}

#[test]
fn a_workbook_gives_the_same_model() {
    let noisy = format!("A title\n{}", PLAIN.replace("0.9,0.1", "0.9,9.9999999999999978E-2"));
    assert_eq!(imported(workbook(&noisy), "--values probabilities"), MODEL);
    import_refuses(workbook(PLAIN), "--values probabilities --sheet Other", &["no sheet `Other`", "`Moves`"]);
    import_refuses(workbook(&PLAIN.replace("0.9", "x")), "--values probabilities", &["row 5", "`x` is no number"]);
    import_refuses(&workbook(PLAIN)[..200], "--values probabilities", &["damaged"]);
    let log = "state,id\na,1\nb,1\na,1\n";
    assert_eq!(imported(workbook(log), "--state state --id id"), imported(log, "--state state --id id"));
    assert_eq!(imported(workbook("id,t1,t2,t3\n1,a,b,a"), "--wide"), imported(log, "--state state"));
}

#[test]
fn a_workbook_that_is_a_bomb_is_refused() {
    let mut member = [&b"PK\x03\x04\x14\0\0\0\x08"[..], &[0; 21]].concat();
    // A gzip file is a header of ten bytes and then a deflated stream.
    member.extend(&gzip(&vec![b' '; 1 << 20])[10..]);
    import_refuses(member.repeat(100), "--values counts", &["limit"]);
}
