//! Root motion sources, and how characters move.

use afterswing::settings::Curve;
use afterswing::{Finish, Source};

use crate::boundary::{
    AfterswingStatus, Out, Outcome, check_reserved, guard, many, many_of, many_or_none, numbered,
};
use crate::control::{crowd_and_ids, crowd_and_ids_to_read};
use crate::{AfterswingCrowd, AfterswingRoot};

/// What a source does, and what its `vector` is.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum AfterswingSourceKind {
    /// A steady velocity, which is the vector, in m/s.
    Constant = 0,
    /// A `speed` away from the vector, while within `radius` of it.
    Radial = 1,
    /// Arrives at the vector after `seconds`.
    MoveTo = 2,
    /// Covers the vector in `seconds`, on an arc that is `height` over the straight line.
    Jump = 3,
}

/// What a source does to its character's velocity when it ends.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum AfterswingFinish {
    /// A move-to stops, and any other source keeps its velocity.
    Default = 0,
    /// The source's last velocity carries on, until the ground brakes it.
    Keep = 1,
    /// The `finish_velocity` carries on instead.
    Set = 2,
    /// The last velocity carries on, but no faster than `finish_speed`.
    Clamp = 3,
}

/// Keys in order of x, joined by straight lines. With no keys, there is no curve.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingCurve {
    /// Each key's x and y.
    pub keys: *const f64,
    /// The number of keys.
    pub count: usize,
}

/// Motion that is given to a character's root, in world axes and metres. Start from zeros.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingSource {
    /// An `AfterswingSourceKind`.
    pub kind: u32,
    /// Of the sources that override, the highest priority wins, and then the newest.
    pub priority: i32,
    /// The velocity, centre, target or travel, as the kind says.
    pub vector: [f64; 3],
    /// How long the source lasts. With 0, a constant or radial one lasts until it is removed.
    pub seconds: f64,
    /// A radial source's reach, in metres.
    pub radius: f64,
    /// A radial source's speed, in m/s. A negative one pulls.
    pub speed: f64,
    /// A jump's height, in metres.
    pub height: f64,
    /// Leads from the share of the time that has passed to a factor on a constant or radial speed,
    /// or to the progress of a move or a jump.
    pub curve: AfterswingCurve,
    /// Leads from a radial source's distance, as a share of its radius, to a factor on its speed.
    pub falloff: AfterswingCurve,
    /// Whether the source adds to the character's velocity, instead of overriding it.
    pub additive: bool,
    /// An `AfterswingFinish`.
    pub finish: u32,
    /// The velocity that the finish sets, in m/s.
    pub finish_velocity: [f64; 3],
    /// The speed that the finish clamps to, in m/s.
    pub finish_speed: f64,
    /// Must be zero.
    pub reserved: [u64; 2],
}

/// How a character moved in the latest step.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingMovement {
    /// The root's velocity, in m/s and world axes.
    pub velocity: [f64; 3],
    /// Whether the character is in the air over the crowd's ground.
    pub falling: bool,
    /// The metres to the ground. It is NaN without a ground, or with a root that is set.
    pub ground_distance: f64,
    /// The world height of the ground that the last query found, or NaN if it found none.
    pub ground_height: f64,
    /// The seconds since the last query of the ground.
    pub ground_age: f64,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

impl AfterswingCurve {
    /// # Safety
    ///
    /// `keys` must have two numbers for each of `count`.
    unsafe fn copied(self) -> Outcome<Option<Curve>> {
        // SAFETY: the caller vouches for the length.
        let keys = unsafe { many_of(self.keys, self.count, "a curve's keys") }?;
        Ok((!keys.is_empty()).then(|| Curve(keys.to_vec())))
    }
}

impl AfterswingSource {
    /// # Safety
    ///
    /// Each curve must have its keys.
    unsafe fn checked(&self) -> Outcome<Source> {
        use AfterswingSourceKind::{Constant, Jump, MoveTo, Radial};

        check_reserved(&self.reserved, "a source")?;
        // SAFETY: the caller vouches for both curves.
        let (curve, falloff) = unsafe { (self.curve.copied()?, self.falloff.copied()?) };
        let mut source =
            match numbered(&[Constant, Radial, MoveTo, Jump], self.kind, "kind of source")? {
                Constant => Source::constant(self.vector),
                Radial => Source::radial(self.vector, self.radius, self.speed, falloff),
                MoveTo => Source::move_to(self.vector, self.seconds),
                Jump => Source::jump(self.vector, self.height, self.seconds),
            };
        if self.seconds != 0.0 {
            source = source.lasting(self.seconds);
        }
        if let Some(curve) = curve {
            source = source.curve(curve);
        }
        if self.additive {
            source = source.additive();
        }
        let finishes = [
            None,
            Some(Finish::Keep),
            Some(Finish::Set(self.finish_velocity)),
            Some(Finish::Clamp(self.finish_speed)),
        ];
        if let Some(finish) = numbered(&finishes, self.finish, "finish")? {
            source = source.finish(finish);
        }
        Ok(source.priority(self.priority))
    }
}

/// Starts a source on each character with the next step, in place of any that it has under `name`.
/// The caller picks the name, so that a server and its clients agree.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `sources` must each have
/// `count` entries, and each curve its keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_add_sources(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    name: u32,
    sources: *const AfterswingSource,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let sources = many(sources, count, "sources")?.iter().map(|source| source.checked());
        Ok(crowd.add_sources(ids, name, &sources.collect::<Outcome<Vec<_>>>()?)?)
    })
}

/// Ends a source now, with its finish. One that has ended already is no error.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_remove_sources(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    name: u32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.remove_sources(ids, name)?)
    })
}

/// Moves the target of a move-to, or the centre of a radial source, to a world position.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `targets` three numbers for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_source_targets(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    name: u32,
    targets: *const f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_source_targets(ids, name, many_of(targets, count, "targets")?)?)
    })
}

/// Writes whether each character's source of that name is still running.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `running` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_has_sources(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    name: u32,
    running: *mut bool,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(running, count, "running")?.fill_for(ids, |id| crowd.has_source(id, name))
    })
}

/// Scales the travel of clips and montages, and not the pose. Null `scales` goes back to the
/// config's.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `scales` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_set_translation_scales(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    scales: *const f64,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        Ok(crowd.set_translation_scales(ids, &many_or_none(scales, count, "scales")?)?)
    })
}

/// Takes the animation's root motion that has built up while the caller set each root. It is in the
/// root's own space as of the last call.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` and `motions` must each have
/// `count` entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_consume_root_motions(
    crowd: *mut AfterswingCrowd,
    count: usize,
    ids: *const u64,
    motions: *mut AfterswingRoot,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids(crowd, count, ids)?;
        let out = Out::new(motions, count, "motions")?;
        out.fill(crowd.consume_root_motions(ids)?.into_iter().map(bytemuck::cast));
        Ok(())
    })
}

/// Writes how each character moved in the latest step.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `ids` must have `count` entries, and
/// `movements` room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_movements(
    crowd: *const AfterswingCrowd,
    count: usize,
    ids: *const u64,
    movements: *mut AfterswingMovement,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, and for the length of each array.
    guard(|| unsafe {
        let (crowd, ids) = crowd_and_ids_to_read(crowd, count, ids)?;
        Out::new(movements, count, "movements")?.fill_for(ids, |id| {
            let movement = crowd.movement(id)?;
            Ok(AfterswingMovement {
                velocity: movement.velocity,
                falling: movement.falling,
                ground_distance: movement.ground_distance.unwrap_or(f64::NAN),
                ground_height: movement.ground_height.unwrap_or(f64::NAN),
                ground_age: movement.ground_age,
                reserved: [0; 2],
            })
        })
    })
}
