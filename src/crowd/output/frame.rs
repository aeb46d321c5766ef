use bytemuck::Pod;

use super::{CHANNELS, Flags, Schema};
use crate::settings::Channel;
use crate::{CharacterId, Root, Transform};

/// One step's arrays, borrowed from a crowd, a recording or a copy of a feed's frame.
///
/// Each array has an entry, or a run of entries, for every row. An empty row is all zeros, and a
/// channel that is not published is an empty slice.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    schema: &'a Schema,
    step: u64,
    channels: [&'a [u8]; CHANNELS.len()],
}

impl<'a> Frame<'a> {
    /// Each channel's bytes must be aligned for its element.
    pub(crate) fn new(schema: &'a Schema, step: u64, bytes: impl Fn(Channel) -> &'a [u8]) -> Self {
        Self { schema, step, channels: CHANNELS.map(bytes) }
    }

    /// The names behind the arrays' indices.
    pub fn schema(&self) -> &'a Schema {
        self.schema
    }

    /// The step's number, counted from 0.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// The simulated time at the end of the step, in seconds.
    pub fn time(&self) -> f64 {
        (self.step as f64 + 1.0) / self.schema.fixed_rate_hz
    }

    /// A channel as it lies in memory, ready to copy or upload.
    pub fn bytes(&self, channel: Channel) -> &'a [u8] {
        self.channels[channel as usize]
    }

    /// Every row's joints, in model space and with the character's scale.
    pub fn poses(&self) -> &'a [Transform] {
        self.cast(Channel::Pose)
    }

    /// One row's joints, if there is such a row.
    pub fn pose(&self, row: usize) -> Option<&'a [Transform]> {
        self.poses().chunks_exact(self.schema.joints.len().max(1)).nth(row)
    }

    /// Every row's place in the world.
    pub fn roots(&self) -> &'a [Root] {
        self.cast(Channel::Root)
    }

    /// Who holds each row.
    pub fn ids(&self) -> &'a [CharacterId] {
        self.cast(Channel::Id)
    }

    /// Every row's flags.
    pub fn flags(&self) -> &'a [Flags] {
        self.cast(Channel::Flags)
    }

    /// Every row's regions' action energy.
    pub fn energies(&self) -> &'a [f32] {
        self.cast(Channel::Energy)
    }

    /// Every row's regions' stage, by number.
    pub fn stages(&self) -> &'a [u8] {
        self.cast(Channel::Stage)
    }

    /// Every row's joints' skinning matrices.
    pub fn skinning(&self) -> &'a [[[f32; 4]; 3]] {
        self.cast(Channel::Skinning)
    }

    /// Every row's properties. A bool is 0 or 1.
    pub fn properties(&self) -> &'a [f32] {
        self.cast(Channel::Property)
    }

    /// Every row's regions' preparation energy.
    pub fn preparations(&self) -> &'a [f32] {
        self.cast(Channel::Preparation)
    }

    /// Every row's regions' trend of action energy, per second.
    pub fn trends(&self) -> &'a [f32] {
        self.cast(Channel::Trend)
    }

    /// Every row's modules' response weights, in the order of [`Schema::modules`].
    pub fn responses(&self) -> &'a [f32] {
        self.cast(Channel::Response)
    }

    /// A hash of all channels, equal for frames with the same bits.
    pub fn checksum(&self) -> u64 {
        // Later channels count only if they are published, so that stored frames keep their hashes.
        let (original, later) = self.channels.split_at(Channel::Preparation as usize);
        let hashed = original.iter().chain(later.iter().filter(|bytes| !bytes.is_empty()));
        hashed.fold(0, |seed, bytes| xxhash_rust::xxh3::xxh3_64_with_seed(bytes, seed))
    }

    fn cast<T: Pod>(&self, channel: Channel) -> &'a [T] {
        let bytes = self.bytes(channel);
        if bytes.is_empty() { &[] } else { bytemuck::cast_slice(bytes) }
    }
}
