//! What a client gives its model with a prompt, beside the user's own words.

use std::collections::BTreeSet;
use std::path::PathBuf;

use firewall_wire::json::Json;

use super::folders::Folders;
use crate::adapter::event::Event;

/// Linux opens no longer path.
const MAX_PATH_CHARS: usize = 4096;

pub struct Additions<'a> {
    /// The files that the prompt names with `@`, or lists as attachments.
    pub files: BTreeSet<PathBuf>,
    /// The end of the prompt, if a file or a program supplied it.
    pub text: &'a str,
}

pub fn additions<'a>(event: &'a Event, folders: &Folders) -> Additions<'a> {
    let format = &event.client.prompts;
    let prompt = event.fields().get("prompt").and_then(Json::as_str).unwrap_or_default();
    let start = format.added_text_markers.iter().filter_map(|marker| prompt.find(marker)).min();
    let (typed, text) = start.and_then(|at| prompt.split_at_checked(at)).unwrap_or((prompt, ""));
    let mut names = if format.attaches_mentioned_files { mentions(typed) } else { Vec::new() };
    for attachment in event.fields().objects("attachments").unwrap_or_default() {
        names.extend(attachment.get("file_path").and_then(Json::as_str).map(str::to_owned));
    }
    let files = names.iter().map(|name| folders.resolve(&folders.cwd, name));
    Additions { files: files.filter(|it| it.is_file()).collect(), text }
}

/// Each way to read what follows an `@` that starts a word. Most of them name no file.
fn mentions(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    let text = text.replace("\\ ", "\0");
    for (at, _) in text.match_indices('@') {
        let Some((before, rest)) = text.split_at_checked(at) else { continue };
        let rest = rest.get(1..).filter(|_| !before.ends_with(char::is_alphanumeric));
        let Some(rest) = rest else { continue };
        let word = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split(['"', '\n']).next(),
            None => rest.split(char::is_whitespace).next(),
        };
        let word = String::from_iter(word.unwrap_or_default().chars().take(MAX_PATH_CHARS));
        let word = word.replace('\0', " ");
        // After a `#` come the numbers of lines.
        for name in [&*word, word.split('#').next().unwrap_or_default()] {
            let bare = name.trim_end_matches(|it: char| !it.is_alphanumeric());
            names.extend([name, bare].map(str::to_owned));
        }
    }
    names
}
