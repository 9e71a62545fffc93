//! What the kernel must be asked about one event.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use firewall_base::error::{Context, Error, Result};
use firewall_wire::MAX_CLIENT_FRAME;

use super::action::{Action, ToolName};
use super::folders::Folders;
use super::output::Output;
use super::tool::Tool;
use super::{instruction_files, parse, prompt, translate};
use crate::adapter::HookAdapter;
use crate::adapter::event::{Event, Stage};
use crate::adapter::response::OutputControl;

/// Each action costs a decision and a record.
const MAX_ACTIONS: usize = 1024;

pub struct Request<'a> {
    pub(super) event: &'a Event,
    pub(super) folders: Folders,
    /// To be decided.
    pub(super) actions: Vec<Action>,
    /// To be screened.
    pub(super) output: Option<Output>,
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
            Stage::SessionStart | Stage::Prompt => at_prompt(event, &folders)?,
            stage if stage.is_before_tool() => before_tool(event, &folders)?,
            _ => (Vec::new(), Output::of_tool(event, &Tool::of(event)?)),
        };
        if actions.len() > MAX_ACTIONS {
            return Err(Error::new(format!("it touches more than {MAX_ACTIONS} things at once")));
        }
        let needs_kernel = !actions.is_empty() || output.is_some();
        Ok(needs_kernel.then_some(Self { event, folders, actions, output }))
    }
}

fn at_prompt(event: &Event, folders: &Folders) -> Result<(Vec<Action>, Option<Output>)> {
    let additions = prompt::additions(event, folders);
    let attached = Vec::from_iter(additions.files.iter().map(PathBuf::as_path));
    let mut loaded = instruction_files::loaded_automatically(event, folders)?;
    loaded.extend(instruction_files::loaded_with(&attached, event, folders)?);
    let planted = loaded.iter().filter_map(|path| Action::planted_rule_file(path));
    let listed = instruction_files::listed_skills(folders)?;
    let planted = planted.chain(listed.iter().filter_map(|path| Action::planted_listing(path)));
    let actions = planted.chain(attached.iter().map(|path| Action::read(path))).collect();
    Ok((actions, Output::of_prompt(&attached, additions.text)?))
}

fn before_tool(event: &Event, folders: &Folders) -> Result<(Vec<Action>, Option<Output>)> {
    let tool = Tool::of(event)?;
    let mut actions = translate::actions(event, &tool, folders)?;
    let paths_of = |tools: &[ToolName]| {
        let chosen = actions.iter().filter(|action| tools.contains(&action.tool));
        Vec::from_iter(chosen.filter_map(Action::path).map(Path::new))
    };
    let touched = paths_of(&[ToolName::FileRead, ToolName::FileSearch, ToolName::FileWrite]);
    let mut loaded = instruction_files::loaded_with(&touched, event, folders)?;
    // A rule file that is read is judged already, and one that is written may be being repaired.
    loaded.retain(|path| !touched.contains(&path.as_path()));
    if event.client.instructions.examined_before_each_tool {
        loaded.extend(instruction_files::loaded_automatically(event, folders)?);
    }
    let output = match event.client.responses.output {
        OutputControl::WarnOnly => Output::of_files_to_read(&paths_of(&[ToolName::FileRead]))?,
        _ => Output::of_tool(event, &tool),
    };
    // They come first, so that a refused call has done nothing to its session's history.
    actions.splice(..0, loaded.iter().filter_map(|path| Action::planted_rule_file(path)));
    Ok((actions, output))
}
