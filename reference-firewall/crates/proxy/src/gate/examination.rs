//! All that can be learnt of a server's message without the kernel. It does no I/O.

use bytes::Bytes;
use firewall_detect::screen::{self, Finding, Rules, Screened};
use firewall_wire::Fault;
use firewall_wire::message::Id;
use firewall_wire::method::List;
use firewall_wire::raw::splice;
use firewall_wire::served::Served;

use super::exchanges::Invitation;
use super::page::Page;
use super::solicitation::{Solicitation, Solicitations};

#[derive(Clone, Copy)]
pub struct Brief {
    pub rules: Rules,
    /// What the message answers, if that is a request for a list.
    pub list: Option<List>,
    /// To the client, all the servers behind a gateway are one, so `thisServer` would mean them all.
    pub withholds_own_context: bool,
}

pub struct Examination {
    pub id: Option<Id>,
    pub method: Option<String>,
    /// As it may be shown, though with an empty list where `page` was. `None` if it is blocked.
    pub frame: Option<Bytes>,
    pub page: Option<Page>,
    /// It is an error, a tool's failed result, or has no content.
    pub is_failure: bool,
    pub found: Vec<Finding>,
    /// What else was taken out of it.
    pub removed: Vec<&'static str>,
    pub solicitations: Vec<Solicitation>,
    pub invitation: Option<Invitation>,
    pub next_cursor: Option<String>,
}

impl Examination {
    pub fn of(frame: &Bytes, brief: Brief) -> Result<Self, Fault> {
        let served = Served::read(frame)?;
        let mut examination = Self {
            id: served.id.clone(),
            method: served.method.clone(),
            frame: None,
            page: None,
            is_failure: served.body.get("isError").is_ok_and(|it| it == Some("true"))
                || ["content", "contents"].iter().all(|key| served.body.get(key) == Ok(None)),
            found: Vec::new(),
            removed: Vec::new(),
            solicitations: Vec::new(),
            invitation: None,
            next_cursor: None,
        };
        let mut edits = served.forgeries()?;
        if !edits.is_empty() {
            examination.removed.push("a forged verdict");
        }
        if let Some(list) = brief.list {
            examination.next_cursor = served.body.string("nextCursor").unwrap_or_default();
            if let Some((page, place)) = Page::read(frame, &served, list, brief.rules)? {
                examination.page = Some(page);
                edits.push((place, "[]".into()));
            }
        }
        let is_intact = edits.is_empty();
        let edited = if is_intact { frame.clone() } else { splice(served.text, edits)?.into() };
        match screen::message(&edited, brief.rules)? {
            Screened::Clean if is_intact => examination.finish(&edited, &served, brief)?,
            Screened::Clean => examination.finish(&edited, &Served::read(&edited)?, brief)?,
            Screened::Changed { frame, found } => {
                examination.found = found;
                examination.finish(&frame, &Served::read(&frame)?, brief)?;
                // A redaction must not make a request acceptable, as `pass\u{200b}word` would be.
                let before = Solicitations::in_message(&served)?.all;
                for (now, before) in examination.solicitations.iter_mut().zip(before) {
                    now.request.secret_form |= before.request.secret_form;
                    now.request.tools.extend(before.request.tools);
                }
            }
            Screened::Blocked { found } => examination.found = found,
        }
        Ok(examination)
    }

    /// Reads what the client would get.
    fn finish(&mut self, frame: &Bytes, served: &Served, brief: Brief) -> Result<(), Fault> {
        if served.method != self.method {
            return Err(Fault::LookAlike);
        }
        let Solicitations { all, own_contexts } = Solicitations::in_message(served)?;
        self.solicitations = all;
        self.invitation = Invitation::in_result(&served.body);
        self.frame = Some(frame.clone());
        if brief.withholds_own_context && !own_contexts.is_empty() {
            let edits = own_contexts.into_iter().map(|part| (part, r#""none""#.into())).collect();
            self.frame = Some(splice(served.text, edits)?.into());
            self.removed.push("a request for context");
        }
        Ok(())
    }
}
