//! The pace of a walk or a run, which tells of a wrong frame rate. Lengths and rates are for a human.

use glam::Vec3Swizzles;

use super::{Body, Motion, Reading};

/// A step puts one ankle at least this many metres before the other.
const MIN_LEAD: f32 = 0.12;
/// Nobody takes more steps a second than this, or long ones at fewer than this.
const FASTEST: f32 = 5.5;
const SLOWEST: f32 = 0.85;
/// A step is long if the hips travel this many metres in it. Shorter ones can have any pace.
const LONG_STEP: f32 = 0.35;
/// In a gait, steps within this share of the median's time fill this share of the clip. A dance has
/// the odd slow step.
const LIKE_STEP: f32 = 0.3;
const GAIT: f32 = 0.3;

/// The median step of a clip.
pub(super) struct Cadence {
    pub steps_a_second: f32,
    /// The metres that the hips travel in it.
    step: f32,
}

impl Cadence {
    /// A step lasts from one time that the feet pass each other to the next.
    pub fn of(motion: &Motion, body: &Body) -> Option<Self> {
        let [[left_hip, _, left], [right_hip, _, right]] = body.human.as_ref()?.legs;
        let lead = |frame: usize| {
            let at = motion.frame(frame);
            let across = (at[left_hip] - at[right_hip]).xz().normalize_or_zero();
            across.perp_dot((at[left] - at[right]).xz())
        };
        let hips = |frame: usize| motion.frame(frame)[body.pelvis].xz();
        let mut seconds = Vec::new();
        let mut metres = Vec::new();
        for shot in &motion.shots {
            let leads = Vec::from_iter(shot.clone().map(lead));
            for [from, to] in passings(&leads, MIN_LEAD * motion.size).array_windows() {
                let [frame, last] = [from, to].map(|&it| shot.start + it as usize);
                seconds.push(Reading { value: (to - from) / motion.fps as f32, frame });
                metres.push(Reading { value: hips(frame).distance(hips(last)), frame });
            }
        }
        let usual = Reading::quantile(seconds.clone(), 0.5)?.value;
        let like =
            seconds.iter().map(|it| it.value).filter(|it| (it - usual).abs() < LIKE_STEP * usual);
        let step = Reading::quantile(metres, 0.5)?.value;
        let is_gait = like.sum::<f32>() > GAIT * motion.seconds(&(0..motion.frames));
        is_gait.then_some(Self { steps_a_second: 1.0 / usual, step })
    }

    /// Says so if no person of `size` steps at this pace.
    pub fn doubt(&self, size: f32) -> Option<String> {
        let pace = self.steps_a_second * size.sqrt();
        if self.step < LONG_STEP * size || (SLOWEST..=FASTEST).contains(&pace) {
            return None;
        }
        let (too, rate) = if pace > FASTEST { ("fast", "lower") } else { ("slow", "higher") };
        Some(format!(
            "it takes {:.1} steps a second of {:.2} m, too {too} for a person, so its true frame rate \
             may be {rate}; --fps states it",
            self.steps_a_second, self.step
        ))
    }
}

/// The times, in frames, at which `leads` changes sign on its way from beyond `least` on one side to
/// beyond it on the other.
fn passings(leads: &[f32], least: f32) -> Vec<f32> {
    let mut passings = Vec::new();
    let mut last_zero = None;
    let mut was_ahead = None;
    for (index, &[before, now]) in leads.array_windows().enumerate() {
        if (before > 0.0) != (now > 0.0) {
            last_zero = Some(index as f32 + before / (before - now));
        }
        if now.abs() > least && was_ahead.replace(now > 0.0) == Some(now <= 0.0) {
            passings.extend(last_zero);
        }
    }
    passings
}
