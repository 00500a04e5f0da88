use nalgebra::{SMatrix, SVector, Vector2};

use super::{CELLS, SIDE, padding};
use crate::sampling::Region;
use crate::simd::*;

/// The small change of pose that best lays a template over a close-up: one Gauss–Newton step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Alignment {
    /// In the target's own width and height.
    pub shift: Vector2<f32>,
    pub zoom: f32,
    pub stretch: f32,
    pub turn: f32,
    pub fit: f32,
}

const PARAMETERS: usize = 5;

impl Alignment {
    pub fn measure(template: &[f32], close_up: &[f32], focus: &[f32], target: &Region) -> Self {
        let aspect = target.size.x / target.size.y;
        let robust = knob!("robust", 0.0);
        let (mut normal, mut with_sample, mut with_template) = (
            SMatrix::<f32, PARAMETERS, PARAMETERS>::zeros(),
            SVector::<f32, PARAMETERS>::zeros(),
            SVector::<f32, PARAMETERS>::zeros(),
        );
        let [tt, tz, zz] = vectorized!(simd => {
            let zero = splat(simd, 0.0);
            let (mut n, mut bz, mut bt, mut e) = ([[zero; PARAMETERS]; PARAMETERS], [zero; PARAMETERS], [zero; PARAMETERS], [zero; 3]);
            let x = lane_indices(simd) + (0.5 - SIDE as f32 / 2.0);
            for row in 1..SIDE - 1 {
                let [mut xx, mut xy, mut yy, mut xz, mut yz, mut xt, mut yt, mut tt, mut tz, mut zz] = [zero; 10];
                for (template, close_up) in template.as_chunks::<CELLS>().0.iter().zip(close_up.as_chunks::<CELLS>().0) {
                    let at = row * SIDE;
                    let (t, z) = (load(simd, template, at), load(simd, close_up, at));
                    let gx = load(simd, template, at + 1) - load(simd, template, at - 1);
                    let gy = load(simd, template, at + SIDE) - load(simd, template, at - SIDE);
                    xx = gx.mul_add(gx, xx); xy = gx.mul_add(gy, xy); yy = gy.mul_add(gy, yy);
                    xz = gx.mul_add(z, xz); yz = gy.mul_add(z, yz); xt = gx.mul_add(t, xt); yt = gy.mul_add(t, yt);
                    tt = t.mul_add(t, tt); tz = t.mul_add(z, tz); zz = z.mul_add(z, zz);
                }
                let mut w = load(simd, focus, row * SIDE) * (7.5 - x.abs()).min(1.0);
                if robust > 0.0 {
                    let c = (tz / (tt * zz + 1e-6).sqrt()).max(0.0);
                    w *= if robust > 1.5 { c * c } else { c };
                }
                let y = splat(simd, row as f32 + 0.5 - SIDE as f32 / 2.0);
                let one = splat(simd, 1.0);
                let motions = [(one, zero), (zero, one), (x, y), (x, -y), (y * (-1.0 / aspect), x * aspect)];
                for i in 0..PARAMETERS {
                    let (a, b) = (motions[i].0 * w, motions[i].1 * w);
                    bz[i] += a * xz + b * yz;
                    bt[i] += a * xt + b * yt;
                    let (p, q) = (a * xx + b * xy, a * xy + b * yy);
                    for j in 0..=i {
                        n[i][j] += p * motions[j].0 + q * motions[j].1;
                    }
                }
                e[0] += w * tt; e[1] += w * tz; e[2] += w * zz;
            }
            for i in 0..PARAMETERS {
                with_sample[i] = bz[i].reduce_sum() / 2.0;
                with_template[i] = bt[i].reduce_sum() / 2.0;
                for j in 0..=i {
                    normal[(i, j)] = n[i][j].reduce_sum() / 4.0;
                    normal[(j, i)] = normal[(i, j)];
                }
            }
            totals(e)
        });
        let gain = tz / (tt + 1e-6);
        let residual = (zz - gain * tz).max(0.0);
        if gain < 0.05 {
            return Self::default();
        }
        let stiffness = SVector::from([
            knob!("kt", 0.01),
            knob!("kt", 0.01),
            knob!("kz", 10.0),
            knob!("ka", 100.0),
            knob!("kr", 100.0),
        ]);
        let system = normal * (gain * gain * knob!("damp", 1.5))
            + SMatrix::from_diagonal(&(stiffness * (residual + 1e-3)));
        let Some(system) = system.cholesky() else { return Self::default() };
        let step = system.solve(&((with_template * gain - with_sample) * gain));
        let cap = knob!("zcap", 0.08);
        Self {
            shift: step.xy().cap_magnitude(1.0) * (padding() / SIDE as f32),
            zoom: step[2].clamp(-cap, cap),
            stretch: step[3].clamp(-cap, cap),
            turn: step[4].clamp(-0.2, 0.2),
            fit: tz / (tt * zz + 1e-9).sqrt(),
        }
    }
}
