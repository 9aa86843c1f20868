//! Runs on the model of an M1, whose counts move only as this scripts them.

use std::ffi::{CStr, c_char};
use std::{env, panic, ptr};

use hwtally::apple::{self, Kperf, Kperfdata};
use hwtally::*;

unsafe extern "C" {
    fn xnu_do(event: *const c_char, count: u64);
    safe fn xnu_migrate(level: u32);
    safe fn xnu_set_root(is_root: bool);
    fn xnu_violations(text: *mut c_char, size: usize) -> u32;
}

fn work(event: &CStr, count: u64) {
    unsafe { xnu_do(event.as_ptr(), count) }
}

fn is_counting() -> bool {
    unsafe { (Kperf::open().unwrap().kpc_get_counting)() & apple::KPC_CONFIGURABLE != 0 }
}

fn handles() -> Result<()> {
    let metrics = Metrics::open("ipc")?;
    let mut counters = Counters::open(["cycles", "instructions", "INST_BRANCH"])?;
    counters.start()?;
    assert!(counters.backend() == Backend::Kpc && is_counting());
    let cpus_before = counters.read_cpus()?;
    let ((), counts) = counters.count(|| {
        work(c"cycles", 2000);
        work(c"instructions", 5000);
        work(c"INST_BRANCH", 700);
    })?;
    assert!(counts.iter().map(Value::exact).eq([2000, 5000, 700].map(Some)), "{counts}");
    assert_eq!(metrics.compute(&counters, &counts)?[0].value, Some(2.5));
    let cpus = std::iter::zip(cpus_before, counters.read_cpus()?);
    let branches = cpus.map(|(a, b)| counters.delta(&a, &b).unwrap()[2].count().unwrap());
    assert_eq!(branches.sum::<u64>(), 700);
    assert_eq!(unsafe { (counters.kperf()?.kpc_get_counter_count)(apple::KPC_FIXED) }, 2);
    drop(counters);
    assert!(!is_counting());

    let panics = || count("INST_BRANCH", || panic::resume_unwind(Box::new(())));
    assert!(panic::catch_unwind(panics).is_err() && !is_counting());
    Ok(())
}

fn without_root() -> Result<()> {
    xnu_set_root(false);
    let mut counters = Options::new().allow_missing(true).open("instructions,branch-misses")?;
    counters.start()?;
    let (mut before, mut after) = (Snapshot::new(), Snapshot::new());
    counters.read(&mut before);
    work(c"instructions", 300);
    xnu_migrate(1);
    work(c"instructions", 40);
    counters.read(&mut after);
    let counts = counters.delta(&before, &after)?;
    assert_eq!((counts[0].exact(), counts[0].efficiency_count()), (Some(340), Some(40)));
    assert!(counts[1].count().is_none() && counts[1].remedy().unwrap().contains("sudo"));
    let parts = [("Performance".to_owned(), 300), ("Efficiency".to_owned(), 40)];
    assert_eq!(counters.delta_by_core(&before, &after, 0)?, parts);
    assert_eq!(counters.kperf().unwrap_err().kind(), ErrorKind::Unsupported);
    xnu_set_root(true);
    Ok(())
}

fn the_chip() -> Result<()> {
    let cpu = Cpu::identify()?;
    assert_eq!((&*cpu.name, cpu.cpu_count, cpu.core_types.len()), ("Apple M1", 8, 2));
    let catalog = Catalog::open()?;
    assert_eq!(catalog.find("inst_branch")?.number, Some(0x8d));
    assert_eq!(catalog.database().configurable_counters, 0x3fc);

    let (kperfdata, mut db, mut count) = (Kperfdata::open()?, ptr::null_mut(), 0);
    assert_eq!(kperfdata.event_layout()?, 2);
    unsafe {
        apple::kpep_result((kperfdata.kpep_db_create)(ptr::null(), &mut db))?;
        apple::kpep_result((kperfdata.kpep_db_events_count)(db, &mut count))?;
        let unknown = (kperfdata.kpep_db_event)(db, c"NONE".as_ptr(), &mut ptr::null_mut());
        assert!(apple::kpep_result(unknown).is_err());
        (kperfdata.kpep_db_free)(db);
    }
    assert_eq!(catalog.events().count(), count);
    assert!(Kperf::open()?.symbol(c"kpc_get_counting").is_some());
    Ok(())
}

fn marks() -> Result<()> {
    regions::enable("INST_BRANCH")?;
    for _ in 0..3 {
        let _outer = region("outer");
        work(c"INST_BRANCH", 10);
        let _inner = region("inner");
        work(c"INST_BRANCH", 200);
    }
    let report = regions::report()?;
    let outer = report.find("outer").unwrap();
    assert_eq!(outer.total("INST_BRANCH")?.exact(), Some(630));
    assert_eq!(outer.self_count("INST_BRANCH")?, Some(30));
    Ok(())
}

fn main() -> Result<()> {
    match env::args().nth(1).as_deref() {
        Some("panic") => count("INST_BRANCH", || panic!("in the work"))?.0,
        Some("region") => {
            let _guard = region("work");
            assert!(!is_counting(), "the environment has switched regions on");
        }
        Some("abort") => count("INST_BRANCH", || std::process::abort())?.0,
        _ => [handles, without_root, the_chip, marks].iter().try_for_each(|part| part())?,
    }
    assert_eq!(unsafe { xnu_violations(ptr::null_mut(), 0) }, 0);
    Ok(())
}
