//! What a frame holds: its channels, joints and regions.

use serde::{Deserialize, Serialize};

use super::event::EventKind;
use crate::settings::{Channel, Config};
use crate::{Error, Result, Skeleton};

/// Every channel, in the order of its discriminant.
pub(crate) const CHANNELS: [Channel; Channel::VARIANTS.len()] = Channel::VARIANTS;

impl Channel {
    /// Every channel.
    pub const ALL: &[Self] = &CHANNELS;

    /// The channel's element as numpy names it, such as `<f4`.
    pub fn dtype(self) -> &'static str {
        dtype(self).0
    }
}

/// A channel's element as numpy names it, and its size in bytes.
pub(crate) fn dtype(channel: Channel) -> (&'static str, usize) {
    match channel {
        Channel::Pose | Channel::Energy | Channel::Skinning | Channel::Property => ("<f4", 4),
        Channel::Preparation | Channel::Trend | Channel::Response => ("<f4", 4),
        Channel::Root => ("<f8", 8),
        Channel::Id => ("<u8", 8),
        Channel::Stage => ("|u1", 1),
        Channel::Flags => ("<u2", 2),
    }
}

/// What the frames of a crowd, feed or recording hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The names of the published joints.
    pub joints: Vec<String>,
    /// For each of them, the index of its nearest published ancestor, or -1.
    pub parents: Vec<i32>,
    /// The regions' names.
    pub regions: Vec<String>,
    /// The properties' names.
    pub properties: Vec<String>,
    /// The modules' names, if their response weights are published.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
    /// The name of each kind of event.
    pub event_kinds: Vec<String>,
    /// Steps per second.
    pub fixed_rate_hz: f64,
    /// Steps from one frame to the next.
    pub every_nth_step: u32,
    /// Rows per frame: the crowd's capacity.
    pub characters: usize,
}

/// The joints that `output.joints` picks, in the skeleton's order.
pub(crate) fn published_joints(skeleton: &Skeleton, config: &Config) -> Result<Vec<usize>> {
    let joints = config.output.joints.iter().map(|name| skeleton.find(name));
    let mut joints =
        joints.collect::<Result<Vec<_>>>().map_err(Error::in_setting("output", "joints"))?;
    if joints.is_empty() {
        joints.extend(0..skeleton.len());
    }
    joints.sort_unstable();
    joints.dedup();
    Ok(joints)
}

impl Schema {
    pub(crate) fn of(skeleton: &Skeleton, config: &Config, capacity: usize) -> Result<Self> {
        let joints = published_joints(skeleton, config)?;
        let parent = |&joint: &usize| {
            let mut ancestors = skeleton.lineage(joint).skip(1);
            ancestors.find_map(|up| joints.binary_search(&up).ok()).map_or(-1, |at| at as i32)
        };
        let mut event_kinds = config.signals.event_kinds();
        event_kinds.extend(EventKind::ENDS.map(str::to_owned));
        for leg in config.feet.legs_of(skeleton)? {
            event_kinds.push(format!("Footstep.{}", skeleton.joints()[leg.ankle].name));
        }
        let mut modules = Vec::new();
        if config.output.channels.contains(&Channel::Response) {
            modules.extend(config.modules().map(|(name, _)| name.to_owned()));
        }
        Ok(Self {
            joints: joints.iter().map(|&joint| skeleton.joints()[joint].name.clone()).collect(),
            parents: joints.iter().map(parent).collect(),
            regions: config.region.iter().map(|region| region.label().to_owned()).collect(),
            properties: config.property.iter().map(|it| it.name.clone()).collect(),
            modules,
            event_kinds,
            fixed_rate_hz: config.simulation.fixed_rate_hz,
            every_nth_step: config.output.every_nth_step,
            characters: capacity,
        })
    }

    /// A channel's dimensions in one frame.
    pub fn shape(&self, channel: Channel) -> Vec<usize> {
        let rows = self.characters;
        let joints = self.joints.len();
        match channel {
            Channel::Pose => vec![rows, joints, 8],
            Channel::Root => vec![rows, 7],
            Channel::Id | Channel::Flags => vec![rows],
            Channel::Energy | Channel::Stage | Channel::Preparation | Channel::Trend => {
                vec![rows, self.regions.len()]
            }
            Channel::Response => vec![rows, self.modules.len()],
            Channel::Property => vec![rows, self.properties.len()],
            Channel::Skinning => vec![rows, joints, 3, 4],
        }
    }

    /// A channel's bytes in one row.
    pub(crate) fn row_bytes(&self, channel: Channel) -> usize {
        self.shape(channel)[1..].iter().product::<usize>() * dtype(channel).1
    }
}
