//! The ways in which a server may read a resource's URI.

use std::path::Path;

use firewall_base::invisible::is_hidden;
use percent_encoding::percent_decode_str;
use url::Url;

/// How many times a URI may be percent-encoded.
const MAX_DECODINGS: usize = 4;

pub struct Readings<'a> {
    pub written: &'a str,
    pub without_query: &'a str,
    /// Decoded and normalised. A match among these alone restricts, and never grants.
    pub others: Vec<String>,
}

/// In lower case.
pub fn scheme(uri: &str) -> Option<String> {
    let (scheme, _) = uri.split_once(':')?;
    let in_scheme = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
    (!scheme.is_empty() && scheme.bytes().all(in_scheme)).then(|| scheme.to_ascii_lowercase())
}

/// `None` if it climbs with `..`: servers disagree on whether that can leave the host, as in
/// `records://north/../south`.
pub fn readings(uri: &str) -> Option<Readings<'_>> {
    let decodings = decodings(uri)?;
    if decodings.iter().any(|text| climbs(text) || text.contains('\0')) {
        return None;
    }
    let parsed = Url::parse(uri).ok().map(String::from);
    let mut others = Vec::new();
    for text in decodings.into_iter().chain(parsed) {
        for bare in [text.as_str(), without_query(&text)] {
            let plain = normalised(bare);
            others.extend([bare.to_owned(), format!("{plain}/"), plain]);
        }
    }
    others.sort_unstable();
    others.dedup();
    Some(Readings { written: uri, without_query: without_query(uri), others })
}

/// The files that a `file:` URI or a bare path may name. `None` if it names another host.
pub fn paths(uri: &str) -> Option<Vec<String>> {
    let Some(rest) = scheme(uri).and_then(|scheme| uri.get(scheme.len() + 1..)) else {
        return Some(vec![uri.to_owned()]);
    };
    let path = match rest.strip_prefix("//") {
        Some(hosted) => hosted.strip_prefix("localhost").unwrap_or(hosted),
        None => rest,
    };
    if !path.starts_with('/') || path.starts_with("//") {
        return None;
    }
    let mut paths = Vec::new();
    for written in [path, without_query(path)] {
        let decoded = percent_decode_str(written).decode_utf8().ok()?.into_owned();
        // A server may forget to decode, or apply `..` first. Otherwise the encoded spelling names
        // no file, and must not count against a folder with a space in its name.
        if climbs(&decoded) || Path::new(written).symlink_metadata().is_ok() {
            paths.push(written.to_owned());
        }
        paths.push(decoded);
    }
    paths.sort_unstable();
    paths.dedup();
    Some(paths)
}

fn decodings(uri: &str) -> Option<Vec<String>> {
    let mut found = vec![uri.to_owned()];
    for _ in 0..=MAX_DECODINGS {
        let last = found.last()?;
        let next = percent_decode_str(last).decode_utf8().ok()?.into_owned();
        if next == *last {
            return Some(found);
        }
        found.push(next);
    }
    None
}

fn climbs(text: &str) -> bool {
    let text = text.replace(['．', '․', '﹒'], ".").replace('‥', "..").replace(is_hidden, "");
    let mut segments = text.split(['/', '\\', '／', '＼', '?', '#', ';', '=', '&', ':']);
    segments.any(|segment| segment.trim() == "..")
}

fn without_query(uri: &str) -> &str {
    uri.split(['?', '#']).next().unwrap_or(uri)
}

/// Without user, port, empty or `.` segments, parameters and a final slash.
fn normalised(uri: &str) -> String {
    let uri = uri.replace('\\', "/");
    let (scheme, rest) = uri.split_once(':').unwrap_or(("file", &uri));
    let bare = rest.split('/').map(|segment| segment.split(';').next().unwrap_or(segment).trim());
    let mut segments = bare.filter(|segment| !matches!(*segment, "" | "."));
    let mut host = "";
    if !scheme.eq_ignore_ascii_case("file") {
        let authority = segments.next().unwrap_or_default();
        host = authority.rsplit('@').next().unwrap_or(authority);
        host = host.split(':').next().unwrap_or(host).trim_end_matches('.');
    } else if rest.starts_with("//") && !rest.starts_with("///") {
        segments.next();
    }
    segments.fold(format!("{scheme}://{host}"), |joined, segment| joined + "/" + segment)
}
