//! Where to look: where the target is heading, or where a search of the frame finds it.

use nalgebra::Point2;

use super::{Buffers, Expectation, Stages, readings};
use crate::dcf::Detection;
use crate::fft::Fft;
use crate::redetect::Redetector;
use crate::{Frame, Result};

impl Stages {
    pub(super) fn expect(
        &self,
        frame: &Frame,
        fft: &mut Fft,
        buffers: &mut Buffers,
    ) -> Result<Expectation> {
        let predicted = Expectation::Predicted(self.motion.predict());
        let Some(search) = self.search() else { return Ok(predicted) };
        let size = self.dcf.grid.region(&self.motion.target).size;
        let mut best: Option<Detection> = None;
        for tile in search.propose(self.motion.last_seen, size, frame.bounds()) {
            let found = self.scan(frame, tile, fft, buffers)?;
            best = best.filter(|best| best.score > found.score).or(Some(found));
        }
        let is_promising = |best: &Detection| {
            self.confidence.state.relative(best.peak) > search.params.promising_peak
        };
        let Some(best) = best.filter(is_promising) else { return Ok(predicted) };
        let patch = buffers.patch.sample(frame, &best.target)?;
        let is_target = self.confidence.prefers(readings(frame, &best, patch));
        Ok(if is_target { Expectation::Proposed(best.target.center) } else { predicted })
    }

    /// The redetector, while there is a search to make.
    pub(super) fn search(&self) -> Option<&Redetector> {
        self.redetector.as_ref().filter(|_| self.confidence.calls_for_search())
    }

    pub(super) fn advance_search(&mut self) {
        if let Some(redetector) = &mut self.redetector {
            redetector.advance(self.confidence.calls_for_search());
        }
    }

    /// The best place in one tile, other than where the box already is. It costs half an update.
    fn scan(
        &self,
        frame: &Frame,
        tile: Point2<f32>,
        fft: &mut Fft,
        buffers: &mut Buffers,
    ) -> Result<Detection> {
        let (dcf, target) = (&self.dcf, self.motion.target);
        let region = dcf.sample_tile(frame, target.moved_to(tile), fft, &mut buffers.region)?;
        let colors = self.color.as_ref().zip(buffers.likelihood.as_mut());
        let cue = self
            .cue(colors.map(|(color, likelihood)| color.observe(region.pixels(), fft, likelihood)));
        Ok(dcf.detect((&dcf.filter, region), cue, Some(target.center), fft, &mut buffers.response))
    }
}
