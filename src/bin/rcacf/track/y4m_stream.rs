//! Uncompressed video in the YUV4MPEG2 format.

use std::cell::Cell;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use rcacf::eval::MAX_IMAGE_BYTES;
use rcacf::limits::MAX_FRAME_SIDE;
use yuv::YuvRange;

use super::picture::Picture;

const NEUTRAL_CHROMA: u8 = 128;

#[derive(Debug, thiserror::Error)]
#[error("the stream is cut short")]
pub struct CutShort;

pub struct Y4mStream {
    decoder: y4m::Decoder<CountingReader>,
    bytes_read: Rc<Cell<u64>>,
    range: YuvRange,
}

impl Y4mStream {
    pub fn new(reader: impl Read + 'static) -> Result<Self> {
        let bytes_read = Rc::new(Cell::new(0));
        let reader = CountingReader(BufReader::new(Box::new(reader)), Rc::clone(&bytes_read));
        let limits = y4m::Limits { bytes: MAX_IMAGE_BYTES as usize };
        let decoder = y4m::Decoder::new_with_limits(reader, limits).map_err(explain)?;
        let (width, height) = (decoder.get_width(), decoder.get_height());
        ensure!(
            width.max(height) <= MAX_FRAME_SIDE as usize,
            "the frames have {width} x {height} pixels, and the limit is {MAX_FRAME_SIDE} a side"
        );
        let mut parameters = decoder.get_raw_params().split(|&byte| byte == b' ');
        let is_full = parameters.any(|parameter| parameter == b"XCOLORRANGE=FULL");
        let range = if is_full { YuvRange::Full } else { YuvRange::Limited };
        Ok(Self { decoder, bytes_read, range })
    }

    pub fn frame_rate(&self) -> Option<f64> {
        let y4m::Ratio { num, den } = self.decoder.get_framerate();
        (num > 0 && den > 0).then(|| num as f64 / den as f64)
    }

    pub fn next(&mut self) -> Result<Option<Picture>> {
        let (width, height) = (self.decoder.get_width(), self.decoder.get_height());
        let (bit_depth, before) = (self.decoder.get_bit_depth(), self.bytes_read.get());
        let frame = match self.decoder.read_frame() {
            Err(y4m::Error::EOF) if self.bytes_read.get() == before => return Ok(None),
            other => other.map_err(explain)?,
        };
        let [y, u, v] = [frame.get_y_plane(), frame.get_u_plane(), frame.get_v_plane()]
            .map(|plane| to_8_bits(plane, bit_depth));
        let planes = [y, to_half_size(u, width, height), to_half_size(v, width, height)];
        let (width, height) = (width as u32, height as u32);
        Ok(Some(Picture::I420 { planes, width, height, range: self.range }))
    }
}

fn to_8_bits(plane: &[u8], bit_depth: usize) -> Vec<u8> {
    if bit_depth == 8 {
        return plane.to_vec();
    }
    let samples = plane.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes));
    samples.map(|sample| (sample >> (bit_depth - 8)) as u8).collect()
}

/// Brings the chroma of a grey, 4:2:2 or 4:4:4 frame to 4:2:0.
fn to_half_size(chroma: Vec<u8>, width: usize, height: usize) -> Vec<u8> {
    let half_size = width.div_ceil(2) * height.div_ceil(2);
    match chroma.len() {
        0 => vec![NEUTRAL_CHROMA; half_size],
        len if len == half_size => chroma,
        len => {
            let columns = len / height;
            let step = if columns == width { 2 } else { 1 };
            let rows = chroma.chunks(columns).step_by(2);
            rows.flat_map(|row| row.iter().step_by(step)).copied().collect()
        }
    }
}

fn explain(error: y4m::Error) -> anyhow::Error {
    match error {
        y4m::Error::EOF => CutShort.into(),
        y4m::Error::IoError(cause) => cause.into(),
        y4m::Error::OutOfMemory => anyhow!("a frame is above the limit of {MAX_IMAGE_BYTES} bytes"),
        y4m::Error::UnknownColorspace => {
            anyhow!("the pixel format is not supported: convert it with -pix_fmt yuv420p")
        }
        y4m::Error::BadInput | y4m::Error::ParseError(_) => anyhow!("this is not valid Y4M"),
    }
}

/// The decoder reports the stream's end and a cut frame alike. The count tells them apart.
struct CountingReader(BufReader<Box<dyn Read>>, Rc<Cell<u64>>);

impl Read for CountingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.update(|total| total + count as u64);
        Ok(count)
    }
}
