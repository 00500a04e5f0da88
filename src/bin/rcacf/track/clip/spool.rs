//! Frames in a temporary file, so that a pipe's can be played backwards in little memory.

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat, ImageReader};

use crate::track::picture::{Levels, Picture};

const JPEG_QUALITY: u8 = 95;
const FAILURE: &str = "cannot keep the frames in the temporary folder, which TMPDIR names";

pub struct Spool {
    file: File,
    /// Where each frame begins, and where the last one ends.
    offsets: Vec<u64>,
    levels: Vec<Option<Levels>>,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self {
            file: tempfile::tempfile().context(FAILURE)?,
            offsets: vec![0],
            levels: Vec::new(),
        })
    }

    /// All frames are pushed before any is read.
    pub fn push(&mut self, picture: Picture) -> Result<()> {
        self.levels.push(picture.levels());
        let mut bytes = Cursor::new(Vec::new());
        match picture.into_image()? {
            deep if deep.as_flat_samples_u16().is_some() => {
                deep.write_to(&mut bytes, ImageFormat::Png)?
            }
            image => DynamicImage::from(image.into_rgb8())
                .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?,
        }
        self.file.write_all(bytes.get_ref()).context(FAILURE)?;
        self.offsets.push(self.file.stream_position()?);
        Ok(())
    }

    /// Frames count from 1.
    pub fn read(&mut self, number: usize) -> Result<Picture> {
        let mut bytes = vec![0; (self.offsets[number] - self.offsets[number - 1]) as usize];
        self.file.seek(SeekFrom::Start(self.offsets[number - 1]))?;
        self.file.read_exact(&mut bytes)?;
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
        reader.no_limits();
        Ok(Picture::new(reader.decode()?, self.levels[number - 1]))
    }
}
