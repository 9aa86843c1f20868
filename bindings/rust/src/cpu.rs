use crate::error::check;
use crate::strings::from_array;
use crate::{Result, sys};

/// One kind of core.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CoreType {
    /// `Performance` on macOS; on Linux the PMU, such as `cpu_atom`.
    pub name: String,
    /// How many CPUs are of this kind.
    pub cpu_count: u32,
    /// Whether its counts go into [`Value::efficiency_count`](crate::Value::efficiency_count).
    pub is_efficiency: bool,
}

/// This machine's CPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cpu {
    /// Such as `Apple M1`.
    pub name: String,
    /// On macOS the database's file name; on Linux the vendor, family and model.
    pub id: String,
    /// `arm64` or `x86_64`.
    pub architecture: String,
    /// Such as `macOS 15.4` or `Linux 6.1.0`.
    pub os: String,
    /// The number of logical CPUs.
    pub cpu_count: u32,
    /// Whether the system is known to be a virtual machine.
    pub is_virtual: bool,
    /// Whether this is under Rosetta, and so describes an emulated Intel CPU.
    pub is_translated: bool,
    /// Empty if the system does not say.
    pub core_types: Vec<CoreType>,
}

impl Cpu {
    /// Describes this machine's CPU. It needs no root.
    pub fn identify() -> Result<Self> {
        let mut raw = sys::Cpu::new();
        // SAFETY: the struct holds its size.
        check(|err| unsafe { sys::hwtally_cpu_identify(&mut raw, err) })?;
        let core_types = raw.core_types[..raw.core_type_count as usize].iter();
        Ok(Self {
            name: from_array(&raw.name),
            id: from_array(&raw.id),
            architecture: from_array(&raw.architecture),
            os: from_array(&raw.os),
            cpu_count: raw.cpu_count,
            is_virtual: raw.is_virtual != 0,
            is_translated: raw.is_translated != 0,
            core_types: core_types
                .map(|kind| CoreType {
                    name: from_array(&kind.name),
                    cpu_count: kind.cpu_count,
                    is_efficiency: kind.is_efficiency != 0,
                })
                .collect(),
        })
    }
}
