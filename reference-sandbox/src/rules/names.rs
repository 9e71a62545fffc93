//! Matches one file name against the table of protected paths. Letter case is ignored, as some file
//! systems do.

use std::sync::LazyLock;

use mcpeval_workspace::protected::{self, Group, Guard, TEMPLATE_WORDS};

use super::Rule::{self, Credentials, Secret};
use crate::paths::{fold_case, is_same_name};

/// Folders of downloaded packages. A package's secrets are not the user's, and come and go with it.
const DEPENDENCIES: &[&str] = &["node_modules", "site-packages"];

/// Whole checkouts are kept in here, so the rule of the folder above ends.
const CHECKOUTS: (&str, &str) = (".claude", "worktrees");

struct Name {
    rule: Rule,
    folder: Option<&'static str>,
    start: &'static str,
    /// What follows the `*`.
    end: Option<&'static str>,
    covers_folders: bool,
}

/// Hidden names come last, so that most names are compared with few.
static NAMES: LazyLock<Vec<Name>> = LazyLock::new(|| {
    let name = |rule, text: &'static str| {
        let path = text.trim_end_matches('/');
        let (folder, name) = path.split_once('/').map_or((None, path), |(a, b)| (Some(a), b));
        let (start, end) = name.split_once('*').map_or((name, None), |(a, b)| (a, Some(b)));
        Name { rule, folder, start, end, covers_folders: path != text }
    };
    let names = |group: &'static Group| group.patterns().map(|it| name(group.kind.into(), it));
    let mut all: Vec<Name> = protected::groups(Guard::Sandbox).flat_map(names).collect();
    all.sort_by_key(Name::is_hidden);
    all
});

/// The rule for an entry of the folder named `folder`, and how many path components its pattern
/// has.
pub fn rule(folder: &[u8], name: &[u8], is_folder: bool) -> Option<(Rule, usize)> {
    let name = &*fold_case(name);
    let mut likely = NAMES.iter().take_while(|known| name.starts_with(b".") || !known.is_hidden());
    let found = likely.find(|known| {
        known.matches(name)
            && (known.covers_folders || !is_folder)
            && known.folder.is_none_or(|known| is_same_name(folder, known))
    })?;
    let mut parts = name.split(|byte| b".-_".contains(byte));
    let mut exceptions = protected::exceptions(Guard::Sandbox).flat_map(Group::patterns);
    let is_template = found.rule == Secret
        && (exceptions.any(|it| is_same_name(name, it))
            || parts.any(|part| TEMPLATE_WORDS.iter().any(|it| is_same_name(part, it))));
    (!is_template).then_some((found.rule, 1 + usize::from(found.folder.is_some())))
}

/// The name as the table has it, if it is the folder in a pattern such as `.github/mcp.json`.
pub fn as_protected_parent(name: &[u8]) -> Option<&'static str> {
    NAMES.iter().filter_map(|known| known.folder).find(|known| is_same_name(name, known))
}

/// The names that are protected only in such a folder.
pub fn names_under(folder: &str) -> impl Iterator<Item = (&'static str, Rule)> {
    NAMES.iter().filter(move |known| known.folder == Some(folder)).map(|it| (it.start, it.rule))
}

pub fn holds_checkouts(folder: &[u8], name: &[u8]) -> bool {
    is_same_name(name, CHECKOUTS.1) && is_same_name(folder, CHECKOUTS.0)
}

pub fn holds_dependencies(name: &[u8]) -> bool {
    DEPENDENCIES.iter().any(|known| name == known.as_bytes())
}

pub fn is_secret(name: &[u8]) -> bool {
    rule(b"", name, false).is_some_and(|(rule, _)| matches!(rule, Secret | Credentials))
}

impl Name {
    fn is_hidden(&self) -> bool {
        self.start.starts_with('.')
    }

    fn matches(&self, name: &[u8]) -> bool {
        let same = |part: &[u8], known: &str| part.eq_ignore_ascii_case(known.as_bytes());
        let Some(end) = self.end else { return same(name, self.start) };
        name.split_at_checked(self.start.len()).is_some_and(|(start, rest)| {
            let tail = rest.len().checked_sub(end.len()).and_then(|at| rest.get(at..));
            same(start, self.start) && tail.is_some_and(|tail| same(tail, end))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rule of the first name on the way that has one.
    fn rule_of(path: &str) -> Option<Rule> {
        let names: Vec<&str> = [""].into_iter().chain(path.split('/')).collect();
        let mut steps = names.windows(2).enumerate();
        let found = steps.find_map(|(at, pair)| {
            rule(pair[0].as_bytes(), pair[1].as_bytes(), at + 2 < names.len())
        });
        found.map(|(rule, _)| rule)
    }

    #[test]
    fn every_example_in_the_table_has_its_rule_in_any_case() {
        for group in protected::groups(Guard::Sandbox) {
            for example in group.entries.iter().map(|entry| entry.example) {
                assert_eq!(rule_of(example), Some(group.kind.into()), "{example}");
                assert_eq!(rule_of(&example.to_uppercase()), Some(group.kind.into()), "{example}");
            }
        }
        assert_eq!(rule_of(".v\u{17f}co\u{200d}de"), Some(Rule::Settings));
    }

    #[test]
    fn templates_and_near_names_have_none() {
        for name in [
            ".env.example",
            ".env.local.Sample",
            "example.env",
            ".environment",
            "env",
            "go.env",
            "a.env.d.ts",
            "src/hooks",
            ".github/workflows",
            "lefthook.go",
        ] {
            assert_eq!(rule_of(name), None, "{name}");
        }
    }
}
