//! Threads that have all ended once they are dropped, so that the library can be unloaded.

use std::sync::Arc;
use std::thread::{Builder, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::boundary::{AfterswingStatus, Failure, Out, Outcome, bad_argument, free, guard};

const MAX_THREADS: usize = 1024;

/// Threads that several crowds can share. Any thread may use it at any time.
#[derive(Clone)]
pub struct AfterswingPool {
    count: usize,
    /// The threads, with the id of the process that started them.
    started: Option<(u32, Arc<Threads>)>,
}

impl AfterswingPool {
    pub(crate) fn new(count: usize) -> Outcome<Self> {
        let mut pool = Self { count, started: None };
        pool.threads()?;
        Ok(pool)
    }

    /// A forked child has none of its parent's threads, and starts its own.
    pub(crate) fn threads(&mut self) -> Outcome<&ThreadPool> {
        self.forget_if_inherited();
        let started = match self.started.take() {
            Some(started) => started,
            None => (std::process::id(), Arc::new(Threads::start(self.count)?)),
        };
        Ok(&self.started.insert(started).1.threads)
    }

    /// Waiting for the parent's threads to end would take for ever.
    fn forget_if_inherited(&mut self) {
        std::mem::forget(self.started.take_if(|(process, _)| *process != std::process::id()));
    }
}

impl Drop for AfterswingPool {
    fn drop(&mut self) {
        self.forget_if_inherited();
    }
}

/// Starts so many threads, or one per core for 0, and writes their pool's pointer to `pool`.
///
/// # Safety
///
/// `pool` must have room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_pool_new(
    threads: usize,
    pool: *mut *mut AfterswingPool,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for room for the result.
    guard(|| unsafe {
        Out::new(pool, 1, "pool")?.hand_over(AfterswingPool::new(threads)?);
        Ok(())
    })
}

/// Gives a pool up. Its threads end once its crowds are freed too. Null is allowed.
///
/// # Safety
///
/// `pool` must be null, or a live pool that no other thread is using. Afterwards it may not be
/// used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_pool_free(pool: *mut AfterswingPool) {
    // SAFETY: a live pool is a box from this library, and the caller gives it up.
    unsafe { free(pool) }
}

/// Fields drop in order, so the pool tells its threads to end before they are waited for.
struct Threads {
    threads: ThreadPool,
    _handles: Handles,
}

struct Handles(Vec<JoinHandle<()>>);

impl Drop for Handles {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            drop(thread.join());
        }
    }
}

impl Threads {
    fn start(threads: usize) -> Outcome<Self> {
        if threads > MAX_THREADS {
            return Err(bad_argument(format!(
                "{threads} threads are past the limit of {MAX_THREADS}"
            )));
        }
        let mut handles = Handles(Vec::new());
        let pool = ThreadPoolBuilder::new().num_threads(threads).spawn_handler(|thread| {
            Builder::new().spawn(|| thread.run()).map(|handle| handles.0.push(handle))
        });
        let threads = pool.build().map_err(|error| {
            Failure(AfterswingStatus::Limit, format!("cannot start threads: {error}"))
        })?;
        Ok(Self { threads, _handles: handles })
    }
}
