//! Finds the frames at which a clip jumps instead of moving.
//!
//! Distances and speeds are for a human, and scale with the figure.

use glam::Vec3;

/// A smaller excess over the surrounding motion is never a cut, in metres.
const MIN_JUMP: f32 = 0.15;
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
/// While a reference pose is blended out, this excess in metres is enough.
const LEAD_IN_JUMP: f32 = 0.01;

/// A clip's world positions, frame after frame.
pub(super) struct Motion<'a> {
    pub positions: &'a [Vec3],
    pub joints: usize,
    pub fps: f64,
    pub stature: f64,
}

impl Motion<'_> {
    /// For each frame, whether the clip jumps into it.
    pub fn cuts(&self) -> Vec<bool> {
        let frames = self.positions.len() / self.joints;
        let mut cuts = vec![false; frames];
        let floor = |speed: f32| MIN_JUMP.max(speed / self.fps as f32);
        let window = ((WINDOW * self.fps) as usize).clamp(3, 64);
        for frame in 1..frames {
            let blending_out = cuts[1] && frame <= self.lead_in();
            let burst_floor = if blending_out { LEAD_IN_JUMP } else { floor(BURST_SPEED) };
            cuts[frame] = (0..self.joints).any(|joint| {
                let moved = self.moved(frame, joint);
                let exceeds = |floor: f32, factor: f32, reach: usize| {
                    moved > floor
                        && (self.usual_move(&cuts, frame, joint, reach))
                            .is_some_and(|usual| moved - factor * usual > floor)
                };
                exceeds(floor(LONE_SPEED), LONE_FACTOR, 1)
                    || exceeds(burst_floor, BURST_FACTOR, window)
            });
        }
        cuts
    }

    /// The last frame that a cut may lead into and still end a leading reference pose.
    pub fn lead_in(&self) -> usize {
        ((LEAD_IN * self.fps) as usize).max(1)
    }

    /// How far a joint moved into `frame`, on a human scale.
    fn moved(&self, frame: usize, joint: usize) -> f32 {
        let index = frame * self.joints + joint;
        self.positions[index].distance(self.positions[index - self.joints]) / self.stature as f32
    }

    /// The larger of the median moves before and after `frame`. Known cuts are left out.
    fn usual_move(&self, cuts: &[bool], frame: usize, joint: usize, reach: usize) -> Option<f32> {
        let sides = [frame.saturating_sub(reach).max(1)..frame, frame + 1..frame + 1 + reach];
        let medians = sides.into_iter().filter_map(|side| {
            let frames = side.filter(|&frame| cuts.get(frame) == Some(&false));
            let mut moves: Vec<_> = frames.map(|frame| self.moved(frame, joint)).collect();
            moves.sort_by(f32::total_cmp);
            moves.get(moves.len() / 2).copied()
        });
        medians.reduce(f32::max)
    }
}
