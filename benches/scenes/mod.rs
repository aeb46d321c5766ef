//! The standard scene and its variations, each as a function that runs one step.

#![allow(dead_code)]

#[path = "../../tests/reference/mod.rs"]
mod reference;

use std::path::Path;
use std::sync::Arc;

use afterswing::scene::{self, Director};
use afterswing::settings::{Config, WarpSettings};
use afterswing::{Clip, Crowd, Detail, HeightField, Play, Rig, Simd, Spawn};
use reference::{Clips, Hints, Joint, Model, Place, Player};

pub const CHARACTERS: usize = 10_000;

const ITEMS: &str = "
overlay.mask = [{ bone = 'Spine1' }]
overlay.spine = [{ bone = 'Spine1' }, { bone = 'Spine2' }, { bone = 'Spine3' }]
item = [
    { name = 'left', fallback_held_pose_animation = 'wave', mask = [{ bone = 'Spine1', weight = 0 }, { bone = 'LeftCollar' }] },
    { name = 'right', fallback_held_pose_animation = 'run', mask = [{ bone = 'Spine1', weight = 0 }, { bone = 'RightCollar' }] },
    { name = 'both', fallback_held_pose_animation = 'idle' },
]";

pub type Stepper = Box<dyn FnMut() + Send>;

/// The standard scene, publishing to a feed in shared memory.
pub struct Scene {
    pub crowd: Crowd,
    pub director: Director,
}

impl Scene {
    pub fn standard() -> Self {
        Self::with(&scene::standard_config(), CHARACTERS)
    }

    pub fn with(config: &Config, characters: usize) -> Self {
        Self::in_memory(config, characters).with_feed()
    }

    fn with_feed(mut self) -> Self {
        let shared = Path::new("/dev/shm");
        let folder =
            if shared.is_dir() { tempfile::tempdir_in(shared) } else { tempfile::tempdir() };
        self.crowd.publish_to_feed(folder.unwrap().path().join("feed")).unwrap();
        self
    }

    pub fn in_memory(config: &Config, characters: usize) -> Self {
        Self::of(&scene::standard_rig(), config, characters)
    }

    fn of(rig: &Rig, config: &Config, characters: usize) -> Self {
        let mut crowd = Crowd::new(rig, config, characters).unwrap();
        let mut director = Director::standard(0);
        director.populate(&mut crowd).unwrap();
        Self { crowd, director }
    }

    /// 128 clips of ten times the length, whose rows no cache holds.
    pub fn with_many_long_clips() -> Self {
        let rig = scene::standard_rig();
        let lengthened = |clip: &Clip| {
            let cycle = Vec::from_iter(clip.frames().flatten().copied());
            Clip::new(clip.name(), clip.fps(), rig.skeleton().joints().len(), cycle.repeat(10))
                .unwrap()
        };
        let clips = rig.clips().iter().cycle().take(128).map(lengthened).collect();
        let rig = Rig::new(rig.skeleton().clone(), clips).unwrap();
        Self::of(&rig, &scene::standard_config(), CHARACTERS).with_feed()
    }

    pub fn on(mut self, simd: Simd) -> Self {
        self.crowd.set_simd(simd).unwrap();
        self
    }

    pub fn at(mut self, detail: Detail) -> Self {
        let ids: Vec<_> = self.crowd.ids().collect();
        self.crowd.set_details(&ids, &vec![detail; ids.len()]).unwrap();
        self
    }

    /// Every character is steered over hilly ground, askew to its clip, and its pose is warped.
    pub fn steered() -> Self {
        let mut config = scene::standard_config();
        config.warp = WarpSettings::new("Hips");
        config.warp.spine_bones = ["Spine1", "Spine2", "Spine3"].map(String::from).into();
        config.warp.ik_bones = ["LeftFoot", "RightFoot"].map(String::from).into();
        let mut scene = Self::with(&config, CHARACTERS);
        let heights = (0..512 * 512).map(|index| (index * 7 % 11) as f32 * 0.03).collect();
        let hills = HeightField::new([-100.0; 2], 1.0, 512, heights).unwrap();
        scene.crowd.set_ground(Some(Arc::new(hills)));
        for id in Vec::from_iter(scene.crowd.ids()) {
            scene.crowd.set_velocity(id, [1.0, 0.0, 1.0]).unwrap();
            scene.crowd.set_heading(id, (id.row() % 80) as f64 - 40.0).unwrap();
        }
        scene
    }

    /// Three items are configured. If they are `held`, every character has one and looks up or down.
    pub fn with_items(held: bool) -> Self {
        let items = Config::from_toml(ITEMS).unwrap();
        let mut config = scene::standard_config();
        (config.tags, config.overlay, config.item) = (items.tags, items.overlay, items.item);
        let mut scene = Self::with(&config, CHARACTERS);
        for id in Vec::from_iter(scene.crowd.ids().filter(|_| held)) {
            scene.crowd.set_item(id, Some(["left", "right", "both"][id.row() % 3])).unwrap();
            scene.crowd.set_aim_pitch(id, (id.row() % 90) as f64 - 44.5).unwrap();
        }
        scene
    }

    /// It moves for a second and then stands still for ten, so that all of its state has decayed.
    pub fn frozen(mut self) -> Self {
        let ids: Vec<_> = self.crowd.ids().collect();
        (0..60).for_each(|_| self.crowd.step());
        self.crowd.set_speeds(&ids, &vec![0.0; ids.len()]).unwrap();
        (0..600).for_each(|_| self.crowd.step());
        self
    }

    pub fn steady(mut self) -> Stepper {
        Box::new(move || self.director.step(&mut self.crowd).unwrap())
    }

    /// Each step replaces 1% of the characters, scattered over the crowd.
    pub fn churning(mut self) -> Stepper {
        let (mut ids, rig, mut born): (Vec<_>, _, _) =
            (self.crowd.ids().collect(), self.crowd.rig().clone(), 0);
        Box::new(move || {
            let chosen = (born..born + ids.len() / 100).map(|number| number * 7919);
            let count = ids.len();
            chosen.clone().for_each(|index| self.crowd.despawn(ids[index % count]).unwrap());
            for index in chosen {
                let casting = self.director.casting(&rig, index % count);
                let spawn = Spawn::at(casting.root).scale(casting.scale);
                ids[index % count] = self
                    .crowd
                    .spawn(spawn.playing(Play::clip(casting.clip).from_time(casting.time)))
                    .unwrap();
                born += 1;
            }
            self.director.step(&mut self.crowd).unwrap();
        })
    }
}

/// The standard scene on the scalar model, writing its poses to a ring as large as the feed's.
pub fn scalar() -> Stepper {
    let (rig, config, director) =
        (scene::standard_rig(), scene::standard_config(), Director::standard(0));
    let (model, clips, joints) =
        (Model::new(&rig, &config), Clips::new(&rig), rig.skeleton().joints().len());
    let cast = |index: usize| {
        let casting = director.casting(&rig, index);
        let root = Place::from_root(casting.root);
        (
            Player::new(&clips, casting.clip, casting.time, root),
            model.character(root, casting.scale),
            true,
        )
    };
    let mut characters: Vec<_> = (0..CHARACTERS).map(cast).collect();
    let mut local = vec![Joint::from_transform(&Default::default()); joints];
    let mut ring =
        vec![vec![Default::default(); CHARACTERS * joints]; config.output.slots as usize];
    let (rate, mut step) = (config.simulation.fixed_rate_hz, 0);
    Box::new(move || {
        for (index, root) in director.teleports(step, rate, CHARACTERS) {
            (characters[index].0.root, characters[index].2) = (Place::from_root(root), true);
        }
        ring.rotate_left(1);
        for ((player, character, fresh), row) in
            characters.iter_mut().zip(ring[0].chunks_mut(joints))
        {
            let hints = player.advance(&clips, 1.0 / rate, character.scale, &mut local);
            model.step(
                character,
                player.root,
                &mut local,
                Hints { fresh: std::mem::take(fresh), ..hints },
            );
            row.iter_mut()
                .zip(&character.pose)
                .for_each(|(out, joint)| *out = joint.to_transform());
        }
        std::hint::black_box(&ring);
        step += 1;
    })
}

pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}
