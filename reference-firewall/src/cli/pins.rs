//! `pins list`, `diff` and `accept`. They work on the store, with or without its kernel running.

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::suggest::suggest;
use firewall_kernel::audit::{Entry, Event};
use firewall_kernel::pin::{Choice, Pin, PinStatus};
use firewall_kernel::server::sanitised;
use firewall_kernel::store::Store;
use firewall_kernel::timestamp;
use firewall_protocol::state::State;
use firewall_wire::edit::{quoted, visible};
use firewall_wire::json::Json;
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::StateArg;
use super::consent::says_yes;
use super::output::{counted, say, say_json};

#[derive(Debug, Args)]
pub struct PinsArgs {
    #[command(subcommand)]
    command: Command,
    /// The kernel's folder [default: ~/.local/state/mcpeval-firewall]
    #[arg(long, value_name = "DIR", global = true)]
    state: Option<PathBuf>,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Print every tool that a server has listed, and how it stands
    List,
    /// Print what has changed in each withheld tool, and the id that accepts it
    Diff {
        /// Only the tools of these names
        tools: Vec<String>,
    },
    /// Accept definitions exactly as they were shown; exit 1 if one is still withheld
    Accept {
        /// As `diff` prints them
        #[arg(required_unless_present = "server", conflicts_with = "server")]
        ids: Vec<String>,
        /// Show what has changed in this server's tools, and accept it. At a terminal it asks first
        #[arg(long, value_name = "NAME")]
        server: Option<String>,
        /// Go on accepting the pinned definition too, if the server gives each to some clients
        #[arg(long)]
        also: bool,
    },
}

#[derive(Serialize)]
struct Summary<'a> {
    server: &'a str,
    tool: &'a str,
    standing: PinStatus,
    /// What the screen found. The policy decides whether that withholds the tool.
    flaws: Vec<&'static str>,
    since: String,
}

#[derive(Serialize)]
struct Difference<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    id: Option<String>,
    keep_id: Option<String>,
    changes: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Box<RawValue>>,
}

impl PinsArgs {
    pub fn run(self) -> Result<ExitCode> {
        let state = State::open(&StateArg { state: self.state }.path()?)?;
        let mut store = Store::open_existing(&state)?;
        let (mut any, json) = (false, self.json);
        let nothing = match self.command {
            Command::Accept { ids, server, also } => {
                let taking = if also { Choice::Add } else { Choice::Take };
                return match server {
                    Some(server) => accept_server(&mut store, &server, taking, json),
                    None => accept(&mut store, ids, taking, json),
                };
            }
            Command::List => {
                each_pin(&mut store, |pin| {
                    any = true;
                    let summary = Summary::of(&pin);
                    if json { say_json(&summary) } else { say(summary.line()) }
                })?;
                "no server has listed its tools yet"
            }
            Command::Diff { tools } => {
                each_pin(&mut store, |pin| {
                    if is_sound(&pin) || !(tools.is_empty() || tools.contains(&pin.name)) {
                        return Ok(true);
                    }
                    any = true;
                    let difference = Difference::of(&pin)?;
                    if json { say_json(&difference) } else { difference.print() }
                })?;
                "there is nothing to review"
            }
        };
        if !any && !json {
            log_line("pins", nothing);
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The store is not held while `visit` runs, so that a pager cannot stall the kernel.
fn each_pin(store: &mut Store, mut visit: impl FnMut(Pin) -> Result<bool>) -> Result<()> {
    for (server, name) in store.transact(|transaction| transaction.pin_names())? {
        if let Some(pin) = store.transact(|transaction| transaction.pin(&server, &name))?
            && !visit(pin)?
        {
            break;
        }
    }
    Ok(())
}

fn is_sound(pin: &Pin) -> bool {
    pin.status() == PinStatus::Pinned && pin.flaws.is_empty()
}

/// A tool that imitates another or failed screening is no part of an honest upgrade, and needs its id.
fn accept_server(store: &mut Store, server: &str, taking: Choice, json: bool) -> Result<ExitCode> {
    let (mut ids, mut suspects, mut servers) = (Vec::new(), 0, BTreeSet::new());
    each_pin(store, |pin| {
        if pin.server == server && !is_sound(&pin) {
            let mut difference = Difference::of(&pin)?;
            if pin.status() == PinStatus::Changed && pin.offered_flaws.is_empty() {
                ids.extend(difference.id.take());
                difference.keep_id = None;
            } else {
                suspects += 1;
            }
            if json { say_json(&difference) } else { difference.print() }?;
        }
        servers.insert(pin.server);
        Ok(true)
    })?;
    if !servers.contains(server) {
        let known = Vec::from_iter(servers.iter().map(String::as_str));
        return Err(Error::new(format!("no server `{server}` has listed its tools"))
            .hint(suggest(server, &known)));
    }
    let tools = counted(ids.len() as u64, "changed tool");
    if ids.is_empty() && suspects == 0 {
        log_line("pins", "there is nothing to review");
    } else if !ids.is_empty()
        && std::io::stdin().is_terminal()
        && !says_yes(format_args!("Accept {tools}?"))?
    {
        log_line("pins", "nothing was accepted");
        return Ok(ExitCode::FAILURE);
    }
    let status = accept(store, ids, taking, json)?;
    if suspects == 0 {
        return Ok(status);
    }
    Error::new(format!(
        "still withheld, for imitating another or failing the screen: {}",
        counted(suspects, "tool")
    ))
    .hint("if you trust one, accept it by the id above")
    .report();
    Ok(ExitCode::FAILURE)
}

fn accept(store: &mut Store, ids: Vec<String>, taking: Choice, json: bool) -> Result<ExitCode> {
    let mut left: BTreeSet<String> = ids.iter().map(|id| id.trim().to_lowercase()).collect();
    let mut chosen = Vec::new();
    each_pin(store, |pin| {
        for choice in [taking, Choice::Keep] {
            if let Some(id) = pin.id_for(choice).filter(|id| left.contains(id)) {
                chosen.push((pin.server.clone(), pin.name.clone(), choice, id));
            }
        }
        Ok(true)
    })?;
    for (server, tool, choice, id) in chosen {
        let record = store.transact(|transaction| {
            let shown = |pin: &Pin| pin.id_for(choice).as_ref() == Some(&id);
            let Some(mut pin) = transaction.pin(&server, &tool)?.filter(shown) else {
                return Ok(None);
            };
            pin.apply_choice(choice);
            transaction.save_pin(&pin)?;
            transaction.record(acceptance(&pin, choice)?).map(Some)
        })?;
        let Some(record) = record else { continue };
        left.remove(&id);
        if json {
            say_json(&json!({"id": id, "server": server, "tool": tool, "record": record}))?;
        } else {
            say(format_args!("accepted {} of {server} (record {record})", shown_name(&tool)))?;
        }
    }
    for id in &left {
        Error::new(format!("no definition `{id}` is waiting"))
            .hint("give an id from `pins diff`; it changes whenever the definition does")
            .report();
    }
    Ok(if left.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn acceptance(pin: &Pin, choice: Choice) -> Result<Entry> {
    let verb = match choice {
        Choice::Take => "accepted",
        Choice::Add => "also accepted",
        Choice::Keep => "kept",
    };
    let digest = firewall_protocol::pin::digest(pin.latest());
    let reason = format!("An operator {verb} the definition whose SHA-256 is {digest}.");
    let (server, tool) = (Some(pin.server.clone()), Some(sanitised(&pin.name)));
    Ok(Entry { server, tool, ..Entry::by_operator(Event::Accepted, &reason)? })
}

/// In ASCII, so that a look-alike does not look alike.
fn shown_name(name: &str) -> String {
    name.escape_default().to_string()
}

impl<'a> Summary<'a> {
    fn of(pin: &'a Pin) -> Self {
        let (standing, flaws) = (pin.status(), pin.all_flaws().names());
        Self {
            server: &pin.server,
            tool: &pin.name,
            standing,
            flaws,
            since: timestamp::format(pin.since),
        }
    }

    fn line(&self) -> String {
        let standing = match self.standing {
            PinStatus::Pinned if self.flaws.is_empty() => "pinned",
            PinStatus::Pinned => "flagged",
            PinStatus::Changed => "changed",
            PinStatus::LookAlike => "look-alike",
        };
        let flaws = match self.flaws.as_slice() {
            [] => String::new(),
            some => format!("  ({})", some.join(", ")),
        };
        format!("{standing:<10}  {}  {}{flaws}", self.server, shown_name(self.tool))
    }
}

impl<'a> Difference<'a> {
    /// Unless a sound definition is there to compare with, all of this one is shown as new.
    fn of(pin: &'a Pin) -> Result<Self> {
        let earlier =
            pin.pinned.as_deref().filter(|_| pin.offered.is_some() && pin.flaws.is_empty());
        let mut before = earlier.map(leaves).transpose()?.unwrap_or_default();
        let mut after = leaves(pin.latest())?;
        let paths: BTreeSet<String> = before.keys().chain(after.keys()).cloned().collect();
        let raw =
            |json: Option<String>| json.and_then(|json| RawValue::from_string(visible(&json)).ok());
        let changes = paths.into_iter().filter_map(|path| {
            let (before, after) = (before.remove(&path), after.remove(&path));
            (before != after).then(|| Change { path, before: raw(before), after: raw(after) })
        });
        let (id, keep_id) = (pin.id_for(Choice::Take), pin.id_for(Choice::Keep));
        Ok(Self { summary: Summary::of(pin), id, keep_id, changes: changes.collect() })
    }

    fn print(&self) -> Result<bool> {
        say(self.summary.line())?;
        for Change { path, before, after } in &self.changes {
            say(format_args!("  {path}"))?;
            for (sign, value) in [('-', before), ('+', after)] {
                if let Some(value) = value {
                    say(format_args!("    {sign} {value}"))?;
                }
            }
        }
        for (id, aim) in [(&self.id, "accept this"), (&self.keep_id, "keep the pinned one")] {
            if let Some(id) = id {
                say(format_args!("  to {aim}: pins accept {id}"))?;
            }
        }
        say("")
    }
}

/// Each value that holds no other, as JSON, by its path.
fn leaves(definition: &str) -> Result<BTreeMap<String, String>> {
    /// Below this a value is shown whole, so that long keys cannot multiply the output.
    const LONGEST_PATH: usize = 256;
    let mut found = BTreeMap::new();
    let mut waiting = vec![(String::new(), Json::parse(definition).context("a pin is damaged")?)];
    while let Some((path, value)) = waiting.pop() {
        match value {
            Json::Object(members) if !members.is_empty() && path.len() < LONGEST_PATH => {
                waiting.extend(members.into_iter().map(|(key, member)| {
                    let is_plain =
                        |byte: u8| byte.is_ascii_alphanumeric() || b"_-$".contains(&byte);
                    let key = if key.bytes().all(is_plain) { key } else { visible(&quoted(&key)) };
                    (format!("{path}.{key}"), member)
                }));
            }
            leaf => drop(found.insert(path, leaf.to_string())),
        }
    }
    Ok(found)
}
