//! From the shared flags to a config and a thread pool.

use rayon::{ThreadPool, ThreadPoolBuilder};
use toml::{Table, Value};

use super::args::{MachineArgs, SettingsArgs, SimdChoice};
use super::console;
use super::scenes::Scene;
use crate::error::require;
use crate::settings::{Config, Draft, Usage};
use crate::{Crowd, Error, Result, Rig, Simd, Skeleton, scene};

/// The history of a chain that is given with `--chain`.
const CHAIN_FRAMES: i64 = 8;
/// What `--no-secondary` drops.
const SECONDARY: [&str; 10] = [
    "preset",
    "signals",
    "phase",
    "region",
    "authored_timing",
    "notify",
    "response",
    "follow_through",
    "spring",
    "collider",
];
/// Far more threads than cores only exhaust the system.
const MAX_THREADS: usize = 1024;

impl SettingsArgs {
    /// The stated settings. `from_file` is the skeleton to guess from; the standard one has its own.
    pub fn draft(&self, from_file: Option<&Skeleton>) -> Result<Draft> {
        self.draft_over(|| from_file.map_or_else(scene::standard_draft, |it| self.guess(it)))
    }

    /// `--chain` replaces all that would swing by default, which may be springs.
    fn guess(&self, skeleton: &Skeleton) -> Draft {
        let mut draft = Draft::guess(skeleton);
        if !self.chain.is_empty() {
            draft.0.remove("spring");
            draft.0.remove("collider");
        }
        draft
    }

    fn draft_over(&self, default: impl FnOnce() -> Draft) -> Result<Draft> {
        let mut draft = self.stated(default)?;
        for (key, value) in &self.set {
            draft.set(key, value)?;
        }
        if self.no_secondary {
            draft.resolve()?;
            draft.0.retain(|table, _| !SECONDARY.contains(&table));
        }
        Ok(draft)
    }

    /// `--config` or else a default, with the chains of `--chain`.
    pub fn stated(&self, default: impl FnOnce() -> Draft) -> Result<Draft> {
        let mut draft = match (&self.config, self.loaded.get()) {
            (None, _) => default(),
            (_, Some(loaded)) => loaded.clone(),
            (Some(path), None) => {
                let loaded = Draft::load(path)?;
                self.loaded.get_or_init(|| loaded).clone()
            }
        };
        if !self.chain.is_empty() {
            let chain = |[anchor, tip]: &[String; 2]| {
                let keys = ["anchor_bone", "falloff_bone", "num_frames"].map(str::to_owned);
                let values = [anchor.as_str().into(), tip.as_str().into(), CHAIN_FRAMES.into()];
                Value::Table(Table::from_iter(keys.into_iter().zip(values)))
            };
            let chains = self.chain.as_chunks().0.iter().map(chain).collect();
            draft.0.insert("follow_through".to_owned(), Value::Array(chains));
            // The standard scene's rule is for a chain that has just been replaced.
            if self.config.is_none() {
                draft.0.remove("response");
            }
        }
        Ok(draft)
    }

    /// The resolved settings. What was guessed is printed, and so is what `usage` cannot act on.
    pub fn config_for(&self, usage: Usage, from_file: Option<&Skeleton>) -> Result<Config> {
        let config = resolve(&self.draft(from_file)?, usage)?;
        if let Some(skeleton) = from_file
            && self.config.is_none()
            && !self.no_secondary
        {
            let (chains, regions) = describe_parts(&config);
            if self.chain.is_empty() {
                let is_declared = !skeleton.spring_bones().chains.is_empty();
                let source = if is_declared { "the file's springs" } else { "guessed chains" };
                console::note(format_args!("{source}: {chains}"));
            }
            console::note(format_args!("guessed regions: {regions}; preset mocap"));
        }
        Ok(config)
    }

    /// The same for a generated scene.
    pub fn config_of(&self, usage: Usage, scene: Scene) -> Result<Config> {
        resolve(&self.draft_over(|| scene.draft())?, usage)
    }

    /// Whether any flag changes the default settings.
    pub fn any(&self) -> bool {
        self.config.is_some() || !self.set.is_empty() || !self.chain.is_empty() || self.no_secondary
    }
}

fn resolve(draft: &Draft, usage: Usage) -> Result<Config> {
    let config = draft.resolve()?;
    for warning in draft.unused(&config, usage) {
        console::warn(warning);
    }
    Ok(config)
}

/// The first and the last joint of each of a config's chains and springs.
pub(super) fn chain_ends(config: &Config) -> Vec<(&String, &String)> {
    let chains = config.follow_through.iter().map(|it| (&it.anchor_bone, &it.falloff_bone));
    chains.chain(config.spring.iter().map(|it| (&it.anchor_bone, &it.falloff_bone))).collect()
}

/// A config's chains and its regions, each as a line.
pub(super) fn describe_parts(config: &Config) -> (String, String) {
    let line = |ends: Vec<(&String, &String)>| {
        let parts: Vec<_> = ends.iter().map(|(top, bottom)| format!("{top} > {bottom}")).collect();
        if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
    };
    (
        line(chain_ends(config)),
        line(config.region.iter().map(|it| (&it.base_bone, &it.tip_bone)).collect()),
    )
}

impl MachineArgs {
    pub fn simd(&self) -> Simd {
        match self.simd {
            SimdChoice::Auto => Simd::widest(),
            SimdChoice::Avx512 => Simd::Avx512,
            SimdChoice::Avx2 => Simd::Avx2,
            SimdChoice::Portable => Simd::Portable,
        }
    }

    pub fn pool(&self) -> Result<ThreadPool> {
        pool(self.threads.map_or(0, |threads| threads.get().into()))
    }

    /// An empty crowd on the chosen instruction set. Its warnings are printed.
    pub fn crowd(&self, rig: &Rig, config: &Config, capacity: usize) -> Result<Crowd> {
        let mut crowd = Crowd::new(rig, config, capacity)?;
        crowd.set_simd(self.simd())?;
        console::warn_all(crowd.warnings());
        Ok(crowd)
    }
}

/// 0 threads are one per core.
pub(super) fn pool(threads: usize) -> Result<ThreadPool> {
    require!(threads <= MAX_THREADS, "{threads} threads are past the limit of {MAX_THREADS}");
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::Limit(format!("cannot start threads: {error}")))
}
