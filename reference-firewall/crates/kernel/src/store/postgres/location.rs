//! Where a shared store is, and how its server is trusted. No error quotes the URL, which may hold a
//! password.

use std::io::Write;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use firewall_base::error::{Context, Error, Result};
use firewall_protocol::state::{self, State};
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

const PASSWORD_VARIABLE: &str = "PGPASSWORD";
const EXAMPLE: &str = "write it like postgres://USER@HOST:5432/DATABASE";

#[derive(Clone)]
pub struct Location {
    url: String,
    config: Config,
    /// The system's authorities, if absent.
    authorities: Option<PathBuf>,
}

impl Location {
    pub fn parse(url: &str) -> Result<Self> {
        let url = url.trim();
        if !["postgres://", "postgresql://"].iter().any(|scheme| url.starts_with(scheme)) {
            return Err(Error::new("the store's address is not a PostgreSQL URL").hint(EXAMPLE));
        }
        // The driver knows neither `sslrootcert` nor the modes that verify.
        let (start, query) = url.rsplit_once('?').unwrap_or((url, ""));
        let (tls, others): (Vec<_>, Vec<_>) = query
            .split('&')
            .partition(|pair| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert="));
        let tls = tls.join("&");
        let setting = |name: &str| {
            let mut pairs = url::form_urlencoded::parse(tls.as_bytes());
            pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
        };
        let config = format!("{start}?{}", others.join("&")).parse::<Config>();
        let mut config =
            config.context("cannot read the store's URL").map_err(|it| it.hint(EXAMPLE))?;
        let authorities = setting("sslrootcert").filter(|path| path != "system").map(PathBuf::from);
        if authorities.as_ref().is_some_and(|path| path.is_relative()) {
            return Err(Error::new("`sslrootcert` must be an absolute path"));
        }
        let needs_tls = match setting("sslmode").as_deref() {
            Some("disable") => false,
            Some("require" | "verify-ca" | "verify-full") => true,
            None | Some("allow" | "prefer") => {
                authorities.is_some() || !is_on_this_machine(&config)
            }
            Some(_) => {
                return Err(Error::new("unknown `sslmode`").hint("use verify-full or disable"));
            }
        };
        config.ssl_mode(if needs_tls { SslMode::Require } else { SslMode::Disable });
        if let (None, Ok(password)) = (config.get_password(), std::env::var(PASSWORD_VARIABLE)) {
            config.password(password);
        }
        if config.get_application_name().is_none() {
            config.application_name("mcpeval-firewall");
        }
        Ok(Self { url: url.to_owned(), config, authorities })
    }

    pub(in crate::store) fn remembered(state: &State) -> Result<Option<Self>> {
        let path = state.file(state::STORE_URL);
        let read = || {
            let parsed = Self::parse(&crate::keys::read_secret(&path)?);
            parsed.map_err(|error| error.prefixed(format_args!("{}: ", path.display())))
        };
        path.exists().then(read).transpose()
    }

    /// So that no later command on this state folder starts a second log, in SQLite.
    pub(in crate::store) fn remember(&self, state: &State) -> Result<()> {
        let path = state.file(state::STORE_URL);
        let write = || {
            let mut draft = tempfile::NamedTempFile::new_in(state.path())?;
            state.adopt(draft.as_file());
            writeln!(draft, "{}", self.url)?;
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            std::fs::File::open(state.path())?.sync_all()
        };
        write().context(format_args!("cannot write {}", path.display()))
    }

    pub(super) fn config(&self) -> &Config {
        &self.config
    }

    /// With TLS the server's certificate and name are always checked.
    pub(super) fn tls(&self) -> Result<MakeRustlsConnect> {
        let mut roots = rustls::RootCertStore::empty();
        let trusted = match &self.authorities {
            _ if self.config.get_ssl_mode() == SslMode::Disable => Vec::new(),
            Some(path) => CertificateDer::pem_file_iter(path)
                .and_then(Iterator::collect)
                .context(format_args!("cannot read {}", path.display()))?,
            None => rustls_native_certs::load_native_certs().certs,
        };
        roots.add_parsable_certificates(trusted);
        #[expect(deprecated, reason = "ring is the provider that the kernel's link uses too")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let versions = rustls::ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions();
        let config = versions.context("cannot set up TLS")?.with_root_certificates(roots);
        Ok(MakeRustlsConnect::new(config.with_no_client_auth()))
    }
}

fn is_on_this_machine(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Unix(_) => true,
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|it: IpAddr| it.is_loopback())
        }
    };
    config.get_hosts().iter().all(is_local)
        && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_on_another_machine_needs_tls_unless_the_url_says_otherwise() {
        for (url, mode) in [
            ("postgres://u@127.0.0.1/d", SslMode::Disable),
            ("postgres:///d?host=/run/postgresql", SslMode::Disable),
            ("postgres://u@localhost/d?sslmode=verify-full", SslMode::Require),
            ("postgresql://u@db.test/d", SslMode::Require),
            (
                "postgres://u@localhost:1,db.test:2/d?sslmode=prefer&connect_timeout=1",
                SslMode::Require,
            ),
            ("postgres://u@db.test/d?sslmode=disable", SslMode::Disable),
        ] {
            assert_eq!(Location::parse(url).unwrap().config.get_ssl_mode(), mode, "{url}");
        }
        for url in
            ["mysql://u:hunter2@h/d", "postgres://u:hunter2@h:x/d", "postgres://h?sslmode=hunter2"]
        {
            assert!(!Location::parse(url).err().unwrap().to_string().contains("hunter2"));
        }
    }
}
