//! What characters stand on.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use afterswing::{Ground, GroundAsset, GroundOptions, HeightField, MeshGround, Plane};

use crate::AfterswingCrowd;
use crate::boundary::{
    AfterswingStatus, Failure, Out, User, check_reserved, free, guard, many, many_of, one, one_mut,
    optional_text, text,
};

/// A terrain that any number of crowds can stand on. Any thread may use it at any time.
pub struct AfterswingGround(Arc<dyn Ground>);

/// What a ground's file does not say. All may be left zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingGroundOptions {
    /// The unit of lengths in the file and here, as for a crowd's files. Null is metres.
    pub unit: *const c_char,
    /// A mesh's up axis: y or z. Null is y.
    pub up: *const c_char,
    /// The distance between neighbouring heights of a .npy grid, which needs it.
    pub spacing: f64,
    /// The x y of a .npy grid's first height, in a trajectory table's axes.
    pub origin: [f64; 2],
    /// Must be zero.
    pub reserved: [u64; 4],
}

/// The caller's own terrain. For each point of three numbers, it writes the world height of the surface
/// under it, or leaves that alone if there is none. `normals` is null, or holds an upward unit vector
/// for each point, to be changed on a slope. Several threads call it at once, and it must not throw.
pub type AfterswingSurfaces = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        count: usize,
        points: *const f64,
        heights: *mut f64,
        normals: *mut f64,
    ),
>;

struct CallersGround {
    surfaces: AfterswingSurfaces,
    user: User,
}

impl CallersGround {
    fn ask(&self, points: &[[f64; 3]], heights: &mut [f64], normals: Option<&mut [[f64; 3]]>) {
        let Some(surfaces) = self.surfaces else { return };
        let count = points.len().min(heights.len());
        let normals = normals.map_or(std::ptr::null_mut(), |it| it[..count].as_mut_ptr().cast());
        // SAFETY: each array has `count` entries, and whoever made this ground vouched for the rest.
        unsafe {
            surfaces(
                self.user.pointer(),
                count,
                points.as_ptr().cast(),
                heights.as_mut_ptr(),
                normals,
            )
        };
    }
}

impl Ground for CallersGround {
    fn heights(&self, points: &[[f64; 3]], heights: &mut [f64]) {
        self.ask(points, heights, None);
    }

    fn surfaces(&self, points: &[[f64; 3]], heights: &mut [f64], normals: &mut [[f64; 3]]) {
        normals.fill([0.0, 1.0, 0.0]);
        self.ask(points, heights, Some(normals));
    }
}

/// Makes the plane through `point`, with a `normal` that leads upward.
///
/// # Safety
///
/// `point` and `normal` must each have three numbers, and `ground` room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_ground_plane(
    point: *const f64,
    normal: *const f64,
    ground: *mut *mut AfterswingGround,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the arrays, and for room for the result.
    guard(|| unsafe {
        let plane = Plane::new(many_of(point, 1, "point")?[0], many_of(normal, 1, "normal")?[0])?;
        Out::new(ground, 1, "ground")?.hand_over(AfterswingGround(Arc::new(plane)));
        Ok(())
    })
}

/// Makes a ground from a copy of `rows` of heights, each of `columns` samples along +X. The first
/// is at `x` and `z`, and each row is `spacing` metres further along +Z. There is no ground outside
/// it, or around a NaN.
///
/// # Safety
///
/// `heights` must have `columns * rows` entries, and `ground` room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_ground_height_field(
    x: f64,
    z: f64,
    spacing: f64,
    columns: usize,
    rows: usize,
    heights: *const f32,
    ground: *mut *mut AfterswingGround,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the arrays, and for room for the result.
    guard(|| unsafe {
        let heights = many(heights, columns.saturating_mul(rows), "heights")?.to_vec();
        let field = HeightField::new([x, z], spacing, columns, heights)?;
        Out::new(ground, 1, "ground")?.hand_over(AfterswingGround(Arc::new(field)));
        Ok(())
    })
}

/// Makes a ground of triangles in world space, which may have storeys above each other.
///
/// # Safety
///
/// `triangles` must have nine numbers for each of `count`, and `ground` room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_ground_mesh(
    count: usize,
    triangles: *const f64,
    ground: *mut *mut AfterswingGround,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the arrays, and for room for the result.
    guard(|| unsafe {
        let mesh = MeshGround::new(many_of(triangles, count, "triangles")?)?;
        Out::new(ground, 1, "ground")?.hand_over(AfterswingGround(Arc::new(mesh)));
        Ok(())
    })
}

/// Reads a glTF or GLB mesh, an ESRI ASCII grid or a .npy array of heights. `options` may be null.
///
/// # Safety
///
/// `path` and the options' strings must end in NUL, and `ground` must have room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_ground_load(
    path: *const c_char,
    options: *const AfterswingGroundOptions,
    ground: *mut *mut AfterswingGround,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the strings, and for room for the result.
    guard(|| unsafe {
        let mut reading = GroundOptions::default();
        if !options.is_null() {
            let options = one(options, "options")?;
            check_reserved(&options.reserved, "the options")?;
            reading.unit = optional_text(options.unit, "unit")?.map(str::parse).transpose()?;
            reading.up = optional_text(options.up, "up")?.map(str::parse).transpose()?;
            reading.spacing = Some(options.spacing).filter(|&spacing| spacing != 0.0);
            reading.origin = Some(options.origin).filter(|&origin| origin != [0.0; 2]);
        }
        let asset = GroundAsset::load(text(path, "path")?, &reading)?;
        Out::new(ground, 1, "ground")?.hand_over(AfterswingGround(asset.ground));
        Ok(())
    })
}

/// Makes a ground that asks the caller. `user` may be null.
///
/// # Safety
///
/// `surfaces` must be safe to call with `user` from any thread, for as long as a crowd has the
/// ground. `ground` must have room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_ground_from_function(
    surfaces: AfterswingSurfaces,
    user: *mut c_void,
    ground: *mut *mut AfterswingGround,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for room for the result.
    guard(|| unsafe {
        if surfaces.is_none() {
            return Err(Failure(AfterswingStatus::BadPointer, "surfaces is null".to_owned()));
        }
        let own = CallersGround { surfaces, user: User(user) };
        Out::new(ground, 1, "ground")?.hand_over(AfterswingGround(Arc::new(own)));
        Ok(())
    })
}

/// Gives a ground up. Crowds that have it keep it. Null is allowed.
///
/// # Safety
///
/// `ground` must be null, or a live ground that no other thread is using. Afterwards it may not be
/// used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_ground_free(ground: *mut AfterswingGround) {
    // SAFETY: a live ground is a box from this library, and the caller gives it up.
    unsafe { free(ground) }
}

/// Writes the height of the surface under each point, which is not finite where there is none, and
/// its upward unit normal. `normals` may be null.
///
/// # Safety
///
/// `ground` must be a live ground. `heights` must have room for `count` numbers, and `points` and
/// `normals` three for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_ground_surfaces(
    ground: *const AfterswingGround,
    count: usize,
    points: *const f64,
    heights: *mut f64,
    normals: *mut f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the ground, and for the length of each array.
    guard(|| unsafe {
        let points = many_of(points, count, "points")?;
        let heights_out = Out::new(heights, count, "heights")?;
        let normals_out = Out::optional(normals.cast::<[f64; 3]>(), count, "normals")?;
        let mut heights = vec![f64::NEG_INFINITY; count];
        let mut normals = vec![[0.0, 1.0, 0.0]; count];
        one(ground, "ground")?.0.surfaces(points, &mut heights, &mut normals);
        heights_out.fill(heights);
        normals_out.fill(normals);
        Ok(())
    })
}

/// Gives the crowd a ground to walk on and to fall to. Null takes it away. A snapshot does not hold
/// it.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ground` must be null or a live
/// ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_ground(
    crowd: *mut AfterswingCrowd,
    ground: *const AfterswingGround,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd and the ground.
    guard(|| unsafe {
        let ground = if ground.is_null() { None } else { Some(one(ground, "ground")?.0.clone()) };
        one_mut(crowd, "crowd")?.crowd.set_ground(ground);
        Ok(())
    })
}
