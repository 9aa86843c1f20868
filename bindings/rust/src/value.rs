use std::fmt;
use std::ops::Index;

use crate::error::in_rust_terms;
use crate::{Event, strings, sys};

c_enum! {
    /// How a value was obtained.
    pub enum Status {
        /// Not measured: there is no count.
        Unavailable = 0 as HWTALLY_UNAVAILABLE,
        /// Counted throughout.
        Exact = 1 as HWTALLY_EXACT,
        /// Scaled up from part of the time, or uncertain as its reason says.
        Estimated = 2 as HWTALLY_ESTIMATED,
        /// Counted by a simulator.
        Simulated = 3 as HWTALLY_SIMULATED,
        /// A lower bound.
        Partial = 4 as HWTALLY_PARTIAL,
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the name is a literal.
        f.pad(unsafe { strings::literal(sys::hwtally_status_name(*self as u32)) })
    }
}

/// The processor modes that a count covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Modes {
    /// The program's own code.
    pub user: bool,
    /// The kernel's work for it.
    pub kernel: bool,
}

impl Modes {
    pub(crate) fn from_raw(bits: u32) -> Self {
        Self { user: bits & sys::MODE_USER != 0, kernel: bits & sys::MODE_KERNEL != 0 }
    }
}

/// One event's count, and how it was obtained. It is displayed as `1000 page-faults (exact)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    name: String,
    status: Status,
    count: Option<u64>,
    efficiency_count: Option<u64>,
    coverage: f64,
    modes: u16,
    reason: Option<String>,
    remedy: Option<String>,
}

impl Value {
    /// # Safety
    /// The library has filled `raw`, and its strings are still valid.
    pub(crate) unsafe fn from_raw(name: &str, raw: &sys::Value) -> Self {
        let status = Status::from_raw(raw.status);
        let count = (status != Status::Unavailable).then_some(raw.count);
        // SAFETY: the caller's promise.
        let [reason, remedy] = [raw.reason, raw.remedy].map(|t| unsafe { strings::optional(t) });
        Self {
            name: name.to_owned(),
            status,
            count,
            efficiency_count: (count.is_some() && raw.has_core_split != 0)
                .then_some(raw.efficiency_count),
            coverage: raw.coverage,
            modes: raw.modes,
            reason,
            remedy: remedy.map(in_rust_terms),
        }
    }

    /// Everything but the strings.
    pub(crate) fn to_raw(&self) -> sys::Value {
        sys::Value {
            count: self.count.unwrap_or(0),
            efficiency_count: self.efficiency_count.unwrap_or(0),
            coverage: self.coverage,
            status: self.status as u32,
            modes: self.modes,
            has_core_split: self.efficiency_count.is_some().into(),
            ..sys::Value::new()
        }
    }

    /// The event, as it was requested.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The count, or `None` if it is unavailable. Times are in nanoseconds.
    pub fn count(&self) -> Option<u64> {
        self.count
    }

    /// The count, only if it is exact.
    pub fn exact(&self) -> Option<u64> {
        self.count.filter(|_| self.status == Status::Exact)
    }

    /// How the count was obtained.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The part of the count from efficiency cores, if they were told apart.
    pub fn efficiency_count(&self) -> Option<u64> {
        self.efficiency_count
    }

    /// The share of the time in which the event was counted, from 0 to 1.
    pub fn coverage(&self) -> f64 {
        self.coverage
    }

    /// The processor modes that the count covers.
    pub fn modes(&self) -> Modes {
        Modes::from_raw(self.modes.into())
    }

    /// Why the value is not exact.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// What would make it exact.
    pub fn remedy(&self) -> Option<&str> {
        self.remedy.as_deref()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            Some(count) => write!(f, "{count} {} ({})", self.name, self.status),
            None => {
                let [reason, remedy] = [self.reason(), self.remedy()].map(|t| t.unwrap_or(""));
                write!(f, "{} is unavailable: {reason}; {remedy}", self.name)
            }
        }
    }
}

/// A value for each event, in the order requested. It is displayed with one on each line.
///
/// It can be indexed by position, by [`Event`], or by the name that was requested, in any letter
/// case. Indexing panics for an event that was not requested.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts(pub(crate) Vec<Value>);

impl Counts {
    /// The value of the first event that was requested under this name.
    pub fn get(&self, event: impl AsRef<str>) -> Option<&Value> {
        self.iter().find(|value| value.name.eq_ignore_ascii_case(event.as_ref()))
    }

    /// The values, in the order requested.
    pub fn iter(&self) -> std::slice::Iter<'_, Value> {
        self.0.iter()
    }
}

impl Index<&str> for Counts {
    type Output = Value;

    #[track_caller]
    fn index(&self, name: &str) -> &Value {
        let Some(value) = self.get(name) else {
            let names: Vec<_> = self.iter().map(Value::name).collect();
            panic!("{name:?} was not requested; the events are {}", names.join(", "))
        };
        value
    }
}

impl Index<Event> for Counts {
    type Output = Value;

    #[track_caller]
    fn index(&self, event: Event) -> &Value {
        &self[event.name()]
    }
}

impl Index<usize> for Counts {
    type Output = Value;

    fn index(&self, index: usize) -> &Value {
        &self.0[index]
    }
}

impl<'a> IntoIterator for &'a Counts {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl IntoIterator for Counts {
    type Item = Value;
    type IntoIter = std::vec::IntoIter<Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"))
    }
}
