//! Numbers with a decimal point or a decimal comma. A file has one or the other throughout.

use anyhow::{Result, bail};

#[derive(Clone, Copy)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// `Comma` if any of a file's `numbers` has a comma that cannot be a thousands separator, and otherwise
    /// `Point`.
    pub fn of<'a>(mut numbers: impl Iterator<Item = &'a str>) -> Self {
        let has_decimal_comma = |text: &str| {
            text.replacen(',', "", 1).parse::<i64>().is_ok()
                && text.contains(',')
                && !may_mark_thousands(text)
        };
        if numbers.any(has_decimal_comma) { Self::Comma } else { Self::Point }
    }

    /// Returns `None` if `text` is not a number. It is an error if its comma is ambiguous, or if it has a point in
    /// a file with decimal commas.
    pub fn parse(self, text: &str) -> Result<Option<f64>> {
        match self {
            Self::Point if may_mark_thousands(text) => bail!(
                "the comma in {text:?} may mark decimals or thousands: write {} or {}",
                text.replace(',', "."),
                text.replace(',', "")
            ),
            Self::Comma if text.contains('.') => {
                bail!("{text:?} has a point, but other numbers have a decimal comma")
            }
            Self::Point => Ok(text.parse().ok()),
            Self::Comma => Ok(text.replace(',', ".").parse().ok()),
        }
    }
}

/// Whether the comma could be a thousands separator, as in `1,234`. No box reaches 100,000 pixels, so the comma in
/// `123,456` is a decimal comma.
fn may_mark_thousands(text: &str) -> bool {
    text.split_once(',').is_some_and(|(whole, rest)| {
        rest.len() == 3 && whole.parse::<i32>().is_ok_and(|whole| (1..100).contains(&whole.abs()))
    })
}
