//! The CPU time of the work that a run scores.

use cpu_time::ProcessTime;

/// Adds the milliseconds of CPU time that some `work` takes to the `times`.
pub(super) fn timed<T>(times: &mut Vec<f32>, work: impl FnOnce() -> T) -> T {
    let start = ProcessTime::now();
    let outcome = work();
    times.push(1000.0 * start.elapsed().as_secs_f32());
    outcome
}
