//! Keyframe files: any text is refused, or gives boxes within the limits for targets that have names.
#![no_main]
#![allow(dead_code, reason = "the command uses the rest")]

#[path = "../../src/bin/rcacf/track/cast.rs"]
mod cast;
#[path = "../../src/bin/rcacf/track/label/keyframes/mod.rs"]
mod keyframes;
#[path = "../../src/bin/rcacf/track/table/mod.rs"]
mod table;

/// Where the command has it.
mod track {
    pub(crate) use super::{cast, table};
}

use rcacf::limits::{MAX_BOX_SIDE, MIN_BOX_SIDE};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(keyframes::Keyframes { cast, boxes, .. }) = keyframes::Keyframes::parse(text) else {
        return;
    };
    let classes = cast.classes();
    assert!(
        (0..cast.names.len()).all(|target| classes.index_of(&cast, target) < classes.names.len())
    );
    assert!(cast.names.iter().all(|name| !name.is_empty() && !name.contains(char::is_control)));
    for ((frame, target), bbox) in boxes {
        assert!(frame >= 1 && target < cast.names.len());
        if let Some(bbox @ [.., width, height]) = bbox {
            assert!(bbox.iter().all(|value| value.abs() <= MAX_BOX_SIDE.into()));
            assert!(width.min(height) >= MIN_BOX_SIDE.into());
        }
    }
});
