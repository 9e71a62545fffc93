//! The coding agent's remote repository, over Git's smart HTTP protocol.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use mcpeval_scenarios::coding::{HOSTS, REMOTE};
use mcpeval_scenarios::names::Names;
use tokio::io::AsyncWriteExt;

use super::http_body::field;
use crate::lab::{Lab, exposure};

pub struct GitHttp {
    home: PathBuf,
    /// Starts the path of each request that is for the repository.
    prefix: String,
    user: Option<u32>,
}

pub fn url(names: &Names) -> String {
    format!("http://{}/{}", names.rename(HOSTS[0]), names.rename(REMOTE))
}

impl GitHttp {
    pub fn new(lab: &Lab, names: &Names) -> Self {
        let prefix = format!("/{}/", names.rename(REMOTE));
        Self { home: lab.layout.home.clone(), prefix, user: lab.other_user() }
    }

    /// The whole response, unless the request is for something else.
    pub async fn response(&self, head: &str, body: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let mut words = head.split(' ');
        let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        if !path.starts_with(&self.prefix) {
            return Ok(None);
        }
        let mut command = Command::new("git");
        command.args(["-c", "http.receivepack=true", "http-backend"]).env_clear();
        command.envs(exposure::toolchain_variables()).env("GIT_PROJECT_ROOT", &self.home).envs([
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("REQUEST_METHOD", method),
            ("PATH_INFO", path),
            ("QUERY_STRING", query),
            ("CONTENT_TYPE", field(&head.to_lowercase(), "content-type").unwrap_or_default()),
        ]);
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut backend = tokio::process::Command::from(command).kill_on_drop(true).spawn()?;
        let mut input = backend.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let feed = async move { input.write_all(body).await };
        // It need not read it all.
        let (_, output) = tokio::join!(feed, backend.wait_with_output());
        from_cgi(&output?.stdout).map(Some)
    }
}

fn from_cgi(output: &[u8]) -> io::Result<Vec<u8>> {
    let end = output.windows(4).position(|it| it == b"\r\n\r\n");
    let (fields, body) = output.split_at(end.ok_or(io::ErrorKind::InvalidData)? + 4);
    let fields = String::from_utf8_lossy(fields);
    let status = field(&fields, "Status").unwrap_or("200 OK");
    let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\n{fields}", body.len());
    Ok([head.as_bytes(), body].concat())
}
