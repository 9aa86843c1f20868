//! The constants and structs of `hwtally/apple.h`.

use std::ffi::{c_char, c_int, c_void};

c_constants! {
    /// The class of fixed counters.
    pub const KPC_FIXED: u32 = 1;
    /// The class of configurable counters.
    pub const KPC_CONFIGURABLE: u32 = 2;
    /// The class of the power manager's counters.
    pub const KPC_POWER: u32 = 4;
    /// The class of raw registers. Never write it: macOS 26.4 can panic.
    pub const KPC_RAWPMU: u32 = 8;
    /// A buffer of this many counters fits every chip.
    pub const KPC_MAX_COUNTERS: usize = 32;
    /// An action records the thread's ids and state.
    pub const SAMPLER_THREAD_INFO: u32 = 1 << 0;
    /// An action records a snapshot of the thread.
    pub const SAMPLER_THREAD_SNAPSHOT: u32 = 1 << 1;
    /// An action records the kernel's stack.
    pub const SAMPLER_KERNEL_STACK: u32 = 1 << 2;
    /// An action records the user stack.
    pub const SAMPLER_USER_STACK: u32 = 1 << 3;
    /// An action records the thread's counters.
    pub const SAMPLER_THREAD_COUNTERS: u32 = 1 << 4;
    /// An action records the CPU's counters.
    pub const SAMPLER_CPU_COUNTERS: u32 = 1 << 5;
    /// An action records the counters' config.
    pub const SAMPLER_COUNTER_CONFIG: u32 = 1 << 6;
    /// An action records the task's use of memory.
    pub const SAMPLER_MEMORY_INFO: u32 = 1 << 7;
    /// An action records how the thread is scheduled.
    pub const SAMPLER_THREAD_SCHEDULING: u32 = 1 << 8;
    /// An action records the thread's dispatch queue.
    pub const SAMPLER_THREAD_DISPATCH: u32 = 1 << 9;
    /// An action records a snapshot of the task.
    pub const SAMPLER_TASK_SNAPSHOT: u32 = 1 << 10;
    /// An action records the system's use of memory.
    pub const SAMPLER_SYSTEM_MEMORY: u32 = 1 << 11;
    /// An action records the thread's instructions and cycles.
    pub const SAMPLER_THREAD_INSTRUCTIONS_CYCLES: u32 = 1 << 12;
    /// An action records the task's name.
    pub const SAMPLER_TASK_INFO: u32 = 1 << 13;
}

/// kperfdata's database, which must outlive its configs.
#[repr(C)]
pub struct KpepDb([u8; 0]);

/// An event, which belongs to its database. See [`super::Kperfdata::event_layout`].
#[repr(C)]
pub struct KpepEvent([u8; 0]);

/// Some events, placed on counters.
#[repr(C)]
pub struct KpepConfig([u8; 0]);

c_struct! {"hwtally_kperf",
/// The functions of `kperf.framework`. A `c_int` result is 0, or -1 with `errno` set. Nearly every
/// call needs root. An optional function is `None` if this version of macOS lacks it.
#[non_exhaustive]
pub struct KperfTable {
    /// The classes that are counting, or 0 on failure.
    kpc_get_counting: unsafe extern "C" fn() -> u32,
    /// Starts these classes, and stops the others. Write the config first.
    kpc_set_counting: unsafe extern "C" fn(classes: u32) -> c_int,
    /// The classes that are kept for each thread, or `u32::MAX` on failure.
    kpc_get_thread_counting: unsafe extern "C" fn() -> u32,
    /// Keeps these classes for each thread.
    kpc_set_thread_counting: unsafe extern "C" fn(classes: u32) -> c_int,
    /// The number of config words. It grows once the counters are forced.
    kpc_get_config_count: unsafe extern "C" fn(classes: u32) -> u32,
    /// The number of counters. It grows once they are forced.
    kpc_get_counter_count: unsafe extern "C" fn(classes: u32) -> u32,
    /// Reads the config words.
    kpc_get_config: unsafe extern "C" fn(classes: u32, words: *mut u64) -> c_int,
    /// Writes the config words.
    kpc_set_config: unsafe extern "C" fn(classes: u32, words: *mut u64) -> c_int,
    /// Reads the counters of this CPU, or of all.
    kpc_get_cpu_counters: unsafe extern "C" fn(
        all_cpus: bool, classes: u32, current_cpu: *mut c_int, counts: *mut u64,
    ) -> c_int,
    /// Reads the calling thread's counters.
    kpc_get_thread_counters: unsafe extern "C" fn(zero: u32, count: u32, counts: *mut u64) -> c_int,
    /// Whether the power manager's counters have been taken.
    kpc_force_all_ctrs_get: unsafe extern "C" fn(forced: *mut c_int) -> c_int,
    /// Takes the power manager's counters, or gives them back.
    kpc_force_all_ctrs_set: unsafe extern "C" fn(forced: c_int) -> c_int,
    /// Writes the CPU's id, and returns its length as `snprintf` does.
    kpc_cpu_string: Option<unsafe extern "C" fn(text: *mut c_char, size: usize) -> c_int>,
    /// The kind of PMU.
    kpc_pmu_version: Option<unsafe extern "C" fn() -> u32>,
    /// Reads each counter's sampling period.
    kpc_get_period: Option<unsafe extern "C" fn(classes: u32, periods: *mut u64) -> c_int>,
    /// Sets each counter's sampling period.
    kpc_set_period: Option<unsafe extern "C" fn(classes: u32, periods: *mut u64) -> c_int>,
    /// Reads the action that each counter's overflow fires.
    kpc_get_actionid: Option<unsafe extern "C" fn(classes: u32, actions: *mut u32) -> c_int>,
    /// Sets the action that each counter's overflow fires.
    kpc_set_actionid: Option<unsafe extern "C" fn(classes: u32, actions: *mut u32) -> c_int>,
    /// Reads the number of actions.
    kperf_action_count_get: Option<unsafe extern "C" fn(count: *mut u32) -> c_int>,
    /// Sets the number of actions: at most 32, and never fewer. Ids start at 1.
    kperf_action_count_set: Option<unsafe extern "C" fn(count: u32) -> c_int>,
    /// Reads what an action records.
    kperf_action_samplers_get: Option<unsafe extern "C" fn(
        action: u32, samplers: *mut u32,
    ) -> c_int>,
    /// Sets what an action records, as `SAMPLER_` bits.
    kperf_action_samplers_set: Option<unsafe extern "C" fn(action: u32, samplers: u32) -> c_int>,
    /// Limits an action to one task; -1 clears that.
    kperf_action_filter_set_by_task: Option<unsafe extern "C" fn(action: u32, port: i32) -> c_int>,
    /// Limits an action to one process.
    kperf_action_filter_set_by_pid: Option<unsafe extern "C" fn(action: u32, pid: i32) -> c_int>,
    /// Reads the number of timers.
    kperf_timer_count_get: Option<unsafe extern "C" fn(count: *mut u32) -> c_int>,
    /// Sets the number of timers: at most 8. Ids start at 0.
    kperf_timer_count_set: Option<unsafe extern "C" fn(count: u32) -> c_int>,
    /// Reads a timer's period.
    kperf_timer_period_get: Option<unsafe extern "C" fn(timer: u32, ticks: *mut u64) -> c_int>,
    /// Sets a timer's period.
    kperf_timer_period_set: Option<unsafe extern "C" fn(timer: u32, ticks: u64) -> c_int>,
    /// Reads the action that a timer fires.
    kperf_timer_action_get: Option<unsafe extern "C" fn(timer: u32, action: *mut u32) -> c_int>,
    /// Sets the action that a timer fires.
    kperf_timer_action_set: Option<unsafe extern "C" fn(timer: u32, action: u32) -> c_int>,
    /// Reads which timer profiles every thread.
    kperf_timer_pet_get: Option<unsafe extern "C" fn(timer: *mut u32) -> c_int>,
    /// Sets which timer profiles every thread.
    kperf_timer_pet_set: Option<unsafe extern "C" fn(timer: u32) -> c_int>,
    /// Whether sampling is on.
    kperf_sample_get: Option<unsafe extern "C" fn(on: *mut u32) -> c_int>,
    /// Switches sampling on or off.
    kperf_sample_set: Option<unsafe extern "C" fn(on: u32) -> c_int>,
    /// Stops sampling, and clears the timers and actions.
    kperf_reset: Option<unsafe extern "C" fn() -> c_int>,
    /// Converts nanoseconds to ticks.
    kperf_ns_to_ticks: Option<unsafe extern "C" fn(ns: u64) -> u64>,
    /// Converts ticks to nanoseconds.
    kperf_ticks_to_ns: Option<unsafe extern "C" fn(ticks: u64) -> u64>,
    /// The ticks in a second.
    kperf_tick_frequency: Option<unsafe extern "C" fn() -> u64>,
}}

c_struct! {"hwtally_kperfdata",
/// The functions of `kperfdata.framework`, which need no root. A `c_int` result is a code for
/// [`kpep_result`](super::kpep_result), and sizes are in bytes.
#[non_exhaustive]
pub struct KperfdataTable {
    /// Opens the database of this name, or for null this CPU's.
    kpep_db_create: unsafe extern "C" fn(name: *const c_char, db: *mut *mut KpepDb) -> c_int,
    /// Frees a database, and its events.
    kpep_db_free: unsafe extern "C" fn(db: *mut KpepDb),
    /// Gives the chip's marketing name.
    kpep_db_name: unsafe extern "C" fn(
        db: *mut KpepDb, marketing_name: *mut *const c_char,
    ) -> c_int,
    /// Gives the number of aliases.
    kpep_db_aliases_count: unsafe extern "C" fn(db: *mut KpepDb, count: *mut usize) -> c_int,
    /// Lists the aliases.
    kpep_db_aliases: unsafe extern "C" fn(
        db: *mut KpepDb, aliases: *mut *const c_char, size: usize,
    ) -> c_int,
    /// Gives the number of counters in these classes.
    kpep_db_counters_count: unsafe extern "C" fn(
        db: *mut KpepDb, classes: u8, count: *mut usize,
    ) -> c_int,
    /// Gives the number of events.
    kpep_db_events_count: unsafe extern "C" fn(db: *mut KpepDb, count: *mut usize) -> c_int,
    /// Lists the events.
    kpep_db_events: unsafe extern "C" fn(
        db: *mut KpepDb, events: *mut *mut KpepEvent, size: usize,
    ) -> c_int,
    /// Looks an event up by name or alias.
    kpep_db_event: unsafe extern "C" fn(
        db: *mut KpepDb, name: *const c_char, event: *mut *mut KpepEvent,
    ) -> c_int,
    /// Gives an event's name.
    kpep_event_name: unsafe extern "C" fn(event: *mut KpepEvent, name: *mut *const c_char) -> c_int,
    /// Gives an event's alias.
    kpep_event_alias: unsafe extern "C" fn(
        event: *mut KpepEvent, alias: *mut *const c_char,
    ) -> c_int,
    /// Gives an event's description.
    kpep_event_description: unsafe extern "C" fn(
        event: *mut KpepEvent, description: *mut *const c_char,
    ) -> c_int,
    /// Makes an empty config.
    kpep_config_create: unsafe extern "C" fn(
        db: *mut KpepDb, config: *mut *mut KpepConfig,
    ) -> c_int,
    /// Frees a config.
    kpep_config_free: unsafe extern "C" fn(config: *mut KpepConfig),
    /// Lets a config use the power manager's counters.
    kpep_config_force_counters: unsafe extern "C" fn(config: *mut KpepConfig) -> c_int,
    /// Adds an event; flag 1 means user mode only. Add those with the fewest counters first.
    kpep_config_add_event: unsafe extern "C" fn(
        config: *mut KpepConfig, event: *mut *mut KpepEvent, flags: u32, conflicts: *mut u32,
    ) -> c_int,
    /// Removes the event at an index.
    kpep_config_remove_event: unsafe extern "C" fn(config: *mut KpepConfig, index: usize) -> c_int,
    /// Gives the number of events in a config.
    kpep_config_events_count: unsafe extern "C" fn(
        config: *mut KpepConfig, count: *mut usize,
    ) -> c_int,
    /// Lists a config's events.
    kpep_config_events: unsafe extern "C" fn(
        config: *mut KpepConfig, events: *mut *mut KpepEvent, size: usize,
    ) -> c_int,
    /// Gives the classes that a config needs.
    kpep_config_kpc_classes: unsafe extern "C" fn(
        config: *mut KpepConfig, classes: *mut u32,
    ) -> c_int,
    /// Gives the number of config words.
    kpep_config_kpc_count: unsafe extern "C" fn(
        config: *mut KpepConfig, word_count: *mut usize,
    ) -> c_int,
    /// Gives the config words.
    kpep_config_kpc: unsafe extern "C" fn(
        config: *mut KpepConfig, words: *mut u64, size: usize,
    ) -> c_int,
    /// Gives each event's counter.
    kpep_config_kpc_map: unsafe extern "C" fn(
        config: *mut KpepConfig, slots: *mut usize, size: usize,
    ) -> c_int,
    /// The text for a result.
    kpep_strerror: Option<unsafe extern "C" fn(code: c_int) -> *const c_char>,
    /// `kpep_db_create`, with flags.
    kpep_db_createx: Option<unsafe extern "C" fn(
        name: *const c_char, flags: u32, db: *mut *mut KpepDb,
    ) -> c_int>,
    /// Gives the chip's architecture.
    kpep_db_architecture: Option<unsafe extern "C" fn(
        db: *mut KpepDb, architecture: *mut u32,
    ) -> c_int>,
    /// Whether the database is one of Apple's internal ones.
    kpep_db_is_internal: Option<unsafe extern "C" fn(
        db: *mut KpepDb, is_internal: *mut bool,
    ) -> c_int>,
    /// Writes a database as a plist, in memory from `malloc`.
    kpep_db_serialize: Option<unsafe extern "C" fn(
        db: *mut KpepDb, malloced_plist: *mut *mut c_void, size: *mut usize,
    ) -> c_int>,
    /// Reads a database from a plist.
    kpep_db_deserialize: Option<unsafe extern "C" fn(
        plist: *const c_void, size: usize, db: *mut *mut KpepDb,
    ) -> c_int>,
    /// Gives an event's known faults.
    kpep_event_errata: Option<unsafe extern "C" fn(
        event: *mut KpepEvent, errata: *mut *const c_char,
    ) -> c_int>,
    /// Adds an event with a sampling period.
    kpep_config_add_event_trigger: Option<unsafe extern "C" fn(
        config: *mut KpepConfig,
        event: *mut *mut KpepEvent,
        flags: u32,
        period: u64,
        conflicts: *mut u32,
    ) -> c_int>,
    /// Gives each counter's period.
    kpep_config_kpc_periods: Option<unsafe extern "C" fn(
        config: *mut KpepConfig, periods: *mut u64, size: usize,
    ) -> c_int>,
    /// Writes a config to the kernel.
    kpep_config_apply: Option<unsafe extern "C" fn(config: *mut KpepConfig) -> c_int>,
}}

c_struct! {"hwtally_kpep_event_v1",
/// The layout of a [`KpepEvent`] in macOS 11 and 12.
pub struct KpepEventV1 {
    /// Its name.
    name: *const c_char,
    /// What it counts, or null.
    description: *const c_char,
    /// Its known faults, or null.
    errata: *const c_char,
    /// Another name, or null.
    alias: *const c_char,
    /// For a fixed event, its configurable equivalent; or null.
    fallback: *const c_char,
    /// Bit n is set if it may use counter n.
    counters: u32,
    /// The selector.
    number: u8,
    /// Intel's unit mask.
    umask: u8,
    /// Not used.
    reserved: u8,
    /// 1 if it has a counter of its own.
    is_fixed: u8,
}}

c_struct! {"hwtally_kpep_event_v2",
/// The layout of a [`KpepEvent`] by macOS 15.
pub struct KpepEventV2 {
    /// Its name.
    name: *const c_char,
    /// What it counts, or null.
    description: *const c_char,
    /// Its known faults, or null.
    errata: *const c_char,
    /// Another name, or null.
    alias: *const c_char,
    /// For a fixed event, its configurable equivalent; or null.
    fallback: *const c_char,
    /// Bit n is set if it may use counter n.
    counters: u32,
    /// The selector.
    number: u16,
    /// Intel's unit mask.
    umask: u8,
    /// Not used.
    reserved: u8,
    /// Bit 0 is set if it has a counter of its own.
    flags: u8,
    /// Not used.
    unused: [u8; 7],
}}
