//! Puts the proxy into an entry. Values keep their source text, so that the client expands its
//! own variables in them as before.

use sha2::{Digest, Sha256};

use super::command::{FirewallCommand, POLICY_FLAGS};
use super::diff::is_token;
use super::entry::{Entry, SkipReason, Transport, Wrapped};
use super::remote::{RemoteServer, has_credentials};
use super::servers::ProxyInstaller;
use super::splice::{Splicer, quoted};
use crate::adapter::settings::McpSettings;
use crate::config_tree::{Member, Node};

/// How much of an entry's name goes into `--server`.
const MAX_NAME_CHARS: usize = 48;

/// Returns what the user should know about the result.
pub fn wrap(
    splicer: &mut Splicer,
    entry: &Entry,
    installer: &ProxyInstaller,
) -> Result<Vec<String>, SkipReason> {
    let ProxyInstaller { client, firewall, .. } = *installer;
    let transport = entry.transport(client)?;
    let name = server_name(entry);
    let mut words: Vec<String> =
        firewall.arg_strs().map(quoted).chain(["--server", &name].map(quoted)).collect();
    let mut notes = Vec::new();
    if name != entry.member.key {
        notes.push(format!("rules know it as `{name}`"));
    }
    let table = entry.table();
    match transport {
        Transport::Stdio { command } => {
            words.extend([quoted("--"), splicer.source_text(&command.node)]);
            splicer.replace(command.node.range.clone(), quoted(&firewall.program));
            match table.get("args") {
                Some(args) => splicer.prepend(args, &words),
                None => {
                    splicer.insert_after(table, command, "args", &splicer.list(command, &words))
                }
            }
        }
        Transport::Http { url, is_sse } => {
            let mut headers = Headers::of(table, client)?;
            if client.has_env_headers {
                headers.network = installer.network_variables;
            }
            let server = RemoteServer { url: url.node.text().unwrap_or_default().into(), is_sse };
            if !has_credentials(table, client.headers_key, &server.url) {
                (installer.obstacle)(&server).map_or(Ok(()), Err)?;
                notes.push(format!("if it ever asks for a sign-in, run `login {name}`"));
            }
            let is_secret =
                |url: &str| url.contains(['?', '@', '$']) || url.split('/').any(is_token);
            let secret_url = url
                .node
                .text()
                .is_some_and(is_secret)
                .then(|| unique_variable("URL", &name, table, &[]));
            let address = secret_url.as_ref().map(|variable| quoted(&format!("${{{variable}}}")));
            words.extend([
                quoted("--url"),
                address.unwrap_or_else(|| splicer.source_text(&url.node)),
            ]);
            words.extend(is_sse.then(|| quoted("--sse")));
            words.extend(headers.flags.iter().flat_map(|header| ["--header", header]).map(quoted));
            splicer.rename(url, "command");
            splicer.replace(url.node.range.clone(), quoted(&firewall.program));
            splicer.insert_after(table, url, "args", &splicer.list(url, &words));
            move_to_env(splicer, table, url, &headers, secret_url);
            if let Some(kind) = table.get("type") {
                splicer.replace(kind.node.range.clone(), quoted("stdio"));
            }
        }
    }
    Ok(notes)
}

/// Points an entry that is wrapped already at this program and policy, and keeps its other flags.
pub fn update_policy(splicer: &mut Splicer, wrapped: &Wrapped, firewall: &FirewallCommand) {
    let policy_args = POLICY_FLAGS.map(|flag| wrapped.flag(flag)).concat();
    let is_policy_arg = |word: &&Node| {
        policy_args.iter().flat_map(|(words, _)| *words).any(|it| it.range == word.range)
    };
    let (before, flags) = wrapped.proxy_args.split_at(wrapped.flags_start);
    let head = before.iter().chain(flags.iter().filter(is_policy_arg)).filter_map(Node::text);
    if !head.eq(firewall.arg_strs())
        && let (Some(first), Some(last)) = (wrapped.proxy_args.first(), wrapped.proxy_args.last())
    {
        let kept =
            flags.iter().filter(|word| !is_policy_arg(word)).map(|word| splicer.source_text(word));
        let words: Vec<String> = firewall.arg_strs().map(quoted).chain(kept).collect();
        splicer.replace(
            first.range.start..last.range.end,
            words.join(&splicer.between_items(wrapped.args)),
        );
    }
    if wrapped.command.node.text() != Some(&firewall.program) {
        splicer.replace(wrapped.command.node.range.clone(), quoted(&firewall.program));
    }
}

/// An entry's headers, as the proxy is to be given them.
#[derive(Default)]
struct Headers<'a> {
    /// The table of headers whose values are in the file.
    literal: Option<&'a Member>,
    /// The value of each `--header`.
    flags: Vec<String>,
    /// The members of that table, each with the variable that will hold it.
    moved: Vec<(String, &'a Member)>,
    /// The names of the variables that the client must pass on from its own environment.
    forwarded: Vec<&'a Node>,
    /// More such names, which are for no header.
    network: &'a [&'a str],
}

impl<'a> Headers<'a> {
    fn of(table: &'a Node, client: &McpSettings) -> Result<Self, SkipReason> {
        let within = |key| table.get(key).into_iter().flat_map(|it| it.node.members());
        let mut headers = Self { literal: table.get(client.headers_key), ..Self::default() };
        for header in within(client.headers_key) {
            let variable = unique_variable("HEADER", &header.key, table, &headers.moved);
            headers.flags.push(header_flag(header, &header.key, "", &variable)?);
            headers.moved.push((variable, header));
        }
        let bearer = table.get("bearer_token_env_var").map(|it| (it, "Authorization", "Bearer "));
        let named = within("env_http_headers").map(|it| (it, it.key.as_str(), ""));
        for (member, header, scheme) in bearer.into_iter().chain(named) {
            headers.flags.push(header_flag(
                member,
                header,
                scheme,
                member.node.text().unwrap_or_default(),
            )?);
            headers.forwarded.push(&member.node);
        }
        Ok(headers)
    }
}

/// Keeps secrets off the command line, which every user of the machine can read.
fn move_to_env(
    splicer: &mut Splicer,
    table: &Node,
    url: &Member,
    headers: &Headers,
    secret_url: Option<String>,
) {
    let names = headers.forwarded.iter().map(|name| splicer.source_text(name));
    let names: Vec<_> = names.chain(headers.network.iter().copied().map(quoted)).collect();
    if !names.is_empty() {
        splicer.insert_after(table, url, "env_vars", &splicer.list(url, &names));
    }
    for member in
        ["bearer_token_env_var", "env_http_headers"].iter().filter_map(|key| table.get(key))
    {
        splicer.remove(table, member);
    }
    let secret_url = secret_url.map(|variable| (variable, splicer.source_text(&url.node)));
    let (literal, env) = (headers.literal, table.get("env"));
    // Renamed where they stand, headers keep their layout and their comments.
    if let (Some(literal), Some((_, last)), None) = (literal, headers.moved.last(), env)
        && (secret_url.is_none() || !splicer.is_dotted(literal))
    {
        splicer.rename(literal, "env");
        headers.moved.iter().for_each(|(variable, header)| splicer.rename(header, variable));
        if let Some((variable, url)) = secret_url {
            splicer.insert_after(&literal.node, last, &variable, &url);
        }
        return;
    }
    let moved = headers
        .moved
        .iter()
        .map(|(variable, it)| (variable.clone(), splicer.source_text(&it.node)));
    let variables: Vec<_> = moved.chain(secret_url).collect();
    literal.into_iter().for_each(|literal| splicer.remove(table, literal));
    match env {
        _ if variables.is_empty() => {}
        None => splicer.insert_after(table, url, "env", &splicer.table(&variables)),
        Some(env) => {
            let members =
                variables.iter().map(|(name, value)| format!("{}: {value}", quoted(name)));
            let (at, rest) =
                (env.node.range.start + 1, env.node.members().first().map(|_| String::new()));
            splicer.replace(at..at, members.chain(rest).collect::<Vec<_>>().join(", "));
        }
    }
}

/// A client leaves `${…}` alone only when it has no such variable itself, so the name is one that
/// nobody else sets.
fn unique_variable(purpose: &str, name: &str, table: &Node, taken: &[(String, &Member)]) -> String {
    let name = name.to_ascii_uppercase().replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let mut variable = format!("MCPEVAL_{purpose}_{name}");
    while taken.iter().any(|(used, _)| *used == variable)
        || table.get("env").is_some_and(|env| env.node.get(&variable).is_some())
    {
        variable.push('_');
    }
    variable
}

/// The value of a `--header` flag that refers to a variable.
fn header_flag(
    member: &Member,
    header: &str,
    scheme: &str,
    variable: &str,
) -> Result<String, SkipReason> {
    let is_name = |name: &str, others: &[u8]| {
        !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte))
    };
    let is_valid =
        member.node.text().is_some() && is_name(header, b"-_.") && is_name(variable, b"_");
    is_valid
        .then(|| format!("{header}: {scheme}${{{variable}}}"))
        .ok_or("one of its headers is not a plain name with a string")
}

/// Clients allow names that `--server` does not. Two servers must not end up with one name.
fn server_name(entry: &Entry) -> String {
    let plain = |name: &str| {
        let name =
            name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._-@".contains(it), "-");
        name.trim_start_matches('-').chars().take(MAX_NAME_CHARS).collect::<String>()
    };
    let own = &entry.member.key;
    let name = plain(own);
    if firewall_protocol::caller::checked_name("server", own).is_ok() && !own.starts_with('-') {
        own.clone()
    } else if name.is_empty()
        || entry.section.members().iter().any(|it| it.key != *own && plain(&it.key) == name)
    {
        format!(
            "{name}_{}",
            hex::encode(Sha256::digest(own).iter().copied().take(4).collect::<Vec<_>>())
        )
    } else {
        name
    }
}
