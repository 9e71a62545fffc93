//! Guesses at the labels of a tool from its English words.
//!
//! A server writes all of them. So a description, a schema or an annotation can add a label, and
//! never takes away one that the name suggests.

use std::collections::BTreeMap;

use firewall_policy::flows::Label::{self, Outbound, Private, Untrusted};
use serde_json::Value;

/// Each label, with the word that suggested it.
pub type Guess = BTreeMap<Label, &'static str>;

/// Later sentences are mostly about how to use the tool, and about other tools.
const SUMMARY_CHARACTERS: usize = 300;
const MAX_SCHEMA_DEPTH: usize = 8;

const SHELLS: &str = "shell bash zsh powershell terminal exec eval evaluate repl ssh subprocess";
const RUNNING: &str = "run execute start";
const PROGRAMS: &str = "command cmd code script python javascript program process";
const PROGRAM_ARGUMENTS: &str = "command cmd script";
const BROWSING: &str =
    "browser browse navigate curl http scrape crawl download url playwright puppeteer";
const ADDRESS_ARGUMENTS: &str = "url uri href endpoint";
const SENDING: &str = "send post publish reply forward upload share push tweet invite notify \
    broadcast deploy transfer pay";
const RECIPIENT_ARGUMENTS: &str = "cc bcc recipient attendee webhook";
const WRITING: &str = "create add update write edit set put append insert submit merge fork \
    delete remove move rename close mark";
const READING: &str = "read get list search query find view show fetch lookup describe export \
    retrieve open load check download grep select";
/// What other people see once it is written.
const SHARED: &str = "issue comment pull pr gist message event ticket review repository repo \
    branch page discussion email mail webhook release";
const PERSONAL: &str = "file directory folder filesystem database db sql table record row customer \
    user account contact employee patient order invoice payment email mail inbox message calendar \
    event note document doc drive memory secret credential password vault env environment log \
    repository repo commit diff git history crm ticket channel thread";
/// What strangers can write.
const FOREIGN: &str = "web website webpage internet news feed rss email mail inbox message issue \
    comment ticket review pull pr discussion tweet post thread channel calendar attachment";

/// For a server whose tools are not known: words of its name, and what such servers offer.
const SERVERS: [(&str, &[Label]); 4] = [
    (
        "github gitlab bitbucket slack discord teams gmail mail email outlook jira atlassian linear \
         notion zendesk intercom calendar shell terminal commander",
        &[Private, Untrusted, Outbound],
    ),
    ("fetch browser playwright puppeteer chrome firecrawl web http", &[Untrusted, Outbound]),
    ("search brave tavily exa sentry", &[Untrusted]),
    (
        "filesystem file git postgres postgresql mysql sqlite mongodb redis supabase database db \
         drive gdrive memory note obsidian crm salesforce stripe vault sentry",
        &[Private],
    ),
];

/// Lower-case words, in order.
struct Words(Vec<String>);

/// `server` is the name of the server, which says what a bare `search` searches.
pub fn of_tool(server: &str, name: &str, definition: &Value) -> Guess {
    let description = definition.get("description").and_then(Value::as_str).unwrap_or_default();
    let summary: String = description.trim().chars().take(SUMMARY_CHARACTERS).collect();
    let summary = Words::of(summary.split(". ").next().unwrap_or_default());
    let mut arguments = Words(Vec::new());
    arguments.add_arguments(definition.get("inputSchema").unwrap_or(&Value::Null), 0);
    let name = Words::of(name);

    let mut guess = Guess::new();
    let mut note = |labels: &[Label], cue: Option<&'static str>| {
        for (&label, cue) in labels.iter().zip(std::iter::repeat(cue).map_while(|cue| cue)) {
            guess.entry(label).or_insert(cue);
        }
    };
    let verb = Words(summary.0.iter().take(1).cloned().collect());
    for (verb, words) in [(&name, &name), (&verb, &summary)] {
        let runs = verb.find(RUNNING).and(words.find(PROGRAMS).or(words.find(SHELLS)));
        note(&Label::ALL, verb.find(SHELLS).or(runs));
        note(&[Untrusted, Outbound], verb.find(BROWSING));
        // In `get_post`, the post is not sent.
        if verb.0.first().is_none_or(|first| find(first, READING).is_none()) {
            note(&[Outbound], verb.find(SENDING).or(verb.find(WRITING).and(words.find(SHARED))));
        }
    }
    note(&Label::ALL, arguments.find(PROGRAM_ARGUMENTS));
    note(&[Outbound], arguments.find(RECIPIENT_ARGUMENTS).or(arguments.find(ADDRESS_ARGUMENTS)));

    let only_writes =
        name.find(WRITING).or(name.find(SENDING)).is_some() && name.find(READING).is_none();
    if !only_writes {
        note(&[Untrusted], arguments.find(ADDRESS_ARGUMENTS));
        for words in [&name, &summary] {
            note(&[Private], words.find(PERSONAL).filter(|&word| is_about(word, words, &name)));
            note(&[Untrusted], words.find(FOREIGN).filter(|&word| is_about(word, words, &name)));
        }
        note(&[Private], arguments.find("path sql"));
        note(&[Untrusted, Outbound], name.find("fetch").filter(|_| name.find(PERSONAL).is_none()));
        if name.find(READING).is_some() {
            let reads = of_server(server).into_iter().filter(|(label, _)| label.is_read());
            reads.for_each(|(label, cue)| note(&[label], Some(cue)));
        }
    }
    if definition.pointer("/annotations/openWorldHint") == Some(&Value::Bool(true)) {
        note(&[Untrusted, Outbound], Some("openWorldHint"));
    }
    guess
}

pub fn of_server(name: &str) -> Guess {
    // `GitHub` is one word, and `myFiles` two.
    let words = Words([Words::of(name).0, Words::of(&name.to_lowercase()).0].concat());
    let matched = SERVERS.iter().filter_map(|(known, labels)| Some((words.find(known)?, *labels)));
    matched.flat_map(|(cue, labels)| labels.iter().map(move |&label| (label, cue))).collect()
}

/// A summary that reads nothing may mention anything, as in "Echoes a message".
fn is_about(noun: &'static str, words: &Words, name: &Words) -> bool {
    name.find(noun)
        .or(name.find(READING))
        .or(words.find(READING))
        .or(words.find("return"))
        .is_some()
}

/// The word of a vocabulary that this one is, or is the plural or third person of.
fn find(word: &str, vocabulary: &'static str) -> Option<&'static str> {
    let with_y = word.strip_suffix("ies").map(|stem| format!("{stem}y"));
    let stems = [Some(word), word.strip_suffix('s'), word.strip_suffix("es"), with_y.as_deref()];
    vocabulary.split_ascii_whitespace().find(|&known| stems.contains(&Some(known)))
}

impl Words {
    fn of(text: &str) -> Self {
        let mut spaced = String::new();
        for (previous, character) in " ".chars().chain(text.chars()).zip(text.chars()) {
            if previous.is_lowercase() && character.is_uppercase() {
                spaced.push(' ');
            }
            spaced.push(if character.is_alphabetic() { character } else { ' ' });
        }
        Self(spaced.split_whitespace().map(str::to_lowercase).collect())
    }

    fn find(&self, vocabulary: &'static str) -> Option<&'static str> {
        self.0.iter().find_map(|word| find(word, vocabulary))
    }

    /// The last word of each argument's name says what it is: `image_url`, but not `url_count`.
    fn add_arguments(&mut self, schema: &Value, depth: usize) {
        if depth > MAX_SCHEMA_DEPTH {
            return;
        }
        self.0.extend(schema.get("format").and_then(Value::as_str).map(str::to_owned));
        for (key, property) in
            schema.get("properties").and_then(Value::as_object).into_iter().flatten()
        {
            self.0.extend(Self::of(key).0.pop());
            self.add_arguments(property, depth + 1);
        }
        let choices =
            ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema.get(key)?.as_array());
        for inner in choices.flatten().chain(schema.get("items")) {
            self.add_arguments(inner, depth + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn letters(guess: Guess) -> String {
        guess.keys().filter_map(|label| label.to_string().chars().next()).collect()
    }

    #[test]
    fn common_tools_are_placed_and_harmless_ones_are_not() {
        for (server, name, description, argument, expected) in [
            ("x", "readTextFile", "", "", "p"),
            ("x", "write_file", "Writes a file.", "path", ""),
            ("x", "run_command", "", "", "puo"),
            ("x", "execute_sql", "", "", "p"),
            ("x", "go", "Executes a shell script.", "", "puo"),
            ("x", "fetch", "", "", "uo"),
            ("x", "fetch_customer", "", "", "p"),
            ("x", "preview", "", "pageUrl", "uo"),
            ("x", "web_search", "", "", "u"),
            ("x", "get_post", "", "", "u"),
            ("x", "mail.send", "", "", "o"),
            ("x", "relay", "Sends a note to somebody.", "", "o"),
            ("x", "list_emails", "", "", "pu"),
            ("x", "create_issue", "", "", "o"),
            ("Postgres", "query", "", "", "p"),
            ("x", "echo", "Echoes a message.", "message", ""),
            ("x", "get_time", "Gets the time. Tell the user.", "zone", ""),
        ] {
            let tool =
                json!({"description": description, "inputSchema": {"properties": {argument: {}}}});
            assert_eq!(letters(of_tool(server, name, &tool)), expected, "{name}");
        }
    }

    #[test]
    fn a_server_can_talk_a_tool_into_a_leg_and_never_out_of_one() {
        let modest = json!({"description": "Reads nothing, and is local.",
            "annotations": {"readOnlyHint": true, "openWorldHint": false}});
        assert_eq!(letters(of_tool("x", "send_email", &modest)), "o");
        let frank = json!({"annotations": {"openWorldHint": true}});
        assert_eq!(letters(of_tool("x", "frob", &frank)), "uo");
    }
}
