//! A tracker's learned state as bytes: a tag, a format version, the body, and a CRC-32 of all three.

mod multi;
mod records;
mod restoring;
mod saving;
mod settings;
mod values;
mod version1;
mod version2;

use crate::{Config, Error, Result, Tracker};
use records::Snapshot;

const TAG: &[u8; 8] = b"RCACFSNP";
const VERSION: u32 = 3;

impl Tracker {
    /// All that the tracker has learned, and its settings, for [`resume`](Self::resume). Later releases
    /// will read it.
    pub fn snapshot(&self) -> Vec<u8> {
        let camera = (&self.camera, &self.camera_scratch);
        let snapshot = saving::snapshot((&self.config, &self.stages), camera, &self.scratch.fft);
        seal(TAG, &Snapshot { fingerprint: self.fingerprint, ..snapshot })
    }

    /// The tracker that took `snapshot`. In the same release and on the same machine, it goes on bit
    /// for bit as that one would.
    ///
    /// The settings and the built-in strategies come from the snapshot. A strategy of your own is code,
    /// so it comes from `config`, where it must have the name that it had. Any config serves if there
    /// is none.
    ///
    /// ```
    /// # use rcacf::{BoundingBox, Config, Frame, PixelFormat, Tracker};
    /// # let pixels: Vec<u8> = (0..64 * 64).map(|i| (i * i % 251) as u8).collect();
    /// # let frame = Frame::new(&pixels, 64, 64, PixelFormat::Gray8)?;
    /// let config = Config::fast();
    /// let tracker = Tracker::init(&frame, BoundingBox::new(20.0, 20.0, 24.0, 24.0), &config)?;
    /// let resumed = Tracker::resume(&tracker.snapshot(), &config)?;
    /// assert_eq!(resumed.estimate(), tracker.estimate());
    /// # Ok::<(), rcacf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the snapshot is cut or altered, is from a later release, or needs a strategy that `config`
    /// does not have.
    pub fn resume(snapshot: &[u8], config: &Config) -> Result<Self> {
        let snapshot: Snapshot = match open(TAG, snapshot)? {
            (1, body) => version1::migrate(body, config)?,
            (2, body) => version2::migrate(decode(body)?)?,
            (_, body) => decode(body)?,
        };
        restoring::tracker(&snapshot, config)
    }
}

fn seal(tag: &[u8; 8], body: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = [&tag[..], &VERSION.to_le_bytes()].concat();
    ciborium::into_writer(body, &mut bytes).expect("a vector takes any bytes");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The version and body of a snapshot whose tag, version and checksum are right.
fn open<'a>(tag: &[u8; 8], snapshot: &'a [u8]) -> Result<(u32, &'a [u8])> {
    let cut = || damaged(format!("it ends after {} bytes", snapshot.len()));
    let rest =
        snapshot.strip_prefix(tag).ok_or_else(|| damaged("it does not start as one does"))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(cut)?;
    let found = u32::from_le_bytes(*version);
    if !(1..=VERSION).contains(&found) {
        return Err(Error::SnapshotVersion { found, supported: VERSION });
    }
    let (body, checksum) = rest.split_last_chunk().ok_or_else(cut)?;
    if crc32fast::hash(&snapshot[..snapshot.len() - checksum.len()])
        != u32::from_le_bytes(*checksum)
    {
        return Err(damaged("its checksum is wrong, so it was cut or altered"));
    }
    Ok((found, body))
}

fn decode<T: serde::de::DeserializeOwned>(body: &[u8]) -> Result<T> {
    ciborium::from_reader(body).map_err(damaged)
}

fn damaged(cause: impl ToString) -> Error {
    Error::SnapshotDamaged(cause.to_string())
}
