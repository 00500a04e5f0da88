//! Config files: any text is refused, or gives a config that is saved as it was read and that tracks.
#![no_main]

#[path = "../../tests/trials/mod.rs"]
mod trials;

use rcacf::{BoundingBox, Config, Tracker};
use trials::frames::Shot;
use trials::usage::Call;

const FRAME_SIZE: [u32; 2] = [80, 60];
const TARGET: BoundingBox = BoundingBox::new(30.0, 20.0, 20.0, 16.0);
/// A larger patch is allowed, but would leave time for few trials.
const LARGEST_TRACKED: usize = 256;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(config) = toml::from_str::<Config>(text) else { return };
    let saved = toml::to_string(&config).unwrap();
    assert_eq!(toml::to_string(&toml::from_str::<Config>(&saved).unwrap()).unwrap(), saved);
    if config.patch_side() > LARGEST_TRACKED {
        return;
    }
    let start = Shot::panned(0).show(FRAME_SIZE, |frame| Tracker::init(frame, TARGET, &config));
    if let Ok(mut tracker) = start {
        for shot in [Shot::panned(2), Shot::elsewhere()] {
            // An absurd strength may be refused only now.
            let _ = Call::Update.make(&mut tracker, &shot, FRAME_SIZE);
        }
    }
});
