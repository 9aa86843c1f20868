//! Apple's private kperf and kperfdata frameworks, for what the rest of the crate does not wrap.
//!
//! ```no_run
//! use hwtally::apple::{KPC_FIXED, Kperf};
//!
//! let kperf = Kperf::open()?;
//! // SAFETY: it takes no pointer, and changes nothing.
//! let fixed = unsafe { (kperf.kpc_get_counter_count)(KPC_FIXED) };
//! # Ok::<(), hwtally::Error>(())
//! ```
//!
//! Apple documents none of these functions, so each is `unsafe`. What you change through them is
//! machine-wide, outlives your process and is yours to put back. Changing kpc's state disturbs any
//! running handle. On Linux this module compiles, and the system's frameworks fail to load.

mod tables;

use std::ffi::{CStr, c_int, c_void};
use std::ops::Deref;
use std::path::Path;
use std::ptr::{self, NonNull};

pub use tables::*;

use crate::error::check;
use crate::{Counters, Cpu, Result, Snapshot, strings, sys};

macro_rules! framework {
    ($(#[$about:meta])* $name:ident, $table:ident, $open:ident, $close:ident) => {
        $(#[$about])*
        #[derive(Debug)]
        pub struct $name(*mut $table);

        // SAFETY: the table never changes, and each call through it is unsafe.
        unsafe impl Send for $name {}
        // SAFETY: the same.
        unsafe impl Sync for $name {}

        impl $name {
            /// Loads the system's framework. A missing required function is an error that names it.
            pub fn open() -> Result<Self> {
                Self::load(None)
            }

            /// Loads the framework from a path that holds a slash.
            ///
            /// # Safety
            /// The file's code will run, and its functions must have the table's signatures.
            pub unsafe fn open_at(path: impl AsRef<Path>) -> Result<Self> {
                Self::load(Some(strings::to_c(path.as_ref(), "the path")?))
            }

            fn load(path: Option<std::ffi::CString>) -> Result<Self> {
                let mut raw = ptr::null_mut();
                // SAFETY: the path is null or a C string.
                check(|err| unsafe { sys::$open(&mut raw, strings::pointer_to(&path), err) })?;
                Ok(Self(raw))
            }
        }

        impl Deref for $name {
            type Target = $table;

            fn deref(&self) -> &$table {
                // SAFETY: it is open, and so has every required function.
                unsafe { &*self.0 }
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: it is open, and is not used again. The framework's code stays loaded.
                unsafe { sys::$close(self.0) }
            }
        }
    };
}

framework! {
    /// `kperf.framework`. It dereferences to its [`KperfTable`].
    Kperf, KperfTable, hwtally_kperf_open, hwtally_kperf_close
}

framework! {
    /// `kperfdata.framework`. It dereferences to its [`KperfdataTable`].
    Kperfdata, KperfdataTable, hwtally_kperfdata_open, hwtally_kperfdata_close
}

impl Kperf {
    /// Any other symbol of the framework, such as one of the `kperf_bless_` family.
    pub fn symbol(&self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: it is open.
        NonNull::new(unsafe { sys::hwtally_kperf_symbol(self.0, name.as_ptr()) })
    }
}

impl Kperfdata {
    /// Which layout the framework gives its events: 1 for [`KpepEventV1`], or 2 for
    /// [`KpepEventV2`]. Any other is an error.
    pub fn event_layout(&self) -> Result<u32> {
        let (db, mut version) = (ptr::null_mut(), 0);
        // SAFETY: it is open, and a null database means this CPU's.
        check(|err| unsafe { sys::hwtally_kpep_event_layout(self.0, db, &mut version, err) })?;
        Ok(version)
    }
}

/// Turns the result of a kpep function into a cause and a remedy. Call it before anything can
/// change `errno`.
pub fn kpep_result(code: c_int) -> Result<()> {
    // SAFETY: it takes any code.
    check(|err| unsafe { sys::hwtally_kpep_error(code, err) })
}

/// For a handle whose back end is [`Kpc`](crate::Backend::Kpc). Others give an error.
impl Counters {
    /// The kperf functions that the handle uses.
    pub fn kperf(&self) -> Result<&KperfTable> {
        let mut raw = ptr::null();
        // SAFETY: the table belongs to the handle.
        unsafe { check(|err| sys::hwtally_counters_kperf(self.raw, &mut raw, err)).map(|()| &*raw) }
    }

    /// The kperfdata functions, which the first call loads.
    pub fn kperfdata(&self) -> Result<&KperfdataTable> {
        let mut raw = ptr::null();
        // SAFETY: the table belongs to the handle.
        unsafe {
            check(|err| sys::hwtally_counters_kperfdata(self.raw, &mut raw, err)).map(|()| &*raw)
        }
    }

    /// Takes a snapshot of each CPU, which covers every process on it. Give two of one CPU to
    /// [`delta`](Self::delta).
    pub fn read_cpus(&self) -> Result<Vec<Snapshot>> {
        let mut snapshots = vec![Snapshot::new(); Cpu::identify()?.cpu_count as usize];
        let (room, capacity, mut count) = (snapshots.as_mut_ptr().cast(), snapshots.len(), 0);
        // SAFETY: a Snapshot has the layout of the library's.
        check(|err| unsafe { sys::hwtally_read_cpus(self.raw, room, capacity, &mut count, err) })?;
        snapshots.truncate(count);
        Ok(snapshots)
    }
}
