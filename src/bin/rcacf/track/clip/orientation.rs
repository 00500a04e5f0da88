//! A video's display matrix. ffmpeg can apply it, but does so before the pixels are made square,
//! and 4.4 takes a mirror for a half turn.

/// How the stored picture becomes the shown one: x and y are swapped, and then each is flipped.
#[derive(Clone, Copy, Default)]
pub struct Orientation {
    is_transposed: bool,
    flips: [bool; 2],
}

impl Orientation {
    /// From the three rows that ffprobe prints. None unless the sides stay upright.
    pub fn parse(matrix: &str) -> Option<Self> {
        let numbers = matrix.split_whitespace().filter_map(|word| word.parse().ok());
        match Vec::<i32>::from_iter(numbers)[..] {
            [x, 0, _, 0, y, ..] => Some(Self { is_transposed: false, flips: [x < 0, y < 0] }),
            [0, y, _, x, 0, ..] => Some(Self { is_transposed: true, flips: [x < 0, y < 0] }),
            _ => None,
        }
    }

    /// ffmpeg's filters, each followed by a comma.
    pub fn filters(self) -> String {
        let steps = [
            (self.is_transposed, "transpose=cclock_flip,"),
            (self.flips[0], "hflip,"),
            (self.flips[1], "vflip,"),
        ];
        steps.into_iter().filter_map(|(is_needed, filter)| is_needed.then_some(filter)).collect()
    }

    pub fn turned(self, (width, height): (u32, u32)) -> (u32, u32) {
        if self.is_transposed { (height, width) } else { (width, height) }
    }

    /// Whether x and y run the other way for a reader that applies only the matrix's angle. That is
    /// the angle of the stored x axis, so a mirror leaves the stored y axis reversed.
    pub fn flips_without_mirror(self) -> [bool; 2] {
        let is_mirrored = self.is_transposed ^ self.flips[0] ^ self.flips[1];
        [is_mirrored && self.is_transposed, is_mirrored && !self.is_transposed]
    }
}
