//! Git's config, index and sequencer files: each survives a round trip, and nothing that passes a
//! check names a new program or a path outside the working tree.

#![no_main]

use std::path::Component;

use arbitrary::Arbitrary;
use mcpeval_sandbox::fuzzing::credentials::Redactor;
use mcpeval_sandbox::fuzzing::index::{Hash, Index};
use mcpeval_sandbox::fuzzing::sequencer;
use mcpeval_sandbox_fuzz::{Damage, Text};
use mcpeval_workspace::git::{Setting, config, harmless, programs};

/// Only a URL's password or a token's value ever holds this.
const DECOY: &str = "\u{1f511}";

#[rustfmt::skip]
const CONFIG_TOKENS: &[&str] = &[
    "[core]\n", "[remote \"a\"]\n", "[user]", "[options]\n", "[include]\n", "[", "]", "\"", "\\", "\n",
    "\r\n", "\t", " ", "=", " = ", "#", ";", ".", "!", "-", "core", "filter", "submodule", "alias",
    "pager", "fsmonitor", "hooksPath", "path", "url", "update", "name", "strategy", "ort", "true",
    "false", "a", "ext::", "https://", "@a.test/", "token", "\u{feff}",
    "\nurl = https://u:\u{1f511}@a.test/r\n", "\ntoken = \u{1f511}\n",
];
const NAME_TOKENS: &[&str] = &["a", "/", ".", "..", ".git", ".GIT", "\u{200d}", "hooks"];
const TODO_TOKENS: &[&str] = &["pick 1", "exec", "x", "break", " ", "\t", "\r", "\n", "#", "make"];
const APPLY_TOKENS: &[&str] = &["'", " ", "\n", "\\", "-C1", "-p", "--build-fake-ancestor=a"];

#[derive(Arbitrary, Debug)]
enum Input {
    Config { old: Text, new: Text },
    Index { is_sha256: bool, version: u8, names: Vec<(u8, Text)>, tail: Vec<u8>, damage: Damage },
    Todo(Text),
    Options(Text),
    ApplyOptions(Text),
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    match input {
        Input::Config { old, new } => {
            let (old, new) = (old.bytes(CONFIG_TOKENS), new.bytes(CONFIG_TOKENS));
            check_round_trip(&new);
            check_credentials(&old);
            check_change(&old, &new);
            check_change(&old, &[old.clone(), new].concat());
        }
        Input::Index { is_sha256, version, names, tail, damage } => {
            let hash = if is_sha256 { Hash::Sha256 } else { Hash::Sha1 };
            check_index(damage.apply(index(hash, 2 + version % 3, &names, &tail)), hash);
        }
        Input::Todo(text) => check_todo(&text.bytes(TODO_TOKENS)),
        Input::Options(text) => check_options(&text.bytes(CONFIG_TOKENS)),
        Input::ApplyOptions(text) => check_apply_options(&text.bytes(APPLY_TOKENS)),
    }
});

fn settings(text: &[u8]) -> Vec<Setting> {
    config::parse(text).settings()
}

fn check_round_trip(text: &[u8]) {
    let document = config::parse(text);
    assert!(document.items.is_sorted_by(|a, b| a.span.end <= b.span.start));
    assert!(document.items.iter().all(|item| text.get(item.span.clone()).is_some()));
    if document.is_valid {
        let written: String = settings(text).iter().map(Setting::to_config_text).collect();
        assert_eq!(settings(written.as_bytes()), settings(text));
    }
}

fn check_credentials(text: &[u8]) {
    let shown = Redactor::default().redact(text).unwrap_or(text.into());
    let has_decoy = |setting: &Setting| match setting.name.as_str() {
        "token" => setting.value == DECOY,
        _ => setting.value == format!("https://u:{DECOY}@a.test/r"),
    };
    assert!(!settings(&shown).iter().any(has_decoy));
    if config::parse(text).is_valid {
        assert!(config::parse(&shown).is_valid, "git could not read what it is shown");
        assert_eq!(settings(&Redactor::default().restore(text, &shown)), settings(text));
    }
}

/// Compares the allowlist of harmless settings with the table of keys that name a program.
fn check_change(old: &[u8], new: &[u8]) {
    let runs = |setting: &Setting| {
        setting.is_include()
            || setting.is("core", "hookspath")
            || programs::command(setting).is_some()
    };
    if harmless::forbidden_change(old, new, &|_| false).is_none() {
        let known = settings(old);
        assert_eq!(settings(new).iter().find(|it| runs(it) && !known.contains(it)), None);
    }
    assert_eq!(settings(&harmless::strip_risky(new, &|_| false)).into_iter().find(runs), None);
}

fn check_index(bytes: Vec<u8>, hash: Hash) {
    let index = Index::parse(&bytes, hash);
    if let Some(written) = index.write() {
        let again = Index::parse(&written, hash);
        assert!(
            again.entries.iter().map(|it| it.name()).eq(index.entries.iter().map(|it| it.name()))
        );
        assert!(again.entries.iter().zip(&index.entries).all(|(a, b)| a.has_same_content(b)));
        assert_eq!(again.write(), Some(written));
    }
    let Some(passed) = Index::validate(bytes, hash) else { return };
    for entry in Index::parse(&passed, hash).entries {
        assert!(entry.name().components().all(|part| match part {
            Component::Normal(name) => !name.eq_ignore_ascii_case(".git"),
            other => other == Component::CurDir,
        }));
    }
}

/// Each name comes with how much of the one before it cuts off, in version 4.
fn index(hash: Hash, version: u8, names: &[(u8, Text)], extensions: &[u8]) -> Vec<u8> {
    let id = hash.of_blob(b"");
    let mut bytes = [&b"DIRC\0\0\0"[..], &[version], &(names.len() as u32).to_be_bytes()].concat();
    let mut length = 0;
    for (cut, name) in names {
        let (start, name) = (bytes.len(), name.bytes(NAME_TOKENS));
        let cut = if version == 4 { usize::from(cut % 128).min(length) } else { length };
        length = length - cut + name.len();
        bytes.extend([&[0; 40][..], &id, &(length.min(0xfff) as u16).to_be_bytes()].concat());
        bytes.extend((version == 4).then_some(cut as u8));
        bytes.extend(name);
        let padding = if version == 4 { 1 } else { 8 - (bytes.len() - start) % 8 };
        bytes.resize(bytes.len() + padding, 0);
    }
    [bytes, extensions.into(), id].concat()
}

fn check_todo(text: &[u8]) {
    let sanitized = sequencer::sanitize_todo(b"", text);
    for line in String::from_utf8_lossy(&sanitized).split('\n') {
        let command = line.split([' ', '\t', '\r']).find(|word| !word.is_empty());
        assert!(!matches!(command, Some("x" | "exec")));
    }
    assert_eq!(sequencer::sanitize_todo(b"", &sanitized), sanitized);
    assert_eq!(sequencer::sanitize_todo(text, text), text, "the host's own list stays");
}

fn check_options(text: &[u8]) {
    let sanitized = sequencer::sanitize_options(b"", text);
    for setting in settings(&sanitized).iter().filter(|it| it.name == "strategy") {
        let value = setting.value.as_bytes();
        assert_eq!(sequencer::sanitize_strategy(b"-", value), value);
    }
}

fn check_apply_options(text: &[u8]) {
    let sanitized = sequencer::sanitize_apply_options(b"", text);
    // Between single quotes is an option, and git takes nothing else in a word but `\'` and `\!`.
    let mut options = sanitized.split(|byte| *byte == b'\'').skip(1).step_by(2);
    assert!(options.all(|option| !option.starts_with(b"--build")));
}
