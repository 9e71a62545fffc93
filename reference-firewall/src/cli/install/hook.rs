//! `install --hook`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use firewall_agents::adapter::HookAdapter;
use firewall_agents::adapter::activation::{ProjectSearch, Scope};
use firewall_agents::adapter::settings::{DEDICATED_HOOK_FILE, HookLayout};
use firewall_agents::client_file::ClientFile;
use firewall_agents::install::{FirewallCommand, HookInstaller, HookPlan, add_pin};
use firewall_agents::status::Inspector;
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::text_file::in_file;
use firewall_kernel::files::write_new;
use firewall_protocol::state;

use super::{InstallArgs, confirmed};
use crate::cli::output::say;

/// The planned change to one file, which need not exist.
struct FileEdit {
    path: PathBuf,
    file: Option<ClientFile>,
    plan: HookPlan,
}

impl InstallArgs {
    pub(super) fn install_hook(&self, firewall: FirewallCommand) -> Result<ExitCode> {
        let client = self.client.hook.ok_or_else(|| {
            Error::new(format!("{} has no hooks", self.client.title))
                .hint("leave out --hook to wrap its servers")
        })?;
        let folder = std::env::current_dir().context("cannot find this folder")?;
        let (scope, path) = self.hook_file(client, &folder)?;
        let program = firewall.program.clone();
        let edits = self.plan_edits(client, firewall, &path)?;
        for FileEdit { path, plan, .. } in &edits {
            say(format_args!("--- {}", path.display()))?;
            plan.diff.iter().try_for_each(|line| say(line).map(drop))?;
        }
        if self.dry_run {
            return Ok(self.leave_unchanged());
        }
        edits.iter().flat_map(|edit| &edit.file).try_for_each(ClientFile::check_replaceable)?;
        let names = Vec::from_iter(edits.iter().map(|edit| edit.path.display().to_string()));
        let names = names.join(" and ");
        if edits.is_empty() {
            self.leave_unchanged();
        } else if self.yes || confirmed(&names)? {
            edits.iter().try_for_each(|edit| edit.apply(client))?;
            log_line("install", format_args!("changed {names}; restart the client"));
        } else {
            return Ok(ExitCode::FAILURE);
        }
        let status = Inspector { client, folder: &folder, program: &program }.file(scope, &path);
        for reason in status.iter().flat_map(|it| &it.reasons) {
            log_line("warning", format_args!("in this folder: {reason}"));
        }
        let is_missed_below = client.settings.project_search == ProjectSearch::StartFolder;
        if status.is_some() && scope == Scope::Project && is_missed_below {
            let title = self.client.title;
            log_line(
                "warning",
                format_args!("{title} will not run it when started in a subfolder"),
            );
        }
        Ok(ExitCode::SUCCESS)
    }

    fn hook_file(&self, client: &HookAdapter, folder: &Path) -> Result<(Scope, PathBuf)> {
        let settings = &client.settings;
        Ok(match &self.file {
            Some(file) => (Scope::User, file.clone()),
            None if self.project => (Scope::Project, folder.join((settings.project_file)())),
            None if self.managed => {
                let managed = settings.managed.as_ref().ok_or_else(|| {
                    Error::new(format!("{} has no managed hooks", self.client.title))
                        .hint("leave out --managed to install the hook for yourself")
                })?;
                (Scope::Managed, (managed.file)())
            }
            None => {
                let file = (settings.user_file)().ok_or_else(|| {
                    Error::new("HOME is not set").hint("name the client's file with --file")
                })?;
                (Scope::User, file)
            }
        })
    }

    /// Only the files that would change.
    fn plan_edits(
        &self,
        client: &'static HookAdapter,
        firewall: FirewallCommand,
        path: &Path,
    ) -> Result<Vec<FileEdit>> {
        let installer = HookInstaller::new(client, firewall, self.deadline);
        let plan =
            |text: &str| if self.undo { installer.remove(text) } else { installer.add(text) };
        let (mut hook, mut other) = (FileEdit::plan(path, plan)?, None);
        let managed = client.settings.managed.as_ref().filter(|_| self.managed && !self.undo);
        match managed.and_then(|it| it.pin.as_ref()) {
            Some(pin) if (pin.file)() == path => {
                let pinned = add_pin(&hook.plan.text, pin).map_err(|error| in_file(error, path))?;
                hook.plan.text = pinned.text;
                hook.plan.diff.extend(pinned.diff);
            }
            Some(pin) => other = Some(FileEdit::plan(&(pin.file)(), |text| add_pin(text, pin))?),
            None => {}
        }
        Ok([hook].into_iter().chain(other).filter(|edit| !edit.plan.diff.is_empty()).collect())
    }
}

impl FileEdit {
    fn plan(path: &Path, plan: impl Fn(&str) -> Result<HookPlan>) -> Result<Self> {
        let file = path.symlink_metadata().is_ok().then(|| ClientFile::read(path)).transpose()?;
        let plan = plan(file.as_ref().map_or("", |file| &file.content.text));
        Ok(Self { path: path.to_owned(), plan: plan.map_err(|error| in_file(error, path))?, file })
    }

    fn apply(&self, client: &HookAdapter) -> Result<()> {
        let Self { path, file, plan } = self;
        let is_dedicated =
            client.settings.layout == HookLayout::Plugin || path.ends_with(DEDICATED_HOOK_FILE);
        match file {
            Some(_) if plan.has_nothing_left && is_dedicated && !path.is_symlink() => {
                std::fs::remove_file(path).context(format_args!("cannot remove {}", path.display()))
            }
            Some(file) => file.replace(&plan.text),
            None => create(path, &plan.text),
        }
    }
}

fn create(path: &Path, text: &str) -> Result<()> {
    if let Some(folder) = path.parent() {
        let created = std::fs::create_dir_all(folder);
        created.context(format_args!("cannot create the folder {}", folder.display()))?;
    }
    write_new(path, state::PUBLIC, text)
}
