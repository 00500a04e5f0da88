//! A lenient CSV reader. It accepts title lines above the header, any usual separator, and stray quotes.

mod fields;
mod numbers;

use std::collections::HashMap;

use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord, WriterBuilder};
use serde::Serialize;

pub use fields::{BOX_COLUMNS, parse_box, parse_frame, parse_name};
pub use numbers::DecimalMark;

const NEEDED: [&str; 5] = ["frame", "x", "y", "width", "height"];
/// The header is looked for in this many lines at the top of the file.
const MOST_TITLES: usize = 100;

pub struct Table {
    /// Where each column is, by its name in lower case.
    columns: HashMap<String, usize>,
    separator: u8,
    /// The rows under the header that are not blank.
    pub rows: Vec<Row>,
}

pub struct Row {
    /// The row's line number in the file, from 1.
    pub line: usize,
    fields: StringRecord,
    /// Whether its last field starts with a quote and runs to the end of the line.
    has_open_quote: bool,
}

impl Table {
    /// Parses `text`. Returns `None` if no line near the top is a header with the columns `frame,x,y,width,height`.
    pub fn find(text: &str) -> Result<Option<Self>> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
        let Some((skipped, mut table)) = find_header(&text)? else { return Ok(None) };
        let body = text.splitn(skipped + 1, '\n').nth(skipped).unwrap_or_default();
        let mut reader = table.reader(body);
        let (mut fields, mut start, mut line) = (StringRecord::new(), 0, skipped + 1);
        while reader.read_record(&mut fields)? {
            let end = reader.position().byte() as usize;
            let record = body[start..end].trim_start_matches('\n');
            let first_line = line + (end - start - record.len());
            table.add(first_line, record, &fields);
            (start, line) = (end, first_line + record.matches('\n').count());
        }
        table.rows.retain(|row| row.fields.iter().any(|field| !field.trim().is_empty()));
        Ok(Some(table))
    }

    /// The decimal mark that the file uses, judged from the frame and box columns and these further `columns`.
    pub fn decimal_mark(&self, columns: &[&str]) -> DecimalMark {
        let of_row = |row| NEEDED.iter().chain(columns).map(move |column| self.field(row, column));
        DecimalMark::of(self.rows.iter().flat_map(of_row))
    }

    /// The columns' names, in the file's order.
    pub fn column_names(&self) -> Vec<&str> {
        let mut names = Vec::from_iter(self.columns.keys().map(String::as_str));
        names.sort_by_key(|name| self.columns[*name]);
        names
    }

    pub fn has(&self, column: &str) -> bool {
        self.columns.contains_key(column)
    }

    /// Empty if the table or the row has no such column.
    pub fn field<'a>(&self, row: &'a Row, column: &str) -> &'a str {
        self.columns.get(column).and_then(|&index| row.fields.get(index)).unwrap_or_default().trim()
    }

    /// Fails if the row's fields may not line up with the header: the row has too many fields, or an unclosed quote
    /// swallows one of the `used` columns.
    pub fn check_alignment(&self, row: &Row, used: &[&str]) -> Result<()> {
        let width = self.columns.values().max().map_or(0, |last| last + 1);
        ensure!(
            row.fields.iter().skip(width).all(|field| field.trim().is_empty()),
            "the row has more fields than the header, as with a decimal comma between commas"
        );
        let mut places = used.iter().filter_map(|&column| self.columns.get(column));
        let hides_columns = row.has_open_quote && places.any(|&place| place >= row.fields.len());
        ensure!(!hides_columns, "a quote is opened and not closed");
        Ok(())
    }

    /// Adds a CSV record to the rows. A quoted field may span lines. But if the quote is never closed, or encloses
    /// lines that look like data, it is a stray quote, and each line becomes a row of its own.
    fn add(&mut self, line: usize, record: &str, fields: &StringRecord) {
        let lines = || (line..).zip(record.split_inclusive('\n'));
        let is_stray = spans_lines(fields)
            && (record.matches('"').count() % 2 == 1
                || lines().skip(1).any(|(line, text)| self.is_data(&self.row(line, text))));
        if is_stray {
            let rows = Vec::from_iter(lines().map(|(line, text)| self.row(line, text)));
            self.rows.extend(rows);
        } else {
            self.rows.push(Row { line, fields: fields.clone(), has_open_quote: false });
        }
    }

    fn is_data(&self, row: &Row) -> bool {
        self.field(row, "frame").starts_with(|c: char| c.is_ascii_digit())
            && NEEDED.iter().all(|&column| self.columns[column] < row.fields.len())
    }

    /// Parses a single line as a row.
    fn row(&self, line: usize, text: &str) -> Row {
        let fields = self.reader(text).into_records().flatten().next().unwrap_or_default();
        Row { line, has_open_quote: spans_lines(&fields), fields }
    }

    fn reader<'a>(&self, text: &'a str) -> csv::Reader<&'a [u8]> {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(self.separator).has_headers(false).flexible(true);
        builder.from_reader(text.as_bytes())
    }
}

/// Writes rows as CSV text. If `is_first`, a header comes before them.
pub fn write(mut rows: impl Iterator<Item = impl Serialize>, is_first: bool) -> Result<String> {
    let mut writer = WriterBuilder::new().has_headers(is_first).from_writer(Vec::new());
    rows.try_for_each(|row| writer.serialize(row))?;
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn spans_lines(fields: &StringRecord) -> bool {
    fields.as_slice().contains('\n')
}

/// Returns the header's line number, from 1, and a table with no rows yet.
fn find_header(text: &str) -> Result<Option<(usize, Table)>> {
    for (number, line) in (1..=MOST_TITLES).zip(text.split('\n')) {
        for separator in *b",;\t|" {
            let mut table = Table { columns: HashMap::new(), separator, rows: Vec::new() };
            let header = table.row(number, line).fields;
            let names = Vec::from_iter(header.iter().map(|name| name.trim().to_lowercase()));
            if NEEDED.iter().all(|needed| names.iter().any(|name| name == needed)) {
                for (place, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
                    let is_new = table.columns.insert(name.clone(), place).is_none();
                    ensure!(is_new, "the header names {name:?} twice");
                }
                return Ok(Some((number, table)));
            }
        }
    }
    Ok(None)
}
