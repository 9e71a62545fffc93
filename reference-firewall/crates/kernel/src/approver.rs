//! An approver's connection to the kernel.

use firewall_client::kernels::Kernels;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ed25519_dalek::{Signer, SigningKey};
use firewall_base::error::{Context, Error, Result};
use firewall_client::bundle::Config;
use firewall_client::route;
use firewall_protocol::rpc::kernel_client::KernelClient;
use firewall_protocol::rpc::{MAX_MESSAGE_BYTES, Pending, PendingQuery, Receipt, Vote};
use firewall_protocol::state::State;
use hyper_util::rt::TokioIo;
use rcgen::{KeyPair, SigningKey as _};
use sha2::{Digest, Sha256};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status};

use crate::keys;

/// For each step of an exchange. A person is waiting, and no call is.
const STEP_DEADLINE: Duration = Duration::from_secs(30);

pub enum ApproverClient {
    Remote(Box<(Arc<Kernels>, KeyPair)>),
    /// The user of a local kernel signs with that kernel's own key.
    Local(Arc<State>, Box<SigningKey>),
}

impl ApproverClient {
    pub fn remote(config: &Path) -> Result<Self> {
        let Config { kernels, key, .. } = Config::read(config)?;
        let key = KeyPair::from_pem(&key).context("cannot use the approver's key")?;
        Ok(Self::Remote(Box::new((kernels, key))))
    }

    pub fn local(state: &Path) -> Result<Self> {
        let state = State::open(state)?;
        let key = keys::load_secret(&state)?;
        Ok(Self::Local(Arc::new(state), Box::new(key)))
    }

    /// Visits what waits for this approver, one in memory at a time, until `visit` returns false.
    pub async fn each_pending(
        &self,
        id: Option<&str>,
        mut visit: impl FnMut(Pending) -> Result<bool>,
    ) -> Result<()> {
        let query = PendingQuery { id: id.map(str::to_owned) };
        let mut stream =
            within_deadline(self.connect().await?.list_pending(query)).await?.into_inner();
        while let Some(pending) = within_deadline(stream.message()).await? {
            if !visit(pending)? {
                break;
            }
        }
        Ok(())
    }

    /// Signs over the frame in `pending`, so that the vote fits no other.
    pub async fn cast(&self, pending: &Pending, approve: bool) -> Result<Receipt> {
        let frame = pending.call.as_ref().map(|call| call.frame.clone()).unwrap_or_default();
        let statement = firewall_protocol::vote::statement(
            &pending.id,
            &hex::encode(Sha256::digest(frame)),
            approve,
        );
        let signature = match self {
            Self::Remote(remote) => remote.1.sign(statement.as_bytes()).context("cannot sign")?,
            Self::Local(_, key) => key.sign(statement.as_bytes()).to_bytes().to_vec(),
        };
        let vote = Vote { id: pending.id.clone(), approve, signature };
        Ok(within_deadline(self.connect().await?.cast(vote)).await?.into_inner())
    }

    async fn connect(&self) -> Result<KernelClient<Channel>> {
        let doing = "the kernel cannot be reached or is not authentic";
        let connecting = async {
            match self {
                Self::Remote(remote) => {
                    remote.0.connect().await.map_err(|it| it.prefixed("no kernel answers: "))
                }
                Self::Local(state, _) => {
                    let state = Arc::clone(state);
                    let connector = tower::service_fn(move |_| {
                        let state = Arc::clone(&state);
                        async move { route::join(&state).await.map(TokioIo::new) }
                    });
                    let endpoint = Endpoint::from_static("http://kernel.invalid");
                    endpoint.connect_with_connector(connector).await.context(doing)
                }
            }
        };
        let channel = tokio::time::timeout(STEP_DEADLINE, connecting).await.context(doing)??;
        Ok(KernelClient::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES))
    }
}

async fn within_deadline<T>(
    step: impl Future<Output = std::result::Result<T, Status>>,
) -> Result<T> {
    let answered =
        tokio::time::timeout(STEP_DEADLINE, step).await.context("the kernel did not answer")?;
    answered.map_err(|status| match status.code() {
        Code::PermissionDenied => Error::new(format!("the kernel refused: {}", status.message()))
            .hint("an approver's bundle comes from `init --approver NAME --pool POOL`"),
        _ => Error::new(format!("the kernel refused: {}", status.message())),
    })
}
