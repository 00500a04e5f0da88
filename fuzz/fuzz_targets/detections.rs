//! Detection files: any text is refused, or gives detections that a tracker takes.
#![no_main]

use rcacf::eval::parse_detections;
use rcacf::files::DetectionFile;
use rcacf::{Config, Frame, MultiTracker, PixelFormat};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let by_columns = || parse_detections("det.txt".as_ref(), text).ok();
    let file = DetectionFile::parse(text).ok().and_then(|table| {
        table.or_else(|| Some(DetectionFile { by_frame: by_columns()?, labels: Vec::new() }))
    });
    let Some(file) = file else { return };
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
