//! The mechanisms that have no setting, each switched off alone.

use super::Contender;
use crate::Config;
use crate::network::Extent;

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
        without("no distractor mining", |config| config.redetect.min_mining_correlation = NEVER),
        without("no ambiguity", |config| config.distractors.persistence = 0.0),
        without("no shortfall penalty", |config| config.verifier.shortfall_margin = NEVER),
        without("narrow crops", |config| config.network.extent = Extent::Narrow),
        without("no crossing state", |config| config.distractors.look_alike_margin = -NEVER),
        without("no search while in doubt", |config| config.lifecycle.min_tracked_belief = -NEVER),
    ]
}
