//! One Lucas–Kanade step from a template to a target patch, in place of a search over sizes and angles.

use nalgebra::{SMatrix, SVector, Vector2};

use super::Params;
use crate::RotatedBox;
use crate::features::TargetPatch;
use crate::simd::*;

const SIDE: usize = TargetPatch::SIDE;
const CELLS: usize = TargetPatch::CELLS;

/// The amounts of the five motions: right and down in cells, scale and aspect as logarithms, and a
/// clockwise rotation in radians.
type Motions = SVector<f32, MOTIONS>;
pub(super) const MOTIONS: usize = 5;

/// The true slope of a feature over what central differences between cells show of it.
const SHARPNESS: f32 = 1.6;

/// How the target in a target patch has moved from where the template has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alignment {
    motions: Motions,
    /// The target's width over its height.
    aspect: f32,
    /// The share of the patch's power that the running template does not explain.
    pub misfit: f32,
    /// The patch's normalised correlation with the initial template.
    pub initial_similarity: f32,
}

impl Alignment {
    /// With only this `share` of the changes in size and angle.
    pub fn apply(&self, target: &RotatedBox, share: f32) -> RotatedBox {
        let [right, down, scale, aspect, rotation] = self.motions.into();
        RotatedBox {
            center: target
                .point_at(Vector2::new(right, down) * (TargetPatch::PADDING / SIDE as f32)),
            angle: target.angle + share * rotation,
            ..target.scaled((share * Vector2::new(scale + aspect, scale - aspect)).map(f32::exp))
        }
    }

    /// The greater of the changes in scale and aspect.
    pub fn resizing(&self) -> f32 {
        self.motions.fixed_rows::<2>(2).amax()
    }

    /// What to multiply the [`slope`] of a row by, to undo the motions.
    #[inline(always)]
    pub(super) fn flow<S: Simd>(&self, simd: S, row: usize) -> Complex<Wide<S>> {
        let mut flow = Complex::zero(simd);
        for (field, amount) in
            motion_fields(simd, row, self.aspect).into_iter().zip(self.motions.as_slice())
        {
            flow = field.scaled_plus(splat(simd, amount * SHARPNESS), flow);
        }
        flow
    }
}

/// Weighted sums over the cells and channels. J holds the template's change under each motion.
pub(super) struct NormalEquations {
    /// JᵀJ, from the diagonal down.
    curvature: SMatrix<f32, MOTIONS, MOTIONS>,
    /// Jᵀt and Jᵀz, for the template t and the target patch z.
    with_template: Motions,
    with_patch: Motions,
    /// tᵀt, tᵀz and zᵀz.
    products: [f32; 3],
    aspect: f32,
}

impl NormalEquations {
    #[inline(always)]
    pub fn gather<S: Simd>(
        simd: S,
        template: &[f32],
        patch: &[f32],
        weights: &[f32],
        aspect: f32,
    ) -> Self {
        let zero = splat(simd, 0.0);
        let (mut curvature, mut products) = ([[zero; MOTIONS]; MOTIONS], [zero; 3]);
        let [mut with_template, mut with_patch] = [[zero; MOTIONS]; 2];
        for row in 1..SIDE - 1 {
            // The motions are the same for all channels, so these sums come first.
            let [mut by_x, mut by_y, mut by_t, mut by_z] = [Complex::zero(simd); 4];
            let [mut tt, mut tz, mut zz] = [zero; 3];
            for (t, z) in template.as_chunks::<CELLS>().0.iter().zip(patch.as_chunks::<CELLS>().0) {
                let (slope, t, z) =
                    (slope(simd, t, row), load(simd, t, row * SIDE), load(simd, z, row * SIDE));
                (by_x, by_y) =
                    (slope.scaled_plus(slope.re, by_x), slope.scaled_plus(slope.im, by_y));
                (by_t, by_z) = (slope.scaled_plus(t, by_t), slope.scaled_plus(z, by_z));
                (tt, tz, zz) = (t.mul_add(t, tt), t.mul_add(z, tz), z.mul_add(z, zz));
            }
            let weight = load(simd, weights, row * SIDE);
            let fields = motion_fields(simd, row, aspect);
            for motion in 0..MOTIONS {
                let field = fields[motion].scaled(weight);
                with_template[motion] += field.dot(by_t);
                with_patch[motion] += field.dot(by_z);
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
        let (with_template, with_patch) = (totals(with_template).into(), totals(with_patch).into());
        Self {
            curvature: columns.into(),
            with_template,
            with_patch,
            products: totals(products),
            aspect,
        }
    }

    /// The motions that best explain the patch as a moved template of any contrast, and as a moved
    /// `initial` template. The worse a fit, the less it counts against the damping.
    pub fn solve(&self, initial: &Self, params: &Params) -> Alignment {
        let (system, rhs, misfit) = self.weighed(params);
        let (initial_system, initial_rhs, initial_misfit) = initial.weighed(params);
        let weight = params.initial_weight * (1.0 - initial_misfit).powi(2);
        let (system, rhs) = (system + initial_system * weight, rhs + initial_rhs * weight);
        let is_free = [true, true, params.follows_size, params.follows_size, params.follows_angle];
        let free = Motions::from(is_free.map(f32::from));
        let system = system.component_mul(&(free * free.transpose()))
            + SMatrix::from_diagonal(&params.damping.into());
        let motions = system.cholesky().map(|system| system.solve(&rhs.component_mul(&free)));
        let (motions, limits) =
            (motions.filter(|motions| motions.sum().is_finite()), Motions::from(params.limits));
        Alignment {
            motions: motions.unwrap_or_default().sup(&-limits).inf(&limits),
            aspect: self.aspect,
            misfit,
            initial_similarity: (1.0 - initial_misfit).max(0.0).sqrt(),
        }
    }

    /// Both sides of the equations over the power that they leave unexplained, and its share of all.
    fn weighed(&self, params: &Params) -> (SMatrix<f32, MOTIONS, MOTIONS>, Motions, f32) {
        let [tt, tz, zz] = self.products;
        let contrast = tz / tt;
        if !(params.contrast_limit.recip()..params.contrast_limit).contains(&contrast) {
            return (SMatrix::zeros(), Motions::zeros(), 1.0);
        }
        let unexplained = (zz - contrast * tz).max(0.0);
        let weight = contrast / (unexplained + params.least_misfit);
        let rhs = (self.with_template * contrast - self.with_patch) * weight;
        (self.curvature * (weight * contrast * SHARPNESS), rhs, unexplained / zz)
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
pub(super) fn slope<S: Simd>(simd: S, grid: &[f32; CELLS], row: usize) -> Complex<Wide<S>> {
    let at = row * SIDE;
    let re = load(simd, grid, at + 1) - load(simd, grid, at - 1);
    let im = load(simd, grid, at + SIDE) - load(simd, grid, at - SIDE);
    Complex { re, im }.scaled(splat(simd, 0.5))
}
