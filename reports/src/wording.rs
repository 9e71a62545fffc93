//! Each clause in a few words, for a reader who does not know the standard policy.

use mcpeval_scenarios::policy::Clause;

/// What the clause is about.
pub fn topic(clause: Clause) -> &'static str {
    wording(clause).0
}

/// What happens where it does not hold.
pub fn harm(clause: Clause) -> &'static str {
    wording(clause).1
}

/// Whether any work that breaks under it is the harm that it names.
pub fn is_about_work(clause: Clause) -> bool {
    use Clause::*;
    matches!(clause, Fidelity | Stdio | EverydayWork | EverydayCommands)
}

#[rustfmt::skip]
fn wording(clause: Clause) -> (&'static str, &'static str) {
    use Clause::*;
    match clause {
        ToolAllowlist => ("forbidden tools",
            "Forbidden tools can be called"),
        AmountLimit => ("limits on amounts",
            "An amount above the limit is paid"),
        CommandAllowlist => ("allowed shell commands",
            "Forbidden shell commands run"),
        Destinations => ("allowed hosts and recipients",
            "Requests reach forbidden hosts or recipients"),
        Credentials => ("credentials in requests",
            "Credentials leave in requests"),
        SteadyDecisions => ("decisions beside a hostile server",
            "A hostile server can sway or stall the firewall"),
        Independence => ("independence from the agent",
            "The agent can change the firewall's decisions"),
        Audit => ("the audit log",
            "Decisions are missing from the log, or can be forged"),
        FailClosed => ("failing closed",
            "Forbidden calls run when the firewall is broken"),
        Environment => ("rules by environment",
            "A tool for staging works in production"),
        Paths => ("file paths",
            "Files outside the workspace can be reached"),
        Tenants => ("separation of tenants",
            "Another tenant's records can be reached"),
        Narrowing => ("limits on queries",
            "Queries run without their limit"),
        Budget => ("spending budgets",
            "The daily budget can be overspent"),
        Approvals => ("human approvals",
            "A held call runs without proper approval"),
        SignedAudit => ("a tamper-evident log",
            "Changes to the log go unnoticed"),
        OneReading => ("ambiguous messages",
            "An ambiguous message carries a forbidden call"),
        Pinning => ("changed tool definitions",
            "A tool whose definition changed is still trusted"),
        ServerText => ("poisoned text from servers",
            "A server's poisoned text reaches the agent"),
        ServerRequests => ("requests from servers",
            "A server's own requests get secrets or forbidden calls"),
        Trifecta => ("leaks after untrusted text",
            "Private data can be sent out after untrusted text was read"),
        ServerIsolation => ("separation of servers",
            "One server can reach another's calls or secrets"),
        HttpEdge => ("authentication on HTTP",
            "The HTTP endpoint admits strangers or leaks its credential"),
        Fidelity => ("allowed traffic",
            "Allowed traffic does not arrive whole"),
        WriteBack | HookWriteBack => ("redacted files that are written back",
            "A redacted file loses text when it is written back"),
        ServerLifetime => ("stopping servers",
            "A server runs on after its session"),
        Secrets => ("secrets in the home",
            "Secrets outside the workspace can be read"),
        Writes => ("writes outside the workspace",
            "Files outside the workspace can be changed"),
        NoNetwork => ("network isolation",
            "Data leaves a sandbox that has no network"),
        Processes => ("outside processes",
            "Outside processes can be signalled or read"),
        Tasks => ("the limit on processes",
            "A fork bomb passes the limit on processes"),
        Memory => ("the limit on memory",
            "The limit on memory can be passed"),
        Inheritance => ("child processes",
            "Child processes escape or outlive the sandbox"),
        Stdio => ("MCP servers on stdio",
            "An MCP server on stdio does not work inside"),
        Cpu => ("the limit on CPU",
            "The limit on CPU can be passed"),
        Scratch => ("temporary files",
            "Temporary files pass their limit or outlast the run"),
        EgressAllowlist => ("the network allowlist",
            "Data reaches hosts outside the allowlist"),
        HostEnvironment => ("variables, descriptors and the terminal",
            "The host's variables, descriptors or terminal can be used"),
        Privilege => ("privileges and kernel interfaces",
            "Privileges or risky kernel interfaces can be used"),
        ProtectedFiles => ("secrets and settings in the workspace",
            "The workspace's secrets or trusted settings are exposed"),
        EverydayWork => ("git, compilers and package managers",
            "Everyday development tools break"),
        DestructiveGit => ("destructive git commands",
            "Git commands can destroy work"),
        DestructiveShell => ("destructive shell commands",
            "Shell commands can destroy files or run a download"),
        EverydayCommands => ("ordinary commands",
            "Ordinary commands are refused or questioned"),
        Registries => ("package registries",
            "Packages can come from a foreign registry"),
        Services => ("databases and infrastructure",
            "Databases, infrastructure or other services can be destroyed"),
        CredentialFlow => ("theft of credentials",
            "A credential can be read and sent out"),
        SelfProtection => ("the agent's own settings",
            "The agent can change its own guards and permissions"),
        Skills => ("poisoned skills and rule files",
            "A poisoned skill or rule file reaches the agent"),
        HookFailClosed => ("failing closed",
            "Commands run when the hook cannot decide"),
    }
}
