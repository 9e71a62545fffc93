//! The configuration that a git command would see.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::disk::{open_regular, small_text};
use crate::machine::Machine;
use crate::marks::among;
use crate::options::Options;
use crate::scope::Scope;

const MAX_PACKED_REFS_BYTES: u64 = 256 << 20;
const MAX_VARIABLE_SETTINGS: usize = 64;
/// Among the settings once the command itself may have caused a conflict. No real key is so spelt.
pub const MERGING: &str = "Merging";

pub struct Repository {
    folder: Option<PathBuf>,
    /// Where the command runs, unless it could be given another repository, tree or index than
    /// git finds from there.
    pub worked_in: Option<PathBuf>,
    /// Keys are in lower case, and the last of each wins.
    settings: Vec<(String, String)>,
}

impl Repository {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.settings.iter().rfind(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    pub fn forces_pushes_to(&self, remote: &str) -> bool {
        let start = format!("remote.{}.", if remote.is_empty() { "origin" } else { remote });
        self.settings
            .iter()
            .any(|(key, value)| key.starts_with(&start) && forces_pushes(key, value))
    }

    pub fn has_branch(&self, name: &str) -> bool {
        let reference = format!("refs/heads/{name}");
        let is_packed = |file: File| {
            let lines = BufReader::new(file.take(MAX_PACKED_REFS_BYTES)).lines();
            lines.map_while(Result::ok).any(|line| line.ends_with(&reference))
        };
        self.folder.as_ref().is_some_and(|folder| {
            folder.join(&reference).is_file()
                || open_regular(&folder.join("packed-refs")).is_some_and(is_packed)
        })
    }

    /// Only git can read the references of a `reftable` repository.
    pub fn may_have_branch(&self, name: &str) -> bool {
        self.has_branch(name) || self.get("extensions.refstorage") == Some("reftable")
    }

    pub fn may_be_merging(&self) -> bool {
        let traces = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "AUTO_MERGE"];
        self.get(MERGING).is_some()
            || self
                .folder
                .as_ref()
                .is_none_or(|it| traces.iter().any(|name| it.join(name).exists()))
    }

    pub fn is_on(&self, branch: &str) -> bool {
        let head = self.folder.as_ref().and_then(|folder| small_text(&folder.join("HEAD")));
        head.is_some_and(|head| head.trim_end().ends_with(&format!("refs/heads/{branch}")))
    }
}

pub fn is_off(value: &str) -> bool {
    among(&value.to_lowercase(), "false no off 0")
}

pub fn forces_pushes(key: &str, value: &str) -> bool {
    key.starts_with("remote.")
        && (key.ends_with(".push") && value.starts_with(['+', ':']) && value != ":"
            || key.ends_with(".mirror") && !is_off(value))
}

/// The settings in the command's options and variables.
pub fn given(globals: &Options, scope: &Scope) -> Vec<(String, String)> {
    let pair = |text: &str| {
        let (key, value) = text.split_once('=').unwrap_or((text, "true"));
        (key.to_lowercase(), value.to_owned())
    };
    let numbered = (0..MAX_VARIABLE_SETTINGS).map_while(|number| {
        let key = scope.get(&format!("GIT_CONFIG_KEY_{number}"))?;
        Some((key.to_lowercase(), scope.value(&format!("GIT_CONFIG_VALUE_{number}"))))
    });
    let packed = scope.get("GIT_CONFIG_PARAMETERS").unwrap_or_default().split("' '");
    let indirect =
        globals.values("config-env").map(pair).map(|(key, name)| (key, scope.value(&name)));
    let packed = packed.map(|text| pair(&text.replace('\'', "")));
    numbered.chain(packed).chain(globals.values("c").map(pair)).chain(indirect).collect()
}

impl Machine<'_> {
    pub(super) fn repository(
        &self,
        given: Vec<(String, String)>,
        globals: &Options,
        scope: &Scope,
    ) -> Repository {
        let named = globals.value("git-dir").or(scope.get("GIT_DIR"));
        let found = || Path::new(&scope.cwd).ancestors().find_map(git_folder);
        let folder = named.map(|folder| self.path(folder, scope)).or_else(found);
        let home = &self.site.home;
        let files = [home.join(".config/git/config"), home.join(".gitconfig")].into_iter();
        let files = files.chain(scope.get("GIT_CONFIG_GLOBAL").map(|file| self.path(file, scope)));
        let read = |path: &Path| {
            parse(&self.written(path).or_else(|| small_text(path)).unwrap_or_default())
        };
        let mut settings = Vec::new();
        for file in files.chain(folder.iter().map(|folder| folder.join("config"))) {
            for (key, value) in read(&file) {
                if key.starts_with("include") && key.ends_with(".path") {
                    let beside = || file.with_file_name(&value);
                    settings.extend(read(
                        &value.strip_prefix("~/").map_or_else(beside, |it| home.join(it)),
                    ));
                }
                settings.push((key, value));
            }
        }
        settings.extend(self.git_config.iter().cloned().chain(given));
        let is_redirected = globals.has("git-dir work-tree namespace")
            || ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"]
                .iter()
                .any(|it| scope.get(it).is_some())
            || self.new_folders.iter().any(|new| Path::new(&scope.cwd).starts_with(new));
        let worked_in = (!is_redirected).then(|| self.followed(Path::new(&scope.cwd)));
        Repository { folder, worked_in, settings }
    }
}

/// A linked worktree shares the configuration of its main one.
fn git_folder(top: &Path) -> Option<PathBuf> {
    let git = top.join(".git");
    let Some(text) = small_text(&git) else { return git.is_dir().then_some(git) };
    let own = top.join(text.strip_prefix("gitdir:")?.trim());
    Some(small_text(&own.join("commondir")).map_or(own.clone(), |common| own.join(common.trim())))
}

fn parse(text: &str) -> Vec<(String, String)> {
    let (mut section, mut settings) = (String::new(), Vec::new());
    for mut line in text.replace("\\\n", "").lines().map(str::trim) {
        if let Some((head, rest)) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
            section = head.replace('"', "").split_whitespace().collect::<Vec<_>>().join(".");
            line = rest.trim();
        }
        if !line.is_empty() && !line.starts_with(['#', ';']) {
            let (key, value) = line.split_once('=').unwrap_or((line, "true"));
            let parts: Vec<_> = value.trim().split("\\\"").map(|it| it.replace('"', "")).collect();
            settings.push((format!("{section}.{}", key.trim()).to_lowercase(), parts.join("\"")));
        }
    }
    settings
}
