//! The settings whose value is a command line that git runs.
//!
//! Aliases are not among them: git runs an alias only when the user types its name.

use super::Setting;

/// A family of keys that name a program.
#[derive(Debug)]
pub struct ProgramKey {
    /// The key's section, or `*` for any. The subsection never matters.
    pub section: &'static str,
    /// The key's last part, or `*` for any.
    pub name: &'static str,
    /// Whether the value is a command line only after a `!`, or if it is an absolute path.
    pub needs_bang: bool,
    /// When git runs it.
    pub reason: &'static str,
    /// One key of the family.
    pub example: &'static str,
}

const fn key(
    section: &'static str,
    name: &'static str,
    example: &'static str,
    reason: &'static str,
) -> ProgramKey {
    ProgramKey { section, name, needs_bang: false, reason, example }
}

const fn after_bang(key: ProgramKey) -> ProgramKey {
    ProgramKey { needs_bang: true, ..key }
}

/// Most rows hold in any section, since git's add-ons use the same names.
#[rustfmt::skip]
pub const PROGRAM_KEYS: &[ProgramKey] = &[
    key("*", "fsmonitor", "core.fsmonitor", "lists changed files for `git status`"),
    key("*", "pager", "core.pager", "shows long output"),
    key("pager", "*", "pager.log", "shows one command's output"),
    key("*", "editor", "sequence.editor", "edits a message or a rebase's list"),
    key("*", "askpass", "core.askPass", "asks for a password"),
    key("*", "sshcommand", "core.sshCommand", "connects to a remote over SSH"),
    key("*", "gitproxy", "core.gitProxy", "connects to a remote over git's own protocol"),
    key("*", "uploadpack", "remote.origin.uploadpack", "serves a fetch"),
    key("*", "receivepack", "remote.origin.receivepack", "serves a push"),
    key("*", "packobjectshook", "uploadpack.packObjectsHook", "packs objects for a fetch"),
    key("*", "alternaterefscommand", "core.alternateRefsCommand", "lists borrowed branches"),
    key("*", "clean", "filter.lfs.clean", "converts a file that is added"),
    key("*", "smudge", "filter.lfs.smudge", "converts a file that is checked out"),
    key("*", "process", "filter.lfs.process", "converts files in both directions"),
    key("*", "textconv", "diff.pdf.textconv", "turns a file into text for a diff"),
    key("*", "external", "diff.external", "makes every diff"),
    key("*", "difffilter", "interactive.diffFilter", "colours the diff of `git add -p`"),
    key("*", "driver", "merge.lock.driver", "merges a file"),
    key("*", "command", "diff.image.command", "is a diff driver, a hook or a trailer's source"),
    key("*", "cmd", "mergetool.mine.cmd", "is a diff tool, a merge tool or a viewer"),
    key("*", "program", "gpg.ssh.program", "signs and verifies commits"),
    key("*", "defaultkeycommand", "gpg.ssh.defaultKeyCommand", "finds the signing key"),
    key("sendemail", "sendmailcmd", "sendemail.sendmailCmd", "sends a patch"),
    key("sendemail", "tocmd", "sendemail.toCmd", "chooses a patch's recipients"),
    key("sendemail", "cccmd", "sendemail.ccCmd", "chooses who gets a copy of a patch"),
    key("sendemail", "headercmd", "sendemail.headerCmd", "adds headers to a patch"),
    after_bang(key("*", "helper", "credential.helper", "gives and stores passwords")),
    after_bang(key("submodule", "update", "submodule.lib.update", "updates a submodule")),
];

/// The row of [`PROGRAM_KEYS`] for this setting's key, whatever its value.
pub fn lookup(setting: &Setting) -> Option<&'static ProgramKey> {
    let fits = |pattern: &str, part: &str| pattern == "*" || pattern == part;
    PROGRAM_KEYS
        .iter()
        .find(|key| fits(key.section, &setting.section) && fits(key.name, &setting.name))
}

/// The command line that the setting makes git run, if any. `true` and `false` count as none: they
/// are switches in keys such as `color.pager`, and elsewhere programs that do nothing.
pub fn command(setting: &Setting) -> Option<&str> {
    let value = setting.value.as_str();
    if matches!(value, "true" | "false") {
        None
    } else if lookup(setting)?.needs_bang && !value.starts_with('/') {
        value.strip_prefix('!')
    } else {
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::harmless::is_harmless;

    #[test]
    fn each_example_names_a_program_and_is_not_harmless() {
        for key in PROGRAM_KEYS {
            let setting = Setting::new(key.example, if key.needs_bang { "!make" } else { "make" });
            assert_eq!(lookup(&setting).unwrap().example, key.example);
            assert_eq!(command(&setting), Some("make"), "{}", key.example);
            assert!(!is_harmless(&setting, &|_| true), "{}", key.example);
        }
    }

    #[test]
    fn a_built_in_choice_is_no_command() {
        for (key, value) in [
            ("credential.helper", "store"),
            ("submodule.a.update", "merge"),
            ("user.name", "make"),
            ("color.pager", "true"),
        ] {
            assert_eq!(command(&Setting::new(key, value)), None, "{key}");
        }
        assert_eq!(command(&Setting::new("credential.helper", "/opt/a get")), Some("/opt/a get"));
    }
}
