//! A strike passes through the six stages, and each setting moves them as documented.

use crate::support::striker::*;
use crate::support::*;
use afterswing::Phase;
use afterswing::settings::{Config, PhaseSettings, Sensitivity, Stage, TimeBasis};
use glam::Vec3;

/// The events, and the region's phase after every step.
fn perform(stroke: &Stroke, changes: &str) -> (Log, Vec<Phase>) {
    let (mut puppet, mut phases) = (striker(changes), Vec::new());
    puppet.perform(stroke[stroke.len() - 1].0 + 2.0, |puppet, time| {
        puppet.swing(1, stroke, time);
        phases.push(puppet.crowd.phase(puppet.id, "right").unwrap());
    });
    (puppet.log, phases)
}

fn log(stroke: &Stroke, phase: &str) -> Log {
    perform(stroke, &within("phase", phase)).0
}

#[track_caller]
fn assert_stages(stroke: &Stroke, expected: &[(&str, &str)]) {
    for (changes, stages) in expected {
        assert_eq!(log(stroke, changes).stages(), *stages, "with {changes:?}");
    }
}

/// Each pair of settings must put the last entry into `stage` earlier with the first.
#[track_caller]
fn assert_earlier(stroke: &Stroke, pairs: &[(&str, [&str; 2])]) {
    for (stage, pair) in pairs {
        let [early, late] =
            pair.map(|it| log(stroke, it).of(&format!("Stage.{stage}")).last().map(|it| it.time));
        assert!(early.is_some() && early < late, "{stage} with {pair:?}: {early:?}, {late:?}");
    }
}

#[test]
fn a_strike_passes_through_all_six_stages_once_at_the_same_times_at_any_rate() {
    let quick: &Stroke = &[(0.5, 0.0), (0.57, -8.0), (0.8, 120.0), (1.5, 0.0)];
    for (stroke, limit) in [(STRIKE, 0.4), (quick, 0.1)] {
        let logs = [30, 60, 120].map(|rate| {
            let changes = format!(
                "simulation.fixed_rate_hz = {rate}; phase.maximum_anticipation_duration = {limit}"
            );
            // A puppet's first step comes before the stroke's clock starts.
            (perform(stroke, &changes).0, f64::from(rate))
        });
        for (index, (log, rate)) in logs.iter().enumerate() {
            assert_eq!(log.stages(), "123450", "{rate} Hz");
            for (finer, finer_rate) in &logs[index + 1..] {
                for (coarse, fine) in log.0.iter().zip(&finer.0) {
                    let apart = (coarse.time - 1.0 / rate) - (fine.time - 1.0 / finer_rate);
                    assert!(apart.abs() <= 2.0001 / rate, "{coarse:?} and {fine:?}");
                }
            }
        }
    }
}

#[test]
fn a_cycle_reports_its_id_axis_progress_and_strength() {
    let (log, phases) = perform(STRIKE, "");
    assert_eq!((phases[0].cycle, phases[phases.len() - 1].cycle), (0, 1));
    for stage in [Stage::Anticipation, Stage::Action, Stage::Settle] {
        let own =
            Vec::from_iter(phases.iter().filter(|it| it.stage == stage).map(|it| it.progress));
        assert!(own.is_sorted() && own[0] == 0.0 && own[own.len() - 1] > 0.4, "{stage:?}: {own:?}");
    }
    for phase in &phases {
        assert_eq!(phase.stage == Stage::StartingPose, phase.strength == 0.0, "{phase:?}");
        assert!(phase.stage != Stage::Action || phase.strength == phase.action_energy);
    }
    // The arm winds back along -Z, and strikes along +Z.
    for stage in ["Stage.Anticipation", "Stage.Action"] {
        assert!(degrees_apart(log.only(stage).direction, Vec3::Z) < 30.0, "{stage}");
    }
    let literal = self::log(STRIKE, "infer_opposite_action_axis_from_preparation = false");
    assert!(degrees_apart(literal.only("Stage.Anticipation").direction, Vec3::NEG_Z) < 30.0);

    let weakest = |changes: &str, stage: Stage| {
        let phases = perform(STRIKE, &within("phase", changes)).1;
        phases.iter().filter(|it| it.stage == stage).map(|it| it.strength).fold(1.0, f32::min)
    };
    let peak = phases.iter().map(|it| it.action_energy).fold(0.0, f32::max);
    assert_eq!(weakest("minimum_anticipation_strength = 0.35", Stage::Anticipation), 0.35);
    assert_eq!(weakest("recovery_peak_retention = 0.5", Stage::Recoil), 0.5 * peak);
}

#[test]
fn thresholds_and_times_move_their_own_stages() {
    let by_energy = "preparation_entry_energy = 0.39; angular_preparation_weight = 0";
    assert_earlier(
        STRIKE,
        &[
            ("Anticipation", ["preparation_entry_energy = 0.002", ""]),
            (
                "Anticipation",
                ["anticipation_confirmation_time = 0", "anticipation_confirmation_time = 0.05"],
            ),
            ("Anticipation", [by_energy, &format!("{by_energy}; entry_energy = 0.3")]),
            (
                "Anticipation",
                [by_energy, &format!("{by_energy}; maximum_prediction_lead_time = 0")],
            ),
            ("Action", ["sensitivity = 'sensitive'", "sensitivity = 'conservative'"]),
            ("Action", ["", "action_energy = 0.6"]),
            ("Action", ["", "action_commit_direction_dot_threshold = 1"]),
            ("Overshoot", ["", "peak_drop_energy = 0.3"]),
            ("Overshoot", ["", "minimum_phase_duration = 0.2"]),
            ("Recoil", ["reversal_dot_threshold = 0.9", ""]),
            ("StartingPose", ["", "settle_duration = 0.3"]),
        ],
    );
    let lingering: &Stroke = &[(0.5, 0.0), (0.7, -35.0), (0.95, 120.0), (2.0, 0.0)];
    assert_earlier(lingering, &[("Settle", ["settle_energy = 0.11", "settle_energy = 0.02"])]);
    assert_stages(STRIKE, &[("action_energy = 0.99", "150")]);
    assert_eq!(perform(STRIKE, "signals.enable_region_motion_phase_signal = false").0.stages(), "");
}

#[test]
fn a_cancelled_anticipation_does_not_hide_the_strike() {
    assert_stages(STRIKE, &[("maximum_anticipation_duration = 0.1", "1523450")]);
    let twitch: &Stroke = &[(0.5, 0.0), (0.6, 22.0)];
    assert_stages(twitch, &[("", "150")]);
    assert_earlier(twitch, &[("Settle", ["", "anticipation_cancellation_time = 0.15"])]);
    // With no wind-up, the blow itself is at first taken for one.
    let jab: &Stroke = &[(0.5, 0.0), (0.62, 80.0), (1.2, 0.0)];
    assert_stages(jab, &[("maximum_anticipation_duration = 0.1", "123450")]);
    let hesitant: &Stroke = &[(0.5, 0.0), (0.7, -35.0), (0.9, -35.0), (1.15, 120.0), (1.8, 0.0)];
    assert_stages(hesitant, &[("", "1523450")]);
    let slow: &Stroke = &[(0.5, 0.0), (1.5, -60.0), (1.75, 120.0), (2.4, 0.0)];
    assert_stages(slow, &[("", "123450")]);
}

#[test]
fn a_cycle_ends_when_the_pose_returns_or_stays_away_for_a_second() {
    let halfway: &Stroke = &[(0.5, 0.0), (0.7, -35.0), (0.95, 120.0), (1.3, 60.0)];
    let settling = |changes: &str| {
        let log = log(halfway, changes);
        log.only("Stage.StartingPose").time - log.only("Stage.Settle").time
    };
    assert_near(settling(""), 1.0, 0.02);
    assert_near(settling("starting_pose_return_tolerance = 0.7"), 0.08, 0.02);
}

/// Two strikes, the second of which starts `pause` seconds after the first has come back.
fn twice(pause: f64) -> Vec<(f64, f64)> {
    STRIKE
        .iter()
        .copied()
        .chain(STRIKE.iter().map(|&(time, at)| (time + 1.1 + pause, at)))
        .collect()
}

#[test]
fn the_next_cycle_needs_quiet_unless_actions_chain() {
    let hasty = "starting_pose_confirmation_time = 0.5";
    assert_stages(&twice(0.4), &[("", "123450123450"), (hasty, "123450")]);
    let chained = "detect_chained_actions_during_recovery = true";
    assert_stages(
        &twice(-0.1),
        &[
            ("", "123450"),
            (chained, "123423450"),
            (&format!("{chained}; trend_threshold = 8"), "152350"),
        ],
    );
    assert_eq!(perform(&twice(-0.1), &within("phase", chained)).1.last().unwrap().cycle, 2);
}

#[test]
fn times_stretch_with_the_tempo_that_was_learnt() {
    let settling = |changes: &str| {
        let log = log(&twice(2.0), &format!("settle_duration = 0.3; {changes}"));
        let [settled, rested] =
            ["Stage.Settle", "Stage.StartingPose"].map(|it| log.of(it).nth(1).unwrap().time);
        rested - settled
    };
    // The stroke takes about 0.08 s from commitment to peak.
    let slowest = "default_action_tempo_seconds = 0.02; minimum_action_tempo_seconds = 0.02
        maximum_action_tempo_seconds = 0.04";
    let quickest = "default_action_tempo_seconds = 0.25; minimum_action_tempo_seconds = 0.2";
    for (changes, seconds) in [
        (format!("{slowest}; action_tempo_learning_rate = 1"), 0.6),
        (format!("{slowest}; action_tempo_learning_rate = 0.5"), 0.45),
        (format!("{slowest}; time_basis = 'fixed_seconds'"), 0.3),
        (format!("{quickest}; action_tempo_learning_rate = 1"), 0.24),
    ] {
        assert_near(settling(&changes), seconds, 0.02);
    }
}

#[test]
fn evidence_that_conflicts_with_the_strongest_is_left_out_of_the_axis() {
    // The body backs off and rises as the arm strikes.
    let axis = |threshold: f64| {
        let mut puppet = striker(&format!("phase.direction_conflict_dot_threshold = {threshold}"));
        puppet.perform(1.0, |puppet, time| {
            puppet.swing(1, STRIKE, time);
            let lunge = eased(time, &[(0.7, 0.0), (0.95, 0.5)]) as f32;
            puppet.local[0].position = [lunge, 0.0, -lunge];
        });
        puppet.log.only("Stage.Action").direction
    };
    assert!(axis(-1.0).x > axis(0.0).x + 0.1, "{} {}", axis(-1.0), axis(0.0));
}

#[test]
fn helpers_know_the_presets_and_the_tempo() {
    let mut phase = PhaseSettings::default();
    for (sensitivity, thresholds) in [
        (Sensitivity::Conservative, [0.16, 0.14, 0.5, 0.07]),
        (Sensitivity::Balanced, [0.12, 0.1, 0.4, 0.06]),
        (Sensitivity::Sensitive, [0.08, 0.06, 0.28, 0.04]),
    ] {
        phase.apply_sensitivity(sensitivity);
        phase.apply_sensitivity(Sensitivity::Custom);
        let own = [
            phase.entry_energy,
            phase.preparation_entry_energy,
            phase.action_energy,
            phase.settle_energy,
        ];
        assert_eq!((own, phase.sensitivity()), (thresholds, sensitivity));
    }
    phase.action_energy += 0.01;
    assert_eq!(phase.sensitivity(), Sensitivity::Custom);

    assert_eq!(
        [0.0, 0.2, 9.0, f64::NAN].map(|it| phase.action_timing_scale(it)),
        [0.5, 2.0, 2.5, 1.0]
    );
    assert_eq!(phase.maximum_action_timing_scale(), 2.5);
    phase.time_basis = TimeBasis::FixedSeconds;
    assert_eq!(phase.maximum_action_timing_scale(), 1.0);

    let decoded = [2.25, 0.0, 6.0, -0.5, f64::NAN].map(Stage::decode);
    assert_eq!(
        decoded,
        [Some((Stage::Action, 0.25)), Some((Stage::StartingPose, 0.0)), None, None, None]
    );
}

#[test]
fn thresholds_out_of_order_are_refused() {
    for (changes, words) in [
        ("settle_energy = 0.12", ["phase.settle_energy", "below entry_energy"]),
        ("entry_energy = 0.5", ["phase.entry_energy", "below action_energy"]),
        (
            "preparation_entry_energy = 0.4",
            ["phase.preparation_entry_energy", "below action_energy"],
        ),
        ("default_action_tempo_seconds = 0.3", ["default_action_tempo_seconds", "maximum_action"]),
        ("default_action_tempo_seconds = 0.02", ["minimum_action_tempo_seconds", "default_action"]),
    ] {
        assert_fails(Config::from_toml(&within("phase", changes)), &words);
    }
}
