//! One Gauss–Newton step from a template to a close-up, in place of a search over sizes and angles.

use nalgebra::{SMatrix, SVector, Vector2};

use super::{CELLS, CloseUp, SIDE, padding};
use crate::sampling::Region;
use crate::simd::*;

/// The amounts of the five motions: right and down in cells, zoom and stretch as logarithms, and a
/// clockwise turn in radians.
type Motions = SVector<f32, MOTIONS>;
const MOTIONS: usize = 5;

/// The motions that are followed, beside the shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Freedom {
    pub size: bool,
    pub angle: bool,
}

/// The running mean of the aligned close-ups.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Template {
    pub values: Buffer,
}

/// How the target in a close-up has moved from where the template has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alignment {
    motions: Motions,
    /// The target's width over its height.
    aspect: f32,
}

impl Alignment {
    pub fn apply(&self, target: &Region) -> Region {
        let [right, down, zoom, stretch, turn] = self.motions.into();
        Region {
            center: target.point_at(Vector2::new(right, down) * (padding() / SIDE as f32)),
            // Errors in the angle would add up, and most things return to how they stood.
            angle: (target.angle + turn) * (1.0 - knob!("rback", 0.05)),
            ..target.scaled(Vector2::new(zoom + stretch, zoom - stretch).map(f32::exp))
        }
    }
}

impl Template {
    pub fn new(first: &CloseUp) -> Self {
        Self { values: first.values.clone() }
    }

    pub fn align(&self, close_up: &CloseUp, target: &Region, freedom: Freedom) -> Alignment {
        let aspect = target.size.x / target.size.y;
        let sums =
            vectorized!(simd => NormalEquations::gather(simd, &self.values, close_up, aspect));
        let firm = |free: bool, stiffness: f32| if free { stiffness } else { 1e18 };
        let stiffness = [
            knob!("kt", 5.0),
            knob!("kt", 5.0),
            firm(freedom.size, knob!("kz", 10.0)),
            firm(freedom.size, knob!("ka", 50.0)),
            firm(freedom.angle, knob!("kr", 10.0)),
        ];
        let limits = Motions::from([1.0, 1.0, knob!("zcap", 0.08), knob!("zcap", 0.08), 0.2]);
        let motions = sums.solve(stiffness.into()).unwrap_or_default();
        Alignment { motions: motions.sup(&-limits).inf(&limits), aspect }
    }

    /// Blends in a close-up, moved back by its alignment so that the template itself stays put.
    pub fn learn(&mut self, close_up: &CloseUp, alignment: &Alignment, rate: f32) {
        let (amounts, aspect) = (alignment.motions * knob!("unwarp", 1.5), alignment.aspect);
        vectorized!(simd => {
            for row in 1..SIDE - 1 {
                let mut motion = Complex::zero(simd);
                for (field, amount) in motion_fields(simd, row, aspect).into_iter().zip(&amounts) {
                    motion = field.scaled_plus(splat(simd, *amount), motion);
                }
                let channels = self.values.as_chunks_mut::<CELLS>().0.iter_mut();
                for (template, close_up) in channels.zip(close_up.values.as_chunks::<CELLS>().0) {
                    let (old, slope) = (load(simd, template, row * SIDE), slope(simd, close_up, row));
                    let moved = slope.re.mul_add(motion.re, slope.im.mul_add(motion.im, load(simd, close_up, row * SIDE)));
                    store((moved - old).mul_add(rate, old + DENORMAL_GUARD), template, row * SIDE);
                }
            }
        })
    }
}

/// Weighted sums over the cells and channels. J holds the template's change under each motion.
struct NormalEquations {
    /// JᵀJ, below the diagonal.
    curvature: SMatrix<f32, MOTIONS, MOTIONS>,
    /// Jᵀt and Jᵀz, for the template t and the close-up z.
    with_template: Motions,
    with_close_up: Motions,
    /// tᵀt, tᵀz and zᵀz.
    products: [f32; 3],
}

impl NormalEquations {
    #[inline(always)]
    fn gather<S: Simd>(simd: S, template: &[f32], close_up: &CloseUp, aspect: f32) -> Self {
        let zero = splat(simd, 0.0);
        let (mut curvature, mut products) = ([[zero; MOTIONS]; MOTIONS], [zero; 3]);
        let [mut with_template, mut with_close_up] = [[zero; MOTIONS]; 2];
        for row in 1..SIDE - 1 {
            // The motions are the same for all channels, so these sums come first.
            let [mut by_x, mut by_y, mut by_t, mut by_z] = [Complex::zero(simd); 4];
            let [mut tt, mut tz, mut zz] = [zero; 3];
            for (t, z) in
                template.as_chunks::<CELLS>().0.iter().zip(close_up.values.as_chunks::<CELLS>().0)
            {
                let (slope, t, z) =
                    (slope(simd, t, row), load(simd, t, row * SIDE), load(simd, z, row * SIDE));
                (by_x, by_y) =
                    (slope.scaled_plus(slope.re, by_x), slope.scaled_plus(slope.im, by_y));
                (by_t, by_z) = (slope.scaled_plus(t, by_t), slope.scaled_plus(z, by_z));
                (tt, tz, zz) = (t.mul_add(t, tt), t.mul_add(z, tz), z.mul_add(z, zz));
            }
            let weight = load(simd, close_up.focus.weights(), row * SIDE);
            let fields = motion_fields(simd, row, aspect);
            for motion in 0..MOTIONS {
                let field = fields[motion].scaled(weight);
                with_template[motion] += field.dot(by_t);
                with_close_up[motion] += field.dot(by_z);
                let bent = Complex { re: field.dot(by_x), im: field.dot(by_y) };
                for other in 0..=motion {
                    curvature[other][motion] += bent.dot(fields[other]);
                }
            }
            for (sum, product) in products.iter_mut().zip([tt, tz, zz]) {
                *sum = product.mul_add(weight, *sum);
            }
        }
        let mut columns = [[0.0; MOTIONS]; MOTIONS];
        for (column, sums) in columns.iter_mut().zip(curvature) {
            *column = totals(sums);
        }
        let (with_template, with_close_up) =
            (totals(with_template).into(), totals(with_close_up).into());
        Self { curvature: columns.into(), with_template, with_close_up, products: totals(products) }
    }

    /// The motions that best explain the close-up as a moved template of any contrast. The worse
    /// the fit, the more `stiffness` holds them back.
    fn solve(&self, stiffness: Motions) -> Option<Motions> {
        let [tt, tz, zz] = self.products;
        let contrast = Some(tz / tt).filter(|contrast| (0.05..20.0).contains(contrast))?;
        let misfit = (zz - contrast * tz).max(0.0) + 1e-3;
        let curvature = self.curvature * (contrast * contrast * knob!("damp", 1.6));
        let system = (curvature + SMatrix::from_diagonal(&(stiffness * misfit))).cholesky()?;
        let motions =
            system.solve(&((self.with_template * contrast - self.with_close_up) * contrast));
        motions.iter().all(|motion| motion.is_finite()).then_some(motions)
    }
}

/// How far right and down each motion takes the cells of a row.
#[inline(always)]
fn motion_fields<S: Simd>(simd: S, row: usize, aspect: f32) -> [Complex<Wide<S>>; MOTIONS] {
    let first = 0.5 - SIDE as f32 / 2.0;
    let (x, y) = (lane_indices(simd) + first, splat(simd, row as f32 + first));
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    [
        Complex { re: one, im: zero },
        Complex { re: zero, im: one },
        Complex { re: x, im: y },
        Complex { re: x, im: -y },
        Complex { re: y * (-1.0 / aspect), im: x * aspect },
    ]
}

/// Central differences. Those of the first and last columns are wrong, and carry no weight.
#[inline(always)]
fn slope<S: Simd>(simd: S, grid: &[f32; CELLS], row: usize) -> Complex<Wide<S>> {
    let at = row * SIDE;
    let re = load(simd, grid, at + 1) - load(simd, grid, at - 1);
    let im = load(simd, grid, at + SIDE) - load(simd, grid, at - SIDE);
    Complex { re, im }.scaled(splat(simd, 0.5))
}
