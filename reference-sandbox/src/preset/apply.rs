//! Turns a policy's presets and secrets into grants and additions, from what this host has.

use std::env;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::expansion::{name_in_home, on_host, path_on_host};
use super::redaction::Redactor;
use super::{Preset, SecretSource, Source};
use crate::error::{Context, Error, Result};
use crate::host::additions::{Additions, Content, HomeEntry};
use crate::paths::{Kind, PathExt, Resolved, read_small};
use crate::policy::{HostPattern, Policy, Secret, is_preset_name};
use crate::secret::{self, BrokeredSecret, Login};
use crate::{credentials, user_folders};

const MAX_PRESETS: usize = 64;
/// Claude Code's `.claude.json` reaches a few megabytes.
const MAX_SETTINGS_BYTES: u64 = 64 << 20;

struct Builder<'a> {
    policy: &'a mut Policy,
    additions: Additions,
    /// The workspace, and then the other places where an earlier command could have left a link.
    writable: Vec<PathBuf>,
    netrc: String,
}

pub fn apply(policy: &mut Policy) -> Result<Additions> {
    if policy.presets.is_empty() && policy.secrets.is_empty() {
        return Ok(Additions::default());
    }
    let only_presets_open_tls = policy.secrets.is_empty() && policy.allow_requests.is_empty();
    let presets = load(policy)?;
    let workspace = policy.workspace.clone().unwrap_or_else(|| ".".into());
    let real = workspace.canonicalize();
    let real = real.context(format_args!("use {} as the workspace", workspace.display()))?;
    let writable = [real].into_iter().chain(policy.write.iter().flat_map(|it| it.canonicalize()));
    let mut builder = Builder {
        writable: writable.collect(),
        policy,
        additions: Additions { only_presets_open_tls, ..Additions::default() },
        netrc: String::new(),
    };
    for secret in builder.policy.secrets.clone() {
        builder.add_named_secret(&secret)?;
    }
    let named = |name: &Path, error: Error| Error {
        cause: format!("{}: {error}", name.display()),
        ..error
    };
    for (name, preset) in &presets {
        builder.add(preset).map_err(|error| named(name, error))?;
    }
    // Only now are all the secrets known that a copy may hold.
    let secrets = builder.additions.secrets.clone();
    let redactor = (!presets.is_empty()).then(|| Redactor::new(&secrets)).transpose()?;
    for ((name, preset), redactor) in presets.iter().zip(redactor.iter().cycle()) {
        builder.copy_files(preset, redactor).map_err(|error| named(name, error))?;
    }
    if !builder.netrc.is_empty() {
        let content = Some(Content::Bytes(builder.netrc.into()));
        builder.additions.home.push(HomeEntry {
            name: ".netrc".into(),
            content,
            is_read_only: false,
        });
    }
    Ok(builder.additions)
}

/// With those that they name in turn, each once.
fn load(policy: &mut Policy) -> Result<Vec<(PathBuf, Preset)>> {
    let (mut loaded, mut wanted) = (Vec::<(PathBuf, Preset)>::new(), policy.presets.clone());
    wanted.reverse();
    while let Some(name) = wanted.pop() {
        if loaded.len() == MAX_PRESETS {
            return Err(Error::new(format!("a run has at most {MAX_PRESETS} presets")));
        } else if loaded.iter().any(|(known, _)| *known == name) {
            continue;
        }
        let source = Source::find(&name)?;
        let preset = source.parse(&name)?;
        let folder = source.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let placed = |it: &PathBuf| if is_preset_name(it) { it.clone() } else { folder.join(it) };
        wanted.extend(preset.presets.iter().rev().map(placed));
        // The command could otherwise choose what its next run is given.
        policy.read_only.extend(source.file);
        loaded.push((name, preset));
    }
    Ok(loaded)
}

impl Builder<'_> {
    fn add_named_secret(&mut self, Secret { name, host }: &Secret) -> Result<()> {
        let name = name.as_str();
        let refuse = |why: &str| Error::new(format!("cannot use the secret {name}: {why}"));
        let value = self.variable(name).ok_or_else(|| refuse("that variable is not set"))?;
        if value.len() < secret::MIN_BYTES {
            let short = refuse("it is under 8 bytes, too short to be recognised in an answer");
            return Err(short.hint("if it is no secret, pass it with --env"));
        } else if !secret::fits_in_a_header(&value) {
            return Err(refuse("it has a line break or another control character"));
        }
        let new = BrokeredSecret::new(name, &value, host.with_addresses());
        self.add_secret(BrokeredSecret { variable: Some(name.into()), ..new });
        Ok(())
    }

    /// One value has one stand-in, under whatever names it goes in.
    fn add_secret(&mut self, mut new: BrokeredSecret) {
        if let Some(same) = self.additions.secrets.iter().find(|it| it.value == new.value) {
            new.stand_in.clone_from(&same.stand_in);
        }
        self.additions.secrets.push(new);
    }

    fn variable(&self, name: &str) -> Option<String> {
        let prefixed = self.policy.embedding.env_prefix.as_ref().map(|it| format!("{it}{name}"));
        let value = prefixed.into_iter().chain([name.into()]).find_map(|it| env::var(it).ok())?;
        Some(value.trim().to_owned()).filter(|it| !it.is_empty())
    }

    fn add(&mut self, preset: &Preset) -> Result<()> {
        self.policy.read.extend(preset.programs.iter().filter_map(|name| installation(name)));
        self.policy.allow_hosts.extend(hosts(&preset.allow_hosts)?);
        self.additions.quiet_hosts.extend(hosts(&preset.quiet_hosts)?);
        self.policy.allow_requests.extend_from_slice(&preset.allow_requests);
        for name in &preset.env {
            // A mirror's URL may hold a password.
            match env::var(name.as_str()).ok().and_then(|it| credentials::without_user_info(&it)) {
                Some(bare) => self.additions.variables.push((name.as_str().into(), bare)),
                None => self.policy.env.push(name.clone()),
            }
        }
        self.additions.variables.extend(preset.set.clone());
        for written in &preset.allow_sockets {
            let socket = self.existing(written)?.filter(|(_, real)| real.kind == Kind::Socket);
            self.policy.allow_sockets.extend(socket.map(|(path, _)| path));
        }
        for written in &preset.hosts_in {
            let text = self.text(written)?.unwrap_or_default();
            self.policy.allow_hosts.extend(hosts_in(&text));
        }
        for written in &preset.read {
            if let Some((path, real)) = self.existing(written)? {
                self.policy.read.push(path);
                self.link(name_in_home(written), real.path, true);
            }
        }
        preset.keep.iter().try_for_each(|written| self.keep(written))?;
        preset.secrets.iter().try_for_each(|source| self.add_found_secret(source))?;
        if let Some(settings) = &preset.hook {
            self.additions.hooks.extend(settings.find(self.policy, &self.writable)?);
        }
        Ok(())
    }

    fn add_found_secret(&mut self, source: &SecretSource) -> Result<()> {
        let variable = source.env.as_ref().map(|name| name.as_str().to_owned());
        let direct = variable.as_deref().and_then(|name| self.variable(name));
        let file = source.file.as_deref().map(|it| self.existing(it)).transpose()?.flatten();
        let login = file.map(|(file, _)| Login { file, pointer: source.at.clone() });
        let login = login.filter(|_| direct.is_none());
        let value = direct.or_else(|| login.as_ref()?.read());
        if let Some(value) = value.filter(|it| secret::fits_in_a_header(it)) {
            let identity =
                variable.clone().unwrap_or_else(|| format!("{:?}{}", source.file, source.at));
            let new = BrokeredSecret::new(&identity, &value, hosts(&source.hosts)?);
            self.add_secret(BrokeredSecret { variable, login, ..new });
            let added = source.netrc.as_ref().zip(self.additions.secrets.last());
            self.netrc.extend(added.and_then(|(user, secret)| {
                let host = secret.hosts.first()?.to_string();
                let machine = host.rsplit_once(':').map_or(host.as_str(), |(name, _)| name);
                Some(format!("machine {machine} login {user} password {}\n", secret.stand_in))
            }));
        }
        Ok(())
    }

    fn keep(&mut self, written: &str) -> Result<()> {
        let name = in_home(written)?;
        let (Some(state), Some(workspace)) = (user_folders::state(), self.writable.first()) else {
            return Ok(());
        };
        let digest = hex::encode(Sha256::digest(workspace.as_os_str().as_encoded_bytes()));
        let project = workspace.file_name().unwrap_or_default().to_string_lossy();
        // One name, so that no kept folder lies in another, where the command could redirect it.
        let flat = name.to_string_lossy().trim_start_matches('.').replace('/', "-");
        let folder = state.join("history").join(format!("{project:.40}-{digest:.12}")).join(flat);
        let real = user_folders::create(&folder).and_then(|()| folder.canonicalize());
        let real = real.context(format_args!("make {}", folder.display()))?;
        self.policy.write.push(folder);
        self.policy.unprotect.push(real.clone());
        self.link(Some(name), real, false);
        Ok(())
    }

    fn copy_files(&mut self, preset: &Preset, redactor: &Redactor<'_>) -> Result<()> {
        for (list, is_read_only) in [(&preset.settings, true), (&preset.copy, false)] {
            for written in list {
                let content =
                    self.text(written)?.map(|text| Content::Bytes(redactor.redact(&text)));
                self.additions.home.push(HomeEntry {
                    name: in_home(written)?,
                    content,
                    is_read_only,
                });
            }
        }
        Ok(())
    }

    fn link(&mut self, name: Option<PathBuf>, target: PathBuf, is_read_only: bool) {
        let content = Some(Content::Link(target));
        self.additions.home.extend(name.map(|name| HomeEntry { name, content, is_read_only }));
    }

    /// The path as it is spelled, and where it leads.
    fn existing(&self, written: &str) -> Result<Option<(PathBuf, Resolved)>> {
        let Some(path) = path_on_host(written)? else { return Ok(None) };
        let is_planted = |real: &Resolved| {
            real.links.iter().any(|link| self.writable.iter().any(|it| link.path.is_under(it)))
        };
        Ok(Resolved::new(&path).ok().filter(|real| !is_planted(real)).map(|real| (path, real)))
    }

    fn text(&self, written: &str) -> Result<Option<String>> {
        let bytes =
            self.existing(written)?.and_then(|(file, _)| read_small(&file, MAX_SETTINGS_BYTES));
        Ok(bytes.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into()))
    }
}

fn in_home(written: &str) -> Result<PathBuf> {
    name_in_home(written).ok_or_else(|| Error::new(format!("`{written}` must lie beneath `~`")))
}

fn hosts(written: &[String]) -> Result<Vec<HostPattern>> {
    let mut hosts = Vec::new();
    for (entry, url) in written.iter().filter_map(|entry| Some((entry, on_host(entry)?))) {
        let host = HostPattern::of_url(&url).context(format_args!("allow `{entry}`"))?;
        hosts.extend(host.with_addresses());
    }
    Ok(hosts)
}

/// The hosts of the URLs that are some setting's value. Comments and XML's namespaces are left out.
fn hosts_in(text: &str) -> impl Iterator<Item = HostPattern> {
    let outside_comments = text.split("<!--").map(|it| it.split_once("-->").map_or(it, |it| it.1));
    let lines = outside_comments.flat_map(str::lines).map(str::trim);
    let is_setting = |line: &&str| {
        let name = line.split_once("://").map_or("", |it| it.0).to_ascii_lowercase();
        !line.starts_with(['#', ';'])
            && ["registry", "index", "url"].iter().any(|it| name.contains(it))
    };
    let words = lines.filter(is_setting).flat_map(|it| it.split([' ', '"', '\'', '<', '>']));
    words.filter(|word| word.contains("://")).flat_map(HostPattern::of_url)
}

/// What must be readable for a program on `PATH` to start: its packages, or else its file.
fn installation(program: &str) -> Option<PathBuf> {
    let search = env::var_os("PATH")?;
    let mut files =
        env::split_paths(&search).filter(|it| it.is_absolute()).map(|it| it.join(program));
    let file = files.find(|file| file.is_file())?;
    let real = file.canonicalize().ok()?;
    let packages = real.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    Some(packages.map_or(file, Into::into))
}
