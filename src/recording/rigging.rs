//! What a recording's manifest says about its characters' build: rest pose, chains and colliders.
//!
//! These are stored types. They stay as they are when the settings change.

use serde::{Deserialize, Serialize};

use crate::crowd::output::published_joints;
use crate::{Crowd, Result, Schema, Transform};

/// Recordings of the first release have none of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rigging {
    /// Each published joint at rest, in model space.
    pub rest_pose: Option<Vec<[f32; 8]>>,
    pub chains: Option<Vec<Chain>>,
    pub colliders: Option<Vec<Collider>>,
}

/// A follow-through chain or a spring. Its joints need not be published.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Chain {
    /// `follow_through` or `spring`.
    pub kind: String,
    pub anchor_bone: String,
    pub falloff_bone: String,
}

/// The fields mean what those of [`ColliderSettings`](crate::settings::ColliderSettings) do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Collider {
    pub name: String,
    /// A name, so that a reader can pass over a shape that it does not know.
    pub shape: String,
    pub bone: String,
    pub center: [f64; 3],
    pub radius: f64,
    pub end_bone: String,
    pub end: [f64; 3],
    pub normal: [f64; 3],
}

impl Rigging {
    pub(super) fn of(crowd: &Crowd) -> Result<Self> {
        let skeleton = crowd.rig().skeleton();
        let config = crowd.config();
        let rest = skeleton.rest_pose();
        let published = published_joints(skeleton, config)?;
        let stored = |&joint: &usize| bytemuck::cast(Transform::narrow(rest[joint]));
        let rest_pose: Vec<[f32; 8]> = published.iter().map(stored).collect();
        // JSON cannot hold a number that has overflowed.
        let is_finite = rest_pose.as_flattened().iter().all(|it| it.is_finite());

        let chain = |kind: &str, anchor: &str, falloff: &str| Chain {
            kind: kind.to_owned(),
            anchor_bone: anchor.to_owned(),
            falloff_bone: falloff.to_owned(),
        };
        let mut chains = Vec::new();
        for it in &config.follow_through {
            chains.push(chain("follow_through", &it.anchor_bone, &it.falloff_bone));
        }
        for it in &config.spring {
            chains.push(chain("spring", &it.anchor_bone, &it.falloff_bone));
        }
        let colliders = config.collider.iter().map(|it| Collider {
            name: it.name.clone(),
            shape: it.shape.name().to_owned(),
            bone: it.bone.clone(),
            center: it.center,
            radius: it.radius,
            end_bone: it.end_bone.clone(),
            end: it.end,
            normal: it.normal,
        });
        Ok(Self {
            rest_pose: is_finite.then_some(rest_pose),
            chains: Some(chains),
            colliders: Some(colliders.collect()),
        })
    }

    pub(super) fn check(&self, schema: &Schema) -> Result<(), String> {
        let Some(rest) = self.rest() else { return Ok(()) };
        if rest.len() != schema.joints.len() || rest.iter().any(|it| it.fault().is_some()) {
            return Err("its rest_pose is not one transform for each joint".to_owned());
        }
        Ok(())
    }

    pub fn rest(&self) -> Option<&[Transform]> {
        self.rest_pose.as_deref().map(bytemuck::cast_slice)
    }
}
