//! `[feet]`: keeping planted feet still, and on the ground.

use super::schema::settings;
use crate::rig::anatomy::Limb;
use crate::rig::legs::{self, Leg, MAX_LEGS};
use crate::{Error, Result, Skeleton};

settings! {
    /// The joints of one leg, each of which descends from the one before.
    pub struct LegSettings {
        /// The joint at the top of the thigh.
        hip: String = String::new();
        /// The joint that bends. Empty means the one nearest the middle of the leg.
        knee: String = String::new();
        /// The joint that turns the foot, whose name the leg's footsteps carry.
        ankle: String = String::new();
        /// The joint that stays put while the foot is planted. Empty means the ankle's furthest child.
        toe: String = String::new();
    }
}

impl LegSettings {
    /// A leg whose knee and toe are found from the skeleton.
    pub fn new(hip: impl Into<String>, ankle: impl Into<String>) -> Self {
        Self { hip: hip.into(), ankle: ankle.into(), ..Self::default() }
    }

    fn resolve(&self, table: &str, skeleton: &Skeleton) -> Result<Leg> {
        let find =
            |key: &str, name: &str| skeleton.find(name).map_err(Error::in_setting(table, key));
        let fault = |key: &str, problem: &str| Error::setting(format!("{table}.{key}"), problem);
        let limb = Limb { top: find("hip", &self.hip)?, bottom: find("ankle", &self.ankle)? };
        let mut leg = Leg::between(skeleton, limb)
            .ok_or_else(|| fault("ankle", "must descend from the hip by two bones or more"))?;
        if !self.knee.is_empty() {
            leg.knee = find("knee", &self.knee)?;
            let is_between = skeleton.lineage(leg.ankle).skip(1).any(|joint| joint == leg.knee)
                && skeleton.lineage(leg.knee).skip(1).any(|joint| joint == leg.hip);
            if !is_between {
                return Err(fault("knee", "must lie between the hip and the ankle"));
            }
        }
        if !self.toe.is_empty() {
            leg.toe = find("toe", &self.toe)?;
            skeleton
                .chain(leg.ankle, leg.toe)
                .ok_or_else(|| fault("toe", "must descend from the ankle"))?;
        }
        Ok(leg)
    }
}

settings! {
    /// How planted feet are kept still, and on the ground.
    pub struct FeetSettings {
        /// Whose feet are planted: everyone's if true, and nobody's if false. Unless it is stated,
        /// only those of agents that the crowd follows.
        enabled: Option<bool> = None;
        /// Up to 8 legs, as `{ hip = "LeftUpLeg", ankle = "LeftFoot" }`. Empty means the two or four
        /// that the joints' names tell of.
        legs: Vec<LegSettings> = Vec::new();
        /// The share of its length beyond which a leg straightens ever more slowly, unless its clip
        /// has it straighter.
        soft_extension: f64 = 0.985, 0.5..=0.999;
        /// The furthest that the pelvis drops for a leg that cannot reach, as a share of a leg's length.
        max_pelvis_drop: f64 = 0.25, 0.0..=0.9;
        /// The steepest slope that a foot tilts to, in degrees.
        max_tilt_degrees: f64 = 35.0, 0.0..=60.0;
        /// Seconds in which a foot that has let go returns to where its clip has it.
        release_time: f64 = 0.2, 0.01..=2.0;
        /// The least that an agent's toe rises in a step, as a share of a leg's length.
        step_height: f64 = 0.04, 0.0..=0.5;
        /// The mean speed of a foot's swing at which its footstep has magnitude 1, in m/s.
        max_footstep_speed: f64 = 10.0, 0.01..=1000.0;
    }
}

impl FeetSettings {
    /// The legs that are stated, or else those that the skeleton's names tell of.
    pub(crate) fn legs_of(&self, skeleton: &Skeleton) -> Result<Vec<Leg>> {
        if self.legs.is_empty() {
            return Ok(legs::find(skeleton));
        }
        if self.legs.len() > MAX_LEGS {
            let problem = format!("{} are past the limit of {MAX_LEGS}", self.legs.len());
            return Err(Error::setting("feet.legs", problem));
        }
        let mut legs: Vec<Leg> = Vec::new();
        for (index, stated) in self.legs.iter().enumerate() {
            let table = format!("feet.legs[{index}]");
            let leg = stated.resolve(&table, skeleton)?;
            if !legs.iter().all(|other| leg.is_apart(other, skeleton)) {
                return Err(Error::setting(table, "shares joints with an earlier leg"));
            }
            legs.push(leg);
        }
        Ok(legs)
    }
}
