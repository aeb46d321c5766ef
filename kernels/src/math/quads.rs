use crate::lanes::{Column, F32, Quad, Simd};

/// The order for [`Simd::swizzle`] that takes a quad's values from these places.
const fn order(x: i32, y: i32, z: i32, w: i32) -> i32 {
    x | y << 2 | z << 4 | w << 6
}

/// Lanes that hold four whole quads, each a quaternion or a vector with a fourth value.
pub(crate) trait Quads: Copy {
    /// Each quad's dot product, in all of its places.
    fn quad_dot(self, other: Self) -> Self;
    /// Each quad's last value, in all of its places.
    fn quad_last(self) -> Self;
    /// Multiplies each quad by a matrix, whose `columns` have a quad for each.
    fn quad_map(self, columns: &[Self; 4]) -> Self;
    /// The products of quaternions.
    fn quad_product(self, other: Self) -> Self;
    /// Turns `vectors` by these quaternions. A vector's fourth value stays.
    fn quad_turn(self, vectors: Self) -> Self;
}

impl<S: Simd> Quads for F32<S> {
    #[inline(always)]
    fn quad_dot(self, other: Self) -> Self {
        let products = self * other;
        let pairs = products + swizzle::<S, { order(1, 0, 3, 2) }>(products);
        pairs + swizzle::<S, { order(2, 3, 0, 1) }>(pairs)
    }

    #[inline(always)]
    fn quad_last(self) -> Self {
        swizzle::<S, { order(3, 3, 3, 3) }>(self)
    }

    #[inline(always)]
    fn quad_map(self, columns: &[Self; 4]) -> Self {
        let x = swizzle::<S, { order(0, 0, 0, 0) }>(self);
        let y = swizzle::<S, { order(1, 1, 1, 1) }>(self);
        let z = swizzle::<S, { order(2, 2, 2, 2) }>(self);
        (x * columns[0] + y * columns[1]) + (z * columns[2] + self.quad_last() * columns[3])
    }

    #[inline(always)]
    fn quad_product(self, other: Self) -> Self {
        let by_x = signed(swizzle::<S, { order(3, 2, 1, 0) }>(other), [1.0, -1.0, 1.0, -1.0]);
        let by_y = signed(swizzle::<S, { order(2, 3, 0, 1) }>(other), [1.0, 1.0, -1.0, -1.0]);
        let by_z = signed(swizzle::<S, { order(1, 0, 3, 2) }>(other), [-1.0, 1.0, 1.0, -1.0]);
        let x = swizzle::<S, { order(0, 0, 0, 0) }>(self);
        let y = swizzle::<S, { order(1, 1, 1, 1) }>(self);
        let z = swizzle::<S, { order(2, 2, 2, 2) }>(self);
        (self.quad_last() * other + x * by_x) + (y * by_y + z * by_z)
    }

    #[inline(always)]
    fn quad_turn(self, vectors: Self) -> Self {
        let across = cross(self, vectors);
        let twice = across + across;
        vectors + (twice * self.quad_last() + cross(self, twice))
    }
}

#[inline(always)]
fn swizzle<S: Simd, const ORDER: i32>(quads: F32<S>) -> F32<S> {
    F32 { simd: quads.simd, raw: quads.simd.swizzle::<ORDER>(quads.raw) }
}

#[inline(always)]
fn signed<S: Simd>(quads: F32<S>, signs: Quad) -> F32<S> {
    quads * Column::repeat(signs).load(quads.simd)
}

/// The cross products, with 0 as each fourth value.
#[inline(always)]
fn cross<S: Simd>(left: F32<S>, right: F32<S>) -> F32<S> {
    const NEXT: i32 = order(1, 2, 0, 3);
    swizzle::<S, NEXT>(left * swizzle::<S, NEXT>(right) - swizzle::<S, NEXT>(left) * right)
}
