//! The snapshot of a `MultiTracker` with no targets.

use rcacf::restoration::Ridge;
use rcacf::{Config, MultiTracker};

#[test]
fn the_settings_are_kept() {
    let config = Config::fast().with_padding(3.0).with_restoration(Ridge);
    let snapshot = MultiTracker::new(&config).unwrap().snapshot();
    let resumed = MultiTracker::resume(&snapshot, &Config::default()).unwrap();
    assert_eq!(format!("{:?}", resumed.config()), format!("{config:?}"));
}

#[test]
fn one_of_release_0_2_takes_its_settings_from_the_config() {
    let mut snapshot =
        b"RCACFALL\x02\0\0\0\xa3\x67last_id\x00\x6cframe_number\x05\x67targets\x80".to_vec();
    snapshot.extend(crc32fast::hash(&snapshot).to_le_bytes());
    let resumed = MultiTracker::resume(&snapshot, &Config::fast()).unwrap();
    assert_eq!((resumed.config().preset_name(), resumed.frame_number()), ("fast", 5));
}
