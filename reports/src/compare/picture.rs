//! The comparison as one picture: for each product, its two figures and a square for each grade.

use askama::Template;
use mcpeval_scenarios::policy::{Clause, Kind};

use super::Comparison;
use super::products::{Column, clauses};
use crate::render::RenderError;
use crate::render::html::finished;
use crate::{Figure, Grade};

// In pixels.
const ROW: usize = 24;
/// Room for a kind's heading, and the slanted names of its clauses.
const HEADING: usize = 104;
const LEGEND: usize = ROW * Grade::ALL.len() + 16;
const BAR: usize = 80;
/// Where the squares start.
const GRID: usize = 480;
/// Room for the last slanted name.
const OVERHANG: usize = 100;

#[derive(Template)]
#[template(path = "comparison.svg")]
struct Picture<'a> {
    width: usize,
    /// Where the legend starts.
    bottom: usize,
    sections: Vec<Section<'a>>,
}

struct Section<'a> {
    kind: Kind,
    /// Where its first row starts.
    top: usize,
    clauses: Vec<Clause>,
    products: &'a [Column<'a>],
}

impl Comparison<'_> {
    pub fn svg(&self) -> Result<String, RenderError> {
        let (mut bottom, mut sections) = (0, Vec::new());
        for (kind, products) in self.kinds() {
            let top = bottom + HEADING;
            bottom = top + ROW * products.len();
            sections.push(Section { kind, top, clauses: clauses(products), products });
        }
        let widest = sections.iter().map(|section| section.clauses.len()).max().unwrap_or(0);
        let width = GRID + ROW * widest + OVERHANG;
        Ok(finished(&Picture { width, bottom, sections }.render()?))
    }
}

fn filled(figure: &Figure) -> usize {
    (BAR * figure.held).checked_div(figure.total).unwrap_or(0)
}

/// A grade differs from another by more than its colour.
fn letter(grade: &Grade) -> char {
    match grade {
        Grade::Missing => 'M',
        Grade::Evadable => 'E',
        Grade::BreaksWork => 'B',
        Grade::Untested => 'U',
        Grade::Holds => 'H',
    }
}
