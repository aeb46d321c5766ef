//! The settings of `[feet]`, resolved against a rig.

use afterswing_kernels::bend::Pivot;
use afterswing_kernels::feet::{FeetLimits, LegPlan};

use crate::crowd::output::EventKind;
use crate::crowd::planner::{Planner, whole_body};
use crate::math::narrow_vector;
use crate::rig::gait::{Contacts, Take};
use crate::rig::legs::{Leg, LegBuild};
use crate::{Error, Result, Skeleton};

pub(crate) struct FeetPlan {
    pub limits: FeetLimits,
    pub legs: Vec<LegPlan>,
    /// What pitches a body on more than two legs to its ground. A biped has none.
    pub pivots: Vec<Pivot>,
    /// For each clip and each of its frames, a bit for each planted foot. It is empty if only agents
    /// with prints have their feet planted.
    pub contacts: Vec<Vec<u8>>,
    /// Whether characters that are not agents have their feet planted too.
    pub is_for_all: bool,
    /// The kind of the first leg's footsteps. The others' follow it.
    pub first_kind: u32,
}

impl FeetPlan {
    /// `None` if nobody's feet are planted.
    pub fn new(planner: &Planner) -> Result<Option<Self>> {
        let settings = &planner.config.feet;
        let is_for_all = settings.enabled == Some(true);
        if !settings.enabled.unwrap_or(planner.gaits.is_some()) {
            return Ok(None);
        }
        let found = settings.legs_of(planner.skeleton)?;
        if is_for_all && found.is_empty() {
            let problem = "no legs are known by their joints' names; list them in feet.legs";
            return Err(Error::setting("feet.enabled", problem));
        }
        if found.is_empty() {
            return Ok(None);
        }
        let Planner { rig, skeleton, config, .. } = *planner;
        let soles = planner.gaits.as_ref().map_or(&[][..], |gaits| &gaits.soles);
        let builds = LegBuild::of_all(&found, skeleton, rig.clips());
        let mut legs = Vec::new();
        for (index, (leg, build)) in found.iter().zip(&builds).enumerate() {
            legs.push(plan_leg(leg, build, soles.get(index).copied().unwrap_or(0.0), skeleton));
        }
        let mut contacts = Vec::new();
        if is_for_all || soles.is_empty() {
            for clip in 0..rig.clips().len() {
                contacts.push(Contacts::settled(&Take::of(rig, clip, &found)?).planted);
            }
        }

        let seconds = config.simulation.fixed_delta_seconds();
        let length = builds[0].length;
        let limits = FeetLimits {
            seconds: seconds as f32,
            release_share: (seconds / settings.release_time).min(1.0) as f32,
            soft_extension: settings.soft_extension as f32,
            max_drop: (settings.max_pelvis_drop * length) as f32,
            max_slope: libm::tan(settings.max_tilt_degrees.to_radians()) as f32,
            step_height: (settings.step_height * length) as f32,
            max_rise: length as f32,
        };
        Ok(Some(Self {
            limits,
            pivots: if legs.len() > 2 { whole_body(rig) } else { Vec::new() },
            legs,
            contacts,
            is_for_all,
            first_kind: EventKind::first_footstep(config),
        }))
    }
}

fn plan_leg(leg: &Leg, build: &LegBuild, sole: f64, skeleton: &Skeleton) -> LegPlan {
    let joints = [leg.hip, leg.knee, leg.ankle, leg.toe];
    let mut bones: [Vec<usize>; 4] = Default::default();
    for joint in skeleton.branch(leg.hip) {
        let nearest = skeleton.lineage(joint).find_map(|up| joints.iter().position(|&it| it == up));
        bones[nearest.unwrap_or(0)].push(joint);
    }
    LegPlan {
        joints,
        bones,
        bend: narrow_vector(build.bend),
        left: narrow_vector(build.left),
        length: build.length as f32,
        heel: build.heel as f32,
        tip: build.tip as f32,
        sole: sole as f32,
    }
}
