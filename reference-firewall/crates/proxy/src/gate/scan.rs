//! Parses and screens a server's message, and extracts what the kernel must be asked about. It does
//! no I/O.

use bytes::Bytes;
use firewall_detect::screen::{self, Finding, Rules, Screened};
use firewall_wire::Fault;
use firewall_wire::message::Id;
use firewall_wire::method::List;
use firewall_wire::raw::splice;
use firewall_wire::server_message::ServerMessage;

use super::feature_request::{FeatureRequest, FeatureRequests};
use super::page::Page;
use super::pending::InputRequired;
use super::{handles, icons};

#[derive(Clone, Copy)]
pub struct ScanOptions {
    pub rules: Rules,
    /// What the message answers, if that is a request for a list.
    pub list: Option<List>,
    /// To the client, all the servers behind a gateway are one, so `thisServer` would mean them all.
    pub withholds_own_context: bool,
}

pub struct MessageScan {
    pub id: Option<Id>,
    pub method: Option<String>,
    /// The message as the client may see it, but with an empty list in place of `page`. `None` if
    /// it is blocked.
    pub frame: Option<Bytes>,
    pub page: Option<Page>,
    /// It is an error, a tool's failed result, or has no content.
    pub is_failure: bool,
    pub found: Vec<Finding>,
    /// What else was taken out of it.
    pub removed: Vec<&'static str>,
    pub feature_requests: Vec<FeatureRequest>,
    pub input_required: Option<InputRequired>,
    pub next_cursor: Option<String>,
    pub handles: Vec<String>,
}

impl MessageScan {
    pub fn of(frame: &Bytes, options: ScanOptions) -> Result<Self, Fault> {
        let server_message = ServerMessage::read(frame)?;
        let edits = icons::unsafe_icon_edits(&server_message.body)?;
        if !edits.is_empty() {
            let mut scan = Self::of(&splice(server_message.text, edits)?.into(), options)?;
            scan.removed.push("an icon with an unsafe address");
            return Ok(scan);
        }
        let mut scan = Self {
            id: server_message.id.clone(),
            method: server_message.method.clone(),
            frame: None,
            page: None,
            is_failure: server_message.body.get("isError").is_ok_and(|it| it == Some("true"))
                || ["content", "contents"]
                    .iter()
                    .all(|key| server_message.body.get(key) == Ok(None)),
            found: Vec::new(),
            removed: Vec::new(),
            feature_requests: Vec::new(),
            input_required: None,
            next_cursor: None,
            handles: Vec::new(),
        };
        let mut edits = server_message.forged_verdict_edits()?;
        if !edits.is_empty() {
            scan.removed.push("a forged verdict");
        }
        if let Some(list) = options.list {
            scan.next_cursor = server_message.body.string("nextCursor").unwrap_or_default();
            if let Some((page, list_json)) =
                Page::read(frame, &server_message, list, options.rules)?
            {
                scan.page = Some(page);
                edits.push((list_json, "[]".into()));
            }
        }
        let is_intact = edits.is_empty();
        let edited =
            if is_intact { frame.clone() } else { splice(server_message.text, edits)?.into() };
        match screen::message(&edited, options.rules)? {
            Screened::Clean if is_intact => scan.finish(&edited, &server_message, options)?,
            Screened::Clean => scan.finish(&edited, &ServerMessage::read(&edited)?, options)?,
            Screened::Changed { frame, found } => {
                scan.found = found;
                scan.finish(&frame, &ServerMessage::read(&frame)?, options)?;
                // A redaction must not make a request acceptable, as `pass\u{200b}word` would be.
                let before = FeatureRequests::in_message(&server_message)?.all;
                for (now, before) in scan.feature_requests.iter_mut().zip(before) {
                    now.request.secret_form |= before.request.secret_form;
                    now.request.tools.extend(before.request.tools);
                }
            }
            Screened::Blocked { found } => scan.found = found,
        }
        Ok(scan)
    }

    /// Reads what the client would get.
    fn finish(
        &mut self,
        frame: &Bytes,
        server_message: &ServerMessage,
        options: ScanOptions,
    ) -> Result<(), Fault> {
        if server_message.method != self.method {
            return Err(Fault::LookAlike);
        }
        let FeatureRequests { all, own_contexts } = FeatureRequests::in_message(server_message)?;
        self.feature_requests = all;
        self.input_required = InputRequired::in_result(&server_message.body);
        self.handles = handles::in_result(&server_message.body);
        self.frame = Some(frame.clone());
        if options.withholds_own_context && !own_contexts.is_empty() {
            let edits = own_contexts.into_iter().map(|part| (part, r#""none""#.into())).collect();
            self.frame = Some(splice(server_message.text, edits)?.into());
            self.removed.push("a request for context");
        }
        Ok(())
    }
}
