//! Vectors and turns in the level plane.

use std::f32::consts::{PI, TAU};
use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::{Quat, TINY, Vec3, trig};
use crate::lanes::{Column, F32, Mask, Operand, Select, Simd};

/// One level vector for each character of a block.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LevelColumn {
    x: Column,
    z: Column,
}

crate::state!(LevelColumn { x, z });

impl LevelColumn {
    /// One character's vector, as `x z`.
    #[inline]
    pub fn lane(&self, lane: usize) -> [f32; 2] {
        [self.x.0[lane], self.z.0[lane]]
    }

    /// Replaces one character's vector.
    #[inline]
    pub fn set_lane(&mut self, lane: usize, value: [f32; 2]) {
        [self.x.0[lane], self.z.0[lane]] = value;
    }

    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Level<S> {
        Level { x: self.x.load(simd), z: self.z.load(simd) }
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, value: Level<S>) {
        self.x.store(value.x);
        self.z.store(value.z);
    }
}

/// A vector with no height. A unit one also stands for the turn about Y that takes +Z to it.
#[derive(Clone, Copy)]
pub(crate) struct Level<S: Simd> {
    pub x: F32<S>,
    pub z: F32<S>,
}

impl<S: Simd> Level<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { x: simd.splat(0.0), z: simd.splat(0.0) }
    }

    /// The way that a rotation about Y faces.
    #[inline(always)]
    pub fn ahead_of(rotation: Quat<S>) -> Self {
        let twice = rotation.xyz.y + rotation.xyz.y;
        Self { x: twice * rotation.w, z: 1.0 - twice * rotation.xyz.y }
    }

    /// The unit vector at a heading from -π to π.
    #[inline(always)]
    pub fn toward(heading: F32<S>) -> Self {
        Self::ahead_of(Quat::about_y(heading))
    }

    /// Radians from +Z toward +X.
    #[inline(always)]
    pub fn heading(self) -> F32<S> {
        trig::atan2(self.x, self.z)
    }

    /// This vector, given in the axes of something that faces `ahead`, as seen from outside them.
    #[inline(always)]
    pub fn turned(self, ahead: Self) -> Self {
        Self { x: self.x * ahead.z + self.z * ahead.x, z: self.z * ahead.z - self.x * ahead.x }
    }

    /// This vector in the axes of something that faces `ahead`.
    #[inline(always)]
    pub fn seen_from(self, ahead: Self) -> Self {
        Self { x: self.x * ahead.z - self.z * ahead.x, z: self.dot(ahead) }
    }

    #[inline(always)]
    pub fn at_height(self, y: F32<S>) -> Vec3<S> {
        Vec3 { x: self.x, y, z: self.z }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> F32<S> {
        self.x * other.x + self.z * other.z
    }

    #[inline(always)]
    pub fn length(self) -> F32<S> {
        self.dot(self).sqrt()
    }

    /// The same direction, no longer than `limit`.
    #[inline(always)]
    pub fn limited(self, limit: impl Operand<S>) -> Self {
        self * (limit.lanes(self.x.simd) / self.length().max(TINY)).min(1.0)
    }

    #[inline(always)]
    pub fn lerp(self, target: Self, share: impl Operand<S>) -> Self {
        self + (target - self) * share
    }

    /// Zero in each component that has decayed too far to matter.
    #[inline(always)]
    pub fn settle(self) -> Self {
        Self { x: self.x.settle(), z: self.z.settle() }
    }
}

impl<S: Simd> Vec3<S> {
    #[inline(always)]
    pub fn level(self) -> Level<S> {
        Level { x: self.x, z: self.z }
    }
}

impl<S: Simd> Quat<S> {
    /// For an angle from -π to π.
    #[inline(always)]
    pub fn about_y(angle: F32<S>) -> Self {
        let (sin, cos) = trig::sin_cos(angle * 0.5);
        Self { xyz: Level::zero(angle.simd).at_height(sin), w: cos }
    }
}

impl<S: Simd> F32<S> {
    /// The same angle from -π to π, if it is within a turn and a half of 0.
    #[inline(always)]
    pub fn wrap_angle(self) -> Self {
        self.abs().gt(PI).pick(self - self.sign() * TAU, self)
    }

    /// The nearest value from `-limit` to `limit`.
    #[inline(always)]
    pub fn limited(self, limit: impl Operand<S>) -> Self {
        self.min(limit).max(-limit.lanes(self.simd))
    }

    /// Eases from 0 at 0 to 1 at 1.
    #[inline(always)]
    pub fn smoothstep(self) -> Self {
        let share = self.saturate();
        share * share * (3.0 - (share + share))
    }
}

impl<S: Simd> Add for Level<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Level<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl<S: Simd, T: Operand<S>> Mul<T> for Level<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self { x: self.x * factor, z: self.z * factor }
    }
}

impl<S: Simd> Select<S> for Level<S> {
    #[inline(always)]
    fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self { x: mask.pick(yes.x, no.x), z: mask.pick(yes.z, no.z) }
    }
}
