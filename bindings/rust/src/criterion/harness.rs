//! Running one benchmark in the C library's harness.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::{CString, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::{env, process, ptr};

use ::criterion::{BatchSize, Throughput};
use regex::Regex;

use crate::sys;

/// Ends the program as the C harness does.
pub fn fail(cause: &str, remedy: &str) -> ! {
    eprintln!("hwtally: {cause}\n    fix: {remedy}");
    process::exit(125)
}

/// Whether the hwtally command is waiting for benchmarks. Listing and testing are left to Criterion.
pub fn is_wanted() -> bool {
    env::var_os("HWTALLY_BENCHMARKS").is_some_and(|folder| !folder.is_empty())
        && !env::args_os().any(|word| word == "--list" || word == "--test")
}

/// Which benchmarks run.
#[derive(Default)]
pub struct Filter(Option<Regex>);

impl Filter {
    pub fn new(pattern: &str) -> Self {
        Self(Some(Regex::new(pattern).unwrap_or_else(|error| {
            let cause = format!("the filter {pattern:?} is not valid: {error}");
            fail(&cause, "give a regular expression, or a whole name with --exact")
        })))
    }

    /// The filter on the command line, if there is one.
    pub fn from_args() -> Option<Self> {
        let (mut pattern, mut is_exact) = (None, false);
        for word in env::args_os().skip(1) {
            match &*word.to_string_lossy() {
                "--bench" | "--noplot" | "--nocapture" | "--quiet" | "--quick" => {}
                "--exact" => is_exact = true,
                word if pattern.is_none() && !word.starts_with('-') => pattern = Some(word.into()),
                word => fail(
                    &format!("{word:?} has no meaning when hwtally measures the benchmarks"),
                    "give only a filter and --exact, or run without hwtally's --benchmarks",
                ),
            }
        }
        let exactly = |name: String| format!("^{}$", regex::escape(&name));
        pattern.map(|text| Self::new(&if is_exact { exactly(text) } else { text }))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.as_ref().is_none_or(|pattern| pattern.is_match(name))
    }
}

/// One run of a benchmark. It is valid while the harness calls the benchmark's function.
#[derive(Clone, Copy)]
pub struct Run(*mut sys::Bench);

impl Run {
    /// Starts counting, and returns the number of iterations.
    #[inline]
    pub fn start(self) -> u64 {
        // SAFETY: the run is under way.
        unsafe { sys::hwtally_bench_start(self.0) }
    }

    #[inline]
    pub fn stop(self) {
        // SAFETY: the run is under way.
        unsafe { sys::hwtally_bench_stop(self.0) };
    }

    #[inline]
    pub fn pause(self) {
        // SAFETY: the run is under way.
        unsafe { sys::hwtally_bench_pause(self.0) }
    }

    #[inline]
    pub fn resume(self) {
        // SAFETY: the run is under way.
        unsafe { sys::hwtally_bench_resume(self.0) }
    }

    /// Starts paused, and returns the length of each batch. Batches are as Criterion makes them.
    pub fn start_batches(self, size: BatchSize) -> impl Iterator<Item = usize> {
        let iterations = self.start();
        self.pause();
        let length = match size {
            BatchSize::SmallInput => iterations.div_ceil(10),
            BatchSize::LargeInput => iterations.div_ceil(1000),
            BatchSize::NumBatches(batches) => iterations.div_ceil(batches),
            BatchSize::NumIterations(length) => length,
            _ => 1,
        };
        assert!(length != 0, "Batch size must not be zero.");
        let starts = (0..iterations).step_by(length as usize);
        starts.map(move |done| length.min(iterations - done) as usize)
    }

    fn set_work(self, work: &Throughput) {
        // SAFETY: the run is under way.
        unsafe {
            match *work {
                Throughput::Bytes(bytes) | Throughput::BytesDecimal(bytes) => {
                    sys::hwtally_bench_bytes(self.0, bytes)
                }
                Throughput::Bits(items) | Throughput::Elements(items) => {
                    sys::hwtally_bench_items(self.0, items)
                }
                Throughput::ElementsAndBytes { elements, bytes } => {
                    sys::hwtally_bench_items(self.0, elements);
                    sys::hwtally_bench_bytes(self.0, bytes);
                }
            }
        }
    }
}

thread_local! {
    /// While the harness runs, a `&mut dyn FnMut(Run)` that does not unwind.
    static FUNCTION: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
}

extern "C" fn call_function(bench: *mut sys::Bench) {
    // SAFETY: `run_alone` has set it on this thread, and has not returned.
    unsafe { (*FUNCTION.get().cast::<&mut dyn FnMut(Run)>())(Run(bench)) }
}

/// Returns the harness's exit status.
fn run_alone(name: &str, mut function: &mut dyn FnMut(Run)) -> i32 {
    // The names so far. Its lock also guards the library's registry.
    static NAMES: Mutex<BTreeSet<CString>> = Mutex::new(BTreeSet::new());
    let Ok(mut names) = NAMES.try_lock() else {
        fail(&format!("{name:?} began during another benchmark"), "run one at a time");
    };
    let name = CString::new(name.replace('\0', "?")).unwrap();
    if !names.insert(name.clone()) {
        fail(
            &format!("two benchmarks are named {name:?}"),
            "rename one, so that both are compared",
        );
    }
    let benchmark = sys::Benchmark {
        name: name.as_ptr(),
        function: Some(call_function),
        ..sys::Benchmark::new()
    };
    let mut arguments = [c"cargo bench".as_ptr().cast_mut(), ptr::null_mut()];
    FUNCTION.set((&raw mut function).cast());
    // SAFETY: this thread has the registry, and the library forgets the name before it is freed.
    unsafe {
        sys::hwtally_bench_register(&benchmark);
        let status = sys::hwtally_bench_main(1, arguments.as_mut_ptr());
        sys::hwtally_bench_clear();
        status
    }
}

/// Measures a benchmark, and hands its results to the hwtally command. A panic goes on once the
/// harness has put the machine back, and has reported the benchmark as unfinished.
pub fn measure(name: &str, work: Option<&Throughput>, function: &mut dyn FnMut(Run)) {
    let mut outcome = Ok(());
    let status = run_alone(name, &mut |run| {
        if let Some(work) = work {
            run.set_work(work);
        }
        if outcome.is_ok() {
            outcome = panic::catch_unwind(AssertUnwindSafe(|| function(run)));
        }
    });
    if let Err(payload) = outcome {
        panic::resume_unwind(payload);
    }
    if status != 0 {
        process::exit(status);
    }
}
