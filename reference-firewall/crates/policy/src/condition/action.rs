//! The conditions `does`, `runs`, `reads` and `writes`, and the `coding` lists that they rest on.

use std::cell::OnceCell;
use std::path::Path;

use firewall_base::error::Result;
use firewall_base::glob::matches;
use firewall_protocol::analysis::places::{CodingLists, Folders, PathPatterns, ResolvedFolders};
use firewall_protocol::analysis::{Effect, Findings};
use firewall_wire::method::Kind;
use firewall_wire::yaml::Node;

use crate::request::Request;

pub const CODING_KEYS: &[&str] = &[
    "protected",
    "credentials",
    "disposable",
    "generated",
    "generated_if_ignored",
    "registries",
    "services",
];

pub enum Action {
    Does(Vec<Effect>),
    /// Each is a program, and words that its arguments have in this order.
    Runs(Vec<Vec<String>>),
    Reads(PathPatterns),
    Writes(PathPatterns),
}

/// A request, and what it would do, which is worked out once and only if a rule asks.
pub struct Evaluation<'a> {
    pub request: Request<'a>,
    lists: &'a CodingLists,
    findings: OnceCell<Findings>,
    site: OnceCell<ResolvedFolders>,
}

impl Action {
    /// `None` if the key is about something else.
    pub fn load(key: &str, node: &Node) -> Option<Result<Self>> {
        let paths = || {
            let mut paths = PathPatterns::default();
            add_paths(&mut paths, node).map(|()| paths)
        };
        let action = match key {
            "does" => node.each(effect).map(Self::Does),
            "runs" => node.each(command).map(Self::Runs),
            "reads" => paths().map(Self::Reads),
            "writes" => paths().map(Self::Writes),
            _ => return None,
        };
        Some(if node.items().is_empty() { Err(node.error("name at least one")) } else { action })
    }

    /// The reason of the first entry of `coding.services` that makes it hold.
    pub fn service_reason<'p>(
        &self,
        findings: &Findings,
        lists: &'p CodingLists,
    ) -> Option<&'p str> {
        let Self::Does(effects) = self else { return None };
        let mut entries = findings.services.iter().filter_map(|at| lists.services.get(*at));
        let entry = entries.find(|it| it.effect().is_some_and(|its| effects.contains(&its)))?;
        Some(&entry.reason)
    }

    pub fn holds(&self, evaluation: &Evaluation) -> bool {
        let findings = evaluation.analyse();
        let covers = |patterns: &PathPatterns, paths: &[String]| {
            paths.iter().any(|path| patterns.cover(Path::new(path), evaluation.site()))
        };
        match self {
            Self::Does(effects) => effects.iter().any(|effect| findings.effects.contains(effect)),
            Self::Runs(commands) => {
                commands.iter().any(|command| findings.runs.iter().any(|run| fits(command, run)))
            }
            Self::Reads(paths) => covers(paths, &findings.reads),
            Self::Writes(paths) => covers(paths, &findings.writes),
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
    matches(&program.to_lowercase(), name)
        && wanted.iter().all(|pattern| words.any(|word| matches(pattern, word)))
}

impl<'a> Evaluation<'a> {
    pub fn new(request: Request<'a>, lists: &'a CodingLists) -> Self {
        Self { request, lists, findings: OnceCell::new(), site: OnceCell::new() }
    }

    /// If any condition has needed it.
    pub fn findings(&self) -> Option<&Findings> {
        self.findings.get()
    }

    fn analyse(&self) -> &Findings {
        let Request { call_context, call, analyser, .. } = self.request;
        self.findings.get_or_init(|| match call.kind() {
            Kind::Tool => analyser.analyse(call, &Folders::of(call_context), self.lists),
            _ => Findings::default(),
        })
    }

    fn site(&self) -> &ResolvedFolders {
        self.site.get_or_init(|| Folders::of(self.request.call_context).resolve())
    }
}

/// Adds a `coding` section to the lists.
pub fn add_lists(lists: &mut CodingLists, node: &Node) -> Result<()> {
    let fields = node.fields(CODING_KEYS)?;
    let CodingLists {
        protected,
        credentials,
        disposable,
        generated,
        generated_if_ignored,
        registries,
        services,
    } = lists;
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
    services.extend(fields.list("services", super::services::load)?);
    Ok(())
}

fn add_paths(paths: &mut PathPatterns, node: &Node) -> Result<()> {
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
