use std::mem::MaybeUninit;
use std::sync::Once;

use crate::restore::restore_before_abort;
use crate::sys;

/// Regions that the environment switched on can hold a Mac's counters with no call to `enable`.
#[inline]
fn prepare_for_abort() {
    static CHECKED: Once = Once::new();
    if cfg!(panic = "abort") {
        CHECKED.call_once(|| {
            if super::are_enabled() {
                restore_before_abort();
            }
        });
    }
}

/// Lends `name` as a C string, with no allocation. One that is too long stays too long, so that the
/// library warns of it. A NUL becomes a question mark.
#[inline]
fn with_c_name<T>(name: &str, call: impl FnOnce(sys::Text) -> T) -> T {
    let mut buffer = [MaybeUninit::<u8>::uninit(); sys::MAX_REGION_NAME + 2];
    let length = name.len().min(sys::MAX_REGION_NAME + 1);
    for (place, &byte) in buffer.iter_mut().zip(&name.as_bytes()[..length]) {
        place.write(if byte == 0 { b'?' } else { byte });
    }
    buffer[length].write(0);
    call(buffer.as_ptr().cast())
}

/// Begins a region, which ends when the guard is dropped, even by a panic.
///
/// Regions nest and recurse, on any thread. Bind the guard to a name: `let _ = ...` drops it at
/// once. Do not hold it across an `.await`, or it counts whatever else the thread runs meanwhile.
#[inline]
pub fn region(name: &str) -> RegionGuard {
    prepare_for_abort();
    // SAFETY: the name is a C string, which need not outlive the call.
    let name = with_c_name(name, |name| unsafe { sys::hwtally_block_begin(name) });
    RegionGuard { begun: Begun::ByName(name), items: 0 }
}

/// For hot loops: a name that has been looked up once. It suits any thread, and stands for the
/// same region as its text does.
#[derive(Clone, Copy, Debug)]
pub struct Region(*const sys::Region);

// SAFETY: the library's names never change, and are never freed.
unsafe impl Send for Region {}
// SAFETY: the same.
unsafe impl Sync for Region {}

impl Region {
    /// Looks the name up. Regions need not be on yet.
    pub fn new(name: &str) -> Self {
        prepare_for_abort();
        // SAFETY: the name is a C string, which need not outlive the call.
        Self(with_c_name(name, |name| unsafe { sys::hwtally_region_get(name) }))
    }

    /// Begins the region, as [`region`] does.
    #[inline]
    pub fn enter(self) -> RegionGuard {
        // SAFETY: the handle is the library's.
        unsafe { sys::hwtally_region_begin(self.0) };
        RegionGuard { begun: Begun::ByHandle(self.0), items: 0 }
    }
}

#[derive(Debug)]
enum Begun {
    /// The library's own copy of the name, or null if nothing began.
    ByName(sys::Text),
    ByHandle(*const sys::Region),
}

/// An open region, which ends when this is dropped. It cannot leave its thread.
#[derive(Debug)]
#[must_use = "the region ends when its guard is dropped"]
pub struct RegionGuard {
    begun: Begun,
    items: u64,
}

impl RegionGuard {
    /// Says how many items this call deals with, for counts per item.
    #[inline]
    pub fn set_items(&mut self, items: u64) {
        self.items = items;
    }
}

impl Drop for RegionGuard {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: both pointers are the library's, and last as long as the process.
        unsafe {
            match self.begun {
                Begun::ByName(name) if name.is_null() => {}
                Begun::ByName(name) => sys::hwtally_end_items(name, self.items),
                Begun::ByHandle(region) => sys::hwtally_region_end_items(region, self.items),
            }
        }
    }
}
