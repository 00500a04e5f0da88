//! The keyframe file.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use rcacf::limits::{MAX_BOX_SIDE, MAX_TARGETS, MIN_BOX_SIDE};

use crate::track::cast::{Cast, unescaped};

const NEEDED: [&str; 5] = ["frame", "x", "y", "width", "height"];
const LONGEST_NAME: usize = 256;

pub struct Keyframes {
    pub cast: Cast,
    /// By frame number and target. No box ends a track.
    pub boxes: BTreeMap<(usize, usize), Option<[f64; 4]>>,
    /// The rows that were left out for having the status `lost`.
    pub lost_rows: usize,
}

/// Where each column is.
struct Columns(HashMap<String, usize>);

impl Keyframes {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (skipped, separator, columns) = find_header(&text)?;
        let body = text.splitn(skipped + 1, '\n').nth(skipped).unwrap_or_default();
        let labels = columns.0.contains_key("label").then(Vec::new);
        let mut keyframes = Self {
            cast: Cast { names: Vec::new(), labels, is_numbered: false },
            boxes: BTreeMap::new(),
            lost_rows: 0,
        };
        let mut indices = HashMap::new();
        for record in records(body, separator) {
            let record = record?;
            let line = skipped as u64 + record.position().map_or(0, csv::Position::line);
            if record.iter().any(|field| !field.is_empty()) {
                keyframes
                    .add(&columns, &record, &mut indices)
                    .with_context(|| format!("line {line}"))?;
            }
        }
        ensure!(keyframes.boxes.values().any(Option::is_some), "no row has a box to start from");
        Ok(keyframes)
    }

    /// The rows of one frame.
    pub fn at(&self, frame: usize) -> impl Iterator<Item = (usize, Option<[f64; 4]>)> {
        self.boxes
            .range((frame, 0)..=(frame, usize::MAX))
            .map(|(&(_, target), &bbox)| (target, bbox))
    }

    fn add(
        &mut self,
        columns: &Columns,
        record: &StringRecord,
        indices: &mut HashMap<String, usize>,
    ) -> Result<()> {
        let surplus = record.iter().skip(columns.0.values().max().map_or(0, |last| last + 1));
        ensure!(
            surplus.into_iter().all(str::is_empty),
            "the row has more fields than the header, as with a decimal comma"
        );
        let field =
            |name: &str| columns.0.get(name).map(|&index| record.get(index).unwrap_or_default());
        let frame = field("frame").unwrap_or_default();
        let whole =
            frame.parse().ok().filter(|number: &f64| *number >= 1.0 && number.fract() == 0.0);
        let frame = whole.with_context(|| {
            format!("the frame is {frame:?}, but must be a whole number from 1 up")
        })? as usize;
        let bbox = parse_box(
            ["x", "y", "width", "height"].map(|name| (name, field(name).unwrap_or_default())),
        )?;

        let name = parse_name(field("target").unwrap_or("1"))?;
        ensure!(!name.is_empty(), "the target has no name");
        let Cast { names, labels, .. } = &mut self.cast;
        let target = *indices.entry(name.to_owned()).or_insert(names.len());
        if target == names.len() {
            ensure!(target < MAX_TARGETS, "there are more than {MAX_TARGETS} targets");
            names.push(name.to_owned());
            labels.iter_mut().for_each(|labels| labels.push(name.to_owned()));
        }
        if let Some((labels, label)) =
            labels.as_mut().zip(field("label").filter(|label| !label.is_empty()))
        {
            let (known, label) = (&mut labels[target], parse_name(label)?);
            ensure!(
                known == name || known == label,
                "{name:?} has the labels {known:?} and {label:?}"
            );
            label.clone_into(known);
        }
        if bbox.is_some()
            && field("status").is_some_and(|status| status.eq_ignore_ascii_case("lost"))
        {
            self.lost_rows += 1;
        } else if self.boxes.insert((frame, target), bbox).is_some_and(|earlier| earlier != bbox) {
            bail!("{name:?} has another box for frame {frame} already");
        }
        Ok(())
    }
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    builder.from_reader(text.as_bytes()).into_records()
}

/// The lines up to and with the header, the separator, and the columns.
fn find_header(text: &str) -> Result<(usize, u8, Columns)> {
    /// Titles come before the header, and are few.
    const MOST_TITLES: usize = 100;
    for (index, line) in text.split('\n').enumerate().take(MOST_TITLES) {
        for separator in *b",;\t|" {
            let Some(Ok(header)) = records(line, separator).next() else { continue };
            let names = Vec::from_iter(header.iter().map(str::to_lowercase));
            if NEEDED.iter().all(|needed| names.iter().any(|name| name == needed)) {
                let mut columns = HashMap::new();
                for (place, name) in
                    names.into_iter().enumerate().filter(|(_, name)| !name.is_empty())
                {
                    ensure!(
                        columns.insert(name.clone(), place).is_none(),
                        "the header names {name:?} twice"
                    );
                }
                return Ok((index + 1, separator, Columns(columns)));
            }
        }
    }
    bail!("there is no header with the columns frame,target,x,y,width,height")
}

fn parse_name(text: &str) -> Result<&str> {
    let is_odd = |letter: char| letter.is_control() || matches!(letter, '\u{fffd}'..='\u{ffff}');
    ensure!(
        !text.contains(is_odd),
        "the name {text:?} has a control character, or the file is not UTF-8"
    );
    ensure!(text.len() <= LONGEST_NAME, "a name is longer than {LONGEST_NAME} bytes");
    Ok(unescaped(text))
}

fn parse_box(fields: [(&str, &str); 4]) -> Result<Option<[f64; 4]>> {
    if fields.iter().all(|(_, text)| text.is_empty()) {
        return Ok(None);
    }
    let mut bbox = [0.0; 4];
    for (index, (slot, (name, text))) in bbox.iter_mut().zip(fields).enumerate() {
        let range =
            f64::from(if index < 2 { -MAX_BOX_SIDE } else { MIN_BOX_SIDE })..=MAX_BOX_SIDE.into();
        let number = text.parse().ok().filter(|number| range.contains(number));
        *slot = number.with_context(|| format!("the {name} is {text:?}, but must be a number in {range:?}, with a point for decimals"))?;
    }
    Ok(Some(bbox))
}
