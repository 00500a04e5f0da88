use super::{ChannelGroup, FeatureExtractor, Patch};
use crate::simd::*;

/// Histograms of oriented gradients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hog {
    pub(crate) cell: usize,
    pub(crate) ori: usize,
    pub(crate) mode: usize,
}

impl Default for Hog {
    fn default() -> Self {
        Self {
            cell: knob!("cell", 4.0) as usize,
            ori: knob!("ori", 6.0) as usize,
            mode: knob!("hmode", 0.0) as usize,
        }
    }
}

impl Hog {
    pub(crate) fn count(&self) -> usize {
        match self.mode {
            0 => 3 * self.ori + 1,
            1 => 2 * self.ori + 1,
            2 => 2 * self.ori + 1,
            _ => self.ori + 1,
        }
    }
}

impl FeatureExtractor for Hog {
    fn name(&self) -> &str {
        "hog"
    }

    fn cell_size(&self) -> usize {
        self.cell
    }

    fn channel_groups(&self) -> Vec<ChannelGroup> {
        vec![
            ChannelGroup::new(self.count())
                .with_centered(knob!("hcent", 0.0) > 0.0)
                .with_noise_floor(knob!("hfloor", 0.001)),
        ]
    }

    fn scratch_len(&self, side: usize) -> usize {
        let n = side / self.cell;
        2 * self.ori * (2 * side + n * n) + 4 * LANES + 2 * (n * n + 2 * (n + LANES)) + 2 * LANES
    }

    fn extract(&self, patch: &Patch, channels: &mut [f32], scratch: &mut [f32]) {
        let side = patch.side();
        let n = side / self.cell;
        let (hist, rest) = scratch.split_at_mut(2 * self.ori * n * n);
        let (rows, rest) = rest.split_at_mut(4 * self.ori * side + 4 * LANES);
        match self.cell {
            2 => self.vote::<2>(patch, hist, rows),
            _ => self.vote::<4>(patch, hist, rows),
        }
        self.normalize(n, hist, rest, channels);
    }
}

#[inline(always)]
fn gradient<S: Simd>(
    simd: S,
    planes: [&[f32]; 3],
    at: usize,
    side: usize,
    grey: bool,
) -> (Wide<S>, Wide<S>) {
    let mut best = (splat(simd, 0.0), splat(simd, 0.0));
    let mut power = splat(simd, 0.0);
    for (i, plane) in planes.into_iter().enumerate() {
        let gx = load(simd, plane, at + 1) - load(simd, plane, at - 1);
        let gy = load(simd, plane, at + side) - load(simd, plane, at - side);
        if grey {
            let w = [0.299, 0.587, 0.114][i];
            best = (gx.mul_add(w, best.0), gy.mul_add(w, best.1));
            continue;
        }
        let p = gx.mul_add(gx, gy * gy);
        let m = p.simd_gt(power);
        best = (m.select(gx, best.0), m.select(gy, best.1));
        power = p.max(power);
    }
    best
}

impl Hog {
    fn vote<const C: usize>(&self, patch: &Patch, hist: &mut [f32], rows: &mut [f32]) {
        let side = patch.side();
        let n = side / C;
        let ori = self.ori;
        let grey = knob!("hgrey", 0.0) > 0.0;
        let planes = patch.planes();
        let mut dirs = [(0f32, 0f32); 12];
        for k in 0..ori + 2 {
            dirs[k] = ((k as f32 - 1.0) * std::f32::consts::PI / ori as f32).sin_cos();
        }
        let (done, carry) = rows.split_at_mut(2 * ori * side + 2 * LANES);
        carry.fill(0.0);
        done[..LANES].fill(0.0);
        done[LANES + 2 * ori * side..].fill(0.0);
        vectorized!(simd => {
            let zero = splat(simd, 0.0);
            for band in 0..=n {
                for x in (0..side).step_by(LANES) {
                    let col = lane_indices(simd) + x as f32;
                    let inside = col.min((side - 1) as f32 - col).min(1.0);
                    let mut g = [(zero, zero); C];
                    for r in 0..C {
                        let y = (band * C + r).wrapping_sub(C / 2);
                        if y >= 1 && y < side - 1 {
                            let (gx, gy) = gradient(simd, planes, y * side + x, side, grey);
                            g[r] = (gx * inside, gy * inside);
                        }
                    }
                    let mut prev = [zero; C];
                    let mut cur = [zero; C];
                    for r in 0..C {
                        prev[r] = g[r].1.mul_sub(dirs[0].1, g[r].0 * dirs[0].0);
                        cur[r] = g[r].1;
                    }
                    for k in 0..ori {
                        let (a, b) = (k * side + x, (k + ori) * side + x);
                        let (mut up, mut un) = (load(simd, carry, a), load(simd, carry, b));
                        let (mut lp, mut ln) = (zero, zero);
                        let (s, c) = dirs[k + 2];
                        for r in 0..C {
                            let next = g[r].1.mul_sub(c, g[r].0 * s);
                            let q = -next;
                            let pos = prev[r].min(q).max(zero);
                            let neg = prev[r].max(q).min(zero);
                            let w = (r as f32 + 0.5) / C as f32;
                            up = pos.mul_add(1.0 - w, up);
                            un = neg.mul_add(w - 1.0, un);
                            lp = pos.mul_add(w, lp);
                            ln = neg.mul_add(-w, ln);
                            prev[r] = cur[r];
                            cur[r] = next;
                        }
                        store(up, done, LANES + a);
                        store(un, done, LANES + b);
                        store(lp, carry, a);
                        store(ln, carry, b);
                    }
                }
                if band == 0 { continue; }
                let total = 2 * ori * side;
                if C == 4 {
                    for i in (0..total / 2).step_by(LANES) {
                        store(pair_sums(load(simd, done, LANES + 2 * i), load(simd, done, 2 * LANES + 2 * i)), done, LANES + i);
                    }
                    done[LANES + total / 2] = 0.0;
                }
                for k in 0..2 * ori {
                    for x in (0..n).step_by(LANES) {
                        let at = LANES + 2 * (k * n + x);
                        let (a, b) = load(simd, done, at - 1).deinterleave(load(simd, done, at + LANES - 1));
                        let (c, d) = load(simd, done, at + 1).deinterleave(load(simd, done, at + LANES + 1));
                        store((b + c).mul_add(3.0, a + d) * (0.25 / (C * C) as f32), hist, (k * n + band - 1) * n + x);
                    }
                }
            }
        })
    }

    fn normalize(&self, n: usize, hist: &[f32], scratch: &mut [f32], out: &mut [f32]) {
        let (ori, cells, pad) = (self.ori, n * n, n + LANES);
        let (energy, norm) = scratch.split_at_mut(cells + 2 * pad);
        let eps = knob!("heps", 0.001).powi(2);
        let clip = knob!("hclip", 0.2);
        let (ws, wu, wt) =
            (knob!("hws", 1.0), knob!("hwu", 1.0), knob!("hwt", 1.0) / (2.0 * ori as f32).sqrt());
        let single = knob!("hsingle", 0.0) > 0.0;
        energy[..pad].fill(0.0);
        energy[pad + cells..].fill(0.0);
        vectorized!(simd => {
            let zero = splat(simd, 0.0);
            for i in (0..cells).step_by(LANES) {
                let mut e = zero;
                for k in 0..ori {
                    let u = load(simd, hist, k * cells + i) + load(simd, hist, (k + ori) * cells + i);
                    e = u.mul_add(u, e);
                }
                store(e, energy, pad + i);
            }
            // norm[i]: block whose bottom-right cell is i
            for i in (0..cells + pad).step_by(LANES) {
                let at = pad + i;
                let e = load(simd, energy, at) + load(simd, energy, at - 1) + load(simd, energy, at - n) + load(simd, energy, at - n - 1);
                store(if single { e + eps } else { 1.0 / (e + eps).sqrt() }, norm, i);
            }
            for i in (0..cells).step_by(LANES) {
                let mut f = [load(simd, norm, i), load(simd, norm, i + 1), load(simd, norm, i + n), load(simd, norm, i + n + 1)];
                if single { f = [2.0 / (f[0] + f[1] + f[2] + f[3]).sqrt(); 4]; }
                let mut tex = zero;
                for k in 0..ori {
                    let (p, q) = (load(simd, hist, k * cells + i), load(simd, hist, (k + ori) * cells + i));
                    let (mut sp, mut sq, mut su) = (zero, zero, zero);
                    for f in f {
                        sp += (p * f).min(clip);
                        sq += (q * f).min(clip);
                        su += ((p + q) * f).min(clip);
                    }
                    tex += sp + sq;
                    match self.mode {
                        0 => { store(sp * ws, out, (1 + k) * cells + i); store(sq * ws, out, (1 + ori + k) * cells + i); store(su * wu, out, (1 + 2 * ori + k) * cells + i); }
                        1 => { store(sp, out, (1 + k) * cells + i); store(sq, out, (1 + ori + k) * cells + i); }
                        2 => { store(su * wu, out, (1 + k) * cells + i); store((sp - sq) * (0.6 * ws), out, (1 + ori + k) * cells + i); }
                        _ => { store(su * wu, out, (1 + k) * cells + i); }
                    }
                }
                store(tex * wt, out, i);
            }
        })
    }
}
