//! Puts the proxy before the servers in a client's configuration, and takes it out again.
//!
//! A plan is made from a file's text alone. Writing it is a separate step.

pub mod client;
mod diff;
pub mod elsewhere;
mod entry;
pub mod file;
pub mod hooks;
mod nest;
pub mod receipt;
mod splice;
#[cfg(test)]
mod tests;
pub mod tree;
mod unwrap;
mod wrap;

use std::collections::BTreeMap;

use firewall_base::error::{Error, Result};

use self::client::Client;
use self::entry::{Entry, Obstacle, entries};
use self::receipt::Receipt;
use self::splice::Splicer;
use self::tree::Node;

/// How a client starts the proxy.
pub struct Launch {
    pub program: String,
    /// The words that reach `proxy`, that word, and the flags that name its policy or kernel.
    pub words: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Wrap,
    Unwrap,
}

pub struct Request<'a> {
    pub client: Client,
    pub goal: Goal,
    pub launch: &'a Launch,
    /// The names of servers to leave as they are.
    pub skip: &'a [String],
}

pub struct Plan {
    pub text: String,
    pub receipt: Receipt,
    pub servers: Vec<Server>,
}

pub struct Server {
    /// The keys that lead to it, and then its name.
    pub path: Vec<String>,
    pub outcome: Outcome,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The lines of a diff with its secrets masked, and what else the user should know.
    Changed {
        diff: Vec<String>,
        notes: Vec<String>,
    },
    AsWanted,
    LeftAlone(Obstacle),
}

/// The proxy's own arguments, for each server in a client's file that it stands before.
pub fn proxy_arguments(text: &str, syntax: tree::Syntax) -> Result<Vec<Vec<String>>> {
    let root = tree::parse(text, syntax)?;
    let wrapped = entries(&root, text)?.into_iter().filter_map(|entry| entry.wrapped(""));
    Ok(wrapped
        .map(|it| it.ours.iter().filter_map(Node::text).map(str::to_owned).collect())
        .collect())
}

impl Launch {
    fn head(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }
}

impl Request<'_> {
    /// An error begins with a line and column.
    pub fn plan(&self, text: &str, mut receipt: Receipt) -> Result<Plan> {
        let syntax = self.client.syntax();
        let root = tree::parse(text, syntax)?;
        let before = entries(&root, text)?;
        let mut splicer = Splicer::new(text, syntax);
        let edited: Vec<_> = before.iter().map(|entry| self.edit(&mut splicer, entry)).collect();
        // Those that gain or lose the proxy, rather than keep it with another policy.
        let turned = before.iter().zip(&edited).filter(|(entry, edited)| {
            edited.is_ok()
                && entry.wrapped(&self.launch.program).is_some() == (self.goal == Goal::Unwrap)
        });
        let turned: Vec<&[String]> = turned.map(|(entry, _)| entry.path.as_slice()).collect();
        let mut result = splicer.finish();
        match self.goal {
            _ if turned.is_empty() => {}
            Goal::Wrap => {
                self.rehearse_undo(&result, &turned, &regions(&before, text), &mut receipt)?
            }
            Goal::Unwrap => result = self.corrected(&result, &turned, &mut receipt)?,
        }

        let root = self.reread(&result)?;
        let after = entries(&root, &result)?;
        if !before.iter().map(|it| &it.path).eq(after.iter().map(|it| &it.path)) {
            return Err(unsupported_layout());
        }
        let server = |((before, after), edited): ((&Entry, &Entry), _)| {
            let outcome = match (edited, diff::lines(before.table(), after.table())) {
                (Err(obstacle), _) => Outcome::LeftAlone(obstacle),
                (Ok(_), diff) if diff.is_empty() => Outcome::AsWanted,
                (Ok(notes), diff) => Outcome::Changed { diff, notes },
            };
            Server { path: before.path.clone(), outcome }
        };
        let servers = before.iter().zip(&after).zip(edited).map(server).collect();
        Ok(Plan { text: result, receipt, servers })
    }

    fn edit(
        &self,
        splicer: &mut Splicer,
        entry: &Entry,
    ) -> std::result::Result<Vec<String>, Obstacle> {
        match (entry.wrapped(&self.launch.program), self.goal) {
            _ if self.skip.contains(&entry.member.key) => return Err("--skip names it"),
            (None, Goal::Wrap) => return wrap::wrap(splicer, entry, self.client, self.launch),
            (None, Goal::Unwrap) => {}
            (Some(wrapped), _) if wrapped.server.is_empty() && wrapped.flag("--url").is_empty() => {
                return Err("it is a firewall with servers of its own");
            }
            (Some(wrapped), Goal::Wrap) => wrap::repoint(splicer, &wrapped, self.launch),
            (Some(wrapped), Goal::Unwrap) => {
                unwrap::unwrap(splicer, entry.table(), &wrapped, self.client)?
            }
        }
        Ok(Vec::new())
    }

    /// Unwraps what has just been wrapped, and notes wherever that falls short of the original.
    fn rehearse_undo(
        &self,
        wrapped: &str,
        turned: &[&[String]],
        originals: &BTreeMap<&[String], &str>,
        receipt: &mut Receipt,
    ) -> Result<()> {
        let root = self.reread(wrapped)?;
        let mut splicer = Splicer::new(wrapped, self.client.syntax());
        for entry in
            entries(&root, wrapped)?.iter().filter(|it| turned.contains(&it.path.as_slice()))
        {
            let proxy = entry.wrapped(&self.launch.program).ok_or_else(unsupported_layout)?;
            unwrap::unwrap(&mut splicer, entry.table(), &proxy, self.client)
                .map_err(|_| unsupported_layout())?;
        }
        let unwrapped = splicer.finish();
        let root = self.reread(&unwrapped)?;
        for (path, guess) in regions(&entries(&root, &unwrapped)?, &unwrapped) {
            if let Some(original) = originals.get(path).filter(|_| turned.contains(&path)) {
                receipt.note(path, original, guess);
            }
        }
        Ok(())
    }

    fn corrected(
        &self,
        unwrapped: &str,
        turned: &[&[String]],
        receipt: &mut Receipt,
    ) -> Result<String> {
        let root = self.reread(unwrapped)?;
        let mut text = unwrapped.to_owned();
        // From the last entry back, so that the earlier ones stay where they are.
        for entry in entries(&root, unwrapped)?
            .iter()
            .rev()
            .filter(|it| turned.contains(&it.path.as_slice()))
        {
            let mut splicer = Splicer::new(&text, self.client.syntax());
            receipt.correct(&entry.path, entry.member.key_range.start, &mut splicer);
            receipt.forget(&entry.path);
            // A correction can collide with a later edit, such as an `args` that the user added.
            let corrected = splicer.finish();
            if corrected != text
                && self.reread(&corrected).is_ok_and(|root| entries(&root, &corrected).is_ok())
            {
                text = corrected;
            }
        }
        Ok(text)
    }

    /// Nothing is written that has not been read back.
    fn reread(&self, edited: &str) -> Result<Node> {
        tree::parse(edited, self.client.syntax()).map_err(|_| unsupported_layout())
    }
}

/// Each entry's text, from its name to that of the next.
fn regions<'a, 't>(entries: &'a [Entry], text: &'t str) -> BTreeMap<&'a [String], &'t str> {
    let starts = entries.iter().map(|entry| entry.member.key_range.start);
    let ranges = starts.clone().zip(starts.skip(1).chain([text.len()]));
    let texts = ranges.map(|(start, end)| text.get(start..end).unwrap_or_default());
    entries.iter().map(|entry| entry.path.as_slice()).zip(texts).collect()
}

fn unsupported_layout() -> Error {
    Error::new("1:1: the servers are laid out in a way that cannot be edited safely")
        .hint("give each server a table of its own, with one key on each line")
}
