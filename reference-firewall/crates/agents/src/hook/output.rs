//! Text that is about to reach the model, or already has, for the kernel to screen.

use std::io::Read;
use std::path::Path;

use firewall_base::error::{Error, Result};
use firewall_protocol::rpc::Treatment;
use firewall_shell::open_regular;
use firewall_wire::json::Json;

use super::action::ToolName;
use super::tool::Tool;
use crate::adapter::event::{Event, Stage};

/// How much of a file is screened before a client shows it. Clients cut a file off far sooner.
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_TOTAL_BYTES: usize = 16 << 20;
/// How the kernel's reasons begin.
const KERNEL_SUBJECT: &str = "The tool's output";

pub struct Output {
    pub tool: ToolName,
    pub json: Json,
    /// The most that the client lets the hook do to it.
    pub utmost: Treatment,
    /// What a reason calls it.
    subject: &'static str,
}

impl Output {
    /// What a tool has returned. Of an edit, that is mostly the model's own text, and parts of the
    /// file that the client does not show to the model.
    pub fn of_tool(event: &Event, tool: &Tool) -> Option<Self> {
        let shown_keys = event.client.tools.shown_after_edit;
        let json = match event.output()? {
            json if !tool.only_writes(event) => json,
            _ if shown_keys.is_empty() => return None,
            Json::Object(mut members) => {
                members.retain(|key, _| shown_keys.contains(&key.as_str()));
                Json::Object(members)
            }
            json => json,
        };
        let utmost = match event.output_replacer(tool.is_mcp()) {
            _ if event.stage == Stage::BeforeRead => Treatment::Withhold,
            Some(_) => Treatment::Replace,
            None => Treatment::Warn,
        };
        Some(Self { tool: tool.shared_name(), json, utmost, subject: KERNEL_SUBJECT })
    }

    /// The files that a tool is about to read, for a client that lets no hook change its output.
    pub fn of_files_to_read(files: &[&Path]) -> Result<Option<Self>> {
        Ok(Self::withheld_whole(ToolName::FileRead, contents(files)?, "The file"))
    }

    /// What comes with a prompt: these files, and this text.
    pub fn of_prompt(files: &[&Path], text: &str) -> Result<Option<Self>> {
        let mut texts = contents(files)?;
        texts.extend((!text.is_empty()).then(|| text.to_owned()));
        let subject = "A file or a program's output that comes with it";
        Ok(Self::withheld_whole(ToolName::Other("prompt".into()), texts, subject))
    }

    /// What the model has been shown already, so that all that is left is to taint its session.
    pub fn of_transcript(text: String) -> Self {
        let (tool, json) = (ToolName::Other("transcript".into()), Json::String(text));
        Self { tool, json, utmost: Treatment::Warn, subject: KERNEL_SUBJECT }
    }

    /// The kernel's reason, which speaks of a tool's output whatever it has screened.
    pub fn explain(&self, reason: &str) -> String {
        reason.replacen(KERNEL_SUBJECT, self.subject, 1)
    }

    fn withheld_whole(tool: ToolName, texts: Vec<String>, subject: &'static str) -> Option<Self> {
        let has_text = !texts.is_empty();
        let json = Json::Array(texts.into_iter().map(Json::String).collect());
        has_text.then_some(Self { tool, json, utmost: Treatment::Withhold, subject })
    }
}

/// Binary files are left out, and so are those that cannot be read, since the client cannot either.
fn contents(files: &[&Path]) -> Result<Vec<String>> {
    let (mut texts, mut total) = (Vec::new(), 0);
    for file in files.iter().filter_map(|path| open_regular(path)) {
        let mut bytes = Vec::new();
        let _ = file.take(MAX_FILE_BYTES).read_to_end(&mut bytes);
        let (text, encoding, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
        if encoding == encoding_rs::UTF_8 && is_garbled && text.contains('\0') {
            continue;
        }
        total += text.len();
        if total > MAX_TOTAL_BYTES {
            let limit = MAX_TOTAL_BYTES >> 20;
            return Err(Error::new(format!("its files hold over {limit} MiB of text")));
        }
        texts.push(text.into_owned());
    }
    Ok(texts)
}
