//! What a record keeps of a call's arguments, if the policy's `audit.detail` asks for any.

use firewall_detect::inspect::file_arguments;
use firewall_detect::inspect::redact::without_secrets;
use firewall_policy::AuditDetail;
use firewall_protocol::call_context::{CallContext, ContextKey};
use firewall_wire::json::Json;
use firewall_wire::message::Call;
use firewall_wire::method::Kind;
use serde::{Deserialize, Serialize};

const MAX_COMMAND_CHARS: usize = 2048;
const MAX_PATH_CHARS: usize = 512;
const MAX_PATHS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
}

impl Detail {
    pub fn of(call: &Call, call_context: &CallContext, level: AuditDetail) -> Option<Box<Self>> {
        if level == AuditDetail::None {
            return None;
        }
        let files = file_arguments::find(call.name(), call.arguments());
        let resource = (call.kind() == Kind::Resource).then(|| call.name());
        let paths = resource.into_iter().chain(files.iter().map(|file| file.path));
        let command = text_of(call, &["command", "cmd"]).filter(|_| level == AuditDetail::Commands);
        let detail = Self {
            command: command.map(|it| without_secrets(&it, MAX_COMMAND_CHARS)),
            paths: paths.take(MAX_PATHS).map(|it| without_secrets(it, MAX_PATH_CHARS)).collect(),
            repository: repository(call, call_context)
                .map(|it| without_secrets(&it, MAX_PATH_CHARS)),
        };
        (detail != Self::default()).then(|| detail.into())
    }
}

/// The one that the call names, or else the project that a coding agent works in.
fn repository(call: &Call, call_context: &CallContext) -> Option<String> {
    match (text_of(call, &["owner"]), text_of(call, &["repo", "repository", "repo_path"])) {
        (Some(owner), Some(name)) => Some(format!("{owner}/{name}")),
        (None, named @ Some(_)) => named,
        (_, None) => Some(call_context.path(ContextKey::Workspace)?.to_string_lossy().into_owned()),
    }
}

/// The first of these arguments that is a string or a list of words.
fn text_of(call: &Call, keys: &[&str]) -> Option<String> {
    let Json::Object(arguments) = call.arguments() else { return None };
    keys.iter().find_map(|key| match arguments.get(*key)? {
        Json::Array(words) => Some(shell_words::join(words.iter().filter_map(Json::as_str))),
        other => other.as_str().map(str::to_owned),
    })
}
