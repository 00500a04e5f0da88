//! Real snapshots with arbitrary damage.

use std::path::Path;
use std::sync::LazyLock;

use arbitrary::{Arbitrary, Result, Unstructured};
use rcacf::{BoundingBox, Config, MultiTracker, Tracker};

use super::configs::PRESETS;
use super::frames::Shot;
use super::usage::Call;
use super::{assert_sound, number};

/// The frame sizes of the samples of format versions 1 to 3.
const FRAME_SIZES: [[u32; 2]; 3] = [[160, 120], [160, 120], [80, 60]];
const TARGET: BoundingBox = BoundingBox::new(30.0, 20.0, 20.0, 16.0);
const CHECKSUM_LEN: usize = 4;

static SAMPLES: [LazyLock<Vec<Sample>>; 3] =
    [LazyLock::new(|| released(1)), LazyLock::new(|| released(2)), LazyLock::new(current)];

struct Sample {
    bytes: Vec<u8>,
    config: Config,
    /// Where its names end. Arrays fill nearly all of it, but the scalars that steer it follow a name.
    landmarks: Vec<usize>,
}

impl Sample {
    fn new(bytes: Vec<u8>, config: Config) -> Self {
        let is_letter = |byte: &u8| byte.is_ascii_lowercase() || *byte == b'_';
        let ends_name = |run: &[u8]| run[..4].iter().all(is_letter) && !is_letter(&run[4]);
        let runs = bytes.windows(5).enumerate().filter(|(_, run)| ends_name(run));
        Self { landmarks: runs.map(|(at, _)| at + 4).collect(), bytes, config }
    }
}

fn released(version: usize) -> Vec<Sample> {
    // The fuzz targets are a package of their own, one folder down.
    let folder = Path::new(env!("CARGO_MANIFEST_DIR").trim_end_matches("/fuzz"));
    let names = [("paper", "paper"), ("fast", "fast"), ("lost", "fast"), ("default", "default")];
    let more = [("searching", "fast"), ("multi", "fast")].into_iter().filter(|_| version > 1);
    Vec::from_iter(names.into_iter().chain(more).map(|(name, preset)| {
        let path = folder.join(format!("tests/tracking/version{version}/{name}.snapshot"));
        Sample::new(std::fs::read(path).unwrap(), Config::preset(preset).unwrap())
    }))
}

/// Each preset on its target, one that searches, and two targets together.
fn current() -> Vec<Sample> {
    let size = FRAME_SIZES[2];
    let after = |config: Config, shots: &[Shot]| {
        let mut tracker = shots[0].show(size, |f| Tracker::init(f, TARGET, &config)).unwrap();
        shots[1..].iter().for_each(|shot| Call::Update.make(&mut tracker, shot, size).unwrap());
        Sample::new(tracker.snapshot(), config)
    };
    let pan = [0, 1, 2, 3, 4].map(Shot::panned);
    let mut samples = Vec::from(PRESETS.map(|preset| after(preset(), &pan)));
    samples.push(after(Config::fast(), &[&pan[..], &[Shot::elsewhere(); 6]].concat()));
    let mut both = MultiTracker::new(&Config::fast()).unwrap();
    for bbox in [TARGET, BoundingBox { x: 5.0, ..TARGET }] {
        pan[0].show(size, |frame| both.add(frame, bbox)).unwrap();
    }
    samples.push(Sample::new(both.snapshot(), Config::fast()));
    samples
}

#[derive(Clone, Debug)]
struct Edit {
    /// Counts from a landmark, or else from the start, or back from the end if negative.
    at: i32,
    landmark: Option<u16>,
    removed: usize,
    inserted: Vec<u8>,
}

/// To a snapshot of this format version.
#[derive(Clone, Debug)]
pub struct Damage<const VERSION: usize> {
    sample: usize,
    edits: Vec<Edit>,
    shots: [Shot; 3],
}

impl<const VERSION: usize> Damage<VERSION> {
    /// Whether the damaged snapshot resumes with its old checksum, though it has changed.
    pub fn goes_unnoticed(&self) -> bool {
        let (bytes, Sample { bytes: whole, config, .. }) = (self.applied(), self.sample());
        bytes != *whole
            && (Tracker::resume(&bytes, config).is_ok()
                || MultiTracker::resume(&bytes, config).is_ok())
    }

    /// Makes the checksum right again, and runs whatever then resumes. Returns whether any did. The damage
    /// may have changed the frame's size, so a refusal of a frame is a right answer.
    pub fn run_resealed(&self) -> bool {
        let (mut bytes, config, size) =
            (self.applied(), &self.sample().config, FRAME_SIZES[VERSION - 1]);
        bytes.truncate(bytes.len().saturating_sub(CHECKSUM_LEN));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        if let Ok(mut tracker) = MultiTracker::resume(&bytes, config) {
            for shot in &self.shots {
                let _ = shot.show(size, |frame| tracker.update(frame));
                tracker.estimates().for_each(|(_, estimate)| assert_sound(estimate));
            }
            return true;
        }
        let Ok(mut tracker) = Tracker::resume(&bytes, config) else { return false };
        assert_sound(tracker.estimate());
        for call in [Call::Update, Call::Correct(TARGET), Call::Update] {
            for shot in &self.shots {
                let _ = call.make(&mut tracker, shot, size);
            }
        }
        true
    }

    fn sample(&self) -> &'static Sample {
        &SAMPLES[VERSION - 1][self.sample]
    }

    fn applied(&self) -> Vec<u8> {
        let Sample { bytes, landmarks, .. } = self.sample();
        let mut bytes = bytes.clone();
        for Edit { at, landmark, removed, inserted } in &self.edits {
            let from = landmark.map_or(0, |index| landmarks[usize::from(index) % landmarks.len()]);
            let start = (at + from as i32).rem_euclid(bytes.len().max(1) as i32) as usize;
            bytes.splice(start..bytes.len().min(start + removed), inserted.iter().copied());
        }
        bytes
    }
}

impl<const VERSION: usize> Arbitrary<'_> for Damage<VERSION> {
    fn arbitrary(bytes: &mut Unstructured) -> Result<Self> {
        let sample = bytes.choose_index(SAMPLES[VERSION - 1].len())?;
        let edits = (0..bytes.int_in_range(1..=3)?).map(|_| bytes.arbitrary());
        Ok(Self { sample, edits: edits.collect::<Result<_>>()?, shots: bytes.arbitrary()? })
    }
}

impl Arbitrary<'_> for Edit {
    fn arbitrary(bytes: &mut Unstructured) -> Result<Self> {
        let landmark: Option<u16> = bytes.arbitrary()?;
        let places = match landmark {
            Some(_) => [0..=1, 1..=1, 0..=31],
            None => [0..=511, -64..=-1, 0..=i32::MAX],
        };
        let place = bytes.choose(&places)?.clone();
        let at = bytes.int_in_range(place)?;
        let inserted = match bytes.int_in_range(0..=2)? {
            0 => vec![bytes.arbitrary()?],
            // CBOR's numbers have their high byte first.
            1 if landmark.is_some() => number(bytes, -1e6..=1e6)?.to_be_bytes().to_vec(),
            1 => number(bytes, -1e6..=1e6)?.to_le_bytes().to_vec(),
            _ => bytes.arbitrary::<[u8; 5]>()?.to_vec(),
        };
        let keeps_length = bytes.arbitrary::<u8>()? < 224;
        let removed =
            if keeps_length { inserted.len() } else { 1 << bytes.int_in_range(0..=20)? };
        Ok(Self { at, landmark, removed, inserted })
    }
}
