use fastrand::Rng;
use rcacf::nalgebra::{Point2, Vector3};

/// Red, green and blue, from 0 to 255.
pub type Shade = Vector3<f32>;

/// The knots along a side of the lattice, after which a texture repeats.
const PERIOD: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    Color,
    Grey,
}

/// Seeded value noise about a tint. It is smooth, so it can be drawn at any offset and scale.
pub struct Texture {
    tint: Shade,
    knots: Vec<Shade>,
}

impl Texture {
    pub fn new(rng: &mut Rng, palette: Palette) -> Self {
        let mut shade = |brightness: f32, hue: f32| {
            let [grey, red, green, blue] = [(); 4].map(|()| 2.0 * rng.f32() - 1.0);
            let hue = if palette == Palette::Color { hue } else { 0.0 };
            Shade::repeat(brightness * grey) + hue * Shade::new(red, green, blue)
        };
        Self {
            tint: shade(25.0, 45.0).add_scalar(128.0),
            knots: (0..PERIOD * PERIOD).map(|_| shade(65.0, 25.0)).collect(),
        }
    }

    /// The shade at a point, in units of the finest detail.
    pub fn at(&self, point: Point2<f32>) -> Shade {
        let coarse = Point2::new(point.y / 3.1 + 40.0, point.x / 3.1 + 70.0);
        self.tint + self.between_knots(point) + 0.5 * self.between_knots(coarse)
    }

    fn between_knots(&self, point: Point2<f32>) -> Shade {
        let [(column, across), (row, down)] = [point.x, point.y].map(|at| {
            let share = at - at.floor();
            ((at.floor() as i64).rem_euclid(PERIOD as i64), share * share * (3.0 - 2.0 * share))
        });
        let knot = |x: i64, y: i64| self.knots[y as usize % PERIOD * PERIOD + x as usize % PERIOD];
        let along = |row| knot(column, row).lerp(&knot(column + 1, row), across);
        along(row).lerp(&along(row + 1), down)
    }
}
