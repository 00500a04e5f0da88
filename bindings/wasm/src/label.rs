//! Labelling, and its files. Frames count from 1, as in the command.

use std::collections::BTreeMap;

use rcacf::files::{Cast, Exporter, KeyframeFile, Mark, Stamp, Stored};
use rcacf::label::{self, Origin, Row, Track};
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::{from_value, to_value};
use wasm_bindgen::prelude::*;

use crate::values::{self, Config, Pixels, Result};

/// Turns keyframes into a box for every frame. Call `free` when done with it.
#[wasm_bindgen]
pub struct Labeller(label::Labeller);

#[wasm_bindgen]
impl Labeller {
    /// For a clip of so many frames. A camera has no count.
    #[wasm_bindgen(constructor)]
    pub fn new(frame_count: Option<usize>, config: Option<Config>) -> Result<Self> {
        let end = frame_count.unwrap_or(usize::MAX).saturating_add(1);
        Ok(Self(label::Labeller::new(&values::config(config)?, 1..end)))
    }

    /// Replaces all the targets. What was tracked from keyframes that stay is not tracked again.
    #[wasm_bindgen(js_name = setTargets)]
    pub fn set_targets(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "readonly Target[]")] targets: JsValue,
    ) -> Result<()> {
        Ok(self.0.set_targets(read_targets(targets)?)?)
    }

    /// The frame to `feed` next, if any is needed. They rise, and then they fall.
    #[wasm_bindgen(getter, js_name = nextFrame)]
    pub fn next_frame(&self) -> Option<usize> {
        self.0.next_frame()
    }

    /// No frame before this one will be asked for.
    #[wasm_bindgen(getter, js_name = firstNeeded)]
    pub fn first_needed(&self) -> usize {
        self.0.needed_frames().start
    }

    /// Takes the frame `nextFrame`. If a keyframe cannot be tracked from, this throws, and the others go on.
    pub fn feed(&mut self, image: &Pixels) -> Result<()> {
        Ok(image.lend(|frame| Ok(self.0.feed(frame)))??)
    }

    /// Does without the frame `nextFrame`, as for a camera's past frames.
    #[wasm_bindgen(js_name = skipFrame)]
    pub fn skip_frame(&mut self) {
        self.0.skip_frame();
    }

    /// The result so far.
    pub fn tracks(&self) -> Tracks {
        Tracks { tracks: self.0.tracks(), cast: Cast::of(self.0.targets()) }
    }
}

/// The targets' rows, by each one's index. Call `free` when done with it.
#[wasm_bindgen]
pub struct Tracks {
    tracks: Vec<Track>,
    cast: Cast,
}

#[wasm_bindgen]
impl Tracks {
    /// A target's rows from frame `first` to frame `last`.
    #[wasm_bindgen(unchecked_return_type = "Row[]")]
    pub fn rows(&self, target: usize, first: usize, last: usize) -> Result<JsValue> {
        let rows = &self.track(target)?.rows;
        let rows = rows[rows.partition_point(|row| row.frame < first)..].iter();
        let rows = rows.take_while(|row| row.frame <= last).map(RowData::from);
        Ok(to_value(&Vec::from_iter(rows))?)
    }

    /// The runs of frames in which a target has rows.
    #[wasm_bindgen(unchecked_return_type = "(Span & { isHidden: boolean })[]")]
    pub fn spans(&self, target: usize) -> Result<JsValue> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Span {
            first: usize,
            last: usize,
            is_hidden: bool,
        }
        let is_hidden = |row: &Row| row.origin == Origin::Hidden;
        let goes_on = |a: &Row, b: &Row| a.frame + 1 == b.frame && is_hidden(a) == is_hidden(b);
        let spans = self.track(target)?.rows.chunk_by(goes_on).map(|rows| Span {
            first: rows[0].frame,
            last: rows[rows.len() - 1].frame,
            is_hidden: is_hidden(&rows[0]),
        });
        Ok(to_value(&Vec::from_iter(spans))?)
    }

    /// A target's spans to review, the worst first.
    #[wasm_bindgen(unchecked_return_type = "Review[]")]
    pub fn reviews(&self, target: usize) -> Result<JsValue> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Review {
            first: usize,
            last: usize,
            best_frame: usize,
            doubt: f32,
        }
        let reviews = self.track(target)?.reviews.iter().map(|review| Review {
            first: *review.frames.start(),
            last: *review.frames.end(),
            best_frame: review.best_frame,
            doubt: review.doubt,
        });
        Ok(to_value(&Vec::from_iter(reviews))?)
    }

    /// The text of each file, by its path in a folder. An export that is one file has the path "".
    #[wasm_bindgen(js_name = toFiles, unchecked_return_type = "Map<string, string>")]
    pub fn to_files(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Format")] format: JsValue,
        is_folder: bool,
        #[wasm_bindgen(unchecked_param_type = "Clip")] clip: JsValue,
    ) -> Result<JsValue> {
        #[derive(Deserialize)]
        struct Clip {
            times: Vec<f64>,
            size: (u32, u32),
            stored: Stored,
        }
        let Clip { times, size, stored } = from_value(clip)?;
        let (mut exporter, mut pieces) = Exporter::new(from_value(format)?, is_folder, &self.cast);
        for (number, seconds) in (1..).zip(times) {
            let stamp = Stamp { number, seconds, size, stored, file_name: None };
            pieces.extend(exporter.add(&stamp, &Mark::all_in(&self.tracks, number), &self.cast)?);
        }
        pieces.extend(exporter.finish(&self.cast, |_| false));
        let mut files = BTreeMap::<_, String>::new();
        for piece in pieces {
            files.entry(piece.path.unwrap_or_default()).or_default().push_str(&piece.text);
        }
        Ok(to_value(&files)?)
    }

    fn track(&self, target: usize) -> Result<&Track> {
        self.tracks.get(target).ok_or_else(|| JsError::new(&format!("there is no target {target}")))
    }
}

/// Reads a keyframe file, or a file of tracked rows. The `notes` say what was guessed.
#[wasm_bindgen(js_name = parseKeyframes, unchecked_return_type = "{ targets: Target[], notes: string[] }")]
pub fn parse_keyframes(text: &str) -> Result<JsValue> {
    #[derive(Serialize)]
    struct File {
        targets: Vec<TargetData>,
        notes: Vec<String>,
    }
    let KeyframeFile { targets, notes } = KeyframeFile::parse(text)?;
    Ok(to_value(&File { targets: targets.into_iter().map(Into::into).collect(), notes })?)
}

/// The text of a keyframe file.
#[wasm_bindgen(js_name = writeKeyframes)]
pub fn write_keyframes(
    #[wasm_bindgen(unchecked_param_type = "readonly Target[]")] targets: JsValue,
) -> Result<String> {
    Ok(KeyframeFile::write(&read_targets(targets)?))
}

fn read_targets(targets: JsValue) -> Result<Vec<label::Target>> {
    Ok(from_value::<Vec<TargetData>>(targets)?.into_iter().map(Into::into).collect())
}

#[derive(Serialize, Deserialize)]
struct TargetData {
    name: String,
    label: Option<String>,
    keyframes: Vec<KeyframeData>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum KeyframeData {
    Box { frame: usize, bbox: BoxData },
    Hidden { frame: usize },
    End { frame: usize },
}

#[derive(Serialize, Deserialize)]
struct BoxData {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Serialize)]
struct RowData {
    frame: usize,
    bbox: BoxData,
    confidence: f32,
    status: String,
    angle: f32,
    velocity: [f32; 2],
    origin: Origin,
}

impl From<[f64; 4]> for BoxData {
    fn from([x, y, width, height]: [f64; 4]) -> Self {
        Self { x, y, width, height }
    }
}

impl From<&Row> for RowData {
    fn from(&Row { frame, bbox, confidence, status, angle, velocity, origin, .. }: &Row) -> Self {
        let (bbox, status, velocity) = (bbox.into(), status.to_string(), velocity.into());
        Self { frame, bbox, confidence, status, angle, velocity, origin }
    }
}

impl From<TargetData> for label::Target {
    fn from(TargetData { name, label, keyframes }: TargetData) -> Self {
        let keyframes = keyframes.into_iter().map(|keyframe| match keyframe {
            KeyframeData::Box { frame, bbox: BoxData { x, y, width, height } } => {
                (frame, label::Keyframe::Box([x, y, width, height]))
            }
            KeyframeData::Hidden { frame } => (frame, label::Keyframe::Hidden),
            KeyframeData::End { frame } => (frame, label::Keyframe::End),
        });
        Self { name, label, keyframes: keyframes.collect() }
    }
}

impl From<label::Target> for TargetData {
    fn from(label::Target { name, label, keyframes }: label::Target) -> Self {
        let keyframes = keyframes.into_iter().map(|(frame, keyframe)| match keyframe {
            label::Keyframe::Box(bbox) => KeyframeData::Box { frame, bbox: bbox.into() },
            label::Keyframe::Hidden => KeyframeData::Hidden { frame },
            label::Keyframe::End => KeyframeData::End { frame },
        });
        Self { name, label, keyframes: keyframes.collect() }
    }
}
