//! Threads that have all ended once they are dropped, so that the library can be unloaded.

use std::thread::{Builder, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::boundary::{AfterswingStatus, Failure, Outcome, bad_argument};

const MAX_THREADS: usize = 1024;

/// Fields drop in order, so the pool tells its threads to end before they are waited for.
pub(crate) struct Pool {
    pub threads: ThreadPool,
    _handles: Handles,
}

struct Handles(Vec<JoinHandle<()>>);

impl Drop for Handles {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Pool {
    pub fn new(threads: usize) -> Outcome<Self> {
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
