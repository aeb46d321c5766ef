//! A whole crowd as versioned, checksummed bytes.
//!
//! Every version is read into [`format::Snapshot`], and only that is turned into live state.

mod columns;
mod format;
mod restore;
mod retuned;
mod save;
mod v1;
mod v1_continuity;
