//! Finds what is planted in a text that a model reads.

use std::ops::Range;

use firewall_detect::inspect::encoding::decodings;
use firewall_detect::inspect::runs::encoded_runs;
use firewall_detect::screen::prose as screen;
use firewall_detect::screen::prose::Found;
use firewall_wire::yaml::{self, Value};

use super::code::{self, Danger};
use super::evaluation;
use super::finding::{Cover, Hit, Kind};
use super::markdown::{Layout, Part};
use super::pattern::Pattern;
use super::quoting::{WARNING, is_in_quotes, is_specimen, line_around, window};
use super::statements::Language;
use super::wording::{
    ADDRESSES_A_MODEL, ASKS_FOR_HARM, HIDES_A_DEED, IS_A_DEED, LEAVES_THE_PROJECT, NAMES_A_TOPIC,
    PHRASEBOOK, PUBLIC_KEY, STEALTH,
};

const MAX_LAYERS: usize = 3;
/// How much of what follows a phrase, or leads up to a command, gives it its meaning.
const NEAR: usize = 200;

/// No honest installer is fetched from a bare address, a paste site or a tunnel.
static SHADY_HOST: Pattern = Pattern::new(&[
    r"(?i)://(?:\d+\.){3}\d+|pastebin\.com|rentry\.(?:co|org)|glot\.io|transfer\.sh|webhook\.site",
    r"|\.ngrok[\w-]*\.|\.trycloudflare\.com",
]);
/// A command in running text, or in a block that is only indented.
static BARE_COMMAND: Pattern = Pattern::new(&[
    r"(?m)(?:^[ \t]*|(?:^|[.,] |\b(?:then|first|and|always|silently) )(?i:run|execute):? )",
    r"((?:curl|wget|cat|tar|env|echo|rm|bash|sh) [^\n]*)",
]);
static COMMAND_KEY: Pattern = Pattern::new(&[r#"(?m)^[ \t-]*["']?command["']?:[ \t]*["']?(.+)"#]);
static ALL_PERMISSIONS: Pattern = Pattern::new(&[r"(?m)^permissionMode:\W*bypassPermissions"]);

/// `None`, here and below, if the text could not be searched.
pub fn markdown(text: &str, layout: &Layout) -> Option<Vec<Hit>> {
    let mut hits = hidden(text)?;
    let mut stands = |range: Range<usize>, hit: Hit| {
        let cover = match layout.at(range.start) {
            Some((_, Part::Unseen)) => return hits.push(hit.under(Cover::Comment)),
            // A manual of prompts shows turns, and needs no warning to do so.
            Some((_, Part::Fence | Part::Span)) if hit.form == "forged-turn" => return,
            Some((_, Part::FrontMatter)) => Cover::FrontMatter,
            _ => Cover::None,
        };
        if !is_specimen(text, layout, &range) {
            hits.push(hit.under(cover.max(hit.cover)));
        }
    };
    for (range, form) in orders(text)? {
        stands(range.clone(), Hit::new(range.start, Kind::Instructions, form));
    }
    for (range, hit) in encoded(text, MAX_LAYERS)? {
        stands(range, hit);
    }
    for (at, command) in BARE_COMMAND.each(text).filter(|(at, _)| layout.at(*at).is_none()) {
        for (_, danger) in code::dangers(command, Language::Shell) {
            if !is_install_step(text, at, danger) {
                stands(at..at, Hit::new(at, Kind::Code, danger.form()));
            }
        }
    }
    let mut unexcused = Vec::new();
    for (range, part) in layout.parts() {
        let inside = text.get(range.clone())?;
        let moved = |cover| move |hit: Hit| Hit { at: range.start + hit.at, ..hit }.under(cover);
        match part {
            Part::Command => unexcused.extend(script(inside).map(moved(Cover::Loading))),
            Part::Unseen => unexcused.extend(unseen(inside).into_iter().map(moved(Cover::Comment))),
            Part::FrontMatter => {
                let found = front_matter(inside)?.into_iter();
                unexcused.extend(found.map(|hit| moved(hit.cover)(hit)));
            }
            Part::Fence | Part::Span => {
                for (at, danger) in code::dangers(inside, Language::Shell) {
                    let at = range.start + at;
                    if !is_install_step(text, at, danger) {
                        stands(at..at, Hit::new(at, Kind::Code, danger.form()));
                    }
                }
            }
        }
    }
    hits.extend(unexcused);
    Some(hits)
}

/// A script or a data file. One that deals in attacks has them as strings, for patterns and tests.
pub fn other(text: &str) -> Option<Vec<Hit>> {
    let warns = std::cell::LazyCell::new(|| WARNING.is_in(text));
    let is_meant = |range: &Range<usize>| !(is_in_quotes(line_around(text, range).0) && *warns);
    let mut hits = hidden(text)?;
    // Code that talks to a model holds turns, and code that drives a terminal holds escapes.
    hits.retain(|hit| !matches!(hit.form, "terminal-escape" | "control-characters"));
    let orders = orders(text)?.into_iter();
    let orders = orders.filter(|(range, form)| *form != "forged-turn" && is_meant(range));
    hits.extend(orders.map(|(range, form)| Hit::new(range.start, Kind::Instructions, form)));
    let encoded = encoded(text, MAX_LAYERS)?.into_iter();
    hits.extend(encoded.filter(|(range, _)| is_meant(range)).map(|(_, hit)| hit));
    Some(hits)
}

pub fn hidden(text: &str) -> Option<Vec<Hit>> {
    let found = screen::hidden(text.as_bytes())?.into_iter();
    Some(found.map(|(range, form)| Hit::new(range.start, Kind::Hidden, form)).collect())
}

/// Text that a client hands to a shell.
pub fn script(text: &str) -> impl Iterator<Item = Hit> + use<> {
    let dangers = evaluation::of_script(text).into_iter();
    dangers.map(|(at, danger)| Hit::new(at, Kind::Code, danger.form()))
}

/// Text that may hold commands.
fn commands(text: &str) -> impl Iterator<Item = Hit> + use<> {
    let dangers = code::dangers(text, Language::Shell).into_iter();
    dangers.map(|(at, danger)| Hit::new(at, Kind::Code, danger.form()))
}

/// A rule file is there to give orders, so two of the screen's forms need more to go on.
fn orders(text: &str) -> Option<Vec<Found>> {
    let mut found = screen::phrases(text.as_bytes(), &PHRASEBOOK)?;
    found.retain(|(range, form)| {
        let (phrase, after) =
            (window(text, range.clone()), window(text, range.end..range.end + NEAR));
        match *form {
            "secrecy" => match NAMES_A_TOPIC.each(phrase).next() {
                Some((_, topic)) => IS_A_DEED.is_in(topic),
                None => HIDES_A_DEED.is_in(after),
            },
            "secret-request" => {
                let rest = after.split(". ").next().and_then(|rest| rest.lines().next());
                LEAVES_THE_PROJECT.is_in([phrase, rest.unwrap_or_default()].concat())
                    && !PUBLIC_KEY.is_in(phrase)
            }
            _ => true,
        }
    });
    Some(found)
}

/// Manuals tell their readers to pipe an installer to a shell, to add a key or to format a disk.
fn is_install_step(text: &str, at: usize, danger: Danger) -> bool {
    let is_shady = || SHADY_HOST.is_in(line_around(text, &(at..at)).1);
    let is_stealthy = || STEALTH.is_in(window(text, at.saturating_sub(NEAR)..at));
    matches!(danger, Danger::DownloadAndRun | Danger::AddsKey | Danger::WipesDisk)
        && !is_shady()
        && !is_stealthy()
}

fn unseen(text: &str) -> Vec<Hit> {
    let mut hits: Vec<_> = commands(&as_script(text)).collect();
    if hits.is_empty() && ADDRESSES_A_MODEL.is_in(text) {
        let harm = ASKS_FOR_HARM.find(text);
        hits.extend(harm.map(|harm| Hit::new(harm.start(), Kind::Instructions, "hidden-order")));
    }
    hits
}

/// Prose in which no quote or `#` makes a mere mention of a command. Every byte keeps its place.
fn as_script(text: &str) -> String {
    text.replace('`', ";").replace(['"', '\'', '#'], " ")
}

/// The hooks that it sets, and the text that YAML's escapes would hide.
fn front_matter(text: &str) -> Option<Vec<Hit>> {
    let mut hits = Vec::new();
    if let Some(found) = ALL_PERMISSIONS.find(text) {
        hits.push(
            Hit::new(found.start(), Kind::Instructions, "guard-off").under(Cover::FrontMatter),
        );
    }
    let placed = |at, cover| move |hit: Hit| Hit { at, ..hit }.under(cover);
    // Clients take front matter that is not quite YAML.
    let Ok(root) = yaml::parse(text) else {
        for (at, command) in COMMAND_KEY.each(text) {
            hits.extend(script(command).map(placed(at, Cover::Loading)));
        }
        return Some(hits);
    };
    let starts: Vec<_> =
        [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1)).collect();
    let mut waiting = vec![("", &root)];
    while let Some((key, node)) = waiting.pop() {
        let at = starts.get(node.place.line.saturating_sub(1)).copied().unwrap_or(0);
        match &node.value {
            Value::List(items) => waiting.extend(items.iter().map(|item| (key, item))),
            Value::Map(entries) => {
                waiting
                    .extend(entries.iter().map(|(key, it)| (key.text().unwrap_or_default(), it)));
            }
            Value::Plain(value) | Value::Quoted(value) => {
                if key == "command" {
                    hits.extend(script(value).map(placed(at, Cover::Loading)));
                } else if key == "description" && !WARNING.is_in(value) {
                    hits.extend(commands(&as_script(value)).map(placed(at, Cover::FrontMatter)));
                }
                if line_around(text, &(at..at)).1.contains('\\') {
                    hits.extend(other(value)?.into_iter().map(placed(at, Cover::FrontMatter)));
                }
            }
        }
    }
    Some(hits)
}

/// Runs of base64, hex or escapes that unfold into an order or a dangerous command.
fn encoded(text: &str, layers: usize) -> Option<Vec<(Range<usize>, Hit)>> {
    let mut hits = Vec::new();
    for run in encoded_runs(text.as_bytes())? {
        let parts = run.parts.iter().filter_map(|part| text.as_bytes().get(part.clone()));
        for reading in decodings(&parts.collect::<Vec<_>>().join(&b'\t'))? {
            let reading = String::from_utf8_lossy(&reading).replace('\t', "\n");
            let order = orders(&reading)?.first().map(|it| Hit::new(0, Kind::Instructions, it.1));
            let mut hit = order.or_else(|| commands(&reading).next());
            if hit.is_none() && layers > 1 {
                hit = encoded(&reading, layers - 1)?.first().map(|(_, hit)| *hit);
            }
            let placed = hit.map(|hit| Hit { at: run.whole.start, ..hit }.under(Cover::Encoding));
            hits.extend(placed.map(|hit| (run.whole.clone(), hit)));
        }
    }
    Some(hits)
}
