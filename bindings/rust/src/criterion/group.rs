use std::hint::black_box;
use std::time::Duration;

use ::criterion::measurement::Measurement;
use ::criterion::{PlotConfiguration, SamplingMode, Throughput};

use super::harness::Filter;
use super::{Bencher, IntoBenchmarkId};

/// Related benchmarks, as in [Criterion's group](::criterion::BenchmarkGroup).
pub struct BenchmarkGroup<'a, M: Measurement> {
    /// `None` if hwtally's harness measures.
    pub(super) real: Option<::criterion::BenchmarkGroup<'a, M>>,
    pub(super) name: String,
    pub(super) filter: &'a Filter,
    pub(super) work: Option<Throughput>,
}

macro_rules! settings {
    ($($name:ident($argument:ident: $type:ty);)*) => {$(
        #[doc = concat!(
            "[Criterion's setting](::criterion::BenchmarkGroup::", stringify!($name), ")."
        )]
        pub fn $name(&mut self, $argument: $type) -> &mut Self {
            if let Some(real) = &mut self.real {
                real.$name($argument);
            }
            self
        }
    )*};
}

impl<M: Measurement> BenchmarkGroup<'_, M> {
    settings! {
        sample_size(samples: usize);
        warm_up_time(time: Duration);
        measurement_time(time: Duration);
        nresamples(resamples: usize);
        noise_threshold(threshold: f64);
        confidence_level(level: f64);
        significance_level(level: f64);
        plot_config(config: PlotConfiguration);
        sampling_mode(mode: SamplingMode);
    }

    /// Gives the work of one iteration. hwtally counts per byte, or per item for elements and bits.
    pub fn throughput(&mut self, work: Throughput) -> &mut Self {
        if let Some(real) = &mut self.real {
            real.throughput(work.clone());
        }
        self.work = Some(work);
        self
    }

    /// Runs a benchmark.
    pub fn bench_function<ID: IntoBenchmarkId, F>(&mut self, id: ID, mut f: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        let id = id.into_benchmark_id();
        let name = id.name_in(Some(&self.name));
        if let Some(real) = &mut self.real {
            let function = |real: &mut ::criterion::Bencher<'_, M>| Bencher::lend(real, &mut f);
            match id.into_real() {
                Ok(id) => real.bench_function(id, function),
                Err(name) => real.bench_function(name, function),
            };
        } else if self.filter.matches(&name) {
            Bencher::measure(&name, self.work.as_ref(), f);
        }
        self
    }

    /// Runs a benchmark on an input.
    pub fn bench_with_input<ID, F, I>(&mut self, id: ID, input: &I, mut f: F) -> &mut Self
    where
        ID: IntoBenchmarkId,
        F: FnMut(&mut Bencher<'_, M>, &I),
        I: ?Sized,
    {
        self.bench_function(id, |b| f(b, black_box(input)))
    }

    /// Ends the group, as dropping it does.
    pub fn finish(self) {}
}
