//! BVH, as it is really saved.

mod decimal;
mod hierarchy;
mod motion;
mod scanner;
mod turns;
mod write;

use std::path::Path;

use afterswing_kernels::Isa;
use glam::DVec3;

pub(super) use write::write;

use super::keyed::{Space, transform_budget};
use super::space::origin_for;
use super::{Asset, ImportOptions, Origin, Unit, Up};
use crate::error::require;
use crate::{Clip, Joint, Result, Skeleton, Transform, math, memory};
use hierarchy::{Channel, Node};
use scanner::Scanner;
use turns::{BATCH, Turns};

/// Child position channels under this share of the offsets are displacements, not positions.
const DISPLACEMENT_SHARE: f64 = 0.1;

pub(super) fn read(text: &str, path: &Path, options: &ImportOptions) -> Result<Asset> {
    let (mut scanner, mut warnings) = (Scanner::new(text, path), Vec::new());
    let (nodes, columns) = hierarchy::read(&mut scanner, &mut warnings)?;
    let motion = motion::read(&mut scanner, columns, &mut warnings)?;
    let still = (motion.frames <= 1).then_some(30.0);
    let fps = options.fps.or(motion.fps).or(still).ok_or_else(|| {
        scanner
            .error_at(motion.fps_offset, "the frame time must be above 0; state the rate instead")
    })?;
    let row = |frame: usize| &motion.values[frame * columns..][..columns];
    let rows = || (0..motion.frames).map(row);

    let mut reading = Reading {
        nodes: &nodes,
        positions_add: positions_add(&nodes, rows()),
        metres: 1.0,
        up: Up::Y,
        origin: DVec3::ZERO,
    };
    let as_written = reading.skeleton(rows().next())?;
    let (unit, unit_uncertain) = match options.unit {
        Some(unit) => (unit, false),
        None => Unit::detect(&as_written),
    };
    if unit_uncertain {
        let span = as_written.span() * unit.metres();
        warnings.push(format!(
            "the unit is uncertain: in {unit}, the longest path through the skeleton is \
             {span:.2} m, and a human's is about 2.25 m"
        ));
    }
    reading.metres = unit.metres();
    reading.up = options.up.unwrap_or_else(|| Up::detect(&as_written));
    let mut skeleton = reading.skeleton(rows().next())?;
    if let Some(forward) = options.forward {
        skeleton = skeleton.facing(reading.up.convert(forward.0))?;
    }

    let mut clips = Vec::new();
    if let Some(first) = rows().next() {
        reading.origin = origin_for(reading.position(&nodes[0], first));
        let count = motion.frames * nodes.len();
        require!(
            count as f64 <= transform_budget(text.len()),
            "{} frames of {} joints are far too many for a file of its size",
            motion.frames,
            nodes.len()
        );
        // Preparing the clip takes about as much again, twice over.
        let bytes = 3.0 * count as f64 * size_of::<Transform>() as f64;
        memory::check_fits(bytes, &path.display().to_string())?;
        let rest = Vec::from_iter(skeleton.joints().iter().map(|joint| joint.rest));
        let (mut transforms, isa) = (Vec::with_capacity(count), Isa::widest());
        for first in (0..motion.frames).step_by(BATCH) {
            let rows = std::array::from_fn(|it| row((first + it).min(motion.frames - 1)));
            let start = transforms.len();
            for _ in first..motion.frames.min(first + BATCH) {
                transforms.extend_from_slice(&rest);
            }
            isa.widen(
                #[inline(always)]
                || reading.animate(rows, &mut transforms[start..]),
            );
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        clips.push(Clip::new(name, fps, nodes.len(), transforms)?.measured_from(reading.origin));
    }
    let origin = Origin::Bvh((0..nodes.len()).filter(|&it| nodes[it].is_end_site).collect());
    let space = Space { metres: unit.metres(), up: reading.up };
    Ok(Asset { unit_uncertain, warnings, ..Asset::new(skeleton, clips, space, origin)? })
}

/// Whether position channels add to OFFSET. Usually they replace it.
fn positions_add<'a>(nodes: &[Node], rows: impl Iterator<Item = &'a [f64]>) -> bool {
    let (mut columns, mut offsets) = (Vec::new(), 0.0);
    for node in nodes.iter().filter(|node| node.parent.is_some()) {
        for (index, channel) in node.channels.iter().enumerate() {
            if let Channel::Position(axis) = *channel {
                columns.push(node.column + index);
                offsets += node.offset[axis].abs();
            }
        }
    }
    let size = |row: &[f64]| columns.iter().map(|&column| row[column].abs()).sum::<f64>();
    rows.map(size).fold(0.0, f64::max) < DISPLACEMENT_SHARE * offsets
}

/// How rows become transforms.
struct Reading<'a> {
    nodes: &'a [Node],
    positions_add: bool,
    metres: f64,
    up: Up,
    origin: DVec3,
}

impl Reading<'_> {
    fn skeleton(&self, first_row: Option<&[f64]>) -> Result<Skeleton> {
        let joint = |node: &Node| {
            let position = match first_row {
                // Some exporters leave OFFSET at zero and put bone lengths in the channels.
                Some(row) if node.parent.is_some() && node.offset == [0.0; 3] => {
                    self.position(node, row)
                }
                _ => self.convert(node.offset),
            };
            Joint::new(&node.name, node.parent, Transform::at(math::narrow_vector(position)))
        };
        Skeleton::new(self.nodes.iter().map(joint).collect())
    }

    #[inline]
    fn convert(&self, position: [f64; 3]) -> DVec3 {
        DVec3::from_array(self.up.convert(position)) * self.metres
    }

    #[inline]
    fn position(&self, node: &Node, row: &[f64]) -> DVec3 {
        let mut position = node.offset;
        for (channel, value) in node.channels.iter().zip(&row[node.column..]) {
            if let Channel::Position(axis) = *channel {
                let adds = self.positions_add && node.parent.is_some();
                position[axis] = if adds { position[axis] + value } else { *value };
            }
        }
        self.convert(position)
    }

    /// Writes what a batch of rows says over frames that hold the rest pose.
    #[inline(always)]
    fn animate(&self, rows: [&[f64]; BATCH], frames: &mut [Transform]) {
        let count = (frames.len() / self.nodes.len()).min(BATCH);
        for (joint, node) in self
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.channels.is_empty() || it.parent.is_none())
        {
            let (mut turns, mut moves) = (Turns::NONE, node.parent.is_none());
            for (channel, column) in node.channels.iter().zip(node.column..) {
                match *channel {
                    Channel::Rotation(axis) => {
                        let mut degrees = [0.0; BATCH];
                        for (angle, row) in degrees.iter_mut().zip(&rows) {
                            *angle = row[column];
                        }
                        turns.turn(axis, degrees);
                    }
                    Channel::Position(_) => moves = true,
                }
            }
            let origin = if node.parent.is_none() { self.origin } else { DVec3::ZERO };
            for at in 0..count {
                let (transform, [x, y, z, w]) =
                    (&mut frames[at * self.nodes.len() + joint], turns.rotation(at));
                let [x, y, z] = self.up.convert([x, y, z]);
                transform.rotation = [x, y, z, w];
                if moves {
                    transform.position =
                        math::narrow_vector(self.position(node, rows[at]) - origin);
                }
            }
        }
    }
}
