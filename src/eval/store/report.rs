//! Gathers what the report shows, within a size that a browser opens at once.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde_json::{Value, json};

use super::groups::Groups;
use super::manifest::Manifest;
use crate::Result;
use crate::error::AtPath;
use crate::eval::excerpt::Excerpt;
use crate::eval::row::{Metrics, whole_or_not};
use crate::eval::worst::WORST;
use crate::eval::{ClipResult, FileResult, Status};
use crate::files::Pending;
use crate::pages::{self, Page};

pub(super) const REPORT: &str = "report.html";
/// Past this, the rows with the least wrong with them are left out.
const ROW_BYTES: usize = 17_000_000;
const MESSAGE_LETTERS: usize = 200;
const RANGES_SHOWN: usize = 6;
const BINS_PER_DECADE: f64 = 8.0;
/// The bin of exact zeros.
const ZERO: i32 = -1000;
/// The metrics that the table has columns for.
const TABLE_METRICS: usize = 22;

/// Orders rows from the worst to the best, and then as in the tables.
type Rank = (Reverse<u64>, usize);

/// One of the worst clips.
pub(super) struct ShownClip {
    pub file: String,
    /// Its file's place among all files.
    pub line: usize,
    /// Its place in the file.
    pub index: usize,
    pub excerpt: Option<Excerpt>,
    /// Whether its line of the journal has the excerpt.
    pub is_stored: bool,
}

/// Where a row's JSON is in the temporary file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Span {
    offset: u64,
    len: usize,
}

pub(super) struct Report {
    /// Rows wait in this temporary file until their order is known.
    spool: BufWriter<File>,
    spooled: u64,
    /// The first to be left out is on top.
    rows: BinaryHeap<(Rank, Span)>,
    files: usize,
    bytes: usize,
    count: usize,
    worst: BTreeMap<Rank, ShownClip>,
    folders: Vec<String>,
    groups: Groups,
    /// For each metric, the clips in each bin of its logarithm.
    bins: Vec<BTreeMap<i32, u64>>,
}

impl Report {
    /// The temporary file is in `folder`.
    pub fn create(folder: &Path) -> Result<Self> {
        Ok(Self {
            spool: BufWriter::new(tempfile::tempfile_in(folder).at(folder)?),
            spooled: 0,
            rows: BinaryHeap::new(),
            files: 0,
            bytes: 0,
            count: 0,
            worst: BTreeMap::new(),
            folders: Vec::new(),
            groups: Groups::default(),
            bins: Vec::new(),
        })
    }

    pub fn add(&mut self, result: FileResult) -> io::Result<()> {
        let known = self.folders.iter().rposition(|folder| *folder == result.folder);
        let folder = known.unwrap_or(self.folders.len());
        let has_several = result.clips.len() > 1;
        if known.is_none() {
            self.folders.push(result.folder);
        }
        self.bins.resize(Metrics::COLUMNS.len(), BTreeMap::new());
        for clip in result.clips {
            self.groups.add(&self.folders[folder], &clip.row);
            for (bins, value) in self.bins.iter_mut().zip(clip.row.metrics.values()) {
                // A value on a bin's edge belongs to the bin above, however it rounds.
                let bin = |it: f64| {
                    if it > 0.0 {
                        (libm::log10(it) * BINS_PER_DECADE + 1e-9).floor() as i32
                    } else {
                        ZERO
                    }
                };
                if let Some(value) = value {
                    *bins.entry(bin(value)).or_default() += 1;
                }
            }
            // The bits of a positive float order as it does.
            let severity = if clip.row.status == Status::Error { 1.0 } else { clip.severity };
            let rank = (Reverse(severity.to_bits()), self.count);
            let row = pages::embeddable(&row(&clip, self.count, folder, has_several));
            self.count += 1;
            self.bytes += row.len() + 1;
            self.rows.push((rank, Span { offset: self.spooled, len: row.len() }));
            self.spool.write_all(row.as_bytes())?;
            self.spooled += row.len() as u64;
            while self.bytes > ROW_BYTES {
                self.bytes -= self.rows.pop().map_or(0, |(_, row)| row.len + 1);
            }
            if clip.row.fault_frame.is_some() {
                let shown = ShownClip {
                    file: clip.row.file,
                    line: self.files,
                    index: clip.index,
                    is_stored: clip.excerpt.is_some(),
                    excerpt: clip.excerpt,
                };
                self.worst.insert(rank, shown);
            }
            if self.worst.len() > WORST {
                self.worst.pop_last();
            }
        }
        self.files += 1;
        Ok(())
    }

    /// Gives the worst clips the excerpts that they lack, and returns them all.
    pub fn worst(
        &mut self,
        make_excerpt: impl Fn(&str, usize) -> Option<Excerpt>,
    ) -> Vec<&ShownClip> {
        for shown in self.worst.values_mut().filter(|shown| shown.excerpt.is_none()) {
            shown.excerpt = make_excerpt(&shown.file, shown.index);
        }
        self.worst.values().collect()
    }

    pub fn finish(self, folder: &Path, manifest: &Manifest) -> Result<Pending> {
        let listed = self
            .worst
            .into_iter()
            .filter(|(rank, _)| self.rows.peek().is_some_and(|last| *rank <= last.0));
        let worst = listed.filter_map(|((_, row), shown)| Some(json!([row, shown.excerpt?])));
        let about = json!({
            "summary": manifest.summary,
            "shard": [manifest.shard, manifest.shards],
            "settings": manifest.settings,
            "metrics": Metrics::COLUMNS,
            "tableMetrics": TABLE_METRICS,
            "binsPerDecade": BINS_PER_DECADE,
            "zeroBin": ZERO,
            "bins": self.bins,
            "folders": self.folders,
            "byFolder": self.groups.to_json(),
            "worst": Value::from_iter(worst),
        });
        let about = pages::embeddable(&about);
        let rows = self.rows.into_sorted_vec();
        let spool = self.spool.into_inner().at(folder)?;
        // A page takes its data as something to format, which cannot report a failed read itself.
        let outcome = Cell::new(Ok(()));
        let rows = fmt::from_fn(|page| {
            for (index, &(_, span)) in rows.iter().enumerate() {
                match read_row(&spool, span) {
                    Ok(row) => write!(page, "{}{row}", if index == 0 { "" } else { "," })?,
                    Err(error) => outcome.set(Err(error)),
                }
            }
            Ok(())
        });
        let data = format_args!("{{\"about\":{about},\"rows\":[{rows}]}}");
        let mut file = Pending::create(&folder.join(REPORT))?;
        file.fill(|file| Page::Report.write(&data, file))?;
        outcome.replace(Ok(())).at(folder).map(|()| file)
    }
}

fn read_row(mut spool: &File, span: Span) -> io::Result<String> {
    let mut row = vec![0; span.len];
    spool.seek(SeekFrom::Start(span.offset))?;
    spool.read_exact(&mut row)?;
    String::from_utf8(row).map_err(io::Error::other)
}

/// In the order that `table.js` names, with three digits of each metric.
fn row(clip: &ClipResult, number: usize, folder: usize, has_several: bool) -> Value {
    let compact = |value| whole_or_not(&value, serde_json::value::Serializer).unwrap_or_default();
    let short = |value: Option<f64>| compact(value.and_then(|it| format!("{it:.2e}").parse().ok()));
    let row = &clip.row;
    let is_error = clip.row.status == Status::Error;
    let (name, index) = if has_several { (row.clip.as_str(), clip.index as i64) } else { ("", -1) };
    let message = String::from_iter(row.message.chars().take(MESSAGE_LETTERS));
    let verdict = if is_error { 3 } else { row.verdict as u8 };
    let head = [
        json!(number),
        json!(folder),
        json!(row.file),
        json!(name),
        json!(index),
        json!(verdict),
        json!(row.reasons),
        json!(message),
        json!(row.frames),
        compact(row.fps),
        json!(row.fault_frame),
        json!(u8::from(["positions", "smpl"].contains(&row.format.as_str()))),
        json!(abridged_ranges(&row.clean_ranges)),
    ];
    head.into_iter().chain(row.metrics.values().take(TABLE_METRICS).map(short)).collect()
}

fn abridged_ranges(ranges: &str) -> String {
    match ranges.match_indices(' ').nth(RANGES_SHOWN - 1) {
        Some((end, _)) => format!("{} …", &ranges[..end]),
        None => ranges.to_owned(),
    }
}
