//! Finds the clips that are copies of earlier ones.
//!
//! Sketches wait in a temporary file. Memory holds only their keys, as a k-d tree for each group, so
//! that a clip is compared with the few that lie near it.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use bytemuck::Zeroable;
use rayon::prelude::*;
use serde::Deserialize;

use super::journal::Source;
use crate::Result;
use crate::error::AtPath;
use crate::eval::FileResult;
use crate::eval::sketch::{KEYS, Sketch, Sketches};

const PARSED_AT_ONCE: usize = 256;
/// How many entries a search may visit since its last find. This keeps the time linear among
/// thousands of clips that are nearly the same.
const PATIENCE: i32 = 20_000;
/// A comparison that fails counts as this many visits.
const COMPARISON: i32 = 40;

/// What `duplicate_of` calls a clip: its file, and its name if the file has others.
pub(in crate::eval) fn label(file: &str, clip: &str, has_several: bool) -> String {
    if has_several { format!("{file}#{clip}") } else { file.to_owned() }
}

/// The part of a journal's line that is needed here.
#[derive(Deserialize)]
struct SketchedFile {
    clips: Vec<SketchedClip>,
}

#[derive(Deserialize)]
struct SketchedClip {
    #[serde(default)]
    sketches: Sketches,
}

struct Entry {
    group: u32,
    keys: [i16; KEYS],
    /// The sketch's place in the temporary file.
    sketch: u32,
}

/// Which clip each is a copy of. Clips are numbered in the order of the tables.
pub(super) struct Copies {
    /// For each clip, the first that it is a copy of, or else itself.
    originals: Vec<u32>,
    /// The clips that have copies. Each gets its label when it is passed.
    labels: HashMap<u32, String>,
    /// The number of the next clip to be marked.
    next: u32,
}

impl Copies {
    /// `lines` are in the order of their files. The temporary file is in `folder`.
    pub fn find(folder: &Path, lines: &[Source]) -> Result<Self> {
        let mut spool = BufWriter::new(tempfile::tempfile_in(folder).at(folder)?);
        let mut entries = Vec::with_capacity(3 * lines.len());
        let mut owners = Vec::with_capacity(3 * lines.len());
        let mut rates = HashMap::new();
        let mut mixed = HashSet::new();
        let mut clips = 0;
        for lines in lines.chunks(PARSED_AT_ONCE) {
            let texts = lines.iter().map(|&(journal, line)| journal.text(line));
            let texts = texts.collect::<Result<Vec<_>>>()?;
            let files = texts.par_iter().map(|text| serde_json::from_slice::<SketchedFile>(text));
            for file in Vec::from_par_iter(files) {
                for clip in file.at(folder)?.clips {
                    for sketch in clip.sketches.decode() {
                        let place = owners.len() as u32;
                        let group = sketch.group();
                        if *rates.entry(group).or_insert(sketch.fps()) != sketch.fps() {
                            mixed.insert(group);
                        }
                        entries.push(Entry { group, keys: sketch.keys(), sketch: place });
                        owners.push(clips);
                        spool.write_all(bytemuck::bytes_of(&sketch)).at(folder)?;
                    }
                    clips += 1;
                }
            }
        }
        let spool = spool.into_inner().at(folder)?;
        let originals = Vec::from_iter(0..clips);
        let search = Search { spool, owners, mixed, originals, patience: 0 };
        let originals = search.run(entries).at(folder)?;
        let copied = (0..).zip(&originals).filter(|(clip, original)| clip != *original);
        let labels = copied.map(|(_, &original)| (original, String::new())).collect();
        Ok(Self { originals, labels, next: 0 })
    }

    /// Fills in `duplicate_of`. Results must come in the order of the lines.
    pub fn mark(&mut self, result: &mut FileResult) {
        let has_several = result.clips.len() > 1;
        for clip in &mut result.clips {
            let original = self.originals[self.next as usize];
            if let Some(known) = self.labels.get_mut(&original) {
                if original == self.next {
                    *known = label(&result.file, &clip.row.clip, has_several);
                } else {
                    clip.row.duplicate_of.clone_from(known);
                }
            }
            self.next += 1;
        }
    }
}

struct Search {
    spool: File,
    /// The clip of each sketch.
    owners: Vec<u32>,
    /// The groups that have clips of several rates.
    mixed: HashSet<u32>,
    originals: Vec<u32>,
    /// What is left of [`PATIENCE`].
    patience: i32,
}

/// A sketch whose copies are sought.
struct Query {
    clip: u32,
    sketch: Sketch,
    keys: [i16; KEYS],
    /// The square of the furthest that a copy's keys can be.
    square_tolerance: i64,
}

impl Query {
    /// The least square of the distance from `entry` along one key. Rounding may have added a unit.
    fn square_gap(&self, entry: &Entry, key: usize) -> i64 {
        i64::from(self.keys[key].abs_diff(entry.keys[key]).saturating_sub(1)).pow(2)
    }
}

impl Search {
    /// Each clip that is no copy claims the later ones that match it.
    fn run(mut self, mut entries: Vec<Entry>) -> io::Result<Vec<u32>> {
        entries.sort_unstable_by_key(|entry| (entry.group, entry.sketch));
        for group in entries.chunk_by_mut(|a, b| a.group == b.group) {
            build_tree(group, 0);
        }
        for place in 0..self.owners.len() {
            let clip = self.owners[place];
            if self.originals[clip as usize] != clip {
                continue;
            }
            let sketch = self.sketch(place as u32)?;
            let group = sketch.group();
            let start = entries.partition_point(|entry| entry.group < group);
            let end = entries.partition_point(|entry| entry.group <= group);
            let tolerance = sketch.key_tolerance(!self.mixed.contains(&group));
            let square_tolerance = (tolerance * tolerance).ceil() as i64;
            let query = Query { clip, sketch, keys: sketch.keys(), square_tolerance };
            self.patience = PATIENCE;
            self.visit(&entries[start..end], 0, &query)?;
        }
        Ok(self.originals)
    }

    fn visit(&mut self, tree: &[Entry], depth: usize, query: &Query) -> io::Result<()> {
        if tree.is_empty() || self.patience <= 0 {
            return Ok(());
        }
        self.patience -= 1;
        let middle = tree.len() / 2;
        let entry = &tree[middle];
        let square: i64 = (0..KEYS).map(|key| query.square_gap(entry, key)).sum();
        if square <= query.square_tolerance {
            self.compare(entry, query)?;
        }
        let key = depth % KEYS;
        let [lower, higher] = [&tree[..middle], &tree[middle + 1..]];
        // The query's own side comes first, so that the nearest are seen before patience ends.
        let is_lower = query.keys[key] <= entry.keys[key];
        let [near, far] = if is_lower { [lower, higher] } else { [higher, lower] };
        self.visit(near, depth + 1, query)?;
        if query.square_gap(entry, key) <= query.square_tolerance {
            self.visit(far, depth + 1, query)?;
        }
        Ok(())
    }

    fn compare(&mut self, entry: &Entry, query: &Query) -> io::Result<()> {
        let clip = self.owners[entry.sketch as usize];
        if clip <= query.clip || self.originals[clip as usize] != clip {
            return Ok(());
        }
        if self.sketch(entry.sketch)?.matches(&query.sketch) {
            self.originals[clip as usize] = query.clip;
            self.patience = PATIENCE;
        } else {
            self.patience -= COMPARISON;
        }
        Ok(())
    }

    fn sketch(&mut self, place: u32) -> io::Result<Sketch> {
        let mut sketch = Sketch::zeroed();
        self.spool.seek(SeekFrom::Start(u64::from(place) * size_of::<Sketch>() as u64))?;
        self.spool.read_exact(bytemuck::bytes_of_mut(&mut sketch))?;
        Ok(sketch)
    }
}

/// Orders `entries` so that the middle one parts the rest by one key, and so on in both halves.
fn build_tree(entries: &mut [Entry], depth: usize) {
    if entries.len() > 1 {
        let key = |entry: &Entry| (entry.keys[depth % KEYS], entry.sketch);
        let (lower, _, higher) = entries.select_nth_unstable_by_key(entries.len() / 2, key);
        build_tree(lower, depth + 1);
        build_tree(higher, depth + 1);
    }
}
