//! Follows a box through raw RGB frames on standard input, and fails unless it keeps to the rows that the
//! command gave for them on another CPU.
//!
//!     clip WIDTH HEIGHT PRESET ROWS.csv

use std::error::Error;
use std::io::{Read, stdin};

use rcacf::{BoundingBox, Config, Frame, PixelFormat, Tracker};

const LEAST_MEAN_IOU: f32 = 0.95;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, width, height, preset, rows] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: clip WIDTH HEIGHT PRESET ROWS.csv".into());
    };
    let (width, height, rows): (u32, u32, _) =
        (width.parse()?, height.parse()?, std::fs::read_to_string(rows)?);
    let (mut pixels, mut tracker, mut ious) =
        (vec![0; (3 * width * height) as usize], None::<Tracker>, Vec::new());
    for row in rows.lines().skip(1) {
        let numbers: Vec<f32> =
            row.split(',').skip(1).take(4).map(str::parse).collect::<Result<_, _>>()?;
        let expected = BoundingBox::new(numbers[0], numbers[1], numbers[2], numbers[3]);
        stdin().read_exact(&mut pixels)?;
        let frame = Frame::new(&pixels, width, height, PixelFormat::Rgb8)?;
        match &mut tracker {
            Some(tracker) => ious.push(tracker.update(&frame)?.bbox.iou(&expected)),
            None => tracker = Some(Tracker::init(&frame, expected, &Config::preset(preset)?)?),
        }
    }
    let mean = ious.iter().sum::<f32>() / ious.len() as f32;
    println!("{preset}: a mean IoU of {mean:.4} with the other CPU, over {} frames", ious.len());
    if mean >= LEAST_MEAN_IOU { Ok(()) } else { Err("the boxes differ".into()) }
}
