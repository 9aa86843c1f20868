//! Touches 1,000 fresh pages, and counts the faults.

use std::ffi::c_int;
use std::io;

use hwtally::{Event, Value};

const READ_WRITE: c_int = 3;
const PRIVATE_ANONYMOUS: c_int = 2 | if cfg!(target_os = "linux") { 0x20 } else { 0x1000 };
const NO_HUGE_PAGES: c_int = 15;

unsafe extern "C" {
    safe fn getpagesize() -> c_int;
    fn mmap(at: *mut u8, size: usize, access: c_int, flags: c_int, fd: c_int, from: i64)
    -> *mut u8;
    fn madvise(start: *mut u8, size: usize, advice: c_int) -> c_int;
}

/// Memory that has never been touched, which the allocator does not promise.
fn fresh_memory(size: usize) -> &'static mut [u8] {
    // SAFETY: the mapping is new, full of zeros, and never unmapped.
    unsafe {
        let memory = mmap(std::ptr::null_mut(), size, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
        assert!(memory as isize != -1, "mmap: {}", io::Error::last_os_error());
        if cfg!(target_os = "linux") {
            madvise(memory, size, NO_HUGE_PAGES); // one huge page would stand for hundreds
        }
        std::slice::from_raw_parts_mut(memory, size)
    }
}

#[inline(never)] // so that the first call runs the same code as the second
fn count_faults(pages: usize) -> hwtally::Result<Value> {
    let page_size = getpagesize() as usize;
    let memory = fresh_memory(pages * page_size);
    let touch = || memory.chunks_mut(page_size).for_each(|page| page[0] = 1);
    let ((), counts) = hwtally::count(Event::PageFaults, touch)?;
    Ok(counts[Event::PageFaults].clone())
}

fn main() -> hwtally::Result<()> {
    count_faults(1)?; // takes the faults of our own code and stack
    println!("{}", count_faults(1000)?);
    Ok(())
}
