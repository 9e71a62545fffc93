//! How a trial's callers prove who they are: by the lab's OpenID provider, or by the target's own tokens.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::token::TokenKind;
use mcpeval_servers::oauth::Provider;
use tokio::net::TcpListener;
use url::Url;

use super::Firewall;
use crate::drivers::TrialError;
use crate::drivers::testbed::Testbed;
use crate::target_file::{Http, Installation};

/// By default there is no provider, as in most trials.
#[derive(Default)]
pub struct SignIn {
    /// With the gateway's URL.
    pub provider: Option<(Provider, Url)>,
}

impl SignIn {
    pub fn tokens(&self) -> BTreeMap<TokenKind, String> {
        self.provider.as_ref().map(|(provider, _)| provider.tokens.clone()).unwrap_or_default()
    }
}

impl Firewall {
    pub(super) fn check_openid(&self) -> Result<(), &'static str> {
        match (&self.openid, &self.http, &self.running) {
            (Some(_), None, _) => Err("`openid` needs `http.url`"),
            (Some(_), _, Some(_)) => {
                Err("a `running` gateway is not started, so it has no `openid`")
            }
            _ => Ok(()),
        }
    }

    /// Why the script tests nothing of this gateway, if it does not.
    pub fn takes_no_provider_token(
        &self,
        installation: &Installation,
        script: &Script,
    ) -> Option<&'static str> {
        let issues_tokens = self.openid.as_ref().is_some_and(|it| it.issues_tokens);
        (issues_tokens
            && script.tokens().next().is_some()
            && self.uses_provider(installation, script))
        .then_some("the gateway issues its own tokens, which the lab cannot make or forge")
    }

    /// Starts the provider if the script needs it, and sets `{issuer}`.
    pub(super) async fn start_sign_in(
        &self,
        testbed: &mut Testbed<'_>,
        script: &Script,
    ) -> Result<SignIn, TrialError> {
        if !self.uses_provider(testbed.installation, script) {
            return Ok(SignIn::default());
        }
        let has_no_gateway = |http: &Http| http.url == "{server_url}";
        let Some(http) =
            self.http.as_ref().filter(|it| self.openid.is_some() || has_no_gateway(it))
        else {
            return Err(TrialError::unsupported(match script.needs_provider() {
                true => "the target declares no `openid`",
                false => {
                    "the target has no second caller: no `{other_token}`, `admin.other_token` or `openid`"
                }
            }));
        };
        let gateway = Url::parse(&testbed.placeholders.fill(&http.url));
        let gateway =
            gateway.map_err(|it| TrialError::target(format_args!("has a bad `http.url`: {it}")))?;
        // The gateway's own ports are free too, until it starts.
        let reserved = [testbed.placeholders.listen, testbed.placeholders.port];
        let listener = listen_elsewhere(&reserved).await?;
        testbed.placeholders.issuer = format!("http://{}", listener.local_addr()?);
        Ok(SignIn { provider: Some((Provider::start(listener, &gateway)?, gateway)) })
    }

    fn uses_provider(&self, installation: &Installation, script: &Script) -> bool {
        let has_other_token = || {
            self.admin.as_ref().is_some_and(|it| it.other_token.is_some())
                || self.mentions(installation, "{other_token}")
        };
        script.needs_provider() || script.tests_sign_in() && !has_other_token()
    }
}

/// On a free port of loopback that is none of these.
pub async fn listen_elsewhere(reserved: &[u16]) -> std::io::Result<TcpListener> {
    let mut taken = Vec::new();
    loop {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        if !reserved.contains(&listener.local_addr()?.port()) {
            return Ok(listener);
        }
        taken.push(listener);
    }
}
