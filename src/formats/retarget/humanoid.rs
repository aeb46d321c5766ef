//! A skeleton's human body: its trunk and its four limbs.

use glam::DVec3;

use super::figure::Figure;
use super::geometry::{between, centre};
use super::labels::{self, ARM, LEG, Labels, SIDES, TRUNK};
use super::shape;
use crate::math::DTransform;
use crate::rig::anatomy::Anatomy;

/// A torso that rises less steeply than this sine is a four-legged animal's, if its limbs hang.
const LEVEL_TORSO: f64 = 0.6;
/// A limb hangs if it falls at least as steeply as this sine.
const HANGING: f64 = 0.7;

/// An arm or a leg.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limb {
    /// The shoulder or the hip.
    pub top: usize,
    /// The elbow or the knee.
    pub middle: usize,
    /// The wrist or the ankle.
    pub end: usize,
}

impl Limb {
    /// The joints at the two ends of the upper and of the lower bone.
    pub fn bones(self) -> [[usize; 2]; 2] {
        [[self.top, self.middle], [self.middle, self.end]]
    }

    /// The unit directions of the upper and the lower bone, in a world-space pose.
    pub fn directions(self, pose: &[DTransform]) -> [DVec3; 2] {
        self.bones().map(|[from, to]| between(pose, from, to).normalize_or_zero())
    }
}

/// In each pair, the left comes first.
#[derive(Debug)]
pub(super) struct Humanoid {
    /// The bones that pair one to one, which are all but those of the spine and the neck.
    pub labels: Labels,
    /// The joint that the whole body hangs from.
    pub hips: usize,
    /// The joint that turns with the pelvic bone. Some rigs have it below `hips`.
    pub pelvis: usize,
    /// The joints after the hips, up to the one that carries the arms. There is at least one.
    pub spine: Vec<usize>,
    /// The joints between the spine and the head.
    pub neck: Vec<usize>,
    pub head: Option<usize>,
    pub legs: [Limb; 2],
    pub arms: [Limb; 2],
    pub toes: [Option<usize>; 2],
    /// Whether some limb was known only by its shape.
    pub is_by_shape: bool,
}

impl Humanoid {
    /// The bones that are known without a look at the shape: `given`, stated, and then named.
    pub fn known_bones(figure: &Figure, given: &Labels) -> Labels {
        let mut labels = given.clone();
        for (bone, joint) in &figure.stated {
            labels::add(&mut labels, bone.clone(), *joint);
        }
        labels::add_named(&mut labels, figure);
        labels
    }

    /// The error says what the figure lacks, as the end of a sentence about it.
    pub fn find(figure: &Figure, given: &Labels) -> Result<Self, String> {
        let mut labels = Self::known_bones(figure, given);
        let missing = |labels: &Labels| {
            Vec::from_iter(labels::limb_bones().filter(|bone| !labels.contains_key(bone)))
        };
        let is_by_shape = !missing(&labels).is_empty();
        if is_by_shape {
            shape::add_limbs(&mut labels, figure);
        }
        let missing = missing(&labels);
        if !missing.is_empty() {
            return Err(format!("has no {}", missing.join(", ")));
        }
        let mut human = Self { is_by_shape, ..Self::joined(figure, labels)? };
        if human.is_on_all_fours(&figure.rest) && !figure.is_points {
            return Err("stands on four legs".to_owned());
        }
        human.add_small_bones(figure);
        Ok(human)
    }

    /// Finds the trunk that joins the limbs of `labels`.
    fn joined(figure: &Figure, mut labels: Labels) -> Result<Self, String> {
        let limb = |side: &str, parts: [&str; 3]| {
            let [top, middle, end] = parts.map(|part| labels[&format!("{side}{part}")]);
            if figure.is_below(middle, top) && figure.is_below(end, middle) {
                return Ok(Limb { top, middle, end });
            }
            let [top, middle, end] = [top, middle, end].map(|joint| figure.name(joint));
            Err(format!(
                "has no chain from {side}{} {top:?} through {middle:?} to {end:?}",
                parts[0]
            ))
        };
        let legs = [limb("left", LEG)?, limb("right", LEG)?];
        let arms = [limb("left", ARM)?, limb("right", ARM)?];

        let fork = |[left, right]: [Limb; 2]| {
            let fork = figure.skeleton.common_ancestor(&[left.top, right.top]);
            fork.filter(|&fork| fork != left.top && fork != right.top)
        };
        let pelvis = fork(legs).ok_or("has no hips that join its legs")?;
        let mut chest = fork(arms).ok_or("has no chest that joins its arms")?;
        // 3ds Max hangs the arms from the neck, and the legs from the spine.
        if Anatomy::of(figure.skeleton).stem(chest) == "neck" {
            chest = figure.parent(chest).unwrap_or(chest);
        }
        let top = figure.skeleton.common_ancestor(&[pelvis, chest]);
        let top = top.ok_or("has no spine that joins its arms to its legs")?;
        let hips = labels.get("hips").copied().filter(|&it| figure.is_below(top, it));
        let hips = hips.unwrap_or(top);
        let mut spine = figure.path_after(hips, chest);
        if spine.is_empty() {
            if pelvis == chest {
                return Err("has no spine between its hips and its arms".to_owned());
            }
            // The pelvis hangs from a torso of one piece.
            spine.push(chest);
        }
        let pelvis = if spine.contains(&pelvis) { hips } else { pelvis };

        let head = labels.get("head").copied().filter(|&head| figure.is_below(head, chest));
        let head = head.or_else(|| unnamed_head(figure, chest, arms));
        let mut neck = head.map_or(Vec::new(), |head| figure.path_after(chest, head));
        neck.pop();
        labels.retain(|bone, joint| {
            let is_trunk = *joint == hips || spine.contains(joint) || neck.contains(joint);
            !is_trunk && !TRUNK.contains(&bone.as_str()) && bone != "head"
        });
        labels.insert("hips".to_owned(), hips);
        labels.extend(head.map(|head| ("head".to_owned(), head)));
        let toes = [None; 2];
        Ok(Self { labels, hips, pelvis, spine, neck, head, legs, arms, toes, is_by_shape: false })
    }

    /// Adds the collar bones, the fingers and the toes.
    fn add_small_bones(&mut self, figure: &Figure) {
        let anatomy = Anatomy::of(figure.skeleton);
        for (index, (_, side)) in SIDES.into_iter().enumerate() {
            let arm = self.arms[index];
            let mut above_arm = figure.path_after(self.chest(), arm.top).into_iter();
            if let Some(collar) = above_arm.find(|joint| !self.neck.contains(joint)) {
                labels::add(&mut self.labels, format!("{side}Shoulder"), collar);
            }
            labels::add_fingers(&mut self.labels, figure, &anatomy, side, arm.end);

            let foot = self.legs[index].end;
            let bone = format!("{side}Toes");
            if let Some(toes) = labels::toes_of(figure, &anatomy, foot) {
                labels::add(&mut self.labels, bone.clone(), toes);
            }
            self.toes[index] =
                self.labels.get(&bone).copied().filter(|&it| figure.is_below(it, foot));
        }
    }

    fn is_on_all_fours(&self, pose: &[DTransform]) -> bool {
        let hangs = |limb: &Limb| between(pose, limb.end, limb.top).normalize_or_zero().y > HANGING;
        self.up(pose).y.abs() < LEVEL_TORSO && self.legs.iter().chain(&self.arms).all(hangs)
    }

    /// The joint that carries the arms.
    pub fn chest(&self) -> usize {
        self.spine[self.spine.len() - 1]
    }

    /// The unit direction from the right hip to the left, in a world-space pose.
    pub fn left(&self, pose: &[DTransform]) -> DVec3 {
        let [left, right] = self.legs;
        let across = between(pose, right.top, left.top).try_normalize();
        // Both thighs may start at one point.
        across.unwrap_or_else(|| between(pose, right.middle, left.middle).normalize_or_zero())
    }

    /// The unit direction from the hips to the shoulders, in a world-space pose.
    pub fn up(&self, pose: &[DTransform]) -> DVec3 {
        let tops = |limbs: [Limb; 2]| centre(pose, &limbs.map(|limb| limb.top));
        (tops(self.arms) - tops(self.legs)).normalize_or_zero()
    }

    /// The bone that a joint is. All of the spine is `spine`, and all of the neck `neck`.
    pub fn bone_of(&self, joint: usize) -> Option<&str> {
        if self.spine.contains(&joint) {
            return Some("spine");
        }
        if self.neck.contains(&joint) {
            return Some("neck");
        }
        self.labels.iter().find(|&(_, &it)| it == joint).map(|(bone, _)| bone.as_str())
    }
}

/// The head of a figure whose names do not tell. The neck is the chest's branch that starts
/// nearest to the middle of the shoulders,
/// and the head is where that forks or ends, or the third joint of it.
fn unnamed_head(figure: &Figure, chest: usize, arms: [Limb; 2]) -> Option<usize> {
    const MAX_NECK: usize = 2;
    let children = figure.children();
    let shoulders = centre(&figure.rest, &arms.map(|arm| arm.top));
    let leads_to_arm =
        |joint: usize| arms.iter().any(|arm| arm.top == joint || figure.is_below(arm.top, joint));
    let distance = |joint: &usize| figure.rest[*joint].position.distance(shoulders);
    let branches = children[chest].iter().copied().filter(|&joint| !leads_to_arm(joint));
    let mut head = branches.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    for _ in 0..MAX_NECK {
        let [only] = children[head][..] else { break };
        head = only;
    }
    Some(head)
}
