//! Takes the proxy out of an entry. It works from the entry as it stands, so later edits stay.

use super::entry::{SkipReason, Wrapped};
use super::splice::{Splicer, quoted};
use crate::adapter::settings::McpSettings;
use crate::config_tree::{Member, Node};

pub fn unwrap(
    splicer: &mut Splicer,
    table: &Node,
    wrapped: &Wrapped,
    client: &McpSettings,
) -> Result<(), SkipReason> {
    let Some((command, rest)) = wrapped.server.split_first() else {
        return unwrap_http(splicer, table, wrapped, client);
    };
    splicer.replace(wrapped.command.node.range.clone(), splicer.source_text(command));
    match (wrapped.proxy_args.first(), rest.first()) {
        (Some(first), Some(kept)) => {
            splicer.replace(first.range.start..kept.range.start, String::new())
        }
        _ => splicer.remove(table, wrapped.args),
    }
    Ok(())
}

fn unwrap_http(
    splicer: &mut Splicer,
    table: &Node,
    wrapped: &Wrapped,
    client: &McpSettings,
) -> Result<(), SkipReason> {
    let env = table.get("env");
    let (words, url) = wrapped.flag("--url").pop().ok_or("it names no server of its own")?;
    let secret_url = variable_name(url).and_then(|name| env?.node.get(name));
    let url = match (secret_url, words) {
        (Some(Member { node, .. }), _) | (None, [_, node]) => splicer.source_text(node),
        _ => quoted(url),
    };
    let Headers { moved, mut written, bearer, from_client_env } =
        Headers::of(wrapped, env, client)?;
    let is_moved = |variable: &&Member| {
        moved.iter().map(|(_, it)| *it).chain(secret_url).any(|it| it.key == variable.key)
    };
    let others: Vec<&Member> =
        env.iter().flat_map(|env| env.node.members()).filter(|it| !is_moved(it)).collect();
    if !client.allows_env_with_url && !others.is_empty() {
        return Err(
            "Codex allows no `env` beside a URL; remove the variables that are not headers",
        );
    }

    let (command, key) = (wrapped.command, client.headers_key);
    let kind = table.get("type");
    splicer.rename(
        command,
        if kind.is_none() && !wrapped.is_sse() { client.http_url_key } else { "url" },
    );
    splicer.replace(command.node.range.clone(), url);
    if let Some(kind) = kind {
        splicer.replace(
            kind.node.range.clone(),
            quoted(if wrapped.is_sse() { "sse" } else { "http" }),
        );
    }
    match env {
        Some(env) if others.is_empty() && written.is_empty() && !moved.is_empty() => {
            secret_url.into_iter().for_each(|url| splicer.remove(&env.node, url));
            splicer.rename(env, key);
            moved.iter().for_each(|(header, variable)| splicer.rename(variable, header));
        }
        Some(env) if others.is_empty() || others.len() < env.node.members().len() => {
            written.extend(
                moved.iter().map(|(header, it)| (header.clone(), splicer.source_text(&it.node))),
            );
            if others.is_empty() {
                splicer.remove(table, env);
            } else {
                let kept: Vec<_> = others
                    .iter()
                    .map(|it| (it.key.clone(), splicer.source_text(&it.node)))
                    .collect();
                splicer.replace(env.node.range.clone(), splicer.table(&kept));
            }
        }
        _ => {}
    }
    if let Some(variable) = bearer {
        splicer.insert_after(table, command, "bearer_token_env_var", &quoted(variable));
    }
    for (key, headers) in [(key, written), ("env_http_headers", from_client_env)] {
        if !headers.is_empty() {
            splicer.insert_after(table, command, key, &splicer.table(&headers));
        }
    }
    [wrapped.args]
        .into_iter()
        .chain(table.get("env_vars"))
        .for_each(|it| splicer.remove(table, it));
    Ok(())
}

/// The name in a value that is nothing but `${NAME}`.
pub(super) fn variable_name(value: &str) -> Option<&str> {
    value.strip_prefix("${")?.strip_suffix('}')
}

/// An entry's `--header` flags, by where each value comes from.
#[derive(Default)]
struct Headers<'a> {
    /// From a variable in the entry's `env`.
    moved: Vec<(String, &'a Member)>,
    /// From the flag itself, as source text.
    written: Vec<(String, String)>,
    /// From the client's own environment: the variable that holds a bearer token.
    bearer: Option<&'a str>,
    /// From the client's own environment: each other header, with its variable's quoted name.
    from_client_env: Vec<(String, String)>,
}

impl<'a> Headers<'a> {
    fn of(
        wrapped: &Wrapped<'a>,
        env: Option<&'a Member>,
        client: &McpSettings,
    ) -> Result<Self, SkipReason> {
        let mut headers = Self::default();
        for (_, header) in wrapped.flag("--header") {
            let (name, value) = header.split_once(':').ok_or("one of its headers has no value")?;
            let (name, value) = (name.to_owned(), value.trim());
            let token = value
                .strip_prefix("Bearer ")
                .filter(|_| name == "Authorization")
                .and_then(variable_name);
            match (
                variable_name(value).and_then(|it| env?.node.get(it)),
                variable_name(value),
                token,
                client.has_env_headers,
            ) {
                (Some(set), ..) => headers.moved.push((name, set)),
                (None, Some(unset), _, true) => headers.from_client_env.push((name, quoted(unset))),
                (None, None, Some(_), true) => headers.bearer = token,
                _ => headers.written.push((name, quoted(value))),
            }
        }
        Ok(headers)
    }
}
