//! A tracker's learned state as bytes: a tag, a format version, the body, and a CRC-32 of all
//! three.

mod soundness;

use super::model::Model;
use super::workspace::Workspace;
use super::{Config, Tracker};
use crate::{Error, Result};

const TAG: &[u8; 8] = b"RCACFSNP";
const VERSION: u32 = 1;

/// The name and value of each part of a config.
type Fingerprint = Vec<(String, String)>;

impl Tracker {
    /// All that the tracker has learned, for [`resume`](Self::resume). Later releases will read it.
    pub fn snapshot(&self) -> Vec<u8> {
        let header = [&TAG[..], &VERSION.to_le_bytes()].concat();
        let body = (fingerprint(&self.config), &self.model);
        let mut bytes = postcard::to_extend(&body, header).expect("a vector takes any bytes");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The tracker that took `snapshot`. On the same machine, it goes on bit for bit as that one
    /// would.
    ///
    /// Strategies are code, so they come from `config`, which must be the one that the tracker
    /// [had](Self::config). They are told apart by name, so a strategy's strength may differ.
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
    /// If the snapshot is cut or altered, is from a later release, or was taken with another
    /// config.
    pub fn resume(snapshot: &[u8], config: &Config) -> Result<Self> {
        let (saved, model): (Fingerprint, Model) =
            postcard::from_bytes(open(snapshot)?).map_err(damaged)?;
        for (field, given) in fingerprint(config) {
            let saved =
                saved.iter().find(|(name, _)| *name == field).map_or("missing", |(_, value)| value);
            if saved != given {
                return Err(Error::SnapshotMismatch { field, saved: saved.to_owned(), given });
            }
        }
        soundness::check_geometry(&model).map_err(damaged)?;
        let work = Workspace::new(config, model.first_size, model.pose.target)?;
        soundness::check_learned(&model, &work, config).map_err(damaged)?;
        Ok(Self { config: config.clone(), model, work })
    }
}

/// The body of a snapshot whose tag, version and checksum are right.
fn open(snapshot: &[u8]) -> Result<&[u8]> {
    let cut = || damaged(format!("it ends after {} bytes", snapshot.len()));
    let rest =
        snapshot.strip_prefix(TAG).ok_or_else(|| damaged("it does not start as one does"))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(cut)?;
    let found = u32::from_le_bytes(*version);
    if found != VERSION {
        return Err(Error::SnapshotVersion { found, supported: VERSION });
    }
    let (body, checksum) = rest.split_last_chunk().ok_or_else(cut)?;
    if crc32fast::hash(&snapshot[..snapshot.len() - checksum.len()])
        != u32::from_le_bytes(*checksum)
    {
        return Err(damaged("its checksum is wrong, so it was cut or altered"));
    }
    Ok(body)
}

fn fingerprint(config: &Config) -> Fingerprint {
    let settings = &config.settings;
    let channels = config
        .features
        .channel_groups()
        .iter()
        .map(|group| group.channels.to_string())
        .collect::<Vec<_>>();
    let words = [
        ("preset", settings.preset.to_owned()),
        ("features", config.features.name().to_owned()),
        ("cell_size", config.features.cell_size().to_string()),
        ("channels", channels.join(" + ")),
        ("restoration", config.restoration.name().to_owned()),
        ("selector", config.selector.name().to_owned()),
        ("support_constraint", settings.support_constraint.to_string()),
        ("size_following", settings.freedom.size.to_string()),
        ("angle_following", settings.freedom.angle.to_string()),
        ("redetection", settings.redetection.to_string()),
    ];
    let numbers = settings.numbers().map(|(field, value, _)| (field, value.to_string()));
    words.into_iter().chain(numbers).map(|(field, value)| (field.to_owned(), value)).collect()
}

fn damaged(cause: impl ToString) -> Error {
    Error::SnapshotDamaged(cause.to_string())
}
