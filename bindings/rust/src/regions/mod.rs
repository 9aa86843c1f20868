//! Named regions: what one part of a program costs.
//!
//! Marks do next to nothing until `hwtally stat --regions`, the variable `HWTALLY_EVENTS` or
//! [`enable`] switches them on.
//!
//! ```
//! hwtally::regions::enable("wall-time,page-faults")?;
//! for rows in [10, 20] {
//!     let mut guard = hwtally::region("probe");
//!     guard.set_items(rows);
//! }
//! let report = hwtally::regions::report()?;
//! let probe = report.find("probe").unwrap();
//! assert_eq!((probe.calls, probe.items), (2, 30));
//! println!("{}", probe.total("wall-time")?);
//! # Ok::<(), hwtally::Error>(())
//! ```

mod marks;
mod report;

use std::path::Path;
use std::ptr;

pub use marks::{Region, RegionGuard, region};
pub use report::{RegionReport, Report, report};

use crate::error::check;
use crate::restore::restore_before_abort;
use crate::{Error, ErrorKind, EventList, Options, Result, strings, sys};

/// Switches regions on for the rest of the process, allowing missing events and multiplexing.
/// Nothing is printed or saved unless you, or the environment, ask. If they are on already, other
/// events are an error.
pub fn enable(events: impl EventList) -> Result<()> {
    enable_with(events, &Options::new().allow_missing(true).allow_multiplex(true))
}

/// [`enable`], with these options.
pub fn enable_with(events: impl EventList, options: &Options) -> Result<()> {
    let events = strings::to_c(events.to_list(), "the event list")?;
    restore_before_abort();
    options.with_raw(|options| {
        // SAFETY: every pointer is valid for the call.
        check(|err| unsafe { sys::hwtally_regions_enable(events.as_ptr(), &options, err) })
    })
}

/// [`enable`], for the environment's events if it has switched regions on, and else the defaults.
pub fn enable_default() -> Result<()> {
    restore_before_abort();
    // SAFETY: both may be null.
    check(|err| unsafe { sys::hwtally_regions_enable(ptr::null(), ptr::null(), err) })
}

/// Whether regions are on.
pub fn are_enabled() -> bool {
    sys::hwtally_regions_are_enabled() != 0
}

/// Saves the calls that have ended so far, on all threads, for `hwtally report` and `hwtally diff`.
/// In the path, `%p`, `%h` and `%r` stand for the pid, the host and the MPI rank.
pub fn save(path: impl AsRef<Path>) -> Result<()> {
    let path = strings::to_c(path.as_ref(), "the path")?;
    // SAFETY: the path is valid for the call.
    check(|err| unsafe { sys::hwtally_regions_save(path.as_ptr(), err) })
}

/// The same calls, as tables to print.
pub fn table() -> Result<String> {
    let no_memory = || Error::new(ErrorKind::NoMemory, "memory ran out".into(), "free some");
    let (mut text, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the stream is closed before its text is read, and that is freed once.
    unsafe {
        let stream = sys::open_memstream(&raw mut text, &raw mut size);
        if stream.is_null() {
            return Err(no_memory());
        }
        let printed = check(|err| sys::hwtally_regions_print(stream, err));
        let is_whole = sys::fclose(stream) == 0;
        let table = strings::optional(text).filter(|_| is_whole);
        sys::free(text.cast());
        printed.and_then(|()| table.ok_or_else(no_memory))
    }
}
