//! Finds the frames at which a clip jumps instead of moving.
//!
//! Distances and speeds are for a human, and scale with the figure.

use afterswing_kernels::Isa;
use glam::Vec3;

use super::Skeleton;

/// A smaller excess over the surrounding motion is never a cut, in metres.
pub(crate) const MIN_JUMP: f32 = 0.15;
/// A lone jump is this many times both adjacent moves, plus `LONE_SPEED` metres a second.
const LONE_FACTOR: f32 = 4.0;
const LONE_SPEED: f32 = 4.0;
/// One of several jumps in a row is this many times the usual move on either side, plus
/// `BURST_SPEED`. That is faster than a limb, so a sudden strike is no cut.
const BURST_FACTOR: f32 = 3.0;
const BURST_SPEED: f32 = 15.0;
/// The seconds on each side from which the usual move is taken.
const WINDOW: f64 = 0.15;
/// A reference pose at the start is gone within this many seconds.
const LEAD_IN: f64 = 0.1;
/// A reference pose is being blended out if, over the first three frames, joints stray from their
/// velocity after the lead-in by a mean of this many metres a second.
const BLEND_SPEED: f32 = 8.0;
/// The seconds that such a blend is taken to last, with the overshoot that ends it.
const BLEND: f64 = 0.07;

/// For each frame of world `positions`, whether the clip jumps into it; and the first frame after
/// any leading reference pose.
pub(crate) fn find(positions: &[Vec3], fps: f64, skeleton: &Skeleton) -> (Vec<bool>, usize) {
    let motion = Motion { positions, joints: skeleton.len(), fps, stature: skeleton.stature() };
    let cuts = motion.cuts();
    let first = (1..=motion.lead_in().min(cuts.len() - 1)).rfind(|&frame| cuts[frame]);
    (cuts, first.unwrap_or(0))
}

/// Whether any number changes by more than `least`.
pub(crate) fn any_differs(isa: Isa, before: &[f32], now: &[f32], least: f32) -> bool {
    isa.widen(
        #[inline(always)]
        || {
            let mut any = false;
            for (before, now) in before.iter().zip(now) {
                any |= (now - before).abs() > least;
            }
            any
        },
    )
}

/// A clip's world positions, frame after frame.
struct Motion<'a> {
    positions: &'a [Vec3],
    joints: usize,
    fps: f64,
    stature: f64,
}

impl Motion<'_> {
    /// For each frame, whether the clip jumps into it.
    fn cuts(&self) -> Vec<bool> {
        let frames = self.positions.len() / self.joints;
        let mut cuts = vec![false; frames];
        let floor = |speed: f32| MIN_JUMP.max(speed / self.fps as f32);
        let window = ((WINDOW * self.fps) as usize).clamp(3, 64);
        let isa = Isa::widest();
        let blended = self.blended_frames(frames);
        cuts[1..][..blended].fill(true);
        for frame in blended + 1..frames {
            cuts[frame] = self.could_jump(isa, frame)
                && (0..self.joints).any(|joint| {
                    let moved = self.travel(frame, joint).length();
                    let exceeds = |floor: f32, factor: f32, reach: usize| {
                        moved > floor
                            && (self.usual_move(&cuts, frame, joint, reach))
                                .is_some_and(|usual| moved - factor * usual > floor)
                    };
                    exceeds(floor(LONE_SPEED), LONE_FACTOR, 1)
                        || exceeds(floor(BURST_SPEED), BURST_FACTOR, window)
                });
        }
        cuts
    }

    /// A quick look at all coordinates at once, which nearly every frame passes.
    fn could_jump(&self, isa: Isa, frame: usize) -> bool {
        let both: &[f32] =
            bytemuck::cast_slice(&self.positions[(frame - 1) * self.joints..][..2 * self.joints]);
        let (before, now) = both.split_at(both.len() / 2);
        any_differs(isa, before, now, MIN_JUMP * self.stature as f32 / 2.0)
    }

    /// The last frame that a cut may lead into and still end a leading reference pose.
    fn lead_in(&self) -> usize {
        ((LEAD_IN * self.fps) as usize).max(1)
    }

    /// How many frames after the first belong to a blend out of a reference pose.
    fn blended_frames(&self, frames: usize) -> usize {
        let blend = (BLEND * self.fps) as usize;
        let settled = self.lead_in() + 1;
        let strays = |frame: usize| {
            let stray = |joint| self.travel(frame, joint).distance(self.travel(settled, joint));
            let mean = (0..self.joints).map(stray).sum::<f32>() / self.joints as f32;
            mean * self.fps as f32 > BLEND_SPEED
        };
        if blend >= 3 && settled < frames && (1..=3).all(strays) { blend } else { 0 }
    }

    /// A joint's move into `frame`, on a human scale.
    fn travel(&self, frame: usize, joint: usize) -> Vec3 {
        let index = frame * self.joints + joint;
        (self.positions[index] - self.positions[index - self.joints]) / self.stature as f32
    }

    /// The larger of the median moves before and after `frame`. Known cuts are left out.
    fn usual_move(&self, cuts: &[bool], frame: usize, joint: usize, reach: usize) -> Option<f32> {
        let sides = [frame.saturating_sub(reach).max(1)..frame, frame + 1..frame + 1 + reach];
        let medians = sides.into_iter().filter_map(|side| {
            let frames = side.filter(|&frame| cuts.get(frame) == Some(&false));
            let mut moves: Vec<_> =
                frames.map(|frame| self.travel(frame, joint).length()).collect();
            moves.sort_by(f32::total_cmp);
            moves.get(moves.len() / 2).copied()
        });
        medians.reduce(f32::max)
    }
}
