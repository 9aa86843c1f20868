use std::path::Path;
use std::time::Duration;

use ::criterion::PlottingBackend;
use ::criterion::measurement::{Measurement, WallTime};
use ::criterion::profiler::Profiler;

use super::harness::{self, Filter};
use super::{Bencher, BenchmarkGroup, BenchmarkId};

/// Runs benchmarks, as [Criterion's](::criterion::Criterion) does.
pub struct Criterion<M: Measurement = WallTime> {
    /// `None` if hwtally's harness measures.
    real: Option<::criterion::Criterion<M>>,
    filter: Filter,
}

impl Default for Criterion {
    fn default() -> Self {
        let real = (!harness::is_wanted()).then(::criterion::Criterion::default);
        Self { real, filter: Filter::default() }
    }
}

/// For settings that only Criterion's own type has.
impl<M: Measurement> From<::criterion::Criterion<M>> for Criterion<M> {
    fn from(real: ::criterion::Criterion<M>) -> Self {
        Self { real: (!harness::is_wanted()).then_some(real), filter: Filter::default() }
    }
}

macro_rules! settings {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[doc = concat!("[Criterion's setting](::criterion::Criterion::", stringify!($name), ").")]
        #[must_use]
        pub fn $name(self, $($argument: $type),*) -> Self {
            Self { real: self.real.map(|real| real.$name($($argument),*)), ..self }
        }
    )*};
}

impl<M: Measurement> Criterion<M> {
    settings! {
        sample_size(samples: usize);
        warm_up_time(time: Duration);
        measurement_time(time: Duration);
        nresamples(resamples: usize);
        noise_threshold(threshold: f64);
        confidence_level(level: f64);
        significance_level(level: f64);
        plotting_backend(backend: PlottingBackend);
        with_plots();
        without_plots();
        save_baseline(baseline: String);
        retain_baseline(baseline: String, strict: bool);
        with_output_color(enabled: bool);
        output_directory(path: &Path);
        profile_time(time: Option<Duration>);
        with_profiler(profiler: impl Profiler + 'static);
    }

    /// Gives Criterion another measurement. hwtally's harness drops it, and counts its own events.
    #[must_use]
    pub fn with_measurement<N: Measurement>(self, measurement: N) -> Criterion<N> {
        let real = self.real.map(|real| real.with_measurement(measurement));
        Criterion { real, filter: self.filter }
    }

    /// Runs only the benchmarks whose names match a regular expression.
    #[must_use]
    pub fn with_filter<S: Into<String>>(self, filter: S) -> Self {
        match self.real {
            Some(real) => real.with_filter(filter).into(),
            None => Self { real: None, filter: Filter::new(&filter.into()) },
        }
    }

    /// Reads the command line. hwtally's harness takes only a filter and `--exact`.
    #[must_use]
    pub fn configure_from_args(self) -> Self {
        match self.real {
            Some(real) => real.configure_from_args().into(),
            None => Self { real: None, filter: Filter::from_args().unwrap_or(self.filter) },
        }
    }

    /// Writes Criterion's summary of all the benchmarks.
    pub fn final_summary(&self) {
        if let Some(real) = &self.real {
            real.final_summary();
        }
    }

    /// Begins a group of related benchmarks.
    pub fn benchmark_group<S: Into<String>>(&mut self, name: S) -> BenchmarkGroup<'_, M> {
        let name = name.into();
        let real = self.real.as_mut().map(|real| real.benchmark_group(&name));
        BenchmarkGroup { real, name, filter: &self.filter, work: None }
    }
}

impl<M: Measurement + 'static> Criterion<M> {
    /// Runs a benchmark.
    pub fn bench_function<F>(&mut self, name: &str, mut function: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        if let Some(real) = &mut self.real {
            real.bench_function(name, |real| Bencher::lend(real, &mut function));
        } else if self.filter.matches(name) {
            Bencher::measure(name, None, function);
        }
        self
    }

    /// Runs a benchmark on an input.
    pub fn bench_with_input<F, I>(&mut self, id: BenchmarkId, input: &I, mut f: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
    {
        let name = id.name_in(None);
        match (&mut self.real, id.into_real()) {
            (Some(real), Ok(id)) => {
                real.bench_with_input(id, input, |real, input| {
                    Bencher::lend(real, |b| f(b, input))
                });
                self
            }
            _ => self.bench_function(&name, |b| f(b, std::hint::black_box(input))),
        }
    }
}
