//! The policy file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_saphyr::{RenderOptions, SnippetMode, UserMessageFormatter};

use super::{
    HostPattern, Limits, Policy, Profile, PublishedPort, RequestPattern, Requirement, Secret,
    VariableName,
};
use crate::error::{Context, Error, Result};
use crate::rules::Pattern;

/// Real policies are a few hundred bytes.
const MAX_BYTES: u64 = 1 << 20;

impl Policy {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        parse(&read_limited(path, "policy")?, path, std::env::home_dir().as_deref())
    }
}

/// `kind` is what the file is called in errors.
pub fn read_limited(path: &Path, kind: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .context(format_args!("read the {kind} {}", path.display()))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::new(format!("{}: a {kind} is at most 1 MiB", path.display())));
    }
    Ok(bytes)
}

pub fn parse_yaml<T: DeserializeOwned>(bytes: &[u8], file: &Path) -> Result<T> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        let cause = format!("{}: not UTF-8 text, or UTF-16 with a byte-order mark", file.display());
        return Err(Error::new(cause).hint("save the file as UTF-8"));
    }
    serde_saphyr::from_str(&text).map_err(|error| located(&error, file))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: Version,
    #[serde(default)]
    profile: Profile,
    #[serde(default, deserialize_with = "not_blank")]
    workspace: Option<WrittenPath>,
    #[serde(default)]
    read: Vec<WrittenPath>,
    #[serde(default)]
    write: Vec<WrittenPath>,
    #[serde(default)]
    deny: Vec<WrittenPath>,
    #[serde(default)]
    read_only: Vec<WrittenPath>,
    #[serde(default)]
    unprotect: Vec<WrittenPath>,
    #[serde(default)]
    ephemeral: bool,
    #[serde(default)]
    allow_hosts: Vec<HostPattern>,
    #[serde(default)]
    allow_requests: Vec<RequestPattern>,
    #[serde(default)]
    secrets: Vec<Secret>,
    #[serde(default)]
    publish: Vec<PublishedPort>,
    #[serde(default)]
    presets: Vec<WrittenPath>,
    #[serde(default)]
    allow_sockets: Vec<WrittenPath>,
    #[serde(default)]
    env: Vec<VariableName>,
    limits: Option<Limits>,
    #[serde(default)]
    require: Vec<Requirement>,
}

/// A key left blank, as by an unset template variable, must not quietly mean the default.
fn not_blank<'de, D: serde::Deserializer<'de>>(
    value: D,
) -> std::result::Result<Option<WrittenPath>, D::Error> {
    WrittenPath::deserialize(value).map(Some)
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Version;

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(version: String) -> std::result::Result<Self, String> {
        match version.as_str() {
            "1" => Ok(Self),
            _ => Err(format!("this sandbox reads policies of version 1, not `{version}`")),
        }
    }
}

/// A path as written: absolute, beneath `~`, or relative to the policy file.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct WrittenPath(PathBuf);

impl TryFrom<String> for WrittenPath {
    type Error = &'static str;

    fn try_from(path: String) -> std::result::Result<Self, Self::Error> {
        // An empty path would otherwise grant the policy's whole folder.
        if path.is_empty() { Err("expected a path") } else { Ok(Self(path.into())) }
    }
}

fn parse(bytes: &[u8], file: &Path, home: Option<&Path>) -> Result<Policy> {
    let invalid = |cause: &str| Error::new(format!("{}: {cause}", file.display()));
    let document: Document = parse_yaml(bytes, file)?;
    let limits = document.limits.unwrap_or_default();
    limits.check().map_err(invalid)?;
    let folder = file.parent().unwrap_or(Path::new(""));
    let place = |WrittenPath(path)| match (path.strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => Ok(home.join(rest)),
        (Ok(_), None) => Err(invalid("a path starts with `~`, but HOME is not set")),
        (Err(_), _) => Ok(folder.join(&path)),
    };
    // A pattern for a bare name matches in every grant, wherever the policy is kept.
    let pattern = |written: WrittenPath| {
        let is_bare = Pattern::is_glob(&written.0) && written.0.components().count() == 1;
        if is_bare && !folder.join(&written.0).exists() { Ok(written.0) } else { place(written) }
    };
    let preset = |written: WrittenPath| match is_preset_name(&written.0) {
        true => Ok(written.0),
        false => place(written),
    };
    Ok(Policy {
        profile: document.profile,
        workspace: document.workspace.map(place).transpose()?,
        read: document.read.into_iter().map(place).collect::<Result<_>>()?,
        write: document.write.into_iter().map(place).collect::<Result<_>>()?,
        deny: document.deny.into_iter().map(pattern).collect::<Result<_>>()?,
        read_only: document.read_only.into_iter().map(pattern).collect::<Result<_>>()?,
        unprotect: document.unprotect.into_iter().map(place).collect::<Result<_>>()?,
        ephemeral: document.ephemeral,
        file: Some(file.into()),
        allow_hosts: document.allow_hosts,
        allow_requests: document.allow_requests,
        secrets: document.secrets,
        publish: document.publish,
        presets: document.presets.into_iter().map(preset).collect::<Result<_>>()?,
        allow_sockets: document.allow_sockets.into_iter().map(place).collect::<Result<_>>()?,
        env: document.env,
        limits,
        require: document.require,
        ..Policy::default()
    })
}

/// Whether it names a built-in or saved preset, and not a file.
pub fn is_preset_name(written: &Path) -> bool {
    !written.as_os_str().as_encoded_bytes().iter().any(|byte| b"./".contains(byte))
}

fn located(error: &serde_saphyr::Error, file: &Path) -> Error {
    let mut options = RenderOptions::new(&UserMessageFormatter);
    options.snippets = SnippetMode::Off;
    let message = error.render_with_options(options);
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
    let error = Error::new(format!("{}:{line}:{column}: {cause}", file.display()));
    if cause == "missing field `version`" {
        error.hint("start the file with `version: 1`")
    } else {
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Limit;

    const SAMPLE: &str = "version: 1\nprofile: strict\nread: [~/tools, données, /srv]\n\
                          limits:\n  tasks: 200\n  cpu: 400%\n";

    fn parsed(bytes: impl AsRef<[u8]>) -> Result<Policy> {
        parse(bytes.as_ref(), Path::new("/conf/p.yaml"), Some(Path::new("/home/u")))
    }

    #[test]
    fn paths_are_relative_to_the_file_or_the_home() {
        let policy = parsed(SAMPLE).unwrap();
        assert_eq!(policy.read, ["/home/u/tools", "/conf/données", "/srv"].map(PathBuf::from));
        assert_eq!(policy.profile, Profile::Strict);
        assert_eq!(policy.limits.explicit(Limit::Tasks), Some(200));
        assert_eq!(policy.limits.explicit(Limit::Memory), None);
    }

    #[test]
    fn files_saved_on_windows_load_like_clean_ones() {
        let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [windows.as_bytes(), &little, &big] {
            assert_eq!(parsed(bytes).unwrap(), parsed(SAMPLE).unwrap());
        }
        for bytes in [&little[2..], &big[2..], b"version: 1 # caf\xe9", b"v\0"] {
            assert!(parsed(bytes).unwrap_err().cause.contains("not UTF-8"));
        }
    }

    #[test]
    fn mistakes_are_named_and_placed() {
        let causes = [
            "",
            "profile: dev",
            "version: 2",
            "version: 1\nprofile:",
            "version: 1\nworkspace:",
            "version: 1\nlimits:\n  task: 3",
            "version: 1\nlimits:\n  tasks: 0",
            "version: 1\nlimits:\n  cpu: 2",
            "version: 1\nlimits:\n  memory: 1G\n  memory_high: 2G",
            "version: 1\nread: [a]\nread: [b]",
            "version: 1\nread: /srv",
            "version: 1\nwrite: ['']",
            "version: 1\nenv: [A=b]",
            "version: 1\n---\nversion: 1",
        ]
        .map(|text| parsed(text).unwrap_err().cause);
        insta::assert_snapshot!(causes.join("\n"));
    }
}
