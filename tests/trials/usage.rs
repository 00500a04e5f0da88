//! A tracker's life, with arbitrary frames, boxes, hints and settings.

use arbitrary::{Arbitrary, Result, Unstructured};
use rcacf::{BoundingBox, CameraChange, Config, Correction, Detection, Error, RotatedBox, Tracker};

use super::configs::arbitrary_config;
use super::frames::Shot;
use super::{assert_sound, number};

#[derive(Clone, Copy, Debug)]
pub enum Call {
    Update,
    Locate,
    UpdateNear([f32; 2]),
    UpdateAmong(BoundingBox),
    Correct(BoundingBox),
    /// With an angle, for this frame.
    CorrectLate(BoundingBox, f32, u64),
    /// For this frame.
    Detect([BoundingBox; 2], u64),
    Report(CameraChange),
    Interval(f32),
}

impl Call {
    pub fn make(self, tracker: &mut Tracker, shot: &Shot, size: [u32; 2]) -> rcacf::Result<()> {
        let before = tracker.estimate();
        let result = shot.show(size, |frame| match self {
            Self::Update => tracker.update(frame),
            Self::Locate => tracker.locate(frame),
            Self::UpdateNear(hint) => tracker.update_near(frame, hint),
            Self::Correct(bbox) => tracker.correct(frame, bbox),
            Self::UpdateAmong(other) => tracker.update_among(frame, &[other]),
            Self::CorrectLate(bbox, angle, number) => {
                let correction = Correction::from(RotatedBox { angle, ..bbox.into() });
                tracker.correct_with(frame, correction.for_frame(number))
            }
            Self::Detect(boxes, number) => {
                let detections = boxes.map(|bbox| Detection::new(bbox, 0.9));
                tracker
                    .match_late_detections(frame, &detections, number)
                    .map(|_| tracker.estimate())
            }
            Self::Report(change) => {
                tracker.report_camera_change(change).map(|()| tracker.estimate())
            }
            Self::Interval(intervals) => tracker.set_next_interval(intervals).map(|()| before),
        });
        if result.is_err() || matches!(self, Self::Locate) {
            assert_eq!(tracker.estimate(), before);
        }
        assert_sound(result?);
        assert!(tracker.response_map().values().iter().all(|value| value.is_finite()));
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub struct Usage {
    pub config: Config,
    size: [u32; 2],
    first: (Shot, BoundingBox),
    calls: Vec<(Shot, Call)>,
}

impl Usage {
    /// The tracker after all the calls, unless it refused to start.
    pub fn run(&self) -> Option<Tracker> {
        let (shot, bbox) = self.first;
        let start = shot.show(self.size, |frame| Tracker::init(frame, bbox, &self.config));
        let mut tracker = start.ok()?;
        assert_sound(tracker.estimate());
        for (shot, call) in &self.calls {
            if let Err(Error::Strategy { name, problem }) = call.make(&mut tracker, shot, self.size)
            {
                // An absurd strength shows only once a frame has some contrast. Nothing else may fail.
                let is_absurd = problem.contains("penalty") && !problem.contains("NaN");
                assert!(is_absurd, "`{name}`, which `init` accepted, {problem}");
            }
        }
        Some(tracker)
    }
}

impl Arbitrary<'_> for Usage {
    fn arbitrary(bytes: &mut Unstructured) -> Result<Self> {
        let config = arbitrary_config(bytes)?;
        let size = [frame_side(bytes)?, frame_side(bytes)?];
        let first: (Shot, _) = (bytes.arbitrary()?, arbitrary_box(bytes, size)?);
        let mut calls = Vec::new();
        for _ in 0..bytes.int_in_range(1..=12)? {
            let call = match bytes.int_in_range(0..=18)? {
                0..4 | 14.. => Call::Update,
                12 | 13 => {
                    Call::Detect([arbitrary_box(bytes, size)?, first.1], bytes.int_in_range(0..=3)?)
                }
                4 => Call::Locate,
                7 => Call::UpdateAmong(arbitrary_box(bytes, size)?),
                8 | 9 => Call::CorrectLate(
                    arbitrary_box(bytes, size)?,
                    number(bytes, -6.0..=6.0)?,
                    bytes.int_in_range(0..=3)?,
                ),
                10 => Call::Report(match bytes.int_in_range(0..=2)? {
                    0 => CameraChange::Zoom(number(bytes, 0.01..=100.0)?),
                    1 => CameraChange::Turn(number(bytes, -6.0..=6.0)?),
                    _ => CameraChange::Shift {
                        x: number(bytes, -32_768.0..=32_768.0)?,
                        y: number(bytes, -50.0..=50.0)?,
                    },
                }),
                11 => Call::Interval(number(bytes, 0.001..=1000.0)?),
                5 => Call::UpdateNear(arbitrary_box(bytes, size)?.center().into()),
                _ => Call::Correct(arbitrary_box(bytes, size)?),
            };
            calls.push((bytes.arbitrary()?, call));
        }
        Ok(Self { config, size, first, calls })
    }
}

fn frame_side(bytes: &mut Unstructured) -> Result<u32> {
    let longest = *bytes.choose(&[100, 100, 100, 8])?;
    bytes.int_in_range(0..=longest)
}

fn arbitrary_box(bytes: &mut Unstructured, frame_size: [u32; 2]) -> Result<BoundingBox> {
    let mut span = |frame_side: u32| -> Result<_> {
        let longest = *bytes.choose(&[30.0, 30.0, 3.0, 200.0, 65_536.0])?;
        let side = number(bytes, 1.0..=longest)?;
        Ok((number(bytes, 0.01 - side..=frame_side as f32 - 0.01)?, side))
    };
    let ((x, width), (y, height)) = (span(frame_size[0])?, span(frame_size[1])?);
    Ok(BoundingBox::new(x, y, width, height))
}
