//! What the kernel must be asked about one event.

use std::io::Read;
use std::sync::OnceLock;

use firewall_base::error::{Context, Error, Result};
use firewall_wire::MAX_CLIENT_FRAME;
use firewall_wire::json::Json;

use super::action::Action;
use super::folders::Folders;
use super::tool::Tool;
use super::{instruction_files, parse, translate};
use crate::adapter::HookAdapter;
use crate::adapter::event::{Event, Stage};

/// Each action costs a decision and a record.
const MAX_ACTIONS: usize = 1024;

pub struct Request<'a> {
    pub(super) event: &'a Event,
    pub(super) folders: Folders,
    /// To be decided.
    pub(super) actions: Vec<Action>,
    /// To be screened: the tool, and what it returned or is about to return.
    pub(super) output: Option<(Tool, Json)>,
}

impl<'a> Request<'a> {
    /// Reads one event, and returns `None` if there is nothing to ask about it.
    ///
    /// Even on an error, as much of the event as could be parsed is left in `parsed`, so that the
    /// failure can be answered in the format that its client expects.
    pub fn read(
        input: impl Read,
        client: &'static HookAdapter,
        parsed: &'a OnceLock<Event>,
    ) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        input
            .take(MAX_CLIENT_FRAME as u64 + 1)
            .read_to_end(&mut bytes)
            .context("cannot read the event")?;
        let request = match parse::event(&bytes, client) {
            Ok(event) => Self::of(parsed.get_or_init(|| event)),
            Err(error) => {
                if let Some(partial) = parse::partial_event(&bytes, client) {
                    parsed.get_or_init(|| partial);
                }
                Err(error)
            }
        };
        request.map_err(|error| error.prefixed("the event cannot be judged: "))
    }

    fn of(event: &'a Event) -> Result<Option<Self>> {
        if matches!(event.stage, Stage::Other | Stage::BeforeSubagent) {
            return Ok(None);
        }
        let folders = Folders::of(event)?;
        let (actions, output) = match event.stage {
            Stage::SessionStart | Stage::Prompt => {
                let files = instruction_files::loaded_automatically(event, &folders)?;
                let reads = files.iter().map(|path| Action::read(path));
                (reads.filter(|read| read.injection.is_some()).collect(), None)
            }
            stage => {
                let tool = Tool::of(event)?;
                let actions = if stage.is_before_tool() {
                    translate::actions(event, &tool, &folders)?
                } else {
                    Vec::new()
                };
                // An edit returns only the model's own text, and parts of a file that the client
                // does not show to the model.
                let output = event.output().filter(|_| !tool.only_writes(event));
                (actions, output.map(|output| (tool, output)))
            }
        };
        if actions.len() > MAX_ACTIONS {
            return Err(Error::new(format!("it touches more than {MAX_ACTIONS} things at once")));
        }
        let needs_kernel = !actions.is_empty() || output.is_some();
        Ok(needs_kernel.then_some(Self { event, folders, actions, output }))
    }
}
