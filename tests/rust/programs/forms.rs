//! Every form of Criterion's interface. Each routine spins for 1,000 turns, and each set-up for more.

use std::time::Duration;

use hwtally::criterion::async_executor::AsyncExecutor;
use hwtally::criterion::*;

#[inline(never)]
fn spin(turns: u64) {
    (0..black_box(turns)).for_each(|turn| _ = black_box(turn));
}

struct CostlyDrop;

impl Drop for CostlyDrop {
    fn drop(&mut self) {
        spin(3000)
    }
}

fn set_up() -> CostlyDrop {
    spin(3000);
    CostlyDrop
}

fn routine<T>(input: T) -> T {
    spin(1000);
    input
}

struct PollOnce;

impl AsyncExecutor for PollOnce {
    fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        match std::pin::pin!(future).poll(&mut context) {
            std::task::Poll::Ready(result) => result,
            std::task::Poll::Pending => unreachable!(),
        }
    }
}

fn plain(b: &mut Bencher<'_>) {
    assert!(std::env::var_os("PANIC").is_none(), "as asked");
    b.iter(|| routine(()))
}

fn forms(c: &mut Criterion) {
    c.bench_function("iter", plain);
    if std::env::var_os("TWICE").is_some() {
        c.bench_function("iter", plain);
    }
    c.bench_with_input(BenchmarkId::new("input", 1000), &1000, |b, &n| b.iter(|| spin(n)));
    let mut group = c.benchmark_group("group");
    group
        .sample_size(10)
        .bench_function("batched", |b| b.iter_batched(set_up, routine, BatchSize::SmallInput))
        .bench_function("ref", |b| {
            b.iter_batched_ref(set_up, |_| routine(()), BatchSize::NumIterations(7))
        })
        .bench_function("each", |b| b.iter_with_setup(set_up, routine))
        .bench_function("drop", |b| b.iter_with_large_drop(|| routine(CostlyDrop)))
        .bench_function("custom", |b| {
            b.iter_custom(|turns| (0..turns).map(|_| routine(Duration::from_nanos(1))).sum())
        })
        .bench_function("async", |b| b.to_async(PollOnce).iter(|| async { routine(()) }))
        .bench_function("async batched", |b| {
            let routine = |input| async { routine(input) };
            b.to_async(PollOnce).iter_batched(set_up, routine, BatchSize::LargeInput)
        })
        .throughput(Throughput::Elements(4))
        .bench_with_input(BenchmarkId::from_parameter(4), &4000, |b, &n| b.iter(|| spin(n)));
    group.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).without_plots();
    targets = forms
}
criterion_main!(benches);
