//! JavaScript's objects on their way in and out. `types.d.ts` describes them.

use rcacf::{BoundingBox, Correction, Detection, Frame, PixelFormat};
use serde::Serialize;
use serde_wasm_bindgen::{from_value, to_value};
use wasm_bindgen::prelude::*;

pub type Result<T> = std::result::Result<T, JsError>;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Box")]
    pub type Rect;
    #[wasm_bindgen(typescript_type = "Estimate")]
    pub type Estimate;
    #[wasm_bindgen(typescript_type = "Detection[]")]
    pub type Detections;
    #[wasm_bindgen(typescript_type = "Config")]
    pub type Config;
    #[wasm_bindgen(typescript_type = "Pixels")]
    pub type Pixels;

    #[wasm_bindgen(method, getter, catch)]
    fn data(this: &Pixels) -> std::result::Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn width(this: &Pixels) -> u32;
    #[wasm_bindgen(method, getter)]
    fn height(this: &Pixels) -> u32;
    #[wasm_bindgen(method, getter)]
    fn format(this: &Pixels) -> Option<String>;
}

impl Pixels {
    /// Runs `job` on a copy in the module's memory, which is all that it can read.
    pub fn lend<T>(&self, job: impl FnOnce(&Frame) -> rcacf::Result<T>) -> Result<T> {
        let data = self.data().map_err(|_| {
            JsError::new("an image needs data, width and height, as an ImageData has")
        })?;
        let (width, height) = (self.width(), self.height());
        let frame = match self.format().as_deref() {
            None | Some("RGBA") => Frame::new(&data, width, height, PixelFormat::Rgba8),
            Some("I420") => Frame::i420(&data, width, height),
            Some("NV12") => Frame::nv12(&data, width, height),
            Some(other) => {
                let problem = format!("the format is {other:?}, but must be RGBA, I420 or NV12");
                return Err(JsError::new(&problem));
            }
        };
        Ok(job(&frame?)?)
    }
}

impl Rect {
    pub fn read(self) -> Result<BoundingBox> {
        Ok(from_value(self.into())?)
    }

    pub fn correction(self, frame_number: Option<u32>) -> Result<Correction> {
        let correction = Correction::from(self.read()?);
        Ok(frame_number.map_or(correction, |number| correction.for_frame(number.into())))
    }
}

impl Detections {
    pub fn read(self) -> Result<Vec<Detection>> {
        Ok(from_value(self.into())?)
    }
}

pub fn config(config: Option<Config>) -> Result<rcacf::Config> {
    let Some(config) = config else { return Ok(rcacf::Config::default()) };
    // Read directly, a misspelt key would be passed over.
    Ok(serde_json::from_value(from_value(config.into())?)?)
}

pub fn estimate(estimate: rcacf::Estimate) -> Result<Estimate> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Fields {
        bbox: BoundingBox,
        confidence: f32,
        status: String,
        angle: f32,
        size: [f32; 2],
        velocity: [f32; 2],
        is_corrected: bool,
    }
    let fields = Fields {
        bbox: estimate.bbox,
        confidence: estimate.confidence,
        status: estimate.status.to_string(),
        angle: estimate.angle(),
        size: estimate.rotated_box.size.into(),
        velocity: estimate.velocity.into(),
        is_corrected: estimate.is_corrected,
    };
    Ok(to_value(&fields)?.unchecked_into())
}
