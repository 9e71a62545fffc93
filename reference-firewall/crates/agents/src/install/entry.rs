//! The servers in a client's file, and how each is reached.

use firewall_base::error::Result;

use crate::adapter::settings::{McpSettings, UntypedUrl};
use crate::config_tree::{self, Member, Node, Syntax, Value, error_at};

/// Settings by which the client itself gets credentials, which the proxy cannot do for it.
const SIGN_IN_KEYS: &[&str] = &[
    "oauth",
    "auth",
    "authProviderType",
    "headersHelper",
    "http_headers_helper",
    "oauthClientId",
    "oauth_resource",
    "oidc",
    "scopes",
];

pub struct Entry<'a> {
    /// The keys that lead to it, and then its name.
    pub path: Vec<String>,
    pub member: &'a Member,
    pub section: &'a Node,
}

pub enum Transport<'a> {
    Stdio { command: &'a Member },
    Http { url: &'a Member, is_sse: bool },
}

/// An entry that starts the proxy.
pub struct Wrapped<'a> {
    pub command: &'a Member,
    pub args: &'a Member,
    /// The words before `proxy`, that word, and the proxy's flags.
    pub proxy_args: &'a [Node],
    /// The index in `proxy_args` at which the flags begin.
    pub flags_start: usize,
    /// The server's command line, after `--`.
    pub server: &'a [Node],
}

/// Why an entry is left as it is, as the end of a sentence.
pub type SkipReason = &'static str;

/// Every server, in the order written. No two clients use these keys for different things.
pub fn entries<'a>(root: &'a Node, text: &str) -> Result<Vec<Entry<'a>>> {
    let projects = root.get("projects").into_iter().flat_map(|projects| projects.node.members());
    let mut sections =
        vec![vec!["mcpServers"], vec!["mcp_servers"], vec!["servers"], vec!["mcp", "servers"]];
    sections.extend(projects.map(|project| vec!["projects", &project.key, "mcpServers"]));
    let mut entries = Vec::new();
    for keys in sections {
        let Some(section) = root.at_path(&keys) else { continue };
        if section.table_style().is_none() && text.get(section.range.clone()) != Some("null") {
            let cause = format_args!("`{}` does not hold servers by name", keys.join("."));
            return Err(
                error_at(text, section.range.start, cause).hint("make each server's name a key")
            );
        }
        reject_duplicate_keys(section, text)?;
        for member in section.members() {
            reject_duplicate_keys(&member.node, text)?;
            let path = keys.iter().map(|&key| key.to_owned()).chain([member.key.clone()]).collect();
            entries.push(Entry { path, member, section });
        }
    }
    entries.sort_by_key(|entry| entry.member.key_range.start);
    entries.dedup_by_key(|entry| entry.member.key_range.start);
    Ok(entries)
}

/// The proxy's own arguments, for each server in a client's file that it wraps.
pub fn proxy_arguments(text: &str, syntax: Syntax) -> Result<Vec<Vec<String>>> {
    let root = config_tree::parse(text, syntax)?;
    let wrapped = entries(&root, text)?.into_iter().filter_map(|entry| entry.wrapped(""));
    Ok(wrapped
        .map(|it| it.proxy_args.iter().filter_map(Node::text).map(str::to_owned).collect())
        .collect())
}

/// If a key is repeated, the client might use the entry that was not wrapped.
fn reject_duplicate_keys(table: &Node, text: &str) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match table.members().iter().find(|member| !seen.insert(&member.key)) {
        Some(Member { key, key_range, .. }) => {
            Err(error_at(text, key_range.start, format_args!("`{key}` is here twice"))
                .hint("remove one of them"))
        }
        None => Ok(()),
    }
}

impl<'a> Entry<'a> {
    pub fn table(&self) -> &'a Node {
        &self.member.node
    }

    pub fn transport(
        &self,
        client: &McpSettings,
    ) -> std::result::Result<Transport<'a>, SkipReason> {
        let table = self.table();
        let string =
            |key| table.get(key).filter(|it| it.node.text().is_some_and(|it| !it.is_empty()));
        let kind = table.text_of("type").map(firewall_wire::loose_form);
        match (string("command"), string("httpUrl").or_else(|| string("url")), kind.as_deref()) {
            (Some(_), Some(_), _) => Err("it has both a command and a URL"),
            (Some(command), None, None | Some("stdio" | "local")) => self.stdio(command),
            (None, Some(url), kind @ (None | Some("http" | "streamablehttp" | "sse"))) => {
                self.http(url, kind == Some("sse"), client)
            }
            (None, None, _) => Err("it has neither a command nor a URL"),
            _ => Err("its `type` is neither stdio with a command nor http with a URL"),
        }
    }

    /// `program` is this program, which may have been given any name.
    pub fn wrapped(&self, program: &str) -> Option<Wrapped<'a>> {
        let (command, args) = (self.table().get("command")?, self.table().get("args")?);
        let name = command.node.text()?;
        let words = args.node.items();
        let position = |word| words.iter().position(|it| it.text() == Some(word));
        let flags_start = position("proxy").filter(|&proxy| proxy <= 1)? + 1;
        let (proxy_args, rest) = words.split_at_checked(position("--").unwrap_or(words.len()))?;
        let is_firewall = name == program || name.rsplit('/').next()?.starts_with("mcpeval");
        let server = rest.get(1..).unwrap_or_default();
        (is_firewall && flags_start <= proxy_args.len()).then_some(Wrapped {
            command,
            args,
            proxy_args,
            flags_start,
            server,
        })
    }

    fn stdio(&self, command: &'a Member) -> std::result::Result<Transport<'a>, SkipReason> {
        let args = self.table().get("args").map(|args| &args.node.value);
        let first_word = command.node.text().and_then(|command| command.split_once(' '));
        if !matches!(args, None | Some(Value::List(_))) {
            Err("its `args` is not a list")
        } else if first_word
            .is_some_and(|(word, rest)| !word.contains('/') || rest.starts_with('-'))
        {
            // Some clients split such a line, and the proxy does not.
            Err("its `command` is a whole command line; move the arguments to `args`")
        } else {
            Ok(Transport::Stdio { command })
        }
    }

    fn http(
        &self,
        url: &'a Member,
        is_typed_sse: bool,
        client: &McpSettings,
    ) -> std::result::Result<Transport<'a>, SkipReason> {
        let table = self.table();
        let address = url.node.text().unwrap_or_default();
        let path = address.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
        let is_untyped = table.get("type").is_none() && url.key == "url";
        let is_sse = is_typed_sse
            || is_untyped
                && match client.untyped_url {
                    UntypedUrl::Http => false,
                    UntypedUrl::Sse => true,
                    UntypedUrl::Detected => path.ends_with("/sse"),
                };
        let is_table = |key| table.get(key).is_none_or(|it| it.node.table_style().is_some());
        if SIGN_IN_KEYS.iter().any(|key| table.get(key).is_some()) {
            Err("the client signs in to it, by OAuth or a helper")
        } else if ["args", "env_vars", "bearer_token"].iter().any(|key| table.get(key).is_some())
            || url.key == "httpUrl" && table.get("url").is_some()
            || !client.allows_env_with_url && table.get("env").is_some()
        {
            Err("it has settings that do not go with its URL")
        } else if !["env", "headers", "http_headers", "env_http_headers"].into_iter().all(is_table)
        {
            Err("its headers or `env` are not names with values")
        } else {
            Ok(Transport::Http { url, is_sse })
        }
    }
}

impl<'a> Wrapped<'a> {
    pub fn is_sse(&self) -> bool {
        self.proxy_args.iter().any(|word| word.text() == Some("--sse"))
    }

    /// Each use of a flag that takes a value: its words, and that value.
    pub fn flag(&self, name: &str) -> Vec<(&'a [Node], &'a str)> {
        let used = |(at, word): (usize, &'a Node)| match word.text()?.strip_prefix(name)? {
            "" => Some((self.proxy_args.get(at..at + 2)?, self.proxy_args.get(at + 1)?.text()?)),
            joined => Some((std::slice::from_ref(word), joined.strip_prefix('=')?)),
        };
        self.proxy_args.iter().enumerate().filter_map(used).collect()
    }
}
