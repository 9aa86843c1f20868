use std::fmt;

macro_rules! events {
    ($($(#[$about:meta])* $variant:ident = $name:literal,)*) => {
        /// A portable event, which has the same name on every chip that can count it.
        ///
        /// A chip's own events, modifiers such as `:u`, and groups are given as strings.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Event {
            $($(#[$about])* $variant,)*
        }

        impl Event {
            /// Every portable event.
            pub const ALL: &[Event] = &[$(Event::$variant,)*];

            /// The name that an event list gives it, such as `page-faults`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Event::$variant => $name,)*
                }
            }
        }
    };
}

events! {
    /// Core clock cycles.
    Cycles = "cycles",
    /// Instructions retired.
    Instructions = "instructions",
    /// Branches retired.
    Branches = "branches",
    /// Mispredicted branches.
    BranchMisses = "branch-misses",
    /// Loads from the L1 data cache.
    L1dLoads = "l1d-loads",
    /// Loads that missed the L1 data cache.
    L1dMisses = "l1d-misses",
    /// Stores that missed the L1 data cache.
    L1dStoreMisses = "l1d-store-misses",
    /// Fetches that missed the L1 instruction cache.
    L1iMisses = "l1i-misses",
    /// Requests that missed the L2 cache.
    L2Misses = "l2-misses",
    /// Misses in the last-level cache.
    LlcMisses = "llc-misses",
    /// Data misses in the last-level TLB.
    DtlbMisses = "dtlb-misses",
    /// Instruction misses in the last-level TLB.
    ItlbMisses = "itlb-misses",
    /// Cache accesses; the level differs between chips.
    CacheReferences = "cache-references",
    /// Cache misses; the level differs between chips.
    CacheMisses = "cache-misses",
    /// Cycles at a fixed reference rate.
    RefCycles = "ref-cycles",
    /// Bus clock cycles.
    BusCycles = "bus-cycles",
    /// Cycles with no instruction delivered.
    StalledCyclesFrontend = "stalled-cycles-frontend",
    /// Cycles waiting for execution resources.
    StalledCyclesBackend = "stalled-cycles-backend",
    /// Elapsed time.
    WallTime = "wall-time",
    /// Time on a CPU, in user and kernel mode.
    TaskClock = "task-clock",
    /// Time on a CPU in user mode.
    UserTime = "user-time",
    /// Time on a CPU in kernel mode.
    SystemTime = "system-time",
    /// Page faults.
    PageFaults = "page-faults",
    /// Page faults served from memory.
    MinorFaults = "minor-faults",
    /// Page faults that waited for storage.
    MajorFaults = "major-faults",
    /// Times taken off a CPU.
    ContextSwitches = "context-switches",
    /// Moves to another CPU.
    CpuMigrations = "cpu-migrations",
    /// High-water mark of resident memory.
    PeakRss = "peak-rss",
    /// Energy used by the CPU.
    Energy = "energy",
}

impl AsRef<str> for Event {
    fn as_ref(&self) -> &str {
        self.name()
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Events to count: a string such as `"cycles:u,{branches,branch-misses}"`, an [`Event`], or an
/// array, slice or vector of either.
pub trait EventList {
    /// The events, with commas between.
    fn to_list(&self) -> String;
}

impl EventList for str {
    fn to_list(&self) -> String {
        self.to_owned()
    }
}

impl EventList for String {
    fn to_list(&self) -> String {
        self.clone()
    }
}

impl EventList for Event {
    fn to_list(&self) -> String {
        self.name().to_owned()
    }
}

impl<T: EventList> EventList for [T] {
    fn to_list(&self) -> String {
        self.iter().map(T::to_list).collect::<Vec<_>>().join(",")
    }
}

impl<T: EventList, const N: usize> EventList for [T; N] {
    fn to_list(&self) -> String {
        self.as_slice().to_list()
    }
}

impl<T: EventList> EventList for Vec<T> {
    fn to_list(&self) -> String {
        self.as_slice().to_list()
    }
}

impl<T: EventList + ?Sized> EventList for &T {
    fn to_list(&self) -> String {
        T::to_list(self)
    }
}
