//! Counters in [Criterion](::criterion) benchmarks. It needs the feature `criterion`.
//!
//! **One event in Criterion's own report.** [`Counter`] is a `Measurement`:
//!
//! ```no_run
//! use criterion::{Criterion, criterion_group, criterion_main};
//! use hwtally::criterion::Counter;
//!
//! fn sum(c: &mut Criterion<Counter>) {
//!     c.bench_function("sum", |b| b.iter(|| (0..std::hint::black_box(99)).sum::<u64>()));
//! }
//!
//! criterion_group! {
//!     name = benches;
//!     config = Criterion::default().with_measurement(Counter::new("instructions").unwrap());
//!     targets = sum
//! }
//! criterion_main!(benches);
//! ```
//!
//! **Every benchmark in a hwtally results file.** Criterion tells a measurement neither a
//! benchmark's name nor its number of iterations, so this module also has Criterion's own
//! interface. Import from here instead, and change nothing else:
//!
//! ```
//! use hwtally::criterion::{Criterion, criterion_group, criterion_main};
//! ```
//!
//! Each call then goes to Criterion, unless the program runs under `hwtally stat --benchmarks` or
//! `hwtally compare --benchmarks`. There hwtally's harness measures the benchmarks, under
//! Criterion's names for them, and Criterion's settings have no effect.

mod async_bencher;
mod bencher;
mod counter;
mod group;
mod harness;
mod id;
mod manager;

pub use ::criterion::{AxisScale, BatchSize, PlotConfiguration, PlottingBackend, SamplingMode};
pub use ::criterion::{Throughput, async_executor, measurement, profiler};
pub use async_bencher::AsyncBencher;
pub use bencher::Bencher;
pub use counter::Counter;
pub use group::BenchmarkGroup;
pub use id::{BenchmarkId, IntoBenchmarkId};
pub use manager::Criterion;
pub use std::hint::black_box;

#[doc(inline)]
pub use crate::{criterion_group, criterion_main};

/// Defines a function that runs some benchmarks, as Criterion's macro of this name does.
#[doc(hidden)]
#[macro_export]
macro_rules! criterion_group {
    (name = $name:ident; config = $config:expr; targets = $($target:path),+ $(,)*) => {
        /// Runs a group of benchmarks.
        pub fn $name() {
            let mut criterion: $crate::criterion::Criterion<_> = $config.configure_from_args();
            $($target(&mut criterion);)+
        }
    };
    ($name:ident, $($target:path),+ $(,)*) => {
        $crate::criterion_group! {
            name = $name;
            config = $crate::criterion::Criterion::default();
            targets = $($target),+
        }
    };
}

/// Defines a `main` that runs some groups, as Criterion's macro of this name does.
#[doc(hidden)]
#[macro_export]
macro_rules! criterion_main {
    ($($group:path),+ $(,)*) => {
        fn main() {
            $($group();)+
            $crate::criterion::Criterion::default().configure_from_args().final_summary();
        }
    };
}
