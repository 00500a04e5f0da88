use nalgebra::{Matrix2, Vector2};

use crate::BoundingBox;
use crate::fft::{Fft, Spectrum};
use crate::simd::*;

const NEWTON_STEPS: usize = 3;
/// In cells. Farther away, the curvature that a Newton step relies on no longer holds.
const LONGEST_STEP: f32 = 0.35;
/// In cells. What is left after a shorter step is far under a hundredth of a pixel.
const SHORTEST_STEP: f32 = 0.03;

/// How well the filter matches a patch at every offset from the patch's middle.
///
/// Offsets and boxes here are in cells.
#[derive(Clone)]
pub(crate) struct Response {
    spectrum: Spectrum,
    /// Where the response is evaluated in search of its peak: at the cells, and maybe between them.
    lattices: [Lattice; 2],
    shifted: Spectrum,
}

#[derive(Clone)]
struct Lattice {
    /// The index at which the offset is zero, on both axes.
    origin: f32,
    values: Buffer,
}

/// The top of a response.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Peak {
    pub offset: Vector2<f32>,
    pub height: f32,
}

/// A Gaussian, whose `width` is its σ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bump {
    pub offset: Vector2<f32>,
    pub height: f32,
    pub width: f32,
}

impl Bump {
    pub fn at(&self, offset: Vector2<f32>) -> f32 {
        self.height * (-((offset - self.offset) / self.width).norm_squared() / 2.0).exp()
    }
}

impl Response {
    pub fn new(fft: &Fft) -> Self {
        let (side, spectrum) = (fft.side(), Spectrum::zeros(fft, 1));
        let lattice = |phase: f32| Lattice {
            origin: side as f32 / 2.0 - phase,
            values: Buffer::zeros(side * side),
        };
        Self { shifted: spectrum.clone(), spectrum, lattices: [0.0, 0.5].map(lattice) }
    }

    /// What the last [`peak`](Self::peak) searched, with offset zero at index `side / 2` of each
    /// axis.
    pub fn values(&self) -> &[f32] {
        &self.lattices[0].values
    }

    pub fn correlate(&mut self, filter: &Spectrum, patch: &Spectrum) {
        self.spectrum.clear();
        let sums = self.spectrum.blocks_mut();
        vectorized!(simd => {
            for (filter, patch) in filter.channels().zip(patch.channels()) {
                for ((sum, filter), patch) in sums.iter_mut().zip(filter).zip(patch) {
                    sum.store(filter.load(simd).conj_times_plus(patch.load(simd), sum.load(simd)));
                }
            }
        })
    }

    /// Adds another cue's response, given as a spectrum.
    pub fn add(&mut self, cue: &Spectrum, weight: f32) {
        self.spectrum.add(cue, weight);
    }

    /// One outside the grid would wrap around into it, and is left out.
    pub fn add_bump(&mut self, fft: &mut Fft, Bump { offset, height, width }: Bump) {
        if offset.amax() < fft.side() as f32 / 2.0 {
            self.shifted.set_gaussian(fft, width);
            self.shifted.shift(fft, offset);
            self.spectrum.add(&self.shifted, height);
        }
    }

    /// The highest point. A sharp one is sought between the cells too.
    pub fn peak(&mut self, fft: &mut Fft, is_sharp: bool) -> Peak {
        let peak = self.rough_peak(fft, is_sharp);
        self.climb(fft, peak)
    }

    /// The same, at the nearest point of the lattices.
    pub fn rough_peak(&mut self, fft: &mut Fft, is_sharp: bool) -> Peak {
        let side = fft.side();
        // A flat response has no better place than the middle.
        let mut peak = Peak { offset: Vector2::zeros(), height: f32::EPSILON };
        for Lattice { origin, values } in &mut self.lattices[..1 + usize::from(is_sharp)] {
            self.shifted.blocks_mut().copy_from_slice(self.spectrum.blocks());
            self.shifted.shift(fft, Vector2::repeat(*origin));
            fft.inverse(self.shifted.blocks_mut(), values);
            let (index, height) = highest(values);
            if height > peak.height {
                let cell = Vector2::new(index % side, index / side).cast::<f32>();
                peak = Peak { offset: cell.add_scalar(-*origin), height };
            }
        }
        peak
    }

    /// The highest of the [`values`](Self::values) outside `area`.
    pub fn rival(&mut self, area: BoundingBox) -> Peak {
        let [Lattice { origin, values }, Lattice { values: others, .. }] = &mut self.lattices;
        let side = values.len().isqrt();
        others.copy_from_slice(values);
        rows_within(area, *origin, side).for_each(|row| others[row].fill(0.0));
        let (index, height) = highest(others);
        Peak {
            offset: Vector2::new(index % side, index / side).cast().add_scalar(-*origin),
            height,
        }
    }

    /// The highest of the [`values`](Self::values) within `area`.
    pub fn highest_within(&self, area: BoundingBox) -> f32 {
        let Lattice { origin, values } = &self.lattices[0];
        let values = rows_within(area, *origin, values.len().isqrt()).flat_map(|row| &values[row]);
        values.fold(0.0, |best, &value| if value > best { value } else { best })
    }

    /// Newton's method on the Fourier series, which has none of a fitted parabola's bias.
    fn climb(&self, fft: &mut Fft, mut peak: Peak) -> Peak {
        for _ in 0..NEWTON_STEPS {
            let (height, slope, curvature) = self.spectrum.derivatives(fft, peak.offset);
            peak.height = height;
            let Some(bowl) = (f32::EPSILON * Matrix2::identity() - curvature).cholesky() else {
                break;
            };
            let step = bowl.solve(&slope).cap_magnitude(LONGEST_STEP);
            peak = Peak { offset: peak.offset + step, height: height + slope.dot(&step) / 2.0 };
            if step.norm() < SHORTEST_STEP {
                break;
            }
        }
        peak
    }
}

/// The indices that `area` covers in each row of a lattice.
fn rows_within(
    area: BoundingBox,
    origin: f32,
    side: usize,
) -> impl Iterator<Item = std::ops::Range<usize>> {
    let index = |offset: f32| ((offset + origin).ceil() as usize).min(side);
    let (start, end) = (area.top_left().map(index), area.bottom_right().map(index));
    (start.y..end.y).map(move |row| row * side + start.x..row * side + end.x)
}
