//! The fields that keyframes and detections have in common.

use crate::limits::MAX_BOX_SIDE;
use anyhow::{Context, Result, ensure};

use super::DecimalMark;
use crate::files::cast::unescaped;

pub const BOX_COLUMNS: [&str; 4] = ["x", "y", "width", "height"];
const LONGEST_NAME: usize = 256;

pub fn parse_frame(text: &str, mark: DecimalMark) -> Result<usize> {
    let frame = mark.parse(text)?.filter(|number| *number >= 1.0 && number.fract() == 0.0);
    let refusal = || format!("the frame is {text:?}, but must be a whole number from 1 up");
    Ok(frame.with_context(refusal)? as usize)
}

pub fn parse_name(text: &str) -> Result<&str> {
    let is_odd = |letter: char| letter.is_control() || matches!(letter, '\u{fffd}'..='\u{ffff}');
    ensure!(
        !text.contains(is_odd),
        "the name {text:?} has a control character, or the file is not UTF-8"
    );
    ensure!(text.len() <= LONGEST_NAME, "a name is longer than {LONGEST_NAME} bytes");
    Ok(unescaped(text))
}

/// Parses x, y, width and height. Returns `None` if all four fields are empty.
pub fn parse_box(fields: [&str; 4], min_side: f32, mark: DecimalMark) -> Result<Option<[f64; 4]>> {
    if fields.iter().all(|text| text.is_empty()) {
        return Ok(None);
    }
    let mut bbox = [0.0; 4];
    for (index, (name, text)) in BOX_COLUMNS.into_iter().zip(fields).enumerate() {
        let range =
            f64::from(if index < 2 { -MAX_BOX_SIDE } else { min_side })..=MAX_BOX_SIDE.into();
        let number = mark.parse(text)?.filter(|number| range.contains(number));
        bbox[index] = number.with_context(|| {
            format!("the {name} is {text:?}, but must be a number in {range:?}")
        })?;
    }
    Ok(Some(bbox))
}
