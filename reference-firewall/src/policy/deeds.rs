//! The conditions over what a coding agent's call would do, and the lists that they rest on.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::Request;
use crate::error::Result;
use crate::setting::Setting;
use crate::shell::{self, Conduct, Effect, Lists, Paths, Site};
use crate::wire::json::Json;
use crate::wire::method::Kind;
use crate::yaml::Node;

pub const CODING_KEYS: &[&str] =
    &["protected", "credentials", "disposable", "generated", "generated_if_ignored", "registries"];
/// For a call whose context does not say, such as one of a policy's own tests.
const NOMINAL_WORKSPACE: &str = "/nominal/workspace";
const NOMINAL_HOME: &str = "/nominal/home";

pub enum Deed {
    Does(Vec<Effect>),
    /// Each is a program, and words that its arguments have in this order.
    Runs(Vec<Vec<String>>),
    Reads(Paths),
    Writes(Paths),
}

/// A request, and what it would do, which is worked out once and only if a rule asks.
pub struct Scene<'a> {
    pub request: Request<'a>,
    lists: &'a Lists,
    observed: OnceCell<(Site, Conduct)>,
}

impl Deed {
    /// `None` if the key is about something else.
    pub fn load(key: &str, node: &Node) -> Option<Result<Self>> {
        let paths = || {
            let mut paths = Paths::default();
            add_paths(&mut paths, node).map(|()| paths)
        };
        let deed = match key {
            "does" => node.each(effect).map(Self::Does),
            "runs" => node.each(command).map(Self::Runs),
            "reads" => paths().map(Self::Reads),
            "writes" => paths().map(Self::Writes),
            _ => return None,
        };
        Some(if node.items().is_empty() { Err(node.error("name at least one")) } else { deed })
    }

    pub fn holds(&self, scene: &Scene) -> bool {
        let (site, conduct) = scene.observed();
        match self {
            Self::Does(effects) => effects.iter().any(|effect| conduct.effects.contains(effect)),
            Self::Runs(commands) => {
                commands.iter().any(|command| conduct.runs.iter().any(|run| fits(command, run)))
            }
            Self::Reads(paths) => conduct.reads.iter().any(|path| paths.cover(path, site)),
            Self::Writes(paths) => conduct.writes.iter().any(|path| paths.cover(path, site)),
        }
    }
}

/// `--name=value` counts as one word, or as two.
fn fits(command: &[String], run: &[String]) -> bool {
    let (Some((program, wanted)), Some((name, given))) = (command.split_first(), run.split_first())
    else {
        return false;
    };
    let mut words = given.iter().flat_map(|word| {
        let halves = word.split_once('=').filter(|_| word.starts_with('-'));
        [word.as_str()].into_iter().chain(halves.into_iter().flat_map(<[&str; 2]>::from))
    });
    shell::matches(&program.to_lowercase(), name)
        && wanted.iter().all(|pattern| words.any(|word| shell::matches(pattern, word)))
}

impl<'a> Scene<'a> {
    pub fn new(request: Request<'a>, lists: &'a Lists) -> Self {
        Self { request, lists, observed: OnceCell::new() }
    }

    /// If any condition has needed it.
    pub fn conduct(&self) -> Option<&Conduct> {
        self.observed.get().map(|(_, conduct)| conduct)
    }

    pub fn into_conduct(self) -> Conduct {
        self.observed();
        self.observed.into_inner().map(|(_, conduct)| conduct).unwrap_or_default()
    }

    fn observed(&self) -> &(Site, Conduct) {
        self.observed.get_or_init(|| {
            let Request { setting, call, .. } = self.request;
            let site = site(setting);
            let conduct = match call.kind() {
                Kind::Tool => shell::conduct(
                    call.name(),
                    call.arguments(),
                    &site,
                    self.lists,
                    &setting.history,
                ),
                _ => Conduct::default(),
            };
            (site, conduct)
        })
    }
}

fn site(setting: &Setting) -> Site {
    let path = |key: &str| match setting.context() {
        Json::Object(members) => members.get(key)?.as_str().map(Path::new),
        _ => None,
    };
    let path = |key| path(key).filter(|path| path.is_absolute());
    let workspace = path("workspace").or(path("cwd")).unwrap_or(Path::new(NOMINAL_WORKSPACE));
    let own = ["policy", "state"].into_iter().filter_map(path).map(PathBuf::from);
    let own = own.chain(std::env::current_exe().ok()).chain(setting.proxy_files.clone()).collect();
    let home = path("home").unwrap_or(Path::new(NOMINAL_HOME));
    Site::new(path("cwd").unwrap_or(workspace), workspace, home, own)
}

/// Adds a `coding` section to the lists.
pub fn add_lists(lists: &mut Lists, node: &Node) -> Result<()> {
    let fields = node.fields(CODING_KEYS)?;
    let Lists { protected, credentials, disposable, generated, generated_if_ignored, registries } =
        lists;
    for (key, paths) in CODING_KEYS.iter().zip([
        protected,
        credentials,
        disposable,
        generated,
        generated_if_ignored,
    ]) {
        fields.get(key).map_or(Ok(()), |node| add_paths(paths, node))?;
    }
    registries.extend(fields.list("registries", registry)?);
    Ok(())
}

fn add_paths(paths: &mut Paths, node: &Node) -> Result<()> {
    node.items().iter().try_for_each(|item| {
        let text = item.text()?;
        paths.add(text).map_err(|why| {
            item.error(format_args!("`{text}` is not a path pattern: {why}"))
                .hint("write `NAME`, `./in/the/workspace`, `~/in/the/home` or `/from/the/root`")
        })
    })
}

fn registry(node: &Node) -> Result<String> {
    let text = node.text()?.to_lowercase();
    let place = text.split_once("://").map_or(&*text, |(_, place)| place);
    if place.starts_with(['/', '.']) || place.is_empty() || place.contains([' ', ',', '@', '?']) {
        return Err(node
            .error(format_args!("`{text}` is not a registry"))
            .hint("write `npm.example.com`, `github.com/example` or `http://localhost`"));
    }
    Ok(text)
}

fn effect(node: &Node) -> Result<Effect> {
    let word = node.text()?.to_ascii_lowercase().replace('-', "_");
    let found = Effect::ALL.into_iter().find(|effect| effect.word() == word);
    found.ok_or_else(|| node.unknown("effect", &Effect::ALL.map(Effect::word)))
}

fn command(node: &Node) -> Result<Vec<String>> {
    let words: Vec<String> = node.text()?.split_whitespace().map(str::to_owned).collect();
    let is_syntax =
        |word: &String| word.contains(['|', ';', '&', '"', '\'', '{']) || word.ends_with(',');
    match words.first() {
        Some(program) if !program.contains('/') && !words.iter().any(is_syntax) => Ok(words),
        _ => Err(node
            .error("expected a program without its folder, and then plain words")
            .hint("write `terraform destroy`, or several as a list")),
    }
}
