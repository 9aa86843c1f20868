//! The C API. `include/hwtally` has each function's contract.

use std::ffi::{c_char, c_int, c_void};

use crate::apple::{KpepDb, KperfTable, KperfdataTable};

pub type Text = *const c_char;

/// Declares types that are only pointed to.
macro_rules! opaque {
    ($($name:ident),*) => {$(
        #[repr(C)]
        pub struct $name([u8; 0]);
    )*};
}
opaque!(Counters, Catalog, Metrics, Region, Report, File);

c_constants! {
    pub const MAX_EVENTS: usize = 64;
    pub const MAX_CORE_TYPES: usize = 8;
    pub const MAX_REGION_NAME: usize = 1024;
    pub const SCOPE_THREAD: u32 = 0;
    pub const SCOPE_PROCESS: u32 = 1;
    pub const ALLOW_MISSING: u32 = 1;
    pub const ALLOW_MULTIPLEX: u32 = 2;
    pub const MODE_USER: u32 = 1;
    pub const MODE_KERNEL: u32 = 2;
}

c_struct! {"hwtally_error", pub struct Error {
    code: i32,
    system_error: i32,
    cause: [c_char; 504],
    remedy: [c_char; 256],
}}

c_struct! {"hwtally_options", pub struct Options {
    size: usize,
    backend: u32,
    scope: u32,
    flags: u32,
    read_method: u32,
    kperf_path: Text,
    kperfdata_path: Text,
    database_path: Text,
}}

c_struct! {"hwtally_snapshot", pub struct Snapshot {
    opaque: [u64; 448],
}}

c_struct! {"hwtally_value", pub struct Value {
    count: u64,
    efficiency_count: u64,
    coverage: f64,
    status: u32,
    modes: u16,
    has_core_split: u16,
    reason: Text,
    remedy: Text,
}}

c_struct! {"hwtally_event_info", pub struct EventInfo {
    size: usize,
    name: Text,
    native: Text,
    unit: Text,
    reason: Text,
    remedy: Text,
    error: i32,
    counter: i32,
    backend: u32,
    modes: u32,
    read_method: u32,
    reserved: u32,
}}

c_struct! {"hwtally_event", pub struct Event {
    name: Text,
    alias: Text,
    description: Text,
    fallback: Text,
    errata: Text,
    number: u64,
    umask: u32,
    other: u32,
    counters: u32,
    origin: u32,
    is_fixed: u32,
    has_number: u32,
}}

c_struct! {"hwtally_database", pub struct Database {
    name: Text,
    marketing_name: Text,
    architecture: Text,
    path: Text,
    fixed_counters: u32,
    configurable_counters: u32,
    power_counters: u32,
    fixed_count: u32,
    configurable_count: u32,
    power_count: u32,
}}

c_struct! {"hwtally_core_type", pub struct CoreType {
    name: [c_char; 56],
    cpu_count: u32,
    is_efficiency: u32,
}}

c_struct! {"hwtally_cpu", pub struct Cpu {
    size: usize,
    name: [c_char; 96],
    id: [c_char; 64],
    architecture: [c_char; 16],
    os: [c_char; 96],
    cpu_count: u32,
    is_virtual: u32,
    is_translated: u32,
    core_type_count: u32,
    core_types: [CoreType; MAX_CORE_TYPES],
}}

c_struct! {"hwtally_core_part", pub struct CorePart {
    name: Text,
    count: u64,
}}

c_struct! {"hwtally_core_split", pub struct CoreSplit {
    size: usize,
    part_count: usize,
    parts: [CorePart; MAX_CORE_TYPES],
}}

c_struct! {"hwtally_metric", pub struct Metric {
    size: usize,
    name: Text,
    formula: Text,
    unit: Text,
    description: Text,
    caveat: Text,
    reason: Text,
    remedy: Text,
    value: f64,
    status: u32,
    reserved: u32,
}}

c_struct! {"hwtally_region_info", pub struct RegionInfo {
    size: usize,
    name: Text,
    calls: u64,
    items: u64,
    threads: u64,
    depth: u32,
    is_too_short: u32,
}}

/// Gives the structs that C fills a `new`, which is all zeros but for a member that holds the size.
macro_rules! blank {
    ($($name:ident $(.$size:ident)?),*) => {$(
        impl $name {
            #[allow(clippy::needless_update)]
            pub fn new() -> Self {
                // SAFETY: they hold only numbers and raw pointers.
                let zeros = unsafe { std::mem::zeroed() };
                Self { $($size: size_of::<Self>(),)? ..zeros }
            }
        }
    )*};
}
blank!(Error, Value, Options.size, EventInfo.size, Cpu.size);
blank!(CoreSplit.size, Metric.size, RegionInfo.size);

#[rustfmt::skip]
unsafe extern "C" {
    pub safe fn hwtally_status_name(status: u32) -> Text;
    pub safe fn hwtally_backend_name(backend: u32) -> Text;
    pub safe fn hwtally_error_name(code: c_int) -> Text;
    pub safe fn hwtally_restore();

    pub fn hwtally_open(counters: *mut *mut Counters, events: Text, options: *const Options,
                        err: *mut Error) -> c_int;
    pub fn hwtally_start(counters: *mut Counters, err: *mut Error) -> c_int;
    pub fn hwtally_read(counters: *mut Counters, snapshot: *mut Snapshot) -> c_int;
    pub fn hwtally_delta(counters: *mut Counters, before: *const Snapshot, after: *const Snapshot,
                         values: *mut Value, capacity: usize, err: *mut Error) -> c_int;
    pub fn hwtally_delta_by_core(counters: *mut Counters, before: *const Snapshot,
                                 after: *const Snapshot, index: usize, split: *mut CoreSplit,
                                 err: *mut Error) -> c_int;
    pub fn hwtally_totals(counters: *mut Counters, snapshot: *const Snapshot, values: *mut Value,
                          capacity: usize, err: *mut Error) -> c_int;
    pub fn hwtally_stop(counters: *mut Counters, err: *mut Error) -> c_int;
    pub fn hwtally_close(counters: *mut Counters);
    pub fn hwtally_describe(counters: *const Counters, index: usize, info: *mut EventInfo,
                            err: *mut Error) -> c_int;
    pub fn hwtally_event_count(counters: *const Counters) -> usize;
    pub fn hwtally_backend(counters: *const Counters) -> u32;
    pub fn hwtally_is_running(counters: *const Counters) -> c_int;

    pub fn hwtally_catalog_open(catalog: *mut *mut Catalog, options: *const Options,
                                err: *mut Error) -> c_int;
    pub fn hwtally_catalog_close(catalog: *mut Catalog);
    pub fn hwtally_catalog_database(catalog: *const Catalog) -> *const Database;
    pub fn hwtally_catalog_count(catalog: *const Catalog) -> usize;
    pub fn hwtally_catalog_event(catalog: *const Catalog, index: usize) -> *const Event;
    pub fn hwtally_catalog_find(catalog: *const Catalog, name: Text, event: *mut *const Event,
                                err: *mut Error) -> c_int;
    pub fn hwtally_cpu_identify(cpu: *mut Cpu, err: *mut Error) -> c_int;

    pub fn hwtally_metrics_open(metrics: *mut *mut Metrics, list: Text, options: *const Options,
                                err: *mut Error) -> c_int;
    pub fn hwtally_metrics_close(metrics: *mut Metrics);
    pub fn hwtally_metrics_count(metrics: *const Metrics) -> usize;
    pub fn hwtally_metrics_events(metrics: *const Metrics) -> Text;
    pub fn hwtally_metrics_compute(metrics: *const Metrics, index: usize, counters: *const Counters,
                                   values: *const Value, metric: *mut Metric,
                                   err: *mut Error) -> c_int;

    pub fn hwtally_block_begin(name: Text) -> Text;
    pub fn hwtally_end_items(name: Text, items: u64);
    pub fn hwtally_region_get(name: Text) -> *const Region;
    pub fn hwtally_region_begin(region: *const Region);
    pub fn hwtally_region_end_items(region: *const Region, items: u64);
    pub fn hwtally_regions_enable(events: Text, options: *const Options, err: *mut Error) -> c_int;
    pub safe fn hwtally_regions_are_enabled() -> c_int;
    pub fn hwtally_regions_print(out: *mut File, err: *mut Error) -> c_int;
    pub fn hwtally_regions_save(path: Text, err: *mut Error) -> c_int;
    pub fn hwtally_report_open(report: *mut *mut Report, err: *mut Error) -> c_int;
    pub fn hwtally_report_close(report: *mut Report);
    pub fn hwtally_report_count(report: *const Report) -> usize;
    pub fn hwtally_report_region(report: *const Report, index: usize, info: *mut RegionInfo,
                                 err: *mut Error) -> c_int;
    pub fn hwtally_report_value(report: *const Report, index: usize, event: Text,
                                total: *mut Value, own: *mut u64, err: *mut Error) -> c_int;
    pub fn hwtally_report_warning(report: *const Report, index: usize) -> Text;

    pub fn hwtally_kperf_open(kperf: *mut *mut KperfTable, path: Text, err: *mut Error) -> c_int;
    pub fn hwtally_kperf_close(kperf: *mut KperfTable);
    pub fn hwtally_kperf_symbol(kperf: *const KperfTable, name: Text) -> *mut c_void;
    pub fn hwtally_kperfdata_open(kperfdata: *mut *mut KperfdataTable, path: Text,
                                  err: *mut Error) -> c_int;
    pub fn hwtally_kperfdata_close(kperfdata: *mut KperfdataTable);
    pub fn hwtally_kpep_error(code: c_int, err: *mut Error) -> c_int;
    pub fn hwtally_kpep_event_layout(kperfdata: *const KperfdataTable, db: *mut KpepDb,
                                     version: *mut u32, err: *mut Error) -> c_int;
    pub fn hwtally_counters_kperf(counters: *mut Counters, kperf: *mut *const KperfTable,
                                  err: *mut Error) -> c_int;
    pub fn hwtally_counters_kperfdata(counters: *mut Counters,
                                      kperfdata: *mut *const KperfdataTable,
                                      err: *mut Error) -> c_int;
    pub fn hwtally_read_cpus(counters: *mut Counters, snapshots: *mut Snapshot, capacity: usize,
                             cpu_count: *mut usize, err: *mut Error) -> c_int;

    pub fn open_memstream(text: *mut *mut c_char, size: *mut usize) -> *mut File;
    pub fn fclose(file: *mut File) -> c_int;
    pub fn free(memory: *mut c_void);
}

#[cfg(feature = "criterion")]
pub use bench::*;

#[cfg(feature = "criterion")]
mod bench {
    use super::*;

    opaque!(Bench);

    c_struct! {"hwtally_benchmark", pub struct Benchmark {
        size: usize,
        name: Text,
        function: Option<extern "C" fn(*mut Bench)>,
        parameters: Text,
        baseline: Text,
        set_up: *const c_void,
        tear_down: *const c_void,
    }}
    blank!(Benchmark.size);

    unsafe extern "C" {
        pub fn hwtally_bench_register(benchmark: *const Benchmark);
        pub fn hwtally_bench_main(argc: c_int, argv: *mut *mut c_char) -> c_int;
        pub fn hwtally_bench_clear();
        pub fn hwtally_bench_items(bench: *mut Bench, items: u64);
        pub fn hwtally_bench_bytes(bench: *mut Bench, bytes: u64);
        pub fn hwtally_bench_start(bench: *mut Bench) -> u64;
        pub fn hwtally_bench_pause(bench: *mut Bench);
        pub fn hwtally_bench_resume(bench: *mut Bench);
        pub fn hwtally_bench_stop(bench: *mut Bench) -> c_int;
    }
}
