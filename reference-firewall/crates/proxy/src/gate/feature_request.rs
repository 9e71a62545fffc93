//! Finds a server's requests for sampling, elicitation and roots. They come as JSON-RPC requests,
//! inside an `input_required` result or a task's status, or in the error that sends the user to a
//! URL.

use firewall_protocol::rpc::ServerRequest;
use firewall_wire::Fault;
use firewall_wire::json::Json;
use firewall_wire::method::ClientFeature;
use firewall_wire::raw::{self, RawObject};
use firewall_wire::server_message::ServerMessage;
use sha2::{Digest, Sha256};

use super::secret_form::asks_for_secret;

/// The limit for one message.
const MAX_REQUESTS: usize = 256;
const MAX_FORM_BYTES: usize = 1 << 20;
/// The limit on what the kernel is told of one request: its tools' names, or its URL.
const MAX_SUMMARY_BYTES: usize = 64 << 10;

pub struct FeatureRequest {
    pub request: ServerRequest,
    /// Its digest, if it is part of a task's status, which repeats it at every poll.
    pub repeatable: Option<[u8; 32]>,
}

#[derive(Default)]
pub struct FeatureRequests<'a> {
    pub all: Vec<FeatureRequest>,
    /// Each `includeContext` that asks for the server's own context.
    pub own_contexts: Vec<&'a str>,
}

impl<'a> FeatureRequests<'a> {
    pub fn in_message(server_message: &ServerMessage<'a>) -> Result<Self, Fault> {
        let mut found = Self::default();
        if let Some(feature) = server_message.method.as_deref().and_then(ClientFeature::from_method)
        {
            found.add(feature, &server_message.body, None)?;
        }
        // A client may act on these whatever `resultType` or `status` says.
        for body in server_message.bodies() {
            let Some(requests) = body.get("inputRequests")? else { continue };
            let task = body.get("taskId")?;
            for member in RawObject::parse(requests)?.members() {
                let request = RawObject::parse(member.value)?;
                let feature =
                    request.string("method")?.as_deref().and_then(ClientFeature::from_method);
                let params = request.get("params")?.map(RawObject::parse).transpose()?;
                let parts = task.map(|task| [task, "\n", &member.key, "\n", member.value]);
                let repeatable = parts.map(|parts| Sha256::digest(parts.concat()).into());
                found.add(
                    feature.ok_or(Fault::NotJsonRpc)?,
                    &params.unwrap_or_default(),
                    repeatable,
                )?;
            }
        }
        if let Some(data) = &server_message.error_data {
            for params in data.get("elicitations")?.map(raw::items).transpose()?.iter().flatten() {
                found.add(ClientFeature::Elicitation, &RawObject::parse(params)?, None)?;
            }
        }
        Ok(found)
    }

    fn add(
        &mut self,
        feature: ClientFeature,
        params: &RawObject<'a>,
        repeatable: Option<[u8; 32]>,
    ) -> Result<(), Fault> {
        let mut request = ServerRequest { method: feature.method().into(), ..Default::default() };
        match feature {
            ClientFeature::Sampling => {
                match params.string("includeContext")?.as_deref() {
                    None | Some("none") => {}
                    Some("thisServer") => self.own_contexts.extend(params.get("includeContext")?),
                    Some(_) => request.other_context = true,
                }
                request.tools = tools(params)?;
            }
            ClientFeature::Elicitation => {
                request.url = params.string("url")?;
                request.secret_form = is_secret_form(params)?;
            }
            ClientFeature::Roots => {}
        }
        let bytes: usize =
            request.tools.iter().chain(&request.url).map(|text| text.len() + 1).sum();
        if self.all.len() == MAX_REQUESTS || bytes > MAX_SUMMARY_BYTES {
            return Err(Fault::TooMuchAsked);
        }
        self.all.push(FeatureRequest { request, repeatable });
        Ok(())
    }
}

/// MCP's `toolChoice` names no tool, but a client may hand it to a model's API, where it can.
fn tools(params: &RawObject) -> Result<Vec<String>, Fault> {
    let offered = params.get("tools")?.map(raw::items).transpose()?.unwrap_or_default();
    let chosen = params.get("toolChoice")?.filter(|choice| choice.starts_with('{'));
    let mut names = Vec::new();
    for tool in offered.into_iter().chain(chosen) {
        let tool = RawObject::parse(tool)?;
        for holder in tool.object("function")?.iter().chain([&tool]) {
            names.extend(holder.string("name")?);
        }
    }
    Ok(names)
}

fn is_secret_form(params: &RawObject) -> Result<bool, Fault> {
    let Some(schema) = params.get("requestedSchema")? else { return Ok(false) };
    let message = params.string("message")?.unwrap_or_default();
    if schema.len() + message.len() > MAX_FORM_BYTES {
        return Err(Fault::TooMuchAsked);
    }
    Ok(asks_for_secret(&message, &Json::parse(schema)?))
}
