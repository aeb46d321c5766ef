//! The arguments, whose comments are the help text.

use std::num::{NonZeroU16, NonZeroUsize};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};

use super::retarget::RetargetChoice;
use super::scenes::Scene;
use super::values;
use crate::settings::Draft;
use crate::trajectories::NamedColumns;
use crate::{Axis, ExportOptions, Unit, Up};

/// Adds secondary motion to thousands of animated characters per fixed step
#[derive(Parser)]
#[command(
    name = "afterswing",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  afterswing run                                 the standard scene, and how fast it ran
  afterswing inspect walk.bvh                    what is in a file
  afterswing init walk.bvh > walk.toml           a config to start from
  afterswing bake walk.bvh -o walk.npy           one clip, with secondary motion
  afterswing eval mocap/ --out results/          which clips are broken, and where

Exit status: 0 for success, 1 for failure, 2 for wrong usage."
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Step a crowd, and record it or publish it to a feed
    #[command(after_help = "\
Examples:
  afterswing run --characters 100000
  afterswing run walk.bvh run.bvh --seconds 1 --chain RightArm RightHand --out out/
  afterswing run --feed /dev/shm/crowd.feed --realtime
  afterswing run --trajectories evacuation.sqlite --ground hall.glb --out out/
  afterswing run --trajectories tracks.csv.gz --trajectory-columns id=walker,time=2,x=east,y=north")]
    Run(Box<RunArgs>),
    /// Write one clip with its secondary motion
    #[command(after_help = "\
Examples:
  afterswing bake walk.bvh -o walk.npy --chain Neck Head_End --rate 60
  afterswing bake fox.glb --clip Run --loop -o lively-fox.glb
  afterswing bake dance.fbx --skeleton avatar.vrm -o dancing-avatar.glb")]
    Bake(BakeArgs),
    /// Measure and judge every clip of a dataset
    #[command(after_help = "\
Examples:
  afterswing eval mocap/ --out results/
  afterswing eval new_joints/ --fps 20 --set eval.max_foot_skate=0.2 --out results/
  afterswing eval mocap/ --shard $SLURM_ARRAY_TASK_ID/16 --resume --out shard-$SLURM_ARRAY_TASK_ID/")]
    Eval(EvalArgs),
    /// Join the shards of an eval
    Merge(MergeArgs),
    /// Write the clips that an eval kept, and the clean ranges of those it trimmed, as a new dataset
    #[command(after_help = "\
Duplicates are left out. Run the same command again to finish one that was stopped.

Examples:
  afterswing clean results/ --out clean/
  afterswing clean results/ --out clean/ --rate 30 --unit m --up y")]
    Clean(CleanArgs),
    /// Show the metrics of several evals side by side, each as a mean with its 95% interval
    #[command(after_help = "\
Examples:
  afterswing compare captured/ model-a/ model-b/
  afterswing compare captured/ model-a/ --csv > table.csv")]
    Compare(CompareArgs),
    /// Write a recording as one animated glTF scene, for Blender or another renderer
    #[command(after_help = "\
Examples:
  afterswing export out/ -o crowd.glb
  afterswing export out/ -o crowd.glb --model avatar.vrm --from 10 --to 20 --characters 100")]
    Export(ExportArgs),
    /// Describe an animation file, a feed or a recording
    Inspect(InspectArgs),
    /// Write a page that plays a clip, a recording or the standard scene
    #[command(after_help = "\
Examples:
  afterswing view                                the standard scene
  afterswing view fox.glb --clip Run -o fox.html
  afterswing view walk.bvh --skeleton avatar.vrm
  afterswing view out/ --model avatar.vrm --ids 17 --at 12")]
    View(ViewArgs),
    /// Time the standard scene, writing every pose to a feed
    #[command(after_help = "\
It runs every instruction set, several thread counts and three sizes of crowd. With --characters,
--threads or --simd it makes just that one run.

Examples:
  afterswing bench --json > before.json
  afterswing bench --compare before.json")]
    Bench(BenchArgs),
    /// Print a commented config
    Init(InitArgs),
}

#[derive(Args)]
#[command(group(ArgGroup::new("input").multiple(true).args(["files", "trajectories"])))]
pub(super) struct RunArgs {
    /// BVH, glTF, GLB, VRM or FBX files, whose clips the characters loop in turn. The first gives
    /// the skeleton [default: the standard scene]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The generated scene to run in place of files [default: standard]
    #[arg(long, conflicts_with_all = ["files", "trajectories", "clip"])]
    pub scene: Option<Scene>,
    /// Walk along a table of id, time or frame, x and y: CSV or PedPy text, which may be .gz, or
    /// the output of JuPedSim, Vadere, SUMO, Pathfinder or Viswalk
    #[arg(long, value_name = "FILE")]
    pub trajectories: Option<PathBuf>,
    /// The table's frames per second, in place of its own. With no FILE, --fps does the same
    #[arg(long, value_name = "F", value_parser = values::rate, allow_negative_numbers = true, requires = "trajectories")]
    pub trajectory_fps: Option<f64>,
    /// The table's unit of length [default: its own, or the one of m, cm and mm that gives walkers'
    /// speeds]. With no FILE, --unit does the same
    #[arg(long, value_name = "UNIT", requires = "trajectories")]
    pub trajectory_unit: Option<Unit>,
    /// Which of the table's columns are id, time, frame, x, y, z, heading, bearing, scale, stature
    /// or type: by heading or number, as in id=walker,time_ms=2,x=3,y=4, or in order, as in
    /// frame,id,_,x,y
    #[arg(long, value_name = "COLUMNS", allow_hyphen_values = true, requires = "trajectories")]
    pub trajectory_columns: Option<NamedColumns>,
    /// How many characters [default: 10000 for the standard scene, 1000 for files, and as many as
    /// a table has at once]
    #[arg(long, value_name = "N")]
    pub characters: Option<NonZeroUsize>,
    /// How many fixed steps to run
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    pub steps: Option<u64>,
    /// How much time to simulate [default: 5, a table's length, or until Ctrl-C with --realtime and
    /// no --out]
    #[arg(long, value_name = "S", value_parser = values::seconds, allow_negative_numbers = true)]
    pub seconds: Option<f64>,
    /// Record every step into this folder, as .npy files
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Publish every step into this memory-mapped ring, for other processes to read
    #[arg(long, value_name = "FILE")]
    pub feed: Option<PathBuf>,
    /// Keep pace with the wall clock, instead of running flat out
    #[arg(long)]
    pub realtime: bool,
    /// Decides the characters' headings and start times
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Play only this clip
    #[arg(long, value_name = "NAME|INDEX")]
    pub clip: Option<String>,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub ground: GroundArgs,
    #[command(flatten)]
    pub settings: SettingsArgs,
    #[command(flatten)]
    pub import: ImportArgs,
    #[command(flatten)]
    pub machine: MachineArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Ground")]
pub(super) struct GroundArgs {
    /// What the characters stand on: a glTF or GLB mesh, an ESRI ASCII grid, or a .npy array of
    /// heights
    #[arg(long, value_name = "FILE")]
    pub ground: Option<PathBuf>,
    /// The ground's unit of length [default: m]
    #[arg(long, value_name = "UNIT", requires = "ground")]
    pub ground_unit: Option<Unit>,
    /// The mesh's axis that points up [default: y]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, requires = "ground")]
    pub ground_up: Option<Up>,
    /// The distance between neighbouring heights of a .npy array
    #[arg(long, value_name = "D", value_parser = values::spacing, allow_negative_numbers = true, requires = "ground")]
    pub ground_spacing: Option<f64>,
    /// Where a .npy array's first height is, in a table's axes. Its rows follow along +y [default:
    /// 0,0]
    #[arg(long, value_name = "X,Y", value_parser = values::place, allow_hyphen_values = true, requires = "ground")]
    pub ground_origin: Option<[f64; 2]>,
}

#[derive(Args)]
pub(super) struct BakeArgs {
    /// An animation file
    #[arg(id = "input", value_name = "FILE")]
    pub file: PathBuf,
    /// The file to write: .bvh, .glb, or .npy of float32 frames × joints × 8 in world space
    #[arg(short, long, value_name = "OUT")]
    pub out: PathBuf,
    /// Frames per second to write [default: the clip's own]
    #[arg(long, value_name = "HZ", value_parser = values::rate, allow_negative_numbers = true)]
    pub rate: Option<f64>,
    /// Warm up by playing the clip round and round, so that a loop still loops. From a raw take, cut the steadiest cycle
    #[arg(long = "loop")]
    pub looping: bool,
    /// The clip to bake [default: the first]
    #[arg(long, value_name = "NAME|INDEX")]
    pub clip: Option<String>,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub settings: SettingsArgs,
    #[command(flatten)]
    pub import: ImportArgs,
    #[command(flatten)]
    pub machine: MachineArgs,
}

#[derive(Args)]
#[command(mut_arg("skeleton", |arg| arg.hide(true).conflicts_with("input")))]
#[command(mut_arg("retarget", |arg| arg.hide(true).conflicts_with("input")))]
pub(super) struct EvalArgs {
    /// Files, or folders to search: BVH, glTF, GLB, VRM, FBX, and positions or SMPL's parameters
    /// in .npy or .npz
    #[arg(id = "input", value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// The folder for the tables and the report. It must be new, empty or an earlier eval's
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Evaluate only part I of N, counted from 0
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    pub shard: Option<(u32, u32)>,
    /// Skip the files that DIR has results for, unless their content or the settings changed
    #[arg(long)]
    pub resume: bool,
    /// Also write each frame's energies, stages and contacts, as .npy
    #[arg(long)]
    pub arrays: bool,
    /// Exit with 1 if a file could not be read, or if no clip is found
    #[arg(long)]
    pub strict: bool,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub settings: SettingsArgs,
    #[command(flatten)]
    pub import: ImportArgs,
    #[command(flatten)]
    pub machine: MachineArgs,
}

#[derive(Args)]
pub(super) struct MergeArgs {
    /// The folders of all shards
    #[arg(value_name = "DIR", required = true)]
    pub shards: Vec<PathBuf>,
    /// The folder for the tables and the report
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct CleanArgs {
    /// A folder that eval or merge wrote
    #[arg(value_name = "EVAL_DIR")]
    pub evaluation: PathBuf,
    /// The folder for the clips and their index. It must be new, empty or this same command's
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Resample every clip to this many frames per second [default: its own]
    #[arg(long, visible_alias = "fps", value_name = "HZ", value_parser = values::rate, allow_negative_numbers = true)]
    pub rate: Option<f64>,
    /// The unit of length to write: m, dm, cm, mm, in, cmu, or a number of metres [default: each
    /// file's own]
    #[arg(long)]
    pub unit: Option<Unit>,
    /// The axis that points up in what is written [default: each file's own]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    pub up: Option<Up>,
    /// Where the evaluated files are [default: at the paths that eval was given]
    #[arg(long, value_name = "DIR")]
    pub source: Option<PathBuf>,
    /// How many threads [default: one per core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroU16>,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct CompareArgs {
    /// Two or more folders that eval or merge wrote
    #[arg(value_name = "EVAL_DIR", required = true, num_args = 2..)]
    pub folders: Vec<PathBuf>,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct ExportArgs {
    /// A folder that run --out wrote
    #[arg(value_name = "RECORDING")]
    pub recording: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT.glb")]
    pub out: PathBuf,
    /// The glTF, GLB or VRM file whose skeleton the run had. Each character gets its mesh [default:
    /// a simple body]
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// The model's unit of length, if the run was given one for it
    #[arg(long, requires = "model")]
    pub unit: Option<Unit>,
    /// The model's axis that points up, if the run was given one for it
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, requires = "model")]
    pub up: Option<Up>,
    /// Start at this time of the recording, in seconds
    #[arg(long, value_name = "S", value_parser = values::seconds, allow_negative_numbers = true)]
    pub from: Option<f64>,
    /// End at this time of the recording, in seconds
    #[arg(long, value_name = "S", value_parser = values::seconds, allow_negative_numbers = true)]
    pub to: Option<f64>,
    /// Only the characters with these ids, as in 3,7,20-29
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = values::ids)]
    pub ids: Vec<RangeInclusive<u64>>,
    /// Only the N characters that start nearest the middle of the crowd
    #[arg(long, value_name = "N")]
    pub characters: Option<NonZeroUsize>,
    /// How many metres leaving out keys may move a joint, or skin within 10 cm of it
    #[arg(long, value_name = "M", value_parser = values::tolerance, allow_negative_numbers = true, default_value_t = ExportOptions::default().tolerance)]
    pub tolerance: f64,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct InspectArgs {
    /// An animation file, a feed, or a recording's folder
    #[arg(id = "input", value_name = "FILE")]
    pub file: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// A TOML config, whose `[retarget]` table changes the map that --skeleton shows
    #[arg(long, value_name = "FILE", requires = "skeleton")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub import: ImportArgs,
}

#[derive(Args)]
pub(super) struct ViewArgs {
    /// An animation file, or a recording's folder [default: the standard scene]
    #[arg(id = "input", value_name = "PATH")]
    pub path: Option<PathBuf>,
    /// The page to write [default: PATH's name with .html, in the current folder]
    #[arg(short, long, value_name = "PAGE.html")]
    pub out: Option<PathBuf>,
    /// The clip that the page opens with [default: the first]
    #[arg(long, value_name = "NAME|INDEX")]
    pub clip: Option<String>,
    /// How many of a crowd to draw, up to 500. Fewer leave room for more frames [default: 200]
    #[arg(long, value_name = "N")]
    pub characters: Option<NonZeroUsize>,
    /// Draw and follow the characters with these ids, as in 3,7,20-29, among those nearest to them
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = values::ids)]
    pub ids: Vec<RangeInclusive<u64>>,
    /// The glTF or VRM model that a recording was made on, to draw its characters with
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Show only the first S seconds [default: all, or 4 of the standard scene]
    #[arg(long, value_name = "S", value_parser = values::seconds, allow_negative_numbers = true)]
    pub seconds: Option<f64>,
    /// Open paused at this time in seconds
    #[arg(long, value_name = "S", value_parser = values::seconds, allow_negative_numbers = true)]
    pub at: Option<f64>,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub settings: SettingsArgs,
    #[command(flatten)]
    pub import: ImportArgs,
    #[command(flatten)]
    pub ground: GroundArgs,
    #[command(flatten)]
    pub machine: MachineArgs,
}

#[derive(Args)]
pub(super) struct BenchArgs {
    /// The scene to time [default: both, or the standard one if any other flag narrows the runs]
    #[arg(long)]
    pub scene: Option<Scene>,
    /// How many characters [default: 10000]
    #[arg(long, value_name = "N")]
    pub characters: Option<NonZeroUsize>,
    /// Compare with what an earlier bench --json printed
    #[arg(long, value_name = "FILE")]
    pub compare: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub settings: SettingsArgs,
    #[command(flatten)]
    pub machine: MachineArgs,
}

#[derive(Args)]
pub(super) struct InitArgs {
    /// Fit the config to this file's skeleton [default: the standard scene's]
    #[arg(id = "input", value_name = "FILE")]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub settings: SettingsArgs,
    #[command(flatten)]
    pub import: ImportArgs,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Settings")]
pub(super) struct SettingsArgs {
    /// A TOML config, as `init` prints. Without one, chains and regions are guessed from names
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Change one setting, such as simulation.fixed_rate_hz=120. In a list, follow_through.KEY
    /// changes every entry and follow_through.0.KEY the first. Repeatable
    #[arg(long, value_name = "KEY=VALUE", value_parser = values::assignment)]
    pub set: Vec<(String, String)>,
    /// A follow-through chain of 8 frames, in place of the configured or guessed ones. Repeatable
    #[arg(long, num_args = 2, value_names = ["ANCHOR", "TIP"])]
    pub chain: Vec<String>,
    /// Source poses only: no secondary motion and no analysis
    #[arg(long)]
    pub no_secondary: bool,
    /// The content of `config`, which may be a pipe that can be read only once.
    #[arg(skip)]
    pub loaded: OnceLock<Draft>,
}

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub(super) struct ImportArgs {
    /// Put the clips on this file's skeleton. The flags below are for the clips
    #[arg(long, value_name = "FILE", requires = "input")]
    pub skeleton: Option<PathBuf>,
    /// When to retarget clips that go on another file's skeleton [default: auto]
    #[arg(long, value_name = "WHEN", requires = "input")]
    pub retarget: Option<RetargetChoice>,
    /// The unit of length: m, dm, cm, mm, in, cmu, or a number of metres [default: the file's, or
    /// detected]
    #[arg(long, requires = "input")]
    pub unit: Option<Unit>,
    /// The file's axis that points up, such as z or -y [default: the file's, or detected]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, requires = "input")]
    pub up: Option<Up>,
    /// The file's axis that the rest pose faces, such as z or -y [default: from the hips]
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true, requires = "input")]
    pub forward: Option<Axis>,
    /// Frames per second, in place of the file's
    #[arg(long, value_name = "F", value_parser = values::rate, allow_negative_numbers = true, requires = "input")]
    pub fps: Option<f64>,
    /// The one array to read from a .npz file [default: those that are clips]
    #[arg(long, value_name = "NAME", requires = "input")]
    pub array: Option<String>,
    /// Your own SMPL, SMPL-H or SMPL-X model as .npz, which gives parameters their exact joints
    /// [default: an average skeleton]
    #[arg(long, value_name = "FILE", requires = "input")]
    pub body_model: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Speed (results are the same)")]
pub(super) struct MachineArgs {
    /// How many threads [default: one per core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroU16>,
    /// The instruction set
    #[arg(long, value_enum, default_value_t = SimdChoice::Auto)]
    pub simd: SimdChoice,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum SimdChoice {
    Auto,
    Avx512,
    Avx2,
    Portable,
}
