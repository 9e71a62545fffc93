//! Puts the proxy into an entry. Values move as they were spelled, so that the client expands its
//! own variables in them as before.

use sha2::{Digest, Sha256};

use super::Launch;
use super::client::Client;
use super::entry::{Entry, Obstacle, Transport, Wrapped};
use super::splice::{Splicer, quoted};
use super::tree::{Member, Node, Syntax};

/// Begins the name of each variable that carries a header. A client leaves `${…}` alone when it
/// has no such variable itself, so the name must be one that nobody else sets.
pub const HEADER_VARIABLE: &str = "MCPEVAL_HEADER_";
/// How much of an entry's name goes into `--server`.
const MAX_NAME: usize = 48;

/// Returns what the user should know about the result.
pub fn wrap(
    splicer: &mut Splicer,
    entry: &Entry,
    client: Client,
    launch: &Launch,
) -> Result<Vec<String>, Obstacle> {
    let transport = entry.transport(client)?;
    let name = server_name(entry);
    let mut words: Vec<String> =
        launch.head().map(quoted).chain(["--server", &name].map(quoted)).collect();
    let mut notes = Vec::new();
    if name != entry.member.key {
        notes.push(format!("rules know it as `{name}`"));
    }
    let table = entry.table();
    match transport {
        Transport::Stdio { command } => {
            words.extend([quoted("--"), splicer.spelling(&command.node)]);
            splicer.replace(command.node.range.clone(), quoted(&launch.program));
            match table.get("args") {
                Some(args) => splicer.prepend(args, &words),
                None => {
                    splicer.insert_after(table, command, "args", &splicer.list(command, &words))
                }
            }
        }
        Transport::Http { url } => {
            let (headers, forwarded) = move_headers(splicer, table)?;
            if headers.is_empty() {
                notes.push(
                    "it has no headers: if it needs a sign-in by browser, leave it out with --skip"
                        .into(),
                );
            }
            if url.node.text().is_some_and(|url| url.contains(['?', '@'])) {
                notes
                    .push("its whole URL goes on a command line, which other users can see".into());
            }
            words.extend([quoted("--url"), splicer.spelling(&url.node)]);
            words.extend(headers.iter().flat_map(|header| ["--header", header]).map(quoted));
            splicer.rename(url, "command");
            splicer.replace(url.node.range.clone(), quoted(&launch.program));
            splicer.insert_after(table, url, "args", &splicer.list(url, &words));
            if !forwarded.is_empty() {
                splicer.insert_after(table, url, "env_vars", &splicer.list(url, &forwarded));
            }
            if let Some(kind) = table.get("type") {
                splicer.replace(kind.node.range.clone(), quoted("stdio"));
            }
        }
    }
    Ok(notes)
}

/// Points an entry that is wrapped already at this program and policy, and keeps its other flags.
pub fn repoint(splicer: &mut Splicer, wrapped: &Wrapped, launch: &Launch) {
    let deciders = ["--policy", "--state", "--config"].map(|flag| wrapped.flag(flag)).concat();
    let is_decider = |word: &&Node| {
        deciders.iter().flat_map(|(words, _)| *words).any(|it| it.range == word.range)
    };
    let (before, flags) = wrapped.ours.split_at(wrapped.flags);
    let head = before.iter().chain(flags.iter().filter(is_decider)).filter_map(Node::text);
    if !head.eq(launch.head())
        && let (Some(first), Some(last)) = (wrapped.ours.first(), wrapped.ours.last())
    {
        let kept = flags.iter().filter(|word| !is_decider(word)).map(|word| splicer.spelling(word));
        let words: Vec<String> = launch.head().map(quoted).chain(kept).collect();
        splicer.replace(
            first.range.start..last.range.end,
            words.join(&splicer.between_items(wrapped.args)),
        );
    }
    if wrapped.command.node.text() != Some(&launch.program) {
        splicer.replace(wrapped.command.node.range.clone(), quoted(&launch.program));
    }
}

pub fn headers_key(syntax: Syntax) -> &'static str {
    if syntax == Syntax::Toml { "http_headers" } else { "headers" }
}

/// Returns the value of each `--header`, and the variables that Codex must hand on to the proxy.
fn move_headers(
    splicer: &mut Splicer,
    table: &Node,
) -> Result<(Vec<String>, Vec<String>), Obstacle> {
    let literal = table.get(headers_key(splicer.syntax));
    let indirect = table.get("env_http_headers");
    let bearer = table.get("bearer_token_env_var");
    let env = table.get("env");
    let (mut headers, mut moved, mut forwarded) =
        (Vec::new(), Vec::<(String, &Member)>::new(), Vec::new());
    for header in literal.iter().flat_map(|it| it.node.members()) {
        let mut variable = HEADER_VARIABLE.to_owned()
            + &header.key.to_ascii_uppercase().replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        while moved.iter().any(|(used, _)| *used == variable)
            || env.is_some_and(|env| env.node.get(&variable).is_some())
        {
            variable.push('_');
        }
        headers.push(reference(header, &header.key, "", &variable)?);
        moved.push((variable, header));
    }
    let named =
        indirect.iter().flat_map(|it| it.node.members()).map(|it| (it, it.key.as_str(), ""));
    for (member, header, scheme) in
        bearer.map(|it| (it, "Authorization", "Bearer ")).into_iter().chain(named)
    {
        headers.push(reference(member, header, scheme, member.node.text().unwrap_or_default())?);
        forwarded.push(splicer.spelling(&member.node));
    }

    // Nothing is edited until all is known to be possible.
    bearer.into_iter().chain(indirect).for_each(|member| splicer.remove(table, member));
    match (literal, env) {
        (None, _) => {}
        (Some(literal), None) => {
            splicer.rename(literal, "env");
            moved.iter().for_each(|(variable, header)| splicer.rename(header, variable));
        }
        (Some(literal), Some(env)) => {
            let at = env.node.range.start + 1;
            let members = moved
                .iter()
                .map(|(name, it)| format!("{}: {}", quoted(name), splicer.spelling(&it.node)));
            let rest = env.node.members().first().map(|_| String::new());
            splicer.replace(at..at, members.chain(rest).collect::<Vec<_>>().join(", "));
            splicer.remove(table, literal);
        }
    }
    Ok((headers, forwarded))
}

fn reference(
    member: &Member,
    header: &str,
    scheme: &str,
    variable: &str,
) -> Result<String, Obstacle> {
    let is_name = |name: &str, others: &[u8]| {
        !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte))
    };
    let sound = member.node.text().is_some() && is_name(header, b"-_.") && is_name(variable, b"_");
    sound
        .then(|| format!("{header}: {scheme}${{{variable}}}"))
        .ok_or("one of its headers is not a plain name with a string")
}

/// Clients allow names that `--server` does not. Two servers must not end up with one name.
fn server_name(entry: &Entry) -> String {
    let plain = |name: &str| {
        let name =
            name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._-@".contains(it), "-");
        name.trim_start_matches('-').chars().take(MAX_NAME).collect::<String>()
    };
    let own = &entry.member.key;
    let name = plain(own);
    if crate::caller::checked("server", own).is_ok() && !own.starts_with('-') {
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
