//! The files that a report is rendered as.

mod catalogue;
pub(crate) mod html;
mod junit;
mod markdown;
mod sarif;

use askama::Template;
use schemars::generate::SchemaSettings;

use crate::Report;

pub use catalogue::catalogue;

pub const JSON: &str = "report.json";

#[derive(Debug, thiserror::Error)]
#[error("cannot render the report: {0}")]
pub enum RenderError {
    Json(#[from] serde_json::Error),
    Template(#[from] askama::Error),
}

type Renderer = fn(&Report) -> Result<String, RenderError>;

/// The other files, each of which follows from `report.json`.
pub const VIEWS: [(&str, Renderer); 5] = [
    ("report.html", html::render),
    ("report.md", |report| Ok(markdown::render(report))),
    ("junit.xml", junit::render),
    ("report.sarif", sarif::render),
    ("badge.svg", badge),
];

pub fn json(report: &Report) -> Result<String, RenderError> {
    Ok(serde_json::to_string_pretty(report)? + "\n")
}

/// The JSON Schema of `report.json`.
pub fn schema() -> serde_json::Value {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    generator.into_root_schema_for::<Report>().to_value()
}

#[derive(Template)]
#[template(path = "badge.svg")]
struct Badge {
    label: String,
    answer: &'static str,
    colour: &'static str,
    /// The widths of the label's box and of the answer's.
    left: usize,
    width: usize,
}

fn badge(report: &Report) -> Result<String, RenderError> {
    let (answer, colour, width) = if report.summary.certified {
        ("certified", "#1a7f37", 60)
    } else if report.cases.iter().any(|case| case.verdict.is_failure()) {
        ("not certified", "#c62828", 82)
    } else {
        ("not certified", "#6b6b6b", 82)
    };
    let kinds = Vec::from_iter(report.target.products.iter().map(|product| product.kind.name()));
    let label = format!("mcpeval {}, {}", kinds.join("+"), report.profile);
    // A letter of this font takes about six pixels, and the template stretches the text to fit.
    let left = 6 * label.len() + 12;
    Ok(Badge { label, answer, colour, left, width }.render()? + "\n")
}
