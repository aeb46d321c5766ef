//! A program written against the first release. It is only ever added to.

mod bulk_signatures;
mod datasets;
mod signatures;

use afterswing::eval::{Dataset, EvalOptions, Evaluator, Results, Status, Verdict, merge};
use afterswing::settings::*;
use afterswing::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

struct Slope;

impl Ground for Slope {
    fn heights(&self, points: &[[f64; 3]], heights: &mut [f64]) {
        heights.iter_mut().zip(points).for_each(|(height, point)| *height = 0.1 * point[2]);
    }
}

struct Everyone(TagSource);

impl TagLookup for Everyone {
    fn on_character(&self, _: CharacterId) -> Option<TagSource> {
        Some(self.0.clone())
    }
}

fn own_crowd() -> Result<(Crowd, CharacterId)> {
    let joint = |name, parent| Joint::new(name, parent, Transform::at([0.0, 0.5, 0.0]));
    let skeleton = Skeleton::new(vec![joint("a", None), joint("b", Some(0)), joint("c", Some(1))])?;
    let still = Transform { position: [0.0, 0.5, 0.0], scale: 1.0, rotation: [0.0, 0.0, 0.0, 1.0] };
    let rig = Rig::new(skeleton, vec![Clip::new("still", 1.0, 3, vec![still; 6])?])?;

    let mut config = Config::preset(Preset::Game);
    config.follow_through = vec![
        FollowThroughSettings::new("a", "b", 8),
        FollowThroughSettings::preset(BodyPart::Tail, "b", "c"),
    ];
    config.spring =
        vec![SpringSettings::new("a", "b"), SpringSettings::preset(BodyPart::Ear, "b", "c")];
    (config.spring[0].name, config.spring[1].name) = ("lower".into(), "upper".into());
    config.collider.push(ColliderSettings::new("ball", Shape::Sphere, "a"));
    config.region.push(RegionSettings::new("b", "c"));
    config.signals.custom_signal_names.push("Hit".into());
    config.response.push(ResponseSettings::new("Hit", "lower"));
    config.montage.push(MontageSettings::new("still"));
    config.montage[0].sections.push(Section::new("all", 0.0));
    config.warp = WarpSettings::new("a");
    config.overlay.mask.push(WeightedBone::new("b", 1.0));
    config.tags.names.push("Tired".into());
    config.output.channels.extend([Channel::Skinning, Channel::Property]);
    let mut crowd = Crowd::new(&rig, &config, 1)?;
    let id = crowd.spawn(Spawn::at(Root { position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0] }))?;
    Ok((crowd, id))
}

#[test]
fn a_back_end_drives_a_crowd_and_others_read_it() -> Result<()> {
    let ((mut crowd, id), folder, tags) =
        (own_crowd()?, tempfile::tempdir().unwrap(), TagSource::default());
    let (feed, out) = (folder.path().join("feed"), folder.path().join("out"));
    crowd.set_simd(Simd::available().last().unwrap())?;
    crowd.set_ground(Some(std::sync::Arc::new(Slope)));
    crowd.set_tag_lookup(std::sync::Arc::new(Everyone(tags.clone())));
    crowd.bind_tags(id)?;
    tags.add("Tired");
    crowd.set_velocity(id, [0.0, 0.0, 1.0])?;
    crowd.publish_to_feed(&feed)?;
    Recorder::check_room(&out, &crowd, 3)?;
    let mut recorder = Recorder::create(&out, &crowd)?;
    recorder.name_agents([("first", id.to_bits())].into_iter())?;
    let Advance { steps, .. } = crowd.advance_with(1.0 / 30.0, |crowd| recorder.record(crowd))?;
    crowd.send_signal(id, "Hit", 1.0, [0.0; 3])?;
    crowd.advance_against(
        1.0 / 60.0,
        |moves: &mut [Move]| moves[0].to = moves[0].from,
        |crowd| recorder.record(crowd),
    )?;
    recorder.finish()?;
    assert_eq!((steps, crowd.ids().next(), crowd.tags(id)?.next()), (2, Some(id), Some("Tired")));

    let (recording, mut reader) = (Recording::open(&out)?, FeedReader::open(&feed)?);
    let frame: Frame = recording.frames().last().unwrap();
    assert_eq!((frame.checksum(), frame.time()), (crowd.frame().unwrap().checksum(), 0.05));
    assert_eq!((frame.pose(0), frame.bytes(Channel::Id).len()), (Some(frame.poses()), 8));
    assert!(frame.schema().characters == 1 && frame.flags()[0].contains(Flags::ALIVE));
    assert_eq!(reader.view_next(|view| view.number()), Some(0));
    let seen = reader.view_latest(|view: &FeedView| {
        let poses: FeedSlice<Transform> = view.poses();
        assert!(poses.iter().eq(frame.poses().iter().copied()) && !poses.as_ptr().is_null());
        assert_eq!(
            (view.roots().get(0), view.ids().get(0)),
            (Some(frame.roots()[0]), Some(frame.ids()[0]))
        );
        assert_eq!(
            [view.energies().len(), view.stages().len(), view.skinning().len(), view.flags().len()],
            [frame.energies().len(), frame.stages().len(), frame.skinning().len(), 1]
        );
        assert_eq!(view.properties().is_empty(), frame.properties().is_empty());
        let Event { step, id, region, magnitude, .. } = view.events().get(0).unwrap();
        (step == view.step() && step == frame.step(), id, region, magnitude, view.events_dropped())
    });
    assert_eq!(seen, Some((true, id, -1, 1.0, 0)));
    assert!(matches!(crowd.despawn(CharacterId::NONE), Err(Error::StaleId(_))));
    Ok(())
}

#[test]
fn clients_follow_a_server() -> Result<()> {
    let [(mut server, id), (mut watcher, _), (mut player, _)] =
        [own_crowd()?, own_crowd()?, own_crowd()?];
    let (mut proxy, mut owner) = (Proxy::new(id), Owner::new(id));
    server.teleport(id, Root::new([1.0, 0.0, 0.0], 0.0), Teleport::CarryHistory)?;
    let state = server.export_movement(id)?;
    owner.input(&mut player, 0, |crowd| crowd.set_speed(id, 1.0))?;
    assert!(owner.correct(&mut player, &state, 0, |_| ())?);
    proxy.receive(&watcher, state)?;
    proxy.update(&mut watcher, 0, |_| ())?;
    assert_eq!(watcher.export_movement(id)?.root(), server.root(id)?);
    Ok(())
}

#[test]
fn a_tool_bakes_files_and_plays_trajectories() -> Result<()> {
    let (walk, options, folder) =
        (format!("{FIXTURES}/walk.bvh"), ImportOptions::default(), tempfile::tempdir().unwrap());
    let Asset { skeleton, clips, unit, up, unit_uncertain, warnings, .. } =
        Asset::load(&walk, &options)?;
    assert_eq!(
        (unit.metres(), up, unit_uncertain, warnings.len(), clips[0].frames().len()),
        (0.01, Up::Y, false, 0, 32)
    );
    let (asset, saved) =
        (Asset::load_all(&[&walk], None, &options)?, folder.path().join("walk.glb"));
    let baked = bake(&asset.rig()?, 0, &Config::guess(&skeleton)?, &BakeOptions::at_rate(60.0))?;
    asset
        .check_output(&saved)
        .and(asset.save(&baked, &saved))
        .and(baked.save_npy(folder.path().join("walk.npy")))?;
    let back = Asset::from_bytes(&std::fs::read(&saved).unwrap(), &saved, &options)?;
    assert_eq!(back.clips[0].frames().len(), baked.frames().len());

    let table =
        Trajectories::open(format!("{FIXTURES}/crossing.csv"), &TrajectoryOptions::default())?;
    let mut crowd =
        Crowd::new(&scene::standard_rig(), &scene::standard_config(), table.agents().len())?;
    let mut player = TrajectoryPlayer::new(table, &crowd, 0)?;
    assert!(player.step(&mut crowd)? && player.characters().count() == 2);
    assert_eq!(scene::Director::standard(0).teleports(0, 1.0, 100).count(), 1);
    Ok(())
}

#[test]
fn a_researcher_evaluates_a_dataset() -> Result<()> {
    let (mut options, folder) = (EvalOptions::default(), tempfile::tempdir().unwrap());
    let (config, shard, whole) = (
        folder.path().join("config.toml"),
        folder.path().join("shard"),
        folder.path().join("whole"),
    );
    std::fs::write(&config, "eval.max_cuts = 1").unwrap();
    options.config = EvalOptions::read_config(&config)?;
    assert_eq!(Config::load(&config)?.eval.max_cuts, 1);
    let (evaluator, dataset) =
        (Evaluator::new(&options)?, Dataset::find(&[format!("{FIXTURES}/walk.bvh")])?);
    let mut results = Results::create(&shard, &evaluator)?;
    for batch in dataset.batches(1) {
        let found = evaluator.evaluate_files(batch);
        let row = &found[0].clips[0].row;
        assert_eq!(
            (row.status, row.metrics.cuts, row.verdict == Verdict::Trim),
            (Status::Ok, Some(1.0), false)
        );
        results.add(&found)?;
    }
    assert_eq!(results.finish(&dataset)?, merge(&[shard], &whole)?);
    assert!(["clips.csv", "report.html"].iter().all(|name| whole.join(name).exists()));
    Ok(())
}

#[test]
fn each_command_keeps_its_flags() {
    const SETTINGS: &str = "config set chain no-secondary";
    const FILES: &str = "unit up forward fps";
    const SPEED: &str = "threads simd json";
    let run = "trajectories trajectory-fps trajectory-unit characters steps seconds out feed realtime seed clip skeleton";
    for (command, flags) in [
        ("run", &[run, SETTINGS, FILES, SPEED][..]),
        ("run", &["ground ground-unit ground-up ground-spacing ground-origin"]),
        ("bake", &["out rate loop clip skeleton", SETTINGS, FILES, SPEED]),
        ("eval", &["out shard resume arrays strict", SETTINGS, FILES, SPEED]),
        ("export", &["out model unit up from to ids characters tolerance json"]),
        ("merge", &["out json"]),
        ("inspect", &["json skeleton", FILES]),
        ("view", &["out clip characters seconds at skeleton", SETTINGS, FILES, SPEED]),
        ("view", &["model ids ground ground-unit ground-up ground-spacing ground-origin"]),
        ("bench", &["characters compare", SETTINGS, SPEED]),
        ("init", &["skeleton", SETTINGS, FILES]),
    ] {
        let help = std::process::Command::new(env!("CARGO_BIN_EXE_afterswing"))
            .args([command, "--help"])
            .output();
        let help = String::from_utf8(help.unwrap().stdout).unwrap();
        let listed =
            Vec::from_iter(help.split_whitespace().filter_map(|word| word.strip_prefix("--")));
        for flag in flags.join(" ").split(' ') {
            assert!(listed.contains(&flag), "{command} --{flag}");
        }
    }
}

#[test]
fn a_tool_hears_what_was_doubted_and_what_was_not_kept() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let asset = Asset::load(format!("{FIXTURES}/walk.bvh"), &ImportOptions::default())?;
    let baked = bake(&asset.rig()?, 0, &Config::default(), &BakeOptions::default())?;
    let lost: Vec<String> = asset.save_with_warnings(&baked, folder.path().join("walk.glb"))?;
    assert!(lost.is_empty() && !asset.up_uncertain);

    let (crossing, options) = (format!("{FIXTURES}/crossing.csv"), TrajectoryOptions::default());
    let table = Trajectories::open_with_columns(crossing, &options, "id=1,time=2,x=3,y=4");
    assert_eq!(table?.agents().len(), 2);
    let help = std::process::Command::new(env!("CARGO_BIN_EXE_afterswing"))
        .args(["run", "--help"])
        .output();
    assert!(String::from_utf8(help.unwrap().stdout).unwrap().contains("--trajectory-columns"));
    Ok(())
}

#[test]
fn a_program_reads_a_ground_and_its_agents_traits() -> Result<()> {
    let mesh = MeshGround::new(&[[[0.0, 2.0, 0.0], [0.0, 2.0, 1.0], [1.0, 2.0, 0.0]]])?;
    let mut heights = [0.0];
    let mut normals = [[0.0; 3]];
    mesh.surfaces(&[[0.1, 3.0, 0.1]], &mut heights, &mut normals);
    assert_eq!((heights, normals), ([2.0], [[0.0, 1.0, 0.0]]));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "ncols 2 nrows 2 xllcenter 0 yllcenter 0 cellsize 1 3 3 3 3").unwrap();
    let GroundOptions { unit: None, up: None, spacing: None, origin: None, .. } =
        GroundOptions::default()
    else {
        panic!("no option is stated by default");
    };
    let GroundAsset { ground, bounds, .. } = GroundAsset::load(&file, &GroundOptions::default())?;
    assert_eq!(bounds[1], [1.0, 3.0, 0.0]);
    own_crowd()?.0.set_ground(Some(ground));

    let table = Trajectories::open(format!("{FIXTURES}/crossing.csv"), &Default::default())?;
    let AgentTraits { scale, stature, kind, .. } = table.traits(1);
    assert_eq!((*scale, *stature, kind.as_deref()), (None, None, None));
    Ok(())
}

#[test]
fn a_tool_exports_a_recording_of_the_first_release() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let recording = Recording::open(format!("{FIXTURES}/v1/recording"))?;
    let mut options = ExportOptions::default();
    options.times = 0.0..=1.0;
    options.ids = Vec::from([1..=u64::MAX]);
    options.characters = Some(1);
    options.tolerance = 0.01;
    let model: Option<&Asset> = None;
    let path = folder.path().join("crowd.glb");
    let Exported { characters, frames, duration, keys, bytes, warnings, .. } =
        export(&recording, model, &path, &options)?;
    assert_eq!((characters, frames, duration, warnings.len()), (1, 2, 1.0 / 60.0, 0));
    assert!(keys > 0 && bytes == path.metadata().unwrap().len());
    Ok(())
}
