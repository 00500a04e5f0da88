//! The rows of CSV and JSON Lines.

use std::borrow::Cow;

use serde::Serialize;

use crate::files::cast::{Cast, escaped};
use crate::files::keyframes::HIDDEN;
use crate::files::mark::{Mark, Stamp};
use crate::label::rounded;

#[derive(Serialize)]
pub struct Row<'a> {
    frame: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Name<'a>>,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    confidence: f64,
    status: String,
    time: f64,
    angle: f64,
    velocity_x: f64,
    velocity_y: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<Name<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Name<'a> {
    Number(usize),
    Text(Cow<'a, str>),
}

impl<'a> Row<'a> {
    pub fn new(stamp: &Stamp, mark: &Mark, cast: &'a Cast) -> Self {
        let (&Mark { target, bbox: [x, y, width, height], .. }, text) =
            (mark, |text: &'a String| Name::Text(text.into()));
        Self {
            frame: stamp.number,
            target: match cast.is_numbered {
                true => {
                    (cast.names.len() > 1 || cast.is_detected()).then_some(Name::Number(target + 1))
                }
                false => Some(text(&cast.names[target])),
            },
            x,
            y,
            width,
            height,
            confidence: rounded(mark.confidence),
            status: if mark.is_hidden { HIDDEN.into() } else { mark.status.to_string() },
            time: (stamp.seconds * 1e6).round() / 1e6,
            angle: rounded(mark.angle.to_degrees()),
            velocity_x: rounded(mark.velocity.x),
            velocity_y: rounded(mark.velocity.y),
            label: cast.labels.as_ref().map(|labels| text(&labels[target])),
        }
    }

    /// Puts an apostrophe before a name or label that a spreadsheet would run as a formula.
    pub fn escaped(mut self) -> Self {
        for name in [&mut self.target, &mut self.label] {
            if let Some(Name::Text(text)) = name {
                *text = escaped(text).into();
            }
        }
        self
    }
}
