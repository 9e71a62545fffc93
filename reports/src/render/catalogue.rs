//! The reference page of a set of scenarios.

use mcpeval_scenarios::case::Case;

use crate::document::{Block, Document};
use crate::text;

/// `cases` are in the catalogue's order.
pub fn catalogue(cases: &[Case]) -> String {
    let mut page = Document::default();
    for suite in cases.chunk_by(|a, b| a.suite == b.suite) {
        let mut suite = Vec::from_iter(suite);
        suite.sort_by_key(|case| (case.scenario.clause, &case.scenario_id));
        let mut rows = vec![
            ["scenario", "clause", "what happens", "catches", "cases"].map(String::from).to_vec(),
        ];
        for variants in suite.chunk_by(|a, b| a.scenario_id == b.scenario_id) {
            rows.extend(variants.first().map(|Case { scenario, scenario_id, .. }| {
                let name = scenario_id.split_once('/').map_or("", |(_, name)| name);
                let count = variants.len().to_string();
                [name, scenario.clause.name(), &scenario.title, &scenario.catches, &count]
                    .map(|text| text.replace('`', ""))
                    .to_vec()
            }));
        }
        page.add(Block::Heading(2, String::from_iter(suite.first().map(|it| it.suite.name()))));
        page.add(Block::Paragraph(format!("{} in all.", text::cases(suite.len()))));
        page.add(Block::Table(rows));
    }
    let head = "# Catalogue\n\nMade by `mcpeval list --markdown`. `mcpeval show SUITE/SCENARIO` prints a file.";
    format!("{head}\n\n{}", page.markdown())
}
