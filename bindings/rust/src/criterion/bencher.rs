use std::hint::black_box;
use std::ptr::NonNull;

use ::criterion::async_executor::AsyncExecutor;
use ::criterion::measurement::{Measurement, WallTime};
use ::criterion::{BatchSize, Throughput};

use super::AsyncBencher;
use super::harness::{self, Run};

/// What runs a benchmark's loop.
pub(super) enum Driver<Real> {
    Criterion(Real),
    Harness(Run),
}

/// Runs a benchmark's loop, as [Criterion's](::criterion::Bencher) does.
// A reference to Criterion's would give this type a second lifetime, which users' code lacks.
pub struct Bencher<'a, M: Measurement = WallTime>(Driver<NonNull<::criterion::Bencher<'a, M>>>);

impl<'a, M: Measurement> Bencher<'a, M> {
    pub(super) fn lend(
        real: &mut ::criterion::Bencher<'a, M>,
        function: impl FnOnce(&mut Bencher<'_, M>),
    ) {
        function(&mut Self(Driver::Criterion(real.into())))
    }

    pub(super) fn measure(
        name: &str,
        work: Option<&Throughput>,
        mut function: impl FnMut(&mut Bencher<'_, M>),
    ) {
        harness::measure(name, work, &mut |run| function(&mut Self(Driver::Harness(run))))
    }

    pub(super) fn driver(&mut self) -> Driver<&mut ::criterion::Bencher<'a, M>> {
        match &mut self.0 {
            // SAFETY: `lend` holds the only other reference, and this value cannot outlive it.
            Driver::Criterion(real) => Driver::Criterion(unsafe { real.as_mut() }),
            Driver::Harness(run) => Driver::Harness(*run),
        }
    }

    /// Measures a routine, and the dropping of its results.
    #[inline(never)]
    pub fn iter<O, R: FnMut() -> O>(&mut self, mut routine: R) {
        match self.driver() {
            Driver::Criterion(real) => real.iter(routine),
            Driver::Harness(run) => {
                for _ in 0..run.start() {
                    black_box(routine());
                }
                run.stop();
            }
        }
    }

    /// Lets a routine run the iterations and measure itself. hwtally's harness ignores what it
    /// returns, and counts all of it that runs on this thread.
    pub fn iter_custom<R: FnMut(u64) -> M::Value>(&mut self, mut routine: R) {
        match self.driver() {
            Driver::Criterion(real) => real.iter_custom(routine),
            Driver::Harness(run) => {
                black_box(routine(run.start()));
                run.stop();
            }
        }
    }

    /// Measures a routine that consumes an input, without the set-up or the dropping of results.
    #[inline(never)]
    pub fn iter_batched<I, O, S, R>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        let run = match self.driver() {
            Driver::Criterion(real) => return real.iter_batched(setup, routine, size),
            Driver::Harness(run) => run,
        };
        for length in run.start_batches(size) {
            let mut inputs = black_box((0..length).map(|_| setup()).collect::<Vec<_>>());
            let mut outputs = Vec::with_capacity(length);
            run.resume();
            outputs.extend(inputs.drain(..).map(&mut routine));
            black_box(&outputs);
            run.pause();
        }
        run.stop();
    }

    /// The same for a routine that borrows its input, whose dropping is also left out.
    #[inline(never)]
    pub fn iter_batched_ref<I, O, S, R>(&mut self, mut setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> O,
    {
        let run = match self.driver() {
            Driver::Criterion(real) => return real.iter_batched_ref(setup, routine, size),
            Driver::Harness(run) => run,
        };
        for length in run.start_batches(size) {
            let mut inputs = black_box((0..length).map(|_| setup()).collect::<Vec<_>>());
            let mut outputs = Vec::with_capacity(length);
            run.resume();
            outputs.extend(inputs.iter_mut().map(&mut routine));
            black_box(&outputs);
            run.pause();
        }
        run.stop();
    }

    /// [`iter_batched`](Self::iter_batched), with a set-up just before each iteration.
    pub fn iter_with_setup<I, O, S, R>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        self.iter_batched(setup, routine, BatchSize::PerIteration)
    }

    /// Measures a routine without the dropping of its results.
    pub fn iter_with_large_drop<O, R: FnMut() -> O>(&mut self, mut routine: R) {
        self.iter_batched(|| (), |()| routine(), BatchSize::SmallInput)
    }

    /// Measures routines that return futures, on this executor.
    pub fn to_async<'b, A: AsyncExecutor>(&'b mut self, executor: A) -> AsyncBencher<'a, 'b, A, M> {
        AsyncBencher::new(self.driver(), executor)
    }
}
