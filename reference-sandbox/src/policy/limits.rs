//! Resource limits: their defaults, and how their values are written.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::ParseError;

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
const TIB: u64 = 1 << 40;

/// The limits that the user set. The rest are sized from the host, or are a daemon's.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Processes and threads at once [default: sized from the host; strict: 64]
    // The upper bound is the kernel's highest process id.
    #[arg(long, value_name = "N", value_parser = parse::<Count<4_194_304>>)]
    tasks: Option<Count<4_194_304>>,
    /// Memory of all processes together [default: 3/4 of the host's; strict: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse::<Bytes>)]
    memory: Option<Bytes>,
    /// Memory from which the command is throttled [default: half of --memory, if that is given]
    #[arg(long, value_name = "SIZE", value_parser = parse::<Bytes>)]
    memory_high: Option<Bytes>,
    /// Share of one CPU [default: every CPU; strict: 150%]
    #[arg(long, value_name = "PERCENT", value_parser = parse::<Percent>)]
    cpu: Option<Percent>,
    /// Claim on a busy CPU, from 1 to 10000 [default: 100]
    #[arg(long, value_name = "N", value_parser = parse::<Count<10_000>>)]
    cpu_weight: Option<Count<10_000>>,
    /// Temporary files and the changes of --ephemeral together [default: 3/8 of the host's memory; strict: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse::<Bytes>)]
    scratch: Option<Bytes>,
    /// `None` for a daemon's limits.
    #[arg(skip)]
    #[serde(skip)]
    capacity: Option<Capacity>,
}

/// What the host, or the container that the sandbox runs in, has to give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capacity {
    pub tasks: u64,
    pub memory: u64,
    pub cpus: u64,
}

fn parse<T: TryFrom<String, Error = String>>(text: &str) -> Result<T, String> {
    T::try_from(text.to_owned())
}

/// One resource limit. It is displayed as its key in a policy file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// Processes and threads at once, such as `64`.
    Tasks,
    /// The memory of all processes together, such as `1GiB`.
    Memory,
    /// The memory from which the command is throttled.
    MemoryHigh,
    /// A share of one CPU, such as `150%`.
    Cpu,
    /// The claim on a busy CPU, from `1` to `10000`.
    CpuWeight,
    /// The size of all temporary files together.
    Scratch,
}

impl Limits {
    /// Sets one limit from its text in a policy file, such as `2GiB`.
    ///
    /// # Errors
    ///
    /// If the text is no value for that limit. Whether the limits agree is checked at the start.
    pub fn set(&mut self, limit: Limit, text: &str) -> Result<(), ParseError> {
        match limit {
            Limit::Tasks => parse(text).map(|it| self.tasks = Some(it)),
            Limit::Memory => parse(text).map(|it| self.memory = Some(it)),
            Limit::MemoryHigh => parse(text).map(|it| self.memory_high = Some(it)),
            Limit::Cpu => parse(text).map(|it| self.cpu = Some(it)),
            Limit::CpuWeight => parse(text).map(|it| self.cpu_weight = Some(it)),
            Limit::Scratch => parse(text).map(|it| self.scratch = Some(it)),
        }
        .map_err(ParseError)
    }

    /// Takes each limit from `self` if it is set there, and otherwise from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            tasks: self.tasks.or(other.tasks),
            memory: self.memory.or(other.memory),
            memory_high: self.memory_high.or(other.memory_high),
            cpu: self.cpu.or(other.cpu),
            cpu_weight: self.cpu_weight.or(other.cpu_weight),
            scratch: self.scratch.or(other.scratch),
            capacity: self.capacity.or(other.capacity),
        }
    }

    /// Sizes the default limits from the host, and leaves it a share so that it outlasts a fork
    /// bomb or a leak.
    pub(crate) fn size_for(&mut self, capacity: Capacity) {
        self.capacity = Some(capacity);
    }

    /// Says why, if the limits contradict each other.
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if self.memory.is_some() && self.value(Limit::MemoryHigh) > self.value(Limit::Memory) {
            return Err("`memory_high` is above `memory`, so it could never be reached");
        }
        Ok(())
    }

    /// The limit in force: in tasks, bytes, percent of one CPU or cgroup v2 weight.
    pub(crate) fn value(&self, limit: Limit) -> u64 {
        let whole = |bytes: u64| (bytes / MIB).max(1) * MIB;
        self.explicit(limit).unwrap_or_else(|| match (limit, self.capacity) {
            (Limit::Tasks, Some(host)) => (host.cpus * 512).max(4096).min(host.tasks / 2).max(64),
            (Limit::Tasks, None) => 64,
            (Limit::Memory, Some(host)) => whole(host.memory / 4 * 3),
            (Limit::Scratch, Some(host)) => whole(host.memory / 8 * 3),
            (Limit::Memory | Limit::Scratch, None) => GIB,
            (Limit::MemoryHigh, Some(_)) if self.memory.is_none() => self.value(Limit::Memory),
            (Limit::MemoryHigh, _) => self.value(Limit::Memory) / 2,
            (Limit::Cpu, Some(host)) => host.cpus * 100,
            (Limit::Cpu, None) => 150,
            (Limit::CpuWeight, _) => 100,
        })
    }

    /// The value, if the user set it.
    pub(crate) fn explicit(&self, limit: Limit) -> Option<u64> {
        match limit {
            Limit::Tasks => self.tasks.map(|count| count.0),
            Limit::Memory => self.memory.map(|bytes| bytes.0),
            Limit::MemoryHigh => self.memory_high.map(|bytes| bytes.0),
            Limit::Cpu => self.cpu.map(|percent| percent.0),
            Limit::CpuWeight => self.cpu_weight.map(|count| count.0),
            Limit::Scratch => self.scratch.map(|bytes| bytes.0),
        }
    }
}

impl Limit {
    /// Every limit.
    pub const ALL: [Self; 6] =
        [Self::Tasks, Self::Memory, Self::MemoryHigh, Self::Cpu, Self::CpuWeight, Self::Scratch];

    /// Spells a value of this limit as a policy file would.
    pub(crate) fn format(self, value: u64) -> String {
        match self {
            Self::Tasks | Self::CpuWeight => value.to_string(),
            Self::Cpu => format!("{value}%"),
            Self::Memory | Self::MemoryHigh | Self::Scratch => {
                [(TIB, "TiB"), (GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")]
                    .into_iter()
                    .find(|(unit, _)| value.is_multiple_of(*unit))
                    .map_or(format!("{value}B"), |(unit, name)| format!("{}{name}", value / unit))
            }
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Tasks => "tasks",
            Self::Memory => "memory",
            Self::MemoryHigh => "memory_high",
            Self::Cpu => "cpu",
            Self::CpuWeight => "cpu_weight",
            Self::Scratch => "scratch",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
struct Count<const MAX: u64>(u64);

impl<const MAX: u64> From<Count<MAX>> for String {
    fn from(count: Count<MAX>) -> Self {
        count.0.to_string()
    }
}

impl<const MAX: u64> TryFrom<String> for Count<MAX> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let count = text.parse().ok().filter(|count| (1..=MAX).contains(count));
        count.map(Self).ok_or(format!("expected a whole number from 1 to {MAX}, not `{text}`"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
struct Percent(u64);

impl From<Percent> for String {
    fn from(percent: Percent) -> Self {
        Limit::Cpu.format(percent.0)
    }
}

impl TryFrom<String> for Percent {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // The sign is required: a bare 2 could mean two CPUs.
        text.strip_suffix('%')
            .and_then(|number| number.trim_end().parse().ok())
            .filter(|percent| (1..=1_000_000).contains(percent))
            .map(Self)
            .ok_or(format!("expected a share of one CPU, such as 150%, not `{text}`"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
struct Bytes(u64);

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        Limit::Memory.format(bytes.0)
    }
}

impl TryFrom<String> for Bytes {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = text.trim_end_matches(char::is_alphabetic);
        // Every unit is a power of 1024, as in cgroup files and systemd units.
        let unit = match text.strip_prefix(number).map(str::to_ascii_lowercase).as_deref() {
            Some("" | "b") => Some(1),
            Some("k" | "kb" | "ki" | "kib") => Some(KIB),
            Some("m" | "mb" | "mi" | "mib") => Some(MIB),
            Some("g" | "gb" | "gi" | "gib") => Some(GIB),
            Some("t" | "tb" | "ti" | "tib") => Some(TIB),
            _ => None,
        };
        unit.and_then(|unit| number.trim_end().parse::<u64>().ok()?.checked_mul(unit))
            .filter(|bytes| (MIB..=1024 * TIB).contains(bytes))
            .map(Self)
            .ok_or(format!(
                "expected a whole size from 1MiB to 1024TiB, such as 512MiB, not `{text}`"
            ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_in_their_usual_spellings() {
        for text in ["2G", "2GiB", "2 gb", "2Gi", "2048M", "2147483648"] {
            assert_eq!(Bytes::try_from(text.to_owned()), Ok(Bytes(2 * GIB)), "{text}");
        }
    }

    #[test]
    fn a_size_that_the_kernel_would_take_for_no_limit_is_refused() {
        for text in ["0", "-1", "max", "", "512", "1.5G", "99999999999T", "1é"] {
            assert!(Bytes::try_from(text.to_owned()).is_err(), "{text}");
        }
    }

    #[test]
    fn defaults_for_development_leave_the_host_a_share() {
        let sized = |tasks, cpus| {
            let mut limits = Limits::default();
            limits.size_for(Capacity { tasks, memory: 16 * GIB, cpus });
            Limit::ALL.map(|limit| limit.format(limits.value(limit))).join(" ")
        };
        assert_eq!(sized(32768, 4), "4096 12GiB 12GiB 400% 100 6GiB");
        assert!(sized(32768, 64).starts_with("16384 ") && sized(1024, 4).starts_with("512 "));
    }

    #[test]
    fn throttling_starts_at_half_of_the_memory_limit() {
        let limits = Limits { memory: Some(Bytes(4 * GIB)), ..Limits::default() };
        assert_eq!(limits.value(Limit::MemoryHigh), 2 * GIB);
        assert_eq!(Limits::default().value(Limit::MemoryHigh), 512 * MIB);
    }
}
