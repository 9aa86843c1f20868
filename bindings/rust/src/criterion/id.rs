use std::fmt::Display;

/// A benchmark's name within its group, as [Criterion's](::criterion::BenchmarkId).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BenchmarkId {
    function: Option<String>,
    parameter: Option<String>,
}

impl BenchmarkId {
    /// A function at one parameter.
    pub fn new<S: Into<String>, P: Display>(function: S, parameter: P) -> Self {
        Self { function: Some(function.into()), ..Self::from_parameter(parameter) }
    }

    /// A parameter alone, in a group that has one function.
    pub fn from_parameter<P: Display>(parameter: P) -> Self {
        Self { function: None, parameter: Some(parameter.to_string()) }
    }

    /// Criterion's whole name for it.
    pub(super) fn name_in(&self, group: Option<&str>) -> String {
        let parts = [group, self.function.as_deref(), self.parameter.as_deref()];
        parts.into_iter().flatten().collect::<Vec<_>>().join("/")
    }

    /// Criterion's id, or the function's name if there is no parameter.
    pub(super) fn into_real(self) -> Result<::criterion::BenchmarkId, String> {
        match (self.function, self.parameter) {
            (Some(name), Some(parameter)) => Ok(::criterion::BenchmarkId::new(name, parameter)),
            (None, Some(parameter)) => Ok(::criterion::BenchmarkId::from_parameter(parameter)),
            (name, None) => Err(name.unwrap_or_default()),
        }
    }
}

/// A [`BenchmarkId`], or a string that names a function.
pub trait IntoBenchmarkId {
    /// The id.
    fn into_benchmark_id(self) -> BenchmarkId;
}

impl IntoBenchmarkId for BenchmarkId {
    fn into_benchmark_id(self) -> BenchmarkId {
        self
    }
}

impl<S: Into<String>> IntoBenchmarkId for S {
    fn into_benchmark_id(self) -> BenchmarkId {
        BenchmarkId { function: Some(self.into()), parameter: None }
    }
}
