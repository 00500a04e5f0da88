//! The moments in a list of image files.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rcacf::eval::{Damage, ImageFile};
use rcacf::files::Stored;

use super::stack::{Choice, Stack};
use super::{DEFAULT_FRAME_RATE, Shown, Time};
use crate::track::picture::Picture;

pub struct Images {
    paths: Vec<PathBuf>,
    choice: Choice,
    opened: usize,
    current: Option<Opened>,
    /// The file and the page of each frame that has been given or passed over.
    passed: Vec<(usize, usize)>,
    /// The file that a frame was last read again from, with its index.
    reopened: Option<(usize, ImageFile)>,
    /// The latest frame's time, if the files have stated all times so far.
    seconds: Option<f64>,
    /// The first fault that was decoded past.
    pub damage: Option<Damage>,
}

struct Opened {
    file: ImageFile,
    stack: Stack,
    /// The index of the latest frame among the stack's planes.
    at: usize,
}

impl Images {
    pub fn new(paths: Vec<PathBuf>, choice: Choice) -> Self {
        Self {
            paths,
            choice,
            opened: 0,
            current: None,
            passed: Vec::new(),
            reopened: None,
            seconds: None,
            damage: None,
        }
    }

    /// As far as is known without opening every file.
    pub fn frame_count(&self) -> Option<usize> {
        Some(self.paths.len()).filter(|&count| count > 1)
    }

    /// Moves on to the next frame, and tells whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let current = match (&mut self.current, self.paths.get(self.opened)) {
            (Some(current), _) if current.has_more() => {
                current.at += 1;
                current
            }
            (current, Some(path)) => {
                let (file, name) = (ImageFile::open(path)?, path.display().to_string());
                let stack = Stack::of(&file, &name)
                    .and_then(|stack| stack.narrowed(self.choice, self.paths.len() == 1, &name))
                    .context(name)?;
                self.opened += 1;
                current.insert(Opened { file, stack, at: 0 })
            }
            (_, None) => return Ok(false),
        };
        let (own, interval) = (current.stack.planes[current.at].seconds, current.stack.interval);
        self.seconds = match self.passed.len() {
            0 => own.or(interval.map(|_| 0.0)),
            // Each of several files may count from its own start.
            _ => self.seconds.and_then(|last| {
                own.filter(|&own| own > last).or(interval.map(|interval| last + interval))
            }),
        };
        self.passed.push((self.opened - 1, current.page()));
        Ok(true)
    }

    pub fn goes_on_after(&self, number: usize) -> bool {
        self.passed.len() > number
            || self.opened < self.paths.len()
            || self.current.as_ref().is_some_and(Opened::has_more)
    }

    pub fn next(&mut self) -> Result<Option<Shown>> {
        let has_more = self.advance()?;
        let Some(current) = self.current.as_ref().filter(|_| has_more) else { return Ok(None) };
        let (image, damage) = match (current.file.page_count(), current.page()) {
            (1, 0) => current.file.read(0)?,
            (_, page) => current.file.read(page).with_context(|| format!("page {}", page + 1))?,
        };
        self.damage = self.damage.take().or(damage);
        let picture = Picture::Image(image);
        let time = self.seconds.map_or(Time::Assumed(DEFAULT_FRAME_RATE), Time::Seconds);
        Ok(Some(Shown { stored: Stored::unmirrored(picture.size()), picture, time }))
    }

    /// A frame that has been passed. They count from 1.
    pub fn read_again(&mut self, number: usize) -> Result<Picture> {
        let (index, page) = self.passed[number - 1];
        let open = self.reopened.take().filter(|(open, _)| *open == index);
        let file =
            open.map_or_else(|| ImageFile::open(&self.paths[index]), |(_, file)| Ok(file))?;
        Ok(Picture::Image(self.reopened.insert((index, file)).1.read(page)?.0))
    }

    /// That of the latest file, unless it gives several frames.
    pub fn file_name(&self) -> Option<String> {
        self.current.as_ref().filter(|current| current.stack.planes.len() == 1)?;
        Some(self.paths[self.opened - 1].file_name()?.display().to_string())
    }

    /// Names the latest page.
    pub fn position(&self) -> String {
        let path = self.paths[self.opened.saturating_sub(1)].display();
        match self.current.as_ref().filter(|current| current.file.page_count() > 1) {
            Some(current) => format!("{path}: page {}", current.page() + 1),
            None => path.to_string(),
        }
    }
}

impl Opened {
    fn page(&self) -> usize {
        self.stack.planes[self.at].page
    }

    fn has_more(&self) -> bool {
        self.at + 1 < self.stack.planes.len()
    }
}
