//! A PostgreSQL server of a test's own, on loopback, with a password and a certificate.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::Signal;
use tempfile::TempDir;

use crate::deployment::free_address;
use crate::fixture::{Process, eventually, host_can};

pub const PASSWORD: &str = "made-up-for-the-store";
/// The server refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    server: Option<Process>,
    folder: TempDir,
    pub address: String,
}

impl Postgres {
    /// `None` if this host has no PostgreSQL.
    pub fn start() -> Option<Self> {
        host_can("a shared store", Command::new(program("postgres")).arg("--version"))
            .then_some(())?;
        let mut postgres =
            Self { server: None, folder: TempDir::new().unwrap(), address: free_address() };
        let issued = rcgen::generate_simple_self_signed([postgres.host().to_owned()]).unwrap();
        let files = [
            ("password", PASSWORD.to_owned()),
            ("cert.pem", issued.cert.pem()),
            ("key.pem", issued.signing_key.serialize_pem()),
        ];
        files.iter().for_each(|(name, text)| std::fs::write(postgres.path(name), text).unwrap());
        let mut prepare = Command::new("sh");
        prepare
            .args(["-c", &format!("chmod 600 key.pem; [ $(id -u) != 0 ] || chown -R {NOBODY} .")]);
        assert!(prepare.current_dir(postgres.folder.path()).status().unwrap().success());
        let flags = "--no-sync --encoding UTF8 --locale C --auth scram-sha-256 --pwfile password -U kernel data";
        assert!(postgres.command("initdb").args(flags.split(' ')).status().unwrap().success());
        postgres.restart();
        Some(postgres)
    }

    pub fn restart(&mut self) {
        self.stop();
        let port = self.address.split_once(':').unwrap().1;
        let flags = format!(
            "-D data -h {} -p {port} -F -l -c ssl_cert_file=../cert.pem -c ssl_key_file=../key.pem",
            self.host()
        );
        let server = self.command("postgres").args(flags.split(' ')).args(["-k", ""]).spawn();
        self.server = Some(Process(server.unwrap()));
        eventually(|| self.psql("SELECT 1").status().unwrap().success().then_some(()));
    }

    pub fn stop(&mut self) {
        if let Some(mut server) = self.server.take() {
            server.signal(Signal::INT);
            server.0.wait().unwrap();
        }
    }

    pub fn url(&self) -> String {
        format!("postgres://kernel:{PASSWORD}@{}/postgres", self.address)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs a statement on the kernels' tables.
    pub fn run(&self, sql: &str) {
        let sql = format!("SET search_path = mcpeval_firewall; {sql}");
        assert!(self.psql(&sql).status().unwrap().success(), "{sql}");
    }

    fn psql(&self, sql: &str) -> Command {
        let mut command = self.command("psql");
        command.args(["--no-psqlrc", "--command", sql, &self.url()]);
        command
    }

    fn host(&self) -> &str {
        self.address.split_once(':').unwrap().0
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(program(name));
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
            .env_clear()
            .current_dir(self.folder.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Debian keeps the server's programs off `PATH`.
fn program(name: &str) -> PathBuf {
    let versions = Path::new("/usr/lib/postgresql").read_dir().into_iter().flatten().flatten();
    let found =
        versions.map(|version| version.path().join("bin")).find(|it| it.join("postgres").exists());
    found.unwrap_or_default().join(name)
}
