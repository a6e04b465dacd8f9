//! Workbooks, built from their XML.

use super::*;
use crate::formats::diary::workbook::Workbook;
use crate::formats::invariants::zipped;

/// Rows are parted by `|` and cells by `,`. A number may be followed by `d`, `t`, `m` or `h` for
/// the style of a date, a time, a moment or `h:mm`.
fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    let cell = |text: &str| {
        let number = text.trim_end_matches(['d', 't', 'm', 'h']);
        let style =
            ["", "d", "t", "m", "h"].iter().position(|&style| style == &text[number.len()..]);
        match (number.parse::<f64>(), style) {
            (Ok(_), Some(style)) => format!("<c s=\"{style}\"><v>{number}</v></c>"),
            _ => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
        }
    };
    let row = |row: &str| format!("<row>{}</row>", row.split(',').map(cell).collect::<String>());
    xlsx_of(
        &sheets
            .iter()
            .map(|&(name, rows)| (name, rows.split('|').map(row).collect()))
            .collect::<Vec<_>>(),
    )
}

fn xlsx_of(sheets: &[(&str, String)]) -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut list, mut links, mut files) = (String::new(), String::new(), Vec::new());
    for (at, (name, rows)) in sheets.iter().enumerate() {
        list += &format!("<sheet name=\"{name}\" sheetId=\"{at}\" r:id=\"r{at}\"/>");
        links += &format!(
            "<Relationship Id=\"r{at}\" Type=\"{TYPES}/worksheet\" Target=\"worksheets/{at}.xml\"/>"
        );
        files.push((
            format!("xl/worksheets/{at}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    let styles = [0, 14, 21, 22, 20].map(|format| format!("<xf numFmtId=\"{format}\"/>")).concat();
    files.extend([
        ("_rels/.rels", format!("<Relationships><Relationship Id=\"r\" Type=\"{TYPES}/officeDocument\" Target=\"xl/workbook.xml\"/></Relationships>")),
        ("xl/workbook.xml", format!("<workbook xmlns:r=\"{TYPES}\"><sheets>{list}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml", format!("<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>")),
    ].map(|(name, xml)| (name.to_owned(), xml)));
    zipped(&files)
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><table:table table:name=\"Log\">{rows}</table:table></office:document-content>"
    );
    zipped(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ])
}

fn read_rows(bytes: &[u8]) -> Vec<String> {
    assert_eq!(sniff(bytes), Some(Format::Diary));
    lines(rows_with(&ReadOptions::default(), bytes).unwrap().0)
}

#[test]
fn the_cells_of_a_workbook_keep_their_meaning() {
    let typed = xlsx(&[(
        "Log",
        "My diary||Date,Start,Duration,Note|46053d,0.770833333t,0.03125t,two\n\"lines\"",
    )]);
    assert_eq!(read_rows(&typed), ["2026-01-31 18:30:00 | 45 | two\n\"lines\""]);
    let mixed = xlsx(&[("Log", "date,minutes|46053m,1.125|46053.5m,5|46054d,5")]);
    assert_eq!(
        read_rows(&mixed),
        ["2026-01-31 00:00:00 | 1.125", "2026-01-31 12:00:00 | 5", "2026-02-01 | 5"]
    );
    let typed = xlsx(&[("Log", "date,length (mm:ss)|46053d,0.5208333h|46054d,0.03125h")]);
    assert_eq!(read_rows(&typed), ["2026-01-31 | 12.5", "2026-02-01 | 0.75"]);
    let late = xlsx(&[("Log", "date,start,end|46053d,0.9791667h,1h|46054d,0.9791667t,1.0104167t")]);
    assert_eq!(
        read_rows(&late),
        ["2026-01-31 23:30:00 | 2026-02-01 00:00:00", "2026-02-01 23:30:00 | 2026-02-02 00:15:00"]
    );
    let text = |text| {
        format!(
            "<table:table-cell office:value-type=\"string\"><text:p>{text}</text:p></table:table-cell>"
        )
    };
    let open = ods(&format!(
        "<table:table-row>{}</table:table-row><table:table-row table:number-rows-repeated=\"2\">\
         <table:table-cell office:value-type=\"date\" office:date-value=\"2026-01-31\"/>\
         <table:table-cell office:value-type=\"time\" office:time-value=\"PT18H30M00S\"/>\
         <table:table-cell office:value-type=\"float\" office:value=\"45\"/></table:table-row>\
         <table:table-row table:number-rows-repeated=\"1048000\">\
         <table:table-cell table:number-columns-repeated=\"16384\"/></table:table-row>",
        ["Date", "Start", "Minutes"].map(text).concat()
    ));
    assert_eq!(read_rows(&open), ["2026-01-31 18:30:00 | 45"; 2]);
}

#[test]
fn every_sheet_that_is_a_diary_is_read_unless_one_is_named() {
    let book = xlsx(&[
        ("Fees", "date,amount|46053d,30"),
        ("January", "date,minutes,note|46053d,10,a\nb|46053d,n/a"),
        ("February", "day,hours|46054d,1"),
    ]);
    let (rows, warnings) = rows_with(&ReadOptions::default(), &book).unwrap();
    assert_eq!(lines(rows), ["2026-01-31 | 10 | a\nb", "2026-02-01 | 60"]);
    assert!(warnings[0].starts_with("sheet \"January\": line 3: \"n/a\""), "{warnings:?}");
    assert!(warnings[1].ends_with("not read: \"Fees\""), "{warnings:?}");
    let named = |name: &str| {
        rows_with(&ReadOptions { sheet: Some(name.into()), ..Default::default() }, &book)
    };
    assert_eq!(lines(named("february").unwrap().0), ["2026-02-01 | 60"]);
    assert!(named("March").unwrap_err().cause.contains("\"January\""));
}

#[test]
fn another_workbook_is_no_diary_and_says_what_it_lacks() {
    let book = xlsx(&[("Fees", "date,amount|46053d,30")]);
    assert_eq!(sniff(&book), None);
    let refusal = |bytes: &[u8]| rows_with(&ReadOptions::default(), bytes).unwrap_err().cause;
    assert!(refusal(&book).contains("no column of lengths"));
    assert!(refusal(&book[..book.len() - 30]).contains("the workbook cannot be read"));
}

#[test]
fn far_and_repeated_cells_cannot_fill_memory() {
    let far = "<row r=\"1\"><c r=\"A1\"><v>1</v></c></row><row r=\"6000\"><c r=\"XFD6000\"><v>1</v></c></row>";
    assert_eq!(
        Workbook::Xlsx.sheets(&xlsx_of(&[("Log", far.into())])).unwrap()[0].text.len(),
        22_388
    );
    let repeated = ods("<table:table-row table:number-rows-repeated=\"6000\"><table:table-cell \
        table:number-columns-repeated=\"16000\" office:value-type=\"float\" office:value=\"1\"/></table:table-row>");
    let error = rows_with(&ReadOptions::default(), repeated).unwrap_err();
    assert!(error.cause.contains("5000000 cells"), "{error}");
}
