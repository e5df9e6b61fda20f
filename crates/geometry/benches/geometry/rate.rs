//! Measuring a kernel's items a second. The descriptors' benchmarks share this file.

use std::time::Duration;

use criterion::{Criterion, Throughput};

/// Reports how many of its `items` a second `kernel` gets through.
pub fn rate<T>(criterion: &mut Criterion, name: &str, items: usize, mut kernel: impl FnMut() -> T) {
    let mut group = criterion.benchmark_group("kernel");
    group.throughput(Throughput::Elements(items as u64));
    group.bench_function(name, |bencher| bencher.iter(&mut kernel));
}

/// Runs the benchmarks inside a pool of one thread, as a training task would call the kernels.
pub fn on_one_thread(benchmarks: &[fn(&mut Criterion)]) {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap()
        .install(|| {
            let mut criterion = Criterion::default()
                .sample_size(10)
                .nresamples(2000)
                .warm_up_time(Duration::from_millis(200))
                .measurement_time(Duration::from_secs(1))
                .configure_from_args();
            benchmarks
                .iter()
                .for_each(|benchmark| benchmark(&mut criterion));
            criterion.final_summary();
        });
}
