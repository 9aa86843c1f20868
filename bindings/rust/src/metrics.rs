use std::ffi::CString;
use std::ptr;

use crate::error::{check, in_rust_terms};
use crate::strings::{optional, owned, pointer_to, to_c};
use crate::{Counters, Counts, Error, ErrorKind, Options, Result, Status, Value, sys};

/// A ratio or a formula, worked out from counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metric {
    /// Such as `ipc`.
    pub name: String,
    /// `None` if it is unavailable.
    pub value: Option<f64>,
    /// The worst status of its inputs. A partial metric is not a lower bound.
    pub status: Status,
    /// How it is worked out.
    pub formula: String,
    /// `fraction` for a share of 1, or else empty.
    pub unit: String,
    /// What it means.
    pub description: Option<String>,
    /// A limitation of the formula itself.
    pub caveat: Option<String>,
    /// Why it is not exact.
    pub reason: Option<String>,
    /// What would make it exact.
    pub remedy: Option<String>,
}

/// A list of metrics, which may be shared between threads.
///
/// ```
/// let metrics = hwtally::Metrics::open("busy=task-clock/wall-time")?;
/// let mut counters = hwtally::Counters::open(metrics.events())?;
/// counters.start()?;
/// let (_, counts) = counters.count(|| vec![1u8; 1 << 20])?;
/// for metric in metrics.compute(&counters, &counts)? {
///     println!("{}: {:?}", metric.name, metric.value);
/// }
/// # Ok::<(), hwtally::Error>(())
/// ```
#[derive(Debug)]
pub struct Metrics(*mut sys::Metrics);

// SAFETY: a set of metrics never changes once it is open.
unsafe impl Send for Metrics {}
// SAFETY: the same.
unsafe impl Sync for Metrics {}

impl Metrics {
    /// Opens a list with commas between. Each item is a group such as `cache`, a metric such as
    /// `ipc`, or `NAME=FORMULA`.
    pub fn open(list: &str) -> Result<Self> {
        Self::open_with(list, &Options::new())
    }

    /// The same, with the paths of these options.
    pub fn open_with(list: &str, options: &Options) -> Result<Self> {
        let list = to_c(list, "the list of metrics")?;
        let mut raw = ptr::null_mut();
        options.with_raw(|options| {
            // SAFETY: every pointer is valid for the call.
            check(|err| unsafe {
                sys::hwtally_metrics_open(&mut raw, list.as_ptr(), &options, err)
            })
        })?;
        Ok(Self(raw))
    }

    /// The events that the metrics need, as a list to open.
    pub fn events(&self) -> String {
        // SAFETY: the metrics are open.
        unsafe { owned(sys::hwtally_metrics_events(self.0)) }
    }

    /// Works out every metric from counts that `counters` gave. The handle may have other events
    /// too. A missing input makes a metric unavailable, and is no error.
    pub fn compute<S>(&self, counters: &Counters<S>, counts: &Counts) -> Result<Vec<Metric>> {
        if !counts.iter().map(Value::name).eq(&counters.names) {
            let cause = "the counts are of other events than the handle's".to_owned();
            return Err(Error::new(ErrorKind::Argument, cause, "pass the handle that gave them"));
        }
        let to_c = |text: Option<&str>| CString::new(text?).ok();
        let texts: Vec<_> = counts.iter().map(|v| (to_c(v.reason()), to_c(v.remedy()))).collect();
        let values: Vec<_> = std::iter::zip(counts, &texts)
            .map(|(value, (reason, remedy))| sys::Value {
                reason: pointer_to(reason),
                remedy: pointer_to(remedy),
                ..value.to_raw()
            })
            .collect();
        // SAFETY: the metrics are open.
        let count = unsafe { sys::hwtally_metrics_count(self.0) };
        (0..count).map(|index| self.compute_one(index, counters, &values)).collect()
    }

    fn compute_one<S>(
        &self,
        index: usize,
        counters: &Counters<S>,
        values: &[sys::Value],
    ) -> Result<Metric> {
        let (mut raw, values) = (sys::Metric::new(), values.as_ptr());
        // SAFETY: there is a value for each event, and the strings are copied while all is open.
        unsafe {
            check(|err| {
                sys::hwtally_metrics_compute(self.0, index, counters.raw, values, &mut raw, err)
            })?;
            let status = Status::from_raw(raw.status);
            Ok(Metric {
                name: owned(raw.name),
                value: (status != Status::Unavailable).then_some(raw.value),
                status,
                formula: owned(raw.formula),
                unit: owned(raw.unit),
                description: optional(raw.description),
                caveat: optional(raw.caveat),
                reason: optional(raw.reason),
                remedy: optional(raw.remedy).map(in_rust_terms),
            })
        }
    }
}

impl Drop for Metrics {
    fn drop(&mut self) {
        // SAFETY: they are open, and are not used again.
        unsafe { sys::hwtally_metrics_close(self.0) }
    }
}
