//! Raises the signals that the config puts at times in clips.

use afterswing_kernels::signals::Signal;
use glam::DVec3;

use super::Onset;
use crate::crowd::characters::Characters;
use crate::crowd::output::{Event, EventKind};
use crate::crowd::passage::Passage;
use crate::crowd::planner::Planner;
use crate::crowd::stage::Step;
use crate::crowd::stages::held::Holding;
use crate::crowd::stages::movement::Motion;
use crate::error::find_name;
use crate::math::narrow_vector;
use crate::{Error, Result};

/// A time may lie this many seconds past its clip's end, as a rounded duration does.
const ROUNDING: f64 = 1e-3;

struct Notify {
    /// Its place in its clip.
    row: f64,
    /// Its index among the custom signals.
    signal: usize,
    magnitude: f32,
    /// A unit vector in model space, or zero.
    direction: DVec3,
}

/// The notifies of each clip and loop of the rig. It is empty if the config has none.
pub(super) struct Notifies(Vec<Vec<Notify>>);

impl Notifies {
    pub fn new(planner: &Planner) -> Result<Self> {
        let rig = planner.rig;
        let mut by_clip = Vec::new();
        for (index, notify) in planner.config.notify.iter().enumerate() {
            let table = format!("notify[{index}]");
            let clip = rig.find_clip(&notify.clip).map_err(Error::in_setting(&table, "clip"))?;
            let duration = rig.clips()[clip].duration();
            if notify.time > duration + ROUNDING {
                let problem = format!("{} is past the clip's end, at {duration}", notify.time);
                return Err(Error::setting(format!("{table}.time"), problem));
            }
            let names = planner.signals.custom_signal_names.iter().map(String::as_str);
            let signal = find_name("entry of signals.custom_signal_names", &notify.signal, names)
                .map_err(Error::in_setting(&table, "signal"))?;
            let magnitude = notify.magnitude as f32;
            let direction = DVec3::from(notify.direction).normalize_or_zero();
            by_clip.resize_with(rig.timelines().len(), Vec::new);
            for (clip, row) in rig.rows_showing(clip, notify.time) {
                by_clip[clip].push(Notify { row, signal, magnitude, direction });
            }
        }
        Ok(Self(by_clip))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds an event for each pass in this step, and lets the loudest begin its signal for the rules.
    #[inline(never)]
    pub fn raise(
        &self,
        step: &Step,
        characters: &Characters,
        (motion, holding): (&Motion, &Holding),
        (signals, onsets): (&mut [Signal], &mut [Onset]),
        events: &mut Vec<Event>,
    ) {
        for lane in characters.occupied.iter() {
            let body = motion.tables.played.get(lane).into_iter().flatten();
            let overlay = holding.holders.get(lane).and_then(|holder| holder.played.as_ref());
            for (notify, passes) in body.chain(overlay).flat_map(|it| self.passed(step, it)) {
                let Notify { signal, magnitude, .. } = *notify;
                let rotation = characters.roots.rotations.get(lane);
                let direction = narrow_vector(rotation * notify.direction);
                let id = characters.ids[lane];
                let kind = EventKind::custom(signal);
                let event = Event { step: step.number, id, kind, region: -1, magnitude, direction };
                events.extend(std::iter::repeat_n(event, passes as usize));

                let onset = &mut onsets[signal];
                let signal = &mut signals[signal];
                // The onset of a signal that the caller has sent still has its event to give.
                let is_loudest =
                    !signal.began.contains(lane) || magnitude > onset.magnitude.0[lane];
                if is_loudest && !signal.reported.contains(lane) {
                    onset.magnitude.0[lane] = magnitude;
                    onset.direction.set_lane(lane, direction);
                }
                signal.magnitude.0[lane] = signal.magnitude.0[lane].max(magnitude);
                signal.began.set(lane, true);
            }
        }
    }

    /// Each notify that `passage` passes, with how often it does.
    fn passed(&self, step: &Step, passage: &Passage) -> impl Iterator<Item = (&Notify, u64)> {
        let timeline = &step.rig.timelines()[passage.clip as usize];
        let notifies = self.0[passage.clip as usize].iter();
        let counted = notifies.map(|notify| (notify, passage.passes(notify.row, timeline)));
        counted.filter(|&(_, passes)| passes > 0)
    }
}
