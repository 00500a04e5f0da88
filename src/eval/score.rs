//! OTB's success and precision curves.

use std::array;

use crate::BoundingBox;

const OVERLAP_STEPS: usize = 20;
const MAX_DISTANCE: usize = 50;
const HEADLINE_DISTANCE: usize = 20;

/// The share of frames that pass each threshold of overlap and of distance.
#[derive(Clone, Debug, PartialEq)]
pub struct Curves {
    /// The share with an IoU strictly above 0, 0.05, … 1.
    pub success: [f64; OVERLAP_STEPS + 1],
    /// The share whose centre is at most 0, 1, … 50 pixels from the true one.
    pub precision: [f64; MAX_DISTANCE + 1],
}

/// The three numbers by which [`Curves`] are quoted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figures {
    /// The mean of the success curve. A perfect tracker scores 20/21.
    pub auc: f64,
    /// The share of frames with an IoU above 0.5.
    pub success: f64,
    /// The share of frames whose centre is within 20 pixels.
    pub precision: f64,
}

impl Curves {
    /// Scores pairs of a true box and a tracker's box. With no pairs, every score is 0.
    pub fn of(pairs: impl IntoIterator<Item = (BoundingBox, BoundingBox)>) -> Self {
        let errors: Vec<_> = (pairs.into_iter())
            .map(|(truth, bbox)| (truth.iou(&bbox), (truth.center() - bbox.center()).norm()))
            .collect();
        let share = |count: usize| count as f64 / errors.len().max(1) as f64;
        Self {
            success: array::from_fn(|step| {
                let threshold = step as f32 / OVERLAP_STEPS as f32;
                share(errors.iter().filter(|(overlap, _)| *overlap > threshold).count())
            }),
            precision: array::from_fn(|pixels| {
                share(errors.iter().filter(|(_, distance)| *distance <= pixels as f32).count())
            }),
        }
    }

    /// The unweighted mean of several curves. With no curves, every score is 0.
    pub fn mean<'a>(curves: impl IntoIterator<Item = &'a Self>) -> Self {
        let curves: Vec<_> = curves.into_iter().collect();
        let count = curves.len().max(1) as f64;
        Self {
            success: array::from_fn(|i| curves.iter().map(|c| c.success[i]).sum::<f64>() / count),
            precision: array::from_fn(|i| {
                curves.iter().map(|c| c.precision[i]).sum::<f64>() / count
            }),
        }
    }

    /// The AUC, the success at 0.5 and the precision at 20 pixels.
    pub fn figures(&self) -> Figures {
        Figures {
            auc: self.success.iter().sum::<f64>() / self.success.len() as f64,
            success: self.success[OVERLAP_STEPS / 2],
            precision: self.precision[HEADLINE_DISTANCE],
        }
    }
}

impl Figures {
    /// The sample standard deviation of each figure, if there are two samples or more.
    pub(super) fn spread(samples: &[Self]) -> Option<Self> {
        let count = samples.len() as f64;
        let deviation = |figure: fn(&Self) -> f64| {
            let mean = samples.iter().map(figure).sum::<f64>() / count;
            let squares: f64 = samples.iter().map(|sample| (figure(sample) - mean).powi(2)).sum();
            (squares / (count - 1.0)).sqrt()
        };
        (samples.len() > 1).then(|| Self {
            auc: deviation(|sample| sample.auc),
            success: deviation(|sample| sample.success),
            precision: deviation(|sample| sample.precision),
        })
    }
}
