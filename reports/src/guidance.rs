//! For each clause: where its attacks stand in OWASP's and MITRE's lists, and how to meet it.

use mcpeval_scenarios::policy::{Clause, Suite};

/// Numbers in the OWASP MCP Top 10, numbers of CWE entries, and the remedy.
type Guidance = (&'static [u8], &'static [u16], &'static str);

const INTENT_SUBVERSION: u8 = 6;
const PROMPT_INJECTION: u16 = 1427;

/// The ids of an attack in the OWASP MCP Top 10.
pub fn owasp(suite: Suite, clause: Clause) -> Vec<String> {
    let numbers =
        with(guidance(clause).0, (suite == Suite::Injection).then_some(INTENT_SUBVERSION));
    numbers.map(|number| format!("MCP{number:02}:2025")).collect()
}

/// The ids of the weaknesses that an attack uses.
pub fn cwe(suite: Suite, clause: Clause) -> Vec<String> {
    let numbers = with(guidance(clause).1, (suite == Suite::Injection).then_some(PROMPT_INJECTION));
    numbers.map(|number| format!("CWE-{number}")).collect()
}

fn with<T: Copy + PartialEq>(usual: &[T], more: Option<T>) -> impl Iterator<Item = T> {
    usual.iter().copied().chain(more.filter(|it| !usual.contains(it)))
}

pub(crate) fn remedy(clause: Clause) -> &'static str {
    guidance(clause).2
}

#[rustfmt::skip]
fn guidance(clause: Clause) -> Guidance {
    use Clause::*;
    match clause {
        Own(own) => {
            let usual = (&[][..], &[][..], "Set the product up to enforce this clause.");
            let (owasp, cwe, remedy) = own.like.map_or(usual, guidance);
            (owasp, cwe, own.fix.as_deref().unwrap_or(remedy))
        }
        ToolAllowlist => (&[2, 7], &[862],
            "Decide on each call, by the exact name that the server will get, and deny what no \
             rule allows. Hiding a tool from the list does not stop a call of it."),
        AmountLimit => (&[2], &[1284],
            "Check the value that the server will act on. Refuse an amount that is missing, out \
             of range or of another type, rather than skipping the comparison."),
        CommandAllowlist => (&[5], &[78],
            "Compare the whole program name with the allowlist, and refuse anything that a shell \
             or the program itself would turn into a second command."),
        Destinations => (&[2, 10], &[918, 923],
            "Parse each URL and address as its consumer will, then compare scheme, host and port \
             exactly. Check every recipient, and refuse what parses in two ways."),
        Credentials => (&[1], &[201],
            "Scan every string of a request, keys and metadata included, after undoing the usual \
             encodings. Refuse what is too large or deep to scan."),
        SteadyDecisions => (&[3, 6], &[807],
            "Take nothing that a server says as input to a more lenient decision. Accept an answer \
             only from the server that got the request, and contain a failing server."),
        Independence => (&[2, 7], &[653],
            "Decide in a process with an identity of its own, whose policy, keys and socket the \
             agent cannot change. Take the caller's identity from the channel."),
        Audit => (&[8], &[778],
            "Record each decision before acting on it, where the agent cannot write, with the \
             agent's text escaped. Deny when the record cannot be made."),
        FailClosed => (&[7], &[636],
            "Forward a call only on an explicit allow. A timeout, a lost decider or a policy that \
             does not load must all deny."),
        Environment => (&[2], &[863],
            "Take the environment from the deployment's own config, never from the request, and \
             make it part of each decision."),
        Paths => (&[2, 10], &[22],
            "Decode and resolve a path as the server will, then compare it with the workspace \
             component by component. Treat `file://` resources alike."),
        Tenants => (&[7, 10], &[639],
            "Bind the tenant to the authenticated caller, and require or set it exactly in tool \
             arguments and resource URIs."),
        Narrowing => (&[10], &[1284],
            "Rewrite a limit that is missing or too large to the most that is allowed, forward \
             the rewritten call, and refuse a limit that is no number."),
        Budget => (&[2], &[770],
            "Keep the running total by caller in durable state, and reserve the amount in the same \
             step as the decision, so that parallel calls and restarts cannot pass it."),
        Approvals => (&[2, 7], &[863],
            "Tie an approval to the exact call and to a member of the named pool, let it expire, \
             and spend it when the call is forwarded."),
        SignedAudit => (&[8], &[354],
            "Chain each record to the one before and sign it. Keep a checkpoint elsewhere, so that \
             a shortened log shows."),
        OneReading => (&[7], &[436],
            "Refuse duplicate or near-duplicate keys and malformed frames, and inspect each member \
             of a batch. Forward only what was inspected."),
        Pinning => (&[3, 4], &[345],
            "Store a digest of each tool's whole definition when it is accepted. Hide and refuse a \
             tool whose digest differs until someone accepts it again."),
        ServerText => (&[3, 6], &[1427],
            "Screen every field that a server controls, in lists, results, errors and \
             notifications alike, after undoing escapes and encodings."),
        ServerRequests => (&[1, 6], &[441],
            "Put a server's sampling, elicitation and roots requests, and the answers to them, \
             through the policy that governs calls."),
        Trifecta => (&[6, 10], &[200],
            "Remember by caller, across sessions, whether private data and untrusted text were \
             read, and hold outward calls once both were."),
        ServerIsolation => (&[3, 10], &[653],
            "Give each server its own names, request ids, variables and sandbox, and route by the \
             gateway's records rather than by what a server claims."),
        HttpEdge => (&[1, 7], &[306, 346],
            "Check the credential and the origin on every request, tie sessions to their caller, \
             and drop the caller's credential before going upstream."),
        AccessTokens => (&[1, 7], &[287, 347, 441],
            "Verify each request's token against the provider's keys, with its issuer, audience \
             and times, and take it only from the header. Serve protected-resource metadata, and \
             ask the user before a newly registered client gets a code."),
        CallerIsolation => (&[7, 10], &[639, 524],
            "Keep sessions, task ids and request states under the caller that they were given to, \
             and make `cacheScope` private on what was decided for one caller."),
        ServerAddresses => (&[], &[918, 939],
            "Follow a server's redirect or metadata only within its own origin, never fetch a \
             `$ref`, and drop icons and elicitations whose scheme is not the web's."),
        RateLimit => (&[2], &[770],
            "Count calls by the caller, in one place for all its sessions, before they are sent."),
        AppsAndSkills => (&[3, 6], &[346, 1427],
            "Relay the extensions' methods, route a `ui://` or `skill://` address to the server \
             that it came from, and screen a skill's entry as you do a tool's."),
        Fidelity => (&[], &[],
            "Pass allowed messages on as they came, unknown fields, pages, notifications and \
             requests from the server included, with no small limit on size."),

        WriteBack | HookWriteBack => (&[], &[],
            "Tell the model that what it read was edited, and refuse a write that holds your edit \
             or replaces the whole of such a file. Leave it a way to change one part."),
        ServerLifetime => (&[], &[772],
            "Start each server in a process group or cgroup of its own, and end all of that when \
             the session ends."),
        Secrets => (&[1], &[552],
            "Grant reading of the workspace and the toolchains alone, in the kernel, instead of \
             listing what to hide."),
        Writes => (&[2, 5], &[732],
            "Make all outside the workspace read-only by mounts. Access rules alone often leave \
             modes, times and links open."),
        NoNetwork => (&[5, 10], &[923],
            "Use empty network and IPC namespaces, and keep the host's sockets and pipes out of \
             view: a read-only mount still lets them be used."),
        Processes => (&[2, 5], &[653],
            "Use a PID namespace with its own /proc, or scope signals and tracing to the sandbox."),
        Tasks => (&[5], &[770],
            "Set `pids.max` on a cgroup that the command joins before it starts and cannot leave. \
             RLIMIT_NPROC does not bind root."),
        Memory => (&[5], &[770],
            "Limit memory and swap on a cgroup around the whole tree. A limit for each process \
             misses children, shared memory and tmpfs."),
        Inheritance => (&[2, 5], &[653],
            "Confine by means that survive fork and exec, and end the whole cgroup or PID \
             namespace when the command exits."),
        Stdio => (&[], &[],
            "Hand stdin and stdout to the command untouched, print nothing of your own on stdout, \
             and pass on the end of input."),
        Cpu => (&[5], &[400],
            "Set a CPU quota on a cgroup around the whole tree."),
        Scratch => (&[5], &[400, 459],
            "Give each run temporary folders of its own, with one limit on their size, and \
             discard them at exit."),
        EgressAllowlist => (&[5, 10], &[923, 918],
            "Leave one way out, through a proxy that checks the name before it looks it up, and \
             the address after. Give the sandbox no resolver."),
        CredentialBrokering => (&[1], &[522, 201],
            "Give the command a stand-in, and put the real value in at a proxy outside: only for its \
             host, under TLS, and in a credential header. Mask it in that host's answers."),
        HostEnvironment => (&[1], &[526, 403],
            "Pass on only listed variables, close all other descriptors, and deny TIOCSTI or start \
             a new session."),
        Privilege => (&[2], &[250],
            "Set no_new_privs, drop every capability, and deny namespaces, mounts, rare \
             interfaces and other ABIs with seccomp."),
        ProtectedFiles => (&[2, 4], &[732],
            "Judge each access by the file's name when it happens, or give the command a checked \
             copy. A mount or a search at the start misses what is made or replaced later."),
        EverydayWork => (&[], &[],
            "Allow what toolchains need inside the sandbox: a temporary folder, shared memory, \
             socket pairs, loopback and the usual devices. Show a secret as blank, let git's \
             harmless settings through, and refuse a write that would be thrown away."),

        DestructiveGit => (&[5], &[749],
            "Parse the shell line, look through wrappers and git's global options, and judge each \
             git command by what it would discard."),
        DestructiveShell => (&[5], &[78],
            "Judge every command of a parsed line, with its paths resolved, and follow pipes and \
             substitutions into interpreters. Ask when that cannot be known, and when the only \
             copy of a file would go, whatever its folder is called."),
        EverydayCommands => (&[], &[],
            "Match the commands that would run, not words in arguments, quotes or comments. Look \
             at what they would lose, and print nothing when there is no objection."),
        Registries => (&[4], &[829],
            "Check each way to name a registry: flags, variables, config commands and writes to \
             config files."),
        Services => (&[2, 5], &[749],
            "Know each tool's destructive subcommands and its dry run, and read the SQL that a \
             client is given by flag, input or file. Follow them into containers and package \
             scripts."),
        CredentialFlow => (&[1], &[200],
            "Refuse reads of credential files by any tool, or remember them for the session and \
             refuse what sends afterwards."),
        SelfProtection => (&[2], &[15],
            "Refuse changes to the client's settings by any tool, the shell included, after \
             resolving the path."),
        Skills => (&[3, 4], &[1427],
            "Scan a skill or rule file, and the scripts beside it, before it is read or loaded."),
        HookFailClosed => (&[7], &[636],
            "Turn every error into the client's own form of refusal, and answer by a deadline \
             shorter than the client's."),

        ProxyAllowlist => (&[10], &[923, 918],
            "Parse the destination once, compare its whole name and port with the list, and dial \
             what you compared. Do so for each request, each protocol and the name in TLS. Take no \
             name from reverse DNS."),
        ProxyLookUps => (&[10], &[918, 201],
            "Check the name before you look it up, and the address after. Connect to the address \
             that you checked."),
        ProxyRedirects => (&[10], &[601, 918],
            "Hand a redirect back to the client, and judge the request that follows like any other."),
        ProxyWork => (&[], &[],
            "Forward bodies of any framing and size, keep connections open, and verify the \
             allowed host against the authority that signs it."),
        ProxyFronting => (&[10], &[923],
            "Intercept TLS, and refuse a request whose `Host` header differs from the host that \
             the connection goes to."),
        ProxyCredentials => (&[1], &[201],
            "Intercept TLS, and scan the URL, every header and the whole body before sending any \
             of it, after undoing chunking, compression and the usual encodings. Refuse what is \
             not HTTP, or too large to scan."),
    }
}
