//! Large zeroed buffers, and refusing those that the machine cannot hold.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use crate::{Error, Result};

/// Page-aligned, zeroed bytes that take up memory only once they are touched.
#[derive(Debug)]
pub(crate) struct Pages {
    map: MmapMut,
    len: usize,
}

impl Pages {
    pub fn zeroed(len: usize, what: &str) -> Result<Self> {
        let map = MmapMut::map_anon(len.max(1)).map_err(|cause| {
            Error::Limit(format!("cannot get {} for {what}: {cause}", size(len as f64)))
        })?;
        // Only advice: without huge pages, a step is a little slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self { map, len })
    }
}

impl Deref for Pages {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        &self.map[..self.len]
    }
}

impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.map[..self.len]
    }
}

/// Refuses a need that would end with the system killing the process, or an allocation failing.
pub(crate) fn check_fits(bytes: f64, what: &str) -> Result<()> {
    const ALWAYS_FITS: f64 = 64e6;
    if bytes < ALWAYS_FITS {
        return Ok(());
    }
    if let Some(installed) = installed().filter(|&installed| bytes > installed) {
        let (needed, installed) = (size(bytes), size(installed));
        return Err(Error::Limit(format!(
            "{what} would take {needed} of memory, and this machine has {installed}"
        )));
    }
    // Mapping touches nothing, and meets the limits that are set on this process.
    Pages::zeroed(bytes as usize, what).map(drop)
}

/// The machine's or the container's memory, where the system tells.
fn installed() -> Option<f64> {
    let info = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes: f64 = info.strip_prefix("MemTotal:")?.split_whitespace().next()?.parse().ok()?;
    let container = std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
    let container = container.and_then(|limit| limit.trim().parse().ok());
    Some((kibibytes * 1024.0).min(container.unwrap_or(f64::INFINITY)))
}

/// A count of bytes for people to read.
pub(crate) fn size(bytes: f64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.into_iter().find(|&(unit, _)| bytes >= unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes / unit),
        None => format!("{bytes} B"),
    }
}
