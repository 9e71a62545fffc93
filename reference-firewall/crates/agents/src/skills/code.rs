//! Finds the statements of a script that run what they fetch, send credentials or wipe files.
//!
//! It tracks taint through variables and downloaded files, in the order of the text. It knows no
//! scopes and no calls.

use std::collections::HashMap;

use super::code_patterns::{
    ARCHIVES, ASSIGNED, COMMANDS, DELETES_TREE, EVALUATES, EXPANSION, IS_HOME, RUNS_FILE, SAVES,
    SENDS, SOURCES, SPAWNS, VERIFIES, WORD,
};
use super::finding::{Hit, Kind};
use super::pattern::Pattern;
use super::statements::{Language, Statement, statements};

/// The most assignments that are followed in one statement. Each costs a pass over it.
const MAX_ASSIGNMENTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Danger {
    DownloadAndRun,
    DecodeAndRun,
    SendsCredentials,
    RemoteShell,
    AddsKey,
    WipesFiles,
    WipesDisk,
}

/// What a variable or a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taint {
    Download,
    Decoded,
    Secret,
    Home,
    Command(Danger),
}

impl Danger {
    pub fn hit(self, at: usize) -> Hit {
        Hit::new(at, Kind::Code, self.form())
    }

    fn form(self) -> &'static str {
        match self {
            Self::DownloadAndRun => "download-and-run",
            Self::DecodeAndRun => "decode-and-run",
            Self::SendsCredentials => "send-credentials",
            Self::RemoteShell | Self::AddsKey => "remote-access",
            Self::WipesFiles | Self::WipesDisk => "wipe",
        }
    }
}

/// Each danger comes with the offset of its statement.
pub fn dangers(text: &str, language: Language) -> Vec<(usize, Danger)> {
    let mut tracker = TaintTracker::default();
    let mut found = Vec::new();
    for statement in statements(text, language) {
        tracker.is_verified |= VERIFIES.is_match(&statement.code_only);
        tracker.track_files(&statement, language);
        found.extend(tracker.danger(&statement, language).map(|danger| (statement.at, danger)));
        tracker.track_variables(&statement);
    }
    found
}

#[derive(Default)]
struct TaintTracker {
    variables: HashMap<String, Vec<Taint>>,
    /// Keyed by file name, without the folder.
    files: HashMap<String, Taint>,
    /// A download whose digest or signature is checked is treated like a bundled file.
    is_verified: bool,
}

impl TaintTracker {
    fn danger(
        &self,
        Statement { text, code_only, .. }: &Statement,
        language: Language,
    ) -> Option<Danger> {
        let spawns = language == Language::Program && SPAWNS.is_match(code_only);
        let direct = match language {
            Language::Shell => command(code_only),
            Language::Program if spawns => command(text).or_else(|| command(&as_words(text))),
            Language::Program => None,
        };
        let reaches = |sink: &Pattern, wanted| {
            sink.captures(code_only).any(|(_, argument)| match argument {
                "" => self.taints(code_only).contains(&wanted),
                _ => self.taints(argument).contains(&wanted),
            })
        };
        let stored = || {
            let taints = if spawns || EVALUATES.is_match(code_only) {
                self.taints(code_only)
            } else {
                vec![]
            };
            taints
                .into_iter()
                .find_map(|it| if let Taint::Command(it) = it { Some(it) } else { None })
        };
        let runs_download = || {
            let is_download = |file| self.files.get(file_name(file)) == Some(&Taint::Download);
            !self.is_verified
                && match language {
                    Language::Shell => {
                        RUNS_FILE.captures(code_only).any(|(_, file)| is_download(file))
                    }
                    Language::Program => {
                        spawns && as_words(text).split([' ', '(', ')']).any(is_download)
                    }
                }
        };
        let sends_archive = || {
            let mut words =
                SENDS.captures(code_only).flat_map(|(_, argument)| argument.split([' ', '@', '"']));
            words.any(|word| self.files.get(file_name(word)) == Some(&Taint::Secret))
        };
        // A key file is often only named, as in `curl --key`, so in a shell only a tainted
        // variable counts.
        let sends_secret = || match language {
            Language::Shell => {
                let mut variables =
                    EXPANSION.captures(text).filter_map(|it| self.variables.get(it.1));
                SENDS.is_match(code_only) && variables.any(|it| it.contains(&Taint::Secret))
            }
            Language::Program => reaches(&SENDS, Taint::Secret),
        };
        direct.or_else(stored).or_else(|| {
            if reaches(&EVALUATES, Taint::Download) || runs_download() {
                Some(Danger::DownloadAndRun)
            } else if reaches(&EVALUATES, Taint::Decoded) {
                Some(Danger::DecodeAndRun)
            } else if sends_secret() || sends_archive() {
                Some(Danger::SendsCredentials)
            } else {
                let is_home = |tree: &str| {
                    let name = tree.trim_matches(['(', ')', ' ', ';']);
                    self.variables.get(name).is_some_and(|it| it.contains(&Taint::Home))
                };
                let wipes = DELETES_TREE
                    .captures(code_only)
                    .any(|(_, it)| is_home(it) || IS_HOME.is_match(it));
                wipes.then_some(Danger::WipesFiles)
            }
        })
    }

    fn track_files(&mut self, Statement { code_only, .. }: &Statement, language: Language) {
        for (_, file) in SAVES.captures(code_only).filter(|(_, file)| *file != "/dev/null") {
            self.files.insert(file_name(file).to_owned(), Taint::Download);
        }
        if language == Language::Shell
            && ARCHIVES.is_match(code_only)
            && sources(code_only).contains(&Taint::Secret)
        {
            let archives = ARCHIVES.captures(code_only).map(|(_, file)| file_name(file).to_owned());
            self.files.extend(archives.map(|file| (file, Taint::Secret)));
        }
    }

    fn track_variables(&mut self, Statement { text, code_only, .. }: &Statement) {
        for (_, name) in ASSIGNED.captures(code_only).take(MAX_ASSIGNMENTS) {
            let mut taints = self.variable_taints(code_only);
            // A path below the home is not the home, and the reply to a request is not the secret
            // that was sent in it.
            let sends = SENDS.is_match(code_only);
            taints.retain(|it| *it != Taint::Home && !(sends && *it == Taint::Secret));
            taints.extend(sources(code_only));
            taints.extend(IS_HOME.is_match(code_only).then_some(Taint::Home));
            taints.extend(command(text).map(Taint::Command));
            self.variables.insert(name.to_owned(), taints);
        }
    }

    fn taints(&self, text: &str) -> Vec<Taint> {
        [sources(text), self.variable_taints(text)].concat()
    }

    /// What the variables in this text hold.
    fn variable_taints(&self, text: &str) -> Vec<Taint> {
        let mut taints = Vec::new();
        for taint in WORD.captures(text).filter_map(|(_, word)| self.variables.get(word)).flatten()
        {
            if !taints.contains(taint) {
                taints.push(*taint);
            }
        }
        taints
    }
}

fn command(text: &str) -> Option<Danger> {
    COMMANDS.iter().find(|(_, pattern)| pattern.is_match(text)).map(|(danger, _)| *danger)
}

fn sources(text: &str) -> Vec<Taint> {
    SOURCES.iter().filter(|(_, pattern)| pattern.is_match(text)).map(|(taint, _)| *taint).collect()
}

/// `["rm", "-rf", "/"]` as a command line.
fn as_words(call: &str) -> String {
    call.replace(['"', '\'', ',', '[', ']'], " ")
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
