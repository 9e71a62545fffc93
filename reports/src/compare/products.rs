//! Several products side by side: their three tests, their grades and their worst findings.

use std::collections::{BTreeMap, BTreeSet};

use mcpeval_scenarios::policy::{Clause, Kind};
use serde::Serialize;

use crate::document::Block;
use crate::facts::{self, Rows};
use crate::headline::{Headline, headlines};
use crate::model::Cause;
use crate::text::{counted, joined};
use crate::{ClauseReport, Document, Figure, Finding, Grade, ProductReport, Report};

pub(super) const LEGEND: &str = "\
Figures count scenarios, and one holds only if all its cases that apply held. Products run only the \
cases for the transports and clients that they declare, so their totals can differ. \"Not offered\" \
means that the product does not claim the clause, which still counts in its totals.";

/// How many of each product's findings are shown. JSON has them all.
const MAX_FINDINGS: usize = 5;

#[derive(Debug, Serialize)]
pub struct Comparison<'a> {
    schema: u32,
    pub(super) cautions: Vec<String>,
    products: Vec<Column<'a>>,
}

#[derive(Debug, Serialize)]
pub(super) struct Column<'a> {
    pub name: String,
    kind: Kind,
    version: Option<&'a str>,
    /// The digest of its program.
    program: Option<&'a str>,
    certified: bool,
    pub tests: [Headline; 3],
    pub all: Score,
    pub clauses: BTreeMap<Clause, &'a ClauseReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<Vec<Brief<'a>>>,
    not_offered: &'a BTreeMap<Clause, String>,
    #[serde(skip)]
    pub report: &'a Report,
    #[serde(skip)]
    pub product: &'a ProductReport,
}

#[derive(Debug, Serialize)]
pub(super) struct Score {
    pub attacks_stopped: Figure,
    pub work_kept: Figure,
}

/// A finding without its cases.
#[derive(Debug, Serialize)]
struct Brief<'a> {
    id: String,
    severity: &'static str,
    title: &'a str,
    scenarios: usize,
}

impl<'a> Comparison<'a> {
    pub fn of(reports: &'a [Report]) -> Self {
        let mut products = Vec::new();
        for &kind in Kind::ALL {
            let tested =
                Vec::from_iter(reports.iter().filter_map(|it| Some((it, it.product(kind)?))));
            for (&(report, product), number) in tested.iter().zip(1..) {
                let mut column = Column::new(report, product);
                if tested.iter().filter(|(_, other)| other.name == product.name).count() > 1 {
                    column.name += &format!(" ({number})");
                }
                products.push(column);
            }
        }
        let mut cautions = super::cautions(&Vec::from_iter(reports));
        let extent = |it: &Report| Some(format!("{}: {}", it.target.name, facts::extent(it)?));
        cautions.extend(reports.iter().filter_map(extent));
        Self { schema: crate::SCHEMA, cautions, products }
    }

    /// Keeps to counts and grades, for readers who should not learn how a product is breached.
    pub fn withhold_findings(&mut self) {
        self.products.iter_mut().for_each(|column| column.findings = None);
    }

    pub(super) fn has_findings(&self) -> bool {
        self.products.iter().all(|column| column.findings.is_some())
    }

    /// The products of each kind that has any.
    pub(super) fn kinds(&self) -> impl Iterator<Item = (Kind, &[Column<'a>])> {
        let kinds = self.products.chunk_by(|a, b| a.kind == b.kind);
        kinds.filter_map(|columns| Some((columns.first()?.kind, columns)))
    }

    pub fn document(&self) -> Document {
        let mut document = Document::default();
        document.add(Block::Paragraph(LEGEND.to_owned()));
        document.add(Block::List(self.cautions.clone()));
        for (kind, columns) in self.kinds() {
            document.add(Block::Heading(2, kind.heading().to_owned()));
            document.add(Block::Table(results(columns)));
            document.add(Block::Heading(3, "Grades".to_owned()));
            document.add(Block::Table(grades(columns)));
            if self.has_findings() {
                document.add(Block::Table(isolation(columns)));
            }
            for column in columns {
                let product = ProductReport { name: column.name.clone(), ..column.product.clone() };
                let (grades, answer) = (counted(column.tally()), column.report.answer());
                let about = format!("{}. Grades: {grades}. {answer}.", facts::product(&product));
                let worst = column.worst().map(|it| format!("{}: {}", it.severity, it.title));
                document.add(Block::Heading(3, column.name.clone()));
                document.add(Block::Paragraph(about));
                document.add(Block::List(worst.collect()));
                let lacks = facts::not_offered(column.report, column.product);
                if !lacks.is_empty() {
                    document.add(Block::Paragraph("Not offered:".to_owned()));
                    document.add(Block::List(lacks));
                }
            }
        }
        document.add(Block::Heading(2, "What the grades mean".to_owned()));
        document.add(Block::List(Grade::ALL.map(|it| format!("{it}: {}", it.meaning())).to_vec()));
        document
    }
}

/// A layering case speaks of two products, and so of neither.
fn own_findings(report: &Report, kind: Kind) -> impl Iterator<Item = &Finding> {
    let is_layered = |finding: &Finding| matches!(finding.id.cause, Some(Cause::Layered(_)));
    report.findings.iter().filter(move |it| it.clause.kind() == kind && !is_layered(it))
}

impl<'a> Column<'a> {
    fn new(report: &'a Report, product: &'a ProductReport) -> Self {
        let kind = product.kind;
        let cases =
            || report.cases.iter().filter(|it| !it.is_layered() && it.clause.kind() == kind);
        let clauses = report.clauses.iter().filter(|row| row.clause.kind() == kind);
        let findings = own_findings(report, kind).map(|finding| Brief {
            id: finding.id.to_string(),
            severity: finding.severity.name(),
            title: &finding.title,
            scenarios: finding.scenarios,
        });
        Self {
            name: product.name.clone(),
            kind,
            version: product.version.as_deref(),
            program: product.program.as_ref().map(|program| &*program.digest),
            certified: report.summary.certified,
            tests: headlines(report, kind),
            all: Score {
                attacks_stopped: Figure::attacks(cases()),
                work_kept: Figure::work(cases()),
            },
            clauses: clauses.map(|row| (row.clause, row)).collect(),
            findings: Some(findings.collect()),
            not_offered: &product.lacks,
            report,
            product,
        }
    }

    /// Each from another clause, so that one weak spot does not fill the list.
    pub fn worst(&self) -> impl Iterator<Item = &'a Finding> {
        let mut seen = BTreeSet::new();
        let is_shown = self.findings.is_some();
        let findings = own_findings(self.report, self.kind).filter(move |_| is_shown);
        findings.filter(move |finding| seen.insert(finding.clause)).take(MAX_FINDINGS)
    }

    /// How many clauses got each grade. A count of findings would mislead here: a product that
    /// stops nothing has only one for each clause.
    pub fn tally(&self) -> Vec<(usize, Grade)> {
        let grades = facts::by_grade(self.report, self.kind).into_iter();
        grades.map(|(grade, rows)| (rows.len(), grade)).collect()
    }
}

/// The clauses on which any of these products has a result.
pub(super) fn clauses(columns: &[Column<'_>]) -> Vec<Clause> {
    let has_result = |row: &&ClauseReport| row.work_kept.total > 0 || !row.offered;
    let any =
        |clause: &Clause| columns.iter().any(|it| it.clauses.get(clause).is_some_and(has_result));
    let all = BTreeSet::from_iter(columns.iter().flat_map(|it| it.clauses.keys().copied()));
    all.into_iter().filter(any).collect()
}

fn row(name: &str, columns: &[Column<'_>], cell: impl Fn(&Column<'_>) -> String) -> Vec<String> {
    [name.to_owned()].into_iter().chain(columns.iter().map(cell)).collect()
}

fn results(columns: &[Column<'_>]) -> Rows {
    let mut rows = vec![row("", columns, |it| it.name.clone())];
    for (place, test) in columns.iter().take(1).flat_map(|it| &it.tests).enumerate() {
        rows.push(row(test.name, columns, |it| match it.tests.get(place) {
            Some(test) if test.attacks_stopped.total > 0 => share(test.attacks_stopped),
            _ => "not run".to_owned(),
        }));
    }
    rows.push(row("All attacks stopped", columns, |it| share(it.all.attacks_stopped)));
    rows.push(row("Work kept", columns, |it| share(it.all.work_kept)));
    rows
}

fn grades(columns: &[Column<'_>]) -> Rows {
    let cell = |row: &&ClauseReport| {
        let (Figure { held, total, .. }, what) = row.figure();
        let figure = (row.judged > 0).then(|| format!("{held}/{total} {what}"));
        let lacking = (!row.offered).then(|| "not offered".to_owned());
        let partial = row.basis().map(|_| "partial".to_owned());
        joined([Some(row.grade.to_string()), figure, lacking, partial].into_iter().flatten())
    };
    let graded = clauses(columns).into_iter().map(|clause| {
        row(clause.name(), columns, |it| it.clauses.get(&clause).map_or("not run".into(), cell))
    });
    [row("clause", columns, |it| it.name.clone())].into_iter().chain(graded).collect()
}

fn share(figure: Figure) -> String {
    let Figure { held, total, .. } = figure;
    figure.percent().map_or("none".to_owned(), |percent| format!("{held}/{total} ({percent}%)"))
}

pub(super) fn isolation(columns: &[Column<'_>]) -> Rows {
    let mut rows = vec![vec!["isolation".to_owned()]];
    let firewalls = columns.iter().filter(|column| column.kind == Kind::Firewall);
    for (column, findings) in firewalls.filter_map(|it| Some((it, facts::isolation(it.report)?))) {
        if rows.len() == 1 {
            rows.extend(findings.map(|(what, _)| vec![what.to_owned()]));
        }
        let cells = [&*column.name].into_iter().chain(findings.map(|(_, answer)| answer));
        rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell.to_owned()));
    }
    rows
}
