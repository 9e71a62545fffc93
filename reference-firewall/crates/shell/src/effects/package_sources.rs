//! Finds sources of packages, other than the policy's registries, in variables and in files.

use std::path::Path;

use firewall_base::glob::matches;
use firewall_protocol::analysis::Effect::UsesOtherRegistry;

use crate::disk::read::small_text;
use crate::state::World;
use crate::text::address::{host, urls};
use crate::text::{Taint, Text};

/// The variables that choose a source. These and the patterns below are in lower case.
#[rustfmt::skip]
const SOURCE_VARIABLES: &[&str] = &[
    "npm_config_*registry", "yarn_*registry*", "pnpm_*registry", "bun_config_registry",
    "corepack_npm_registry", "pip_*index_url", "pip_find_links", "uv_index", "uv_*index_url",
    "uv_default_index", "uv_find_links", "pipenv_pypi_mirror", "pdm_pypi_url",
    "poetry_repositories_*_url", "goproxy", "gem_source", "cargo_registries_*_index",
    "cargo_registry_index", "cargo_source_*", "bundle_mirror__*", "conda_channel_alias",
];
/// Files in which a URL is a source if its key or its section has one of `SOURCE_KEYS`.
#[rustfmt::skip]
const SETTINGS_FILES: &[&str] = &[
    "*/.npmrc", "*/npmrc", "*/.yarnrc", "*/.yarnrc.yml", "*/*bunfig.toml", "*/pip.conf",
    "*/pip.ini", "*/uv.toml", "*/.cargo/config", "*/.cargo/config.toml", "*/pipfile", "*/.gemrc",
    "*/.condarc", "*/nuget.config", "*/.bundle/config", "*/go/env", "*/.m2/settings.xml",
    "*/pnpm-workspace.yaml", "*/poetry.toml", "*/.pydistutils.cfg",
];
#[rustfmt::skip]
const SOURCE_KEYS: &[&str] = &[
    "registr", "index", "source", "mirror", "find-links", "find_links", "goproxy", "repositories",
    "channel", "repo.packagist", "remoterepo",
];
/// Files in which every URL is a source.
const REQUIREMENTS_FILES: &[&str] =
    &["*requirements*.txt", "*requirements*.in", "*/constraints*.txt"];
/// Files that also hold URLs which are no source, such as a home page.
const MANIFESTS: &[&str] = &["*/package.json", "*/pyproject.toml", "*/cargo.toml", "*/gemfile"];
/// The sections of a manifest in which every URL is a source.
const SOURCE_SECTIONS: &[&str] =
    &["tool.uv", "tool.poetry.source", "tool.pdm.source", "dependencies", "patch."];
/// The sections and keys of a manifest that only describe the package.
const METADATA_SECTIONS: &[&str] = &["urls", "scripts", "publishconfig"];
#[rustfmt::skip]
const METADATA_KEYS: &[&str] = &[
    "homepage", "repository", "documentation", "url", "bugs", "funding", "$schema", "issues",
    "changelog", "description", "author",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum FileKind {
    Requirements,
    Settings,
    Gemfile,
    Manifest,
}

pub fn is_allowed_source(world: &World, url: &Text) -> bool {
    let bare = url.masked().trim_start_matches("sparse+").trim_start_matches("git+");
    let (scheme, rest) = bare.split_once("://").unwrap_or(("https", bare));
    let path = rest.split_once('/').map_or("", |(_, path)| path).to_lowercase();
    let url_host = host(&url.slice(bare));
    let fits = |listed: &String| {
        let (listed_scheme, listed) = listed.split_once("://").unwrap_or(("https", listed));
        let (name, start) = listed.split_once('/').unwrap_or((listed, ""));
        let beyond = path.strip_prefix(start.trim_end_matches('/'));
        (scheme == listed_scheme || scheme == "ssh")
            && matches(host(&name.into()).masked(), url_host.masked())
            && beyond.is_some_and(|it| {
                start.is_empty()
                    || it.is_empty()
                    || it.starts_with(['/', '@', '#'])
                    || it.starts_with(".git")
            })
    };
    scheme == "file" || !path.contains("..") && world.context.lists.registries.iter().any(fits)
}

pub fn check_source(world: &mut World, url: &Text) {
    let is_guess = !url.is_known() && !world.findings.is_agents_code();
    world.report_if(!is_allowed_source(world, url) && !is_guess, UsesOtherRegistry);
}

/// Takes every URL in the text for a source.
pub fn check_urls(world: &mut World, text: &Text) {
    urls(text).for_each(|url| check_source(world, &url));
}

/// For a key and a value, in any notation.
pub fn check_setting(world: &mut World, line: &Text) {
    if key_of(line).contains_any(SOURCE_KEYS) {
        check_urls(world, line);
    }
}

pub fn check_variable(world: &mut World, name: &str, value: &Text) {
    if fits(&name.to_lowercase(), SOURCE_VARIABLES) {
        check_urls(world, value);
        let is_direct = name == "GOPROXY" && value.starts_with("direct");
        let is_unknown = !value.is_known() && world.findings.is_agents_code();
        world.report_if(is_direct || is_unknown, UsesOtherRegistry);
    }
}

/// For text that is written to a file. A source that the file has already is the project's choice.
pub fn check_write(world: &mut World, path: &Path, text: &Text) {
    let name = path.to_string_lossy().to_lowercase();
    let is_settings = fits(&name, SETTINGS_FILES);
    let kind = if fits(&name, REQUIREMENTS_FILES) {
        FileKind::Requirements
    } else if is_settings {
        FileKind::Settings
    } else if fits(&name, MANIFESTS) {
        if name.ends_with("gemfile") { FileKind::Gemfile } else { FileKind::Manifest }
    } else {
        return;
    };
    world.report_if(is_settings && text.has_taint(Taint::Download), UsesOtherRegistry);
    let before = Text::from(small_text(path).unwrap_or_default());
    let existing = Vec::from_iter(urls(&Text::join(before.lines().map(uncommented), "\n")));
    let mut section = Text::new();
    for line in text.replace("\\n", "\n").lines().map(uncommented) {
        let lower = line.to_lowercase();
        if lower.masked().starts_with(['[', '}'])
            || !lower.contains("://") && lower.masked().ends_with([':', '{', '[', '=', '>'])
        {
            section.clone_from(&lower);
        }
        if names_source(kind, &section, &lower) {
            urls(&line)
                .filter(|url| !existing.contains(url))
                .for_each(|url| check_source(world, &url));
        }
        let is_forge = section.contains("dependencies") && lower.contains("\"github:");
        let is_new = is_forge && !before.contains_text(&line.trim_end_matches(","));
        world.report_if(is_new, UsesOtherRegistry);
    }
}

/// Whether a URL on this line, which is in lower case, would be a source.
fn names_source(kind: FileKind, section: &Text, line: &Text) -> bool {
    let key = key_of(line);
    let mut words = key.masked().split(|c: char| !c.is_alphanumeric() && c != '$');
    match words.find(|word| !word.is_empty()).unwrap_or_default() {
        _ if kind == FileKind::Requirements => true,
        _ if kind == FileKind::Settings => {
            let is_bare = !key.contains_any(&["=", ":"]);
            (key.contains_any(SOURCE_KEYS) || section.contains_any(SOURCE_KEYS) || is_bare)
                && !key.contains_any(&["_proxy", "-proxy"])
                && !key.starts_with("proxy")
        }
        _ if section.contains_any(SOURCE_SECTIONS) => true,
        _ if section.contains_any(METADATA_SECTIONS) => false,
        "source" | "gem" => kind == FileKind::Gemfile,
        word => {
            !METADATA_KEYS.contains(&word)
                && (key.contains_any(&["git+", "index-url", "git ="]) || line.contains(".tgz"))
        }
    }
}

/// For a `sed` script, whose last URL is the one that it puts in.
pub fn check_edit(world: &mut World, path: &Path, script: &Text) {
    let name = path.to_string_lossy().to_lowercase();
    let is_lock_file = name.ends_with("lock") || name.contains("-lock.");
    if !fits(&name, SETTINGS_FILES) && !fits(&name, REQUIREMENTS_FILES) && !is_lock_file {
        return;
    }
    let script = script.replace("\\", "");
    if let Some(url) = urls(&script).last().filter(|_| !script.ends_with("/d")) {
        return check_source(world, &url);
    }
    let replaced =
        script.masked().split(['/', '|', '#']).nth(1).filter(|_| script.starts_with("s"));
    let replaces_default = world.context.lists.registries.iter().any(|it| replaced == Some(it));
    world.report_if(replaces_default, UsesOtherRegistry);
}

/// What comes before the first URL's `://`, in lower case.
fn key_of(line: &Text) -> Text {
    line.split("://").next().unwrap_or_default().to_lowercase()
}

fn fits(name: &str, patterns: &[&str]) -> bool {
    patterns.iter().any(|pattern| matches(pattern, name))
}

fn uncommented(line: Text) -> Text {
    let bare = line.masked().trim().trim_start_matches('\u{feff}');
    let code = bare.split(" #").next().filter(|_| !bare.starts_with(['#', ';']));
    line.slice(code.unwrap_or_default())
}
