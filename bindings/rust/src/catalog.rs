use std::ptr;

use crate::error::check;
use crate::strings::{optional, owned, to_c};
use crate::{Options, Result, sys};

c_enum! {
    /// Where an event's name comes from.
    pub enum Origin {
        /// Apple's event database.
        Database = 1 as HWTALLY_ORIGIN_DATABASE,
        /// Linux: a generic hardware, cache or software event.
        Kernel = 2 as HWTALLY_ORIGIN_KERNEL,
        /// Linux: an event that a PMU publishes.
        Sysfs = 3 as HWTALLY_ORIGIN_SYSFS,
        /// Linux: the vendor's name, from libpfm4.
        Vendor = 4 as HWTALLY_ORIGIN_VENDOR,
        /// Linux: a tracepoint that this user can see.
        Tracepoint = 5 as HWTALLY_ORIGIN_TRACEPOINT,
    }
}

/// One event of a [`Catalog`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CatalogEvent {
    /// As an event list takes it.
    pub name: String,
    /// Another name for it.
    pub alias: Option<String>,
    /// What it counts.
    pub description: Option<String>,
    /// For a fixed event, its configurable equivalent.
    pub fallback: Option<String>,
    /// Its known faults.
    pub errata: Option<String>,
    /// The selector; on Linux, `perf_event_attr.config`. Fixed events and tracepoints have none.
    pub number: Option<u64>,
    /// In Intel's databases, the unit mask.
    pub umask: u32,
    /// In Intel's databases, bits 16 to 31 of the event-select register.
    pub other: u32,
    /// Bit n is set if it may use counter n. It is 0 where the kernel chooses.
    pub counters: u32,
    /// Where the name comes from.
    pub origin: Origin,
    /// Whether it has a counter of its own.
    pub is_fixed: bool,
}

impl CatalogEvent {
    /// # Safety
    /// `raw` is an event of an open catalogue.
    unsafe fn from_raw(raw: *const sys::Event) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let raw = &*raw;
            Self {
                name: owned(raw.name),
                alias: optional(raw.alias),
                description: optional(raw.description),
                fallback: optional(raw.fallback),
                errata: optional(raw.errata),
                number: (raw.has_number != 0).then_some(raw.number),
                umask: raw.umask,
                other: raw.other,
                counters: raw.counters,
                origin: Origin::from_raw(raw.origin),
                is_fixed: raw.is_fixed != 0,
            }
        }
    }
}

/// What a [`Catalog`] describes. In a mask, bit n stands for counter n, fixed ones first. Linux
/// does not publish the masks, and has 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Database {
    /// Such as `a14`; on Linux the core PMUs, or `linux` if there are none.
    pub name: String,
    /// Such as `Apple A14/M1`; on Linux the CPU's name.
    pub marketing_name: String,
    /// Such as `arm64`.
    pub architecture: String,
    /// Where it was read from.
    pub path: String,
    /// The mask of fixed counters.
    pub fixed_counters: u32,
    /// The mask of configurable counters.
    pub configurable_counters: u32,
    /// The mask of those that the power manager holds until they are forced.
    pub power_counters: u32,
}

/// A chip's own events. It needs no root, touches no counter, and may be shared between threads.
///
/// ```
/// for event in hwtally::Catalog::open()?.events() {
///     println!("{}", event.name);
/// }
/// # Ok::<(), hwtally::Error>(())
/// ```
#[derive(Debug)]
pub struct Catalog(*mut sys::Catalog);

// SAFETY: a catalogue never changes once it is open.
unsafe impl Send for Catalog {}
// SAFETY: the same.
unsafe impl Sync for Catalog {}

impl Catalog {
    /// Opens this machine's catalogue.
    pub fn open() -> Result<Self> {
        Self::open_with(&Options::new())
    }

    /// With [`Options::database_path`], opens that Apple database on any system.
    pub fn open_with(options: &Options) -> Result<Self> {
        let mut raw = ptr::null_mut();
        options.with_raw(|options| {
            // SAFETY: every pointer is valid for the call.
            check(|err| unsafe { sys::hwtally_catalog_open(&mut raw, &options, err) })
        })?;
        Ok(Self(raw))
    }

    /// The chip that it describes.
    pub fn database(&self) -> Database {
        // SAFETY: the struct and its strings last until the catalogue is closed.
        unsafe {
            let raw = &*sys::hwtally_catalog_database(self.0);
            Database {
                name: owned(raw.name),
                marketing_name: owned(raw.marketing_name),
                architecture: owned(raw.architecture),
                path: owned(raw.path),
                fixed_counters: raw.fixed_counters,
                configurable_counters: raw.configurable_counters,
                power_counters: raw.power_counters,
            }
        }
    }

    /// The events, sorted by name.
    pub fn events(&self) -> impl ExactSizeIterator<Item = CatalogEvent> {
        // SAFETY: the catalogue is open, and each index is in range.
        unsafe {
            (0..sys::hwtally_catalog_count(self.0))
                .map(move |index| CatalogEvent::from_raw(sys::hwtally_catalog_event(self.0, index)))
        }
    }

    /// Looks an event up by name or alias, in any letter case. The error suggests near names.
    pub fn find(&self, name: &str) -> Result<CatalogEvent> {
        let name = to_c(name, "the event's name")?;
        let mut raw = ptr::null();
        // SAFETY: the catalogue is open, and a success gives one of its events.
        unsafe {
            check(|err| sys::hwtally_catalog_find(self.0, name.as_ptr(), &mut raw, err))?;
            Ok(CatalogEvent::from_raw(raw))
        }
    }
}

impl Drop for Catalog {
    fn drop(&mut self) {
        // SAFETY: it is open, and is not used again.
        unsafe { sys::hwtally_catalog_close(self.0) }
    }
}
