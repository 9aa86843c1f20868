use std::ffi::c_int;
use std::fmt;

use crate::{strings, sys};

/// A result whose error is hwtally's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

c_enum! {
    /// The kind of an [`Error`].
    pub enum ErrorKind {
        /// An argument is out of range, or holds a NUL.
        Argument = 1 as HWTALLY_ERR_ARGUMENT,
        /// An allocation failed.
        NoMemory = 2 as HWTALLY_ERR_NO_MEMORY,
        /// A system call failed; see [`Error::raw_os_error`].
        System = 3 as HWTALLY_ERR_SYSTEM,
        /// Past a limit of hwtally or of the system.
        Limit = 4 as HWTALLY_ERR_LIMIT,
        /// An event list or a formula is malformed.
        Syntax = 5 as HWTALLY_ERR_SYNTAX,
        /// No event has this name.
        UnknownEvent = 6 as HWTALLY_ERR_UNKNOWN_EVENT,
        /// The event exists, but cannot be counted here or this way.
        Unsupported = 7 as HWTALLY_ERR_UNSUPPORTED,
        /// Privileges are missing.
        Permission = 8 as HWTALLY_ERR_PERMISSION,
        /// The machine has no counters, as in most virtual machines.
        NoPmu = 9 as HWTALLY_ERR_NO_PMU,
        /// Something else holds the counters.
        Busy = 10 as HWTALLY_ERR_BUSY,
        /// The kernel refuses this event, even to root.
        Refused = 11 as HWTALLY_ERR_REFUSED,
        /// The events do not fit the counters together.
        TooMany = 12 as HWTALLY_ERR_TOO_MANY,
        /// Another handle on a Mac, or the regions, already count different events.
        Conflict = 13 as HWTALLY_ERR_CONFLICT,
        /// kperf or kperfdata will not load, or lacks a function.
        Framework = 14 as HWTALLY_ERR_FRAMEWORK,
        /// The event database is missing or damaged.
        Database = 15 as HWTALLY_ERR_DATABASE,
        /// The handle is stopped.
        NotRunning = 16 as HWTALLY_ERR_NOT_RUNNING,
        /// The handle belongs to another thread.
        WrongThread = 17 as HWTALLY_ERR_WRONG_THREAD,
        /// The handle belongs to the process that forked this one.
        Forked = 18 as HWTALLY_ERR_FORKED,
        /// The snapshots are swapped, never filled, or from two handles or two starts.
        WrongSnapshot = 19 as HWTALLY_ERR_WRONG_SNAPSHOT,
        /// The counters were taken or reprogrammed while counting.
        Disturbed = 20 as HWTALLY_ERR_DISTURBED,
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the name is a literal.
        f.pad(unsafe { strings::literal(sys::hwtally_error_name(*self as c_int)) })
    }
}

/// What went wrong, and what to do about it. It is displayed as "cause; remedy".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    cause: String,
    remedy: String,
    os_error: Option<i32>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: String, remedy: &str) -> Self {
        Self { kind, cause, remedy: remedy.to_owned(), os_error: None }
    }

    /// The kind of failure, for a program to act on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong, in one line.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do about it, in one line.
    pub fn remedy(&self) -> &str {
        &self.remedy
    }

    /// The `errno` behind the failure, if there is one.
    pub fn raw_os_error(&self) -> Option<i32> {
        self.os_error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.remedy)
    }
}

impl std::error::Error for Error {}

/// The C API's names in remedies, and this crate's for the same.
const RUST_NAMES: [(&str, &str); 14] = [
    ("pass NULL for the events", "call regions::enable_default"),
    ("pass HWTALLY_ALLOW_", "set HWTALLY_ALLOW_"),
    ("HWTALLY_ALLOW_MISSING", "Options::allow_missing"),
    ("HWTALLY_ALLOW_MULTIPLEX", "Options::allow_multiplex"),
    ("HWTALLY_BACKEND_AUTO", "Backend::Auto"),
    ("HWTALLY_BACKEND_KPC", "Backend::Kpc"),
    ("HWTALLY_SCOPE_PROCESS", "Options::open_process"),
    ("HWTALLY_SCOPE_THREAD", "Options::open"),
    ("hwtally_describe", "Counters::events"),
    ("hwtally_event_count", "the number of events"),
    ("hwtally_metrics_events", "Metrics::events"),
    ("hwtally_regions_enable", "regions::enable"),
    ("hwtally_start", "Counters::start"),
    ("hwtally_read", "Counters::read"),
];

pub(crate) fn in_rust_terms(remedy: String) -> String {
    RUST_NAMES.iter().fold(remedy, |text, (c, rust)| text.replace(c, rust))
}

/// Makes a call that takes a `hwtally_error`.
pub(crate) fn check(call: impl FnOnce(*mut sys::Error) -> c_int) -> Result<()> {
    let mut raw = sys::Error::new();
    match call(&mut raw) {
        0 => Ok(()),
        code => Err(Error {
            kind: ErrorKind::from_raw(code as u32),
            cause: strings::from_array(&raw.cause),
            remedy: in_rust_terms(strings::from_array(&raw.remedy)),
            os_error: (raw.system_error != 0).then_some(raw.system_error),
        }),
    }
}
