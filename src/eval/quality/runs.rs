//! Splitting frames into runs.

use std::ops::Range;

/// Splits `0..len` before each index that `starts` a run.
pub(super) fn runs(
    len: usize,
    starts: impl Fn(usize) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    (1..=len)
        .filter(move |&end| end == len || starts(end))
        .map(move |end| std::mem::replace(&mut start, end)..end)
}

/// The runs within `range` for which `holds`.
pub(super) fn spells(
    range: Range<usize>,
    holds: impl Fn(usize) -> bool + Copy,
) -> impl Iterator<Item = Range<usize>> {
    let first = range.start;
    let all = runs(range.len(), move |at| holds(first + at) != holds(first + at - 1));
    all.map(move |run| first + run.start..first + run.end).filter(move |run| holds(run.start))
}

/// Eight sums side by side, since one would wait for each addition.
#[inline(always)]
pub(super) fn sum(numbers: &[f32]) -> f32 {
    let (groups, rest) = numbers.as_chunks::<8>();
    let sums =
        groups.iter().fold([0.0; 8], |sums, group| std::array::from_fn(|at| sums[at] + group[at]));
    sums.iter().chain(rest).sum()
}
