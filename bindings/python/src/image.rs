//! NumPy arrays as frames, with no copy.

use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use rcacf::{Frame, PixelFormat};

use crate::refusal;

/// The order of an image's colours.
#[derive(Clone, Copy, PartialEq)]
pub enum Color {
    Bgr,
    Rgb,
}

impl Color {
    pub fn named(name: &str) -> PyResult<Self> {
        let mut colors = [Self::Bgr, Self::Rgb].into_iter();
        let color = colors.find(|color| color.name().eq_ignore_ascii_case(name));
        color.ok_or_else(|| {
            refusal(format!("the color is {name:?}, but must be \"bgr\" or \"rgb\""))
        })
    }

    pub fn name(self) -> &'static str {
        if self == Self::Bgr { "bgr" } else { "rgb" }
    }

    /// Runs `job` on the pixels of `image`, while other Python threads go on.
    pub fn lend<T: Send>(
        self,
        image: &Bound<PyAny>,
        job: impl FnOnce(&Frame) -> rcacf::Result<T> + Send,
    ) -> PyResult<T> {
        let run = |frame: rcacf::Result<Frame>| image.py().detach(|| job(&frame?)).map_err(refusal);
        if let Ok(array) = image.cast::<PyArrayDyn<u8>>() {
            let Layout { width, height, channels, stride } = Layout::of(array, &[1, 3, 4])?;
            let format = match (channels, self) {
                (1, _) => PixelFormat::Gray8,
                (3, Self::Bgr) => PixelFormat::Bgr8,
                (3, Self::Rgb) => PixelFormat::Rgb8,
                (_, Self::Bgr) => PixelFormat::Bgra8,
                (_, Self::Rgb) => PixelFormat::Rgba8,
            };
            let (owner, start) = surroundings(array, stride)?;
            run(Frame::with_stride(&owner.as_slice()?[start..], width, height, stride, format))
        } else if let Ok(array) = image.cast::<PyArrayDyn<u16>>() {
            let Layout { width, height, channels, stride } = Layout::of(array, &[1, 3])?;
            let frame =
                if channels == 1 { Frame::gray16_with_stride } else { Frame::rgb16_with_stride };
            let (owner, start) = surroundings(array, stride)?;
            run(frame(&owner.as_slice()?[start..], width, height, stride))
        } else {
            let found = match image.cast::<PyUntypedArray>() {
                Ok(array) => format!("an array of {}", array.dtype()),
                Err(_) => image.get_type().name()?.to_string(),
            };
            Err(PyTypeError::new_err(format!(
                "an image is a NumPy array of uint8 or uint16, not {found}"
            )))
        }
    }
}

struct Layout {
    width: u32,
    height: u32,
    channels: usize,
    /// In values.
    stride: usize,
}

impl Layout {
    fn of<T: Element>(array: &Bound<PyArrayDyn<T>>, known_channels: &[usize]) -> PyResult<Self> {
        let (shape, strides, size) = (array.shape(), array.strides(), size_of::<T>());
        let channels = shape.get(2).copied().unwrap_or(1);
        if !(2..=3).contains(&shape.len()) || !known_channels.contains(&channels) {
            return Err(refusal(format!(
                "the image's shape is {shape:?}, but must be [height, width] or \
                 [height, width, channels], with one of {known_channels:?} channels"
            )));
        }
        // NumPy may give any stride to an axis of one element.
        let packed = [shape[1] * channels * size, channels * size, size];
        let step = |axis: usize| match shape.get(axis) {
            Some(2..) if !array.is_empty() => usize::try_from(strides[axis]).unwrap_or(0),
            _ => packed[axis],
        };
        if step(0) < packed[0] || step(0) % size != 0 || [step(1), step(2)] != packed[1..] {
            return Err(refusal(format!(
                "the image's strides are {strides:?}, but the pixels of each row must lie side by \
                 side: use numpy.ascontiguousarray, or color= in place of reversing the channels"
            )));
        }
        let [height, width] = [0, 1].map(|axis| u32::try_from(shape[axis]).unwrap_or(u32::MAX));
        Ok(Self { width, height, channels, stride: step(0) / size })
    }
}

/// A contiguous array that holds this one and all that lies between its rows, and where this one starts.
fn surroundings<'py, T: Element>(
    array: &Bound<'py, PyArrayDyn<T>>,
    stride: usize,
) -> PyResult<(PyReadonlyArrayDyn<'py, T>, usize)> {
    static AS_STRIDED: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if array.is_c_contiguous() {
        return Ok((array.try_readonly()?, 0));
    }
    let (py, rows) = (array.py(), array.shape()[0]);
    let len = stride * (rows - 1) + array.len() / rows;
    // A slice knows the array that it is of. A view of other memory does not, and takes longer.
    if let Ok(base) = array.getattr(intern!(py, "base"))?.cast_into::<PyArrayDyn<T>>() {
        let offset = array.data().addr().wrapping_sub(base.data().addr());
        let start = offset / size_of::<T>();
        if base.is_c_contiguous()
            && offset % size_of::<T>() == 0
            && start.saturating_add(len) <= base.len()
        {
            return Ok((base.try_readonly()?, start));
        }
    }
    let as_strided = AS_STRIDED.import(py, "numpy.lib.stride_tricks", "as_strided")?;
    let view =
        as_strided.call1((array, (len,), (size_of::<T>(),)))?.cast_into::<PyArrayDyn<T>>()?;
    Ok((view.try_readonly()?, 0))
}
