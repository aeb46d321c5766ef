//! The whole step of the standard scene on one thread, beside the scalar model.

#![allow(missing_docs)]

mod scenes;

use afterswing::{Detail, Simd};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use scenes::{CHARACTERS, Scene, Stepper};

fn step(criterion: &mut Criterion) {
    let (pool, mut group) = (scenes::pool(1), criterion.benchmark_group("step"));
    group.throughput(Throughput::Elements(CHARACTERS as u64)).sample_size(20);
    let mut bench = |name: &str, make: &dyn Fn() -> Stepper| {
        let mut stepper = None;
        group.bench_function(name, |bencher| {
            let step = stepper.get_or_insert_with(make);
            bencher.iter(|| pool.install(&mut *step));
        });
    };
    for simd in Simd::available() {
        bench(simd.name(), &|| Scene::standard().on(simd).steady());
    }
    bench("scalar", &scenes::scalar);
    bench("churning", &|| Scene::standard().churning());
    bench("pose_only", &|| Scene::standard().at(Detail::PoseOnly).steady());
    bench("asleep", &|| Scene::standard().at(Detail::Asleep).steady());
}

criterion_group!(benches, step);
criterion_main!(benches);
