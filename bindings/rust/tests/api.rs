//! The safe API, on this machine's own kernel.

use std::{panic, thread};

use hwtally::*;

/// An event that exists, and that no machine of this system can count for a thread.
const MISSING: &str = if cfg!(target_os = "linux") { "energy" } else { "bus-cycles" };

fn spin() -> u64 {
    (0..200_000).fold(0, |sum, i| std::hint::black_box(sum ^ i))
}

fn running(events: impl EventList) -> Counters {
    let mut counters = Counters::open(events).unwrap();
    counters.start().unwrap();
    counters
}

fn read(counters: &Counters) -> Snapshot {
    let mut snapshot = Snapshot::new();
    counters.read(&mut snapshot);
    snapshot
}

#[test]
fn a_missing_event_has_no_count() {
    let (result, counts) = count(["task-clock", MISSING], || (spin(), 7).1).unwrap();
    assert_eq!(result, 7);
    assert!(counts["TASK-CLOCK"].exact().unwrap() > 0);
    let missing = &counts[1];
    assert_eq!(missing.status(), Status::Unavailable);
    assert_eq!((missing.count(), missing.exact(), missing.efficiency_count()), (None, None, None));
    let (reason, remedy) = (missing.reason().unwrap(), missing.remedy().unwrap());
    assert_eq!(missing.to_string(), format!("{MISSING} is unavailable: {reason}; {remedy}"));
    assert!(counts.get(Event::Cycles).is_none());
    assert!(panic::catch_unwind(|| counts["cycles"].count()).is_err());
    assert!(Counters::open(["task-clock", MISSING]).is_err());
}

#[test]
fn every_portable_event_opens() {
    let counters = Options::new().allow_missing(true).allow_multiplex(true).open(Event::ALL);
    let events = counters.unwrap().events();
    assert!(events.iter().map(|e| &e.name).eq(Event::ALL.iter().map(|e| e.name())));
    assert!(events.iter().all(|e| e.error.is_some() == e.backend.is_none()));
}

#[test]
fn errors_have_a_cause_and_a_remedy() {
    let error = count("page-fault", || unreachable!()).map(|((), _)| ()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownEvent);
    assert!(error.cause().contains("page-fault") && error.remedy().contains("page-faults"));
    let shown = format!("{}; {}", error.cause(), error.remedy());
    assert_eq!(Box::<dyn std::error::Error + Send + Sync>::from(error).to_string(), shown);
    assert_eq!(Counters::open("task-clock\0,x").unwrap_err().kind(), ErrorKind::Argument);
    let absent = Catalog::open_with(&Options::new().database_path("/no/such.plist"));
    assert_eq!(absent.unwrap_err().raw_os_error(), Some(2));
}

#[test]
fn remedies_use_the_crates_names() {
    let counters = running(Event::WallTime);
    let snapshot = read(&counters);
    let absent = if cfg!(target_os = "linux") { Backend::Kpc } else { Backend::PerfEvent };
    let metrics = Metrics::open("busy=task-clock/wall-time").unwrap();
    let metric = metrics.compute(&counters, &counters.totals(&snapshot).unwrap()).unwrap();
    let remedies = [
        (Options::new().backend(absent).open("cycles").unwrap_err(), "Backend::Auto"),
        (counters.kperf().unwrap_err(), "Backend::Kpc"),
        (counters.delta_by_core(&snapshot, &snapshot, 1).unwrap_err(), "the number of events"),
    ];
    for (error, name) in remedies {
        assert!(error.remedy().contains(name), "{error}");
    }
    assert!(metric[0].remedy.as_ref().unwrap().contains("Metrics::events"));
}

#[test]
fn wrong_snapshots_are_errors() {
    let (mut counters, other) = (running(Event::WallTime), running(Event::WallTime));
    let (before, after) = (read(&counters), read(&counters));
    let time = counters.delta(&before, &after).unwrap()[0].count();
    assert!(time.is_some() && time < counters.totals(&read(&counters)).unwrap()[0].count());
    for (a, b) in [(&after, &before), (&Snapshot::new(), &after), (&before, &read(&other))] {
        assert_eq!(counters.delta(a, b).unwrap_err().kind(), ErrorKind::WrongSnapshot);
    }
    assert_eq!(counters.delta_by_core(&before, &after, 1).unwrap_err().kind(), ErrorKind::Argument);
    counters.stop().unwrap();
    let error = counters.count(spin).unwrap_err();
    assert_eq!((error.kind(), counters.is_running()), (ErrorKind::NotRunning, false));
    assert_eq!(error.remedy(), "call Counters::start before Counters::read");
}

#[test]
fn a_process_handle_moves_between_threads() {
    let mut counters = Options::new().open_process(Event::TaskClock).unwrap();
    counters.start().unwrap();
    let counts = thread::spawn(move || counters.count(spin).unwrap().1).join().unwrap();
    assert!(counts[Event::TaskClock].count().unwrap() > 0);
}

#[test]
fn metrics_follow_their_inputs() {
    let metrics = Metrics::open(&format!("twice=2*wall-time,lost=1+{MISSING}")).unwrap();
    let mut counters = Options::new().allow_missing(true).open(metrics.events()).unwrap();
    counters.start().unwrap();
    let (_, counts) = counters.count(spin).unwrap();
    let [twice, lost] = &metrics.compute(&counters, &counts).unwrap()[..] else { panic!() };
    assert_eq!(twice.value, counts["wall-time"].count().map(|time| 2.0 * time as f64));
    assert_eq!((lost.value, lost.status), (None, Status::Unavailable));
    assert!(lost.reason.as_ref().unwrap().contains(counts[MISSING].reason().unwrap()));
    let error = metrics.compute(&running("task-clock"), &counts).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Argument);
}

#[test]
fn regions_nest_and_survive_a_panic() {
    drop(region("while off"));
    regions::enable(["wall-time", MISSING]).unwrap();
    assert!(regions::are_enabled());
    let conflict = regions::enable("task-clock").unwrap_err();
    assert_eq!(conflict.kind(), ErrorKind::Conflict);
    assert_eq!(conflict.remedy(), "call regions::enable_default, to accept those");
    regions::enable_default().unwrap();
    let inner = Region::new("inner");
    let worker = move || {
        let _outer = region("outer");
        let mut guard = inner.enter();
        guard.set_items(5);
        spin();
        panic!("expected");
    };
    for _ in 0..3 {
        assert!(thread::spawn(worker).join().is_err());
    }
    assert_eq!(regions::report().unwrap().warnings(), [""; 0]);
    drop(region(&"é".repeat(513)));
    region("a\0b").set_items(2);

    let report = regions::report().unwrap();
    let mut rows: Vec<_> = report.regions().map(|r| (r.name, r.depth, r.calls, r.items)).collect();
    rows.sort();
    let expected = [("a?b", 0, 1, 2), ("inner", 1, 3, 15), ("outer", 0, 3, 0)];
    assert_eq!(rows, expected.map(|(name, a, b, c)| (name.to_owned(), a, b, c)));
    assert!(matches!(&report.warnings()[..], [only] if only.contains("1,024")));

    let [outer, inner] = ["outer", "inner"].map(|name| report.find(name).unwrap());
    let [whole, part] = [&outer, &inner].map(|r| r.total("wall-time").unwrap().exact().unwrap());
    assert_eq!(outer.self_count(Event::WallTime).unwrap(), Some(whole - part));
    assert_eq!(outer.total(MISSING).unwrap().count(), None);
    assert_eq!(outer.self_count(MISSING).unwrap(), None);
    assert!(outer.total("cycles").is_err());
    assert!(regions::table().unwrap().contains("outer"));

    let path = format!("{}/regions.json", env!("CARGO_TARGET_TMPDIR"));
    regions::save(&path).unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().contains("\"inner\""));
    std::fs::remove_file(path).unwrap();
}
