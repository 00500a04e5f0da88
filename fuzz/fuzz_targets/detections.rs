//! Detection files: any text is refused, or gives detections that a tracker takes.
#![no_main]
#![allow(dead_code, reason = "the command uses the rest")]

#[path = "../../src/bin/rcacf/track/cast.rs"]
mod cast;
#[path = "../../src/bin/rcacf/track/detections.rs"]
mod detections;
#[path = "../../src/bin/rcacf/track/table/mod.rs"]
mod table;

/// Where the command has it.
mod track {
    pub(crate) use super::cast;
}

use rcacf::{Config, Frame, MultiTracker, PixelFormat};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(file) = detections::Detections::parse("det.txt".as_ref(), text) else { return };
    let pixels = Vec::from_iter((0..64 * 64).map(|at| (at * at % 251) as u8));
    let frame = Frame::new(&pixels, 64, 64, PixelFormat::Gray8).unwrap();
    let mut tracker = MultiTracker::new(&Config::fast()).unwrap();
    for (&number, found) in file.by_frame.iter().take(4) {
        assert!(number >= 1);
        assert!(
            found
                .iter()
                .filter_map(|one| one.class)
                .all(|class| (class as usize) < file.labels.len())
        );
        tracker.update(&frame).unwrap();
        assert_eq!(tracker.match_detections(&frame, found).unwrap().len(), found.len());
    }
});
