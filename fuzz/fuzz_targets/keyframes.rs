//! Keyframe files: any text is refused, or gives named targets that a labeller takes, and that can be saved again.
#![no_main]

use rcacf::Config;
use rcacf::files::KeyframeFile;
use rcacf::label::{LabelError, Labeller};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(KeyframeFile { targets, .. }) = KeyframeFile::parse(text) else { return };
    for target in &targets {
        assert!(!target.name.is_empty() && !target.name.contains(char::is_control));
        assert!(!target.keyframes.contains_key(&0));
    }
    assert!(KeyframeFile::write(&targets).starts_with("frame,target,x,y,width,height"));

    let mut labeller = Labeller::new(&Config::fast(), 1..1000);
    match labeller.set_targets(targets) {
        Ok(()) => assert!(labeller.tracks().iter().any(|track| !track.rows.is_empty())),
        Err(error) => assert!(matches!(error, LabelError::OutsideClip { .. })),
    }
});
