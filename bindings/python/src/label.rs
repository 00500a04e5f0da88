//! Labelling. `rcacf/_label.py` gives it its Python types.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use rcacf::label::{Keyframe, Labeller, Origin, Target, Track};

use crate::image::Color;
use crate::{refusal, settings};

/// A frame, a box, and whether no box means hidden.
type Given = (usize, Option<[f64; 4]>, bool);
type Row = (usize, [f64; 4], f32, String, f32, (f32, f32), &'static str);
type Review = (usize, usize, usize, f32);

#[pyfunction]
pub fn label(
    images: &Bound<PyAny>,
    targets: Vec<(String, Vec<Given>)>,
    preset: &str,
    color: &str,
    settings: &Bound<PyDict>,
) -> PyResult<Vec<(Vec<Row>, Vec<Review>)>> {
    let (py, color) = (images.py(), Color::named(color)?);
    let config = settings::config(py, preset, Some(settings))?;
    let mut labeller = Labeller::new(&config, 0..images.len()?);
    labeller.set_targets(targets.into_iter().map(target).collect()).map_err(refusal)?;
    while let Some(index) = labeller.next_frame() {
        py.check_signals()?;
        color.lend(&images.get_item(index)?, |frame| Ok(labeller.feed(frame)))?.map_err(refusal)?;
    }
    Ok(labeller.tracks().into_iter().map(tuples).collect())
}

fn target((name, keyframes): (String, Vec<Given>)) -> Target {
    let keyframe = |(frame, bbox, is_hidden): Given| {
        let without_box = if is_hidden { Keyframe::Hidden } else { Keyframe::End };
        (frame, bbox.map_or(without_box, Keyframe::Box))
    };
    Target::new(name, keyframes.into_iter().map(keyframe))
}

fn tuples(track: Track) -> (Vec<Row>, Vec<Review>) {
    let rows = track.rows.iter().map(|row| {
        let origin = match row.origin {
            Origin::Keyframe => "keyframe",
            Origin::Tracked => "tracked",
            Origin::Interpolated => "interpolated",
            Origin::Hidden => "hidden",
        };
        let (status, velocity) = (row.status.to_string(), (row.velocity.x, row.velocity.y));
        (row.frame, row.bbox, row.confidence, status, row.angle, velocity, origin)
    });
    let reviews = track.reviews.iter().map(|review| {
        (*review.frames.start(), *review.frames.end(), review.best_frame, review.doubt)
    });
    (rows.collect(), reviews.collect())
}
