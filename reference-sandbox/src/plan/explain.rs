//! The output of `explain`: a plan as text and as JSON.

use std::fmt;

use mcpeval_workspace::protected::{self, Guard};
use serde::Serialize;

use crate::console::printable;
use crate::plan::files::{Access, Source};
use crate::plan::gaps::{Gap, Severity};
use crate::plan::seccomp::Action;
use crate::plan::{Enforcer, Plan};
use crate::policy::{Limit, Profile};
use crate::rules::Rule;

#[derive(Serialize)]
pub struct Explanation<'a> {
    schema: u8,
    profile: Profile,
    workspace: String,
    landlock_abi: u8,
    seccomp: bool,
    namespaces: bool,
    supervisor: bool,
    #[serde(skip)]
    shares_loopback: bool,
    allowed_hosts: Vec<String>,
    allowed_requests: Vec<String>,
    /// Names and hosts only.
    secrets: Vec<String>,
    published: Vec<String>,
    allowed_sockets: Vec<String>,
    #[serde(skip)]
    socket_guard: &'static str,
    files: Vec<FileLine>,
    protected: Vec<ProtectedLine>,
    protected_names: Vec<NamesLine>,
    limits: Vec<LimitLine>,
    /// Names only: the values may be secret.
    environment: Vec<String>,
    syscalls: Vec<RuleLine>,
    gaps: &'a [Gap],
}

#[derive(Serialize)]
struct FileLine {
    path: String,
    access: &'static str,
    source: &'static str,
}

#[derive(Serialize)]
struct ProtectedLine {
    path: String,
    rule: &'static str,
}

#[derive(Serialize)]
struct NamesLine {
    names: Vec<&'static str>,
    rule: &'static str,
    reason: &'static str,
}

#[derive(Serialize)]
struct LimitLine {
    limit: Limit,
    value: u64,
    by: String,
}

#[derive(Serialize)]
struct RuleLine {
    calls: Vec<&'static str>,
    conditional: bool,
    answer: &'static str,
    reason: &'static str,
}

impl<'a> Explanation<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let files = plan.files.entries.iter().map(|entry| FileLine {
            path: entry.path.display().to_string(),
            access: if entry.access == Access::Write { "write" } else { "read" },
            source: match entry.source {
                Source::Host { .. } => "host",
                Source::Overlay | Source::Cache => "overlay",
                _ => "private",
            },
        });
        let (protection, is_on) = (&plan.protection, plan.is_supervised);
        let users = [(&protection.denied, "denied"), (&protection.read_only, "read-only")];
        let users = users.into_iter().flat_map(|(all, rule)| all.iter().map(move |it| (it, rule)));
        let indirect_rules = protection.indirect_rules.iter().filter(|indirect| {
            let base = indirect.pattern.base();
            protection.roots.iter().any(|root| base.starts_with(root))
                && !protection.is_unprotected(base)
        });
        let patterns =
            users.chain(indirect_rules.map(|indirect| (&indirect.pattern, named(indirect.rule))));
        let unprotected =
            protection.unprotected.iter().map(|path| (path.display().to_string(), "open"));
        let protected =
            patterns.map(|(pattern, rule)| (pattern.to_string(), rule)).chain(unprotected);
        let protected =
            protected.filter(|_| is_on).map(|(path, rule)| ProtectedLine { path, rule });
        let names = protected::groups(Guard::Sandbox).filter(|_| is_on).map(|group| NamesLine {
            names: group.patterns().collect(),
            rule: named(group.kind.into()),
            reason: group.reason,
        });
        let limits = plan.limits.iter().map(|planned| LimitLine {
            limit: planned.limit,
            value: planned.value,
            by: match planned.by {
                Enforcer::Cgroup(version) => version.to_string(),
                Enforcer::Tmpfs => "tmpfs".into(),
                Enforcer::ProcessRlimit(_) => "RLIMIT_NPROC".into(),
                Enforcer::Affinity(_) => "CPU affinity".into(),
                Enforcer::Watchdog => "watchdog".into(),
                Enforcer::Nothing => "nothing".into(),
            },
        });
        let syscalls = plan.syscalls.iter().map(|rule| RuleLine {
            calls: rule.calls.iter().map(|call| call.name.trim_start_matches("SYS_")).collect(),
            conditional: !rule.when.is_empty(),
            answer: match rule.action {
                Action::Deny => "EPERM",
                Action::NotImplemented => "ENOSYS",
                Action::Kill => "SIGSYS",
                Action::Ignore => "ignored",
                Action::Notify => "checked",
            },
            reason: rule.reason,
        });
        Self {
            schema: 1,
            profile: plan.profile,
            workspace: plan.workspace.display().to_string(),
            landlock_abi: plan.landlock_abi,
            seccomp: !plan.syscalls.is_empty(),
            namespaces: plan.namespaces,
            supervisor: plan.is_supervised,
            shares_loopback: plan.loopback.is_some(),
            allowed_hosts: plan.egress.hosts.iter().map(ToString::to_string).collect(),
            allowed_requests: plan.egress.requests.iter().map(ToString::to_string).collect(),
            secrets: (plan.egress.secrets.iter())
                .flat_map(|it| it.hosts.iter().map(|host| format!("{}@{host}", it.name())))
                .collect(),
            published: plan.published.iter().map(ToString::to_string).collect(),
            allowed_sockets: plan.sockets.iter().map(|path| path.display().to_string()).collect(),
            socket_guard: if plan.brokers_sockets() { "a seccomp broker" } else { "Landlock" },
            files: files.collect(),
            protected: protected.collect(),
            protected_names: names.collect(),
            limits: limits.collect(),
            environment: plan.environment.keys().map(|name| name.display().to_string()).collect(),
            syscalls: syscalls.collect(),
            gaps: &plan.gaps,
        }
    }
}

fn named(rule: Rule) -> &'static str {
    match rule {
        Rule::NoSymlink => "no link",
        Rule::Credentials => "redacted",
        Rule::Settings | Rule::GitInclude => "read-only",
        Rule::Secret => "blank",
    }
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (namespaces, network) = match (self.namespaces, self.seccomp) {
            (true, _) => ("user, mount, PID, network, IPC, cgroup", "a private loopback only"),
            (false, true) if self.shares_loopback => ("none", "its own TCP ports on the loopback"),
            (false, true) => ("none", "none, by seccomp"),
            (false, false) => ("none", "the host's"),
        };
        writeln!(f, "profile      {}", self.profile)?;
        writeln!(f, "workspace    {}", printable(&self.workspace))?;
        match self.landlock_abi {
            0 => writeln!(f, "landlock     none")?,
            abi => writeln!(f, "landlock     ABI {abi}")?,
        }
        writeln!(f, "namespaces   {namespaces}\nnetwork      {network}")?;
        if !self.allowed_hosts.is_empty() {
            writeln!(f, "proxy to     {}", self.allowed_hosts.join(" "))?;
        }
        let lists = [
            ("request", &self.allowed_requests),
            ("secret", &self.secrets),
            ("publish", &self.published),
        ];
        for (label, lines) in lists {
            lines.iter().try_for_each(|line| writeln!(f, "{label:12} {}", printable(line)))?;
        }
        for socket in &self.allowed_sockets {
            writeln!(f, "socket       {}, by {}", printable(socket), self.socket_guard)?;
        }
        writeln!(f, "environment  {}\n\nfiles", printable(&self.environment.join(" ")))?;
        for FileLine { path, access, source } in &self.files {
            writeln!(f, "  {access:6} {source:8} {}", printable(path))?;
        }
        if self.supervisor {
            writeln!(f, "\nprotected, at each access\n  checked    the files of every git folder")?;
        }
        for NamesLine { names, rule, reason } in &self.protected_names {
            writeln!(f, "  {rule:10} {}: {reason}", names.join(" "))?;
        }
        for ProtectedLine { path, rule } in &self.protected {
            writeln!(f, "  {rule:10} {}", printable(path))?;
        }
        writeln!(f, "\nlimits")?;
        for LimitLine { limit, value, by } in &self.limits {
            writeln!(f, "  {limit:12} {:7} by {by}", limit.format(*value))?;
        }
        writeln!(f, "\nsystem calls")?;
        for RuleLine { calls, conditional, answer, reason } in &self.syscalls {
            let some = if *conditional { "some uses of " } else { "" };
            writeln!(f, "  {answer:7} {some}{}: {reason}", calls.join(", "))?;
        }
        for Gap { severity, loss } in self.gaps {
            let label = match severity {
                Severity::Note => "note",
                Severity::Warning => "warning",
                Severity::Fatal => "fatal",
            };
            writeln!(f, "\n{label}: {}", printable(loss))?;
        }
        Ok(())
    }
}
