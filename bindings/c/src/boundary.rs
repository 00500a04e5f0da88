//! Raw pointers on their way in, and failures on their way out.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rcacf::Error;

/// Whether a call worked, or what kind of input it refused.
#[repr(C)]
pub enum Outcome {
    Ok = 0,
    /// A pointer is NULL, or a number is out of range.
    BadArgument = 1,
    /// The frame's format, size or stride.
    BadFrame = 2,
    /// A box is not finite, is too small or too large, or misses the frame.
    BadBox = 3,
    /// The first box is of one flat colour. Try again on a later frame.
    BlankBox = 4,
    BadConfig = 5,
    BadSnapshot = 6,
    UnknownTarget = 7,
    /// A bug in this library. Free the tracker that it happened in.
    Internal = 8,
}

pub struct Failure(pub Outcome, pub String);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let outcome = match error {
            Error::FrameSize { .. } | Error::Stride { .. } | Error::FrameSizeChanged { .. } => {
                Outcome::BadFrame
            }
            Error::InvalidBox(_)
            | Error::InvalidDetection { .. }
            | Error::BoxOutsideFrame { .. } => Outcome::BadBox,
            Error::BlankBox(_) => Outcome::BlankBox,
            Error::InvalidConfig { .. } | Error::UnknownPreset(_) | Error::Strategy { .. } => {
                Outcome::BadConfig
            }
            Error::SnapshotDamaged(_)
            | Error::SnapshotVersion { .. }
            | Error::SnapshotMismatch { .. } => Outcome::BadSnapshot,
            Error::UnknownTarget(_) => Outcome::UnknownTarget,
            _ => Outcome::BadArgument,
        };
        Self(outcome, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why this thread's last failed call failed, in UTF-8. It is valid until its next one.
#[unsafe(no_mangle)]
pub extern "C" fn rcacf_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a C function, so that no panic leaves it.
pub fn guarded(body: impl FnOnce() -> Result<(), Failure>) -> Outcome {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| {
        Err(Failure(Outcome::Internal, "rcacf has hit a bug of its own".into()))
    });
    let Err(Failure(outcome, message)) = result else { return Outcome::Ok };
    // A thread that is ending has nowhere to keep it.
    _ = LAST_ERROR.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    outcome
}

pub fn required<T>(pointer: Option<T>, name: &str) -> Result<T, Failure> {
    pointer.ok_or_else(|| Failure(Outcome::BadArgument, format!("`{name}` is NULL")))
}

/// Stores a result that the caller may not want.
pub fn put<T>(room: Option<&mut MaybeUninit<T>>, value: T) {
    if let Some(room) = room {
        room.write(value);
    }
}

/// `values` is NULL, or has `len` values that stay as they are for `'a`.
pub unsafe fn slice<'a, T>(values: *const T, len: usize, name: &str) -> Result<&'a [T], Failure> {
    if len == 0 {
        return Ok(&[]);
    }
    if !values.is_aligned() || len > isize::MAX as usize / size_of::<T>() {
        return Err(Failure(Outcome::BadArgument, format!("`{name}` is misaligned or too long")));
    }
    let values = required((!values.is_null()).then_some(values), name)?;
    // SAFETY: it is aligned and not NULL, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(values, len) })
}

/// `text` is NULL, or ends with a zero and stays as it is for `'a`.
pub unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str, Failure> {
    let text = required((!text.is_null()).then_some(text), name)?;
    // SAFETY: it is not NULL, and the caller vouches for the rest.
    let text = unsafe { CStr::from_ptr(text) }.to_str();
    text.map_err(|_| Failure(Outcome::BadArgument, format!("`{name}` is not UTF-8")))
}

/// Bytes that this library has allocated.
#[repr(C)]
pub struct Bytes {
    pub data: *mut u8,
    pub size: usize,
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { size: bytes.len(), data: Box::into_raw(bytes.into_boxed_slice()).cast() }
    }
}

/// Frees bytes as they were given out. Their `data` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcacf_bytes_free(bytes: Bytes) {
    if !bytes.data.is_null() {
        // SAFETY: both fields come from a boxed slice, which is freed once.
        drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(bytes.data, bytes.size)) });
    }
}
