//! Starts, confirms and ends tracks from a detector's boxes.

use super::{MultiTracker, Target};
use crate::association::Track;
use crate::limits::MAX_TARGETS;
use crate::tracker::{Run, best_pairs};
use crate::{Detection, Error, Frame, Result, Status, TargetId};

impl MultiTracker {
    /// Takes all of a detector's boxes for `frame`, after that frame's [`update`](Self::update). Returns, for each
    /// detection, the id of the target that it matched or started, if any.
    ///
    /// Detections are matched with targets by position and appearance. A match corrects the target's box, or
    /// recovers a lost target. An unmatched detection starts a track if its score is at least the [birth
    /// score](crate::Config::with_birth_score). If its score is below the [sure
    /// score](crate::Config::with_sure_score), the track is tentative: it has no id and no estimate until the
    /// detector's next runs confirm it. A track is removed once it has been [lost for too
    /// long](crate::Config::with_max_lost_frames). A target that you [added](Self::add) is never removed in this
    /// way.
    ///
    /// Pass an empty slice if the detector ran and found nothing, and make no call if it did not run.
    ///
    /// ```
    /// # use rcacf::{BoundingBox, Config, Detection, Frame, MultiTracker, PixelFormat, TargetId};
    /// # let pixels: Vec<u8> = (0..128 * 64).map(|i| (i * i % 251) as u8).collect();
    /// # let frames = [(); 30].map(|()| Frame::new(&pixels, 128, 64, PixelFormat::Gray8).unwrap());
    /// # let detect = |_| vec![Detection::new(BoundingBox::new(20.0, 20.0, 24.0, 24.0), 0.9)];
    /// let mut tracker = MultiTracker::new(&Config::default())?;
    /// for frame in &frames {
    ///     tracker.update(frame)?;
    ///     if tracker.needs_detections() {
    ///         tracker.match_detections(frame, &detect(frame))?;
    ///     }
    /// }
    /// assert_eq!(Vec::from_iter(tracker.estimates().map(|(id, _)| id)), [TargetId(1)]);
    /// # Ok::<(), rcacf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Tracker::match_detections`](crate::Tracker::match_detections), and then nothing has changed.
    /// If a strategy breaks its contract, some of the detections may have been taken.
    pub fn match_detections(
        &mut self,
        frame: &Frame,
        detections: &[Detection],
    ) -> Result<Vec<Option<TargetId>>> {
        self.match_late_detections(frame, detections, self.frame_number)
    }

    /// Like [`match_detections`](Self::match_detections), for the detections of an earlier frame. `frame_number` is
    /// what [`frame_number`](Self::frame_number) returned after that frame's update. `frame` must be the latest
    /// frame.
    ///
    /// # Errors
    ///
    /// As for [`Tracker::match_late_detections`](crate::Tracker::match_late_detections).
    pub fn match_late_detections(
        &mut self,
        frame: &Frame,
        detections: &[Detection],
        frame_number: u64,
    ) -> Result<Vec<Option<TargetId>>> {
        self.check_size(frame)?;
        let run = Run::new(frame, detections, frame_number, self.frame_number)?;
        let targets = Vec::from_iter(self.targets.iter().map(|target| &target.stages));
        let pairs = best_pairs(&run.pairs(&targets, &mut self.scratches[0])?);

        let mut ids = vec![None; detections.len()];
        let (mut is_taken, mut is_matched) =
            (vec![false; detections.len()], vec![false; self.targets.len()]);
        for pair in &pairs {
            let target = &mut self.targets[pair.target];
            target.stages.take_detection(&run, pair, &mut self.scratches[0])?;
            ids[pair.detection] = target.is_reported().then_some(target.id);
            (is_taken[pair.detection], is_matched[pair.target]) = (true, true);
        }
        for (target, _) in
            self.targets.iter_mut().zip(is_matched).filter(|(_, is_matched)| !is_matched)
        {
            target.stages.take_miss();
        }
        self.retire();

        let mut left = Vec::from_iter(run.usable().filter(|&(index, _)| !is_taken[index]));
        left.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
        for (index, _) in left {
            ids[index] = self.start_track(&run, index)?;
        }
        self.need = 0.0;
        Ok(ids)
    }

    /// Whether to run the detector on the latest frame. This is true before the detector's first run, and when
    /// targets have been uncertain, lost or tentative for a while. It is also true at least every 20 frames, since
    /// new objects may have appeared.
    pub fn needs_detections(&self) -> bool {
        self.need >= 1.0
    }

    /// The class of the detection that started a track. `None` if there is no such track, or the detection had no
    /// class.
    pub fn class_of(&self, id: TargetId) -> Option<u32> {
        self.targets[self.index_of(id).ok()?].stages.association.class()
    }

    /// Returns the new track's id, if it is confirmed at once.
    fn start_track(&mut self, run: &Run, index: usize) -> Result<Option<TargetId>> {
        let (Detection { bbox, score, class }, params) =
            (run.detections[index], self.config.association);
        let is_duplicate = |Target { stages, .. }: &Target| {
            let overlap = stages.history.at(run.then).reported.bbox().iou(&bbox);
            overlap > params.duplicate_overlap
                && stages.association.may_be_of(class)
                && !stages.lifecycle.is_lost()
        };
        if score < params.birth_score
            || self.targets.len() >= MAX_TARGETS
            || self.targets.iter().any(is_duplicate)
        {
            return Ok(None);
        }
        let is_confirmed = score >= params.sure_score;
        let template_score =
            run.score_if_clear(index, params.max_cover).filter(|_| run.then == self.frame_number);
        match self.start(run.frame, bbox, Some(Track { class, is_confirmed, template_score })) {
            Err(Error::BlankBox(_)) => Ok(None),
            started => Ok(Some(started?).filter(|_| is_confirmed)),
        }
    }

    pub(super) fn retire(&mut self) {
        self.targets.retain(|Target { stages, .. }| {
            !stages.association.has_ended(self.frame_number, stages.lifecycle.searched_for())
        });
    }

    /// Raises `need` after an update, by a fixed step and by a further step for each target that is in doubt.
    pub(super) fn add_to_need(&mut self) {
        let params = self.config.association;
        // A target that the detector has already missed is not counted, since another run is unlikely to find it.
        let in_doubt = self.targets.iter().filter(|Target { stages, .. }| {
            let is_sure =
                stages.lifecycle.status() == Status::Tracking && !stages.association.is_tentative();
            !is_sure && !stages.association.was_missed()
        });
        let growth = 1.0 / params.longest_pause + in_doubt.count() as f32 / params.doubt_limit;
        self.need = (self.need + growth).min(1.0);
    }
}
