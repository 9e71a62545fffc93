//! Finds credentials by their shape, through layers of common encodings.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use super::encoding::{compile, decodings};
use super::runs::encoded_runs;
use super::sieve::{Catch, Sieve};
use crate::wire::json::Json;

const MAX_LAYERS: usize = 8;
/// How many times its own size a text may unfold into. Ordinary data stays far below.
const MAX_GROWTH: usize = 64;
/// How much encoded text is unfolded at once, and how far one such window reaches into the next.
const WINDOW: usize = 256 << 10;
const OVERLAP: usize = 4 << 10;
/// How far past its header a private key's last line is looked for.
const MAX_KEY_BYTES: usize = 16 << 10;

/// A shape with a capture group counts only if the group looks generated, not like a name. Where one needs
/// the edge of a word, an underscore will do, as in `_emphasis_` or `NAME_value`.
pub const SHAPES: &[&str] = &[
    // AWS access key ids, and a secret key beside its name
    r"AKIA[A-Z0-9]{16}|(?:\b|_)ASIA[A-Z0-9]{16}(?:\b|_)",
    r#"(?i:secret_?access_?key|aws_?secret(?:_?key)?)["'\s:=+]{1,8}([A-Za-z0-9+/]{40})"#,
    // Google API keys, access tokens and client secrets
    r"AIzaSy[\w-]{33}|\bAIza[\w-]{35}(?:[^\w+/-]|$)|ya29\.[\w-]{30}|GOCSPX-[\w-]{28}",
    // Azure storage and service bus keys
    r"(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{40})",
    // GitHub and GitLab
    r"(?:\b|_)gh[pousr]_[A-Za-z0-9]{30}|gh[pousr]_[A-Za-z0-9]{36}(?:\b|_)|github_pat_\w{22}_\w{20}|glpat-[\w-]{20}",
    // Slack
    r"xox[abeprs]-[0-9]+-[A-Za-z0-9-]{10}|xapp-[0-9]-[A-Za-z0-9-]{20}|hooks\.slack\.com/services/T\w+/B\w+/\w{20}",
    // Stripe
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16}|whsec_[A-Za-z0-9]{24}",
    // OpenAI and Anthropic
    r"(?:\b|_)sk-(?:(?:proj|svcacct|admin|ant)-([\w-]{32,})|([A-Za-z0-9]{32,}))",
    // npm, PyPI, Hugging Face, SendGrid, DigitalOcean, Shopify and Vault
    r"(?:\b|_)(?:npm_[A-Za-z0-9]{36}|hf_[A-Za-z]{34})(?:\b|_)|pypi-AgE[\w-]{40}|SG\.[\w-]{22}\.[\w-]{43}",
    r"do[opr]_v1_[0-9a-f]{64}|shp(?:at|ss|ca)_[0-9a-f]{32}|(?:\b|_)hvs\.([\w-]{24,})",
    // Signed JSON web tokens
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16}",
    // Private keys. The header alone is only a mention.
    r"-----BEGIN[ +][A-Z0-9 +]*PRIVATE[ +]KEY(?:[ +]BLOCK)?-----(?:\s|[A-Za-z-]+: [^\n\t]*)*[A-Za-z0-9+/]{16}",
    r"AGE-SECRET-KEY-1[A-Z0-9]{58}|Private-Lines: [0-9]+\s+[A-Za-z0-9+/]{16}",
    // HTTP authorisation, and a password in a URL
    r"(?i:bearer)[ +]+([\w.~+/-]{20,})|(?i:authorization)\W{1,4}Basic +([A-Za-z0-9+/]{16,})",
    r"://[\w.%-]*:([\w.~%!*+=-]{8,})@",
];

/// A match of a shape that reaches across white space has one of these in it.
const OPENERS: &str =
    "(?i:secret_?access_?key|aws_?secret|bearer|authorization)|-----BEGIN|Private-Lines";
/// How many patterns [`signs`] gives.
pub const SIGNS: usize = SHAPES.len() + 1;

static SIEVE: LazyLock<Option<Sieve>> = LazyLock::new(|| Sieve::new(SHAPES));
/// Each is compiled when the sieve first catches it.
static COMPILED: [OnceLock<Option<Regex>>; SHAPES.len()] =
    [const { OnceLock::new() }; SHAPES.len()];

/// A shape matches only as much as proves a credential. These match the rest of it.
struct Tails {
    token: Regex,
    key: Regex,
    cut_key: Regex,
}

static TAILS: LazyLock<Option<Tails>> = LazyLock::new(|| {
    Some(Tails {
        token: compile(r"^(?:[\w+/~-]|\.[\w-])*=*")?,
        key: compile(r"^[^\xff]*?-----END[A-Z0-9 +]*-----")?,
        cut_key: compile(r"^[A-Za-z0-9+/=]*(?:\s+[A-Za-z0-9+/=]{16,})*")?,
    })
});

/// Whether any key or string in `value` holds a credential; `None` if it unfolds too far to tell.
pub fn in_json(value: &Json) -> Option<bool> {
    let mut text = Vec::new();
    flatten(value, &mut text);
    in_text(text)
}

pub fn in_text(text: Vec<u8>) -> Option<bool> {
    let mut budget = text.len().saturating_mul(MAX_GROWTH);
    let mut waiting = vec![(text, 0)];
    while let Some((text, layer)) = waiting.pop() {
        if shapes_in(&sift(&text)?)?.iter().any(|shape| secrets(shape, &text).next().is_some()) {
            return Some(true);
        }
        for reading in decodings(&text)? {
            budget = budget.checked_sub(reading.len())?;
            if layer < MAX_LAYERS {
                waiting.push((reading, layer + 1));
            }
        }
    }
    Some(false)
}

/// The shapes, and one pattern more. A text that holds a credential has a match of one of them within
/// a single word.
pub fn signs() -> impl Iterator<Item = &'static str> {
    SHAPES.iter().copied().chain([OPENERS])
}

/// `catch` is from a sieve that starts with the signs.
pub fn has_sign(catch: &Catch) -> bool {
    (0..SIGNS).any(|sign| catch.has(sign))
}

fn sift(text: &[u8]) -> Option<Catch> {
    Some(SIEVE.as_ref()?.sift(text))
}

/// Where credentials stand unencoded in `text`, each from its first byte to its last. The search
/// stops at `limit` of them.
pub fn plain_spans(text: &[u8], limit: usize) -> Option<Vec<Range<usize>>> {
    caught_spans(text, &sift(text)?, limit)
}

/// The same, given the text's catch in any sieve that starts with the shapes.
pub fn caught_spans(text: &[u8], catch: &Catch, limit: usize) -> Option<Vec<Range<usize>>> {
    let mut spans = Vec::new();
    for shape in shapes_in(catch)? {
        let mut covered = 0;
        for secret in secrets(shape, text) {
            if spans.len() >= limit {
                break;
            }
            if secret.end > covered && !is_placeholder(text.get(secret.clone())?) {
                covered = end_of(secret.clone(), text)?;
                spans.push(secret.start..covered);
            }
        }
    }
    Some(spans)
}

/// The runs of encoded text that hold a credential, or that unfold too far to tell.
pub fn encoded_spans(text: &[u8], limit: usize) -> Option<Vec<Range<usize>>> {
    let holds = |text: &[u8]| {
        let window = |start| text.get(start..text.len().min(start + WINDOW + OVERLAP));
        let mut windows = (0..text.len()).step_by(WINDOW).filter_map(window);
        windows.any(|window| in_text(window.to_vec()) != Some(false))
    };
    let mut runs = encoded_runs(text)?.peekable();
    let mut spans = Vec::new();
    while runs.peek().is_some() && spans.len() < limit {
        // Nearly all runs are innocent, and many are cleared at the cost of one.
        let (mut group, mut joined) = (Vec::new(), Vec::new());
        while let Some(run) = runs.next_if(|_| joined.len() < OVERLAP) {
            let start = joined.len();
            for part in run.parts {
                joined.extend_from_slice(text.get(part)?);
                joined.push(b'\t');
            }
            group.push((run.whole, start..joined.len()));
        }
        if holds(&joined) {
            group.retain(|(_, parts)| joined.get(parts.clone()).is_none_or(holds));
            spans.extend(group.into_iter().map(|(whole, _)| whole));
        }
    }
    Some(spans)
}

fn shapes_in(catch: &Catch) -> Option<Vec<&'static Regex>> {
    let caught = SHAPES.iter().zip(&COMPILED).enumerate().filter(|(shape, _)| catch.has(*shape));
    caught.map(|(_, (shape, compiled))| compiled.get_or_init(|| compile(shape)).as_ref()).collect()
}

fn end_of(secret: Range<usize>, text: &[u8]) -> Option<usize> {
    let tails = TAILS.as_ref()?;
    let matched = text.get(secret.clone())?;
    // A shape may end on the delimiter that follows its token.
    let delimited = matched.starts_with(b"AIza") && matched.len() > 39;
    let end = secret.end - usize::from(delimited);
    let rest = text.get(end..)?;
    let tail = if matched.starts_with(b"-----") || matched.starts_with(b"Private-Lines") {
        tails.key.find(rest.get(..MAX_KEY_BYTES).unwrap_or(rest)).or(tails.cut_key.find(rest))
    } else {
        tails.token.find(rest)
    };
    Some(end + tail?.end())
}

/// Manuals show where a token goes with a prefix and a row of `x`.
fn is_placeholder(secret: &[u8]) -> bool {
    secret.last_chunk::<10>().is_some_and(|end| end.eq_ignore_ascii_case(&[b'x'; 10]))
}

/// Joins all text with tabs, so that a key stays beside its value and a line beside the next.
fn flatten(value: &Json, text: &mut Vec<u8>) {
    match value {
        Json::String(string) => {
            text.extend_from_slice(string.as_bytes());
            text.push(b'\t');
        }
        Json::Array(items) => items.iter().for_each(|item| flatten(item, text)),
        Json::Object(members) => {
            for (key, member) in members {
                text.extend_from_slice(key.as_bytes());
                text.push(b'\t');
                flatten(member, text);
            }
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
}

fn secrets<'a>(shape: &'a Regex, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
    shape.captures_iter(text).filter_map(|found| match found.iter().skip(1).flatten().next() {
        Some(secret) => looks_generated(secret.as_bytes()).then(|| secret.range()),
        None => found.get(0).map(|whole| whole.range()),
    })
}

/// Letters with a digit, or case that changes too often for `camelCase` words.
fn looks_generated(secret: &[u8]) -> bool {
    let pairs = secret.iter().zip(secret.iter().skip(1));
    let humps = pairs.filter(|(a, b)| a.is_ascii_lowercase() && b.is_ascii_uppercase()).count();
    secret.iter().any(u8::is_ascii_alphabetic)
        && (secret.iter().any(u8::is_ascii_digit) || humps * 6 > secret.len())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use base64::Engine;
    use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
    use proptest::prelude::*;
    use sha2::{Digest, Sha256};

    use super::*;
    use crate::inspect::sieve::automaton;
    use crate::inspect::sieve::tests::texts;

    fn noise(length: usize) -> Vec<u8> {
        (0u32..).flat_map(|block| Sha256::digest(block.to_le_bytes())).take(length).collect()
    }

    fn fakes() -> Vec<String> {
        let tail = |length: usize| hex::encode(noise(length / 2));
        let armour = |edge: &str| format!("-----{edge} EC PRIVATE KEY-----");
        vec![
            format!("AKIA{}", tail(16).to_uppercase()),
            format!("aws_secret_access_key = {}", tail(40)),
            format!("ghp_{}", tail(36)),
            format!("sk_live_{}", tail(24)),
            format!("ASIA{}", tail(16).to_uppercase()),
            format!("npm_{}", tail(36)),
            format!("hvs.{}", tail(24)),
            format!("sk-{}", tail(48)),
            format!("xoxb-1234-{}", tail(24)),
            format!("Bearer {}", tail(32)),
            format!("postgres://app:{}@db.test/x", tail(12)),
            format!("{}\n{}\n{}", armour("BEGIN"), STANDARD.encode(noise(48)), armour("END")),
        ]
    }

    #[test]
    fn credentials_are_found_through_encodings() {
        let percent =
            |text: &str| text.bytes().map(|byte| format!("%{byte:02x}")).collect::<String>();
        for fake in fakes() {
            let base64 = STANDARD.encode(&fake);
            for carried in [
                format!("see {fake}."),
                format!("see _{fake}_"),
                format!("https://a.test/path/{}/more", URL_SAFE_NO_PAD.encode(&fake)),
                format!("{}\r\n{}", base64.get(..10).unwrap(), base64.get(10..).unwrap()),
                STANDARD.encode(fake.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
                hex::encode_upper(&fake),
                url::form_urlencoded::byte_serialize(fake.as_bytes()).collect(),
                percent(&percent(&fake)),
                percent(&STANDARD.encode(hex::encode(&base64))),
                fake.bytes().map(|byte| format!("\\u{byte:04x}")).collect(),
            ] {
                assert_eq!(in_text(carried.clone().into()), Some(true), "{fake} as {carried}");
            }
        }
    }

    /// Walks every state of an automaton, and so tries every text.
    fn crosses_space_with_no_opener(shape: &str) -> bool {
        let patterns = [&format!("^(?:{shape})"), OPENERS, r"[ \t\n\x0c\r](?s:.)"];
        let automaton = automaton(&patterns, 1 << 30).unwrap();
        let mut cache = automaton.create_cache();
        let start = automaton.start_state_forward(&mut cache, &"".into()).unwrap();
        let (mut waiting, mut seen) = (vec![(start, false)], HashSet::new());
        while let Some((state, had_crossed)) = waiting.pop() {
            for unit in automaton.byte_classes().representatives(..) {
                let next = match unit.as_u8() {
                    Some(byte) => automaton.next_state(&mut cache, state, byte).unwrap(),
                    None => automaton.next_eoi_state(&mut cache, state).unwrap(),
                };
                let count = if next.is_match() { automaton.match_len(&cache, next) } else { 0 };
                let [ends, opens, crosses] = [0, 1, 2].map(|pattern| {
                    (0..count)
                        .any(|it| automaton.match_pattern(&cache, next, it).as_u32() == pattern)
                });
                let has_crossed = had_crossed || crosses;
                if ends && has_crossed && !opens {
                    return true;
                }
                if !opens && !unit.is_eoi() && seen.insert((next, has_crossed)) {
                    waiting.push((next, has_crossed));
                }
            }
        }
        false
    }

    #[test]
    fn every_credential_has_a_sign_within_one_word() {
        assert!(crosses_space_with_no_opener(r"bearer \w|token\W\w"));
        for shape in SHAPES {
            assert!(!crosses_space_with_no_opener(shape), "{shape}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn the_sieve_keeps_every_shape_that_a_plain_search_finds(text in texts(&[
            "AKIA", "ASIA", "sk-", "sk_live_", "Bearer", "://u:", "@", "eyJ", ".", " ", "\n", "x",
            "0123456789ABCDEF", "0123456789ABCDEF", "-----BEGIN PRIVATE KEY-----",
        ])) {
            let plain = SHAPES.iter().zip(&COMPILED).map(|(shape, compiled)| {
                compiled.get_or_init(|| compile(shape)).as_ref().unwrap()
            });
            let plain = plain.filter(|shape| shape.is_match(&text)).map(Regex::as_str);
            let sifted = shapes_in(&sift(&text).unwrap()).unwrap().into_iter().map(Regex::as_str);
            prop_assert_eq!(sifted.collect::<Vec<_>>(), plain.collect::<Vec<_>>());
        }
    }

    #[test]
    fn keys_and_nested_values_are_searched() {
        let fake = &fakes()[0];
        for json in
            [format!(r#"{{"a":[{{"b":["{fake}"]}}]}}"#), format!(r#"{{"a":{{"{fake}":1}}}}"#)]
        {
            assert_eq!(in_json(&Json::parse(&json).unwrap()), Some(true));
        }
    }

    #[test]
    fn naming_a_secret_is_not_holding_one() {
        for text in [
            "token = os.environ['GITHUB_TOKEN']; aws_secret_access_key = config.secret",
            "Authorization: Bearer ${API_TOKEN} or Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
            "if pem.startswith('-----BEGIN RSA PRIVATE KEY-----'):",
            "keys start with AKIA, ghp_ or sk_live_; see task-admin-dashboard-redesign-2024-for-the-team",
            "postgres://user:password@localhost/db",
            &STANDARD.encode(noise(50_000)),
            &hex::encode(noise(5_000)),
            &"3".repeat(5_000),
        ] {
            assert_eq!(in_text(text.into()), Some(false), "{text:.80}");
        }
    }
}
