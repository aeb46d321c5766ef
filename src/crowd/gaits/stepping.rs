//! Gaits from the cycles that are cut from the clips: each as it is, with shorter strides, and backward.

use std::collections::{BTreeMap, BTreeSet};

use super::ladder::{Footfall, Gait, Ladder};
use super::repertoire::Gaits;
use super::report::Report;
use super::takes::Cut;
use super::usable::Usable;
use crate::rig::LoopSource;
use crate::rig::gait::Loop;
use crate::rig::legs::Leg;
use crate::settings::Config;
use crate::{Result, Rig};

/// A gait that is this many times as fast as the one before gets an easy form between them.
const EASY_GAP: f64 = 3.0;
/// A planted toe that a clip has over this share of a leg above the floor, or under it, is put at the second.
const SOLE: [f64; 2] = [0.07, 0.025];
/// The longest swing of a walk, as a share of its cycle. The rest is for handing over to the other foot.
const LONGEST_WALK_SWING: f64 = 0.46;

/// What is made of a cut.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    /// Its mean pose, with the feet down.
    Standing,
    Shuffle,
    Short,
    /// A faster gait at its easiest, as a jog is of a sprint.
    Easy,
    Whole,
}

impl Form {
    /// Its shares of the whole gait's speed, its stride, and its swing's part of the cycle.
    fn shares(self) -> [f64; 3] {
        match self {
            Self::Standing => [0.0; 3],
            Self::Shuffle => [0.2, 0.3, 0.72],
            Self::Short => [0.5, 0.62, 0.88],
            Self::Easy => [0.6, 0.7, 0.95],
            Self::Whole => [1.0; 3],
        }
    }
}

/// `None` unless every set has a clip with a usable cycle.
pub(super) fn cut(
    rig: &Rig,
    config: &Config,
    legs: &[Leg],
    sets: &[Vec<usize>],
    report: &mut Report,
) -> Result<Option<Gaits>> {
    if legs.is_empty() {
        report.warn(
            "no legs are known by name, so feet are not planted; feet.legs can list them"
                .to_owned(),
        );
        return Ok(None);
    }
    let mut cuts = Vec::new();
    for clip in BTreeSet::from_iter(sets.concat()) {
        cuts.extend(Cut::of(rig, clip, legs, report)?);
    }
    let mut usable = Vec::new();
    for set in sets {
        let own = Usable::among(cuts.iter().filter(|cut| set.contains(&cut.clip)), report);
        if own.moving.is_empty() {
            let reasons = report.reasons(set);
            report
                .warn(format!("no clip has a steady cycle of steps, so clips loop whole{reasons}"));
            return Ok(None);
        }
        usable.push(own);
    }

    let first = usable[0].moving[0];
    let mut sole = first.poses.sole_height();
    if !(-0.01..=SOLE[0]).contains(&(sole / first.leg_length)) {
        sole = SOLE[1] * first.leg_length;
    }
    let stand = first.poses.standing().with_sole_at(sole);
    let mut builder = Builder {
        rig,
        config,
        legs,
        sole,
        gaits: Gaits::empty(stand.height()),
        made: BTreeMap::new(),
    };
    builder.gaits.soles.extend((0..legs.len()).map(|leg| stand.planted_position(leg).y.min(sole)));
    for usable in &usable {
        let ladders = (0..usable.styles()).map(|style| builder.ladder(usable, style));
        let ladders = ladders.collect::<Result<_>>()?;
        builder.gaits.add_styles(ladders);
    }
    Ok(Some(builder.gaits))
}

struct Builder<'a> {
    rig: &'a Rig,
    config: &'a Config,
    legs: &'a [Leg],
    /// The height of a planted toe in every loop, in metres.
    sole: f64,
    gaits: Gaits,
    /// The index in the rig of the loop for each clip, form and whether it goes backward.
    made: BTreeMap<(usize, Form, bool), usize>,
}

impl Builder<'_> {
    fn ladder(&mut self, usable: &Usable, style: usize) -> Result<Ladder> {
        let pick = |count: usize| style % count;
        let firsts = usable.firsts();
        let first = firsts[pick(firsts.len())];
        let (stand, form) = match usable.stands.len() {
            0 => (first, Form::Standing),
            count => (usable.stands[pick(count)], Form::Whole),
        };
        let standing = self.poses(stand, form, false);
        let idle = [self.add_loop(stand, form, false, &standing)?, stand.clip];
        let homes = self.standing_homes(&standing);

        let mut forms = vec![(first, Form::Short), (first, Form::Whole)];
        let mut fastest = first;
        while let next = usable.next_after(fastest.cycle.speed(), fastest.walks())
            && !next.is_empty()
        {
            let slower = std::mem::replace(&mut fastest, next[pick(next.len())]);
            if fastest.cycle.speed() > EASY_GAP * slower.cycle.speed() {
                forms.push((fastest, Form::Easy));
            }
            forms.push((fastest, Form::Whole));
        }
        let mut gaits = vec![self.gait(first, Form::Shuffle, false, &homes)?];
        for (cut, form) in forms {
            gaits.push(self.gait(cut, form, false, &homes)?);
            gaits.push(self.gait(cut, form, true, &homes)?);
        }
        Ok(Ladder::new(Some(idle), gaits, first.leg_length))
    }

    /// Where each toe is in a stand. Two feet are side by side, about as far apart as the hips.
    fn standing_homes(&self, standing: &Loop) -> Vec<[f64; 2]> {
        let toes = Vec::from_iter((0..self.legs.len()).map(|leg| standing.planted_position(leg)));
        let [left, right] = toes[..] else {
            return toes.iter().map(|toe| [toe.x, toe.z]).collect();
        };
        let hips =
            standing.mean_position(self.legs[0].hip).x - standing.mean_position(self.legs[1].hip).x;
        // `max` also replaces the NaN of hips that lie in one place.
        let spread = ((left.x - right.x) / hips).max(1.0);
        let width = spread.min(1.5) * hips;
        let ahead = (left.z + right.z) / 2.0;
        vec![[width / 2.0, ahead], [-width / 2.0, ahead]]
    }

    fn poses<'a>(&self, cut: &Cut<'a>, form: Form, is_backward: bool) -> Loop<'a> {
        let whole = cut.poses.clone().with_sole_at(self.sole);
        let poses = match form {
            Form::Standing => whole.standing(),
            Form::Whole => whole,
            _ => whole.shortened(&whole.standing(), form.shares()[1], form == Form::Easy),
        };
        if is_backward { poses.reversed() } else { poses }
    }

    fn gait(
        &mut self,
        cut: &Cut,
        form: Form,
        is_backward: bool,
        standing: &[[f64; 2]],
    ) -> Result<Gait> {
        let poses = self.poses(cut, form, is_backward);
        let [speed_share, stride_share, swing_share] = form.shares();
        let walks = self.legs.len() == 2 && (cut.walks() || form < Form::Easy);
        let longest_swing = if walks { LONGEST_WALK_SWING } else { 1.0 };
        // A shuffle stands where the idle does, so that its last steps lead into that.
        let own_share = match form {
            Form::Shuffle => 0.0,
            Form::Short => stride_share,
            _ => 1.0,
        };
        let footfall = |leg: usize| {
            let swing = poses.swings[leg].share.min(longest_swing) * swing_share;
            let lift = (poses.swings[leg].middle - swing / 2.0).rem_euclid(1.0);
            let own = poses.planted_position(leg);
            let [x, z] = standing[leg];
            Footfall {
                lift,
                swing,
                home: [x + (own.x - x) * own_share, z + (own.z - z) * own_share],
            }
        };

        let speed = cut.cycle.speed() * self.config.root_motion.translation_scale.max(1e-3);
        let cadence = 1.0 / cut.cycle.seconds;
        let law = if self.config.feet.enabled == Some(false) {
            Gait::exact_law(cadence, speed * stride_share)
        } else {
            Gait::natural_law(cadence, speed)
        };
        Ok(Gait {
            footfalls: (0..self.legs.len()).map(footfall).collect(),
            clip: self.add_loop(cut, form, is_backward, &poses)?,
            plays_backward: false,
            source: cut.clip,
            speed: speed * if is_backward { -speed_share } else { speed_share },
            cadence,
            law,
            walks,
        })
    }

    /// The index that a loop has in the rig. Ladders share it.
    fn add_loop(
        &mut self,
        cut: &Cut,
        form: Form,
        is_backward: bool,
        poses: &Loop,
    ) -> Result<usize> {
        let key = (cut.clip, form, is_backward);
        if let Some(&index) = self.made.get(&key) {
            return Ok(index);
        }
        let clip = &self.rig.clips()[cut.clip];
        let source = LoopSource {
            clip: cut.clip,
            start: cut.cycle.first as f64 / clip.fps(),
            seconds: (cut.cycle.last - cut.cycle.first) as f64 / clip.fps(),
            phase: cut.phase,
            direction: match form {
                Form::Standing => 0.0,
                _ if is_backward => -1.0,
                _ => 1.0,
            },
        };
        let index = self.rig.clips().len() + self.gaits.loops.len();
        self.gaits.loops.push((poses.to_clip(clip.name())?, source));
        self.made.insert(key, index);
        Ok(index)
    }
}
