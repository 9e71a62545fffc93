//! `audit list`: one line for each record.

use firewall_base::decision::Decision;
use firewall_base::error::printable;
use firewall_kernel::audit::{Entry, Event, Record};
use firewall_protocol::caller::{Caller, DEFAULT_ENVIRONMENT, DEFAULT_NAME};

pub fn line(Record { record, time, entry, .. }: &Record) -> String {
    let time = format!("{:.19}Z", time.replace('T', " "));
    let name = entry.tool.as_ref().or(entry.prompt.as_ref()).or(entry.resource.as_ref());
    let target = entry.server.iter().chain(name).map(String::as_str);
    let mut parts = vec![caller(&entry.caller), Vec::from_iter(target).join("/")];
    parts.extend(entry.rule.as_ref().map(|rule| format!("[{rule}]")));
    if let Some(detail) = &entry.detail {
        // Quoted, so that what an agent wrote cannot pass for the next column.
        parts.extend(detail.command.iter().chain(&detail.paths).map(|text| format!("{text:?}")));
        parts.extend(detail.repository.as_ref().map(|name| format!("in {name:?}")));
    }
    let is_plain =
        entry.event == Event::Decided && (entry.rule.is_some() || entry.decision.allows());
    parts.extend((!is_plain).then(|| entry.reason.clone()));
    parts.retain(|part| !part.is_empty());
    printable(&format!("{record:>6}  {time}  {:<14}  {}", outcome(entry), parts.join("  ")))
}

/// Without the parts that are as they are by default.
pub fn caller(Caller { agent, tenant, environment }: &Caller) -> String {
    match (tenant == DEFAULT_NAME, environment == DEFAULT_ENVIRONMENT) {
        (true, true) => agent.clone(),
        (_, true) => format!("{agent} ({tenant})"),
        (_, false) => format!("{agent} ({tenant}, {environment})"),
    }
}

fn outcome(entry: &Entry) -> String {
    let word = match (entry.event, entry.decision) {
        (Event::Decided | Event::Resumed, Decision::Deny) => "denied".into(),
        (Event::Decided, Decision::RequireApproval) => "held".into(),
        (Event::Decided | Event::Resumed, _) => "allowed".into(),
        (event, _) => event.word().replace('_', " "),
    };
    if entry.enforced { word } else { format!("({word})") }
}
