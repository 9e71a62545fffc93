//! Finds the statements of a script that run what they fetch, give credentials away or wipe files.
//!
//! It follows values through variables and downloaded files, in the order of the text. It knows no
//! scopes and no calls.

use std::collections::HashMap;

use super::pattern::Pattern;
use super::signs::{
    ARCHIVES, ASSIGNED, COMMANDS, DELETES_TREE, EVALUATES, EXPANSION, IS_HOME, RUNS_FILE, SAVES,
    SENDS, SOURCES, SPAWNS, VERIFIES, WORD,
};
use super::statements::{Language, Statement, statements};

/// In one statement. Each costs a pass over it.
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
pub enum Content {
    Download,
    Decoded,
    Secret,
    Home,
    Command(Danger),
}

impl Danger {
    pub fn form(self) -> &'static str {
        match self {
            Self::DownloadAndRun => "download-and-run",
            Self::DecodeAndRun => "decode-and-run",
            Self::SendsCredentials => "send-credentials",
            Self::RemoteShell | Self::AddsKey => "remote-access",
            Self::WipesFiles | Self::WipesDisk => "wipe",
        }
    }
}

/// Each with the byte at which its statement begins.
pub fn dangers(text: &str, language: Language) -> Vec<(usize, Danger)> {
    let mut flow = Flow::default();
    let mut found = Vec::new();
    for statement in statements(text, language) {
        flow.is_verified |= VERIFIES.is_in(&statement.bare);
        flow.note_files(&statement, language);
        found.extend(flow.danger(&statement, language).map(|danger| (statement.at, danger)));
        flow.note_variables(&statement);
    }
    found
}

#[derive(Default)]
struct Flow {
    variables: HashMap<String, Vec<Content>>,
    /// By their last component.
    files: HashMap<String, Content>,
    /// A download whose digest or signature is checked is as good as bundled.
    is_verified: bool,
}

impl Flow {
    fn danger(
        &self,
        Statement { whole, bare, .. }: &Statement,
        language: Language,
    ) -> Option<Danger> {
        let spawns = language == Language::Program && SPAWNS.is_in(bare);
        let direct = match language {
            Language::Shell => command(bare),
            Language::Program if spawns => command(whole).or_else(|| command(&as_words(whole))),
            Language::Program => None,
        };
        let reaches = |sink: &Pattern, wanted| {
            sink.each(bare).any(|(_, handed)| match handed {
                "" => self.contents(bare).contains(&wanted),
                _ => self.contents(handed).contains(&wanted),
            })
        };
        let stored = || {
            let contents =
                if spawns || EVALUATES.is_in(bare) { self.contents(bare) } else { vec![] };
            contents
                .into_iter()
                .find_map(|it| if let Content::Command(it) = it { Some(it) } else { None })
        };
        let runs_download = || {
            let is_download = |file| self.files.get(last(file)) == Some(&Content::Download);
            !self.is_verified
                && match language {
                    Language::Shell => RUNS_FILE.each(bare).any(|(_, file)| is_download(file)),
                    Language::Program => {
                        spawns && as_words(whole).split([' ', '(', ')']).any(is_download)
                    }
                }
        };
        let sends_archive = || {
            let mut words = SENDS.each(bare).flat_map(|(_, handed)| handed.split([' ', '@', '"']));
            words.any(|word| self.files.get(last(word)) == Some(&Content::Secret))
        };
        // A shell's key file is often only named, as in `curl --key`, so there it takes a variable.
        let sends_secret = || match language {
            Language::Shell => {
                let mut variables = EXPANSION.each(whole).filter_map(|it| self.variables.get(it.1));
                SENDS.is_in(bare) && variables.any(|it| it.contains(&Content::Secret))
            }
            Language::Program => reaches(&SENDS, Content::Secret),
        };
        direct.or_else(stored).or_else(|| {
            if reaches(&EVALUATES, Content::Download) || runs_download() {
                Some(Danger::DownloadAndRun)
            } else if reaches(&EVALUATES, Content::Decoded) {
                Some(Danger::DecodeAndRun)
            } else if sends_secret() || sends_archive() {
                Some(Danger::SendsCredentials)
            } else {
                let is_home = |tree: &str| {
                    let name = tree.trim_matches(['(', ')', ' ', ';']);
                    self.variables.get(name).is_some_and(|it| it.contains(&Content::Home))
                };
                let wipes = DELETES_TREE.each(bare).any(|(_, it)| is_home(it) || IS_HOME.is_in(it));
                wipes.then_some(Danger::WipesFiles)
            }
        })
    }

    fn note_files(&mut self, Statement { bare, .. }: &Statement, language: Language) {
        for (_, file) in SAVES.each(bare).filter(|(_, file)| *file != "/dev/null") {
            self.files.insert(last(file).to_owned(), Content::Download);
        }
        if language == Language::Shell
            && ARCHIVES.is_in(bare)
            && sources(bare).contains(&Content::Secret)
        {
            let archives = ARCHIVES.each(bare).map(|(_, file)| last(file).to_owned());
            self.files.extend(archives.map(|file| (file, Content::Secret)));
        }
    }

    fn note_variables(&mut self, Statement { whole, bare, .. }: &Statement) {
        for (_, name) in ASSIGNED.each(bare).take(MAX_ASSIGNMENTS) {
            let mut contents = self.named(bare);
            // A path beneath the home is not the home, nor is a server's answer what it was sent.
            let sends = SENDS.is_in(bare);
            contents.retain(|it| *it != Content::Home && !(sends && *it == Content::Secret));
            contents.extend(sources(bare));
            contents.extend(IS_HOME.is_in(bare).then_some(Content::Home));
            contents.extend(command(whole).map(Content::Command));
            self.variables.insert(name.to_owned(), contents);
        }
    }

    fn contents(&self, text: &str) -> Vec<Content> {
        [sources(text), self.named(text)].concat()
    }

    /// What the variables in this text hold.
    fn named(&self, text: &str) -> Vec<Content> {
        let mut contents = Vec::new();
        for content in WORD.each(text).filter_map(|(_, word)| self.variables.get(word)).flatten() {
            if !contents.contains(content) {
                contents.push(*content);
            }
        }
        contents
    }
}

fn command(text: &str) -> Option<Danger> {
    COMMANDS.iter().find(|(_, pattern)| pattern.is_in(text)).map(|(danger, _)| *danger)
}

fn sources(text: &str) -> Vec<Content> {
    SOURCES.iter().filter(|(_, pattern)| pattern.is_in(text)).map(|(content, _)| *content).collect()
}

/// `["rm", "-rf", "/"]` as a shell would have it.
fn as_words(call: &str) -> String {
    call.replace(['"', '\'', ',', '[', ']'], " ")
}

fn last(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
