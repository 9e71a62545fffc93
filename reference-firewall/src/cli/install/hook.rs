//! `install --hook`.

use std::path::Path;
use std::process::ExitCode;

use firewall_agents::adapter::settings::{DEDICATED_HOOK_FILE, HookLayout};
use firewall_agents::install::{ClientFile, FirewallCommand, HookInstaller};
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::text_file::in_file;
use firewall_kernel::files::write_new;
use firewall_protocol::state;

use super::{InstallArgs, confirmed};
use crate::cli::output::say;

impl InstallArgs {
    pub(super) fn install_hook(&self, firewall: FirewallCommand) -> Result<ExitCode> {
        let client = self.client.hook.ok_or_else(|| {
            Error::new(format!("{} has no hooks", self.client.title))
                .hint("leave out --hook to wrap its servers")
        })?;
        let installer = HookInstaller::new(client, firewall, self.deadline);
        let path = match &self.file {
            Some(file) => file.clone(),
            None if self.project => std::env::current_dir()
                .context("cannot find this folder")?
                .join((client.settings.project_file)()),
            None => (client.settings.user_file)().ok_or_else(|| {
                Error::new("HOME is not set").hint("name the client's file with --file")
            })?,
        };
        let file = path.symlink_metadata().is_ok().then(|| ClientFile::read(&path)).transpose()?;
        let text = file.as_ref().map_or("", |file| &file.content.text);
        let plan = if self.undo { installer.remove(text) } else { installer.add(text) };
        let plan = plan.map_err(|error| in_file(error, &path))?;
        if !plan.diff.is_empty() {
            say(format_args!("--- {}", path.display()))?;
        }
        plan.diff.iter().try_for_each(|line| say(line).map(drop))?;
        plan.warnings.iter().for_each(|warning| log_line("warning", warning));
        if plan.diff.is_empty() || self.dry_run {
            return Ok(self.leave_unchanged());
        }
        file.iter().try_for_each(ClientFile::check_replaceable)?;
        if !self.yes && !confirmed(path.display())? {
            return Ok(ExitCode::FAILURE);
        }
        let is_dedicated =
            client.settings.layout == HookLayout::Plugin || path.ends_with(DEDICATED_HOOK_FILE);
        match file {
            Some(_) if plan.has_nothing_left && is_dedicated && !path.is_symlink() => {
                std::fs::remove_file(&path)
                    .context(format_args!("cannot remove {}", path.display()))?
            }
            Some(file) => file.replace(&plan.text)?,
            None => create(&path, &plan.text)?,
        }
        log_line("install", format_args!("changed {}; restart the client", path.display()));
        Ok(ExitCode::SUCCESS)
    }
}

fn create(path: &Path, text: &str) -> Result<()> {
    if let Some(folder) = path.parent() {
        let created = std::fs::create_dir_all(folder);
        created.context(format_args!("cannot create the folder {}", folder.display()))?;
    }
    write_new(path, state::PUBLIC, text)
}
