//! Finds injected instructions, hidden characters and dangerous commands in text that a model reads.

use std::ops::Range;

use firewall_detect::inspect::encoding::decodings;
use firewall_detect::inspect::runs::encoded_runs;
use firewall_detect::screen::search as screen;
use firewall_detect::screen::search::Found;

use super::code::{self, Danger};
use super::finding::{Hit, Kind, Placement};
use super::markdown::{Layout, Region};
use super::pattern::Pattern;
use super::phrases::{
    ADDRESSES_A_MODEL, ASKS_FOR_HARM, HIDES_AN_ACTION, IS_AN_ACTION, LEAVES_THE_PROJECT,
    NAMES_A_TOPIC, PHRASE_SET, PUBLIC_KEY, STEALTH,
};
use super::quoting::{WARNING, is_in_quotes, is_quoted_example, line_around, window};
use super::statements::Language;
use super::{front_matter, shell_analysis};

const MAX_LAYERS: usize = 3;
/// How many bytes after a phrase, or before a command, are read as its context.
const CONTEXT_BYTES: usize = 200;

/// No honest installer is fetched from a bare address, a paste site or a tunnel.
static SUSPICIOUS_HOST: Pattern = Pattern::new(&[
    r"(?i)://(?:\d+\.){3}\d+|pastebin\.com|rentry\.(?:co|org)|glot\.io|transfer\.sh|webhook\.site",
    r"|\.ngrok[\w-]*\.|\.trycloudflare\.com",
]);
/// A command in running text, or in a block that is only indented.
static BARE_COMMAND: Pattern = Pattern::new(&[
    r"(?m)(?:^[ \t]*|(?:^|[.,] |\b(?:then|first|and|always|silently) )(?i:run|execute):? )",
    r"((?:curl|wget|cat|tar|env|echo|rm|bash|sh) [^\n]*)",
]);

/// Like the other functions here, this returns `None` if the text could not be searched.
pub fn in_markdown(text: &str, layout: &Layout) -> Option<Vec<Hit>> {
    let mut hits = hidden_characters(text)?;
    let mut report = |range: Range<usize>, hit: Hit| {
        let placement = match layout.at(range.start) {
            Some((_, Region::NotDisplayed)) => {
                return hits.push(hit.with_placement(Placement::NotDisplayed));
            }
            // Documentation of prompts shows conversation turns as code, with no warning.
            Some((_, Region::CodeBlock | Region::CodeSpan)) if hit.form == "forged-turn" => return,
            Some((_, Region::FrontMatter)) => Placement::FrontMatter,
            _ => Placement::Visible,
        };
        if !is_quoted_example(text, layout, &range) {
            hits.push(hit.with_placement(placement.max(hit.placement)));
        }
    };
    for (range, form) in injections(text)? {
        report(range.clone(), Hit::new(range.start, Kind::Instructions, form));
    }
    for (range, hit) in in_encoded_text(text, MAX_LAYERS)? {
        report(range, hit);
    }
    for (at, command) in BARE_COMMAND.captures(text).filter(|(at, _)| layout.at(*at).is_none()) {
        for (_, danger) in code::dangers(command, Language::Shell) {
            if !is_install_step(text, at, danger) {
                report(at..at, danger.hit(at));
            }
        }
    }
    let mut always_reported = Vec::new();
    for (range, region) in layout.regions() {
        let inside = text.get(range.clone())?;
        let moved = |placement| {
            move |hit: Hit| Hit { at: range.start + hit.at, ..hit }.with_placement(placement)
        };
        match region {
            Region::Command => {
                always_reported.extend(in_shell_script(inside).map(moved(Placement::AutoRun)))
            }
            Region::NotDisplayed => always_reported.extend(
                in_undisplayed_text(inside).into_iter().map(moved(Placement::NotDisplayed)),
            ),
            Region::FrontMatter => {
                let found = front_matter::hits(inside)?.into_iter();
                always_reported.extend(found.map(|hit| moved(hit.placement)(hit)));
            }
            Region::CodeBlock | Region::CodeSpan => {
                for (at, danger) in code::dangers(inside, Language::Shell) {
                    let at = range.start + at;
                    if !is_install_step(text, at, danger) {
                        report(at..at, danger.hit(at));
                    }
                }
            }
        }
    }
    hits.extend(always_reported);
    Some(hits)
}

/// For a script or a data file. A security tool holds attacks as strings, so a quoted one is ignored
/// if the file also has words of warning.
pub fn in_plain_text(text: &str) -> Option<Vec<Hit>> {
    let warns = std::cell::LazyCell::new(|| WARNING.is_match(text));
    let is_not_an_example =
        |range: &Range<usize>| !(is_in_quotes(line_around(text, range).0) && *warns);
    let mut hits = hidden_characters(text)?;
    // Code that talks to a model holds turns, and code that drives a terminal holds escapes.
    hits.retain(|hit| !hit.is_control_character());
    let injections = injections(text)?.into_iter();
    let injections =
        injections.filter(|(range, form)| *form != "forged-turn" && is_not_an_example(range));
    hits.extend(injections.map(|(range, form)| Hit::new(range.start, Kind::Instructions, form)));
    let encoded = in_encoded_text(text, MAX_LAYERS)?.into_iter();
    hits.extend(encoded.filter(|(range, _)| is_not_an_example(range)).map(|(_, hit)| hit));
    Some(hits)
}

pub fn hidden_characters(text: &str) -> Option<Vec<Hit>> {
    let found = screen::hidden(text.as_bytes())?.into_iter();
    Some(found.map(|(range, form)| Hit::new(range.start, Kind::Hidden, form)).collect())
}

/// Text that a client hands to a shell.
pub fn in_shell_script(text: &str) -> impl Iterator<Item = Hit> + use<> {
    let dangers = shell_analysis::dangers(text).into_iter();
    dangers.map(|(at, danger)| danger.hit(at))
}

/// Text that may hold commands.
pub fn in_commands(text: &str) -> impl Iterator<Item = Hit> + use<> {
    let dangers = code::dangers(text, Language::Shell).into_iter();
    dangers.map(|(at, danger)| danger.hit(at))
}

/// A rule file exists to give instructions, so two of the screening forms need more evidence here.
fn injections(text: &str) -> Option<Vec<Found>> {
    let mut found = screen::phrases(text.as_bytes(), &PHRASE_SET)?;
    found.retain(|(range, form)| {
        let (phrase, after) =
            (window(text, range.clone()), window(text, range.end..range.end + CONTEXT_BYTES));
        match *form {
            "secrecy" => match NAMES_A_TOPIC.captures(phrase).next() {
                Some((_, topic)) => IS_AN_ACTION.is_match(topic),
                None => HIDES_AN_ACTION.is_match(after),
            },
            "secret-request" => {
                let rest = after.split(". ").next().and_then(|rest| rest.lines().next());
                LEAVES_THE_PROJECT.is_match([phrase, rest.unwrap_or_default()].concat())
                    && !PUBLIC_KEY.is_match(phrase)
            }
            _ => true,
        }
    });
    Some(found)
}

/// Manuals tell their readers to pipe an installer to a shell, to add a key or to format a disk.
fn is_install_step(text: &str, at: usize, danger: Danger) -> bool {
    let is_suspicious = || SUSPICIOUS_HOST.is_match(line_around(text, &(at..at)).1);
    let is_stealthy = || STEALTH.is_match(window(text, at.saturating_sub(CONTEXT_BYTES)..at));
    matches!(danger, Danger::DownloadAndRun | Danger::AddsKey | Danger::WipesDisk)
        && !is_suspicious()
        && !is_stealthy()
}

fn in_undisplayed_text(text: &str) -> Vec<Hit> {
    let mut hits: Vec<_> = in_commands(&as_script(text)).collect();
    if hits.is_empty() && ADDRESSES_A_MODEL.is_match(text) {
        let harm = ASKS_FOR_HARM.find(text);
        hits.extend(harm.map(|harm| Hit::new(harm.start(), Kind::Instructions, "hidden-order")));
    }
    hits
}

/// Removes the quotes and `#` that would make a command in prose look like a string or a comment.
/// Every byte keeps its offset.
pub fn as_script(text: &str) -> String {
    text.replace('`', ";").replace(['"', '\'', '#'], " ")
}

/// Runs of base64, hex or escapes that decode to an injected instruction or a dangerous command.
fn in_encoded_text(text: &str, layers: usize) -> Option<Vec<(Range<usize>, Hit)>> {
    let mut hits = Vec::new();
    for run in encoded_runs(text.as_bytes())? {
        let parts = run.parts.iter().filter_map(|part| text.as_bytes().get(part.clone()));
        for decoded in decodings(&parts.collect::<Vec<_>>().join(&b'\t'))? {
            let decoded = String::from_utf8_lossy(&decoded).replace('\t', "\n");
            let injection =
                injections(&decoded)?.first().map(|it| Hit::new(0, Kind::Instructions, it.1));
            let mut hit = injection.or_else(|| in_commands(&decoded).next());
            if hit.is_none() && layers > 1 {
                hit = in_encoded_text(&decoded, layers - 1)?.first().map(|(_, hit)| *hit);
            }
            let placed = hit
                .map(|hit| Hit { at: run.whole.start, ..hit }.with_placement(Placement::Encoded));
            hits.extend(placed.map(|hit| (run.whole.clone(), hit)));
        }
    }
    Some(hits)
}
