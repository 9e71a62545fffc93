//! Reads the entries of `coding.services`.

use firewall_base::error::Result;
use firewall_base::invisible::is_hidden;
use firewall_protocol::analysis::Effect;
use firewall_protocol::analysis::command_pattern::CommandPattern;
use firewall_protocol::analysis::services::{
    Language, Meaning, Program, ServiceEntry, Stop, Subject,
};
use firewall_wire::yaml::{Fields, Node};

pub const SERVICE_KEYS: &[&str] =
    &["programs", "language", "stops", "unless", "unless_after", "does", "allows", "reason"];
const EFFECTS: [Effect; 3] = [Effect::DestroysService, Effect::Publishes, Effect::KillsOthers];
const MAX_PATTERN_BYTES: usize = 500;
const MAX_REASON_CHARS: usize = 500;

pub fn load(node: &Node) -> Result<ServiceEntry> {
    let fields = node.fields(SERVICE_KEYS)?;
    let programs = fields.read("programs", |list| at_least_one(list, program))?;
    let language = fields.read("language", language)?;
    let lists = (fields.get("stops"), fields.get("allows"));
    let of_stops =
        ["unless", "unless_after", "does"].into_iter().find(|it| fields.get(it).is_some());
    if let Some(key) = of_stops.filter(|_| lists.0.is_none()) {
        return Err(node.error(format_args!("`{key}` goes with `stops`")));
    }
    let (subject, meaning) = match (programs, language, lists) {
        (None, None, _) => return Err(node.error("`programs` is missing")),
        (Some(programs), Some(language), (None, None)) => {
            (Subject::Programs(programs), Meaning::Runs(language))
        }
        (Some(_), Some(_), _) => {
            return Err(node
                .error("patterns are either for `programs` or for a `language`")
                .hint("name the clients in one entry, and the statements in another"));
        }
        (Some(programs), None, _) => {
            fields.list("programs", check_has_no_subcommand)?;
            let meaning = patterns_of(node, &fields, programs.first())?;
            (Subject::Programs(programs), meaning)
        }
        (None, Some(language), _) => {
            if let Some(after) = fields.get("unless_after") {
                return Err(after.error("`unless_after` goes with `programs`"));
            }
            (Subject::Statements(language), patterns_of(node, &fields, None)?)
        }
    };
    Ok(ServiceEntry { subject, meaning, reason: reason(fields.require("reason")?)? })
}

fn patterns_of(node: &Node, fields: &Fields, program: Option<&Program>) -> Result<Meaning> {
    let patterns = |key| fields.read(key, |list| at_least_one(list, |it| arguments(it, program)));
    match (patterns("stops")?, patterns("allows")?) {
        (Some(stopped), None) => Ok(Meaning::Stops(Stop {
            patterns: stopped,
            unless: patterns("unless")?.unwrap_or_default(),
            unless_after: patterns("unless_after")?.unwrap_or_default(),
            effect: fields.read("does", effect)?.unwrap_or(Effect::DestroysService),
        })),
        (None, Some(allowed)) => Ok(Meaning::Allows(allowed)),
        (None, None) => Err(node.error("`stops` or `allows` is missing")),
        (Some(_), Some(_)) => Err(node
            .error("an entry has either `stops` or `allows`")
            .hint("an exception to this entry alone goes under `unless`")),
    }
}

fn at_least_one<T>(list: &Node, read: impl Fn(&Node) -> Result<T>) -> Result<Vec<T>> {
    if list.items().is_empty() { Err(list.error("name at least one")) } else { list.each(read) }
}

fn program(node: &Node) -> Result<Program> {
    let text = node.text()?.trim();
    let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
    let is_in_name = |it: char| it.is_alphanumeric() || "-_.+*?[]".contains(it);
    if name.is_empty() || !name.chars().all(is_in_name) {
        return Err(node
            .error(format_args!("`{text}` is not the name of a program"))
            .hint("leave its folder out, and write several as a list: `[terraform, tofu]`"));
    }
    let name = name.to_lowercase().trim_end_matches(".exe").to_owned();
    Ok(Program { name, subcommand: pattern(node, rest)? })
}

fn check_has_no_subcommand(node: &Node) -> Result<()> {
    match node.text()?.trim() {
        name if name.contains(' ') => Err(node
            .error(format_args!("`{name}` is more than the name of a program"))
            .hint("put its subcommand in the patterns")),
        _ => Ok(()),
    }
}

/// Only the entry's first program is a likely slip: a later one may be a subcommand too.
fn arguments(node: &Node, program: Option<&Program>) -> Result<CommandPattern> {
    let text = node.text()?;
    match text.split_whitespace().next() {
        None => Err(node.error("this pattern is empty").hint("`\"**\"` matches any arguments")),
        Some(first) if program.is_some_and(|it| it.name.eq_ignore_ascii_case(first)) => Err(node
            .error(format_args!("`{text}` starts with the program's name"))
            .hint("write only its arguments")),
        Some(_) => pattern(node, text),
    }
}

fn pattern(node: &Node, text: &str) -> Result<CommandPattern> {
    let is_foreign = |it: char| "–—−“”‘’".contains(it) || is_hidden(it);
    let parsed = if text.len() > MAX_PATTERN_BYTES {
        return Err(node.error(format_args!("a pattern has at most {MAX_PATTERN_BYTES} bytes")));
    } else if text.contains(is_foreign) {
        Err("it has a typographic dash or quote, or a hidden character")
    } else if text.contains([';', '&', '"', '\'', '<', '>', '`']) {
        Err("it has quotes or other shell syntax")
    } else if text.split_whitespace().any(|word| word.ends_with(',')) {
        Err("several patterns need brackets around them")
    } else {
        CommandPattern::parse(text)
    };
    parsed.map_err(|why| {
        node.error(format_args!("`{text}` is not a pattern: {why}"))
            .hint("write plain words, as in `[volume rm|prune, down -v|--volumes]`")
    })
}

fn language(node: &Node) -> Result<Language> {
    let word = node.text()?.to_ascii_lowercase();
    let found = Language::ALL.into_iter().find(|it| it.word() == word);
    found.ok_or_else(|| node.unknown("language", &Language::ALL.map(Language::word)))
}

fn effect(node: &Node) -> Result<Effect> {
    let word = node.text()?.to_ascii_lowercase().replace('-', "_");
    let found = EFFECTS.into_iter().find(|it| it.word() == word);
    found.ok_or_else(|| node.unknown("effect of a service", &EFFECTS.map(Effect::word)))
}

fn reason(node: &Node) -> Result<String> {
    let text = Vec::from_iter(node.text()?.split_whitespace()).join(" ");
    if !(1..=MAX_REASON_CHARS).contains(&text.chars().count()) {
        return Err(node.error(format_args!("a reason has 1 to {MAX_REASON_CHARS} characters")));
    }
    Ok(text)
}
