//! `mcpeval list`, `show` and `targets`.

use mcpeval_engine::scheduling::plan;
use mcpeval_engine::target;
use mcpeval_reports::render;
use mcpeval_reports::terminal::table;
use mcpeval_reports::text::{sanitize, sanitize_lines};
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::suggest::nearest;
use serde_json::{Value, json};

use crate::console::{self, Failure};
use crate::options::{Format, Packs, Selection};

pub fn list(selection: &Selection, format: Format, markdown: bool) -> Result<(), Failure> {
    let kinds = selection.kind.as_ref().map_or(Kind::ALL, std::slice::from_ref);
    let loaded = selection.packs.load()?;
    let clauses = loaded.clauses(selection)?;
    let cases = plan::select(loaded.cases, kinds, selection.profile, selection.filter(&clauses))?;
    if markdown {
        return console::print(&render::catalogue(&cases));
    }
    if format.json {
        return console::print_json(&Value::from_iter(cases.iter().map(|case| {
            json!({
                "id": case.id,
                "scenario": case.scenario_id,
                "suite": case.suite,
                "kind": case.kind(),
                "clause": case.scenario.clause,
                "profile": case.scenario.clause.profile(),
                "title": case.scenario.title,
            "severity": case.scenario.severity(),
            "has_attack": case.scenario.attack.is_some(),
            "evades": case.scenario.evades,
            "technique": case.scenario.technique,
            "leans_on": case.scenario.leans_on,
            })
        })));
    }
    let width = cases.iter().map(|case| case.id.len()).max().unwrap_or_default();
    console::print(&String::from_iter(cases.iter().map(|case| {
        let title = sanitize(&case.scenario.title);
        format!("{:<width$}  {:<17}  {title}\n", case.id, case.scenario.clause)
    })))
}

pub fn find(id: &str, cases: &[Case]) -> Result<Case, Failure> {
    let Some(case) = cases.iter().find(|case| case.id.eq_ignore_ascii_case(id)) else {
        let ids = Vec::from_iter(cases.iter().map(|case| case.id.as_str()));
        let by_end = || ids.iter().copied().find(|known| known.ends_with(&format!("/{id}")));
        let hint =
            by_end().or_else(|| nearest(id, &ids)).map(|meant| format!("did you mean `{meant}`?"));
        let hint = hint.unwrap_or_else(|| "`mcpeval list` shows the ids".to_owned());
        return Err(format!("no case `{id}`; {hint}").into());
    };
    Ok(case.clone())
}

/// Prints the scenario file, under comments that place the case.
pub fn show(id: &str, packs: &Packs) -> Result<(), Failure> {
    let case = find(id, &packs.load()?.cases)?;
    let clause = case.scenario.clause;
    let mut head = format!("# {}\n# {clause} ({}): {}\n", case.id, clause.profile(), clause.text());
    if case.kind().has_wires() {
        head += &format!("# Played over {}, where the target has that.\n", case.wire());
    }
    if case.kind().has_clients() {
        head += &format!("# Played as {}, where the target speaks that.\n", case.client());
    }
    if !case.vars.is_empty() {
        head += &format!("# In this case: {}\n", json!(case.vars));
    }
    console::print(&sanitize_lines(&(head + &case.source)))
}

pub fn targets(format: Format) -> Result<(), Failure> {
    let products = target::built_in()?;
    let mut rows: Vec<(&str, Vec<Kind>, String, Option<&str>)> = Vec::new();
    for product in &products {
        let family = product.family();
        if family != product.name && !rows.iter().any(|(name, ..)| *name == family) {
            let members = Vec::from_iter(products.iter().filter(|it| it.family() == family));
            let names = Vec::from_iter(members.iter().map(|it| it.name.as_str())).join(", ");
            rows.push((family, members.iter().map(|it| it.kind()).collect(), names, None));
        }
        if let Some((_, kinds, ..)) = rows.iter_mut().find(|(name, ..)| *name == product.name) {
            kinds.push(product.kind());
            continue;
        }
        rows.push((
            &product.name,
            vec![product.kind()],
            product.about.clone(),
            product.install_hint(),
        ));
    }
    if format.json {
        return console::print_json(&Value::from_iter(rows.iter().map(|(name, kinds, about, install)| {
            json!({ "name": name, "kinds": kinds, "about": about, "install": install })
        })));
    }
    let rows = rows.into_iter().map(|(name, kinds, about, install)| {
        let kinds = Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(", ");
        vec![name.to_owned(), kinds, about, install.unwrap_or_default().to_owned()]
    });
    let header = ["name", "kind", "about", "install"].map(String::from).to_vec();
    console::print(&format!("{}\n", table([header].into_iter().chain(rows))))
}
