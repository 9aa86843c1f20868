//! Criterion itself, with a count that never varies: FAULTS page faults in each iteration.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use hwtally::criterion::Counter;

unsafe extern "C" {
    fn madvise(start: *mut u8, size: usize, advice: i32) -> i32;
}

const DONT_NEED: i32 = 4;

#[repr(align(65536))]
struct Page([u8; 65536]);

fn faults(c: &mut Criterion<Counter>) {
    let faults: usize = std::env::var("FAULTS").unwrap().parse().unwrap();
    let mut page = Box::new(Page([0; _]));
    let page = page.0.as_mut_ptr();
    let fault = || unsafe {
        madvise(page, 65536, DONT_NEED);
        page.write_volatile(1);
    };
    let mut group = c.benchmark_group("faults");
    group.throughput(Throughput::Elements(2));
    group.bench_function("steady", |b| b.iter(|| (0..faults).for_each(|_| fault())));
}

fn counter() -> Counter {
    for refused in ["page-faults,task-clock", "peak-rss", "page-fault"] {
        assert!(Counter::new(refused).is_err());
    }
    Counter::new("page-faults").unwrap()
}

criterion_group! {
    name = benches;
    config = Criterion::default().with_measurement(counter());
    targets = faults
}
criterion_main!(benches);
