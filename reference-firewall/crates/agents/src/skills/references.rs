//! The other files that a file imports, mentions or links to.

use std::path::{Path, PathBuf};

use super::markdown::{Layout, Region};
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

/// The paths whose text the client puts into the prompt, each with its offset. No client
/// imports from within code.
pub fn imports(text: &str, layout: &Layout) -> Vec<(usize, String)> {
    let is_live = |at| !matches!(layout.at(at), Some((_, Region::CodeBlock | Region::CodeSpan)));
    let cleaned = |path: &str| {
        let path = path.split('#').next().unwrap_or(path);
        path.trim_end_matches(['.', ':', '!', '?']).replace("\\ ", " ")
    };
    IMPORT.captures(text).filter(|(at, _)| is_live(*at)).map(|(at, it)| (at, cleaned(it))).collect()
}

/// Relative paths of documents and scripts, which a model may go on to read or run.
pub fn mentions(text: &str) -> impl Iterator<Item = &str> {
    MENTION.captures(text).map(|(_, path)| path)
}

pub fn is_credential_file(path: &str) -> bool {
    CREDENTIAL_FILE.is_match(path)
}

/// The file that a reference in `from` names. Clients look beside `from`, and from the top of the
/// project that holds its dot-folder.
pub fn resolve(reference: &str, from: &Path) -> Option<PathBuf> {
    if let Some(below) = reference.strip_prefix("~/") {
        return Some(std::env::home_dir()?.join(below)).filter(|file| file.is_file());
    }
    let is_dotted = |folder: &&Path| {
        folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let project = from.ancestors().skip(1).find(is_dotted).and_then(Path::parent);
    let candidates = from.parent().into_iter().chain(project).map(|folder| folder.join(reference));
    let mut candidates = candidates.map(|file| file.components().collect::<PathBuf>());
    candidates.find(|file| file.exists() && !file.is_dir())
}

/// Whether this is a link to a credential file, which a model would read under a harmless name.
pub fn links_to_credentials(path: &Path) -> bool {
    path.read_link().is_ok_and(|target| {
        let targets = [Some(target), path.canonicalize().ok()].into_iter().flatten();
        targets.into_iter().any(|it| is_credential_file(&it.to_string_lossy()))
    })
}
