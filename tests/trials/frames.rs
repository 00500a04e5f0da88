use arbitrary::{Arbitrary, Result, Unstructured};
use rcacf::{Frame, PixelFormat, Plane};

#[derive(Clone, Copy, Debug)]
enum Layout {
    Packed(PixelFormat),
    Gray16,
    Nv12,
    I420,
}

const LAYOUTS: [Layout; 8] = [
    Layout::Packed(PixelFormat::Rgb8),
    Layout::Packed(PixelFormat::Gray8),
    Layout::Packed(PixelFormat::Bgr8),
    Layout::Packed(PixelFormat::Rgba8),
    Layout::Packed(PixelFormat::Bgra8),
    Layout::Gray16,
    Layout::Nv12,
    Layout::I420,
];

/// The recipe for a frame of random blocks. The frames of one seed show one picture, so that a
/// tracker has something to follow.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    layout: Layout,
    row_padding: isize,
    missing_values: usize,
    seed: u8,
    pan: [u8; 2],
    /// 0 gives a flat picture.
    contrast: u8,
}

impl Shot {
    pub fn panned(pixels: u8) -> Self {
        let (layout, pan) = (LAYOUTS[0], [pixels; 2]);
        Self { layout, row_padding: 0, missing_values: 0, seed: 0, pan, contrast: 255 }
    }

    pub fn elsewhere() -> Self {
        Self { seed: 1, ..Self::panned(0) }
    }

    /// Lends the frame to `work`, unless its size, stride or length is refused.
    pub fn show<T>(
        &self,
        [width, height]: [u32; 2],
        work: impl FnOnce(&Frame) -> rcacf::Result<T>,
    ) -> rcacf::Result<T> {
        let depth = match self.layout {
            Layout::Packed(format) => format.bytes_per_pixel(),
            _ => 1,
        };
        let row_len = width as usize * depth;
        let stride = row_len.saturating_add_signed(self.row_padding);
        let len = stride * height.saturating_sub(1) as usize + row_len;
        let bytes: Vec<u8> = (0..len.saturating_sub(self.missing_values))
            .map(|index| (index % stride.max(1), index / stride.max(1)))
            .map(|(column, row)| self.value(column / depth, row, column % depth))
            .collect();
        let plane = Plane::new(&bytes, stride);
        let wide: Vec<u16>;
        work(&match self.layout {
            Layout::Packed(format) => Frame::with_stride(&bytes, width, height, stride, format),
            Layout::Gray16 => {
                // Cubes leave a few values far above the rest, as hot pixels are.
                wide = bytes.iter().map(|&byte| (u32::from(byte).pow(3) >> 8) as u16).collect();
                Frame::gray16_with_stride(&wide, width, height, stride)
            }
            Layout::Nv12 => Frame::nv12_planes(plane, plane, width, height),
            Layout::I420 => Frame::i420_planes(plane, plane, plane, width, height),
        }?)
    }

    fn value(&self, x: usize, y: usize, channel: usize) -> u8 {
        let [column, row] = [x + usize::from(self.pan[0]), y + usize::from(self.pan[1])];
        let block = (column / 4) << 24 | (row / 4) << 10 | channel << 8 | usize::from(self.seed);
        fastrand::Rng::with_seed(block as u64).u8(..=self.contrast)
    }
}

impl Arbitrary<'_> for Shot {
    fn arbitrary(bytes: &mut Unstructured) -> Result<Self> {
        Ok(Self {
            layout: *bytes.choose(&LAYOUTS)?,
            row_padding: bytes.int_in_range(-1..=1)? * isize::from(bytes.ratio(1, 16)?)
                + *bytes.choose(&[0, 0, 1, 2, 31])?,
            missing_values: usize::from(bytes.arbitrary::<u8>()? > 247),
            seed: *bytes.choose(&[0, 0, 0, 1])?,
            pan: [bytes.int_in_range(0..=9)?, bytes.int_in_range(0..=9)?],
            contrast: *bytes.choose(&[255, 255, 255, 40, 1, 0])?,
        })
    }
}
