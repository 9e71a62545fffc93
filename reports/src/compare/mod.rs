//! Reports side by side: one product over two runs, or several products.

mod changes;
mod page;
mod picture;
mod products;

pub use changes::Changes;
pub use products::Comparison;

use crate::Report;

/// Why these reports may not be weighed against each other as they stand.
fn cautions(reports: &[&Report]) -> Vec<String> {
    let differ = |part: fn(&Report) -> String| {
        reports.iter().zip(reports.iter().skip(1)).any(|(a, b)| part(a) != part(b))
    };
    let mut cautions = Vec::new();
    if differ(|it| format!("{} {} {}", it.mcpeval, it.policy, it.provenance.catalogue.digest)) {
        cautions.push("The runs used different versions of the suite.".to_owned());
    }
    if differ(|it| it.profile.to_string()) {
        cautions.push("The runs were of different profiles.".to_owned());
    }
    for report in reports.iter().filter(|report| report.interrupted) {
        cautions.push(format!("The run of {} was interrupted.", report.target.name));
    }
    cautions
}
