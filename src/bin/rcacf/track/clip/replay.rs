//! A clip that is read once in order, and can then give its frames again in either direction.
//!
//! A window of frames is in memory. A file is read again for each new window, so the disk is not used.
//! Only a pipe, which cannot be read again, has its earlier frames kept in a temporary file.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rcacf::files::Stamp;

use super::spool::Spool;
use super::{Clip, Source};
use crate::track::picture::Picture;

/// More saves seeks, each of which decodes from the video's keyframe before it.
const WINDOW_BYTES: usize = 256 << 20;
/// How many frames earlier to seek, at the least, after a seek gave other pictures than the first reading.
const MIN_LEAD: usize = 64;

pub struct Replay<'a> {
    clip: &'a mut Clip,
    /// The frames that were passed over at the start.
    skipped: usize,
    /// One for each frame after those.
    seen: Vec<Seen>,
    /// No frame after this one will be asked for again.
    last_wanted: usize,
    window: BTreeMap<usize, Picture>,
    window_frames: usize,
    spool: Option<Spool>,
    /// The frame that was last read by itself.
    single: Option<Picture>,
    /// How many frames before a window a seek aims.
    lead: usize,
}

struct Seen {
    stamp: Stamp,
    /// By which a seek is aimed. It is the video's own, whatever `--fps` says.
    seconds: f64,
    /// By which a seek is checked.
    checksum: u32,
}

impl<'a> Replay<'a> {
    pub fn new(clip: &'a mut Clip, last_wanted: usize) -> Self {
        let (seen, window) = (Vec::new(), BTreeMap::new());
        let (spool, single) = (None, None);
        Self {
            clip,
            skipped: 0,
            seen,
            last_wanted,
            window,
            window_frames: 1,
            spool,
            single,
            lead: 0,
        }
    }

    /// Passes over the frames before this one, as far as there are any. It comes before any reading.
    pub fn skip_to(&mut self, number: usize) -> Result<()> {
        while self.skipped + 1 < number && self.clip.skip()? {
            self.skipped += 1;
        }
        Ok(())
    }

    pub fn frames_passed(&self) -> usize {
        self.skipped + self.seen.len()
    }

    /// Shows the next frame and its number to `job`, and tells whether there was one.
    pub fn read_next(&mut self, job: impl FnOnce(usize, &Picture) -> Result<()>) -> Result<bool> {
        let Some((picture, stamp)) = self.clip.next_stamped()? else { return Ok(false) };
        let number = stamp.number;
        job(number, &picture).with_context(|| self.clip.position())?;
        let seconds = self.clip.source.video_seconds().unwrap_or_default();
        self.seen.push(Seen { stamp, seconds, checksum: crc32fast::hash(picture.bytes()) });
        if number <= self.last_wanted {
            self.keep(number, picture)?;
        }
        Ok(true)
    }

    pub fn stamp(&self, number: usize) -> &Stamp {
        &self.seen(number).stamp
    }

    pub fn going_backwards(&mut self, number: usize) -> Result<&Picture> {
        let start = (number + 1).saturating_sub(self.window_frames).max(self.skipped + 1);
        self.picture(number, start..number + 1)
    }

    pub fn going_forwards(&mut self, number: usize) -> Result<&Picture> {
        self.picture(number, number..(number + self.window_frames).min(self.frames_passed() + 1))
    }

    fn seen(&self, number: usize) -> &Seen {
        &self.seen[number - self.skipped - 1]
    }

    fn keep(&mut self, number: usize, picture: Picture) -> Result<()> {
        self.window_frames = (WINDOW_BYTES / picture.bytes().len().max(1)).max(1);
        self.window.insert(number, picture);
        while self.window.len() > self.window_frames {
            let Some((_, oldest)) = self.window.pop_first() else { break };
            if self.clip.is_pipe() {
                let spool = self.spool.take().map_or_else(Spool::new, Ok)?;
                self.spool.insert(spool).push(oldest)?;
            }
        }
        Ok(())
    }

    /// If a video has to be read again, the window moves to `frames`.
    fn picture(&mut self, number: usize, frames: Range<usize>) -> Result<&Picture> {
        if !self.window.contains_key(&number) {
            if let Some(spool) = &mut self.spool {
                return Ok(self.single.insert(spool.read(number - self.skipped)?));
            }
            if let Source::Images(images) = &mut self.clip.source {
                return Ok(self.single.insert(images.read_again(number)?));
            }
            self.move_window(frames)
                .with_context(|| format!("{}: reading frame {number} again", self.clip.name))?;
        }
        Ok(&self.window[&number])
    }

    /// Not every video can be sought exactly, so this aims ever earlier, and at last reads from the start.
    fn move_window(&mut self, frames: Range<usize>) -> Result<()> {
        self.window.clear();
        while frames.start > self.skipped + 1 + self.lead {
            if let Ok(pictures) = self.seek_and_read(frames.clone()) {
                self.window = frames.zip(pictures).collect();
                return Ok(());
            }
            self.lead = (4 * self.lead).max(MIN_LEAD);
        }
        let mut source = self.clip.reopen(0, 0.0)?;
        for number in 1..frames.end {
            let picture = source.next_picture()?;
            self.window.extend(frames.contains(&number).then_some((number, picture)));
        }
        Ok(())
    }

    fn seek_and_read(&self, frames: Range<usize>) -> Result<Vec<Picture>> {
        let just_before =
            |number| self.seen(number - 1).seconds.midpoint(self.seen(number).seconds);
        let aim = frames.start - self.lead;
        let mut source = self.clip.reopen(aim - 1, just_before(aim))?;
        let mut pictures = Vec::new();
        while pictures.len() < frames.len() {
            let picture = source.next_picture()?;
            if source.video_seconds().is_some_and(|seconds| seconds < just_before(frames.start)) {
                continue;
            }
            let expected = self.seen(frames.start + pictures.len()).checksum;
            ensure!(crc32fast::hash(picture.bytes()) == expected, "the seek missed");
            pictures.push(picture);
        }
        Ok(pictures)
    }
}
