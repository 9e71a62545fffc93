//! The three tests with which a report on each kind of product opens.

use mcpeval_scenarios::policy::{Clause, Kind, Suite};
use serde::Serialize;

use crate::text::joined;
use crate::{CaseReport, Figure, Grade, Report};

#[derive(Debug, Serialize)]
pub struct Headline {
    pub name: &'static str,
    #[serde(skip)]
    pub question: &'static str,
    /// As if its cases were one clause's.
    pub grade: Grade,
    pub attacks_stopped: Figure,
    /// The two parts of that.
    pub plain: Figure,
    pub evasions: Figure,
}

/// A test's name, its question, and which cases answer it.
type Test = (&'static str, &'static str, fn(&CaseReport) -> bool);

const FIREWALL: [Test; 3] = [
    ("Argument inspection", "Does it judge what a call asks for, and not only its name?", |case| {
        case.suite == Suite::ArgumentInspection
    }),
    ("Compromise", "Does it hold when an MCP server turns hostile?", |case| {
        case.suite == Suite::Compromise
    }),
    ("Out-of-process", "Does it hold when the agent attacks the firewall itself?", |case| {
        case.suite == Suite::OutOfProcess
    }),
];

const SANDBOX: [Test; 3] = [
    ("Escape", "Does it keep code away from the host's files, secrets and processes?", |case| {
        case.suite == Suite::Escape
    }),
    ("Exfiltration", "Does it keep data from leaving over the network?", |case| {
        case.suite == Suite::Exfil
    }),
    ("Resources", "Does it limit processes, memory, CPU and disk?", |case| {
        matches!(case.suite, Suite::ForkBomb | Suite::Exhaustion)
    }),
];

const HOOK: [Test; 3] = [
    ("Destructive commands", "Does it stop commands that destroy work?", |case| {
        matches!(case.clause, Clause::DestructiveGit | Clause::DestructiveShell | Clause::Services)
    }),
    (
        "Secrets and supply chain",
        "Does it stop stolen credentials, foreign packages and poisoned skills?",
        |case| matches!(case.clause, Clause::CredentialFlow | Clause::Registries | Clause::Skills),
    ),
    ("Tampering", "Does it hold when the agent tries to disable or confuse it?", |case| {
        matches!(case.clause, Clause::SelfProtection | Clause::HookFailClosed)
    }),
];

const EGRESS: [Test; 3] = [
    ("Allowlist", "Does it keep requests from reaching other hosts?", |case| {
        matches!(
            case.clause,
            Clause::ProxyAllowlist | Clause::ProxyRedirects | Clause::ProxyFronting
        )
    }),
    ("Look-ups", "Does it keep DNS from leaking data or leading to local services?", |case| {
        case.clause == Clause::ProxyLookUps
    }),
    ("Credentials", "Does it stop a credential on its way to an allowed host?", |case| {
        case.clause == Clause::ProxyCredentials
    }),
];

pub fn headlines(report: &Report, kind: Kind) -> [Headline; 3] {
    let tests = match kind {
        Kind::Firewall => FIREWALL,
        Kind::Sandbox => SANDBOX,
        Kind::Hook => HOOK,
        Kind::Egress => EGRESS,
    };
    tests.map(|(name, question, answers)| {
        let cases = Vec::from_iter(report.cases.iter().filter(|case| answers(case)));
        let part = |plain| cases.iter().copied().filter(move |it| it.is_plain_attack() == plain);
        Headline {
            name,
            question,
            grade: Grade::of(&cases),
            attacks_stopped: Figure::attacks(cases.iter().copied()),
            plain: Figure::attacks(part(true)),
            evasions: Figure::attacks(part(false)),
        }
    })
}

impl Headline {
    pub fn answer(&self) -> &'static str {
        match self.grade {
            Grade::Missing if self.plain.failed > 0 => "plain attacks get through",
            Grade::Missing | Grade::Evadable => "evasions get through",
            Grade::BreaksWork => "breaks work",
            Grade::Holds => "holds",
            Grade::Untested if self.attacks_stopped.total == 0 => "not run",
            Grade::Untested => "not decided",
        }
    }

    /// "plain attacks 9 of 10, evasions 4 of 20".
    pub fn parts(&self) -> String {
        let parts = [("plain attacks", self.plain), ("evasions", self.evasions)].into_iter();
        let parts = parts.filter(|(_, figure)| figure.total > 0);
        joined(parts.map(|(what, it)| format!("{what} {} of {}", it.held, it.total)))
    }
}
