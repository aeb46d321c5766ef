//! Shares a batch's work out among threads.

use std::cmp::Reverse;

use afterswing_kernels::LANES;
use rayon::prelude::*;

/// More clips than this in one task would leave other threads with nothing to do.
const MOST_CLIPS: usize = 3 * LANES;

/// Does `work` on each of `items` in parallel, and returns the results in their order. The costliest
/// start first, so that the threads finish together.
pub(super) fn largest_first<T: Send, R: Send>(
    items: Vec<T>,
    cost: impl Fn(&T) -> u64,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut items = Vec::from_iter(items.into_iter().enumerate());
    items.sort_by_key(|(_, item)| Reverse(cost(item)));
    let done = items.into_iter().par_bridge().map(|(index, item)| (index, work(item)));
    let mut done = Vec::from_par_iter(done);
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// How many clips each task plays, of some that last `seconds`, from the longest down. A step costs
/// nearly as much with idle lanes, so a task takes clips for as long as they end before its first.
pub(super) fn task_sizes(mut seconds: &[f64]) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let &longest = seconds.first()?;
        let mut ends = [0.0; LANES];
        let mut len = 0;
        for duration in seconds.iter().take(MOST_CLIPS) {
            let free = ends.iter_mut().min_by(|a, b| f64::total_cmp(a, b))?;
            *free += duration;
            if *free > longest {
                break;
            }
            len += 1;
        }
        seconds = &seconds[len..];
        Some(len)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_takes_the_clips_that_end_before_its_longest() {
        let sizes = |seconds: &[f64]| Vec::from_iter(task_sizes(seconds));
        assert_eq!(sizes(&[2.0; 40]), [16, 16, 8]);
        assert_eq!(sizes(&[&[5.0][..], &[2.0; 40]].concat()), [31, 10]);
        assert_eq!(sizes(&[0.0; 100]), [48, 48, 4]);
    }
}
