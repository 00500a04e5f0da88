mod config;

pub use config::Config;
use nalgebra::{Point2, Vector2};

use crate::appearance::{Alignment, Appearance, CloseUp, ncc};
use crate::background::Candidate;
use crate::color_model::{ColorCue, ColorModel};
use crate::features::FeatureMap;
use crate::filter::{Response, Solver, Statistics};
use crate::fourier::{Fourier, Spectrum, Taper};
use crate::sampling::Region;
use crate::simd::*;
use crate::{BoundingBox, Estimate, Frame, Result, Status};

/// r
pub struct ResponseMap<'a> {
    side: usize,
    values: &'a [f32],
    window: BoundingBox,
}
#[allow(missing_docs)]
impl ResponseMap<'_> {
    pub fn side(&self) -> usize {
        self.side
    }
    pub fn values(&self) -> &[f32] {
        self.values
    }
    pub fn window(&self) -> BoundingBox {
        self.window
    }
}

/// t
#[derive(Clone)]
pub struct Tracker {
    config: Config,
    target: Region,
    target_cells: Vector2<f32>,
    statistics: Statistics,
    filter: Spectrum,
    background: Buffer,
    colors: ColorModel,
    appearance: Appearance,
    mean_peak: f32,
    mean_like: f32,
    lost: u32,
    frames: u32,
    tile: u32,
    velocity: Vector2<f32>,
    estimate: Estimate,
    fourier: Fourier,
    features: FeatureMap,
    taper: Taper,
    flat: Taper,
    tapers: [Taper; 4],
    patch: Spectrum,
    other: Spectrum,
    next_filter: Spectrum,
    next_background: Buffer,
    solver: Solver,
    response: Response,
    joint: Response,
    cue: ColorCue,
    close_up: CloseUp,
    selected: Vec<BoundingBox>,
    /// d
    pub debug: [f32; 12],
}

const DIRECTIONS: [Vector2<f32>; 4] = [
    Vector2::new(0.0, -1.0),
    Vector2::new(0.0, 1.0),
    Vector2::new(-1.0, 0.0),
    Vector2::new(1.0, 0.0),
];

#[allow(missing_docs)]
impl Tracker {
    pub fn init(frame: &Frame, bbox: BoundingBox, config: &Config) -> Result<Self> {
        frame.check_box(bbox)?;
        let target = Region::upright(bbox);
        let side = config.patch_side / config.features.cell_size();
        let s = bbox.area().sqrt();
        let shape = if config.paper { 1.0 } else { knob!("shape", 0.0) };
        let extent = bbox.size().map(|side| {
            (config.padding * s * (side / s).powf(shape))
                .max(knob!("minpad", 1.8) * side)
                .max(knob!("minwin", 32.0))
        });
        let target_cells = bbox.size().component_div(&extent) * side as f32;
        let mut fourier = Fourier::new(side);
        let mut features = FeatureMap::new(config.features.clone(), side)?;
        let half = side as f32 / 2.0;
        let tukey = |flat: f32| {
            Taper::new(side, |at| {
                at.map(|at| Taper::bell((at.abs() - flat * half).max(0.0), half * (1.0 - flat)))
                    .product()
            })
        };
        let taper = tukey(knob!("tflat", 0.0));
        let mut solver = Solver::new(&fourier, config.label_width * target_cells.product().sqrt());
        if !config.paper {
            let mut couplings = vec![knob!("rho1", 0.027), knob!("rho2", 0.27)];
            if knob!("rho3", 0.0) > 0.0 {
                couplings.push(knob!("rho3", 0.0));
            }
            let m = target_cells * knob!("mask", 1.0);
            let soft = knob!("msoft", 0.0);
            solver = solver.confined_to(
                Taper::new(side, |at| {
                    Taper::coverage(at, m)
                        * (-soft * at.component_div(&m).norm_squared() * 4.0).exp()
                }),
                couplings,
            );
        }
        features.describe(frame, &Region { size: extent, ..target })?;
        let mut patch = Spectrum::zeros(&fourier, features.channel_count());
        features.transform(&mut fourier, &taper, &mut patch);
        let mut cue = ColorCue::new(&fourier, config.features.cell_size(), target_cells);
        let mut colors = ColorModel::empty();
        cue.read(features.patch());
        cue.teach(&mut colors, Vector2::zeros(), 1.0);
        let mut close_up = CloseUp::new()?;
        close_up.take(frame, &target)?;
        let tapers = DIRECTIONS.map(|d| {
            Taper::new(side, |at| {
                let from = at - d.component_mul(&target_cells);
                from.zip_map(&target_cells, |a, t| Taper::bell(a, knob!("breach", 1.2) * t))
                    .product()
                    * (1.0 - Taper::coverage(at, target_cells))
            })
        });
        let mut tracker = Self {
            config: config.clone(),
            target,
            target_cells,
            statistics: Statistics::new(&fourier, &patch, config.anchor_weight),
            filter: patch.clone(),
            background: Buffer::zeros(fourier.bins()),
            colors,
            appearance: Appearance::new(&close_up),
            mean_peak: 0.0,
            mean_like: 0.0,
            lost: 0,
            frames: 0,
            tile: 0,
            velocity: Vector2::zeros(),
            estimate: Estimate { bbox, confidence: 1.0, status: Status::Tracking },
            features,
            taper,
            flat: tukey(0.7),
            tapers,
            other: patch.clone(),
            next_filter: patch.clone(),
            patch,
            next_background: Buffer::zeros(fourier.bins()),
            solver,
            response: Response::new(&fourier),
            joint: Response::new(&fourier),
            cue,
            close_up,
            fourier,
            selected: Vec::with_capacity(4),
            debug: [0.0; 12],
        };
        tracker.solve(frame, target.center, bbox, 1.0)?;
        std::mem::swap(&mut tracker.filter, &mut tracker.next_filter);
        std::mem::swap(&mut tracker.background, &mut tracker.next_background);
        tracker.response.correlate(&tracker.filter, &tracker.patch);
        tracker.mean_peak =
            tracker.response.peak(&mut tracker.fourier).height * knob!("peak0", 0.7);
        tracker.mean_like = knob!("like0", 0.8);
        Ok(tracker)
    }

    pub fn estimate(&self) -> Estimate {
        self.estimate
    }
    pub fn response_map(&self) -> ResponseMap<'_> {
        ResponseMap {
            side: self.fourier.side(),
            values: self.response.values(),
            window: self.window(self.target.center).bbox(),
        }
    }
    pub fn background_patches(&self) -> &[BoundingBox] {
        &self.selected
    }

    fn window(&self, center: Point2<f32>) -> Region {
        self.target
            .moved_to(center)
            .scaled(self.target_cells.map(|cells| self.fourier.side() as f32 / cells))
    }

    fn look(&mut self, frame: &Frame, center: Point2<f32>) -> Result<Region> {
        let window = self.window(center);
        self.features.describe(frame, &window)?;
        self.features.transform(&mut self.fourier, &self.taper, &mut self.patch);
        Ok(window)
    }

    fn solve(
        &mut self,
        frame: &Frame,
        center: Point2<f32>,
        provisional: BoundingBox,
        rate: f32,
    ) -> Result<()> {
        let mut candidates = [Candidate::default(); 4];
        let mut which = [0; 4];
        let mut count = 0;
        for (index, d) in DIRECTIONS.iter().enumerate() {
            let bbox = self.target.moved_to(self.target.moved_to(center).point_at(*d)).bbox();
            if bbox.intersection_area(&frame.bounds()) > 0.0 {
                candidates[count] = Candidate::new(
                    bbox,
                    self.response.highest_within(
                        self.fourier.side(),
                        d.component_mul(&self.target_cells),
                        self.target_cells,
                    ),
                );
                which[count] = index;
                count += 1;
            }
        }
        let mut selected = [false; 4];
        self.config.selector.select(&candidates[..count], provisional, &mut selected[..count]);
        self.next_background.copy_from_slice(&self.background);
        fade(&mut self.next_background, rate);
        self.selected.clear();
        for i in (0..count).filter(|&i| selected[i]) {
            self.selected.push(candidates[i].bbox);
            if self.config.paper {
                self.features.describe(frame, &self.window(candidates[i].bbox.center()))?;
                self.features.transform(&mut self.fourier, &self.taper, &mut self.other);
            } else {
                self.features.transform(&mut self.fourier, &self.tapers[which[i]], &mut self.other);
            }
            self.other
                .add_power(rate / self.other.channel_count() as f32, &mut self.next_background);
        }
        self.solver.penalize(
            &self.fourier,
            &self.statistics,
            &*self.config.restoration,
            (self.config.background_weight, &self.next_background),
        )?;
        self.solver.solve(&mut self.fourier, &self.statistics, &mut self.next_filter);
        Ok(())
    }

    /// Returns target region, offset in cells, confidence.
    fn observe(
        &mut self,
        frame: &Frame,
        mut center: Point2<f32>,
    ) -> Result<(Region, Vector2<f32>, f32, f32, f32)> {
        let side = self.fourier.side() as f32;
        let paper = self.config.paper;
        let mut window = self.look(frame, center)?;
        self.response.correlate(&self.filter, &self.patch);
        let mut peak = self.response.peak(&mut self.fourier);
        if !paper && peak.offset.norm() > knob!("second", 0.5) * self.target_cells.product().sqrt()
        {
            center = window.point_at(peak.offset / side);
            window = self.look(frame, center)?;
            self.response.correlate(&self.filter, &self.patch);
            peak = self.response.peak(&mut self.fourier);
        }
        let provisional = self.target.moved_to(window.point_at(peak.offset / side)).bbox();
        if !paper {
            self.cue.read(self.features.patch());
        }
        self.solve(frame, center, provisional, knob!("brate", 0.05))?;
        self.response.correlate(&self.next_filter, &self.patch);
        self.joint.correlate(&self.next_filter, &self.patch);
        if !paper {
            let cue = self.cue.respond(&self.colors, &mut self.fourier);
            self.joint.add(cue, self.config.color_weight * self.mean_peak);
        }
        let mut offset = self.joint.peak(&mut self.fourier).offset;
        let height = self.response.height_at(&self.fourier, offset);
        let mut target = self.target.moved_to(window.point_at(offset / side));
        self.close_up.take(frame, &target)?;
        let recent = ncc(&self.appearance.recent, &self.close_up.signature);
        let slow = ncc(&self.appearance.slow, &self.close_up.signature);
        let view = self.appearance.best_view(&self.close_up);
        let first = dot(&self.appearance.views[0], &self.close_up.signature);
        let mut fit = 0.0;
        if !paper {
            let a = Alignment::measure(
                &self.appearance.template,
                &self.close_up.values,
                self.close_up.focus.weights(),
                &target,
            );
            let shift = a.shift * knob!("ashift", 0.0);
            target.center = target.point_at(shift);
            offset += shift.component_mul(&self.target_cells);
            target =
                target.scaled(Vector2::new(a.zoom + a.stretch, a.zoom - a.stretch).map(f32::exp));
            target.size = target.size.map(|side| side.max(6.0)).inf(&(frame.bounds().size() * 1.2));
            target.angle = (target.angle + a.turn) * (1.0 - knob!("rback", 0.0));
            fit = a.fit;
        }
        target.center = target.center.sup(&Point2::origin()).inf(&frame.bounds().bottom_right());
        let ratio = height / self.mean_peak.max(1e-6);
        let (inside, around) = if paper || knob!("dump", 0.0) == 0.0 {
            (0.0, 0.0)
        } else {
            (self.cue.mean_around(offset, 1.0), self.cue.mean_around(offset, 2.0))
        };
        self.debug = [
            height,
            ratio,
            recent,
            slow,
            view,
            first,
            fit,
            inside,
            around,
            recent / self.mean_like,
            target.angle,
            0.0,
        ];
        let confidence = knob!("c_ratio", 0.7) * ratio
            + knob!("c_recent", 0.0) * recent
            + knob!("c_view", 0.0) * view.max(slow)
            + knob!("c_rel", 0.0) * recent / self.mean_like
            + knob!("c_0", 0.0);
        Ok((target, offset, confidence.clamp(0.0, 1.0), height, recent))
    }

    fn search(&mut self, frame: &Frame) -> Result<Option<Point2<f32>>> {
        let side = self.fourier.side() as f32;
        let step = self.window(self.target.center).size * knob!("tstep", 0.6);
        let bounds = frame.bounds();
        let mut best: Option<(f32, Point2<f32>)> = None;
        for _ in 0..knob!("tiles", 2.0) as usize {
            let reach = (1.0 + self.lost as f32 * knob!("widen", 0.1)) as i32;
            let c = self.target.center;
            let (x0, x1) = (
                (-(c.x / step.x).round() as i32).max(-reach),
                (((bounds.width - c.x) / step.x).round() as i32).min(reach),
            );
            let (y0, y1) = (
                (-(c.y / step.y).round() as i32).max(-reach),
                (((bounds.height - c.y) / step.y).round() as i32).min(reach),
            );
            let (nx, ny) = (x1 - x0 + 1, y1 - y0 + 1);
            self.tile += 1;
            let i = self.tile as i32 % (nx * ny);
            let center =
                c + Vector2::new((x0 + i % nx) as f32 * step.x, (y0 + i / nx) as f32 * step.y);
            let window = self.window(center);
            self.features.describe(frame, &window)?;
            self.features.transform(&mut self.fourier, &self.flat, &mut self.other);
            self.joint.correlate(&self.filter, &self.other);
            let peak = self.joint.peak(&mut self.fourier);
            if best.is_none_or(|b| peak.height > b.0) {
                best = Some((peak.height, window.point_at(peak.offset / side)));
            }
        }
        let Some((height, center)) = best else { return Ok(None) };
        if height < knob!("sratio", 0.5) * self.mean_peak {
            return Ok(None);
        }
        self.close_up.take(frame, &self.target.moved_to(center))?;
        let a = &self.appearance;
        let like = ncc(&a.slow, &self.close_up.signature).max(a.best_view(&self.close_up));
        Ok((like > knob!("slike", 0.5)).then_some(center))
    }

    pub fn update(&mut self, frame: &Frame) -> Result<Estimate> {
        let mut center = self.target.center + self.velocity * knob!("vel", 0.0);
        if self.lost > 0 && !self.config.paper && knob!("tiles", 2.0) > 0.0 {
            center = self.search(frame)?.unwrap_or(center);
        }
        let (target, mut offset, confidence, height, recent) = self.observe(frame, center)?;
        let status = if confidence >= 0.5 {
            Status::Tracking
        } else if confidence >= 0.25 {
            Status::Uncertain
        } else {
            Status::Lost
        };
        self.frames += 1;
        if status == Status::Lost {
            self.lost += 1;
            self.velocity *= 0.5;
            if confidence >= knob!("follow", 0.0) {
                self.target.center = target.center;
            }
        } else {
            if self.lost == 0 {
                self.velocity +=
                    (target.center - self.target.center - self.velocity) * knob!("vrate", 0.5);
            }
            self.lost = 0;
            self.target = target;
            let trust = if status == Status::Tracking { 1.0 } else { knob!("utrust", 1.0) };
            if !self.config.paper {
                self.cue.teach(&mut self.colors, offset, trust * knob!("crate", 0.04));
            }
            if self.config.paper || knob!("relook", 0.0) > 0.0 {
                self.look(frame, target.center)?;
                offset = Vector2::zeros();
            }
            if knob!("retake", 0.0) > 0.0 {
                self.close_up.take(frame, &target)?;
            }
            let rate = self.config.learning_rate.max(knob!("warm", 0.0) / (self.frames + 1) as f32);
            self.statistics.learn(&self.fourier, &self.patch, offset, trust * rate);
            self.appearance.learn(&self.close_up, trust, status == Status::Tracking);
            self.mean_peak += (height - self.mean_peak) * knob!("prate", 0.05) * trust;
            self.mean_like += (recent - self.mean_like) * knob!("prate", 0.05) * trust;
            std::mem::swap(&mut self.filter, &mut self.next_filter);
            std::mem::swap(&mut self.background, &mut self.next_background);
        }
        let bbox = if knob!("rbox", 1.0) > 0.0 {
            self.target.bbox()
        } else {
            BoundingBox::from_center(self.target.center, self.target.size)
        };
        self.estimate = Estimate { bbox, confidence, status };
        Ok(self.estimate)
    }
}
