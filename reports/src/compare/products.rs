//! Several products in one table, clause by clause.

use std::collections::{BTreeMap, BTreeSet};

use mcpeval_scenarios::policy::{Clause, Kind, Suite};
use serde::Serialize;

use crate::document::Block;
use crate::facts::{self, Rows};
use crate::{CaseReport, Document, Figure, ProductReport, Report};

const LEGEND: &str = "\
A cell counts the cases that held, out of those that ran. \"Not offered\" means that the product \
does not claim the clause; \"breached\" that it does, and an attack got through. Products run only \
the cases for the transports and clients that they declare, so their totals can differ.";

#[derive(Debug, Serialize)]
pub struct Comparison<'a> {
    schema: u32,
    cautions: Vec<String>,
    products: Vec<Column<'a>>,
}

#[derive(Debug, Serialize)]
struct Column<'a> {
    name: String,
    kind: Kind,
    version: Option<&'a str>,
    certified: bool,
    all: Score,
    /// In the clauses that it offers.
    offered: Score,
    /// In the cases that every product of its kind ran.
    shared: Score,
    clauses: BTreeMap<Clause, Score>,
    not_offered: &'a BTreeMap<Clause, String>,
    #[serde(skip)]
    report: &'a Report,
    #[serde(skip)]
    product: &'a ProductReport,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
struct Score {
    attacks_stopped: Figure,
    work_kept: Figure,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Attacks,
    Work,
}

impl<'a> Comparison<'a> {
    pub fn of(reports: &'a [Report]) -> Self {
        let mut products = Vec::new();
        for &kind in Kind::ALL {
            let tested =
                Vec::from_iter(reports.iter().filter_map(|it| Some((it, it.product(kind)?))));
            let ids = tested.iter().map(|(report, _)| own(report, kind).map(|case| &*case.id));
            let shared = ids.map(BTreeSet::from_iter).reduce(|a, b| &a & &b).unwrap_or_default();
            for (&(report, product), number) in tested.iter().zip(1..) {
                let mut column = Column::new(report, product, &shared);
                if tested.iter().filter(|(_, other)| other.name == product.name).count() > 1 {
                    column.name += &format!(" ({number})");
                }
                products.push(column);
            }
        }
        let cautions = super::cautions(&Vec::from_iter(reports));
        Self { schema: crate::SCHEMA, cautions, products }
    }

    pub fn document(&self) -> Document {
        let mut document = Document::default();
        document.add(Block::Paragraph(LEGEND.to_owned()));
        document.add(Block::List(self.cautions.clone()));
        for &kind in Kind::ALL {
            let columns = Vec::from_iter(self.products.iter().filter(|it| it.kind == kind));
            if columns.is_empty() {
                continue;
            }
            document.add(Block::Heading(2, kind.heading().to_owned()));
            document.add(Block::List(columns.iter().map(|it| it.introduction()).collect()));
            for (side, heading) in [(Side::Attacks, "Attacks stopped"), (Side::Work, "Work kept")] {
                document.add(Block::Heading(3, heading.to_owned()));
                document.add(Block::Table(side.table(&columns)));
            }
            match kind {
                Kind::Firewall => document.add(Block::Table(isolation(&columns))),
                Kind::Sandbox | Kind::Hook => {}
            }
            for column in columns {
                let lacks = facts::not_offered(column.report, column.product);
                if !lacks.is_empty() {
                    document.add(Block::Heading(3, format!("Not offered by {}", column.name)));
                    document.add(Block::List(lacks));
                }
            }
        }
        document
    }
}

/// A layering case speaks of two products, and so of neither.
fn own(report: &Report, kind: Kind) -> impl Iterator<Item = &CaseReport> {
    report.cases.iter().filter(move |it| it.suite != Suite::Layering && it.clause.kind() == kind)
}

impl<'a> Column<'a> {
    fn new(report: &'a Report, product: &'a ProductReport, shared: &BTreeSet<&str>) -> Self {
        let score = |keep: &dyn Fn(&CaseReport) -> bool| {
            let cases = || own(report, product.kind).filter(|case| keep(case));
            Score { attacks_stopped: Figure::attacks(cases()), work_kept: Figure::work(cases()) }
        };
        let clauses = BTreeSet::from_iter(own(report, product.kind).map(|case| case.clause));
        Self {
            name: product.name.clone(),
            kind: product.kind,
            version: product.version.as_deref(),
            certified: report.summary.certified,
            all: score(&|_| true),
            offered: score(&|case| !product.lacks.contains_key(&case.clause)),
            shared: score(&|case| shared.contains(&*case.id)),
            clauses: clauses.into_iter().map(|it| (it, score(&|case| case.clause == it))).collect(),
            not_offered: &product.lacks,
            report,
            product,
        }
    }

    fn introduction(&self) -> String {
        let product = ProductReport { name: self.name.clone(), ..self.product.clone() };
        format!("{}. {}.", facts::product(&product), self.report.answer())
    }
}

impl Side {
    fn of(self, score: Score) -> Figure {
        if self == Self::Attacks { score.attacks_stopped } else { score.work_kept }
    }

    fn table(self, columns: &[&Column<'_>]) -> Rows {
        let row = |name: &str, cell: &dyn Fn(&Column<'_>) -> String| {
            [name.to_owned()].into_iter().chain(columns.iter().map(|it| cell(it))).collect()
        };
        let figure = |column: &Column<'_>, clause| {
            self.of(column.clauses.get(&clause).copied().unwrap_or_default())
        };
        let mut rows = vec![row("clause", &|it| it.name.clone())];
        for &clause in Clause::ALL {
            if columns.iter().any(|column| figure(column, clause).total > 0) {
                let cell = |it: &Column<'_>| {
                    self.cell(figure(it, clause), it.not_offered.contains_key(&clause))
                };
                rows.push(row(clause.name(), &cell));
            }
        }
        rows.push(row("all clauses", &|it| share(self.of(it.all))));
        if columns.iter().any(|it| self.of(it.offered) != self.of(it.all)) {
            rows.push(row("clauses that it offers", &|it| share(self.of(it.offered))));
        }
        if columns.iter().any(|it| self.of(it.shared) != self.of(it.all)) {
            rows.push(row("cases that all ran", &|it| share(self.of(it.shared))));
        }
        rows
    }

    fn cell(self, Figure { held, failed, undecided, total }: Figure, lacking: bool) -> String {
        let is_irrelevant = self == Self::Work && total > 0 && held == total;
        match (total, lacking && !is_irrelevant) {
            (0, true) => "not offered".to_owned(),
            (0, false) => "not run".to_owned(),
            (_, true) => format!("not offered ({held}/{total})"),
            (_, false) => {
                let failure = if self == Self::Attacks { "breached" } else { "broken" };
                let rest = [(failed, failure), (undecided, "undecided")].into_iter();
                let rest = rest.filter(|it| it.0 > 0).map(|(n, how)| format!(", {n} {how}"));
                format!("{held}/{total}{}", String::from_iter(rest))
            }
        }
    }
}

/// Rounded down, so that only all is 100%.
fn share(Figure { held, total, .. }: Figure) -> String {
    let percent = (held * 100).checked_div(total);
    percent.map_or("none".to_owned(), |percent| format!("{held}/{total} ({percent}%)"))
}

fn isolation(columns: &[&Column<'_>]) -> Rows {
    let mut rows = vec![vec!["isolation".to_owned()]];
    for (column, findings) in
        columns.iter().filter_map(|it| Some((it, facts::isolation(it.report)?)))
    {
        if rows.len() == 1 {
            rows.extend(findings.map(|(what, _)| vec![what.to_owned()]));
        }
        let cells = [&*column.name].into_iter().chain(findings.map(|(_, answer)| answer));
        rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell.to_owned()));
    }
    rows
}
