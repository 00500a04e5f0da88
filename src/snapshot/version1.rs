//! Format version 1, which release 0.1.0 wrote: its private structs in postcard's encoding, with bins in
//! the order of its transform. Everything here describes that release, and must never change.

use std::str::FromStr;

use nalgebra::Vector2;
use serde::Deserialize;

use super::records::{self, Snapshot, Strategy};
use super::values::{Floats, Order};
use super::{damaged, version2};
use crate::dcf::{BackgroundSource, RegionShape};
use crate::{Config, Result, background, features, restoration};

const LANES: usize = 16;
const GRID_SIDES: [usize; 4] = [32, 64, 128, 256];

/// The name and value of each part of the config.
#[derive(Deserialize)]
struct Settings(Vec<(String, String)>);

/// Postcard has no field names and no nesting, so this is flat.
#[derive(Deserialize)]
struct Model {
    frame_size: (u32, u32),
    first_size: [f32; 2],
    center: [f32; 2],
    size: [f32; 2],
    angle: f32,
    reported_share: [f32; 2],
    last_seen: [f32; 2],
    velocity: [f32; 2],
    anchor_weight: f32,
    anchor: Spectrum,
    target: Spectrum,
    noise: Vec<f32>,
    mean_signal: f32,
    samples: u32,
    background: Vec<f32>,
    filter: Spectrum,
    colors: Option<(Vec<f32>, Vec<f32>)>,
    template: Vec<f32>,
    residual_variance: Vec<f32>,
    _views: [(Vec<f32>, u32); 8],
    _settled_for: u32,
    confidence: f32,
    baseline_peak: f32,
    baseline_similarity: f32,
    _baseline_recognition: f32,
    baseline_frames: u32,
    _recognition: f32,
    lost_for: u32,
    _probation: u32,
    _search_turn: u32,
}

#[derive(Deserialize)]
struct Spectrum {
    blocks: Vec<([f32; LANES], [f32; LANES])>,
    blocks_per_channel: usize,
}

/// That release kept strategies by name alone, so a strength comes from `given` if its name fits.
pub fn migrate(body: &[u8], given: &Config) -> Result<Snapshot> {
    let (settings, model): (Settings, Model) = postcard::from_bytes(body).map_err(damaged)?;
    let preset = settings.text("preset")?;
    let color_weight = settings.get("color_weight")?;
    Ok(Snapshot {
        preset: preset.to_owned(),
        frame_size: model.frame_size,
        lifecycle: version2::lifecycle(preset, model.confidence, model.lost_for, None)?,
        motion: records::Motion {
            momentum: settings.get("momentum")?,
            target: [model.center[0], model.center[1], model.size[0], model.size[1], model.angle],
            reported_share: model.reported_share,
            velocity: model.velocity,
            step: Some(model.velocity),
            course_place: model.last_seen,
            interval: 1.0,
            ..records::Motion::default()
        },
        history: records::History::default(),
        camera: (preset != "paper").then(records::Camera::default),
        dcf: dcf(&settings, &model, given)?,
        color: model.colors.map(|(target, ring)| records::Color {
            weight: color_weight,
            target: Floats::of(&target),
            ring: Floats::of(&ring),
        }),
        refine: records::Refine {
            follows_size: settings.get("size_following")?,
            follows_angle: settings.get("angle_following")?,
            has_light_gradients: preset != "default",
            is_grey: preset == "paper",
            template: Floats::of(&model.template),
            residual_variance: Floats::of(&model.residual_variance),
            initial_template: None,
            outline: [0.0; 4],
            usual_misfit: 1.0 - model.baseline_similarity,
            last_misfit: 1.0,
        },
        network: (preset != "paper").then(records::Network::default),
        verifier: records::Verifier {
            usual_peak: model.baseline_peak,
            samples: model.baseline_frames,
            usual_log_odds: 0.0,
            answer: None,
        },
        distractors: Vec::new(),
        ambiguity: 0.0,
        redetect: settings.get::<bool>("redetection")?.then(records::Redetect::default),
        association: None,
        is_corrected: false,
        fingerprint: None,
        shortcut: records::Shortcut { filter_period: 1, is_open: false, skipped: 0, resting: 0 },
    })
}

fn dcf(settings: &Settings, model: &Model, given: &Config) -> Result<records::Dcf> {
    let Model { anchor, target, filter, noise, background, .. } = model;
    let side =
        GRID_SIDES.into_iter().find(|side| side * side / 2 / LANES == filter.blocks_per_channel);
    let side = side.ok_or_else(|| damaged("its filter has the wrong size"))?;
    let (order, channels) = (bin_order(side), filter.blocks.len() / filter.blocks_per_channel);
    let lens = [anchor, target, filter].map(|spectrum| spectrum.blocks.len() * LANES);
    if lens
        .into_iter()
        .chain([noise.len(), background.len()])
        .any(|len| len != channels * side * side / 2)
    {
        return Err(damaged("its spectra differ in size"));
    }
    let bins = |spectrum: &Spectrum| order.save_bins(spectrum.blocks.iter().copied());
    let (is_paper, padding) =
        (settings.text("preset")? == "paper", settings.get::<f32>("padding")?);
    let square = padding * (model.first_size[0] * model.first_size[1]).sqrt();
    let padding_along = |length: f32| {
        if is_paper { padding } else { (square / length).max(padding.min(1.8)).min(10.0) }
    };
    let cell_size: usize = settings.get("cell_size")?;
    Ok(records::Dcf {
        features: settings.features(given)?,
        restoration: settings.restoration(given)?,
        selector: settings.selector(given)?,
        patch_side: cell_size.saturating_mul(side).min(1024),
        padding,
        shape: if is_paper { RegionShape::Target } else { RegionShape::Square },
        label_width: settings.get("label_width")?,
        learning_rate: settings.get("learning_rate")?,
        solve_after: 0.0,
        anchor_weight: model.anchor_weight,
        background_weight: settings.get("background_weight")?,
        background_source: if is_paper { BackgroundSource::Sampled } else { BackgroundSource::Cut },
        support_constraint: settings.get("support_constraint")?,
        cell_size,
        channels,
        grid_side: side,
        target_cells: model.first_size.map(|length| side as f32 / padding_along(length)),
        anchor: bins(anchor),
        target: bins(target),
        filter: bins(filter),
        noise: order.save_powers(noise),
        background: order.save_powers(background),
        mean_signal: model.mean_signal,
        samples: model.samples,
        staleness: 0.0,
    })
}

/// Bands of 16 rows, each column by column, with both axes in partly bit-reversed order.
fn bin_order(side: usize) -> Order {
    fn unscrambled(position: usize, len: usize) -> usize {
        if len == LANES {
            position
        } else {
            2 * unscrambled(position % (len / 2), len / 2) + position / (len / 2)
        }
    }
    Order::new(side, |bin| {
        let column = unscrambled(bin / LANES % side, side) as f32;
        let row = unscrambled(bin / (LANES * side) * LANES + bin % LANES, side / 2) as f32;
        (Vector2::new(column, 2.0 * row + 0.5) / side as f32).map(|cycles| cycles - cycles.round())
    })
}

impl Settings {
    fn text(&self, field: &str) -> Result<&str> {
        let entry = self.0.iter().find(|(name, _)| name == field);
        entry
            .map(|(_, value)| value.as_str())
            .ok_or_else(|| damaged(format!("it has no `{field}`")))
    }

    fn get<T: FromStr>(&self, field: &str) -> Result<T> {
        self.text(field)?.parse().map_err(|_| damaged(format!("its `{field}` cannot be read")))
    }

    fn features(&self, given: &Config) -> Result<Strategy<Vec<features::Recipe>>> {
        use features::Recipe;

        let (name, channels, cell_size) =
            (self.text("features")?, self.text("channels")?, self.get("cell_size")?);
        let (extractor, mut counts) = (given.features(), channels.split(" + "));
        let groups = Vec::from_iter(
            extractor.channel_groups().iter().map(|group| group.channels.to_string()),
        );
        let is_given = (extractor.name(), extractor.cell_size()) == (name, cell_size)
            && groups.join(" + ") == channels;
        let layer = |layer| match (layer, counts.next()?) {
            ("hog", "17") => Some(Recipe::Hog {}),
            ("hog", "9") => Some(Recipe::LightHog {}),
            ("color", "1") => counts.next().map(|_| Recipe::Color { cell_size }),
            ("intensity", "1") => Some(Recipe::Intensity { cell_size }),
            _ => None,
        };
        Ok(Strategy::new(
            name,
            if is_given { extractor.recipe() } else { name.split('+').map(layer).collect() },
        ))
    }

    fn restoration(&self, given: &Config) -> Result<Strategy<restoration::Recipe>> {
        use restoration::Recipe;

        let name = self.text("restoration")?;
        let recipe = match name {
            _ if name == given.restoration().name() => given.restoration().recipe(),
            "wiener" => Some(Recipe::Wiener { noise_weight: Some(5.0) }),
            "constrained-least-squares" => {
                Some(Recipe::ConstrainedLeastSquares { smoothness: Some(0.005) })
            }
            "ridge" => Some(Recipe::Ridge {}),
            _ => None,
        };
        Ok(Strategy::new(name, recipe))
    }

    fn selector(&self, given: &Config) -> Result<Strategy<background::Recipe>> {
        use background::Recipe;

        let name = self.text("selector")?;
        let recipe = match name {
            _ if name == given.selector().name() => given.selector().recipe(),
            "nearest-patch" => Some(Recipe::NearestPatch {}),
            "strongest-response" => Some(Recipe::StrongestResponse {}),
            "all-patches" => Some(Recipe::AllPatches {}),
            "no-background" => Some(Recipe::NoBackground {}),
            _ => None,
        };
        Ok(Strategy::new(name, recipe))
    }
}
