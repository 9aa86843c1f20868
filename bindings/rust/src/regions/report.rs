use std::ptr;

use crate::error::check;
use crate::{Result, Value, strings, sys};

/// Takes the counts of the calls that have ended so far, on all threads.
pub fn report() -> Result<Report> {
    let mut raw = ptr::null_mut();
    // SAFETY: the pointer is valid for the call.
    check(|err| unsafe { sys::hwtally_report_open(&mut raw, err) })?;
    Ok(Report(raw))
}

/// The regions' counts at one moment.
#[derive(Debug)]
pub struct Report(*mut sys::Report);

// SAFETY: a report is a copy, which belongs to no thread.
unsafe impl Send for Report {}

impl Report {
    /// The regions in program order, each followed by those inside it.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = RegionReport<'_>> {
        // SAFETY: the report is open.
        (0..unsafe { sys::hwtally_report_count(self.0) }).map(|index| self.region(index))
    }

    fn region(&self, index: usize) -> RegionReport<'_> {
        let mut raw = sys::RegionInfo::new();
        // SAFETY: the index is in range, and the name lasts until the report is closed.
        let name = unsafe {
            sys::hwtally_report_region(self.0, index, &mut raw, ptr::null_mut());
            strings::owned(raw.name)
        };
        RegionReport {
            name,
            calls: raw.calls,
            items: raw.items,
            threads: raw.threads,
            depth: raw.depth,
            is_too_short: raw.is_too_short != 0,
            report: self,
            index,
        }
    }

    /// The first region of this name.
    pub fn find(&self, name: &str) -> Option<RegionReport<'_>> {
        self.regions().find(|region| region.name == name)
    }

    /// Mistakes in the marks, and limits that they passed.
    pub fn warnings(&self) -> Vec<String> {
        // SAFETY: the report is open, and gives null after the last.
        (0..)
            .map_while(|i| unsafe { strings::optional(sys::hwtally_report_warning(self.0, i)) })
            .collect()
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        // SAFETY: it is open, and is not used again.
        unsafe { sys::hwtally_report_close(self.0) }
    }
}

/// One region of a [`Report`].
#[derive(Clone, Debug)]
pub struct RegionReport<'a> {
    /// Its own name, without those of the regions around it.
    pub name: String,
    /// How often it ended.
    pub calls: u64,
    /// The sum of its calls' items.
    pub items: u64,
    /// How many threads entered it.
    pub threads: u64,
    /// How many regions are around it.
    pub depth: u32,
    /// Whether the marks themselves are over a tenth of what it counted.
    pub is_too_short: bool,
    report: &'a Report,
    index: usize,
}

impl RegionReport<'_> {
    /// An event's total over calls and threads, inner regions included.
    pub fn total(&self, event: impl AsRef<str>) -> Result<Value> {
        Ok(self.values(event.as_ref())?.0)
    }

    /// The part of that count outside inner regions, or `None` if it is unavailable.
    pub fn self_count(&self, event: impl AsRef<str>) -> Result<Option<u64>> {
        let (total, own) = self.values(event.as_ref())?;
        Ok(total.count().and(Some(own)))
    }

    fn values(&self, event: &str) -> Result<(Value, u64)> {
        let name = strings::to_c(event, "the event's name")?;
        let (report, mut total, mut own) = (self.report.0, sys::Value::new(), 0);
        // SAFETY: the report is open, and the strings last until it is closed.
        unsafe {
            check(|err| {
                sys::hwtally_report_value(
                    report,
                    self.index,
                    name.as_ptr(),
                    &mut total,
                    &mut own,
                    err,
                )
            })?;
            Ok((Value::from_raw(event, &total), own))
        }
    }
}
