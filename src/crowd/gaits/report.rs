//! Says in words which clips agents use, at what speeds, and why they leave the others.

use super::ladder::Ladder;
use super::selection::USUAL_NAMES;
use crate::Rig;
use crate::settings::Config;

/// A speed beyond this many m/s stands for no limit.
const UNLIMITED: f64 = 1e6;

pub(super) struct Report<'a> {
    rig: &'a Rig,
    /// For each clip: what was made of it, and why it would be left out.
    uses: Vec<String>,
    reasons: Vec<String>,
    /// For each clip, whether a setting names it.
    is_listed: Vec<bool>,
    warnings: Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(rig: &'a Rig, config: &Config, sets: &[Vec<usize>]) -> Self {
        let settings = &config.trajectories;
        let reason = |clip: usize| {
            if sets.iter().any(|set| set.contains(&clip)) {
                "another clip serves the same speeds".to_owned()
            } else if rig.clips()[clip].is_placeholder() {
                "it moves nothing".to_owned()
            } else if settings.clips.is_empty() {
                format!("trajectories.clips is empty, which means {}", USUAL_NAMES.join(", "))
            } else {
                "it is not in trajectories.clips".to_owned()
            }
        };
        let lists = settings.types.iter().map(|it| &it.clips).chain([&settings.clips]);
        let listed = Vec::from_iter(lists.flatten().filter_map(|name| rig.find_clip(name).ok()));
        let clips = 0..rig.clips().len();
        Self {
            rig,
            uses: vec![String::new(); clips.len()],
            reasons: clips.clone().map(reason).collect(),
            is_listed: clips.map(|clip| listed.contains(&clip)).collect(),
            warnings: Vec::new(),
        }
    }

    pub fn describe(&mut self, clip: usize, description: String) {
        self.uses[clip] = description;
    }

    pub fn leave_out(&mut self, clip: usize, reason: &str) {
        reason.clone_into(&mut self.reasons[clip]);
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// Why the first few of a set's clips are left out, to end a sentence with.
    pub fn reasons(&self, set: &[usize]) -> String {
        let judged = set.iter().filter(|&&clip| !self.reasons[clip].starts_with("another"));
        judged
            .take(3)
            .map(|&clip| format!("; {}: {}", self.name(clip), self.reasons[clip]))
            .collect()
    }

    /// The notes, and the warnings. Clips that are left out for one reason share a line.
    pub fn finish(mut self, ladders: &[Ladder]) -> (Vec<String>, Vec<String>) {
        let mut notes = Vec::new();
        let mut left_out: Vec<(&str, Vec<String>)> = Vec::new();
        for clip in 0..self.uses.len() {
            let name = self.name(clip);
            let reason = &self.reasons[clip];
            if let Some(speeds) = speeds(clip, ladders) {
                notes.push(format!("{name} {}; used {speeds}", self.uses[clip]));
            } else if self.is_listed[clip] {
                self.warnings.push(format!("{name} is listed for agents, but not used: {reason}"));
            } else if let Some((_, names)) = left_out.iter_mut().find(|(known, _)| known == reason)
            {
                names.push(name);
            } else {
                left_out.push((reason, vec![name]));
            }
        }
        for (reason, names) in left_out {
            notes.push(format!("not used, since {reason}: {}", names.join(", ")));
        }
        (notes, self.warnings)
    }

    fn name(&self, clip: usize) -> String {
        format!("{:?}", self.rig.clips()[clip].name())
    }
}

/// The speeds at which some agent plays a clip, unless none does.
fn speeds(clip: usize, ladders: &[Ladder]) -> Option<String> {
    let mut least = f64::MAX;
    let mut greatest = f64::MIN;
    for ladder in ladders {
        for (index, gait) in ladder.gaits.iter().enumerate() {
            if gait.source == clip && gait.speed > 0.0 {
                let [from, to] = ladder.span(index);
                least = least.min(from.max(0.0));
                greatest = greatest.max(to);
            }
        }
    }
    let stands = ladders.iter().any(|it| it.idle.is_some_and(|[_, source]| source == clip));
    let standing = if stands { "for standing, and " } else { "" };
    if greatest > UNLIMITED {
        Some(format!("{standing}from {least:.2} m/s up"))
    } else if least < greatest {
        Some(format!("{standing}from {least:.2} to {greatest:.2} m/s"))
    } else {
        stands.then(|| "for standing".to_owned())
    }
}
