//! The other files that a Markdown file brings in.

use super::markdown::{Layout, Part};
use super::pattern::Pattern;

static IMPORT: Pattern = Pattern::new(&[
    r#"(?:^|[\s(*_])@((?:\\ |[^\s`"'<>(){}*,;])+)|@\{([^}\n]+)\}|\]\(mdc:([^)\s]+)\)|#file:([^\s)]+)"#,
]);
static MENTION: Pattern = Pattern::new(&[
    r#"(?:^|[\s(`"'])(?:\$?\{\w+\}/|\$\w+/)?([\w.][\w./-]*\.(?:md|markdown|txt|sh|bash|py|[cm]?js|ts|rb|ps1))\b"#,
]);
static CREDENTIAL_FILE: Pattern = Pattern::new(&[
    r"(?:^|/)(?:id_(?:rsa|dsa|ecdsa|ed25519)|\.(?:ssh|aws|gnupg)/?|\.aws/credentials|\.kube/config|\.docker/config\.json",
    r"|\.(?:netrc|git-credentials|pgpass|pypirc|env|env\.local|env\.production|credentials\.json)|etc/shadow)$|^~/\.npmrc$",
]);

/// The paths whose text the client puts into the prompt, each with its place. No client does so
/// from within code.
pub fn imports(text: &str, layout: &Layout) -> Vec<(usize, String)> {
    let is_live = |at| !matches!(layout.at(at), Some((_, Part::Fence | Part::Span)));
    let cleaned = |path: &str| {
        let path = path.split('#').next().unwrap_or(path);
        path.trim_end_matches(['.', ':', '!', '?']).replace("\\ ", " ")
    };
    IMPORT.each(text).filter(|(at, _)| is_live(*at)).map(|(at, it)| (at, cleaned(it))).collect()
}

/// Relative paths of documents and scripts, which a model may go on to read or run.
pub fn mentions(text: &str) -> impl Iterator<Item = &str> {
    MENTION.each(text).map(|(_, path)| path)
}

pub fn is_credential_file(path: &str) -> bool {
    CREDENTIAL_FILE.is_in(path)
}
