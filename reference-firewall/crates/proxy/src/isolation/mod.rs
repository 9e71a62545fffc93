//! Gives each stdio server a reference sandbox of its own.
//!
//! The proxy starts this same program again as the sandbox's launcher. The launcher gets the
//! sandbox's [`Policy`] in its arguments, and the server's variables in its environment, so that no
//! secret is in a command line.

mod command_line;
mod file;
mod grants;
mod protected;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Error, Result, log_line};
use firewall_protocol::state::{self, create_private_folder};
use mcpeval_sandbox::Policy;
use sha2::{Digest, Sha256};

pub use self::file::Isolation;
use self::file::ServerSettings;
use self::grants::Grants;
use self::protected::ProtectedPaths;
use crate::upstream::process::{Environment, Launch, Sandboxed};
use crate::upstream::{Server, ServerTransport};

/// In the state folder.
const WORKSPACES: &str = "servers";
/// Before the name of each of the server's variables, while the launcher holds it. `LD_PRELOAD` in
/// a server's entry would otherwise run code outside the sandbox.
const VARIABLE_PREFIX: &str = "MCPEVAL_SERVER_";
/// Programs that fetch a server, and would do so at every start into a home that is thrown away.
const PACKAGE_RUNNERS: [&str; 7] = ["npx", "npm", "pnpm", "bunx", "uvx", "uv", "pipx"];
/// Linux limits one argument to 128 KiB, and a character has up to four bytes.
const MAX_ARGUMENT_CHARS: usize = 30_000;

pub struct Isolator {
    pub isolation: Isolation,
    pub state: PathBuf,
    /// The file that lists the servers, if there is one.
    pub list: Option<PathBuf>,
    /// The firewall's settings, tokens and keys.
    pub private: Vec<PathBuf>,
    /// This program, and the words that reach its `isolated` command.
    pub launcher: (PathBuf, Vec<OsString>),
}

impl Isolator {
    /// `unnamed` is what a server with no name of its own is known by.
    pub fn confine(&self, servers: &mut [Server], unnamed: &str) -> Result<()> {
        let mut confined = Vec::new();
        for Server { name, transport } in servers {
            let name = name.as_deref().unwrap_or(unnamed);
            let settings = self.isolation.settings(Some(name));
            match transport {
                ServerTransport::Process(_) if settings.is_exempt => {
                    log_line("warning", format_args!("the server `{name}` is not isolated"));
                }
                ServerTransport::Process(launch) => confined.push((name, settings, launch)),
                ServerTransport::Http(_) => {}
            }
        }
        // A kernel would make it later, when a grant around it could no longer leave it out. Where it
        // cannot be made, that kernel or a private workspace says so.
        let _ = create_private_folder(&self.state);
        // All are made first, so that each can be closed to the others.
        let workspaces = confined.iter().map(|(name, settings, _)| {
            let workspace =
                settings.workspace.clone().map_or_else(|| self.private_workspace(name), Ok)?;
            create_private_folder(&workspace).map(|()| workspace)
        });
        let workspaces = workspaces.collect::<Result<Vec<_>>>()?;
        let existing = |path: &PathBuf| path.canonicalize().ok();
        let state = existing(&self.state).unwrap_or_else(|| self.state.clone());
        let other_state = state::default_path().ok().as_ref().and_then(existing);
        let other_state = other_state.filter(|other| !state.starts_with(other));
        let protected = ProtectedPaths {
            files: self.private.iter().filter_map(existing).collect(),
            workspaces: self
                .isolation
                .workspaces()
                .filter_map(existing)
                .chain(other_state)
                .collect(),
            state,
        };
        for ((name, settings, launch), workspace) in confined.into_iter().zip(workspaces) {
            let sandboxed = self.sandbox(launch, settings, &workspace, &protected);
            let prefix = format!("cannot isolate the server `{name}`: ");
            launch.sandbox = Some(sandboxed.map_err(|error| error.prefixed(prefix))?);
        }
        Ok(())
    }

    /// Two projects may each have a server of one name. The first list to use it keeps that name.
    fn private_workspace(&self, name: &str) -> Result<PathBuf> {
        // `..` is a valid name for a server, and `%` is in none.
        let name = name.strip_prefix('.').map_or(name.into(), |rest| format!("%2E{rest}"));
        let folder = self.state.join(WORKSPACES);
        let Some(list) = &self.list else { return Ok(folder.join(name)) };
        let owner = folder.join(format!("{name}%list"));
        create_private_folder(&folder)?;
        // It fails where there is an owner already.
        let _ = std::os::unix::fs::symlink(list, &owner);
        if owner.read_link().context(format_args!("cannot read {}", owner.display()))? == *list {
            return Ok(folder.join(name));
        }
        let digest = hex::encode(Sha256::digest(list.as_os_str().as_encoded_bytes()));
        Ok(folder.join(format!("{name}%{digest:.16}")))
    }

    fn sandbox(
        &self,
        launch: &Launch,
        settings: &ServerSettings,
        workspace: &Path,
        protected: &ProtectedPaths,
    ) -> Result<Sandboxed> {
        let is_private = settings.workspace.is_none();
        if !is_private {
            protected.check(workspace, true, &protected.state.join(WORKSPACES))?;
        }
        let mut variables = variables(launch, settings, workspace)?;
        let search = variables.get("PATH").cloned().or_else(|| std::env::var_os("PATH"));
        let search = search.unwrap_or_default();
        let program = launch.find_in(&search).ok_or_else(|| {
            Error::new(format!("no program `{}` can be run", launch.program.display()))
        })?;
        let program = std::path::absolute(program).context("cannot find the program")?;
        let grants = Grants::new(launch, &program, settings, workspace, protected)?;

        let mut policy = Policy::default();
        policy.profile = settings.profile;
        policy.limits = settings.limits.clone();
        policy.workspace = Some(workspace.into());
        // No editor or git on the host opens a private workspace, so their files need no protection.
        policy.unprotect.extend(is_private.then(|| workspace.into()));
        policy.read = grants.read;
        policy.write = settings.write.clone();
        policy.deny = grants.deny;
        policy.allow_sockets = settings.sockets.clone();
        policy.allow_hosts = settings.allow_hosts.clone();
        policy.allow_requests = settings.allow_requests.clone();
        policy.secrets = settings.secrets.clone();
        policy.embedding.no_git = true;
        policy.embedding.env_prefix = Some(VARIABLE_PREFIX.into());
        policy.embedding.start_in = Some(grants.start_in);

        let folders = grants.installations.into_iter();
        let launcher_search = std::env::join_paths(folders.chain(std::env::split_paths(&search)));
        variables.insert("PATH".into(), search.clone());
        let variables =
            variables.into_iter().map(|(name, it)| (format!("{VARIABLE_PREFIX}{name}").into(), it));
        let inherited = std::env::vars_os()
            .filter(|(name, _)| !name.to_string_lossy().starts_with(VARIABLE_PREFIX));
        let path = ("PATH".into(), launcher_search.unwrap_or(search));
        Ok(Sandboxed {
            launcher: self.launcher.0.clone(),
            arguments: [
                self.launcher.1.clone(),
                policy_arguments(&policy),
                vec!["--".into()],
                grants.words,
            ]
            .concat(),
            variables: inherited.chain(variables).chain([path]).collect(),
        })
    }
}

/// Those of the isolation file, and over them those of the server's own entry.
fn variables(
    launch: &Launch,
    settings: &ServerSettings,
    workspace: &Path,
) -> Result<BTreeMap<String, OsString>> {
    let mut variables = BTreeMap::new();
    if PACKAGE_RUNNERS.iter().any(|name| Path::new(&launch.program).ends_with(name)) {
        variables.insert("XDG_CACHE_HOME".into(), workspace.join(".cache").into());
        variables.insert("npm_config_cache".into(), workspace.join(".cache/npm").into());
    }
    variables.extend(settings.variables()?);
    if let Environment::Own(own) = &launch.environment {
        variables.extend(own.iter().map(|(name, value)| (name.clone(), value.into())));
    }
    Ok(variables)
}

/// The encoded policy, in parts that the launcher joins. A grant around the state folder can expand
/// to thousands of paths, which would not fit in one argument.
fn policy_arguments(policy: &Policy) -> Vec<OsString> {
    let encoded: Vec<char> = policy.encode().chars().collect();
    let argument = |part| format!("--policy={}", String::from_iter(part)).into();
    encoded.chunks(MAX_ARGUMENT_CHARS).map(argument).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_policy_is_passed_in_arguments_that_linux_accepts() {
        let mut policy = Policy::default();
        policy.read = (0..1000).map(|it| format!("/{it}{}", "😀".repeat(60)).into()).collect();
        let arguments = policy_arguments(&policy);
        assert!(arguments.iter().all(|argument| argument.len() < 128 << 10));
        let parts = arguments.iter().filter_map(|it| it.to_str()?.strip_prefix("--policy="));
        assert_eq!(Policy::decode(&String::from_iter(parts)), Ok(policy));
    }
}
