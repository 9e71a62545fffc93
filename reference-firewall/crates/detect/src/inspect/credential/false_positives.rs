//! False positives: examples, placeholders and signed links, which have the shape of a credential.

use std::ops::Range;

use base64::Engine;
use memchr::memmem;

use super::looks_generated;
use crate::inspect::encoding::{BASE64, standard_symbols};

/// From issuers' manuals and emulators. Each is in two parts, so that no scanner stops a commit.
const EXAMPLES: &[[&str; 2]] = &[
    // Stripe
    ["sk_test_", "4eC39HqLyjWDarjtT1zdp7dc"],
    ["sk_test_", "BQokikJOvBiI2HlWgH4olfQ2"],
    // GitHub
    ["ghp_", "16C7e42F292c6912E7710c838347Ae178B4a"],
    ["gho_", "16C7e42F292c6912E7710c838347Ae178B4a"],
    ["ghu_", "16C7e42F292c6912E7710c838347Ae178B4a"],
    ["ghs_", "16C7e42F292c6912E7710c838347Ae178B4a"],
    ["ghr_", "1B4a2e77838347a7E420ce178F2E7c6912E169246c34E1ccbF66C46812d16D5B1A9Dc86A1498"],
    // Google
    ["AIzaSy", "DaGmWKa4JsXZ-HjGw7ISLn_3namBGewQe"],
    // Azure's emulators of Storage and Cosmos DB
    ["Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50u", "SRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw"],
    ["C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5", "DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw"],
    // Telegram, from the last digit of the bot's id
    ["3:AA", "HdqTcvCH1vGWJxfSeofSAs0K5PALDsaw"],
    // Basic authorisation, in RFC 7617
    ["QWxhZGRpbjpv", "cGVuIHNlc2FtZQ"],
];
/// The signatures of the example tokens on jwt.io.
const EXAMPLE_SIGNATURES: [&str; 2] =
    ["SflKxwRJSMeKKF2QT4fwpMeJf36POk6yJV_adQssw5c", "KMUFsIDTnFmyG3nMiGM6H9FNFUROf3wh7SmqJp-QV30"];
/// What manuals put where a token goes, in lower case.
const FILLERS: [&str; 5] = ["xxxxxxxx", "your", "example", "placeholder", "changeme"];
/// Beside a filler, a generated run as long as this may be a real token in disguise.
const SHORTEST_SECRET: usize = 12;

/// The parameters under which storage services name the key that signed a link.
const KEY_PARAMETERS: [&str; 2] = ["AWSAccessKeyId", "OSSAccessKeyId"];
const SIGNATURE_PARAMETERS: [&str; 3] = ["signature", "sig", "sign"];
/// Login tokens travel under these too.
const TOKEN_PARAMETERS: [&str; 2] = ["token", "jwt"];
/// A web token that grants one object names it. One that logs a user in says what they may do.
const OBJECT_CLAIMS: [&str; 5] = ["url", "uri", "path", "file", "object"];
const LOGIN_CLAIMS: [&str; 8] =
    ["scope", "scp", "azp", "sid", "role", "roles", "email", "session_id"];
/// How far from a key's id the rest of its link is looked for.
const MAX_LINK_DISTANCE: usize = 2048;

/// `found` is what a shape matched, or the group in it.
pub fn is_false_positive(text: &[u8], found: Range<usize>) -> bool {
    let (before, rest) = text.split_at_checked(found.start).unwrap_or_default();
    let (secret, after) = rest.split_at_checked(found.len()).unwrap_or_default();
    is_example(secret, rest)
        || is_placeholder(secret)
        || names_signing_key(before, secret, after)
        || signs_link(before, rest)
}

/// `rest` starts with the secret.
fn is_example(secret: &[u8], rest: &[u8]) -> bool {
    let is_this = |example: &[u8]| rest.starts_with(example) && secret.len() <= example.len();
    let signature =
        secret.rsplit(|&byte| byte == b'.').next().filter(|_| secret.starts_with(b"eyJ"));
    // The ids and keys in AWS's manuals end like this.
    (secret.len() == 20 && secret.ends_with(b"EXAMPLE"))
        || (secret.len() == 40 && secret.ends_with(b"EXAMPLEKEY"))
        || EXAMPLES.iter().any(|parts| is_this(parts.concat().as_bytes()))
        || signature.is_some_and(|it| {
            EXAMPLE_SIGNATURES.iter().any(|known| known.as_bytes().starts_with(it))
        })
}

fn is_placeholder(secret: &[u8]) -> bool {
    let lower = secret.to_ascii_lowercase();
    let is_real = |run: &[u8]| {
        let unfilled = run.iter().filter(|byte| !byte.eq_ignore_ascii_case(&b'x')).count();
        unfilled >= SHORTEST_SECRET && looks_generated(run)
    };
    FILLERS.iter().any(|filler| memmem::find(&lower, filler.as_bytes()).is_some())
        && !secret.split(|byte| !byte.is_ascii_alphanumeric()).any(is_real)
}

/// A presigned link names the key that signed it, and never holds that key's secret half.
fn names_signing_key(before: &[u8], secret: &[u8], after: &[u8]) -> bool {
    if ![b"AKIA", b"ASIA", b"LTAI"].iter().any(|prefix| secret.starts_with(*prefix)) {
        return false;
    }
    let is_in_link = |byte: &&u8| byte.is_ascii_graphic() && !b"\"'<>".contains(byte);
    let later: Vec<u8> =
        after.iter().take(MAX_LINK_DISTANCE).take_while(is_in_link).copied().collect();
    let start =
        before.len() - before.iter().rev().take(MAX_LINK_DISTANCE).take_while(is_in_link).count();
    let has = |text: &[u8], word: &str| memmem::find(text, word.as_bytes()).is_some();
    let is_signed =
        has(&later, "Signature") || has(before.get(start..).unwrap_or_default(), "Signature");
    let is_scoped =
        (later.starts_with(b"/") || later.starts_with(b"%2")) && has(&later, "4_request");
    is_scoped && name_before(before).is_some_and(|name| ends_with_name(name, "Credential"))
        || is_signed && KEY_PARAMETERS.iter().any(|name| is_value_of(name, before))
}

/// Whether a web token, with which `rest` starts, is the signature of the link that it stands in.
fn signs_link(before: &[u8], rest: &[u8]) -> bool {
    let is_under = |names: &[&str]| names.iter().any(|name| is_value_of(name, before));
    let is_signature = is_under(&SIGNATURE_PARAMETERS);
    if !rest.starts_with(b"eyJ") || !(is_signature || is_under(&TOKEN_PARAMETERS)) {
        return false;
    }
    let payload = rest.split(|&byte| byte == b'.').nth(1).unwrap_or_default();
    let claims = BASE64.decode(standard_symbols(payload)).unwrap_or_default();
    let claims: serde_json::Value = serde_json::from_slice(&claims).unwrap_or_default();
    let has = |names: &[&str]| names.iter().any(|name| claims.get(name).is_some());
    !has(&LOGIN_CLAIMS) && (is_signature || has(&OBJECT_CLAIMS))
}

/// Whether `before` ends in this parameter of a query, as a link, a page or JSON would spell it.
fn is_value_of(parameter: &str, before: &[u8]) -> bool {
    let separators = ["?", "&", "&amp;", "\\u0026", "%3F", "%26"];
    let name = name_before(before).unwrap_or_default();
    separators.iter().any(|separator| ends_with_name(name, &format!("{separator}{parameter}")))
}

/// All that comes before the equals sign with which it ends.
fn name_before(text: &[u8]) -> Option<&[u8]> {
    ["=", "%3D", "%3d", "\\u003d"].iter().find_map(|equals| text.strip_suffix(equals.as_bytes()))
}

fn ends_with_name(text: &[u8], name: &str) -> bool {
    let end = text.len().checked_sub(name.len()).and_then(|start| text.get(start..));
    end.is_some_and(|end| end.eq_ignore_ascii_case(name.as_bytes()))
}
