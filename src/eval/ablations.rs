//! The mechanisms that have no setting, each switched off alone.

use super::Contender;
use crate::Config;

/// The `default` preset, once without each mechanism that a [`Config`] has no setting for. The configs are
/// for studies: neither serde nor a snapshot keeps what was switched off.
pub fn ablations() -> Vec<Contender> {
    const NEVER: f32 = f32::INFINITY;
    let without = |label: &str, switch_off: fn(&mut Config)| {
        let mut config = Config::default();
        switch_off(&mut config);
        Contender::new(label, config)
    };
    vec![
        without("no online template", |config| config.network.min_template_log_odds = NEVER),
        without("no box from the network", |config| config.refine.outline.changed = (-1.0, -2.0)),
        without("no distractor tracks", |config| config.distractors.lifetime = 0),
        without("no survey for look-alikes", |config| {
            config.redetect.min_survey_correlation = NEVER
        }),
        without("no pull to the initial aspect", |config| config.refine.aspect_pull = 0.0),
        without("no crossing state", |config| config.distractors.look_alike_margin = -NEVER),
        without("no search while uncertain", |config| config.lifecycle.min_tracked_belief = -NEVER),
    ]
}
