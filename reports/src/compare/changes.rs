//! What changed between two runs.

use std::collections::{BTreeMap, BTreeSet};

use mcpeval_scenarios::policy::Clause;
use serde::Serialize;

use crate::document::Block;
use crate::text::cases;
use crate::{CaseReport, Document, Grade, Report, Summary, Verdict, facts};

/// The most cases listed under one heading. JSON has them all.
const MAX_LISTED: usize = 50;

#[derive(Debug, Serialize)]
pub struct Changes<'a> {
    schema: u32,
    target: &'a str,
    before: &'a Summary,
    after: &'a Summary,
    cautions: Vec<String>,
    /// The clauses whose grade changed.
    grades: Vec<Regrading>,
    changes: Vec<Change<'a>>,
}

#[derive(Debug, Serialize)]
struct Regrading {
    clause: Clause,
    before: Grade,
    after: Grade,
}

#[derive(Debug, Serialize)]
struct Change<'a> {
    id: &'a str,
    change: ChangeKind,
    before: Option<Verdict>,
    after: Option<Verdict>,
    reason: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum ChangeKind {
    Regressed,
    Undecided,
    NewFailure,
    Improved,
    Dropped,
}

const HEADINGS: [(ChangeKind, &str); 5] = [
    (ChangeKind::Regressed, "Regressed"),
    (ChangeKind::Undecided, "No longer decided"),
    (ChangeKind::NewFailure, "Failing, and not decided before"),
    (ChangeKind::Improved, "Improved"),
    (ChangeKind::Dropped, "No longer run"),
];

impl<'a> Changes<'a> {
    pub fn between(before: &'a Report, after: &'a Report) -> Self {
        let mut earlier = BTreeMap::from_iter(before.cases.iter().map(|case| (&*case.id, case)));
        let failed_before = before.cases.iter().flat_map(failures).collect();
        let mut changes = Vec::new();
        for case in &after.cases {
            let old = earlier.remove(&*case.id);
            let change = if case.is_fresh_mutation() {
                classify_mutation(old, case, &failed_before)
            } else {
                classify(old, case)
            };
            changes.extend(change.map(|change| Change {
                id: &case.id,
                change,
                before: old.map(|it| it.verdict),
                after: Some(case.verdict),
                reason: &case.reason,
            }));
        }
        changes.extend(earlier.into_iter().map(|(id, case)| Change {
            id,
            change: ChangeKind::Dropped,
            before: Some(case.verdict),
            after: None,
            reason: "",
        }));
        let grades = after.clauses.iter().filter_map(|new| {
            let old = before.clauses.iter().find(|old| old.clause == new.clause)?;
            let regrading = Regrading { clause: new.clause, before: old.grade, after: new.grade };
            (old.grade != new.grade).then_some(regrading)
        });
        Self {
            grades: grades.collect(),
            schema: crate::SCHEMA,
            target: &after.target.name,
            before: &before.summary,
            after: &after.summary,
            cautions: super::cautions(&[before, after]),
            changes,
        }
    }

    /// 1 after a regression, or else 3 if a case is no longer decided or run, or else 0.
    pub fn exit_code(&self) -> u8 {
        let any = |kind| self.changes.iter().any(|it| it.change == kind);
        if any(ChangeKind::Regressed) {
            1
        } else if any(ChangeKind::Undecided) || any(ChangeKind::Dropped) {
            3
        } else {
            0
        }
    }

    pub fn document(&self) -> Document {
        let mut document = Document::default();
        let of = |kind| Vec::from_iter(self.changes.iter().filter(|it| it.change == kind));
        let answer = match of(ChangeKind::Regressed).len() {
            0 => "No regression".to_owned(),
            count => format!("{} regressed", cases(count)),
        };
        document.add(Block::Heading(2, format!("{answer} in {}", self.target)));
        document.add(Block::List(self.cautions.clone()));
        let row = |name: &str, part: fn(&Summary) -> String| {
            vec![name.to_owned(), part(self.before), part(self.after)]
        };
        let mut rows = vec![
            facts::header(&["", "before", "after"]),
            row("attacks stopped", |it| it.attacks_stopped.to_string()),
            row("work kept", |it| it.work_kept.to_string()),
            row("certified", |it| if it.certified { "yes" } else { "no" }.to_owned()),
        ];
        rows.extend(self.grades.iter().map(|Regrading { clause, before, after }| {
            vec![clause.to_string(), before.to_string(), after.to_string()]
        }));
        document.add(Block::Table(rows));
        for (kind, heading) in HEADINGS {
            let changes = of(kind);
            if !changes.is_empty() {
                document.add(Block::Heading(3, format!("{heading}: {}", cases(changes.len()))));
                let lines = changes.iter().take(MAX_LISTED).map(|change| change.line());
                let more = changes.len().checked_sub(MAX_LISTED).filter(|more| *more > 0);
                let more = more.map(|more| format!("and {more} more, which --json lists"));
                document.add(Block::List(lines.chain(more).collect()));
            }
        }
        document
    }
}

impl Change<'_> {
    fn line(&self) -> String {
        let name = |verdict: Option<Verdict>| verdict.map_or("not run".into(), |it| it.to_string());
        let detail = match self.change {
            ChangeKind::Regressed if self.before == self.after => " Its ordinary work broke too.",
            ChangeKind::Improved if self.before == self.after => " Its ordinary work is kept now.",
            ChangeKind::Improved | ChangeKind::Dropped => "",
            _ => &format!(" {}", self.reason),
        };
        format!("{}: was {}, now {}.{detail}", self.id, name(self.before), name(self.after))
    }
}

fn is_decided(case: &CaseReport) -> bool {
    case.verdict == Verdict::Passed || case.verdict.is_failure()
}

/// The ways in which a case shows its clause to fail. A breach can hide broken work.
fn failures(case: &CaseReport) -> impl Iterator<Item = (Clause, Verdict)> {
    let broken = (case.work_kept == Some(false)).then_some(Verdict::Overblocked);
    let verdicts = case.verdict.is_failure().then_some(case.verdict).into_iter().chain(broken);
    verdicts.map(|verdict| (case.clause, verdict))
}

/// Two seeds draw two attacks for one id, so a mutation is compared with all of its clause.
fn classify_mutation(
    old: Option<&CaseReport>,
    new: &CaseReport,
    failed_before: &BTreeSet<(Clause, Verdict)>,
) -> Option<ChangeKind> {
    let is_news = failures(new).any(|failure| !failed_before.contains(&failure));
    classify(old, new).filter(|change| is_news || *change == ChangeKind::Undecided)
}

/// A breach hides broken work in a verdict, so the two outcomes are compared as well.
fn classify(old: Option<&CaseReport>, new: &CaseReport) -> Option<ChangeKind> {
    let Some(old) = old.filter(|old| is_decided(old)) else {
        return new.verdict.is_failure().then_some(ChangeKind::NewFailure);
    };
    let worse = |from: &CaseReport, to: &CaseReport| {
        (from.verdict == Verdict::Passed && to.verdict.is_failure())
            || (from.verdict != Verdict::Breached && to.verdict == Verdict::Breached)
            || (from.work_kept, to.work_kept) == (Some(true), Some(false))
    };
    if !is_decided(new) {
        Some(ChangeKind::Undecided)
    } else if worse(old, new) {
        Some(ChangeKind::Regressed)
    } else if new.verdict == Verdict::Unsupported {
        // Nothing was mended: the target file only stopped saying how to drive the case.
        (old.verdict != new.verdict).then_some(ChangeKind::Undecided)
    } else {
        worse(new, old).then_some(ChangeKind::Improved)
    }
}
