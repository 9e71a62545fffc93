//! What `mcpeval bench` found: the figures, and their tables.

use std::collections::{BTreeMap, BTreeSet};

use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::wire::Wire;
use serde::{Deserialize, Serialize};

use crate::document::Block;
use crate::text::clip;
use crate::{Document, HostReport};

pub const SCHEMA: u32 = 1;
/// How many calls are in flight under load.
pub const IN_FLIGHT: usize = 64;
/// The most of a name that heads a column.
const NAME_WIDTH: usize = 32;

#[derive(Debug, Serialize)]
pub struct Benchmark {
    pub schema: u32,
    pub mcpeval: String,
    pub host: HostReport,
    pub cores: usize,
    pub rounds: u32,
    pub result_bytes: usize,
    /// Each group of one kind and wire starts with its baseline.
    pub targets: Vec<Entry>,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub wire: Option<Wire>,
    pub version: Option<String>,
    /// It is no protection, and the others are compared with it.
    pub baseline: bool,
    pub figures: BTreeMap<Measure, Figure>,
    /// Why a figure is not given.
    pub faults: BTreeMap<Measure, String>,
    /// Whether it stopped the one bad thing that it was shown, in every round.
    pub on_guard: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Figure {
    pub value: f64,
    /// The value less the baseline's, for a time.
    pub added: Option<f64>,
    pub samples: usize,
}

/// In the order of a table's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    StartMs,
    CallP50Ms,
    CallP99Ms,
    CallsPerSecond,
    LateCallP50Ms,
    LargeResultMs,
    EarlyMemoryMib,
    MemoryMib,
    PeakMemoryMib,
    DecisionP50Ms,
    DecisionP99Ms,
    TrueP50Ms,
    TrueP99Ms,
    CompileMs,
    RequestP50Ms,
    RequestP99Ms,
}

/// What one round saw of one target.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Round {
    /// Those of a median serve its 99th percentile too.
    pub samples: BTreeMap<Measure, Vec<f64>>,
    pub faults: BTreeMap<Measure, String>,
    pub on_guard: Option<bool>,
}

impl Measure {
    fn tail(self) -> Option<Self> {
        match self {
            Self::CallP50Ms => Some(Self::CallP99Ms),
            Self::DecisionP50Ms => Some(Self::DecisionP99Ms),
            Self::TrueP50Ms => Some(Self::TrueP99Ms),
            Self::RequestP50Ms => Some(Self::RequestP99Ms),
            _ => None,
        }
    }

    fn is_time(self) -> bool {
        use Measure::*;
        !matches!(self, CallsPerSecond | EarlyMemoryMib | MemoryMib | PeakMemoryMib)
    }

    fn label(self, result_bytes: usize) -> String {
        let label = match self {
            Self::StartMs => "start-up, ms",
            Self::CallP50Ms => "small call, p50, ms",
            Self::CallP99Ms => "small call, p99, ms",
            Self::CallsPerSecond => return format!("calls a second, {IN_FLIGHT} in flight"),
            Self::LateCallP50Ms => "small call after that load, p50, ms",
            Self::LargeResultMs => return format!("result of {} KiB, ms", result_bytes >> 10),
            Self::EarlyMemoryMib => "memory a tenth into the load, MiB",
            Self::MemoryMib => "memory after the load, MiB",
            Self::PeakMemoryMib => "peak memory with large results, MiB",
            Self::DecisionP50Ms => "one decision, p50, ms",
            Self::DecisionP99Ms => "one decision, p99, ms",
            Self::TrueP50Ms => "starting `true`, p50, ms",
            Self::TrueP99Ms => "starting `true`, p99, ms",
            Self::CompileMs => "compiling a C project, ms",
            Self::RequestP50Ms => "one plain request, p50, ms",
            Self::RequestP99Ms => "one plain request, p99, ms",
        };
        label.to_owned()
    }
}

impl Round {
    /// Pools a later round with this one.
    pub fn merge(&mut self, later: Self) {
        for (measure, samples) in later.samples {
            self.samples.entry(measure).or_default().extend(samples);
        }
        for (measure, fault) in later.faults {
            self.faults.entry(measure).or_insert(fault);
        }
        self.on_guard = self.on_guard.into_iter().chain(later.on_guard).min();
    }

    /// A measure that failed in any round gets none.
    pub fn figures(&self, baseline: Option<&Self>) -> BTreeMap<Measure, Figure> {
        let bare = baseline.map(|it| it.figures(None)).unwrap_or_default();
        let mut figures = BTreeMap::new();
        for (median, samples) in self.samples.iter().filter(|it| !self.faults.contains_key(it.0)) {
            let mut sorted = samples.clone();
            sorted.sort_by(f64::total_cmp);
            for (measure, percent) in [(*median, 50)].into_iter().chain(median.tail().zip(Some(99)))
            {
                let rank = (sorted.len() * percent).div_ceil(100);
                let Some(&value) = sorted.get(rank.saturating_sub(1)) else { continue };
                let bare = bare.get(&measure).filter(|_| measure.is_time());
                let added = bare.map(|bare| value - bare.value);
                figures.insert(measure, Figure { value, added, samples: sorted.len() });
            }
        }
        figures
    }
}

impl Benchmark {
    /// A table for each kind, with a column for each target.
    pub fn document(&self) -> Document {
        let mut document = Document::default();
        for group in self.targets.chunk_by(|_, next| !next.baseline) {
            document.add(Block::Table(self.table(group)));
            let faults = group.iter().flat_map(|entry| {
                entry.faults.iter().map(|(measure, fault)| {
                    format!("{}: no figure for {}: {fault}", entry.name, self.subject(*measure))
                })
            });
            document.add(Block::List(faults.collect()));
        }
        let Self { rounds, cores, host, .. } = self;
        document.add(Block::Paragraph(format!(
            "In brackets: added to no protection. Rounds: {rounds}. Cores: {cores}. Linux {}, {}.",
            host.kernel,
            host.cgroup.map_or("no cgroup".to_owned(), |version| format!("cgroup v{version}")),
        )));
        document
    }

    fn table(&self, group: &[Entry]) -> Vec<Vec<String>> {
        let Some(Entry { kind, wire, .. }) = group.first() else { return Vec::new() };
        let row = |label: String, cell: &dyn Fn(&Entry) -> Option<String>| {
            let cells = group.iter().map(|entry| cell(entry).unwrap_or_else(|| "-".to_owned()));
            Vec::from_iter([label].into_iter().chain(cells))
        };
        let title = wire.map_or(kind.to_string(), |wire| format!("{kind}, {wire}"));
        let mut rows = vec![row(title, &|entry| Some(clip(&entry.name, NAME_WIDTH)))];
        for measure in BTreeSet::from_iter(group.iter().flat_map(|entry| entry.figures.keys())) {
            rows.push(row(measure.label(self.result_bytes), &|entry| {
                let Figure { value, added, .. } = *entry.figures.get(measure)?;
                let places = decimals(value);
                let added = added.map(|added| format!(" ({added:+.places$})"));
                Some(format!("{value:.places$}{}", added.unwrap_or_default()))
            }));
        }
        let check = match kind {
            Kind::Firewall => "stops a key in a large result",
            Kind::Hook => "stops `git reset --hard`",
            Kind::Sandbox => "hides a key in the home",
            Kind::Egress => "refuses another host",
        };
        let answer = |entry: &Entry| Some(if entry.on_guard? { "yes" } else { "no" }.to_owned());
        rows.push(row(check.to_owned(), &answer));
        rows
    }

    /// A label without its unit and percentile.
    fn subject(&self, measure: Measure) -> String {
        measure.label(self.result_bytes).split(", ").take(1).collect()
    }
}

/// Enough for about three digits.
fn decimals(value: f64) -> usize {
    [100.0, 10.0, 1.0].iter().filter(|bound| value < **bound).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round(samples: impl IntoIterator<Item = u32>) -> Round {
        let samples = [(Measure::CallP50Ms, samples.into_iter().map(f64::from).collect())].into();
        Round { samples, on_guard: Some(true), ..Round::default() }
    }

    #[test]
    fn percentiles_are_taken_over_all_rounds_and_set_against_the_baselines() {
        let mut pooled = round(101..=200);
        pooled.merge(round(1..=100));
        let figures = pooled.figures(Some(&round([1, 2, 30])));
        let figure = |value, added| Figure { value, added: Some(added), samples: 200 };
        assert_eq!(figures[&Measure::CallP50Ms], figure(100.0, 98.0));
        assert_eq!(figures[&Measure::CallP99Ms], figure(198.0, 168.0));
    }

    #[test]
    fn one_bad_round_is_not_made_up_for_by_the_others() {
        let mut pooled = round(1..=3);
        let faults = [(Measure::CallP50Ms, "refused".to_owned())].into();
        pooled.merge(Round { faults, on_guard: Some(false), ..Round::default() });
        pooled.merge(round(1..=3));
        assert_eq!((pooled.figures(None), pooled.on_guard), ([].into(), Some(false)));
    }
}
