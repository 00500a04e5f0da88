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
}

impl Alignment {
    pub fn apply(&self, target: &RotatedBox, params: &Params) -> RotatedBox {
        let [right, down, scale, aspect, rotation] = self.motions.into();
        let angle = target.angle + rotation;
        RotatedBox {
            center: target
                .point_at(Vector2::new(right, down) * (TargetPatch::PADDING / SIDE as f32)),
            angle: angle
                - (angle * params.upright_rate).clamp(-params.upright_limit, params.upright_limit),
            ..target.scaled(Vector2::new(scale + aspect, scale - aspect).map(f32::exp))
        }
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
    with_close_up: Motions,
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
        let [mut with_template, mut with_close_up] = [[zero; MOTIONS]; 2];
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
        Self {
            curvature: columns.into(),
            with_template,
            with_close_up,
            products: totals(products),
            aspect,
        }
    }

    /// No motion at all, if the target patch is nothing like the template.
    pub fn solve(&self, params: &Params, confidence: f32) -> Alignment {
        let is_free = [true, true, params.follows_size, params.follows_size, params.follows_angle];
        let doubt = (params.sure / confidence).max(1.0).powi(2);
        let damping = Motions::from(params.damping)
            .component_mul(&Motions::from([1.0, 1.0, doubt, doubt, doubt]));
        let free = Motions::from(is_free.map(f32::from));
        let (motions, limits) = (
            self.best_motions(params, damping, free).unwrap_or_default(),
            Motions::from(params.limits),
        );
        Alignment { motions: motions.sup(&-limits).inf(&limits), aspect: self.aspect }
    }

    /// The `free` motions that best explain the target patch as a moved template of any contrast. The
    /// worse the fit, the more `damping` holds them back.
    fn best_motions(&self, params: &Params, damping: Motions, free: Motions) -> Option<Motions> {
        let [tt, tz, zz] = self.products;
        let contrast = Some(tz / tt).filter(|contrast| {
            (params.contrast_limit.recip()..params.contrast_limit).contains(contrast)
        })?;
        let misfit = (zz - contrast * tz).max(0.0) + params.least_misfit;
        let curvature = self.curvature.component_mul(&(free * free.transpose()));
        let system = curvature * (contrast * contrast * SHARPNESS)
            + SMatrix::from_diagonal(&(damping * misfit));
        let rhs =
            (self.with_template * contrast - self.with_close_up).component_mul(&free) * contrast;
        Some(system.cholesky()?.solve(&rhs)).filter(|motions| motions.sum().is_finite())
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
