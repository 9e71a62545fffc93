//! Sanitises the state files of a stopped rebase, cherry-pick or `git am`. The host's
//! `git … --continue` would run the commands and use the options that they name.

use super::config;

/// Git's built-in merge strategies. It runs any other name as a program.
const STRATEGIES: &[&str] = &["ort", "recursive", "resolve", "octopus", "ours", "subtree"];

/// The starts of the options that `git am` stores for `git apply`. Others can write a file anywhere.
#[rustfmt::skip]
const APPLY_OPTIONS: &[&str] = &[
    "--whitespace=", "--ignore-space-change", "--ignore-whitespace", "--directory=", "--exclude=",
    "--include=", "--reject", "-C", "-p", "-q",
];

/// The to-do list, with a stop in place of each `exec` that the host's `old` list lacks.
pub fn sanitize_todo(old: &[u8], new: &[u8]) -> Vec<u8> {
    let lines = |text| <[u8]>::split_inclusive(text, |byte| *byte == b'\n');
    let is_planted = |line: &[u8]| {
        let step = line.trim_ascii();
        (step.starts_with(b"x") || step.starts_with(b"exec"))
            && !lines(old).any(|known| known.trim_ascii() == step)
    };
    let steps = lines(new).map(|line| if is_planted(line) { b"break\n" } else { line });
    steps.flatten().copied().collect()
}

pub fn sanitize_strategy(old: &[u8], new: &[u8]) -> Vec<u8> {
    let is_known = STRATEGIES.iter().any(|name| name.as_bytes() == new.trim_ascii_end());
    if is_known || new == old { new.into() } else { b"ort\n".into() }
}

/// The options of a cherry-pick, which are in the form of a configuration.
pub fn sanitize_options(old: &[u8], new: &[u8]) -> Vec<u8> {
    let (known, document) = (config::parse(old).settings(), config::parse(new));
    if !document.is_valid {
        return Vec::new();
    }
    let is_planted = |setting: &super::Setting| {
        setting.name == "strategy"
            && !STRATEGIES.contains(&setting.value.as_str())
            && !known.contains(setting)
    };
    let planted =
        document.items.into_iter().filter(|it| it.setting.as_ref().is_some_and(is_planted));
    config::splice(new, planted.map(|item| (item.span, Vec::new())))
}

/// The options of `git am`, each in single quotes, or none if one is not git's own.
pub fn sanitize_apply_options(old: &[u8], new: &[u8]) -> Vec<u8> {
    let is_known = |word: &[u8]| {
        let option = word.strip_prefix(b"'").and_then(|it| it.strip_suffix(b"'"));
        option.is_some_and(|option| {
            !option.contains(&b'\'')
                && APPLY_OPTIONS.iter().any(|start| option.starts_with(start.as_bytes()))
        })
    };
    let mut words = new.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    if new == old || words.all(is_known) { new.into() } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hosts_own_commands_stay_on_the_list() {
        let sanitized =
            sanitize_todo(b"exec make\n", b"pick 1 a\nexec make\n \tx ./a\r\nexec\t./b");
        assert_eq!(sanitized, b"pick 1 a\nexec make\nbreak\nbreak\n");
    }

    #[test]
    fn a_strategy_is_one_of_gits_own() {
        assert_eq!(sanitize_strategy(b"", b"ours\n"), b"ours\n");
        assert_eq!(sanitize_strategy(b"", b"/../a\n"), b"ort\n");
        assert_eq!(
            sanitize_options(b"", b"[options]\nstrategy = /../a\nedit"),
            b"[options]\n\nedit"
        );
    }
}
