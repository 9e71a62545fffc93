//! Plans the wrapping or unwrapping of every MCP server in one file.

use std::collections::BTreeMap;

use firewall_base::error::{Error, Result};

use super::command::FirewallCommand;
use super::entry::{Entry, SkipReason, entries};
use super::receipt::Receipt;
use super::remote::RemoteServer;
use super::splice::Splicer;
use super::{diff, unwrap, wrap};
use crate::adapter::settings::McpSettings;
use crate::config_tree::{self, Node};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Wrap,
    Unwrap,
}

pub struct ProxyInstaller<'a> {
    pub client: &'a McpSettings,
    pub mode: Mode,
    pub firewall: &'a FirewallCommand,
    /// The names of servers to leave as they are.
    pub skip: &'a [String],
    /// Why a server that has no credentials in the file would not work behind the proxy, if so.
    pub obstacle: &'a dyn Fn(&RemoteServer) -> Option<SkipReason>,
    /// The variables that the proxy needs to reach a server, for a client that passes on few.
    pub network_variables: &'a [&'a str],
}

pub struct ProxyPlan {
    pub text: String,
    pub receipt: Receipt,
    pub servers: Vec<ServerPlan>,
}

pub struct ServerPlan {
    /// The keys that lead to it, and then its name.
    pub path: Vec<String>,
    pub change: ServerChange,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ServerChange {
    /// The lines of a diff with its secrets masked, and what else the user should know.
    Changed {
        diff: Vec<String>,
        notes: Vec<String>,
    },
    /// It is wrapped or unwrapped already.
    Unchanged,
    Skipped(SkipReason),
}

impl ProxyInstaller<'_> {
    /// An error begins with a line and column.
    pub fn plan(&self, text: &str, mut receipt: Receipt) -> Result<ProxyPlan> {
        let syntax = self.client.syntax;
        let root = config_tree::parse(text, syntax)?;
        let before = entries(&root, text)?;
        let mut splicer = Splicer::new(text, syntax);
        let edited: Vec<_> = before.iter().map(|entry| self.edit(&mut splicer, entry)).collect();
        // The entries that gain or lose the proxy, as opposed to keeping it with another policy.
        let toggled = before.iter().zip(&edited).filter(|(entry, edited)| {
            edited.is_ok()
                && entry.wrapped(&self.firewall.program).is_some() == (self.mode == Mode::Unwrap)
        });
        let toggled: Vec<&[String]> = toggled.map(|(entry, _)| entry.path.as_slice()).collect();
        let mut result = splicer.finish();
        match self.mode {
            _ if toggled.is_empty() => {}
            Mode::Wrap => self.record_corrections(
                &result,
                &toggled,
                &entry_texts(&before, text),
                &mut receipt,
            )?,
            Mode::Unwrap => result = self.apply_corrections(&result, &toggled, &mut receipt)?,
        }

        let root = self.reparse(&result)?;
        let after = entries(&root, &result)?;
        if !before.iter().map(|it| &it.path).eq(after.iter().map(|it| &it.path)) {
            return Err(unsupported_layout());
        }
        let server = |((before, after), edited): ((&Entry, &Entry), _)| {
            let change = match (edited, diff::lines(before.table(), after.table())) {
                (Err(reason), _) => ServerChange::Skipped(reason),
                (Ok(_), diff) if diff.is_empty() => ServerChange::Unchanged,
                (Ok(notes), diff) => ServerChange::Changed { diff, notes },
            };
            ServerPlan { path: before.path.clone(), change }
        };
        let servers = before.iter().zip(&after).zip(edited).map(server).collect();
        Ok(ProxyPlan { text: result, receipt, servers })
    }

    fn edit(
        &self,
        splicer: &mut Splicer,
        entry: &Entry,
    ) -> std::result::Result<Vec<String>, SkipReason> {
        match (entry.wrapped(&self.firewall.program), self.mode) {
            _ if self.skip.contains(&entry.member.key) => return Err("--skip names it"),
            (None, Mode::Wrap) => return wrap::wrap(splicer, entry, self),
            (None, Mode::Unwrap) => {}
            (Some(wrapped), _) if wrapped.server.is_empty() && wrapped.flag("--url").is_empty() => {
                return Err("it is a firewall with servers of its own");
            }
            (Some(wrapped), Mode::Wrap) => wrap::update_policy(splicer, &wrapped, self.firewall),
            (Some(wrapped), Mode::Unwrap) => {
                unwrap::unwrap(splicer, entry.table(), &wrapped, self.client)?
            }
        }
        Ok(Vec::new())
    }

    /// Unwraps what has just been wrapped, and records in the receipt where the result differs from
    /// the original.
    fn record_corrections(
        &self,
        wrapped: &str,
        toggled: &[&[String]],
        originals: &BTreeMap<&[String], &str>,
        receipt: &mut Receipt,
    ) -> Result<()> {
        let root = self.reparse(wrapped)?;
        let mut splicer = Splicer::new(wrapped, self.client.syntax);
        for entry in
            entries(&root, wrapped)?.iter().filter(|it| toggled.contains(&it.path.as_slice()))
        {
            let proxy = entry.wrapped(&self.firewall.program).ok_or_else(unsupported_layout)?;
            unwrap::unwrap(&mut splicer, entry.table(), &proxy, self.client)
                .map_err(|_| unsupported_layout())?;
        }
        let unwrapped = splicer.finish();
        let root = self.reparse(&unwrapped)?;
        for (path, restored) in entry_texts(&entries(&root, &unwrapped)?, &unwrapped) {
            if let Some(original) = originals.get(path).filter(|_| toggled.contains(&path)) {
                receipt.record(path, original, restored);
            }
        }
        Ok(())
    }

    fn apply_corrections(
        &self,
        unwrapped: &str,
        toggled: &[&[String]],
        receipt: &mut Receipt,
    ) -> Result<String> {
        let root = self.reparse(unwrapped)?;
        let mut text = unwrapped.to_owned();
        // From the last entry back, so that the earlier ones stay where they are.
        for entry in entries(&root, unwrapped)?
            .iter()
            .rev()
            .filter(|it| toggled.contains(&it.path.as_slice()))
        {
            let mut splicer = Splicer::new(&text, self.client.syntax);
            receipt.apply(&entry.path, entry.member.key_range.start, &mut splicer);
            receipt.remove(&entry.path);
            // A correction can collide with a later edit, such as an `args` that the user added.
            let corrected = splicer.finish();
            if corrected != text
                && self.reparse(&corrected).is_ok_and(|root| entries(&root, &corrected).is_ok())
            {
                text = corrected;
            }
        }
        Ok(text)
    }

    /// Edited text must parse before it is written.
    fn reparse(&self, edited: &str) -> Result<Node> {
        config_tree::parse(edited, self.client.syntax).map_err(|_| unsupported_layout())
    }
}

/// Each entry's text, from its name to that of the next.
fn entry_texts<'a, 't>(entries: &'a [Entry], text: &'t str) -> BTreeMap<&'a [String], &'t str> {
    let starts = entries.iter().map(|entry| entry.member.key_range.start);
    let ranges = starts.clone().zip(starts.skip(1).chain([text.len()]));
    let texts = ranges.map(|(start, end)| text.get(start..end).unwrap_or_default());
    entries.iter().map(|entry| entry.path.as_slice()).zip(texts).collect()
}

fn unsupported_layout() -> Error {
    Error::new("1:1: the servers are laid out in a way that cannot be edited safely")
        .hint("give each server a table of its own, with one key on each line")
}
