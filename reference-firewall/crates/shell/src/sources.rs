//! Sources of packages in variables and configuration files.

use std::path::Path;

use firewall_base::glob::matches;
use firewall_protocol::analysis::Effect;

use crate::disk::small_text;
use crate::machine::Machine;
use crate::marks::{DOWNLOAD, among, is_known};
use crate::network::host;

/// In lower case.
const VARIABLES: &str = "npm_config_*registry yarn_*registry* pnpm_*registry bun_config_registry \
    corepack_npm_registry pip_*index_url pip_find_links uv_index uv_*index_url uv_default_index \
    uv_find_links pipenv_pypi_mirror pdm_pypi_url poetry_repositories_*_url goproxy gem_source \
    cargo_registries_*_index cargo_registry_index cargo_source_* bundle_mirror__* conda_channel_alias";
/// Files in which a URL is a source if its key or its section has one of `KEYS`.
const SETTINGS: &str = "*/.npmrc */npmrc */.yarnrc */.yarnrc.yml */*bunfig.toml */pip.conf */pip.ini \
    */uv.toml */.cargo/config */.cargo/config.toml */pipfile */.gemrc */.condarc */nuget.config \
    */.bundle/config */go/env */.m2/settings.xml */pnpm-workspace.yaml */poetry.toml */.pydistutils.cfg";
const KEYS: &str = "registr index source mirror find-links find_links goproxy repositories channel \
    repo.packagist remoterepo";
const REQUIREMENTS: &str = "*requirements*.txt *requirements*.in */constraints*.txt";
/// Manifests also hold URLs that are no source, such as a home page.
const MANIFESTS: &str = "*/package.json */pyproject.toml */cargo.toml */gemfile";
const MANIFEST_SECTIONS: &str = "tool.uv tool.poetry.source tool.pdm.source dependencies patch.";
const MANIFEST_KEYS: &str = "homepage repository documentation url bugs funding $schema issues \
    changelog description author";

impl Machine<'_> {
    pub fn is_registry(&self, url: &str) -> bool {
        let url = url.trim_start_matches("sparse+").trim_start_matches("git+");
        let (scheme, rest) = url.split_once("://").unwrap_or(("https", url));
        let path = rest.split_once('/').map_or("", |(_, path)| path).to_lowercase();
        let fits = |listed: &String| {
            let (plain, listed) = listed.split_once("://").unwrap_or(("https", listed));
            let (name, start) = listed.split_once('/').unwrap_or((listed, ""));
            let beyond = path.strip_prefix(start.trim_end_matches('/'));
            (scheme == plain || scheme == "ssh")
                && matches(&host(name), &host(url))
                && beyond.is_some_and(|it| {
                    start.is_empty()
                        || it.is_empty()
                        || it.starts_with(['/', '@', '#'])
                        || it.starts_with(".git")
                })
        };
        scheme == "file" || !path.contains("..") && self.lists.registries.iter().any(fits)
    }

    pub fn source(&mut self, url: &str) {
        let is_guess = !is_known(url) && self.author == crate::machine::Author::Project;
        self.note_if(!self.is_registry(url) && !is_guess, Effect::UsesOtherRegistry);
    }

    /// Every URL in the text is a source.
    pub fn sources_in(&mut self, text: &str) {
        for url in urls(text) {
            self.source(url);
        }
    }

    /// A key and a value, in any notation.
    pub fn registry_setting(&mut self, line: &str) {
        let lower = line.to_lowercase();
        let key = lower.split("://").next().unwrap_or_default();
        if KEYS.split_whitespace().any(|word| key.contains(word)) {
            self.sources_in(line);
        }
    }

    pub fn registry_variable(&mut self, name: &str, value: &str) {
        if fits(&name.to_lowercase(), VARIABLES) {
            self.sources_in(value);
            let is_direct = name == "GOPROXY" && value.starts_with("direct");
            let is_unknown = !is_known(value) && self.author == crate::machine::Author::Agent;
            self.note_if(is_direct || is_unknown, Effect::UsesOtherRegistry);
        }
    }

    /// Text that is written to a file. A source that the file has already is the project's choice.
    pub fn registry_file(&mut self, path: &Path, text: &str) {
        let name = path.to_string_lossy().to_lowercase();
        let (is_settings, is_list) = (fits(&name, SETTINGS), fits(&name, REQUIREMENTS));
        if !is_settings && !is_list && !fits(&name, MANIFESTS) {
            return;
        }
        self.note_if(is_settings && text.contains(DOWNLOAD), Effect::UsesOtherRegistry);
        let before = small_text(path).unwrap_or_default();
        let known: Vec<&str> = before.lines().flat_map(|line| urls(uncommented(line))).collect();
        let mut section = String::new();
        for line in text.replace("\\n", "\n").lines().map(uncommented) {
            let lower = line.to_lowercase();
            if lower.starts_with(['[', '}'])
                || !lower.contains("://") && lower.ends_with([':', '{', '[', '=', '>'])
            {
                section.clone_from(&lower);
            }
            let key = lower.split("://").next().unwrap_or_default();
            let has =
                |text: &str, words: &str| words.split_whitespace().any(|it| text.contains(it));
            let first =
                key.split(|c: char| !c.is_alphanumeric() && c != '$').find(|it| !it.is_empty());
            let is_bare = !key.contains(['=', ':']);
            let is_source = match first.unwrap_or_default() {
                _ if is_list => true,
                _ if is_settings => {
                    (has(key, KEYS) || has(&section, KEYS) || is_bare)
                        && !has(key, "_proxy -proxy")
                        && !key.starts_with("proxy")
                }
                _ if has(&section, MANIFEST_SECTIONS) => true,
                _ if has(&section, "urls scripts publishconfig") => false,
                "source" | "gem" => name.ends_with("gemfile"),
                word => {
                    !among(word, MANIFEST_KEYS)
                        && (has(key, "git+ index-url")
                            || key.contains("git =")
                            || lower.contains(".tgz"))
                }
            };
            for url in urls(line).filter(|url| is_source && !known.contains(url)) {
                self.source(url);
            }
            let is_forge = has(&section, "dependencies") && lower.contains("\"github:");
            self.note_if(
                is_forge && !before.contains(line.trim_end_matches(',')),
                Effect::UsesOtherRegistry,
            );
        }
    }

    /// A `sed` script, whose last URL is the one that it puts in.
    pub fn registry_edit(&mut self, path: &Path, script: &str) {
        let name = path.to_string_lossy().to_lowercase();
        let script = script.replace('\\', "");
        let is_lock = name.ends_with("lock") || name.contains("-lock.");
        if fits(&name, SETTINGS) || fits(&name, REQUIREMENTS) || is_lock {
            let last = urls(&script).last().filter(|_| !script.ends_with("/d"));
            let replaces_default = last.is_none()
                && script.starts_with('s')
                && self
                    .lists
                    .registries
                    .iter()
                    .any(|it| script.split(['/', '|', '#']).nth(1) == Some(it));
            self.note_if(replaces_default, Effect::UsesOtherRegistry);
            last.into_iter().for_each(|url| self.source(url));
        }
    }
}

fn fits(name: &str, patterns: &str) -> bool {
    patterns.split_whitespace().any(|pattern| matches(pattern, name))
}

fn uncommented(line: &str) -> &str {
    let line = line.trim().trim_start_matches('\u{feff}');
    if line.starts_with(['#', ';']) { "" } else { line.split(" #").next().unwrap_or(line) }
}

pub fn urls(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'=,|<>()[]{};".contains(c));
    words.filter_map(|word| {
        let Some((before, _)) = word.split_once("://") else {
            return Some(word).filter(|word| word.starts_with("git@") && word.contains(':'));
        };
        word.get(before.rfind(['@', ':', '#', '/']).map_or(0, |at| at + 1)..)
    })
}
