//! The servers of a configuration, and the tools that each is known to have.

use firewall_proxy::oauth::Logins;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::suggest::suggest;
use firewall_base::text_file::{TextFile, in_file};
use firewall_detect::screen::listing::{self, Definition, DefinitionKind};
use firewall_kernel::store::Store;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::state::State;
use firewall_proxy::config::server_list::{self, Entry};
use firewall_proxy::config::upstreams::{Upstreams, transport_of};
use firewall_proxy::gateway::split_name;
use firewall_proxy::upstream::Server;
use firewall_wire::{MAX_SERVER_FRAME, fold};
use serde::Serialize;

use super::guess::{self, Guess};
use super::list_tools;

/// As many as one server may have pinned.
const MAX_TOOLS: usize = 10_000;
const MAX_SERVER_NAME: usize = 128;

pub struct Inventory {
    pub servers: Vec<Listed>,
}

pub struct Listed {
    /// As the configuration spells it. Empty for a lone server with no name.
    pub name: String,
    /// As rules see it.
    pub call_context: CallContext,
    /// `None` while its tools are not known.
    pub source: Option<Source>,
    /// The name is empty for a tool whose name is a credential.
    pub tools: BTreeMap<String, Tool>,
    /// From its name alone.
    pub guess: Guess,
    pinned_as: Option<String>,
    start: Option<Start>,
}

#[derive(Default)]
pub struct Tool {
    pub guess: Guess,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Saved,
    Started,
    Pins,
}

enum Start {
    Entry(Entry),
    Lone(Upstreams),
    Isolated(Arc<Server>),
}

impl Inventory {
    /// Starts nothing, and fills in no variable. `name` is the one given to a lone server.
    pub fn of(
        upstreams: Option<Upstreams>,
        name: Option<&str>,
        context: &BTreeMap<String, String>,
    ) -> Result<Self> {
        let Some(Upstreams::List { path, only }) = upstreams else {
            let mut lone = Listed::new(name.unwrap_or_default(), context)?;
            lone.pinned_as = lone.pinned_as.or(upstreams.as_ref().and_then(Upstreams::identity));
            return Ok(Self {
                servers: vec![Listed { start: upstreams.map(Start::Lone), ..lone }],
            });
        };
        let mut entries = server_list::read(&path)?;
        entries.retain(|it| !it.is_disabled && only.as_ref().is_none_or(|only| *only == it.name));
        if let (Some(only), []) = (only, entries.as_slice()) {
            return Err(Error::new(format!("{} has no enabled server `{only}`", path.display())));
        }
        let name = name.filter(|_| entries.len() == 1);
        let listed = |entry: Entry| {
            let listed = Listed::new(name.unwrap_or(&entry.name), context)?;
            Ok(Listed { start: Some(Start::Entry(entry)), ..listed })
        };
        Ok(Self { servers: entries.into_iter().map(listed).collect::<Result<_>>()? })
    }

    /// Takes `SERVER=FILE`, a file, or a folder of files named after their servers.
    pub fn read_saved(&mut self, given: &Path) -> Result<()> {
        if given.is_dir() {
            return self.read_folder(given);
        }
        match given.to_str().and_then(|text| text.split_once('=')).filter(|_| !given.exists()) {
            Some((name, file)) => {
                let owner = self.position(name).or((self.names() == [""]).then_some(0));
                let unknown = || {
                    Error::new(format!("there is no server `{name}`"))
                        .hint(suggest(name, &self.names()))
                };
                self.read_file(file.as_ref(), Some(owner.ok_or_else(unknown)?))
            }
            None => self.read_file(given, self.namesake(given)),
        }
    }

    /// These are the same servers, in the same order, each with its sandbox.
    pub fn isolate(&mut self, servers: Vec<Arc<Server>>) {
        for (listed, server) in self.servers.iter_mut().zip(servers) {
            listed.start = Some(Start::Isolated(server));
        }
    }

    /// Asks each server whose tools are not known yet. One that fails stays unknown.
    pub async fn start_servers(&mut self, logins: Option<&Logins>) {
        for server in self.servers.iter_mut().filter(|server| server.source.is_none()) {
            if let Err(error) = server.ask(logins).await {
                (server.source, server.tools) = (None, BTreeMap::new());
                log_line("warning", format_args!("cannot list the tools of {server}: {error}"));
            }
        }
    }

    pub fn read_pins(&mut self, state: &Path) -> Result<()> {
        let mut store = Store::open_existing(&State::open(state)?)?;
        for (owner, name) in store.transact(|books| books.pin_names())? {
            let wants = |server: &&mut Listed| {
                server.pinned_as.as_ref() == Some(&owner)
                    && server.source.is_none_or(|source| source == Source::Pins)
            };
            for server in self.servers.iter_mut().filter(wants) {
                let Some(pin) = store.transact(|books| books.pin(&owner, &name))? else { continue };
                // A changed tool is one `pins accept` away from use.
                for definition in pin.pinned.iter().chain(&pin.offered) {
                    server.take(Source::Pins, &format!(r#"{{"tools":[{definition}]}}"#))?;
                }
            }
        }
        Ok(())
    }

    fn read_folder(&mut self, folder: &Path) -> Result<()> {
        let entries = folder.read_dir().and_then(|it| it.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<PathBuf> =
            entries.context(format_args!("cannot read {}", folder.display()))?;
        files.retain(|file| {
            let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
            file.is_file() && ["json", "jsonl", "ndjson"].iter().any(|known| extension == *known)
        });
        files.sort();
        for file in files {
            match self.namesake(&file).or((self.names() == [""]).then_some(0)) {
                Some(owner) => self.read_file(&file, Some(owner))?,
                None => {
                    log_line("warning", format_args!("{} is named after no server", file.display()))
                }
            }
        }
        Ok(())
    }

    fn read_file(&mut self, file: &Path, owner: Option<usize>) -> Result<()> {
        let text = TextFile::read(file, MAX_SERVER_FRAME)?.text;
        let tools = tools_in(&text).map_err(|error| in_file(error, file))?;
        let owner = owner.or((self.servers.len() == 1).then_some(0));
        if let Some(server) = owner.and_then(|owner| self.servers.get_mut(owner)) {
            server.source = Some(Source::Saved);
            return tools.iter().try_for_each(|tool| server.add(&tool.name, tool.json));
        }
        // A list from the gateway says whose each tool is.
        for tool in tools {
            let owned =
                split_name(&tool.name).and_then(|(it, name)| Some((self.position(it)?, name)));
            let Some((server, name)) =
                owned.and_then(|(at, name)| Some((self.servers.get_mut(at)?, name)))
            else {
                return Err(Error::new(format!(
                    "cannot tell whose tools are in {}",
                    file.display()
                ))
                .hint("write --tools SERVER=FILE, or name the file after its server"));
            };
            server.source = Some(Source::Saved);
            server.add(name, tool.json)?;
        }
        Ok(())
    }

    fn namesake(&self, file: &Path) -> Option<usize> {
        self.position(file.file_stem()?.to_str()?)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let names = self.names();
        let exact = names.iter().position(|&other| other == name);
        exact.or_else(|| names.iter().position(|other| fold(other) == fold(name)))
    }

    fn names(&self) -> Vec<&str> {
        self.servers.iter().map(|server| server.name.as_str()).collect()
    }
}

impl Listed {
    pub fn new(name: &str, context: &BTreeMap<String, String>) -> Result<Self> {
        // Clients allow names that rules do not, and `install` respells them like this.
        let plain =
            name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._-@".contains(it), "-");
        let plain: String = plain.trim_start_matches('-').chars().take(MAX_SERVER_NAME).collect();
        let pinned_as = Some(plain).filter(|plain| !plain.is_empty());
        Ok(Self {
            name: name.to_owned(),
            call_context: CallContext::new(pinned_as.as_deref(), context)?,
            source: None,
            tools: BTreeMap::new(),
            guess: guess::of_server(name),
            pinned_as,
            start: None,
        })
    }

    pub fn take(&mut self, source: Source, list: &str) -> Result<()> {
        self.source = Some(source);
        tools_in(list)?.iter().try_for_each(|tool| self.add(&tool.name, tool.json))
    }

    /// A name that comes twice has the labels of both definitions.
    fn add(&mut self, name: &str, json: &str) -> Result<()> {
        let definition = serde_json::from_str(json).unwrap_or_default();
        let guess = guess::of_tool(&self.name, name, &definition);
        self.tools.entry(name.to_owned()).or_default().guess.extend(guess);
        if self.tools.len() > MAX_TOOLS {
            return Err(Error::new(format!("{self} has more than {MAX_TOOLS} tools")));
        }
        Ok(())
    }

    async fn ask(&mut self, logins: Option<&Logins>) -> Result<()> {
        let pages = match self.start.take() {
            Some(Start::Entry(entry)) => list_tools::pages(&transport_of(&entry)?, logins).await?,
            Some(Start::Lone(upstreams)) => {
                let server = upstreams.resolve()?.pop().ok_or_else(unnamed)?;
                list_tools::pages(&server.transport, logins).await?
            }
            Some(Start::Isolated(server)) => list_tools::pages(&server.transport, logins).await?,
            None => return Err(unnamed()),
        };
        self.source = Some(Source::Started);
        pages.iter().try_for_each(|page| self.take(Source::Started, page))
    }
}

fn unnamed() -> Error {
    Error::new("the config has no `command`, `url` or `servers`")
}

fn tools_in(text: &str) -> Result<Vec<Definition<'_>>> {
    let listed = listing::screen(text)?;
    // A list of prompts must not pass for a server that has no tools.
    let tools =
        listed.filter(|all| all.is_empty() || all.iter().any(|it| it.kind == DefinitionKind::Tool));
    let mut tools = tools.ok_or_else(|| {
        Error::new("1:1: there is no list of tools here")
            .hint("give an answer to `tools/list`, its `result`, or its `tools`")
    })?;
    tools.retain(|definition| definition.kind == DefinitionKind::Tool);
    Ok(tools)
}
