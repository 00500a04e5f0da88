//! Arrays as a snapshot has them, and the checks on their way back in. A checksum only shows that the
//! bytes are the ones that were written, by whoever wrote them.

use std::ops::RangeInclusive;

use nalgebra::Vector2;
use serde::{Deserialize, Serialize};

use super::damaged;
use crate::Result;
use crate::fft::{Fft, Spectrum};
use crate::simd::LANES;

/// Far above anything learned, yet low enough that no product overflows.
const LARGEST: f32 = 1e6;
pub const SIGNED: RangeInclusive<f32> = -LARGEST..=LARGEST;
pub const UNSIGNED: RangeInclusive<f32> = 0.0..=LARGEST;

/// Little-endian 32-bit floats in one string of bytes.
#[derive(Serialize, Deserialize)]
pub struct Floats(#[serde(with = "serde_bytes")] Vec<u8>);

impl Floats {
    pub fn of(values: &[f32]) -> Self {
        Self(values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    /// The values, if there are `len` and all are within `range`.
    pub fn checked(&self, name: &str, len: usize, range: RangeInclusive<f32>) -> Result<Vec<f32>> {
        if self.0.len() != len.saturating_mul(size_of::<f32>()) {
            return Err(damaged(format!(
                "its {name} has {} bytes, not {len} numbers",
                self.0.len()
            )));
        }
        let values = Vec::from_iter(self.0.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        values.iter().try_for_each(|&value| within(name, value, range.clone()).map(drop))?;
        Ok(values)
    }

    pub fn fill(&self, name: &str, values: &mut [f32], range: RangeInclusive<f32>) -> Result<()> {
        values.copy_from_slice(&self.checked(name, values.len(), range)?);
        Ok(())
    }
}

pub fn within(name: &str, value: f32, range: RangeInclusive<f32>) -> Result<f32> {
    if range.contains(&value) {
        Ok(value)
    } else {
        Err(damaged(format!("its {name} holds {value}, outside {range:?}")))
    }
}

pub fn both_within(
    name: &str,
    [x, y]: [f32; 2],
    range: RangeInclusive<f32>,
) -> Result<Vector2<f32>> {
    Ok(Vector2::new(within(name, x, range.clone())?, within(name, y, range)?))
}

/// The way from a transform's own order of bins to the natural one.
///
/// In natural order, a channel of n × n cells has n/2 rows of n bins. The bin in row v and column u has
/// u cycles across the grid and v + ½ down it. A complex bin is its real part, then its imaginary one.
pub struct Order {
    /// Each bin's place, and −1 if it is the complex conjugate of the bin there.
    places: Vec<(usize, f32)>,
}

impl Order {
    pub fn of(fft: &Fft) -> Self {
        Self::new(fft.side(), |bin| fft.frequency(bin))
    }

    /// `frequency` gives each bin's, in cycles per cell.
    pub fn new(side: usize, frequency: impl Fn(usize) -> Vector2<f32>) -> Self {
        let place = |bin| {
            let sign = frequency(bin).y.signum();
            let cycles = frequency(bin) * sign * side as f32;
            (cycles.y as usize * side + cycles.x.round().rem_euclid(side as f32) as usize, sign)
        };
        Self { places: (0..side * side / 2).map(place).collect() }
    }

    /// The place and sign of each bin of each channel.
    fn all(&self) -> impl Iterator<Item = (usize, f32)> {
        let channel = move |index: usize| {
            self.places.iter().map(move |&(place, sign)| (index * self.places.len() + place, sign))
        };
        (0..).flat_map(channel)
    }

    /// Whole channels of real values.
    pub fn save_powers(&self, powers: &[f32]) -> Floats {
        let mut natural = vec![0.0; powers.len()];
        powers.iter().zip(self.all()).for_each(|(&power, (place, _))| natural[place] = power);
        Floats::of(&natural)
    }

    /// Whole channels, in blocks of real parts and imaginary parts.
    pub fn save_bins(
        &self,
        blocks: impl ExactSizeIterator<Item = ([f32; LANES], [f32; LANES])>,
    ) -> Floats {
        let mut natural = vec![[0.0; 2]; blocks.len() * LANES];
        let bins = blocks.flat_map(|(re, im)| re.into_iter().zip(im));
        bins.zip(self.all()).for_each(|((re, im), (place, sign))| natural[place] = [re, sign * im]);
        Floats::of(natural.as_flattened())
    }

    pub fn load_powers(&self, name: &str, saved: &Floats, powers: &mut [f32]) -> Result<()> {
        let natural = saved.checked(name, powers.len(), UNSIGNED)?;
        powers.iter_mut().zip(self.all()).for_each(|(power, (place, _))| *power = natural[place]);
        Ok(())
    }

    pub fn load_bins(&self, name: &str, saved: &Floats, spectrum: &mut Spectrum) -> Result<()> {
        let natural = saved.checked(name, 2 * LANES * spectrum.blocks().len(), SIGNED)?;
        let bins = spectrum
            .blocks_mut()
            .iter_mut()
            .flat_map(|block| block.re.iter_mut().zip(&mut block.im));
        for ((re, im), (place, sign)) in bins.zip(self.all()) {
            (*re, *im) = (natural[2 * place], sign * natural[2 * place + 1]);
        }
        Ok(())
    }
}
