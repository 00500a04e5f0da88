//! Real snapshots with arbitrary damage.

use std::sync::LazyLock;

use arbitrary::{Arbitrary, Result, Unstructured};
use rcacf::{BoundingBox, Tracker};

use super::configs::PRESETS;
use super::frames::Shot;
use super::usage::Call;
use super::{assert_sound, number};

const FRAME_SIZE: [u32; 2] = [80, 60];
const TARGET: BoundingBox = BoundingBox::new(30.0, 20.0, 20.0, 16.0);
const CHECKSUM_LEN: usize = 4;

static SNAPSHOTS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    PRESETS.map(|preset| {
        let start = Shot::panned(0).show(FRAME_SIZE, |f| Tracker::init(f, TARGET, &preset()));
        let mut tracker = start.unwrap();
        for pan in 1..4 {
            Call::Update.make(&mut tracker, &Shot::panned(pan), FRAME_SIZE).unwrap();
        }
        tracker.snapshot()
    })
});

#[derive(Clone, Debug)]
struct Edit {
    /// Counts back from the end if negative.
    at: i32,
    removed: usize,
    inserted: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Damage {
    preset: usize,
    edits: Vec<Edit>,
    shots: [Shot; 3],
}

impl Damage {
    /// Whether the damaged snapshot resumes with its old checksum, though it has changed.
    pub fn goes_unnoticed(&self) -> bool {
        let (bytes, config) = (self.applied(), PRESETS[self.preset]());
        bytes != SNAPSHOTS[self.preset] && Tracker::resume(&bytes, &config).is_ok()
    }

    /// Makes the checksum right again, and runs whatever then resumes. Returns whether any did.
    pub fn run_resealed(&self) -> bool {
        let mut bytes = self.applied();
        bytes.truncate(bytes.len().saturating_sub(CHECKSUM_LEN));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let Ok(mut tracker) = Tracker::resume(&bytes, &PRESETS[self.preset]()) else {
            return false;
        };
        assert_sound(tracker.estimate());
        for call in [Call::Update, Call::Correct(TARGET), Call::Update] {
            for shot in &self.shots {
                // The damage may have changed the frame's size, so a refusal is a right answer.
                let _ = call.make(&mut tracker, shot, FRAME_SIZE);
            }
        }
        true
    }

    fn applied(&self) -> Vec<u8> {
        let mut bytes = SNAPSHOTS[self.preset].clone();
        for Edit { at, removed, inserted } in &self.edits {
            let start = at.rem_euclid(bytes.len().max(1) as i32) as usize;
            bytes.splice(start..bytes.len().min(start + removed), inserted.iter().copied());
        }
        bytes
    }
}

impl Arbitrary<'_> for Damage {
    fn arbitrary(bytes: &mut Unstructured) -> Result<Self> {
        let preset = bytes.choose_index(PRESETS.len())?;
        let edits = (0..bytes.int_in_range(1..=3)?).map(|_| bytes.arbitrary());
        Ok(Self { preset, edits: edits.collect::<Result<_>>()?, shots: bytes.arbitrary()? })
    }
}

impl Arbitrary<'_> for Edit {
    fn arbitrary(bytes: &mut Unstructured) -> Result<Self> {
        // The arrays fill nearly all of a snapshot, but the scalars that steer it are at its ends.
        let place = bytes.choose(&[0..=511, -64..=-1, 0..=i32::MAX])?.clone();
        let at = bytes.int_in_range(place)?;
        let inserted = match bytes.int_in_range(0..=2)? {
            0 => vec![bytes.arbitrary()?],
            1 => number(bytes, -1e6..=1e6)?.to_le_bytes().to_vec(),
            _ => bytes.arbitrary::<[u8; 5]>()?.to_vec(),
        };
        let keeps_length = bytes.arbitrary::<u8>()? < 224;
        let removed =
            if keeps_length { inserted.len() } else { 1 << bytes.int_in_range(0..=20)? };
        Ok(Self { at, removed, inserted })
    }
}
