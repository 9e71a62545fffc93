//! `install` without `--hook`: wraps or unwraps a client's MCP servers.

use firewall_agents::install::RemoteServer;
use firewall_proxy::config::ProxyConfig;
use std::path::PathBuf;
use std::process::ExitCode;

use firewall_agents::adapter::settings::McpSettings;
use firewall_agents::bookmarks::CLIENT_FILES;
use firewall_agents::client_file::ClientFile;
use firewall_agents::install::{
    FirewallCommand, Mode, ProxyInstaller, ProxyPlan, Receipt, ServerChange,
};
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::text_file::in_file;

use super::{InstallArgs, confirmed};
use crate::cli::login;
use crate::cli::output::{counted, say};

/// What the proxy reads to reach a remote server, and to find the tokens for it.
const NETWORK_VARIABLES: [&str; 12] = [
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "ALL_PROXY",
    "all_proxy",
    "NO_PROXY",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "XDG_STATE_HOME",
];

/// The planned change to one of the client's files.
struct FileEdit {
    name: PathBuf,
    file: ClientFile,
    receipt: Receipt,
    plan: ProxyPlan,
}

impl InstallArgs {
    pub(super) fn install_proxy(&self, firewall: &FirewallCommand) -> Result<ExitCode> {
        let mode = if self.undo { Mode::Unwrap } else { Mode::Wrap };
        let client = self.client.mcp.as_ref().ok_or_else(|| {
            Error::new(format!("`install` cannot wrap the servers of {}", self.client.title))
                .hint("add --hook, which also judges the calls of its MCP tools")
        })?;
        let config =
            self.config.as_deref().filter(|_| !self.undo).map(ProxyConfig::read).transpose()?;
        let logins = login::logins_of(&config.unwrap_or_default(), self.state.clone());
        let logins = logins.ok().filter(|_| !self.no_probe);
        let obstacle = &|server: &RemoteServer| login::obstacle(server, logins.as_ref()?);
        let is_set = |name: &&str| std::env::var_os(name).is_some();
        let network_variables = &Vec::from_iter(NETWORK_VARIABLES.into_iter().filter(is_set));
        let installer = ProxyInstaller {
            client,
            mode,
            firewall,
            skip: &self.skip,
            obstacle,
            network_variables,
        };
        let mut edits: Vec<FileEdit> = Vec::new();
        for name in self.files(client)? {
            let edit = FileEdit::plan(name, &installer)?;
            if edits.iter().all(|other| other.file.real != edit.file.real) {
                edits.push(edit);
            }
        }
        self.check_servers(&edits)?;
        let mut changes = 0;
        for edit in &edits {
            changes += edit.show(mode)?;
        }
        edits.retain(|edit| edit.plan.text != edit.file.content.text);
        if edits.is_empty() || self.dry_run {
            return Ok(self.leave_unchanged());
        }
        edits.iter().try_for_each(|edit| edit.file.check_replaceable())?;
        if !self.yes && !confirmed(counted(changes, "server"))? {
            return Ok(ExitCode::FAILURE);
        }
        for edit in &edits {
            if self.file.is_some() && mode == Mode::Wrap {
                CLIENT_FILES.add(&edit.file.real)?;
            }
            edit.apply(mode)?;
            log_line("install", format_args!("wrote {}", edit.name.display()));
        }
        log_line(
            "install",
            format_args!("changed {}; restart the client", counted(changes, "server")),
        );
        Ok(ExitCode::SUCCESS)
    }

    fn files(&self, client: &McpSettings) -> Result<Vec<PathBuf>> {
        if let Some(file) = &self.file {
            return Ok(vec![file.clone()]);
        }
        let candidates = client.files(&std::env::current_dir().context("cannot find this folder")?);
        let found: Vec<PathBuf> = candidates.iter().filter(|path| path.exists()).cloned().collect();
        if found.is_empty() {
            return Err(Error::new(format!(
                "found none of this client's files: {}",
                listed(&candidates)
            ))
            .hint("run this in the project's folder, or name the file with --file"));
        }
        Ok(found)
    }

    /// An error if there is no server to wrap, or if `--skip` names one that does not exist.
    fn check_servers(&self, edits: &[FileEdit]) -> Result<()> {
        let names =
            || edits.iter().flat_map(|edit| &edit.plan.servers).filter_map(|it| it.path.last());
        if let Some(unknown) = self.skip.iter().find(|skip| names().all(|name| name != *skip)) {
            return Err(Error::new(format!(
                "--skip names `{unknown}`, but there is no such server"
            )));
        }
        if names().next().is_none() && !self.undo {
            return Err(Error::new(format!(
                "no MCP servers are in {}",
                listed(edits.iter().map(|edit| &edit.name))
            ))
            .hint("add them to the client first, or name another file with --file"));
        }
        Ok(())
    }
}

impl FileEdit {
    fn plan(name: PathBuf, installer: &ProxyInstaller) -> Result<Self> {
        let file = ClientFile::read(&name)?;
        let receipt = Receipt::path(&file.real)
            .map_or_else(|_| Ok(Receipt::default()), |it| Receipt::read(&it))?;
        let plan = installer
            .plan(&file.content.text, receipt.clone())
            .map_err(|error| in_file(error, &name))?;
        Ok(Self { name, file, receipt, plan })
    }

    /// Returns how many servers change.
    fn show(&self, mode: Mode) -> Result<u64> {
        let mut changes = 0;
        for server in &self.plan.servers {
            let path = server.path.join(".");
            match &server.change {
                ServerChange::Changed { diff, notes } => {
                    if changes == 0 {
                        say(format_args!("--- {}", self.name.display()))?;
                    }
                    changes += 1;
                    say(format_args!("@@ {path}"))?;
                    diff.iter().try_for_each(|line| say(line).map(drop))?;
                    notes.iter().for_each(|note| log_line("note", format_args!("{path}: {note}")));
                }
                ServerChange::Unchanged if mode == Mode::Unwrap => {}
                ServerChange::Unchanged => {
                    log_line("note", format_args!("{path} is wrapped already"))
                }
                ServerChange::Skipped(why) => {
                    log_line(
                        "warning",
                        format_args!(
                            "{}: {path} is left alone, because {why}",
                            self.name.display()
                        ),
                    );
                }
            }
        }
        Ok(changes)
    }

    /// The order of the two writes ensures that a wrapped server always has its receipt.
    fn apply(&self, mode: Mode) -> Result<()> {
        let save_receipt = || {
            if self.plan.receipt == self.receipt {
                Ok(())
            } else {
                self.plan.receipt.write(&Receipt::path(&self.file.real)?)
            }
        };
        match mode {
            Mode::Wrap => save_receipt().and_then(|()| self.file.replace(&self.plan.text)),
            Mode::Unwrap => self.file.replace(&self.plan.text).and_then(|()| save_receipt()),
        }
    }
}

fn listed<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    paths.into_iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ")
}
