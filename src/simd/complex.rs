use std::f32::consts::TAU;
use std::ops::{Add, Mul, Sub};

use super::{LANES, Simd, SimdFloat, Wide, splat};

/// [`LANES`] complex numbers in memory. Real and imaginary parts lie apart, so that complex
/// arithmetic needs no shuffles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub(crate) struct ComplexLanes {
    pub re: [f32; LANES],
    pub im: [f32; LANES],
}

impl ComplexLanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Complex<Wide<S>> {
        self.load_at(simd, 0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: Complex<Wide<S>>) {
        self.store_at(value, 0);
    }

    /// The lanes from `lane` on, as many as fit in a `V`.
    #[inline(always)]
    pub fn load_at<S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        simd: S,
        lane: usize,
    ) -> Complex<V> {
        let re = V::from_slice(simd, &self.re[lane..lane + V::LEN]);
        let im = V::from_slice(simd, &self.im[lane..lane + V::LEN]);
        Complex { re, im }
    }

    #[inline(always)]
    pub fn store_at<S: Simd, V: SimdFloat<S, Element = f32>>(
        &mut self,
        value: Complex<V>,
        lane: usize,
    ) {
        value.re.store_slice(&mut self.re[lane..lane + V::LEN]);
        value.im.store_slice(&mut self.im[lane..lane + V::LEN]);
    }
}

/// A complex number, or a vector of them in registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Complex<V> {
    pub re: V,
    pub im: V,
}

impl Complex<f32> {
    /// The point on the unit circle after `turns` whole turns.
    pub fn unit(turns: f64) -> Self {
        let (im, re) = (turns * std::f64::consts::TAU).sin_cos();
        Self { re: re as f32, im: im as f32 }
    }
}

impl<V: Copy> Complex<V> {
    /// Swapping the parts before and after a forward transform gives the inverse transform.
    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self { re: self.im, im: self.re }
    }

    #[inline(always)]
    pub fn times<S: Simd>(self, factor: Complex<f32>) -> Self
    where
        V: SimdFloat<S, Element = f32>,
    {
        let re = self.re.mul_sub(factor.re, self.im * factor.im);
        Self { re, im: self.re.mul_add(factor.im, self.im * factor.re) }
    }
}

impl<S: Simd> Complex<Wide<S>> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { re: splat(simd, 0.0), im: splat(simd, 0.0) }
    }

    /// The points on the unit circle after `turns` whole turns, to within 1e-5.
    #[inline(always)]
    pub fn on_unit_circle(turns: Wide<S>) -> Self {
        // Taylor series of half the angle, which stays within a quarter turn, then a doubling.
        let half = (turns - turns.round_ties_even()) * (TAU / 2.0);
        let square = half * half;
        let mut sin = square.mul_add(1.0 / 362_880.0, -1.0 / 5040.0);
        for coefficient in [1.0 / 120.0, -1.0 / 6.0, 1.0] {
            sin = sin.mul_add(square, coefficient);
        }
        let mut cos = square.mul_add(-1.0 / 3_628_800.0, 1.0 / 40_320.0);
        for coefficient in [-1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0] {
            cos = cos.mul_add(square, coefficient);
        }
        Self { re: (cos + cos).mul_sub(cos, 1.0), im: (cos + cos) * sin * half }
    }

    #[inline(always)]
    pub fn power(self) -> Wide<S> {
        self.dot(self)
    }

    /// `|self|² + sum`.
    #[inline(always)]
    pub fn power_plus(self, sum: Wide<S>) -> Wide<S> {
        self.re.mul_add(self.re, self.im.mul_add(self.im, sum))
    }

    /// `conj(self) · other + sum`.
    #[inline(always)]
    pub fn conj_times_plus(self, other: Self, sum: Self) -> Self {
        let re = self.re.mul_add(other.re, self.im.mul_add(other.im, sum.re));
        Self { re, im: self.re.mul_sub(other.im, self.im.mul_sub(other.re, sum.im)) }
    }

    /// The dot product, for a pair that stands for x and y.
    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<S> {
        self.re.mul_add(other.re, self.im * other.im)
    }

    /// `self · gain + sum`.
    #[inline(always)]
    pub fn scaled_plus(self, gain: Wide<S>, sum: Self) -> Self {
        Self { re: self.re.mul_add(gain, sum.re), im: self.im.mul_add(gain, sum.im) }
    }

    #[inline(always)]
    pub fn scaled(self, gain: Wide<S>) -> Self {
        Self { re: self.re * gain, im: self.im * gain }
    }
}

impl<V: Add<Output = V>> Add for Complex<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<V: Sub<Output = V>> Sub for Complex<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<S: Simd> Mul for Complex<Wide<S>> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let re = self.re.mul_sub(other.re, self.im * other.im);
        Self { re, im: self.re.mul_add(other.im, self.im * other.re) }
    }
}
