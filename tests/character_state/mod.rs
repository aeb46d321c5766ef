//! Tags pick a held pose, which shows over its mask without a pop, and actions play in its place.

mod actions;
mod binding;
mod overlay;
mod resolver;
mod tags;

use crate::support::*;
use afterswing::settings::Config;
use afterswing::{CharacterId, Clip, Crowd, Play, Rig, Root, Spawn, Transform, scene};
use glam::Vec3;

const TAGS: &str = "tags.names = ['State.Crouching', 'State.Moving.Sprint', 'State.Moving.Walk', 'Tired', 'Action.Wave', 'Action.Nod']
    overlay.mask = [{ bone = 'Spine1' }]
    overlay.spine = [{ bone = 'Spine1', weight = 0.25 }, { bone = 'Spine3', weight = 0.75 }]";
const TORCH: &str = "name = 'torch'; fallback_held_pose_animation = 'arms30'
    held_pose_animations = [{ tag = 'Tired', animation = 'arms150' }]
    presentation_actions = [{ tag = 'Action.Wave', animation = 'arms90', blend_in = 0.1, blend_out = 0.4 }]";
const WALK: usize = 1;

/// The standard creature, with clips of one second in which it holds both arms forward.
fn rig() -> Rig {
    let standard = scene::standard_rig();
    let (skeleton, mut clips) = (standard.skeleton().clone(), standard.clips().to_vec());
    for degrees in (0..=150).step_by(30) {
        let mut pose = rest_pose(&skeleton);
        for arm in ["LeftArm", "RightArm"] {
            pose[skeleton.find(arm).unwrap()].rotation = about(Vec3::NEG_X, degrees as f32);
        }
        clips.push(Clip::new(format!("arms{degrees}"), 1.0, 64, pose.repeat(2)).unwrap());
    }
    Rig::new(skeleton, clips).unwrap()
}

/// Each of `items` changes the torch.
fn config(items: &[&str], changes: &str) -> afterswing::Result<Config> {
    let items = Vec::from_iter(items.iter().map(|item| entry(&[TORCH, item])));
    Config::from_toml(&layered(&[TAGS, &format!("item = [{}]", items.join(", ")), changes]))
}

/// A character, beside a twin that holds nothing.
struct Holder {
    crowd: Crowd,
    id: CharacterId,
}

impl Holder {
    /// It stands with its arms down, and has taken a step.
    fn new(items: &[&str], changes: &str) -> Self {
        Self::playing(&config(items, changes).unwrap(), 8)
    }

    fn playing(config: &Config, clip: usize) -> Self {
        static RIG: std::sync::LazyLock<Rig> = std::sync::LazyLock::new(rig);
        let mut crowd = Crowd::new(&RIG, config, 2).unwrap();
        let id =
            crowd.spawn_many(&[Spawn::at(Root::IDENTITY).playing(Play::clip(clip)); 2]).unwrap()[0];
        crowd.step();
        Self { crowd, id }
    }

    fn holding(mut self, item: &str) -> Self {
        self.crowd.set_item(self.id, Some(item)).unwrap();
        self
    }

    fn run(&mut self, seconds: f64) -> &mut Self {
        (0..(seconds * 60.0).round() as u32).for_each(|_| self.crowd.step());
        self
    }

    fn poses(&self) -> [&[Transform]; 2] {
        [0, 1].map(|row| self.crowd.frame().unwrap().pose(row).unwrap())
    }

    /// Degrees by which a joint is turned forward and up, in model space.
    fn raised(&self, joint: &str) -> f32 {
        let [x, _, _, w] =
            self.poses()[0][self.crowd.rig().skeleton().find(joint).unwrap()].rotation;
        -2.0 * libm::atan2f(x, w).to_degrees()
    }

    fn held_pose(&self) -> Option<&str> {
        self.crowd.held_pose(self.id).unwrap().map(|clip| self.crowd.rig().clips()[clip].name())
    }
}
