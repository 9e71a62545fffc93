//! Hosts and URLs in text.

use std::net::IpAddr;

use super::{Piece, Text};

/// The host in a URL, `user@host:path` or `host:port`, in lower case.
pub fn host(address: &Text) -> Text {
    let rest = address.split_once("://").map_or_else(|| address.clone(), |(_, rest)| rest);
    let place = rest.before_first(&['/', '?', '#', '\\']).after_last('@');
    let bracketed = place.strip_prefix("[").map(|it| it.before_first(&[']']));
    bracketed.unwrap_or_else(|| place.before_first(&[':'])).to_lowercase()
}

pub fn is_loopback(host: &Text) -> bool {
    let is_own = |address: IpAddr| address.is_loopback() || address.is_unspecified();
    host == "localhost"
        || host.ends_with(".localhost")
        || host.known().is_some_and(|known| known.parse().is_ok_and(is_own))
}

/// Whether a secret is spelled into a host's name, which any program may look up.
pub fn has_secret_in_host(word: &Text) -> bool {
    let name = host(word);
    let Some(Piece::Known(domain)) = name.pieces().last() else { return false };
    name.has_secret() && domain.split('.').skip(1).filter(|it| !it.is_empty()).count() >= 2
}

/// The URLs in it, and addresses such as `git@host:path`.
pub fn urls(text: &Text) -> impl Iterator<Item = Text> {
    let words = text.masked().split(|c: char| c.is_whitespace() || "\"'=,|<>()[]{};".contains(c));
    let urls = words.filter_map(|word| {
        let Some((before, _)) = word.split_once("://") else {
            return Some(word).filter(|word| word.starts_with("git@") && word.contains(':'));
        };
        word.get(before.rfind(['@', ':', '#', '/']).map_or(0, |at| at + 1)..)
    });
    urls.map(|url| text.slice(url))
}
