//! Plans orientation warping.

use std::collections::BTreeMap;

use afterswing_kernels::bend::Pivot;
use afterswing_kernels::warp::WarpLimits;

use super::radians;
use crate::settings::Config;
use crate::{Error, Result, Skeleton};

pub(in crate::crowd) struct WarpPlan {
    pub limits: WarpLimits,
    pub pivots: Vec<Pivot>,
}

impl WarpPlan {
    pub fn new(skeleton: &Skeleton, config: &Config) -> Result<Option<Self>> {
        let warp = &config.warp;
        if warp.root_bone.is_empty() {
            return Ok(None);
        }
        let mut turns = BTreeMap::new();
        let mut add = |key: &str, name: &str, turn: Option<f64>, below: Option<usize>| {
            let joint = skeleton.find(name).map_err(Error::in_setting("warp", key))?;
            let problem = if turns.insert(joint, turn).is_some() {
                "is listed twice"
            } else if below.is_some_and(|above| skeleton.chain(above, joint).is_none()) {
                "must descend from the root bone and from the spine bones before it"
            } else {
                return Ok(joint);
            };
            Err(Error::setting(format!("warp.{key}"), format!("{name:?} {problem}")))
        };
        let alpha = if warp.spine_bones.is_empty() { 0.0 } else { warp.distributed_alpha };
        let mut above = add("root_bone", &warp.root_bone, Some(1.0 - alpha), None)?;
        for name in &warp.spine_bones {
            let share = alpha / warp.spine_bones.len() as f64;
            above = add("spine_bones", name, Some(share), Some(above))?;
        }
        warp.ik_bones.iter().try_for_each(|name| add("ik_bones", name, None, None).map(drop))?;

        let (rate, speed) = (config.simulation.fixed_rate_hz, warp.rotation_interp_speed);
        let limits = WarpLimits {
            rate: rate as f32,
            threshold: radians(warp.angle_threshold_degrees),
            share: if speed == 0.0 { 1.0 } else { (speed / rate).min(1.0) as f32 },
            min_speed: warp.min_root_motion_speed as f32,
        };
        Ok(Some(Self { limits, pivots: pivots(skeleton, &turns) }))
    }
}

/// Each joint of `turns` adds its share to what it inherits, or with none gets its rotation back.
pub(super) fn pivots(skeleton: &Skeleton, turns: &BTreeMap<usize, Option<f64>>) -> Vec<Pivot> {
    let (mut pivots, mut owners) = (Vec::<Pivot>::new(), Vec::<Option<usize>>::new());
    for (joint, described) in skeleton.joints().iter().enumerate() {
        let mut owner = described.parent.and_then(|parent| owners[parent]);
        if let Some(turn) = turns.get(&joint) {
            let inherited = owner.map_or(0.0, |parent| pivots[parent].share);
            let share = turn.map_or(0.0, |own| inherited + own as f32);
            pivots.push(Pivot { joint, parent: owner, share, joints: Vec::new() });
            owner = Some(pivots.len() - 1);
        }
        owner.into_iter().for_each(|owner| pivots[owner].joints.push(joint));
        owners.push(owner);
    }
    pivots
}
