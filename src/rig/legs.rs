//! Which joints are legs, and what the clips show of their build.

use glam::DVec3;

use super::anatomy::{Anatomy, Limb, Side};
use super::facing::Facing;
use super::{Clip, Skeleton};

/// A foot's contact is one bit of a byte.
pub(crate) const MAX_LEGS: usize = 8;
/// A human's leg from the hip to the ankle, in metres. Lengths that are given for a human grow with it.
pub(crate) const HUMAN_LEG: f64 = 0.86;
/// An arm is a foreleg if its hand stands within this share of the hips' height over the hind feet.
const LOW_HAND: f64 = 0.3;
/// The most frames of one clip that a leg's build is judged by.
const SAMPLES: usize = 48;

/// Each joint descends from the one before. Joints between two of them keep their place on that bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leg {
    pub hip: usize,
    pub knee: usize,
    pub ankle: usize,
    /// The joint that stays put while the foot is planted. It is the ankle if that has no child.
    pub toe: usize,
}

/// What solving a leg needs to know beside its pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LegBuild {
    /// The way that the knee points, in the hip joint's own axes.
    pub bend: DVec3,
    /// The body's left, in the ankle's own axes. Unlike the foot's forward, it stays level as the heel lifts.
    pub left: DVec3,
    /// Metres from the hip by way of the knee to the ankle.
    pub length: f64,
    /// Metres that the sole reaches behind the toe joint, and ahead of it.
    pub heel: f64,
    pub tip: f64,
}

/// The legs that the joints' names tell of: left before right, and hind before fore.
pub(crate) fn find(skeleton: &Skeleton) -> Vec<Leg> {
    let anatomy = Anatomy::of(skeleton);
    let pair = |limb: &dyn Fn(Side) -> Option<Limb>| {
        let leg = |side: Side| limb(side).and_then(|limb| Leg::between(skeleton, limb));
        Some([leg(Side::Left)?, leg(Side::Right)?])
    };
    let Some(hind) = pair(&|side| anatomy.leg(side)) else { return Vec::new() };
    let mut legs = hind.to_vec();
    if let Some(fore) = pair(&|side| anatomy.foreleg(side).or_else(|| anatomy.arm(side))) {
        let standing = skeleton.standing_positions();
        let stands = fore.iter().zip(&hind).all(|(fore, hind)| fore.stands_with(hind, &standing));
        if stands && fore.iter().all(|leg| hind.iter().all(|other| leg.is_apart(other, skeleton))) {
            legs.extend(fore);
        }
    }
    legs.retain(|_| hind[0].is_apart(&hind[1], skeleton));
    legs
}

impl Leg {
    /// The knee is the joint nearest the middle, which passes over twist joints. `None` if the limb
    /// has no two bones of any length.
    pub fn between(skeleton: &Skeleton, limb: Limb) -> Option<Self> {
        let chain = skeleton.chain(limb.top, limb.bottom)?;
        let rest = skeleton.rest_positions();
        let mut along = vec![0.0];
        for [above, below] in chain.array_windows() {
            along.push(along[along.len() - 1] + rest[*above].distance(rest[*below]));
        }
        let length = along[along.len() - 1];
        let off_middle = |index: &usize| (along[*index] - length / 2.0).abs();
        let inner = (0..chain.len()).filter(|&index| along[index] > 0.0 && along[index] < length);
        let knee = inner.min_by(|a, b| off_middle(a).total_cmp(&off_middle(b)))?;

        let ankle = limb.bottom;
        let children = (0..skeleton.len())
            .filter(|&joint| skeleton.joints()[joint].parent == Some(ankle))
            .map(|joint| (joint, rest[joint].distance(rest[ankle])));
        // A heel marker is nearer than the ball of the foot.
        let toe = children.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(ankle, |(joint, _)| joint);
        Some(Self { hip: limb.top, knee: chain[knee], ankle, toe })
    }

    /// Whether neither leg hangs from the other.
    pub fn is_apart(&self, other: &Self, skeleton: &Skeleton) -> bool {
        skeleton.chain(self.hip, other.hip).is_none()
            && skeleton.chain(other.hip, self.hip).is_none()
    }

    /// Metres from the hip by way of the knee to the ankle, in a pose of world positions.
    pub fn length(&self, position: impl Fn(usize) -> DVec3) -> f64 {
        let knee = position(self.knee);
        position(self.hip).distance(knee) + knee.distance(position(self.ankle))
    }

    /// Whether this limb reaches down to the floor that a `hind` leg stands on, well ahead of it.
    fn stands_with(&self, hind: &Self, pose: &[DVec3]) -> bool {
        let floor = pose[hind.toe].y;
        let hip_height = pose[hind.hip].y - floor;
        let ahead = (pose[self.hip] - pose[hind.hip]).with_y(0.0).length();
        hip_height > 0.5 * hind.length(|joint| pose[joint])
            && ahead > 0.5 * hip_height
            && pose[self.hip].y - floor > 0.5 * hip_height
            && (pose[self.toe].y - floor).abs() < LOW_HAND * hip_height
    }
}

impl LegBuild {
    /// Judges by the clips, since a rest pose has straight knees and need not stand.
    pub fn of_all(legs: &[Leg], skeleton: &Skeleton, clips: &[Clip]) -> Vec<Self> {
        let facing = Facing::of(skeleton);
        let rest = skeleton.rest_positions();
        let mut builds = Vec::from_iter(legs.iter().map(|leg| Self::at_rest(leg, skeleton, &rest)));
        let mut pose = skeleton.rest_pose();
        for clip in clips {
            let frames = clip.frames().len();
            for frame in (0..frames).step_by(frames.div_ceil(SAMPLES)) {
                clip.widen_frame(frame, &mut pose);
                skeleton.compose(&mut pose);
                let left = facing.left(|joint| pose[joint]);
                for (build, leg) in builds.iter_mut().zip(legs) {
                    let hip = pose[leg.hip];
                    let down = (pose[leg.ankle].position - hip.position).normalize_or_zero();
                    let bulge =
                        (pose[leg.knee].position - hip.position).reject_from_normalized(down);
                    // A knee that no clip bends points forward.
                    let forward = down.cross(left) * (0.01 * build.length);
                    build.bend += hip.rotation.conjugate() * (bulge + forward);
                    build.left += pose[leg.ankle].rotation.conjugate() * left;
                }
            }
        }
        for build in &mut builds {
            build.bend = build.bend.normalize_or(DVec3::Z);
            build.left = build.left.normalize_or(DVec3::X);
        }
        builds
    }

    fn at_rest(leg: &Leg, skeleton: &Skeleton, rest: &[DVec3]) -> Self {
        let length = leg.length(|joint| rest[joint]);
        let foot = rest[leg.toe].distance(rest[leg.ankle]);
        let beyond =
            skeleton.branch(leg.toe).into_iter().map(|it| rest[it].distance(rest[leg.toe]));
        // No joint marks the back of a heel, and often none the tip of a toe.
        let flesh = 0.05 * length;
        Self {
            bend: DVec3::ZERO,
            left: DVec3::ZERO,
            length,
            heel: foot + flesh,
            tip: beyond.fold(flesh, f64::max).min(0.2 * length),
        }
    }
}
