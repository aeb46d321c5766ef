//! One fixed step of one block, through every stage while it is in cache.

use super::characters::Characters;
use super::output::Event;
use super::stage::LaneFlags;
use super::stage_list::stages;

stages! {
    /// The order of a step. Each line names what its stage reads and writes of the others'.
    fn run(characters: &mut Characters, raised: &mut Vec<Event>) -> LaneFlags {
        let agents = follow: follow::FollowPoints(characters);
        let motion = input: movement::MoveRoots(characters, agents, raised);
        let holding = items: held::HoldItems(characters);
        let mut flags = pending: pending::TakePending(characters, &motion);
        let sampled = sample: sample::SampleClips(characters, &motion, &holding);
        let () = overlay: overlay::BlendLayers(&motion, &holding, &mut sampled.local);
        let pose = model_space: model_space::ToModelSpace(characters, &holding, sampled, &mut flags);

        let joints = discontinuity: continuity::CheckContinuity(motion.root, pose.read(), &mut flags) at full;
        let regions = smoothing: regions::MeasureRegions(&motion, &holding, &joints, &mut flags) at full;
        let signals = signals: signals::DetectSignals(characters, &motion, &holding, pose.read(), &joints, &mut flags, raised) at full;
        let phases = phases: phases::FindPhases(characters, &motion, &holding, &joints, &regions, &flags) at full;
        let responses = responses: responses::Respond(characters, &motion, &holding, &signals, &phases, &flags) at full;
        let () = events: events::EmitEvents(characters, &signals, &phases, &flags, raised) at full;

        /// These come after the analysis, so that looking around, strafing or a stair is not an action.
        let () = view_pitch: pitch::PitchSpine(&holding, pose);
        let () = warp: warp::WarpPose(characters, &motion, pose);
        let () = feet: feet::PlantFeet(characters, &motion, pose, &flags, raised);

        let source = source: source::KeepSource(pose.read()) at full;
        let () = springs: springs::SwingSprings(motion.root, &responses, source, pose.change(), &mut flags) at full;
        let () = follow_through: chains::TrailChains(motion.root, &joints, responses.weights, source, pose.change(), &mut flags) at full;

        let () = quarantine: quarantine::Quarantine(characters, pose, &mut flags);
        let () = publish: publish::PublishRows(characters, &motion, &regions, &phases, &responses, pose, &flags);
        => flags
    }
}
