//! Running work without the interpreter's lock, on threads that survive a `fork`.
//!
//! A child has none of its parent's threads, so work that it gave to rayon's global pool would wait for
//! ever. Nothing here uses that pool: each process starts its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{mem, process};

use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Result, Whole, within};

/// A kernel is done with fewer points in about the time that it takes to wake another thread.
const FEW_POINTS: usize = 2048;

/// How many of Python's threads may do small jobs themselves. rayon never frees the few kilobytes that each needs.
const MAX_ADOPTED: usize = 1024;

struct Workers {
    /// 0 is one for each core.
    count: usize,
    /// The pool, and the process that started it.
    started: Option<(Arc<ThreadPool>, u32)>,
}

impl Workers {
    /// Taken only with the interpreter's lock, which `fork` needs too. So no child finds it locked.
    fn lock(_: Python) -> MutexGuard<'static, Self> {
        static WORKERS: Mutex<Workers> = Mutex::new(Workers {
            count: 0,
            started: None,
        });
        let mut workers = WORKERS.lock().unwrap_or_else(PoisonError::into_inner);
        // Dropping a parent's pool would take locks that its threads may have held.
        mem::forget((workers.started).take_if(|(_, owner)| *owner != process::id()));
        workers
    }

    fn pool(&mut self) -> PyResult<Arc<ThreadPool>> {
        if let Some((pool, _)) = &self.started {
            return Ok(pool.clone());
        }
        let pool = ThreadPoolBuilder::new().num_threads(self.count).build();
        let pool =
            pool.map_err(|why| PyOSError::new_err(format!("cannot start threads: {why}")))?;
        Ok(self.started.insert((pool.into(), process::id())).0.clone())
    }
}

#[pyfunction]
pub fn set_threads(py: Python, count: Option<Whole>) -> Result<()> {
    let count = count.map(|count| within("the number of threads", count.0, 1..=1024));
    *Workers::lock(py) = Workers {
        count: count.transpose()?.unwrap_or(0),
        started: None,
    };
    Ok(())
}

/// Does `work` on this process's pool.
pub fn run<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = Workers::lock(py).pool()?;
    py.detach(|| guarded(|| pool.install(work)))
}

/// Like [`run`], for work that grows with its `points`. The calling thread does a small job itself.
pub fn run_kernel<T: Send>(
    py: Python,
    points: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    match points.is_some_and(|points| points < FEW_POINTS) && adopt_this_thread() {
        true => py.detach(|| guarded(work)),
        false => run(py, work),
    }
}

/// Makes this thread a pool of one, so that its parallel loops stay away from the global pool.
fn adopt_this_thread() -> bool {
    static ADOPTED: AtomicUsize = AtomicUsize::new(0);
    let alone = || ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    rayon::current_thread_index().is_some()
        || ADOPTED.fetch_add(1, Ordering::Relaxed) < MAX_ADOPTED
            && alone().build().map(mem::forget).is_ok()
}

/// PyO3's own exception for a panic is no `Exception`, and would pass through a caller's handlers.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let message = "a bug in gestalt3d stopped this call; standard error says where";
        Err(PyRuntimeError::new_err(message).into())
    })
}
