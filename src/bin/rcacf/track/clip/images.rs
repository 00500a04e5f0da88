//! The pages of a list of image files.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rcacf::eval::{Damage, ImageFile};

use super::{DEFAULT_FRAME_RATE, Shown};
use crate::track::picture::Picture;

pub struct Images {
    paths: Vec<PathBuf>,
    opened: usize,
    /// The latest file, and the page that it is at.
    current: Option<(ImageFile, usize)>,
    pages_passed: u32,
    /// The first fault that was decoded past.
    pub damage: Option<Damage>,
}

impl Images {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self { paths, opened: 0, current: None, pages_passed: 0, damage: None }
    }

    /// As far as is known without opening every file.
    pub fn frame_count(&self) -> Option<usize> {
        Some(self.paths.len()).filter(|&count| count > 1)
    }

    /// Moves on to the next page, and tells whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        match (&mut self.current, self.paths.get(self.opened)) {
            (Some((file, page)), _) if *page + 1 < file.page_count() => *page += 1,
            (_, Some(path)) => {
                (self.current, self.opened) = (Some((ImageFile::open(path)?, 0)), self.opened + 1)
            }
            (_, None) => return Ok(false),
        }
        self.pages_passed += 1;
        Ok(true)
    }

    pub fn next(&mut self) -> Result<Option<Shown>> {
        let seconds = f64::from(self.pages_passed) / DEFAULT_FRAME_RATE;
        let has_more = self.advance()?;
        let Some((file, page)) = self.current.as_ref().filter(|_| has_more) else {
            return Ok(None);
        };
        let (image, damage) = match file.page_count() {
            1 => file.read(0)?,
            _ => file.read(*page).with_context(|| format!("page {}", page + 1))?,
        };
        self.damage = self.damage.take().or(damage);
        Ok(Some(Shown { picture: Picture::Image(image), seconds }))
    }

    /// That of the latest file, unless it has several pages.
    pub fn file_name(&self) -> Option<String> {
        self.current.as_ref().filter(|(file, _)| file.page_count() == 1)?;
        Some(self.paths[self.opened - 1].file_name()?.display().to_string())
    }

    /// Names the latest page.
    pub fn position(&self) -> String {
        let path = self.paths[self.opened.saturating_sub(1)].display();
        match &self.current {
            Some((file, page)) if file.page_count() > 1 => format!("{path}: page {}", page + 1),
            _ => path.to_string(),
        }
    }
}
