//! read-loop READS read|read_into: what `read_loop.c` does, through the crate.

use std::hint::black_box;

fn main() -> hwtally::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let reads: u64 = arguments[1].parse().unwrap();
    let mut counters = hwtally::Counters::open("instructions")?;
    counters.start()?;
    let mut kept = hwtally::Snapshot::new();
    if arguments[2] == "read" {
        for _ in 0..reads {
            let snapshot = counters.read();
            black_box(&snapshot);
        }
    } else {
        for _ in 0..reads {
            counters.read_into(&mut kept);
            black_box(&kept);
        }
    }
    Ok(())
}
