//! read-loop READS: what `read_loop.c` does, through the crate.

fn main() -> hwtally::Result<()> {
    let reads: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut counters = hwtally::Counters::open("instructions")?;
    counters.start()?;
    let mut snapshot = hwtally::Snapshot::new();
    for _ in 0..reads {
        counters.read(&mut snapshot);
        std::hint::black_box(&snapshot);
    }
    Ok(())
}
