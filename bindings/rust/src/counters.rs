use std::ffi::c_int;
use std::marker::PhantomData;
use std::{fmt, ptr};

use crate::error::{check, in_rust_terms};
use crate::restore::restore_before_abort;
use crate::{Backend, Counts, Error, ErrorKind, EventList, Modes, Options, ReadMethod, Result};
use crate::{Value, strings, sys};

/// Counts what `work` does on the calling thread, and returns its result with the counts.
///
/// An event that this machine cannot count is unavailable. It is an error, and `work` does not run,
/// if a name is misspelt or nothing can be counted. Each call opens a handle; to measure often,
/// keep [`Counters`].
pub fn count<T>(events: impl EventList, work: impl FnOnce() -> T) -> Result<(T, Counts)> {
    let mut counters = Options::new().allow_missing(true).open(events)?;
    counters.start()?;
    let measured = counters.count(work)?;
    counters.stop()?;
    Ok(measured)
}

/// The scope of a handle that counts one thread, and cannot leave it.
#[derive(Debug)]
pub enum Thread {}

/// The scope of a handle that counts all threads, and may move between them.
#[derive(Debug)]
pub enum Process {}

/// The counters at one moment. It takes 3.5 KiB, and means something only to its handle.
#[derive(Clone)]
#[repr(transparent)]
pub struct Snapshot(sys::Snapshot);

impl Snapshot {
    /// An empty one, for [`Counters::read`]. Make both before the first read, or it counts this.
    pub const fn new() -> Self {
        Self(sys::Snapshot { opaque: [0; 448] })
    }
}

impl Default for Snapshot {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}

/// How one requested event is counted, or why not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EventInfo {
    /// As it was requested.
    pub name: String,
    /// The event that is really counted.
    pub native: Option<String>,
    /// `count`, `ns`, `bytes` or `nJ`.
    pub unit: String,
    /// Why it is not counted, if it is not.
    pub error: Option<Error>,
    /// Its hardware counter, fixed ones first, unless the kernel chooses.
    pub counter: Option<u32>,
    /// What counts it.
    pub backend: Option<Backend>,
    /// The processor modes that are counted.
    pub modes: Modes,
    /// How it is read, which the first start settles.
    pub read_method: ReadMethod,
}

/// A handle for some events. Dropping it stops it, and puts the machine back as it was.
///
/// ```
/// use hwtally::{Counters, Event, Snapshot};
///
/// let mut counters = Counters::open([Event::TaskClock, Event::PageFaults])?;
/// counters.start()?;
/// let (mut before, mut after) = (Snapshot::new(), Snapshot::new());
/// counters.read(&mut before);
/// let ones = vec![1u8; 1 << 20];
/// counters.read(&mut after);
/// println!("{}", counters.delta(&before, &after)?);
/// # Ok::<(), hwtally::Error>(())
/// ```
///
/// A thread's handle is neither `Send` nor `Sync`. One from [`Options::open_process`] is `Send`.
#[derive(Debug)]
pub struct Counters<Scope = Thread> {
    pub(crate) raw: *mut sys::Counters,
    pub(crate) names: Vec<String>,
    scope: PhantomData<Scope>,
}

// SAFETY: any thread may use a handle of the process's scope.
unsafe impl Send for Counters<Process> {}

impl Counters {
    /// Opens a stopped handle for the calling thread. Every event must be countable, all at once;
    /// [`Options`] relaxes that.
    pub fn open(events: impl EventList) -> Result<Self> {
        Options::new().open(events)
    }
}

impl<Scope> Counters<Scope> {
    pub(crate) fn open_in(scope: u32, events: &str, options: &Options) -> Result<Self> {
        let events = strings::to_c(events, "the event list")?;
        let mut raw = ptr::null_mut();
        options.with_raw(|options| {
            let options = sys::Options { scope, ..options };
            // SAFETY: every pointer is valid for the call.
            check(|err| unsafe { sys::hwtally_open(&mut raw, events.as_ptr(), &options, err) })
        })?;
        let mut counters = Self { raw, names: Vec::new(), scope: PhantomData };
        counters.names = counters.events().into_iter().map(|info| info.name).collect();
        Ok(counters)
    }

    /// Starts counting. A failed start leaves the handle stopped, and the machine as it was.
    pub fn start(&mut self) -> Result<()> {
        if self.backend() == Backend::Kpc {
            restore_before_abort();
        }
        // SAFETY: the handle is open.
        check(|err| unsafe { sys::hwtally_start(self.raw, err) })
    }

    /// Stops counting, and puts back what [`start`](Self::start) changed, even if it then fails.
    pub fn stop(&mut self) -> Result<()> {
        // SAFETY: the handle is open.
        check(|err| unsafe { sys::hwtally_stop(self.raw, err) })
    }

    /// Stops and frees the handle, as dropping it does, but reports a failure.
    pub fn close(mut self) -> Result<()> {
        self.stop()
    }

    /// Whether it is between a start and a stop.
    pub fn is_running(&self) -> bool {
        // SAFETY: the handle is open.
        unsafe { sys::hwtally_is_running(self.raw) != 0 }
    }

    /// Takes a snapshot, with no allocation and no lock. A failure is kept in the snapshot, and
    /// [`delta`](Self::delta) reports it.
    // It fills the caller's, since returning one would copy 3.5 KiB inside the measurement.
    #[inline(always)]
    pub fn read(&self, snapshot: &mut Snapshot) {
        // SAFETY: the handle is open, and there is room for a snapshot.
        unsafe { sys::hwtally_read(self.raw, &mut snapshot.0) };
    }

    fn values_from(
        &self,
        call: impl FnOnce(*mut sys::Value, *mut sys::Error) -> c_int,
    ) -> Result<Counts> {
        let mut raw = [sys::Value::new(); sys::MAX_EVENTS];
        check(|err| call(raw.as_mut_ptr(), err))?;
        let values = self.names.iter().zip(&raw);
        // SAFETY: the strings last until the handle is closed.
        Ok(Counts(values.map(|(name, raw)| unsafe { Value::from_raw(name, raw) }).collect()))
    }

    /// What happened between two snapshots from one start of this handle.
    pub fn delta(&self, before: &Snapshot, after: &Snapshot) -> Result<Counts> {
        let (before, after) = (&before.0, &after.0);
        // SAFETY: the library checks that the snapshots are this handle's.
        self.values_from(|values, err| unsafe {
            sys::hwtally_delta(self.raw, before, after, values, sys::MAX_EVENTS, err)
        })
    }

    /// What happened from the latest start to a snapshot taken since.
    pub fn totals(&self, snapshot: &Snapshot) -> Result<Counts> {
        // SAFETY: the library checks that the snapshot is this handle's.
        self.values_from(|values, err| unsafe {
            sys::hwtally_totals(self.raw, &snapshot.0, values, sys::MAX_EVENTS, err)
        })
    }

    /// Counts `work` on a running handle, and returns its result with the counts.
    pub fn count<T>(&self, work: impl FnOnce() -> T) -> Result<(T, Counts)> {
        let (mut before, mut after) = (Snapshot::new(), Snapshot::new());
        self.read(&mut before);
        // Without the barriers, the compiler could move pure work past either read.
        let result = std::hint::black_box(std::hint::black_box(work)());
        self.read(&mut after);
        Ok((result, self.delta(&before, &after)?))
    }

    /// The count of the event at `index`, for each kind of core, the fastest first. It is empty if
    /// there is one kind, or the kinds were not told apart.
    pub fn delta_by_core(
        &self,
        before: &Snapshot,
        after: &Snapshot,
        index: usize,
    ) -> Result<Vec<(String, u64)>> {
        let (before, after) = (&before.0, &after.0);
        let mut split = sys::CoreSplit::new();
        // SAFETY: the library checks the snapshots and the index.
        check(|err| unsafe {
            sys::hwtally_delta_by_core(self.raw, before, after, index, &mut split, err)
        })?;
        let parts = split.parts[..split.part_count].iter();
        // SAFETY: the names last until the handle is closed.
        Ok(parts.map(|part| (unsafe { strings::owned(part.name) }, part.count)).collect())
    }

    /// The back end of the hardware events, if there are any.
    pub fn backend(&self) -> Backend {
        // SAFETY: the handle is open.
        Backend::from_raw(unsafe { sys::hwtally_backend(self.raw) })
    }

    /// How each event is counted, in the order requested.
    pub fn events(&self) -> Vec<EventInfo> {
        // SAFETY: the handle is open.
        let count = unsafe { sys::hwtally_event_count(self.raw) };
        (0..count).map(|index| self.describe(index)).collect()
    }

    fn describe(&self, index: usize) -> EventInfo {
        let mut raw = sys::EventInfo::new();
        // SAFETY: the index is in range, and the strings last until the handle is closed.
        unsafe {
            sys::hwtally_describe(self.raw, index, &mut raw, ptr::null_mut());
            EventInfo {
                name: strings::owned(raw.name),
                native: strings::optional(raw.native),
                unit: strings::owned(raw.unit),
                error: (raw.error != 0).then(|| {
                    let kind = ErrorKind::from_raw(raw.error as u32);
                    let remedy = in_rust_terms(strings::owned(raw.remedy));
                    Error::new(kind, strings::owned(raw.reason), &remedy)
                }),
                counter: raw.counter.try_into().ok(),
                backend: (raw.backend != 0).then(|| Backend::from_raw(raw.backend)),
                modes: Modes::from_raw(raw.modes),
                read_method: ReadMethod::from_raw(raw.read_method),
            }
        }
    }
}

impl<Scope> Drop for Counters<Scope> {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { sys::hwtally_close(self.raw) }
    }
}
