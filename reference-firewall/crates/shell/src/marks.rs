//! Text that cannot be known stands as one of Unicode's noncharacters, which says where it came
//! from. So its origin follows it through variables, pipes, files and nested shells.

use std::ops::RangeInclusive;

const RESERVED: RangeInclusive<char> = '\u{fdd0}'..='\u{fdef}';
/// Parts the items of an array, and the fields of a word while it is expanded.
pub const BREAK: char = '\u{fdd0}';
/// Holds the place of a quoted field, which may be empty.
pub const KEEP: char = '\u{fdd1}';
pub const UNKNOWN: char = '\u{fdd2}';
pub const DOWNLOAD: char = '\u{fdd3}';
/// From a credential file, or from the whole environment.
pub const SECRET: char = '\u{fdd4}';
/// The process id of the firewall.
pub const FIREWALL: char = '\u{fdd5}';
/// From a variable with a secret's name. Those of a known issuer follow it.
const TOKEN: char = '\u{fdd6}';
const TOKENS: RangeInclusive<char> = TOKEN..='\u{fddf}';
/// A diff of the changes that are not committed.
pub const UNSAVED: char = '\u{fde0}';
/// A diff or an archive that puts files back as they were committed.
pub const COMMITTED: char = '\u{fde1}';
/// Made from known text, in a way that cannot be followed.
pub const OBSCURED: char = '\u{fde2}';

/// How a variable's name starts, and the domains that its value is meant for.
const ISSUERS: [(char, &str, &str); 9] = [
    ('\u{fdd7}', "GITHUB_ GH_", "github.com githubusercontent.com ghcr.io"),
    ('\u{fdd8}', "AWS_", "amazonaws.com"),
    ('\u{fdd9}', "OPENAI_", "openai.com"),
    ('\u{fdda}', "ANTHROPIC_", "anthropic.com"),
    ('\u{fddb}', "NPM_", "npmjs.org npmjs.com"),
    ('\u{fddc}', "STRIPE_", "stripe.com"),
    ('\u{fddd}', "SLACK_", "slack.com"),
    ('\u{fdde}', "HF_", "huggingface.co"),
    ('\u{fddf}', "GEMINI_ GOOGLE_", "googleapis.com google.com"),
];

/// Whether a word is in a list that spaces part.
pub fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Outside text must not bring marks of its own.
pub fn cleaned(text: &str) -> String {
    text.replace(|c| RESERVED.contains(&c), "\u{fffd}")
}

pub fn shown(text: &str) -> String {
    text.replace(is_mark, "…")
}

pub fn is_mark(c: char) -> bool {
    (UNKNOWN..=*RESERVED.end()).contains(&c)
}

pub fn is_known(text: &str) -> bool {
    !text.contains(is_mark)
}

pub fn unknown() -> String {
    UNKNOWN.into()
}

/// Unknown text that was made from this.
pub fn derived(text: &str) -> String {
    let mut marks: Vec<char> = text.chars().filter(|&c| is_mark(c)).chain([UNKNOWN]).collect();
    marks.sort_unstable();
    marks.dedup();
    marks.into_iter().collect()
}

/// Likewise, where a command could have said the same outright.
pub fn obscured(text: &str) -> String {
    if is_known(text) && !text.trim().is_empty() {
        derived(&OBSCURED.to_string())
    } else {
        derived(text)
    }
}

pub fn holds_secret(text: &str) -> bool {
    text.contains(|c| c == SECRET || TOKENS.contains(&c))
}

/// Whether it holds a secret that this host has no claim to, even as a way to log in.
pub fn is_foreign_to(text: &str, host: &str) -> bool {
    let owns = |domain: &str| host == domain || host.ends_with(&format!(".{domain}"));
    let mut held = ISSUERS.iter().filter(|(mark, ..)| text.contains(*mark));
    text.contains(SECRET) || held.any(|(_, _, domains)| !domains.split(' ').any(owns))
}

/// Whether it holds a secret, other than one that this host issued.
pub fn is_secret_from(text: &str, host: &str) -> bool {
    text.contains(TOKEN) || is_foreign_to(text, host)
}

/// The value of a variable that the command did not set.
pub fn inherited(name: &str) -> char {
    let name = name.to_ascii_uppercase();
    let last = name.rsplit('_').next().unwrap_or_default();
    let is_secret = among(last, "TOKEN SECRET PASSWORD PASSWD PASS APIKEY CREDENTIALS PAT")
        || (last == "KEY" && name != "KEY" && !name.contains("PUB") && !name.contains("CACHE"))
        || among(&name, "AWS_ACCESS_KEY_ID DATABASE_URL SECRET_KEY_BASE PGPASSWORD");
    let issued = |starts: &str| starts.split(' ').any(|start| name.starts_with(start));
    match ISSUERS.iter().find(|(_, starts, _)| issued(starts)) {
        _ if !is_secret => UNKNOWN,
        Some((mark, ..)) => *mark,
        None => TOKEN,
    }
}

/// As one word of shell code.
pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

pub fn last_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
