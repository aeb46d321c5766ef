//! Resolves a response rule, and refuses a route that could never carry anything.

use afterswing_kernels::response::Shape;

use crate::crowd::output::EventKind;
use crate::crowd::planner::Planner;
use crate::crowd::stages::phases::ActionGroups;
use crate::error::unknown_name;
use crate::settings::{ResponseMode, ResponseSettings, Route};

/// What a rule listens to. A signal is an index among those of its kind.
pub(super) enum Trigger {
    Actor(usize),
    Sent(usize),
    Region {
        signal: usize,
        regions: Vec<usize>,
    },
    /// Each region, with the group that it must lead to count.
    Stages {
        regions: Vec<(usize, Option<usize>)>,
        coverage: [f32; 6],
    },
}

pub(crate) struct Rule {
    /// The index of the module that it drives.
    pub module: usize,
    pub(super) trigger: Trigger,
    pub(super) shape: Shape,
    /// The speed that it gives its spring at full magnitude, in m/s at scale 1.
    pub(super) push: f64,
    /// The clips during which it listens. Empty means all.
    pub(super) clips: Vec<u32>,
}

/// A rule's key, and what is wrong with it.
type Fault = (&'static str, String);

fn unless(holds: bool, key: &'static str, problem: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err((key, problem.to_owned())) }
}

impl Rule {
    pub fn new(
        planner: &Planner,
        rule: &ResponseSettings,
        groups: Option<&ActionGroups>,
    ) -> Result<Self, Fault> {
        let config = planner.config;
        let module = match planner.names.modules.get(rule.module.as_str()) {
            Some(&module) => module,
            // A push needs no weight, so any driver mode takes it.
            None if rule.push != 0.0 => {
                config.find_module(&rule.module).map_err(|it| ("module", it.to_string()))?.0
            }
            None => {
                config.responsive_module(&rule.module).map_err(|it| ("module", it.to_string()))?
            }
        };
        let is_spring = module >= config.follow_through.len();
        unless(is_spring || rule.push == 0.0, "push", "only a spring can be pushed")?;
        let clips =
            rule.clips.iter().map(|name| planner.rig.find_clip(name).map(|clip| clip as u32));
        let clips = clips.collect::<Result<_, _>>().map_err(|it| ("clips", it.to_string()))?;
        let (trigger, sustained) = if rule.signal == config.signals.region_motion_phase_signal_name
        {
            unless(
                rule.mode != ResponseMode::Pulse,
                "mode",
                "the stages need a sustained response",
            )?;
            (stages(planner, rule, groups)?, true)
        } else {
            unless(rule.route == Route::Compete, "route", "only the stages have a route")?;
            let plain = rule.coverage() == ResponseSettings::default().coverage();
            unless(plain, "signal", "only the stages have weights of their own")?;
            let (trigger, lasts) = signal(planner, rule)?;
            // A pulse would catch a measured level as it crosses its threshold, where it is 0.
            let is_level = lasts && !matches!(trigger, Trigger::Sent(_));
            let starts_at_nothing =
                "this signal begins at its threshold, with no magnitude to push by";
            unless(!is_level || rule.push == 0.0, "push", starts_at_nothing)?;
            let sustained = rule.mode == ResponseMode::Sustained
                || (rule.mode == ResponseMode::Automatic && is_level);
            unless(
                lasts || !sustained,
                "mode",
                "this signal is over in an instant, so it needs a pulse",
            )?;
            (trigger, sustained)
        };
        // Times that are meant to be whole steps must not fall just short of them.
        let steps =
            |seconds: f64| ((seconds * config.simulation.fixed_rate_hz * 1e4).round() / 1e4) as f32;
        let [delay, attack, hold, release] =
            [rule.delay, rule.attack, rule.hold, rule.release].map(steps);
        let shape =
            Shape { sustained, strength: rule.strength as f32, delay, attack, hold, release };
        Ok(Self { module, trigger, shape, push: rule.push, clips })
    }
}

/// The rule's signal, and whether it can last.
fn signal(planner: &Planner, rule: &ResponseSettings) -> Result<(Trigger, bool), Fault> {
    let settings = &planner.signals;
    let actor = settings.actor_signals();
    let region = settings.region_signals();
    let custom = settings.custom_signal_names.iter().map(|name| (name.as_str(), true));
    let all: Vec<_> = actor.into_iter().chain(region).chain(custom).collect();
    let Some(index) = all.iter().position(|(name, _)| *name == rule.signal) else {
        let names = all.iter().map(|&(name, _)| name);
        let names = names.chain([settings.region_motion_phase_signal_name.as_str()]);
        return Err(("signal", unknown_name("signal", &rule.signal, names)));
    };
    unless(all[index].1, "signal", "this signal is not enabled in [signals]")?;
    if let Some(signal) = index.checked_sub(actor.len()).filter(|&signal| signal < region.len()) {
        let lasts = EventKind::OF_REGION[signal] != EventKind::RegionDirectionChange;
        return Ok((Trigger::Region { signal, regions: regions_of(planner, rule)? }, lasts));
    }
    unless(rule.region.is_empty(), "region", "this signal belongs to the whole character")?;
    Ok(match index.checked_sub(actor.len() + region.len()) {
        Some(sent) => (Trigger::Sent(sent), true),
        None => (Trigger::Actor(index), EventKind::OF_ACTOR[index] == EventKind::Falling),
    })
}

fn stages(
    planner: &Planner,
    rule: &ResponseSettings,
    groups: Option<&ActionGroups>,
) -> Result<Trigger, Fault> {
    let mut regions = regions_of(planner, rule)?;
    let needs = "the stages need enable_region_motion_phase_signal, or authored timing";
    let groups = groups.ok_or(("signal", needs.to_owned()))?;
    if rule.route == Route::Broadcast {
        unless(!rule.clips.is_empty(), "route", "a broadcast needs the clips that it is for")?;
        let group = if rule.region.is_empty() { None } else { groups.group_of(regions[0]) };
        let group =
            group.ok_or(("route", "a broadcast needs a region in an action group".to_owned()))?;
        regions.clone_from(&groups.members[group]);
    }
    let regions = regions.into_iter().map(|region| (region, groups.group_of(region))).collect();
    Ok(Trigger::Stages { regions, coverage: rule.coverage().map(|weight| weight as f32) })
}

fn regions_of(planner: &Planner, rule: &ResponseSettings) -> Result<Vec<usize>, Fault> {
    let count = planner.config.region.len();
    unless(count > 0, "signal", "this signal needs a [[region]]")?;
    if rule.region.is_empty() {
        return Ok((0..count).collect());
    }
    Ok(vec![planner.region(&rule.region).map_err(|it| ("region", it.to_string()))?])
}
