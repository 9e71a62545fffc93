//! Decodes the escapes in JSON strings.

use crate::Fault;

/// Appends the decoded body of a string to `text`. A lone surrogate, which a server sends when it
/// truncates a string, becomes U+FFFD.
pub fn unescape(mut raw: &[u8], text: &mut Vec<u8>) -> Result<(), Fault> {
    text.reserve(raw.len());
    loop {
        if !matches!(raw, [b'\\', ..]) {
            let Some((plain, rest)) =
                memchr::memchr(b'\\', raw).and_then(|at| raw.split_at_checked(at))
            else {
                text.extend_from_slice(raw);
                return Ok(());
            };
            text.extend_from_slice(plain);
            raw = rest;
        }
        let [_, letter, rest @ ..] = raw else { return Err(Fault::NotJson) };
        raw = rest;
        match letter {
            b'"' | b'\\' | b'/' => text.push(*letter),
            b'b' => text.push(8),
            b'f' => text.push(12),
            b'n' => text.push(b'\n'),
            b'r' => text.push(b'\r'),
            b't' => text.push(b'\t'),
            b'u' => {
                let (character, rest) = code_point(raw).ok_or(Fault::NotJson)?;
                text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                raw = rest;
            }
            _ => return Err(Fault::NotJson),
        }
    }
}

/// The character whose digits follow a `\u`, and what comes after it.
pub fn code_point(digits: &[u8]) -> Option<(char, &[u8])> {
    let (mut code, mut rest) = code_unit(digits)?;
    if let (0xd800..=0xdbff, [b'\\', b'u', digits @ ..]) = (code, rest)
        && let Some((low @ 0xdc00..=0xdfff, after)) = code_unit(digits)
    {
        (code, rest) = (0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00), after);
    }
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), rest))
}

fn code_unit(digits: &[u8]) -> Option<(u32, &[u8])> {
    let [a, b, c, d, rest @ ..] = digits else { return None };
    let value = |digit: &u8| match digit {
        b'0'..=b'9' => u32::from(*digit - b'0'),
        b'a'..=b'f' | b'A'..=b'F' => u32::from((*digit | 0x20) - b'a' + 10),
        _ => 1 << 16,
    };
    let code = value(a) << 12 | value(b) << 8 | value(c) << 4 | value(d);
    (value(a) | value(b) | value(c) | value(d) < 16).then_some((code, rest))
}
