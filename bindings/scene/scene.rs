//! A scene that uses every feature. scene.c and scene.py make the same calls, and must write the
//! same bytes.
//!
//! Usage: `scene FOLDER CLIP`, where FOLDER has scene.toml and ground.asc. It writes `answers`,
//! which is every getter's numbers as f64, and `snapshot`, `recording` and `scene.glb`.

use std::path::Path;
use std::sync::Arc;

use afterswing::settings::{Config, Curve, RetargetMode, WarpSettings};
use afterswing::*;

const TICKS: u32 = 60;
const TICK: f64 = 1.0 / 40.0;

#[derive(Default)]
struct Answers(Vec<f64>);

impl Answers {
    fn add(&mut self, values: impl IntoIterator<Item = impl Into<f64>>) {
        self.0.extend(values.into_iter().map(Into::into));
    }

    fn add_index(&mut self, index: Option<usize>) {
        self.0.push(index.map_or(-1.0, |index| index as f64));
    }

    fn add_root(&mut self, root: Root) {
        self.add(root.position);
        self.add(root.rotation);
    }
}

struct Ramp;

impl Ground for Ramp {
    fn heights(&self, points: &[[f64; 3]], heights: &mut [f64]) {
        for (point, height) in points.iter().zip(heights) {
            *height = point[2] / 16.0;
        }
    }
}

fn wall(moves: &mut [Move]) {
    for it in moves {
        it.to[2] = it.to[2].min(1.5);
    }
}

fn at(x: f64, z: f64) -> Root {
    Root { position: [x, 0.0, z], ..Root::IDENTITY }
}

fn ground(tick: u32, folder: &Path) -> Result<Option<Arc<dyn Ground>>> {
    let floor = [[[-50.0, 0.125, -50.0], [0.0, 0.125, 90.0], [90.0, 0.125, -50.0]]];
    let heights = vec![0.0, 0.25, 0.125, 0.5, 0.0, 0.25];
    Ok(Some(match tick / 10 {
        0 => Arc::new(Plane::new([0.0; 3], [0.0, 1.0, 0.0625])?),
        1 => Arc::new(HeightField::new([-20.0, -30.0], 40.0, 3, heights)?),
        2 => Arc::new(MeshGround::new(&floor)?),
        3 => GroundAsset::load(folder.join("ground.asc"), &GroundOptions::default())?.ground,
        4 => Arc::new(Ramp),
        _ => return Ok(None),
    }))
}

fn follow(crowd: &mut Crowd, tick: u32) -> Result<()> {
    let gone = f64::from(tick) / 32.0;
    let walker = Agent::at(700, [-2.0, 0.0, gone]).on_ground().heading(10.0).seed(3);
    let runner = Agent::at(0, [-4.0 - 2.0 * gone, 0.0, 0.0]).heading(-90.0).seed(3);
    let runner = runner.velocity([-2.5, 0.0, 0.0]).scale(0.75).of_type(0);
    crowd.follow(&[walker, runner][..if tick < 40 { 2 } else { 1 }], TICK)
}

fn direct(
    crowd: &mut Crowd,
    ids: &[CharacterId],
    tick: u32,
    tags: &TagSource,
    out: &mut Answers,
) -> Result<()> {
    let [first, second, third, fourth] = [0, 1, 2, 3].map(|index| &ids[index..=index]);
    let pair = &ids[..2];
    let hit = crowd.find(NameList::Signals, "Hit")?;
    let tail = crowd.find(NameList::Modules, "tail")?;
    let head = crowd.find(NameList::Regions, "Head")?;
    let sprinting = crowd.find(NameList::Tags, "State.Sprinting")?;
    let wave = crowd.find(NameList::Tags, "Action.Wave")?;
    let pose = vec![Transform::at([0.0, 0.125, 0.0]); 64];
    match tick {
        2 => {
            crowd.send_signals(pair, hit, &[0.5, 1.0], &[[1.0, 0.0, 0.0], [0.0, 3.0, 4.0]])?;
            crowd.hold_signals(third, hit, &[0.25])?;
            crowd.set_responses_by_handle(pair, tail, &[0.75, 0.125])?;
            crowd.set_ground_distances(third, &[Some(0.5)])?;
            crowd.set_authored_stages(pair, head, &[Some(2.5), Some(1.25)], &[0.5, 1.0])?;
            crowd.set_items_by_handle(&ids[..3], &[Some(1), None, Some(0)])?;
            crowd.set_overlay_poses(third, &pose)?;
            crowd.set_aim_pitches(pair, &[20.0, -10.0])?;
        }
        5 => {
            crowd.play_montages(second, 0, &[1.25])?;
            crowd.set_next_section(ids[1], "raise")?;
            crowd.add_tag_by_handle(pair, sprinting)?;
            crowd.bind_tags_to(fourth, tags)?;
            crowd.set_controller_pitches(first, &[Some(-30.0)])?;
            crowd.set_velocities(first, &[[1.0, 0.0, 1.0]])?;
            crowd.set_headings(first, &[15.0])?;
            crowd.set_translation_scales(third, &[Some(0.5)])?;
            for request in crowd.play_presentations(&ids[..3], wave)? {
                out.add(match request {
                    PresentationRequest::Started(instance) => [0, instance as u32],
                    PresentationRequest::NoItem => [1, 0],
                    PresentationRequest::NoSuchAction => [2, 0],
                    _ => [3, 0],
                });
            }
        }
        11 => {
            tags.add("State.Sprinting");
            crowd.mark_actions(pair, ActionMark::Start)?;
            crowd.report_collisions(first)?;
            crowd.set_modules_enabled_by_handle(pair, tail, &[false, true])?;
            crowd.jump_to_section(ids[1], "hit")?;
            crowd
                .set_warp_velocities_of_many(third, &[Some([[1.0, 0.0, 1.0], [0.0, 0.0, 1.0]])])?;
            let push = Source::constant([1.0, 0.0, 0.0]).lasting(0.25).curve(Curve::line(1.0, 0.5));
            crowd.add_sources(third, 1, &[push.additive().finish(Finish::Clamp(0.25))])?;
            crowd.add_sources(fourth, 1, &[Source::move_to([7.0, 0.0, 1.0], 0.5).priority(2)])?;
            let blast = Source::radial([5.0, 0.0, 0.0], 4.0, 2.0, Some(Curve::line(1.0, 0.0)));
            crowd.add_sources(fourth, 2, &[blast.finish(Finish::Set([0.0, 0.0, -1.0]))])?;
        }
        17 => {
            crowd.seek_montage(ids[1], 0.125)?;
            crowd.set_source_targets(fourth, 1, &[[7.0, 0.0, -1.0]])?;
            crowd.set_warps_enabled(pair, &[false, true])?;
            crowd.reset_warps(third)?;
            crowd.set_roots(first, &[at(0.5, 1.0)])?;
            crowd.set_speeds(third, &[1.5])?;
            crowd.set_scales(third, &[1.25])?;
        }
        25 => {
            out.add_root(crowd.consume_root_motions(first)?[0]);
            tags.remove("State.Sprinting");
            let mut warp = WarpSettings::new("Hips");
            warp.rotation_interp_speed = 2.0;
            crowd.configure_warp(&warp)?;
            crowd.release_roots(first)?;
            crowd.stop_montages(second)?;
            crowd.stop_presentations(first)?;
            crowd.remove_tag_by_handle(first, sprinting)?;
            crowd.add_sources(
                third,
                1,
                &[Source::jump([0.0, 0.0, -1.0], 0.5, 0.25).finish(Finish::Keep)],
            )?;
            crowd.set_simd(Simd::Portable)?;
        }
        35 => {
            crowd.remove_sources(fourth, 2)?;
            crowd.unbind_tags_of_many(fourth)?;
            crowd.set_ground_distances(third, &[None])?;
            crowd.set_authored_stages(first, head, &[None], &[0.0])?;
            crowd.set_controller_pitches(first, &[None])?;
            crowd.set_translation_scales(third, &[None])?;
            crowd.set_warp_velocities_of_many(third, &[None])?;
            crowd
                .play_many(first, &[Play::clip(3).from_time(0.125).speed(2.0).fade(0.25).once()])?;
            crowd.teleport_many(second, &[at(9.0, -3.0)], Teleport::CarryHistory)?;
        }
        45 => {
            crowd.set_details(pair, &[Detail::PoseOnly, Detail::Asleep])?;
            crowd.set_local_poses(fourth, &pose)?;
            crowd.despawn_many(&ids[4..])?;
        }
        _ => (),
    }
    Ok(())
}

fn ask(crowd: &Crowd, id: CharacterId, out: &mut Answers) -> Result<()> {
    let phase = crowd.phases(&[id], 1)?[0];
    out.add([f32::from(phase.stage as u8), phase.progress, phase.strength]);
    out.add(phase.action_axis);
    out.add([phase.cycle, phase.dominant.into(), phase.authored.into()]);
    out.add([phase.action_energy, phase.preparation_energy, phase.trend]);
    out.add(crowd.responses(&[id], 1)?);
    out.add(crowd.modules_enabled(&[id], 1)?);

    out.add([crowd.detail(id)? as u8]);
    out.add_root(crowd.root(id)?);
    let (clip, time) = crowd.playing(id)?;
    out.add([clip as f64, time, crowd.speed(id)?]);
    out.add(
        crowd
            .montage(id)?
            .map_or([-1.0, -1.0, 0.0], |it| [0.0, (it.section == "hit").into(), it.time]),
    );
    out.add([crowd.has_source(id, 1)?]);
    let movement = crowd.movement(id)?;
    out.add(movement.velocity);
    out.add([movement.falling]);
    out.add([movement.ground_distance, movement.ground_height].map(|it| it.unwrap_or(f64::NAN)));
    out.add([movement.ground_age]);
    let warp = crowd.warp(id)?;
    out.add([warp.applied, warp.target, warp.enabled.into()]);

    out.add(crowd.tag_counts(&[id], 2)?);
    out.add([crowd.has_tag_source(id)?]);
    out.add([crowd.properties()[id.row()]]);
    out.add_index(crowd.item(id)?.map(|item| usize::from(item.name == "torch")));
    out.add_index(crowd.held_pose(id)?);
    let it = crowd.overlay(id)?;
    out.add([
        it.blend_time,
        it.blend_weight,
        it.pitch_weight,
        it.min_pitch_degrees,
        it.max_pitch_degrees,
    ]);
    out.add([crowd.view_pitch(id)?]);
    out.add(crowd.presentation(id)?.map_or([0.0; 8], |it| {
        let [blend_in, blend_out] = it.blends;
        [
            it.instance as f64,
            1.0,
            1.0,
            blend_in,
            blend_out,
            it.time,
            it.duration,
            it.terminal.into(),
        ]
    }));
    Ok(())
}

fn new_crowd(folder: &Path) -> Result<(Crowd, Vec<CharacterId>)> {
    let mut crowd =
        Crowd::new(&scene::standard_rig(), &Config::load(folder.join("scene.toml"))?, 8)?;
    let spawns = [0.0, 2.0, 4.0, 6.0, 8.0].map(|x| Spawn::at(at(x, 0.0)).playing(Play::clip(1)));
    let ids = crowd.spawn_many(&spawns)?;
    Ok((crowd, ids))
}

fn play(folder: &Path, out: &mut Answers) -> Result<()> {
    let (mut crowd, ids) = new_crowd(folder)?;
    let tags = TagSource::default();
    println!("{}", crowd.gait_notes()?.join("\n"));
    Recorder::create("discarded", &crowd)?.discard()?;
    let mut recorder = Recorder::create("recording", &crowd)?;
    recorder.name_agents([("walker", 700)].into_iter())?;
    for tick in 0..TICKS {
        if tick % 10 == 0 {
            let ground = ground(tick, folder)?;
            if let Some(ground) = &ground {
                let mut heights = [f64::NEG_INFINITY];
                let mut normals = [[0.0; 3]];
                ground.surfaces(&[[1.0, 2.0, 3.0]], &mut heights, &mut normals);
                out.add(heights.into_iter().chain(normals[0]));
            }
            crowd.set_ground(ground);
        }
        follow(&mut crowd, tick)?;
        direct(&mut crowd, &ids, tick, &tags, out)?;
        let advance = crowd.advance_against(TICK, wall, |crowd| recorder.record(crowd))?;
        out.add([
            advance.steps.into(),
            advance.alpha,
            crowd.len() as f64,
            crowd.events().len() as f64,
        ]);
        out.add([
            crowd.agent(0).map_or(0.0, |id| id.to_bits() as f64),
            crowd.contains(ids[4]).into(),
        ]);
        for id in crowd.ids() {
            ask(&crowd, id, out)?;
        }
    }
    recorder.finish()?;

    let snapshot = crowd.snapshot();
    crowd.step();
    crowd.restore(&snapshot)?;
    crowd.step();
    let frame = crowd.frame().unwrap();
    for channel in [frame.properties(), frame.preparations(), frame.trends(), frame.responses()] {
        out.add(channel.iter().copied());
    }
    std::fs::write("snapshot", crowd.snapshot()).unwrap();

    let mut options = ExportOptions::default();
    options.times = 0.25..=1.0;
    options.ids = vec![2..=2, 700..=700];
    options.tolerance = 0.01;
    let exported = export(&Recording::open("recording")?, None, "scene.glb", &options)?;
    out.add([exported.characters as f64, exported.frames as f64, exported.keys as f64]);
    Ok(())
}

/// The server pushes both characters, which the client learns of only from their states.
fn replicate(folder: &Path, out: &mut Answers) -> Result<()> {
    let (mut server, ids) = new_crowd(folder)?;
    let (mut client, _) = new_crowd(folder)?;
    let mut owner = Owner::new(ids[0]);
    let mut proxy = Proxy::new(ids[1]);
    server.add_sources(&ids[..2], 0, &vec![Source::constant([3.0, 0.0, 0.0]).additive(); 2])?;
    for now in 0..20 {
        if now == 4 {
            server.set_velocity(ids[0], [0.0, 0.0, -2.0])?;
            owner.input(&mut client, now, |crowd| crowd.set_velocity(ids[0], [0.0, 0.0, -2.0]))?;
        }
        let state = server.export_movement(ids[0])?;
        server.step();
        client.step();
        if now % 3 == 0 {
            out.add([state.step() as f64]);
            out.add_root(state.root());
            out.add([owner.correct(&mut client, &state, now + 1, wall)?]);
            proxy.receive(&client, server.export_movement(ids[1])?)?;
            proxy.update(&mut client, now + 1, wall)?;
        }
        out.add_root(client.root(ids[0])?);
        out.add_root(client.root(ids[1])?);
    }
    Ok(())
}

/// The clip is read at half its size, and put on its own full-size skeleton.
fn retarget(clip: &Path, out: &mut Answers) -> Result<()> {
    let mut config = Config::default();
    config.retarget.mode = RetargetMode::Always;
    let mut small = ImportOptions::default();
    small.unit = Some(Unit::new(0.005)?);
    let (asset, maps) = Asset::load_all_retargeted(
        &[clip],
        Some(clip),
        &small,
        &ArrayOptions::default(),
        &config.retarget,
    )?;
    out.add(maps[0].sources.iter().map(Option::is_some));
    let mut crowd = Crowd::new(&asset.rig()?, &config, 1)?;
    let id = crowd.spawn(Spawn::at(Root::IDENTITY))?;
    crowd.step();
    out.add(bytemuck::cast_slice::<_, f32>(crowd.pose(id)?).iter().copied());
    Ok(())
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args_os());
    let folder = Path::new(&arguments[1]);
    let mut answers = Answers::default();
    play(folder, &mut answers)?;
    replicate(folder, &mut answers)?;
    retarget(Path::new(&arguments[2]), &mut answers)?;
    std::fs::write("answers", bytemuck::cast_slice(&answers.0)).unwrap();
    Ok(())
}
