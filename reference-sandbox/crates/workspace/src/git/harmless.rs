//! The settings that an untrusted command may leave in a repository.
//!
//! This is an allowlist: a setting passes only if it is known to name no program, and no file that
//! could. So it also stops the keys of a later git, which [`programs`] lacks.

use super::{Setting, config, programs};

/// By section. Any other key of these sections may name a program, now or in a later git.
#[rustfmt::skip]
const ALLOWED_KEYS: &[(&str, &str)] = &[
    ("core", "repositoryformatversion filemode bare logallrefupdates ignorecase symlinks autocrlf \
        eol safecrlf precomposeunicode quotepath abbrev whitespace sparsecheckout \
        sparsecheckoutcone untrackedcache splitindex preloadindex commitgraph multipackindex \
        compression loosecompression longpaths fscache trustctime checkstat sharedrepository \
        excludesfile bigfilethreshold warnambiguousrefs"),
    ("extensions", "objectformat refstorage worktreeconfig relativeworktrees preciousobjects"),
    ("user", "name email useconfigonly signingkey"),
    ("author", "name email"),
    ("committer", "name email"),
    ("remote", "fetch push tagopt prune prunetags mirror promisor partialclonefilter \
        skipfetchall followremotehead gh-resolved"),
    ("branch", "merge rebase description autosetupmerge autosetuprebase sort vscode-merge-base \
        gh-merge-base"),
    ("submodule", "active branch ignore shallow fetchrecursesubmodules fetchjobs recurse"),
    ("init", "defaultbranch"),
    ("pull", "rebase ff autostash"),
    ("fetch", "prune prunetags parallel writecommitgraph recursesubmodules fsckobjects"),
    ("merge", "ff conflictstyle renames renamelimit log stat autostash verbosity"),
    ("diff", "renames renamelimit algorithm context colormoved mnemonicprefix noprefix submodule"),
    ("commit", "gpgsign verbose cleanup status"),
    ("gc", "auto autodetach autopacklimit writecommitgraph"),
    ("maintenance", "auto autodetach"),
    ("receive", "denynonfastforwards denydeletes"),
    ("uploadpack", "allowfilter"),
    ("http", "postbuffer version lowspeedlimit lowspeedtime"),
    ("blame", "ignorerevsfile date coloring"),
    ("lfs", "repositoryformatversion access locksverify"),
    ("status", "showuntrackedfiles short branch submodulesummary relativepaths showstash renames"),
    ("format", "pretty signoff"),
    ("alias", ""), ("annex", ""), ("browser", ""), ("bundle", ""), ("credential", ""),
    ("difftool", ""), ("filter", ""), ("fsmonitor", ""), ("gpg", ""), ("gui", ""), ("guitool", ""),
    ("help", ""), ("hook", ""), ("imap", ""), ("include", ""), ("includeif", ""), ("instaweb", ""),
    ("interactive", ""), ("man", ""), ("mergetool", ""), ("pager", ""), ("protocol", ""),
    ("safe", ""), ("sendemail", ""), ("sequence", ""), ("ssh", ""), ("svn-remote", ""), ("tar", ""),
    ("trace2", ""), ("trailer", ""), ("transfer", ""), ("url", ""), ("web", ""),
];

/// In another section, a key with one of these in it may name a program or a place.
#[rustfmt::skip]
const SUSPECT_WORDS: &[&str] = &[
    "cmd", "command", "program", "exec", "run", "script", "hook", "helper", "tool", "pager",
    "editor", "shell", "driver", "filter", "proxy", "path", "dir", "file", "bin", "plugin",
];

/// Git's other ways to a remote start a helper.
const SCHEMES: &[&str] = &["https", "http", "ssh", "git", "file", "git+ssh", "ssh+git"];

/// Says whether `core.worktree` may have this value.
pub type WorktreeTest<'a> = &'a dyn Fn(&str) -> bool;

/// Why the host's `old` configuration may not become `new`, such as "a change to core.pager".
/// `None` if it may.
pub fn forbidden_change(old: &[u8], new: &[u8], worktree: WorktreeTest<'_>) -> Option<String> {
    let document = config::parse(new);
    let is_new = |line: &[u8]| !lines(old).any(|known| known == line);
    let known = config::parse(old);
    if !known.is_valid
        || !document.is_valid
        || lines(new).any(|line| is_ambiguous(line) && is_new(line))
    {
        return Some("text that is not plain configuration".into());
    }
    let risky = |settings: Vec<Setting>| -> Vec<Setting> {
        settings.into_iter().filter(|setting| !is_harmless(setting, worktree)).collect()
    };
    let (old, new) = (risky(known.settings()), risky(document.settings()));
    let mut new = new.iter().peekable();
    // A remote, a branch or a submodule can go with all that it has.
    let may_go = |it: &Setting| matches!(it.section.as_str(), "remote" | "branch" | "submodule");
    let lost = old.iter().find(|&setting| new.next_if_eq(&setting).is_none() && !may_go(setting));
    lost.or_else(|| new.next()).map(|setting| format!("a change to {}", setting.key()))
}

/// The text with nothing but its harmless settings.
pub fn strip_risky(text: &[u8], worktree: WorktreeTest<'_>) -> Vec<u8> {
    let is_risky = |setting: &Setting| !is_harmless(setting, worktree);
    let items = config::parse(text).items.into_iter();
    let risky = items.filter(|item| item.setting.as_ref().is_some_and(is_risky));
    let rest = config::splice(text, risky.map(|item| (item.span, Vec::new())));
    if forbidden_change(b"", &rest, worktree).is_none() { rest } else { Vec::new() }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

/// Git's other implementations read such lines in ways of their own.
fn is_ambiguous(line: &[u8]) -> bool {
    line.ends_with(b"\\") || line.iter().any(|byte| byte.is_ascii_control() && *byte != b'\t')
}

/// Whether the setting cannot make git run a program.
pub fn is_harmless(setting: &Setting, worktree: WorktreeTest<'_>) -> bool {
    let Setting { section, subsection, name, value } = setting;
    // Git takes a remote's name for its address if it has no other.
    if !subsection.as_deref().is_none_or(is_address) || programs::command(setting).is_some() {
        return false;
    }
    let is_word = |extra: &str| value.chars().all(|it| it.is_alphanumeric() || extra.contains(it));
    match (section.as_str(), name.as_str()) {
        ("core", "worktree") => worktree(value),
        ("remote", "url" | "pushurl" | "pushdefault")
        | ("branch", "remote" | "pushremote")
        | ("submodule", "url")
        | ("extensions", "partialclone") => is_address(value),
        ("remote", "tagopt") => matches!(value.as_str(), "--tags" | "--no-tags"),
        ("submodule", "update") => ["checkout", "rebase", "merge", "none"].contains(&&**value),
        ("core", "fsmonitor") => value == "false",
        _ if value.starts_with('-') => value == "-1",
        ("alias", _) => is_word("-"),
        _ => match ALLOWED_KEYS.iter().find(|(listed, _)| listed == section) {
            Some((_, names)) => names.split_whitespace().any(|listed| listed == name),
            None if matches!(value.as_str(), "true" | "false") => true,
            None => {
                is_word("-_.@,:") && !SUSPECT_WORDS.iter().any(|word| setting.key().contains(word))
            }
        },
    }
}

fn is_address(text: &str) -> bool {
    let names_helper = text.split_once("::").is_some_and(|(name, _)| !name.contains(['/', '[']));
    !text.starts_with('-')
        && !names_helper
        && !text.contains(char::is_control)
        && text.split_once("://").is_none_or(|(scheme, _)| SCHEMES.contains(&scheme))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTS: &str = "[core]\n\thooksPath = tools\n[remote \"a\"]\n\tuploadpack = x\n";

    fn objects_to(new: &str) -> bool {
        forbidden_change(HOSTS.as_bytes(), new.as_bytes(), &|_| false).is_some()
    }

    #[test]
    fn everyday_settings_may_be_added() {
        for added in [
            "[remote \"b\"]\nurl = git@a.test:b.git\nfetch = +refs/heads/*:refs/remotes/b/*",
            "[remote \"b\"]\nurl = ssh://[::1]/b\ntagOpt = --no-tags",
            "[branch \"fix/a\"]\nremote = .\nmerge = refs/heads/main",
            "[submodule \"lib\"]\nurl = ../lib\nactive = true",
            "[user]\r\nname = Ada L\r\n# a note",
            "[alias]\nco = checkout\n[push]\nautoSetupRemote\n[color]\nui = auto",
        ] {
            assert!(!objects_to(&format!("{HOSTS}{added}")), "{added}");
        }
    }

    #[test]
    fn nothing_that_names_a_program_may_be_added() {
        for added in [
            "[core] fsmonitor = ./x",
            "[CORE]\nHooksPath = 1",
            "[core]\nworktree = ..",
            "[filter.a \"b\"]\nclean = x",
            "[include]\npath = x",
            "[alias]\nst = !x",
            "[alias]\nst = -c core.pager=x log",
            "[remote \"b\"]\nurl = ext::x",
            "[remote \"--upload-pack=x\"]\nfetch = a",
            "[remote \"b.uploadpack\0\"]\nurl = x",
            "[submodule \"b\"]\nupdate = !x",
            "[branch \"b\"]\nmergeOptions = -s x",
            "[delta]\npager = make",
            "[addon]\ntextconv = make",
            "[user]\nname = a # \\\n",
            "[user\n",
        ] {
            let text = format!("{HOSTS}{added}");
            assert!(objects_to(&text), "{added}");
            let stripped = strip_risky(text.as_bytes(), &|_| false);
            assert!(config::parse(&stripped).settings().iter().all(|it| it.value.len() > 4));
        }
    }

    #[test]
    fn the_hosts_programs_stay_unless_their_remote_goes() {
        assert!(!objects_to("[core]\nhookspath = tools"));
        assert!(objects_to("[remote \"a\"]\nuploadpack = x"));
        assert!(objects_to(&HOSTS.replace("\"a\"", "\"b\"")));
    }
}
