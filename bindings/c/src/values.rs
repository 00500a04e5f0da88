use rcacf::limits::MAX_CORRECTION_AGE;
use rcacf::{BoundingBox, Correction, Error};

/// In pixels, from the top-left corner of the top-left pixel. It is not clipped to the frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// Whether to trust an estimate. Act on TRACKING alone.
#[repr(C)]
pub enum Status {
    Tracking,
    /// Partly hidden, blurred or changing fast, or the box may have slipped.
    Uncertain,
    /// Not in sight. Keep updating, which searches the whole frame.
    Lost,
}

/// What a tracker makes of one frame.
#[repr(C)]
pub struct Estimate {
    pub bbox: Rect,
    /// The chance that the box is on the target, with an IoU above 0.5.
    pub confidence: f32,
    pub status: Status,
    /// How far the target has turned since the first frame, in clockwise radians.
    pub angle: f32,
    /// The width and height of the first box as it has been turned, about the centre of `bbox`.
    pub size: [f32; 2],
    /// How far that centre has moved since the last frame. It is 0 while lost and after a jump.
    pub velocity: [f32; 2],
}

impl From<Rect> for BoundingBox {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self::new(x, y, width, height)
    }
}

impl Rect {
    /// As a detector saw it, `age` updates before frame `now`.
    pub fn seen(self, age: u32, now: u64) -> rcacf::Result<Correction> {
        Ok(Correction::from(BoundingBox::from(self)).for_frame(frame_before(now, age)?))
    }
}

/// The number of the frame `age` updates before frame `now`.
pub fn frame_before(now: u64, age: u32) -> rcacf::Result<u64> {
    let most = now.min(MAX_CORRECTION_AGE);
    if u64::from(age) > most {
        return Err(Error::InvalidArgument {
            name: "age",
            value: age.into(),
            min: 0.0,
            max: most as f64,
        });
    }
    Ok(now - u64::from(age))
}

impl From<rcacf::Estimate> for Estimate {
    fn from(estimate: rcacf::Estimate) -> Self {
        let BoundingBox { x, y, width, height } = estimate.bbox;
        Self {
            bbox: Rect { x, y, width, height },
            confidence: estimate.confidence,
            status: match estimate.status {
                rcacf::Status::Tracking => Status::Tracking,
                rcacf::Status::Uncertain => Status::Uncertain,
                rcacf::Status::Lost => Status::Lost,
            },
            angle: estimate.angle(),
            size: estimate.rotated_box.size.into(),
            velocity: estimate.velocity.into(),
        }
    }
}
