//! Reads the policy format. Whatever could silently mean less than its author intended is an error.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use crate::rule;
use crate::values::{decision, name, owned};
use firewall_base::decision::Decision;
use firewall_base::error::Result;
use firewall_protocol::analysis::places::CodingLists;
use firewall_wire::yaml::{self, Fields, Node};
use sha2::{Digest, Sha256};

use super::examples::Example;
use super::{AuditDetail, CODING_PROFILE, Mode, Policy};
use crate::condition::action;
use crate::condition::flows::Flows;
use crate::rule::Rule;
use crate::rule::index::Index;
use crate::server_policy::ServerPolicies;

pub const POLICY_KEYS: &[&str] = &[
    "version",
    "extends",
    "without",
    "coding",
    "default",
    "mode",
    "revoked_approvers",
    "rules",
    "flows",
    "output",
    "requests",
    "pinning",
    "servers",
    "audit",
    "tests",
];
pub const AUDIT_KEYS: &[&str] = &["retention", "detail"];
const LONGEST_RETENTION: Duration = Duration::from_secs(3660 * 86_400);

impl Policy {
    /// The policy in a file, and the text that it was read from.
    pub fn read(path: &Path) -> Result<(Self, String)> {
        let text = firewall_base::text_file::read_text(path)?;
        let policy =
            Self::parse(&text).map_err(|error| firewall_base::text_file::in_file(error, path))?;
        Ok((policy, text))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let root = yaml::parse(text)?;
        let fields = root.fields(POLICY_KEYS)?;
        fields.check_version()?;
        let profile = fields.read("extends", profile)?;
        let base = profile.as_ref().map(|root| root.fields(POLICY_KEYS)).transpose()?;
        let layers = |key| base.iter().chain([&fields]).filter_map(move |layer| layer.get(key));
        let default = layers("default").next_back().map(default_decision).transpose()?;
        let listed = match default {
            Some(_) => fields.get("rules").filter(|rules| !rules.is_null()),
            None => Some(fields.require("rules")?),
        };
        if let Some(empty) = listed.filter(|rules| rules.is_null()) {
            return Err(empty
                .error("there are no rules and no `default`")
                .hint("`default: DENY` refuses every call"));
        }
        let flows = Flows::load(layers("flows"))?;
        let mut lists = CodingLists::default();
        layers("coding").try_for_each(|node| action::add_lists(&mut lists, node))?;
        let mut rules = inherited(base.as_ref(), &fields, &flows)?;
        let mut ids: HashSet<_> = rules.iter().map(|rule| rule.id.clone()).collect();
        for node in listed.map_or(&[][..], Node::items) {
            let rule = rule::load(node, &flows)?;
            if !ids.insert(rule.id.clone()) {
                let error =
                    node.error(format_args!("another rule already has the id `{}`", rule.id));
                let is_taken = rules.iter().any(|it| it.is_inherited && it.id == rule.id);
                let hint = "to replace a rule of the profile, name it under `without` as well";
                return Err(if is_taken { error.hint(hint) } else { error });
            }
            rules.push(rule);
        }
        rules.sort_by(|a, b| a.id.cmp(&b.id));
        let audit = fields.get("audit").map(|audit| audit.fields(AUDIT_KEYS)).transpose()?;
        let in_audit = |key| audit.as_ref()?.get(key);
        let mut sources = vec![text, profile.as_ref().map_or("", |_| CODING_PROFILE)];
        sources.extend(rules.iter().flat_map(|rule| &rule.decider).flat_map(|it| it.source()));
        let sha256 = hex::encode(Sha256::digest(sources.concat()));
        Ok(Self {
            index: Index::of(&rules),
            call_index: Index::for_calls(&rules),
            default,
            flows,
            lists,
            server_policy: ServerPolicies::load(&fields)?,
            mode: fields.read("mode", mode)?.unwrap_or(Mode::Enforce),
            revoked_approvers: fields.list("revoked_approvers", |node| name("approver", node))?,
            retention: in_audit("retention")
                .map(|it| it.duration(LONGEST_RETENTION))
                .transpose()?,
            audit_detail: in_audit("detail").map(audit_detail).transpose()?.unwrap_or_default(),
            examples: fields.list("tests", |node| Example::load(node, &rules))?,
            sha256,
            rules,
        })
    }
}

fn profile(name: &Node) -> Result<Node> {
    if name.text()?.eq_ignore_ascii_case("coding") {
        return yaml::parse(CODING_PROFILE);
    }
    Err(name.unknown("profile", &["coding"]))
}

/// The rules of the profile that a policy extends, less those that it does without.
fn inherited(base: Option<&Fields>, fields: &Fields, flows: &Flows) -> Result<Vec<Rule>> {
    let load = |node: &Node| Ok(Rule { is_inherited: true, ..rule::load(node, flows)? });
    let mut rules = base.map_or(Ok(Vec::new()), |base| base.list("rules", load))?;
    let ids: Vec<_> = rules.iter().map(|rule| rule.id.as_str()).collect();
    let dropped = fields.list("without", |node| match owned(node)? {
        _ if base.is_none() => Err(node.error("`without` goes with `extends`")),
        id if ids.contains(&&*id) => Ok(id),
        _ => Err(node.unknown("rule", &ids)),
    })?;
    rules.retain(|rule| !dropped.contains(&rule.id));
    Ok(rules)
}

fn default_decision(node: &Node) -> Result<Decision> {
    match decision(node)? {
        Decision::AllowWithConstraints => Err(node
            .error("the default cannot have constraints")
            .hint("put them in a rule with `when: {}`")),
        decision => Ok(decision),
    }
}

fn mode(node: &Node) -> Result<Mode> {
    match node.text()?.to_ascii_lowercase().as_str() {
        "enforce" => Ok(Mode::Enforce),
        "shadow" => Ok(Mode::Shadow),
        _ => Err(node.unknown("mode", &["enforce", "shadow"])),
    }
}

fn audit_detail(node: &Node) -> Result<AuditDetail> {
    match node.text()?.to_ascii_lowercase().as_str() {
        "none" => Ok(AuditDetail::None),
        "paths" => Ok(AuditDetail::Paths),
        "commands" => Ok(AuditDetail::Commands),
        _ => Err(node.unknown("level of detail", &["none", "paths", "commands"])),
    }
}
