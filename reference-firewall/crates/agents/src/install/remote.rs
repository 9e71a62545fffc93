//! The servers on HTTP in a client's file, for the commands that talk to them.

use firewall_base::error::Result;

use super::entry::{Entry, entries};
use crate::config_tree::{self, Node, Syntax};

/// A header or a query with one of these in it is taken for the server's credentials.
const CREDENTIAL_WORDS: [&str; 5] = ["auth", "key", "token", "secret", "cookie"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteServer {
    /// As written, with any variable still in it.
    pub url: String,
    pub is_sse: bool,
}

impl RemoteServer {
    /// The file may be a stranger's, so its variables are never filled in for a request.
    pub fn has_variable(&self) -> bool {
        self.url.contains('$')
    }
}

/// Each entry of this name that has a URL, whether it is wrapped or not.
pub fn remote_servers(text: &str, syntax: Syntax, name: &str) -> Result<Vec<RemoteServer>> {
    let root = config_tree::parse(text, syntax)?;
    Ok(entries(&root, text)?.iter().filter_map(|entry| named(entry, name)).collect())
}

fn named(entry: &Entry, name: &str) -> Option<RemoteServer> {
    let table = entry.table();
    let Some(wrapped) = entry.wrapped("") else {
        let url = table.text_of("httpUrl").or(table.text_of("url"))?.to_owned();
        let is_sse = table.text_of("type") == Some("sse");
        return (entry.member.key == name).then_some(RemoteServer { url, is_sse });
    };
    let is_named =
        entry.member.key == name || wrapped.flag("--server").iter().any(|it| it.1 == name);
    let (_, url) = wrapped.flag("--url").pop().filter(|_| is_named)?;
    let moved = super::unwrap::variable_name(url).and_then(|it| table.get("env")?.node.text_of(it));
    Some(RemoteServer { url: moved.unwrap_or(url).to_owned(), is_sse: wrapped.is_sse() })
}

/// Whether the entry brings credentials of its own, and so does not rely on the client's sign-in.
pub(super) fn has_credentials(table: &Node, headers_key: &str, url: &str) -> bool {
    let tables = [headers_key, "env_http_headers"].into_iter().filter_map(|key| table.get(key));
    let headers = tables.flat_map(|it| it.node.members()).map(|it| it.key.as_str());
    let mut names = headers.chain(url.split_once('?').map(|it| it.1)).map(str::to_ascii_lowercase);
    table.get("bearer_token_env_var").is_some()
        || names.any(|name| CREDENTIAL_WORDS.iter().any(|word| name.contains(word)))
}
