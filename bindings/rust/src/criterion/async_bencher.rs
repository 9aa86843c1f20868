use std::hint::black_box;

use ::criterion::BatchSize;
use ::criterion::async_executor::AsyncExecutor;
use ::criterion::measurement::{Measurement, WallTime};

use super::bencher::Driver;
use super::harness::Run;

enum AsyncDriver<Real, A> {
    Criterion(Real),
    Harness(Run, A),
}

/// A [`Bencher`](super::Bencher) for routines that return futures. Only the work that the executor
/// does on this thread is counted.
pub struct AsyncBencher<'a, 'b, A: AsyncExecutor, M: Measurement = WallTime>(
    AsyncDriver<::criterion::AsyncBencher<'a, 'b, A, M>, A>,
);

impl<'a, 'b, A: AsyncExecutor, M: Measurement> AsyncBencher<'a, 'b, A, M> {
    pub(super) fn new(driver: Driver<&'b mut ::criterion::Bencher<'a, M>>, executor: A) -> Self {
        Self(match driver {
            Driver::Criterion(real) => AsyncDriver::Criterion(real.to_async(executor)),
            Driver::Harness(run) => AsyncDriver::Harness(run, executor),
        })
    }

    /// See [`Bencher::iter`](super::Bencher::iter).
    pub fn iter<O, R: FnMut() -> F, F: Future<Output = O>>(&mut self, mut routine: R) {
        match &mut self.0 {
            AsyncDriver::Criterion(real) => real.iter(routine),
            AsyncDriver::Harness(run, executor) => executor.block_on(async {
                for _ in 0..run.start() {
                    black_box(routine().await);
                }
                run.stop();
            }),
        }
    }

    /// See [`Bencher::iter_custom`](super::Bencher::iter_custom).
    pub fn iter_custom<R: FnMut(u64) -> F, F: Future<Output = M::Value>>(
        &mut self,
        mut routine: R,
    ) {
        match &mut self.0 {
            AsyncDriver::Criterion(real) => real.iter_custom(routine),
            AsyncDriver::Harness(run, executor) => executor.block_on(async {
                black_box(routine(run.start()).await);
                run.stop();
            }),
        }
    }

    /// See [`Bencher::iter_batched`](super::Bencher::iter_batched).
    pub fn iter_batched<I, O, S, R, F>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> F,
        F: Future<Output = O>,
    {
        match &mut self.0 {
            AsyncDriver::Criterion(real) => real.iter_batched(setup, routine, size),
            AsyncDriver::Harness(run, executor) => executor.block_on(async {
                for length in run.start_batches(size) {
                    let mut inputs = black_box((0..length).map(|_| setup()).collect::<Vec<_>>());
                    let mut outputs = Vec::with_capacity(length);
                    run.resume();
                    for input in inputs.drain(..) {
                        outputs.push(routine(input).await);
                    }
                    black_box(&outputs);
                    run.pause();
                }
                run.stop();
            }),
        }
    }

    /// See [`Bencher::iter_batched_ref`](super::Bencher::iter_batched_ref).
    pub fn iter_batched_ref<I, O, S, R, F>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> F,
        F: Future<Output = O>,
    {
        match &mut self.0 {
            AsyncDriver::Criterion(real) => real.iter_batched_ref(setup, routine, size),
            AsyncDriver::Harness(run, executor) => executor.block_on(async {
                for length in run.start_batches(size) {
                    let mut inputs = black_box((0..length).map(|_| setup()).collect::<Vec<_>>());
                    let mut outputs = Vec::with_capacity(length);
                    run.resume();
                    for input in &mut inputs {
                        outputs.push(routine(input).await);
                    }
                    black_box(&outputs);
                    run.pause();
                }
                run.stop();
            }),
        }
    }

    /// See [`Bencher::iter_with_large_drop`](super::Bencher::iter_with_large_drop).
    pub fn iter_with_large_drop<O, R: FnMut() -> F, F: Future<Output = O>>(&mut self, mut f: R) {
        self.iter_batched(|| (), |()| f(), BatchSize::SmallInput)
    }
}
