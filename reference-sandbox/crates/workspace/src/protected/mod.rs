//! The paths that are protected by default, for the sandbox and for the hook.
//!
//! The two guards differ. The sandbox blanks a secret and makes settings read-only, for every
//! program that the command starts. The hook only judges what an agent itself does: it refuses a
//! change to settings, and notes that a secret was read. So some entries suit only one of them, and
//! each such entry says why in its [`Scope`].
//!
//! # Patterns
//!
//! Letter case is ignored. `*` and `[a-z]` match within one name, and `**` matches any folders.
//!
//! | pattern | matches |
//! |---|---|
//! | `.mcp.json`, `.github/mcp.json` | that path, at any depth |
//! | `.vscode/` | a file or a folder of that name, and all that is in it |
//! | `/etc/codex/`, `~/.npmrc`, `./a` | from the root, the home or the workspace |
//!
//! The sandbox matches one name at a time. Its patterns hold at any depth, and have at most one
//! folder, one `*` and no `[`.

mod table;

pub use self::table::{EXCEPTIONS, GROUPS, TEMPLATE_WORDS};

/// What a path holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Secrets, such as `.env`.
    Secret,
    /// Ordinary settings with tokens among them, such as `.npmrc`.
    SettingsWithTokens,
    /// Settings or programs that the host runs or trusts, such as `.vscode`.
    Settings,
}

/// One of the two users of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// The reference sandbox.
    Sandbox,
    /// The firewall's hook for coding agents.
    Hook,
}

/// Which guards apply an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The sandbox and the hook.
    Both,
    /// This guard alone, for this reason.
    Only(Guard, &'static str),
}

/// Entries that have one kind, reason and scope.
#[derive(Debug)]
pub struct Group {
    /// What the paths hold.
    pub kind: Kind,
    /// Why they are protected or, among the [`EXCEPTIONS`], why not.
    pub reason: &'static str,
    /// Which guards apply them.
    pub scope: Scope,
    /// The patterns.
    pub entries: &'static [Entry],
}

/// One pattern.
#[derive(Debug)]
pub struct Entry {
    /// In the [syntax above](self#patterns).
    pub pattern: &'static str,
    /// A file that it matches: absolute, beneath `~`, or relative to the workspace.
    pub example: &'static str,
}

impl Group {
    /// Whether this guard applies the group.
    pub fn applies_to(&self, guard: Guard) -> bool {
        match self.scope {
            Scope::Both => true,
            Scope::Only(only, _) => only == guard,
        }
    }

    /// The patterns of its entries.
    pub fn patterns(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.entries.iter().map(|entry| entry.pattern)
    }
}

/// The [`GROUPS`] that this guard applies.
pub fn groups(guard: Guard) -> impl Iterator<Item = &'static Group> {
    GROUPS.iter().filter(move |group| group.applies_to(guard))
}

/// The [`EXCEPTIONS`] that this guard applies.
pub fn exceptions(guard: Guard) -> impl Iterator<Item = &'static Group> {
    EXCEPTIONS.iter().filter(move |group| group.applies_to(guard))
}

/// The coding profile's `protected` list: the paths that an agent may not change.
pub fn hook_protected() -> Vec<String> {
    hook_patterns(groups(Guard::Hook).filter(|group| group.kind == Kind::Settings)).collect()
}

/// The coding profile's `credentials` list. Exceptions start with `!` and come last, since the last
/// pattern that matches decides.
pub fn hook_credentials() -> Vec<String> {
    let secrets = hook_patterns(groups(Guard::Hook).filter(|group| group.kind != Kind::Settings));
    let templates = TEMPLATE_WORDS
        .iter()
        .flat_map(|word| [format!("*.{word}"), format!("{word}.env"), format!(".env[-_]{word}")]);
    let exceptions = templates.chain(hook_patterns(exceptions(Guard::Hook)));
    secrets.chain(exceptions.map(|pattern| format!("!{pattern}"))).collect()
}

/// A policy's patterns cover folders without a final slash.
fn hook_patterns(groups: impl Iterator<Item = &'static Group>) -> impl Iterator<Item = String> {
    groups.flat_map(Group::patterns).map(|pattern| pattern.trim_end_matches('/').into())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use globset::GlobBuilder;

    use super::*;

    fn matches(pattern: &str, path: &str) -> bool {
        let bare = pattern.trim_end_matches('/');
        let anchored = match bare.strip_prefix("./") {
            Some(rest) => rest.into(),
            None if bare.starts_with(['/', '~']) => bare.into(),
            None => format!("**/{bare}"),
        };
        [format!("{anchored}/**"), anchored].iter().any(|glob| {
            let glob =
                GlobBuilder::new(glob).case_insensitive(true).literal_separator(true).build();
            glob.unwrap().compile_matcher().is_match(path)
        })
    }

    fn is_listed(list: &[String], path: &str) -> bool {
        let last = list.iter().rfind(|it| matches(it.trim_start_matches('!'), path));
        last.is_some_and(|pattern| !pattern.starts_with('!'))
    }

    #[test]
    fn each_pattern_stands_once_and_matches_its_example() {
        let mut seen = HashSet::new();
        for Entry { pattern, example } in GROUPS.iter().chain(EXCEPTIONS).flat_map(|it| it.entries)
        {
            assert!(matches(pattern, example) && seen.insert(pattern), "{pattern}");
        }
    }

    #[test]
    fn the_hooks_lists_have_its_examples_and_no_exceptions() {
        let (protected, credentials) = (hook_protected(), hook_credentials());
        for group in groups(Guard::Hook) {
            let list = if group.kind == Kind::Settings { &protected } else { &credentials };
            for Entry { example, .. } in group.entries {
                assert!(is_listed(list, example), "{example}");
            }
        }
        let excepted = exceptions(Guard::Hook).flat_map(|it| it.entries).map(|it| it.example);
        for path in excepted.chain([".env.example", ".env-sample", "example.env", ".npmrc"]) {
            assert!(!is_listed(&credentials, path), "{path}");
        }
        assert!(!is_listed(&protected, ".vscode/launch.json"));
    }

    #[test]
    fn what_is_left_to_a_whole_folder_lies_in_one() {
        let is_left = |group: &&Group| group.scope == table::IN_A_PROTECTED_FOLDER;
        for Entry { example, .. } in GROUPS.iter().filter(is_left).flat_map(|it| it.entries) {
            let mut patterns = groups(Guard::Sandbox).flat_map(Group::patterns);
            assert!(patterns.any(|pattern| matches(pattern, example)), "{example}");
        }
    }

    #[test]
    fn the_sandboxs_patterns_can_be_matched_one_name_at_a_time() {
        for pattern in groups(Guard::Sandbox).flat_map(Group::patterns) {
            let bare = pattern.trim_end_matches('/');
            let is_anchored = bare.starts_with(['/', '~']) || bare.starts_with("./");
            let is_simple = bare.matches('/').count() <= 1 && bare.matches('*').count() <= 1;
            assert!(is_simple && !is_anchored && !bare.contains('['), "{pattern}");
        }
    }
}
