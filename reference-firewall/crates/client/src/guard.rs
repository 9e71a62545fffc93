//! The library client: decisions enforced inside an agent's own MCP client.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use firewall_base::text_file::{in_file, read_text};
use firewall_protocol::rpc::ToolCall;
use firewall_wire::edit::Members;
use firewall_wire::message::Call;
use firewall_wire::reply;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bundle::{Config, DEFAULT_DEADLINE};
use crate::link::Link;
use crate::permit::{Held, Permit, Verdict};
use crate::route::Route;

/// Asks a policy kernel about tool calls. Clones share one connection.
///
/// ```no_run
/// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
/// let guard = mcpeval_firewall_client::Guard::open("bundle/proxy.yaml")?.with_server("billing");
/// let params = serde_json::json!({"name": "pay", "arguments": {"cents": 500}});
/// match guard.authorize(params).await {
///     Ok(allowed) => println!("send tools/call with {}", allowed.params),
///     Err(refusal) => println!("tell the model: {refusal}"),
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Guard {
    link: Arc<Link>,
    server: Option<String>,
    context: BTreeMap<String, String>,
}

/// A call that may be sent, once.
#[derive(Debug)]
#[non_exhaustive]
pub struct Allowed<P> {
    /// What to send. The policy may have rewritten it.
    pub params: P,
    /// If it was rewritten, what to tell the model along with the result.
    pub notice: Option<String>,
}

/// A call that must not be sent. It displays as sentences that a model can act on.
#[derive(Debug, thiserror::Error)]
#[error("{}", .reply.text())]
pub struct Refusal {
    kind: RefusalKind,
    reply: reply::Refusal,
}

/// Why a call must not be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RefusalKind {
    /// The kernel denied it, and recorded that.
    Denied,
    /// It was held for approval and was not released: it was rejected, it expired, or the policy
    /// denied it when it was judged again.
    NotApproved,
    /// The kernel gave no decision, as when it is down or late. The same call may pass later.
    Unavailable,
    /// Its parameters are not a well-formed tool call, or their type cannot hold the rewritten call.
    InvalidCall,
}

/// Why a caller's bundle cannot be used. Each variant holds a message that names the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The config file is missing, closed to this user or not text.
    #[error("{0}")]
    Unreadable(String),
    /// The config has a mistake, or names a certificate or key that cannot be used.
    #[error("{0}")]
    Invalid(String),
}

/// Withdraws a held call if its future is dropped.
struct Withdrawal<'a>(&'a Arc<Link>, Option<String>);

impl Guard {
    /// Reads the `proxy.yaml` of a caller's bundle. It connects on the first call, and again
    /// after any failure.
    pub fn open(config: impl AsRef<Path>) -> Result<Self, OpenError> {
        let path = config.as_ref();
        let text = read_text(path).map_err(|error| OpenError::Unreadable(error.to_string()))?;
        let config = Config::parse(&text, path.parent().unwrap_or(Path::new(".")))
            .map_err(|error| OpenError::Invalid(in_file(error, path).to_string()))?;
        let route = Route::Remote(config.kernels);
        let link = Arc::new(Link::new(route, config.deadline.unwrap_or(DEFAULT_DEADLINE)));
        Ok(Self { link, server: None, context: BTreeMap::new() })
    }

    /// Names the server that the calls are for, which rules match as `server`.
    #[must_use]
    pub fn with_server(mut self, name: impl Into<String>) -> Self {
        self.server = Some(name.into());
        self
    }

    /// Adds a value that rules match as `context.NAME`. Never take it from the model.
    #[must_use]
    pub fn with_context(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.context.insert(name.into(), value.into());
        self
    }

    /// Gets a recorded decision on the `params` of a `tools/call` request, in any type that
    /// serialises as they do. Every failure is a refusal.
    ///
    /// A call that needs approval waits here, and dropping the future withdraws it. This needs a
    /// Tokio runtime with I/O and time enabled.
    pub async fn authorize<P>(&self, params: P) -> Result<Allowed<P>, Refusal>
    where
        P: Serialize + DeserializeOwned,
    {
        let json =
            serde_json::to_string(&params).map_err(|_| Refusal::because("it is not JSON"))?;
        let (_, frame) = Call::with_params(&json).map_err(Refusal::because)?.into_parts();
        let (server, context) = (self.server.clone(), self.context.clone());
        let asked = ToolCall { frame, server, context, ..ToolCall::default() };
        let permit = match self.link.decide(asked).await {
            Verdict::Go(permit) => permit,
            Verdict::Wait(held) => self.wait(&held).await?,
            Verdict::Stop(refusal) => return Err(Refusal::of(refusal, RefusalKind::Denied)),
        };
        let Some(notice) = permit.amendment().map(reply::Amendment::text) else {
            return Ok(Allowed { params, notice: None });
        };
        let params = rewritten(&permit.into_frame())
            .ok_or_else(|| Refusal::because("its rewritten form does not fit the client's type"))?;
        Ok(Allowed { params, notice: Some(notice) })
    }

    async fn wait(&self, held: &Held) -> Result<Permit, Refusal> {
        let mut withdrawal = Withdrawal(&self.link, Some(held.id.clone()));
        let outcome = self.link.wait(held).await;
        withdrawal.1 = None;
        outcome.map_err(|refusal| Refusal::of(refusal, RefusalKind::NotApproved))
    }
}

/// `None` also if `P` would lose part of it, such as an argument that the policy set.
fn rewritten<P: Serialize + DeserializeOwned>(frame: &[u8]) -> Option<P> {
    let message = Members::parse(std::str::from_utf8(frame).ok()?)?;
    let json = message.get("params")?;
    let params: P = serde_json::from_str(json).ok()?;
    let kept = Call::with_params(&serde_json::to_string(&params).ok()?).ok()?;
    (kept.arguments() == Call::with_params(json).ok()?.arguments()).then_some(params)
}

impl Refusal {
    /// Tells a denial from an outage.
    pub fn kind(&self) -> RefusalKind {
        self.kind
    }

    /// The id of the rule that decided, if one did.
    pub fn rule(&self) -> Option<&str> {
        self.reply.rule.as_deref()
    }

    /// The decision's number in the audit log. `None` if the kernel gave no decision.
    pub fn record(&self) -> Option<u64> {
        self.reply.record
    }

    fn of(reply: reply::Refusal, if_recorded: RefusalKind) -> Self {
        Self { kind: reply.record.map_or(RefusalKind::Unavailable, |_| if_recorded), reply }
    }

    fn because(why: impl std::fmt::Display) -> Self {
        let reply = reply::Refusal::unrecorded(format!("It cannot be sent, since {why}."));
        Self { kind: RefusalKind::InvalidCall, reply }
    }
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.1.take(), tokio::runtime::Handle::try_current()) {
            let link = Arc::clone(self.0);
            runtime.spawn(async move { link.withdraw(id).await });
        }
    }
}
