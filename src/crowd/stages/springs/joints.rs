//! Which joints a spring moves, where it ends, and what it rides on.

use std::cell::LazyCell;

use glam::DVec3;

use crate::crowd::planner::Planner;
use crate::rig::facing::Facing;
use crate::rig::tips::{TIP_LENGTH, virtual_tip};
use crate::settings::SpringSettings;
use crate::{Error, Result};

pub(super) struct Joints {
    /// The chain, anchor first, without its rigid joints.
    pub chain: Vec<usize>,
    /// The virtual joint after the last, in that one's space.
    pub tip: Option<DVec3>,
    /// The joint in whose space the chain has its inertia.
    pub centre: Option<usize>,
}

impl Joints {
    pub fn of(planner: &Planner, table: &str, spring: &SpringSettings) -> Result<Self> {
        let anchor = planner.joint(table, "anchor_bone", &spring.anchor_bone)?;
        let last = planner.joint(table, "falloff_bone", &spring.falloff_bone)?;
        let mut tip = Some(DVec3::from(spring.tip)).filter(|&tip| tip != DVec3::ZERO);
        if tip.is_none() && anchor == last {
            tip = Some(leaf_tip(planner, table, last)?);
        }
        // A tip gives a chain its length, even if all of its joints are in one place.
        let mut chain = match planner.skeleton.chain(anchor, last) {
            Some(chain) if tip.is_some() => chain,
            _ => planner.chain(table, &spring.anchor_bone, &spring.falloff_bone)?,
        };
        for name in &spring.rigid_bones {
            let rigid = planner.joint(table, "rigid_bones", name)?;
            let place = chain.binary_search(&rigid).ok();
            let Some(place) = place.filter(|_| rigid != anchor && rigid != last) else {
                let problem = format!("{name:?} must be between the chain's ends, and listed once");
                return Err(Error::setting(format!("{table}.rigid_bones"), problem));
            };
            chain.remove(place);
        }
        let mut centre = None;
        if !spring.center_bone.is_empty() {
            centre = Some(planner.joint(table, "center_bone", &spring.center_bone)?);
        }
        Ok(Self { chain, tip, centre })
    }

    pub fn segments(&self) -> usize {
        self.chain.len() - 1 + usize::from(self.tip.is_some())
    }
}

/// The tip of a chain of one joint, which states none.
fn leaf_tip(planner: &Planner, table: &str, joint: usize) -> Result<DVec3> {
    let skeleton = planner.skeleton;
    let name = &skeleton.joints()[joint].name;
    let fault = |key: &str, problem: String| Error::setting(format!("{table}.{key}"), problem);
    if skeleton.joints().iter().any(|it| it.parent == Some(joint)) {
        let problem =
            format!("{name:?} must differ from the anchor, unless it is a leaf or has a tip");
        return Err(fault("falloff_bone", problem));
    }
    virtual_tip(skeleton, &skeleton.rest_pose(), joint, TIP_LENGTH)
        .ok_or_else(|| fault("tip", format!("is required, as no bone leads to {name:?}")))
}

/// Warns of each centre that is a dummy root. A loop's seam would jolt the chain that rides on it.
pub(super) fn warn_of_dummy_centres(planner: &mut Planner) {
    let facing = LazyCell::new(|| Facing::of(planner.skeleton));
    for (index, spring) in planner.config.spring.iter().enumerate() {
        let name = spring.center_bone.as_str();
        if let Some(&centre) = planner.names.joints.get(name)
            && facing.is_above_pelvis(planner.skeleton, centre)
        {
            planner.warnings.push(format!(
                "spring[{index}]: {name:?} is above the pelvis, so it may stay behind when a clip \
                 travels; inherit_root_motion = 1 rides along with the character"
            ));
        }
    }
}
