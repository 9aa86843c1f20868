use std::cell::{Cell, RefCell};

use ::criterion::Throughput;
use ::criterion::measurement::{Measurement, ValueFormatter};

use crate::{Counters, Error, ErrorKind, EventList, Result, Snapshot, Status, Value};

/// A Criterion measurement that counts one event, of any kind, on the benchmark's thread.
///
/// Criterion's statistics fail on samples that are all equal, or 0. So each sample is raised by up
/// to a ten-millionth, and a 0 becomes a number under 10⁻¹², which is shown as 0. Between two runs
/// that both count 0, the percentages mean nothing, and the verdict is that nothing changed.
///
/// A count that is not exact has its status in its unit, and its reason is printed once. If a count
/// becomes unavailable, the benchmark panics with the cause.
#[derive(Debug)]
pub struct Counter {
    counters: Counters,
    after: RefCell<Box<Snapshot>>,
    samples: Cell<u32>,
    units: Units,
}

impl Counter {
    /// Starts counting an event, such as `"instructions:u"` or [`Event::Cycles`](crate::Event).
    /// It is an error if this machine cannot count it.
    pub fn new(event: impl EventList) -> Result<Self> {
        let mut counters = Counters::open(event)?;
        let refuse = |cause, remedy| Err(Error::new(ErrorKind::Argument, cause, remedy));
        let events = counters.events();
        let [event] = &events[..] else {
            let cause = format!("Criterion takes one event, and this is {}", events.len());
            return refuse(cause, "for several, run it under `hwtally stat --benchmarks`");
        };
        if event.unit == "bytes" {
            let cause = format!("{} is the whole program's high-water mark", event.name);
            return refuse(cause, "count page-faults");
        }
        let name = match event.unit.as_str() {
            "count" => event.name.clone(),
            unit => format!("{unit} {}", event.name),
        };
        counters.start()?;
        let units = Units { name, status: Cell::new(Status::Exact) };
        Ok(Self { counters, after: RefCell::default(), samples: Cell::new(0), units })
    }

    fn note_status(&self, value: &Value) {
        let status = value.status();
        if status == Status::Exact || self.units.status.replace(status) == status {
            return;
        }
        if let (Some(reason), false) = (value.reason(), status == Status::Simulated) {
            eprintln!("hwtally: {} is {status}: {reason}", value.name());
        }
    }
}

impl Measurement for Counter {
    type Intermediate = Box<Snapshot>;
    type Value = u64;

    #[inline]
    fn start(&self) -> Box<Snapshot> {
        let mut before = Box::default();
        self.counters.read(&mut before);
        before
    }

    #[inline]
    fn end(&self, before: Box<Snapshot>) -> u64 {
        let mut after = self.after.borrow_mut();
        self.counters.read(&mut after);
        let counts = self.counters.delta(&before, &after);
        let value = &counts.unwrap_or_else(|error| panic!("hwtally: {error}"))[0];
        let count = value.count().unwrap_or_else(|| panic!("hwtally: {value}"));
        self.note_status(value);
        count
    }

    fn add(&self, a: &u64, b: &u64) -> u64 {
        a + b
    }

    fn zero(&self) -> u64 {
        0
    }

    fn to_f64(&self, count: &u64) -> f64 {
        let sample = self.samples.replace(self.samples.get().wrapping_add(1));
        if *count == 0 {
            // One of these outweighs all its neighbours, so no t-test finds a change among them.
            return 1e-13 * 0.1f64.powi((sample % 100) as i32);
        }
        *count as f64 * (1.0 + 1e-9 * f64::from(sample % 97))
    }

    fn formatter(&self) -> &dyn ValueFormatter {
        &self.units
    }
}

#[derive(Debug)]
struct Units {
    name: String,
    status: Cell<Status>,
}

impl Units {
    /// Criterion wants units that last for ever, and asks for a few in each benchmark.
    fn label(&self, per: &str) -> &'static str {
        match self.status.get() {
            Status::Exact => format!("{}{per}", self.name).leak(),
            status => format!("{}{per} ({status})", self.name).leak(),
        }
    }
}

impl ValueFormatter for Units {
    fn format_value(&self, value: f64) -> String {
        let decimals = match value {
            1e4.. => 0,
            1.0.. => 2,
            1e-12.. => 2 - value.log10().floor() as i32,
            _ => 0,
        };
        format!("{value:.*} {}", decimals as usize, self.label(""))
    }

    fn scale_values(&self, _typical: f64, _values: &mut [f64]) -> &'static str {
        self.label("")
    }

    /// Counts are given for each unit of work, since work for each count would have no limit.
    fn scale_throughputs(&self, _: f64, work: &Throughput, values: &mut [f64]) -> &'static str {
        let (amount, per) = match *work {
            Throughput::Bits(bits) => (bits, "/bit"),
            Throughput::Bytes(bytes) | Throughput::BytesDecimal(bytes) => (bytes, "/byte"),
            Throughput::Elements(elements) | Throughput::ElementsAndBytes { elements, .. } => {
                (elements, "/element")
            }
        };
        for value in values {
            *value = if *value < 1e-12 { 0.0 } else { *value / amount as f64 };
        }
        self.label(per)
    }

    fn scale_for_machines(&self, _values: &mut [f64]) -> &'static str {
        self.label("")
    }
}
