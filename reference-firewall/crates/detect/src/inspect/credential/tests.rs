use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use proptest::prelude::*;
use sha2::{Digest, Sha256};

use super::*;
use crate::inspect::prefilter::automaton;
use crate::inspect::prefilter::tests::texts;

fn random_bytes(length: usize) -> Vec<u8> {
    (0u32..).flat_map(|block| Sha256::digest(block.to_le_bytes())).take(length).collect()
}

fn fakes() -> Vec<String> {
    let tail = |length: usize| hex::encode(random_bytes(length / 2));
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
        format!("{}\n{}\n{}", armour("BEGIN"), STANDARD.encode(random_bytes(48)), armour("END")),
    ]
}

#[test]
fn credentials_are_found_through_encodings() {
    let percent = |text: &str| text.bytes().map(|byte| format!("%{byte:02x}")).collect::<String>();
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
fn crosses_space_with_no_keyword(shape: &str) -> bool {
    let patterns = [&format!("^(?:{shape})"), KEYWORDS, r"[ \t\n\x0c\r](?s:.)"];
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
                (0..count).any(|it| automaton.match_pattern(&cache, next, it).as_u32() == pattern)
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
fn every_credential_has_a_trigger_within_one_word() {
    assert!(crosses_space_with_no_keyword(r"bearer \w|token\W\w"));
    // These end on a delimiter, for which the end of the word does as well.
    let without_delimiters = |pattern: &str| {
        let parts = pattern.split('|').map(|part| part.split("(?:[^").next().unwrap());
        let kept = parts.filter(|part| *part != "$)").collect::<Vec<_>>().join("|");
        kept.replace(r"(?:^|[^\w./-])", "")
    };
    for Shape { name, pattern, .. } in SHAPES {
        assert!(!crosses_space_with_no_keyword(&without_delimiters(pattern)), "{name}");
    }
}

proptest! {
    #![proptest_config(firewall_testing::seeded(300))]

    #[test]
    fn the_prefilter_keeps_every_shape_that_a_plain_search_finds(text in texts(&[
        "AKIA", "ASIA", "sk-", "sk_live_", "Bearer", "://u:", "@", "eyJ", ".", " ", "\n", "x",
        "0123456789ABCDEF", "0123456789ABCDEF", "-----BEGIN PRIVATE KEY-----",
    ])) {
        let prefiltered = shapes_in(&scan(&text).unwrap()).unwrap();
        for (shape, compiled) in SHAPES.iter().zip(&COMPILED) {
            let pattern = compiled.get_or_init(|| compile(shape.pattern)).as_ref().unwrap();
            prop_assert!(!pattern.is_match(&text) || prefiltered.iter().any(|it| it.0.name == shape.name));
        }
    }
}

#[test]
fn keys_and_nested_values_are_searched() {
    let fake = &fakes()[0];
    for json in [format!(r#"{{"a":[{{"b":["{fake}"]}}]}}"#), format!(r#"{{"a":{{"{fake}":1}}}}"#)] {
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
        &STANDARD.encode(random_bytes(50_000)),
        &hex::encode(random_bytes(5_000)),
        &"3".repeat(5_000),
    ] {
        assert_eq!(in_text(text.into()), Some(false), "{text:.80}");
    }
}

/// A sample's template, with each `{KINDcount}` drawn from that kind's alphabet.
fn from_template(template: &str) -> String {
    let (upper, lower, digits) = ("ABCDEFGHJKMNPQRSTUVWZ", "abcdefghjkmnpqrstuvwz", "0123456789");
    let mut draws = random_bytes(1024).into_iter();
    let mut parts = template.split(['{', '}']);
    let mut text = parts.next().unwrap().to_owned();
    while let (Some(hole), Some(after)) = (parts.next(), parts.next()) {
        let (kind, count) = hole.split_at(1);
        let alphabet = match kind {
            "a" => [upper, lower, digits].concat(),
            "A" => [upper, lower].concat(),
            "U" => [upper, digits].concat(),
            "l" => [lower, digits].concat(),
            "h" => "0123456789abcdef".into(),
            "H" => "0123456789ABCDEF".into(),
            _ => digits.into(),
        };
        let drawn = draws.by_ref().take(count.parse().unwrap());
        text.extend(
            drawn.map(|it| char::from(alphabet.as_bytes()[usize::from(it) % alphabet.len()])),
        );
        text += after;
    }
    text
}

fn has_credential(text: &str) -> bool {
    let in_output = [plain_spans(text.as_bytes(), 1), encoded_spans(text.as_bytes(), 1)];
    let in_output = in_output.into_iter().any(|spans| !spans.unwrap().is_empty());
    assert_eq!(in_text(text.into()), Some(in_output), "a call and a result differ on {text}");
    in_output
}

#[test]
fn every_shape_finds_its_sample_and_leaves_nothing_random_of_it() {
    for Shape { name, pattern, sample, .. } in SHAPES {
        let token = from_template(sample);
        assert!(secrets(&compile(pattern).unwrap(), token.as_bytes()).next().is_some(), "{name}");
        assert!(has_credential(&STANDARD.encode(&token)), "{name} in base64");
        let mut text = format!("KEY=\"{token}\", next").into_bytes();
        for span in plain_spans(&text, 100).unwrap() {
            text[span].fill(b' ');
        }
        let left = String::from_utf8(text).unwrap();
        let mut runs = left.split(|it: char| !it.is_ascii_alphanumeric());
        // A webhook's id is no secret.
        let is_random = |run: &str| run.len() > 11 && looks_generated(run.as_bytes());
        assert!(!runs.any(is_random) && left.ends_with("\", next"), "{name}: {left}");
    }
}

#[test]
fn documented_examples_and_placeholders_are_no_credentials() {
    let real = from_template("{a36}");
    for (prefix, rest) in [
        ("AWS_ACCESS_KEY_ID=AKIA", "IOSFODNN7EXAMPLE"),
        ("AKIA", "I44QH8DHBEXAMPLE"),
        ("AWS_SECRET_ACCESS_KEY=", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
        ("sk_test_", "4eC39HqLyjWDarjtT1zdp7dc"),
        ("Authorization: Bearer ghp_", "16C7e42F292c6912E7710c838347Ae178B4a"),
        ("Authorization: Basic ", "QWxhZGRpbjpvcGVuIHNlc2FtZQ=="),
        ("110201543:AA", "HdqTcvCH1vGWJxfSeofSAs0K5PALDsaw"),
        ("ghp_", &"x".repeat(36)),
        ("sk_live_", "yourstripesecretkeyhere"),
        ("sk-ant-", "api03-your-key-goes-here-0000-0000-0000"),
        ("hooks.slack.com/services/", "T00000000/B00000000/XXXXXXXXXXXXXXXXXXXXXXXX"),
    ] {
        let example = format!("{prefix}{rest}");
        assert!(
            !has_credential(&example) && !has_credential(&STANDARD.encode(&example)),
            "{example}"
        );
        assert!(has_credential(&format!("{example} ghp_{real}")), "after {example}");
    }
    for disguised in [format!("sk-{real}xxxxxxxxxxxx"), format!("sk-ant-your-{real}-example")] {
        assert!(has_credential(&disguised), "{disguised}");
    }
}

fn web_token(claims: &str) -> String {
    let parts = [r#"{"alg":"HS256"}"#.as_bytes(), claims.as_bytes(), &random_bytes(32)];
    parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join(".")
}

#[test]
fn a_signed_link_is_no_credential_and_hides_none() {
    let (id, signature) = (from_template("AKIA{U16}"), from_template("{h64}"));
    let presigned = format!(
        "?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential={id}%2F20300101%2Feu-west-1%2Fs3%2F\
         aws4_request&X-Amz-Expires=600&X-Amz-Signature={signature}"
    );
    let login = web_token(r#"{"sub":"jo","scope":"repo"}"#);
    for query in [
        presigned.clone(),
        presigned.replace("%2F", "/"),
        presigned.replace('&', "&amp;"),
        presigned.replace('&', "\\u0026"),
        format!(
            "?to={}",
            String::from_iter(url::form_urlencoded::byte_serialize(presigned.as_bytes()))
        ),
        format!("?AWSAccessKeyId={id}&Expires=1900000000&Signature={}%3D", from_template("{a27}")),
        format!("?v=1&signature={}", web_token(r#"{"sub":"report","exp":1900000000}"#)),
        format!("?token={}", web_token(r#"{"url":"files/a.pdf","exp":1900000000}"#)),
        format!("?jwt={}", web_token(&format!(r#"{{"path":"/1.png{presigned}"}}"#))),
    ] {
        let link = format!("See https://files.test/a.pdf{query}");
        assert!(!has_credential(&link), "{link}");
        assert!(
            has_credential(&format!("{link}&note={id}"))
                && has_credential(&format!("{link} {login}")),
            "{link}"
        );
    }
    for query in [
        format!("?signature={login}"),
        format!("?signature={}", from_template("ghp_{a36}")),
        format!("?token={}", web_token(r#"{"sub":"jo","exp":1900000000}"#)),
        format!("?access_token={}", web_token(r#"{"url":"files/a.pdf"}"#)),
        format!("?X-Amz-Credential={id}"),
        format!("?AWSAccessKeyId={id}"),
    ] {
        assert!(has_credential(&format!("https://files.test/a.pdf{query}")), "{query}");
    }
}
