//! The CPU's performance counters on macOS and Linux, and simulated ones where there are none.
//!
//! ```
//! # fn work() -> u64 { (0..1000).sum() }
//! let (sum, counts) = hwtally::count("instructions,page-faults", || work())?;
//! let faults: Option<u64> = counts["page-faults"].count();
//! let _guard = hwtally::region("parse");
//! # assert!(sum == 499500 && faults.is_some());
//! # Ok::<(), hwtally::Error>(())
//! ```
//!
//! Every [`Value`] says how it was obtained. One that could not be measured has no count, but a
//! reason and a remedy.
//!
//! | For | Use |
//! |---|---|
//! | One closure | [`count`] |
//! | Many measurements, or a read that costs next to nothing | [`Counters`], [`Options`] |
//! | Marks that can stay in production code | [`region`], [`regions`] |
//! | Ratios and formulas | [`Metrics`] |
//! | The CPU and its events | [`Cpu`], [`Catalog`], [`Event`] |
//! | Benchmarks | The module `criterion`, with the feature of that name |
//! | Apple's private frameworks | [`apple`] |
//!
//! The crate holds hwtally's C library, and builds it with the system's C compiler.

#[macro_use]
mod mirror;

pub mod apple;
mod catalog;
mod counters;
mod cpu;
#[cfg(feature = "criterion")]
pub mod criterion;
mod error;
mod event;
#[cfg(test)]
mod header_tests;
mod metrics;
mod options;
pub mod regions;
mod restore;
mod strings;
mod sys;
mod value;

pub use catalog::{Catalog, CatalogEvent, Database, Origin};
pub use counters::{Counters, EventInfo, Process, Snapshot, Thread, count};
pub use cpu::{CoreType, Cpu};
pub use error::{Error, ErrorKind, Result};
pub use event::{Event, EventList};
pub use metrics::{Metric, Metrics};
pub use options::{Backend, Options, ReadMethod};
pub use regions::{Region, RegionGuard, region};
pub use restore::restore;
pub use value::{Counts, Modes, Status, Value};

/// The version of this crate, and of the C library in it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
