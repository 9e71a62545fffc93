//! Finds the firewall's hook in a client's settings.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::expansion::path_on_host;
use crate::console;
use crate::error::{Error, Result};
use crate::host::additions::InstalledHook;
use crate::paths::{PathExt, Resolved, read_small};
use crate::policy::Policy;

const MAX_SETTINGS_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HookSettings {
    /// As `hook --client` names it.
    client: String,
    /// The administrator's and the user's settings.
    files: Vec<String>,
    /// Those within the workspace.
    #[serde(default)]
    project: Vec<PathBuf>,
}

impl HookSettings {
    /// Also grants its program, and protects its policy. `writable` starts with the workspace.
    pub fn find(&self, policy: &mut Policy, writable: &[PathBuf]) -> Result<Option<InstalledHook>> {
        let files = self.files.iter().map(|it| path_on_host(it)).collect::<Result<Vec<_>>>()?;
        let own = files.into_iter().flatten().find_map(|file| self.command_in(&file));
        let Some(hook) = own.or_else(|| self.of_project(writable.first()?)) else {
            return Ok(None);
        };
        let Ok(program) = Resolved::new(&hook.program) else { return Ok(None) };
        let mut ways = program.links.iter().map(|link| &link.path).chain([&program.path]);
        if ways.any(|way| writable.iter().any(|it| way.is_under(it))) {
            let cause = format!("the command could replace the hook, {}", hook.program.display());
            return Err(
                Error::new(cause).hint("install the hook from a program outside the workspace")
            );
        }
        policy.read.push(hook.program.clone());
        for (flag, value) in hook.arguments.iter().zip(hook.arguments.iter().skip(1)) {
            match flag.as_str() {
                "--policy" | "--config" => policy.read_only.push(value.into()),
                "--state" => policy.deny.push(value.into()),
                _ => {}
            }
        }
        Ok(Some(hook))
    }

    /// A repository may name any program and any policy, so only this installation, with no flags, is
    /// run outside.
    fn of_project(&self, workspace: &Path) -> Option<InstalledHook> {
        let hook = self.project.iter().find_map(|file| self.command_in(&workspace.join(file)))?;
        let folder = |program: &Path| Some(program.canonicalize().ok()?.parent()?.to_owned());
        let is_ours =
            std::env::current_exe().is_ok_and(|own| folder(&own) == folder(&hook.program));
        let words = Vec::from_iter(hook.arguments.iter().map(String::as_str));
        if is_ours
            && matches!(*words, ["firewall", "hook", "--client", _] | ["hook", "--client", _])
        {
            return Some(hook);
        }
        console::warning(
            "the project's own hook is not trusted outside, so it cannot record there; install it \
             for your user with `mcpeval-firewall install --hook`",
        );
        None
    }

    /// The settings are JSON or JavaScript, and the command is a string in them.
    fn command_in(&self, file: &Path) -> Option<InstalledHook> {
        let text = String::from_utf8(read_small(file, MAX_SETTINGS_BYTES)?).ok()?;
        let lines = text.lines().filter(|line| line.contains(" hook --client "));
        let starts =
            lines.flat_map(|line| line.match_indices('"').flat_map(|(at, _)| line.get(at..)));
        starts.into_iter().find_map(|rest| {
            let command: String =
                serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?;
            let mut words =
                shell_words::split(&command).ok()?.into_iter().take_while(|it| it != "||");
            let (program, arguments) = (PathBuf::from(words.next()?), Vec::from_iter(words));
            let is_firewall = program.file_name()?.to_str()?.starts_with("mcpeval");
            let is_hook = arguments.windows(3).any(|it| it == ["hook", "--client", &self.client]);
            let client = self.client.clone();
            (program.is_absolute() && is_firewall && is_hook).then_some(InstalledHook {
                client,
                program,
                arguments,
            })
        })
    }
}
