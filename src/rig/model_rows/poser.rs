//! Samples local playback for baking, with the kernels that a step uses for it.

use afterswing_kernels::Isa;
use afterswing_kernels::compose::{Compose, GroupJoint};
use afterswing_kernels::lookahead::Lookahead;
use afterswing_kernels::mix::{GROUP, GroupColumn, Mix, Sample, Weight};
use afterswing_kernels::tiles::{Tile, copy_member};

use super::parabola::{PROBES, Parabola};
use crate::rig::tracks::Tracks;

// The lanes of the tiles. Those before these hold the latest group: a middle, two probes and an end.
const END: usize = GROUP - 1;
const PIECE_START: usize = GROUP;
const WAY_START: usize = GROUP + 1;

pub(super) struct Poser<'a> {
    tracks: &'a Tracks,
    pub isa: Isa,
    /// The way that is being baked: its clip, and the local rows at its two ends.
    clip: usize,
    rows: [usize; 2],
    /// The clip and local row whose pose is in the lane [`END`], if a row's is.
    ended_at: Option<(usize, usize)>,
    local: Vec<GroupColumn>,
    model: Vec<GroupJoint>,
    tiles: Vec<Tile>,
}

impl<'a> Poser<'a> {
    pub fn new(tracks: &'a Tracks) -> Self {
        let pairs = tracks.bones.len().div_ceil(2);
        Self {
            tracks,
            isa: Isa::widest(),
            clip: 0,
            rows: [0; 2],
            ended_at: None,
            local: vec![GroupColumn::default(); tracks.width()],
            model: vec![GroupJoint::default(); 2 * pairs],
            tiles: vec![Tile::default(); pairs],
        }
    }

    /// Goes on to the way between two local rows of a clip.
    pub fn start_way(&mut self, clip: usize, rows: [usize; 2]) {
        self.clip = clip;
        self.rows = rows;
        if self.ended_at != Some((clip, rows[0])) {
            self.sample([0.0; GROUP]);
        }
        self.copy_lane(END, WAY_START);
    }

    /// Whether the pose is the same all the way.
    pub fn holds(&self) -> bool {
        let sample = self.at(0.0);
        sample.earlier == sample.later
    }

    /// The way's first pose, held.
    pub fn still(&self) -> Parabola<'_> {
        let lane = WAY_START;
        Parabola { tiles: &self.tiles, start: lane, middle: lane, end: lane, probes: [lane; 2] }
    }

    /// One of so many equal `pieces` of the way. They must be asked for in order.
    pub fn piece(&mut self, piece: u8, pieces: u8) -> Parabola<'_> {
        self.copy_lane(if piece == 0 { WAY_START } else { END }, PIECE_START);
        let shares = [0.5, PROBES[0], PROBES[1], 1.0];
        self.sample(shares.map(|share| (f32::from(piece) + share) / f32::from(pieces)));
        Parabola { tiles: &self.tiles, start: PIECE_START, middle: 0, end: END, probes: [1, 2] }
    }

    fn at(&self, share: f32) -> Sample<'a> {
        if share < 1.0 {
            self.tracks.sample(self.clip, self.rows, share)
        } else {
            self.tracks.sample(self.clip, [self.rows[1]; 2], 0.0)
        }
    }

    fn sample(&mut self, shares: [f32; GROUP]) {
        let rotations = self.tracks.rotations();
        for (member, share) in shares.into_iter().enumerate() {
            let sample = self.at(share);
            Mix { rotations, sample, weight: Weight::Whole, poses: &mut self.local, member }
                .run(self.isa);
        }
        let Self { tracks, local, model, tiles, .. } = self;
        let ahead = &Lookahead::default();
        Compose { bones: &tracks.bones, local, members: GROUP, scales: [1.0; GROUP], model, ahead }
            .run(self.isa);
        for member in 0..GROUP {
            copy_member(model, member, tiles, member);
        }
        self.ended_at = (shares[END] == 1.0).then_some((self.clip, self.rows[1]));
    }

    fn copy_lane(&mut self, from: usize, to: usize) {
        for tile in &mut self.tiles {
            tile.0[to] = tile.0[from];
        }
    }
}
