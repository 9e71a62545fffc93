//! The saved tokens: one file for each caller and server, in the state folder.
//!
//! A file is read for each request, so a running proxy follows `login`, and other proxies' refreshes.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use bytes::Bytes;
use firewall_base::clock::Time;
use firewall_base::error::{Context, Result, log_line};
use firewall_base::runtime::lock;
use firewall_protocol::caller::Caller;
use firewall_protocol::state;
use sha2::{Digest, Sha256};
use tokio::time::{sleep, timeout};
use url::{Position, Url};

use super::grant::{Grant, RefreshError};

/// Longer than another process's refresh can take.
const LOCK_DEADLINE: Duration = Duration::from_secs(30);
const LOCK_POLL: Duration = Duration::from_millis(25);
/// After a refresh fails, the old token is used for this long unless the server turns it down.
const RETRY_PAUSE: Duration = Duration::from_secs(10);
/// How many of the tokens that a server was sent are looked for in what it says.
const REMEMBERED_TOKENS: usize = 4;
/// A shorter token could be any word.
const MIN_SEARCHED_BYTES: usize = 12;
const REMOVED: &str = "[firewall removed the server's token]";

/// One caller's logins.
#[derive(Clone)]
pub struct Logins {
    pub state: PathBuf,
    pub caller: Caller,
}

/// One caller's login to one server, which may not exist.
pub struct Login {
    file: PathBuf,
    /// What `login` must be given to find the same file.
    pub flags: String,
    sent: Mutex<VecDeque<String>>,
}

impl Logins {
    /// A URL's query may change, or hold a secret, and so does not count.
    pub fn to(&self, server: &Url) -> Login {
        let key = format!("{} {}", self.caller.to_uri(), &server[..Position::AfterPath]);
        let name = format!("{}.json", hex::encode(Sha256::digest(key)));
        let Caller { agent, tenant, environment } = &self.caller;
        let folder = self.state.to_string_lossy();
        let flags = format!(
            "--state {} --agent {agent} --tenant {tenant} --environment {environment}",
            shell_words::quote(&folder)
        );
        Login { file: self.state.join(state::LOGINS).join(name), flags, sent: Mutex::default() }
    }
}

impl Login {
    pub fn exists(&self) -> bool {
        self.file.exists()
    }

    /// False if there was none.
    pub async fn remove(&self) -> Result<bool> {
        if !self.exists() {
            return Ok(false);
        }
        let _turn = take_turn(&self.file).await?;
        let doing = format!("cannot remove {}", self.file.display());
        std::fs::remove_file(&self.file).context(doing).map(|()| true)
    }

    pub(super) async fn save(&self, grant: &Grant) -> Result<()> {
        let _turn = take_turn(&self.file).await?;
        write(&self.file, grant)
    }

    /// The access token to send, refreshed if it is about to expire.
    pub async fn token(&self) -> Option<String> {
        let grant = read(&self.file)?;
        let fresh = if grant.is_due() { self.replace(&grant.access_token).await } else { None };
        Some(fresh.unwrap_or_else(|| self.remember(grant.access_token)))
    }

    /// Another token, in place of one that has expired or was turned down.
    pub async fn replace(&self, stale: &str) -> Option<String> {
        // In a task of its own: a refresh token works once, so a cancelled request must not lose
        // the next one.
        let refreshing = tokio::spawn(refresh(self.file.clone(), stale.to_owned()));
        let fresh = refreshing.await.ok()?.unwrap_or_else(|error| {
            log_line("warning", format_args!("cannot refresh a server's token: {error}"));
            None
        });
        fresh.map(|token| self.remember(token))
    }

    /// A server's message, without the tokens that it was sent. Some repeat a request's headers.
    pub fn without_tokens(&self, mut frame: Bytes) -> Bytes {
        for token in lock(&self.sent).iter().filter(|token| token.len() >= MIN_SEARCHED_BYTES) {
            for spelling in [token.clone(), token.replace('/', "\\/")] {
                if memchr::memmem::find(&frame, spelling.as_bytes()).is_some() {
                    frame = String::from_utf8_lossy(&frame).replace(&spelling, REMOVED).into();
                }
            }
        }
        frame
    }

    fn remember(&self, token: String) -> String {
        let mut sent = lock(&self.sent);
        if !sent.contains(&token) {
            sent.push_front(token.clone());
            sent.truncate(REMEMBERED_TOKENS);
        }
        token
    }
}

async fn refresh(file: PathBuf, stale: String) -> Result<Option<String>> {
    let _turn = take_turn(&file).await?;
    let Some(mut grant) = read(&file) else { return Ok(None) };
    if grant.access_token != stale {
        return Ok(Some(grant.access_token));
    }
    let Some(token) = grant.refresh_token.clone() else { return Ok(None) };
    let error = match grant.refreshed(token).await {
        Ok(fresh) => return write(&file, &fresh).map(|()| Some(fresh.access_token)),
        Err(RefreshError::Refused(error)) => {
            grant.refresh_token = None;
            error
        }
        Err(RefreshError::Failed(error)) => {
            grant.refresh_at = Some(Time::now().plus(RETRY_PAUSE));
            error
        }
    };
    write(&file, &grant).and(Err(error))
}

/// Two proxies that used one refresh token would be taken for a thief, and both be signed out.
async fn take_turn(file: &Path) -> Result<File> {
    state::create_private_folder(folder_of(file))?;
    let doing = format!("cannot lock {}", file.display());
    let turn = state::open_private(&file.with_extension("lock")).context(&doing)?;
    let waiting = async {
        while turn.try_lock().is_err() {
            sleep(LOCK_POLL).await;
        }
    };
    timeout(LOCK_DEADLINE, waiting).await.context(&doing).map(|()| turn)
}

/// A file that is damaged counts as none, and the next sign-in replaces it.
fn read(file: &Path) -> Option<Grant> {
    serde_json::from_slice(&std::fs::read(file).ok()?).ok()
}

fn write(file: &Path, grant: &Grant) -> Result<()> {
    let written = || {
        let mut draft = tempfile::NamedTempFile::new_in(folder_of(file))?;
        draft.write_all(&serde_json::to_vec(grant)?)?;
        draft.as_file().sync_all()?;
        draft.persist(file).map(drop).map_err(std::io::Error::from)
    };
    written().context(format_args!("cannot write {}", file.display()))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
