//! Touches 1,000 fresh pages and counts the faults, calling the C API with no crates.

use std::ffi::{c_void, CStr, CString};
use std::mem::{size_of, zeroed};
use std::os::raw::{c_char, c_int};
use std::{io, ptr};

const SCOPE_PROCESS: u32 = 1;
const UNAVAILABLE: u32 = 0;

#[repr(C)]
struct Error {
    code: i32,
    system_error: i32,
    cause: [c_char; 504],
    remedy: [c_char; 256],
}

#[repr(C)]
struct Options {
    size: usize,
    backend: u32,
    scope: u32,
    flags: u32,
    read_method: u32,
    kperf_path: *const c_char,
    kperfdata_path: *const c_char,
    database_path: *const c_char,
}

#[repr(C)]
struct Snapshot {
    opaque: [u64; 448],
}

#[repr(C)]
struct Value {
    count: u64,
    efficiency_count: u64,
    coverage: f64,
    status: u32,
    modes: u16,
    has_core_split: u16,
    reason: *const c_char,
    remedy: *const c_char,
}

#[link(name = "hwtally", kind = "static")]
extern "C" {
    fn hwtally_open(
        counters: *mut *mut c_void,
        events: *const c_char,
        options: *const Options,
        error: *mut Error,
    ) -> c_int;
    fn hwtally_start(counters: *mut c_void, error: *mut Error) -> c_int;
    fn hwtally_read(counters: *mut c_void, snapshot: *mut Snapshot) -> c_int;
    fn hwtally_delta(
        counters: *mut c_void,
        before: *const Snapshot,
        after: *const Snapshot,
        values: *mut Value,
        capacity: usize,
        error: *mut Error,
    ) -> c_int;
    fn hwtally_close(counters: *mut c_void);
    fn hwtally_status_name(status: u32) -> *const c_char;
}

unsafe fn text(string: *const c_char) -> String {
    CStr::from_ptr(string).to_string_lossy().into_owned()
}

unsafe fn check(code: c_int, error: &Error) -> Result<(), String> {
    match code {
        0 => Ok(()),
        _ => Err(text(error.cause.as_ptr()) + "; " + &text(error.remedy.as_ptr())),
    }
}

struct Counter(*mut c_void);

impl Counter {
    fn start(event: &str) -> Result<Counter, String> {
        let event = CString::new(event).map_err(|problem| problem.to_string())?;
        // SAFETY: zero is valid in every member of these structs, and each outlives its calls.
        unsafe {
            let options = Options {
                size: size_of::<Options>(),
                scope: SCOPE_PROCESS, // macOS counts no faults for a thread
                ..zeroed()
            };
            let (mut counter, mut error) = (Counter(ptr::null_mut()), zeroed());
            let code = hwtally_open(&mut counter.0, event.as_ptr(), &options, &mut error);
            check(code, &error)?;
            check(hwtally_start(counter.0, &mut error), &error)?;
            Ok(counter)
        }
    }

    /// The count, and how it was obtained.
    fn measure(&self, work: impl FnOnce()) -> Result<(u64, String), String> {
        // SAFETY: as in start. The library's strings are copied while the handle is open.
        unsafe {
            let (mut before, mut after, mut value, mut error) = zeroed::<(_, _, Value, _)>();
            hwtally_read(self.0, &mut before);
            work();
            hwtally_read(self.0, &mut after);
            let code = hwtally_delta(self.0, &before, &after, &mut value, 1, &mut error);
            check(code, &error)?;
            match value.status {
                UNAVAILABLE => Err(text(value.reason) + "; " + &text(value.remedy)),
                status => Ok((value.count, text(hwtally_status_name(status)))),
            }
        }
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        // SAFETY: the handle is open or null, and is not used again.
        unsafe { hwtally_close(self.0) }
    }
}

const READ_WRITE: c_int = 3;
const PRIVATE_ANONYMOUS: c_int = 2 | if cfg!(target_os = "linux") {
    0x20
} else {
    0x1000
};
const NO_HUGE_PAGES: c_int = 15;

extern "C" {
    fn getpagesize() -> c_int;
    fn mmap(at: *mut u8, size: usize, access: c_int, flags: c_int, fd: c_int, from: i64)
        -> *mut u8;
    fn madvise(start: *mut u8, size: usize, advice: c_int) -> c_int;
    fn munmap(start: *mut u8, size: usize) -> c_int;
}

#[inline(never)] // so that the rehearsal runs the same code
fn count_faults(counter: &Counter, pages: usize) -> Result<(u64, String), String> {
    // SAFETY: every write is inside the new mapping.
    unsafe {
        let page_size = getpagesize() as usize;
        let size = pages * page_size;
        let memory = mmap(ptr::null_mut(), size, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
        if memory as isize == -1 {
            return Err(format!("mmap: {}", io::Error::last_os_error()));
        }
        if cfg!(target_os = "linux") {
            madvise(memory, size, NO_HUGE_PAGES); // one huge page would stand for hundreds
        }
        let faults = counter.measure(|| {
            for page in 0..pages {
                memory.add(page * page_size).write_volatile(1);
            }
        });
        munmap(memory, size);
        faults
    }
}

fn main() -> Result<(), String> {
    let counter = Counter::start("page-faults")?;
    count_faults(&counter, 1)?; // a rehearsal takes the faults of our own code and stack
    let (count, status) = count_faults(&counter, 1000)?;
    println!("{count} page faults, {status}");
    Ok(())
}
