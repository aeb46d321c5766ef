//! Each kernel alone on one block, in cache, on every instruction set.

#![allow(missing_docs, clippy::disallowed_methods)]

use afterswing_kernels::blend::Blend;
use afterswing_kernels::discontinuity::*;
use afterswing_kernels::energy::{Energies, Energy, Ranges, Weights};
use afterswing_kernels::follow_through::*;
use afterswing_kernels::model_space::{Joint, ModelSpace};
use afterswing_kernels::publish::Publish;
use afterswing_kernels::root::RootStep;
use afterswing_kernels::sample::Sample;
use afterswing_kernels::skinning::Skinning;
use afterswing_kernels::smoothing::{Filters, Frame, RegionMotion, Smoothing};
use afterswing_kernels::*;
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};

const JOINTS: usize = 64;
const WATCHED: usize = 34;
const IDENTITY: [f32; 8] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];

type Group<'a> = BenchmarkGroup<'a, WallTime>;

/// A strand that leans by an angle of its own in each lane.
fn pose(lean: f32) -> Vec<TransformColumn> {
    let joint = |index: usize| {
        let mut joint = TransformColumn { scale: Column::splat(1.0), ..Default::default() };
        for lane in 0..LANES {
            let (sin, cos) = (lean * (lane + 1) as f32).sin_cos();
            joint
                .position
                .set_lane(lane, [0.1 * index as f32 * sin, 0.1 * index as f32 * cos, 0.0]);
            joint.rotation.set_lane(lane, [0.0, 0.0, sin, cos]);
        }
        joint
    };
    (0..JOINTS).map(joint).collect()
}

fn walking() -> RootStep {
    let upright = pose(0.0)[0].rotation;
    let travel = Vec3Column([Column::splat(0.02); 3]);
    RootStep { rotation: upright, previous_rotation: upright, travel, scale: Column::splat(1.0) }
}

/// The discontinuity kernel with its state, which later kernels read.
struct Watch {
    watched: Vec<Watched>,
    previous: Vec<Placement>,
    continuity: Continuity,
    joints: Vec<u16>,
    root: RootStep,
}

impl Watch {
    fn new(isa: Isa) -> Self {
        let mut watch = Self {
            watched: vec![Watched::default(); WATCHED],
            previous: vec![Placement::default(); WATCHED],
            continuity: Continuity::default(),
            joints: (0..WATCHED as u16).collect(),
            root: walking(),
        };
        watch.step(isa, &pose(0.010));
        watch.step(isa, &pose(0.011));
        watch
    }

    fn step(&mut self, isa: Isa, pose: &[TransformColumn]) -> Outcome {
        let level = ErrorLevel { distance_share: 0.25, angle: 0.6 };
        let thresholds = &Thresholds {
            acts: true,
            teleport_distance: 3.0,
            teleport_angle: 2.6,
            pose_distance: 0.75,
            min_pose_distance: 0.5,
            pose_angle: 2.6,
            suppress: level,
            reset: level,
        };
        let Self { watched, previous, continuity, joints, root } = self;
        Discontinuity {
            thresholds,
            breaks: Breaks::default(),
            root,
            pose,
            joints,
            watched,
            continuity,
            previous,
        }
        .run(isa)
    }
}

fn poses(group: &mut Group, isa: Isa) {
    let (mut local, other, share) = (pose(0.01), pose(0.02), &Column::splat(0.3));
    let row = vec![Column::splat(0.5); JOINTS * 4 / LANES];
    let targets: Vec<_> = (0..row.len())
        .map(|at| std::array::from_fn(|it| (32 * at + it / 4 * 8 + 4 + it % 4) as u16))
        .collect();
    group.bench_function("sample", |bencher| {
        let rows = &[&row[..]; LANES];
        bencher.iter(|| {
            Sample {
                earlier: rows,
                later: rows,
                share,
                targets: &targets,
                pose: bytemuck::cast_slice_mut(&mut local),
            }
            .run(isa)
        });
    });
    group.bench_function("blend", |bencher| {
        bencher.iter(|| {
            Blend { lanes: LaneSet::ALL, share, other: &other, pose: &mut local }.run(isa)
        });
    });
    let joint = |index: u16| Joint {
        index,
        parent: index.checked_sub(1).map(|it| it / 2),
        position: Some([0.0, 0.1, 0.0]),
        scale: Some(1.0),
        rotation: None,
    };
    let (joints, scale) = (&Vec::from_iter((0..JOINTS as u16).map(joint)), &Column::splat(1.0));
    group.bench_function("model_space", |bencher| {
        bencher.iter(|| ModelSpace { joints, scale, pose: &mut local }.run(isa))
    });
    let (inverse_binds, matrices) =
        (&[IDENTITY; JOINTS], &mut vec![[Column::default(); 12]; JOINTS]);
    group.bench_function("skinning", |bencher| {
        bencher.iter(|| Skinning { pose: &other, inverse_binds, matrices }.run(isa))
    });
    let mut rows = [(); LANES].map(|()| vec![Column::default(); JOINTS * 8 / LANES]);
    group.bench_function("publish", |bencher| {
        bencher.iter(|| {
            let rows = rows.each_mut().map(|row| Some(bytemuck::cast_slice_mut(row)));
            Publish { columns: bytemuck::cast_slice(&other), rows, streaming: false }.run(isa);
        });
    });
}

fn analysis(group: &mut Group, isa: Isa) {
    let (mut watch, pose) = (Watch::new(isa), pose(0.012));
    group.bench_function("discontinuity", |bencher| bencher.iter(|| watch.step(isa, &pose)));

    let Watch { watched, previous, root, .. } = &Watch::new(isa);
    let filters = &Filters {
        rate: 60.0,
        velocity: 0.26,
        tip_velocity: 0.26,
        angular_velocity: 0.26,
        acceleration: 0.18,
        angular_acceleration: 0.18,
    };
    let (base, tip, motion) =
        ((&watched[2], &previous[2]), (&watched[5], &previous[5]), &mut RegionMotion::default());
    let (outcome, none) = (Outcome::default(), LaneSet::NONE);
    group.bench_function("smoothing", |bencher| {
        bencher.iter(|| {
            Smoothing {
                filters,
                frame: Frame::Model,
                outcome,
                rebase: none,
                root,
                base,
                tip,
                motion,
            }
            .run(isa)
        });
    });
    let span = Span::new(0.1, 12.0);
    let ranges = &Ranges {
        speed: span,
        tip_speed: span,
        angular_speed: span,
        acceleration: span,
        angular_acceleration: span,
    };
    let weights = &Weights {
        rate: 60.0,
        angular_action: 0.65,
        linear_preparation: 0.75,
        angular_preparation: 0.65,
        calm_trend: 0.2,
        decisive_trend: 0.5,
    };
    let energies = &mut Energies::default();
    group.bench_function("energy", |bencher| {
        bencher.iter(|| {
            Energy {
                ranges,
                weights,
                scale: &root.scale,
                motion,
                reset: none,
                broken: none,
                energies,
            }
            .run(isa)
        });
    });
}

/// One chain of six joints and eight frames, with all guards on.
fn follow_through(group: &mut Group, isa: Isa) {
    let (Watch { watched, previous, root, .. }, source) = (&Watch::new(isa), &pose(0.011));
    let mut ring = 0;
    let links = &Vec::from_iter((0..6).map(|joint| {
        let delay = Delay::new(joint as f32 / 5.0, 8, ring);
        ring = delay.end();
        Link { joint, watched: joint, delay }
    }));
    let pose_cut = Some(&PoseCutLimits {
        tip_distance: 0.75,
        cosine: 0.0,
        half_cosine: 0.7,
        calm_cosine: 0.92,
    });
    let guard = &DirectionGuard {
        start: 2.1,
        reversal_retention: 0.2,
        attenuation: 0.5,
        recovery: 0.13,
        memory: 0.14,
        min_travel: 0.002,
    };
    let (drive, response) =
        (Drive { base: 1.0, boost: 1.0, response_scale: 1.0 }, &Column::default());
    let (state, strength) = (&mut DirectionState::default(), &mut Strength::default());
    group.bench_function("chain_gain", |bencher| {
        bencher.iter(|| {
            let (frame, direction, outcome) =
                (Frame::World, Some((guard, &mut *state)), Outcome::default());
            Gain {
                links,
                frame,
                drive,
                response,
                pose_cut,
                direction,
                outcome,
                watched,
                previous,
                strength,
            }
            .run(isa);
        });
    });

    let (travels, since) = (&mut [root.travel; 7], &mut [Vec3Column::default(); 8]);
    group.bench_function("chain_trail", |bencher| {
        bencher.iter(|| Trail { step: 3, root, reset: LaneSet::NONE, travels, since }.run(isa))
    });
    let (positions, rotations) =
        (&mut vec![Vec3Column::default(); ring], &mut vec![source[0].rotation; ring]);
    let (limits, changes, mut step) =
        (BendLimits { start: 2.6, limit: 3.05, budget: 4.2 }, &mut [Change::default(); 6], 0);
    group.bench_function("chain_world", |bencher| {
        bencher.iter(|| {
            step += 1;
            let history = History { step, positions, rotations };
            WorldSolve {
                links,
                limits,
                strength,
                root,
                since,
                recorded: source,
                base: source,
                history,
                changes,
            }
            .run(isa);
        });
    });
    group.bench_function("chain_component", |bencher| {
        bencher.iter(|| {
            step += 1;
            let history = History { step, positions, rotations };
            ComponentSolve {
                links,
                parent: None,
                limits,
                strength,
                recorded: source,
                pose: source,
                history,
                changes,
            }
            .run(isa);
        });
    });
    let pose = &mut source.clone();
    group.bench_function("chain_apply", |bencher| {
        bencher.iter(|| Apply { links, followers: &[], changes, pose }.run(isa))
    });
}

fn kernels(criterion: &mut Criterion) {
    for (name, isa) in
        [("avx512", Isa::avx512()), ("avx2", Isa::avx2()), ("portable", Some(Isa::PORTABLE))]
    {
        let Some(isa) = isa else { continue };
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(LANES as u64));
        for benches in [poses, analysis, follow_through] {
            benches(&mut group, isa);
        }
    }
}

criterion_group!(benches, kernels);
criterion_main!(benches);
