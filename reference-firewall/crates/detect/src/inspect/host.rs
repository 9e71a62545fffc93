//! Host names, and the patterns that name them.

#[derive(Debug)]
pub enum HostPattern {
    Exact(String),
    /// Any name with this suffix, which starts with a dot.
    Beneath(String),
}

impl HostPattern {
    /// `host` is in lower case.
    pub fn new(host: &str, wildcard: bool) -> Self {
        if wildcard { Self::Beneath(format!(".{host}")) } else { Self::Exact(host.to_owned()) }
    }

    pub fn matches(&self, host: &str) -> bool {
        match self {
            Self::Exact(name) => host == name,
            Self::Beneath(suffix) => host.ends_with(suffix),
        }
    }
}

/// ASCII labels only, since receivers map other scripts to ASCII in different ways. An empty label
/// or a final dot would be a second spelling of a name.
pub fn is_plain_name(host: &str) -> bool {
    let in_label = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    host.split('.').all(|label| !label.is_empty() && label.bytes().all(in_label))
}
