use std::fmt;
use std::path::PathBuf;

use crate::{Counters, EventList, Process, Result, strings, sys};

c_enum! {
    /// Where counts come from.
    #[derive(Default)]
    pub enum Backend {
        /// The least invasive one that serves the events.
        #[default]
        Auto = 0 as HWTALLY_BACKEND_AUTO,
        /// Linux's `perf_event`.
        PerfEvent = 1 as HWTALLY_BACKEND_PERF_EVENT,
        /// macOS: any event. It needs root, and holds the machine's counters.
        Kpc = 2 as HWTALLY_BACKEND_KPC,
        /// macOS: cycles, instructions, times and energy, with no root.
        Recount = 3 as HWTALLY_BACKEND_RECOUNT,
        /// Clocks and `getrusage` alone.
        System = 4 as HWTALLY_BACKEND_SYSTEM,
        /// Linux, in a program that hwtally runs with `--simulate`.
        Simulator = 5 as HWTALLY_BACKEND_SIMULATOR,
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the name is a literal.
        f.pad(unsafe { strings::literal(sys::hwtally_backend_name(*self as u32)) })
    }
}

c_enum! {
    /// How hardware counters are read.
    #[derive(Default)]
    pub enum ReadMethod {
        /// Directly where that is allowed and faster, by a timing at the start.
        #[default]
        Auto = 0 as HWTALLY_READ_AUTO,
        /// Through the kernel.
        Syscall = 1 as HWTALLY_READ_SYSCALL,
        /// On Linux, by `rdpmc` or `mrs` wherever that is allowed, even if it is slower.
        Direct = 2 as HWTALLY_READ_DIRECT,
    }
}

/// How to open a handle. By default every event must be countable, all at once.
///
/// ```
/// let mut counters = hwtally::Options::new().allow_missing(true).open("cycles,task-clock")?;
/// counters.start()?;
/// # Ok::<(), hwtally::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    backend: Backend,
    read_method: ReadMethod,
    allows_missing: bool,
    allows_multiplex: bool,
    kperf_path: Option<PathBuf>,
    kperfdata_path: Option<PathBuf>,
    database_path: Option<PathBuf>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// An event that cannot be counted here comes back unavailable, instead of failing the call.
    /// A misspelt name is still an error, and so is a list of which nothing can be counted.
    pub fn allow_missing(self, allows_missing: bool) -> Self {
        Self { allows_missing, ..self }
    }

    /// On Linux, events that do not fit the counters take turns, and come back estimated.
    pub fn allow_multiplex(self, allows_multiplex: bool) -> Self {
        Self { allows_multiplex, ..self }
    }

    /// Chooses where hardware counts come from.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Chooses how hardware counters are read.
    pub fn read_method(self, read_method: ReadMethod) -> Self {
        Self { read_method, ..self }
    }

    /// Reads Apple's event database from this plist.
    pub fn database_path(self, path: impl Into<PathBuf>) -> Self {
        Self { database_path: Some(path.into()), ..self }
    }

    /// On macOS, loads `kperf.framework` from here.
    ///
    /// # Safety
    /// The file's code will run, and its functions must be those of [`crate::apple::KperfTable`].
    pub unsafe fn kperf_path(self, path: impl Into<PathBuf>) -> Self {
        Self { kperf_path: Some(path.into()), ..self }
    }

    /// On macOS, loads `kperfdata.framework` from here, if it is needed.
    ///
    /// # Safety
    /// The file's code will run, and its functions must be those of
    /// [`crate::apple::KperfdataTable`].
    pub unsafe fn kperfdata_path(self, path: impl Into<PathBuf>) -> Self {
        Self { kperfdata_path: Some(path.into()), ..self }
    }

    /// Opens a stopped handle that counts the calling thread, for up to 64 events.
    pub fn open(&self, events: impl EventList) -> Result<Counters> {
        Counters::open_in(sys::SCOPE_THREAD, &events.to_list(), self)
    }

    /// Opens a stopped handle that counts all the process's threads, present and future.
    pub fn open_process(&self, events: impl EventList) -> Result<Counters<Process>> {
        Counters::open_in(sys::SCOPE_PROCESS, &events.to_list(), self)
    }

    /// The struct's paths last until `call` returns.
    pub(crate) fn with_raw(&self, call: impl FnOnce(sys::Options) -> Result<()>) -> Result<()> {
        let to_c = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| strings::to_c(path, "a path")).transpose()
        };
        let kperf = to_c(&self.kperf_path)?;
        let kperfdata = to_c(&self.kperfdata_path)?;
        let database = to_c(&self.database_path)?;
        call(sys::Options {
            backend: self.backend as u32,
            flags: (u32::from(self.allows_missing) * sys::ALLOW_MISSING)
                | (u32::from(self.allows_multiplex) * sys::ALLOW_MULTIPLEX),
            read_method: self.read_method as u32,
            kperf_path: strings::pointer_to(&kperf),
            kperfdata_path: strings::pointer_to(&kperfdata),
            database_path: strings::pointer_to(&database),
            ..sys::Options::new()
        })
    }
}
