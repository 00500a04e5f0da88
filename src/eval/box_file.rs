//! Text files with a box or a flag for each frame.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use nalgebra::Point2;

use super::error::{EvalError, Result};
use crate::BoundingBox;

/// The largest truth or result file, in bytes: some millions of rows.
pub const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Far outside any frame, and small enough that no area overflows.
const MAX_COORDINATE: f32 = 1e9;

/// In order of precedence. A row is split on one of them only, so that a decimal comma is an
/// error and never an extra column.
const SEPARATORS: [char; 4] = [';', '\t', ',', ' '];

const COLUMN_NAMES: [[&str; 2]; 4] = [["x", "left"], ["y", "top"], ["w", "width"], ["h", "height"]];

type Parsed<T> = std::result::Result<T, String>;

/// How a data set writes its boxes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BoxFormat {
    /// `x, y, width, height`, with pixels counted from 1.
    FromOne,
    /// VOT's: a box, four corners, a mask or the code for no box, with pixels counted from 0.
    FromZero,
}

impl BoxFormat {
    pub fn origin(self) -> f32 {
        match self {
            Self::FromOne => 1.0,
            Self::FromZero => 0.0,
        }
    }

    /// One entry for each row: `None` where the row has no size, or holds NaN.
    pub fn read(self, path: &Path) -> Result<Vec<Option<BoundingBox>>> {
        self.parse(&read_text(path)?).map_err(|problem| EvalError::content(path, problem))
    }

    pub fn to_text(self, boxes: &[BoundingBox]) -> String {
        let row = |bbox: &BoundingBox| {
            let (x, y) = (bbox.x + self.origin(), bbox.y + self.origin());
            format!("{x:.3},{y:.3},{:.3},{:.3}\n", bbox.width, bbox.height)
        };
        boxes.iter().map(row).collect()
    }

    fn parse(self, text: &str) -> Parsed<Vec<Option<BoundingBox>>> {
        let mut boxes = Vec::new();
        let mut heading = None;
        for row in rows(text) {
            if self == Self::FromZero && row.is_no_box_code() {
                heading = None;
                boxes.push(None);
                continue;
            }
            if boxes.is_empty() && row.is_heading() {
                heading = Some(row);
                continue;
            }
            if let Some(heading) = heading.take().filter(|heading| heading.lines_up_with(&row)) {
                heading.check_column_names()?;
            }
            boxes.push(self.parse_row(&row)?);
        }
        match heading {
            Some(heading) => Err(heading.problem("no row of x, y, width, height follows this")),
            None => Ok(boxes),
        }
    }

    fn parse_row(self, row: &Row) -> Parsed<Option<BoundingBox>> {
        if self == Self::FromZero && row.fields[0].starts_with('m') {
            return row.mask_bounds();
        }
        let values = row.numbers()?;
        let bbox = match values[..] {
            [x, y, width, height] => {
                BoundingBox::new(x - self.origin(), y - self.origin(), width, height)
            }
            [x1, y1, x2, y2, x3, y3, x4, y4] if self == Self::FromZero => {
                around(&[[x1, y1], [x2, y2], [x3, y3], [x4, y4]]).unwrap_or_default()
            }
            _ => {
                let found = values.len();
                return Err(row.problem(&format!("{found} numbers, not x, y, width, height")));
            }
        };
        let known = !values.iter().any(|value| value.is_nan());
        Ok((known && bbox.width > 0.0 && bbox.height > 0.0).then_some(bbox))
    }
}

/// The upright box around some points.
fn around(points: &[[f32; 2]]) -> Option<BoundingBox> {
    let points = points.iter().map(|&point| Point2::from(point));
    let least = points.clone().reduce(|least, point| least.inf(&point))?;
    Some(BoundingBox::from_corners(least, points.reduce(|most, point| most.sup(&point))?))
}

/// All the numbers in a file, however they are spread over its lines.
pub(super) fn read_numbers<T: FromStr>(path: &Path) -> Result<Vec<T>> {
    let mut numbers = Vec::new();
    for row in rows(&read_text(path)?) {
        for field in &row.fields {
            let refuse =
                |_| row.problem(&format!("{} is not a number that fits here", quote(field)));
            numbers.push(field.parse().map_err(refuse).map_err(|p| EvalError::content(path, p))?);
        }
    }
    Ok(numbers)
}

/// The numbers of each row of a MOTChallenge file, with the row's line number. Title lines and a header are
/// skipped. It is an error if the header shows that the columns are not MOTChallenge's.
pub(super) fn parse_table(text: &str) -> Parsed<Vec<(usize, Vec<f32>)>> {
    let is_other_header = |row: &Row| match row.fields[..] {
        [first, second, _, _, _, ..] => {
            first.to_lowercase().starts_with("frame") && !second.to_lowercase().contains("id")
        }
        _ => false,
    };
    if let Some(header) = rows(text).take_while(Row::is_heading).find(is_other_header) {
        let found = quote(&header.fields.join(", "));
        return Err(header
            .problem(&format!("the columns are {found}, but must name x, y, width and height")));
    }
    rows(text)
        .skip_while(Row::is_heading)
        .map(|row| Ok((row.line_number, row.numbers()?)))
        .collect()
}

/// A text file of up to [`MAX_TEXT_BYTES`], in UTF-8 or in UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes))
        .map_err(EvalError::io(path))?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        let problem = format!("the file is above the limit of {MAX_TEXT_BYTES} bytes");
        return Err(EvalError::content(path, problem));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A line that is not blank.
struct Row<'a> {
    line_number: usize,
    separator: char,
    fields: Vec<&'a str>,
}

fn rows(text: &str) -> impl Iterator<Item = Row<'_>> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).filter_map(|(line_number, line)| {
        let line = line.trim();
        let separator = SEPARATORS.into_iter().find(|&c| line.contains(c)).unwrap_or(',');
        let is_padding = |c: char| c.is_whitespace() || c == '"' || c == ',';
        let mut fields: Vec<_> =
            line.split(separator).map(|f| f.trim_matches(is_padding)).collect();
        if separator.is_whitespace() {
            fields.retain(|field| !field.is_empty());
        }
        fields.truncate(fields.iter().rposition(|field| !field.is_empty())? + 1);
        Some(Row { line_number, separator, fields })
    })
}

impl Row<'_> {
    /// A title may hold one number, such as a year. A row with more is data, perhaps damaged.
    fn is_heading(&self) -> bool {
        let is_numeric = |field: &&&str| field.replace(',', ".").parse::<f32>().is_ok();
        self.fields.iter().filter(is_numeric).count() < 2
    }

    /// VOT writes 0 for unknown, 1 for a start and 2 for a failure.
    fn is_no_box_code(&self) -> bool {
        matches!(self.fields[..], ["0" | "1" | "2" | "nan" | "NaN"])
    }

    /// The box around a mask: `m`, the x, y, width and height of an area, then the lengths of its
    /// runs of background and target in turn, row by row.
    fn mask_bounds(&self) -> Parsed<Option<BoundingBox>> {
        let refusal = || self.problem("this is not a mask: m, four whole numbers, and run lengths");
        let numbers = self.fields.iter().map(|field| field.trim_start_matches('m').parse::<i32>());
        let numbers: Vec<_> = numbers
            .map(|n| n.map(i64::from))
            .collect::<std::result::Result<_, _>>()
            .map_err(|_| refusal())?;
        let (&[left, top, width, height], runs) =
            numbers.split_first_chunk().ok_or_else(refusal)?;
        if numbers[2..].iter().any(|&number| number < 0)
            || runs.iter().sum::<i64>() > width * height
        {
            return Err(refusal());
        }
        let (mut end, mut corners) = (0, Vec::new());
        for pair in runs.as_chunks::<2>().0 {
            let first = end + pair[0];
            end = first + pair[1];
            if end > first {
                let (rows, columns) =
                    ([first / width, (end - 1) / width], [first % width, (end - 1) % width]);
                let columns = if rows[0] == rows[1] { columns } else { [0, width - 1] };
                corners.extend(
                    [0, 1].map(|i| {
                        [left + columns[i], top + rows[i]].map(|at| (at + i as i64) as f32)
                    }),
                );
            }
        }
        Ok(around(&corners))
    }

    fn lines_up_with(&self, data: &Self) -> bool {
        self.separator == data.separator && self.fields.len() == 4 && data.fields.len() == 4
    }

    /// Refuses a header that names other columns, such as corners or centres, whose numbers would be misread as
    /// boxes.
    fn check_column_names(&self) -> Parsed<()> {
        let mut columns = self.fields.iter().zip(COLUMN_NAMES);
        if columns.all(|(field, names)| names.iter().any(|name| field.eq_ignore_ascii_case(name))) {
            return Ok(());
        }
        let found = quote(&self.fields.join(", "));
        Err(self.problem(&format!("the columns are {found}, but must be x, y, width, height")))
    }

    fn numbers(&self) -> Parsed<Vec<f32>> {
        let number = |field: &&str| match field.parse::<f32>() {
            Ok(value) if value.abs() > MAX_COORDINATE => {
                Err(self.problem(&format!("{} is too large for a coordinate", quote(field))))
            }
            Ok(value) => Ok(value),
            Err(_) => Err(self.problem(&format!(
                "{} is not a number such as 12.5 (write NaN where there is no box)",
                quote(field)
            ))),
        };
        self.fields.iter().map(number).collect()
    }

    fn problem(&self, problem: &str) -> String {
        format!("line {}: {problem}", self.line_number)
    }
}

/// The start of a user's text, with control characters escaped.
fn quote(text: &str) -> String {
    const MAX_CHARACTERS: usize = 40;
    format!("{:?}", text.chars().take(MAX_CHARACTERS).collect::<String>())
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn rows_without_a_size_or_with_nan_are_absent() {
        let boxes = BoxFormat::FromOne.parse("0,-3,4,5\n0 0 0 0\nNaN,2,3,4\n1,2,-3,4").unwrap();
        assert_eq!(boxes, [Some(BoundingBox::new(-1.0, -4.0, 4.0, 5.0)), None, None, None]);
    }

    #[test]
    fn a_polygon_becomes_the_upright_box_around_it() {
        let boxes = BoxFormat::FromZero.parse("5,1,9,4,6,8,2,5\n5,1,9,4,6,nan,2,5").unwrap();
        assert_eq!(boxes, [Some(BoundingBox::new(2.0, 1.0, 7.0, 7.0)), None]);
    }

    #[test]
    fn a_mask_becomes_the_box_around_it_and_a_code_is_no_box() {
        let text = "1\nm10,20,5,4,6,2,4,2,6\nm10,20,5,4,9,2\nm0,0,0,0,0\n0";
        let [inner, wrapped] =
            [(11.0, 3.0), (10.0, 5.0)].map(|(x, width)| BoundingBox::new(x, 21.0, width, 2.0));
        assert_eq!(
            BoxFormat::FromZero.parse(text).unwrap(),
            [None, Some(inner), Some(wrapped), None, None]
        );
        for text in ["m1,2,3", "m1,2,3,4,5,8", "m1,2,3,4,-1,2", "m1,2,3,4,0.5"] {
            assert!(BoxFormat::FromZero.parse(text).unwrap_err().contains("not a mask"), "{text}");
        }
    }

    #[test]
    fn ambiguous_or_damaged_rows_are_refused_by_line_and_value() {
        for (text, expected) in [
            ("1,2,3,4\r\n\r\n1,2,n/a,4", "line 3: \"n/a\""),
            ("1,2,3,4\n1,5\t2,5\t3,5\t4,5", "line 2: \"1,5\""),
            ("1,5;2,5;3,5;4,5", "line 1: \"1,5\""),
            ("1,5,2,5,3,5,4,5", "line 1: 8 numbers"),
            ("1,,3,4,5", "line 1: \"\""),
            ("1,2,3,", "line 1: 3 numbers"),
            ("about 1,2,3,4\n1,2,3,4", "line 1: \"about 1\""),
            ("1,2,inf,4", "line 1: \"inf\" is too large"),
            ("x1,y1,x2,y2\n1,2,3,4", "line 1: the columns are \"x1, y1, x2, y2\""),
            ("Not found", "line 1: no row"),
        ] {
            let problem = BoxFormat::FromOne.parse(text).unwrap_err();
            assert!(problem.starts_with(expected), "{text:?} gave {problem:?}");
        }
    }

    fn one_of<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
        choices[rng.usize(..choices.len())]
    }

    #[test]
    fn written_boxes_read_back_however_they_are_saved() {
        for seed in 0..256 {
            let rng = &mut Rng::with_seed(seed);
            let boxes = Vec::from_iter((0..rng.usize(1..20)).map(|_| {
                // Eighths are exact in binary and in three decimals.
                let [x, y, width, height] =
                    [-800, -800, 1, 1].map(|least| f32::from(rng.i16(least..8000)) / 8.0);
                BoundingBox::new(x, y, width, height)
            }));
            let format = one_of(rng, &[BoxFormat::FromOne, BoxFormat::FromZero]);
            let separator = one_of(rng, &[",", ", ", "\t", ",\t", " ", "   ", ";", "\",\""]);
            let line_end = one_of(rng, &["\n", "\r\n", "\r", "\n \n", "\t\n", "\n,,,\n"]);
            let title = one_of(rng, &["", "Boxes of 2015\n\n", "X,Y,Width,Height\n", "sep=;\n"]);
            let text = title.to_owned()
                + &format.to_text(&boxes).replace(',', separator).replace('\n', line_end);
            assert_eq!(format.parse(&text), Ok(boxes.into_iter().map(Some).collect()), "{text:?}");
        }
    }

    #[test]
    fn any_text_gives_finite_boxes_or_names_a_line() {
        const FIELDS: [&str; 10] = ["1", "-2.5", "7e3", "0", "nan", "inf", "1e38", "", "é", "4\n5"];
        let is_sound =
            |bbox: &BoundingBox| bbox.area() > 0.0 && (bbox.area() + bbox.x + bbox.y).is_finite();
        for seed in 0..256 {
            let rng = &mut Rng::with_seed(seed);
            let fields = Vec::from_iter((0..rng.usize(..12)).map(|_| one_of(rng, &FIELDS)));
            let text = fields.join(one_of(rng, &[",", ";", " ", "\t"]));
            match BoxFormat::FromZero.parse(&text) {
                Ok(boxes) => assert!(boxes.iter().flatten().all(is_sound), "{text:?}"),
                Err(problem) => assert!(problem.starts_with("line "), "{text:?}"),
            }
        }
    }
}
