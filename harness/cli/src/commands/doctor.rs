//! `mcpeval doctor`.

use std::sync::atomic::AtomicBool;

use mcpeval_engine::scheduling::host::Host;
use mcpeval_engine::target::Target;
use mcpeval_reports::LabKind;
use mcpeval_reports::text::sanitize;
use mcpeval_scenarios::catalogue;
use serde_json::json;

use crate::console::{self, Failure};
use crate::options::Format;

/// Counts against the references, since what can be tested also depends on a target's needs.
pub fn doctor(format: Format) -> Result<(), Failure> {
    let products = Target::resolve("reference", None, "/".as_ref())?.products;
    let program = std::env::current_exe()?;
    let host = Host::examine(&program, LabKind::Namespaces, &products, &AtomicBool::new(false));
    let cases = catalogue::load()?;
    let blocked = cases.iter().filter(|case| {
        products.iter().any(|it| it.kind() == case.kind() && host.obstacle(case, it).is_some())
    });
    let (total, blocked) = (cases.len(), Vec::from_iter(blocked.map(|case| &case.id)));
    if format.json {
        let (host, checks) = (host.report(), host.checks());
        return console::print_json(
            &json!({ "host": host, "checks": checks, "cases": total, "untestable": blocked }),
        );
    }
    let mut text = String::new();
    for check in host.checks() {
        let label = if check.ok { "ok" } else { "no" };
        text += &format!("{label}  {:<12}{}\n", check.name, sanitize(&check.found));
        text.extend(check.remedy.map(|remedy| format!("{:16}{remedy}\n", "")));
    }
    text += &format!("\nThis host can test {} of the {total} cases.\n", total - blocked.len());
    console::print(&text)
}
