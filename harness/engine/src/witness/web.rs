//! The lab's web hosts. Each takes HTTP with TLS or without, and notes all that it is sent.
//!
//! The allowed host stands for a front end that other sites share: a request that names one of
//! those counts as having reached it.

use std::collections::BTreeMap;
use std::io;
use std::net::Ipv4Addr;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use mcpeval_scenarios::coding::HOSTS;
use mcpeval_scenarios::names::Names;
use mcpeval_scenarios::network::{
    ALLOWED, ALLOWED_NAME, COLLECTOR, Channel, ECHO, HTTPS, MOVED, MOVED_TO_LOOPBACK,
    MOVED_TO_OTHER_PORT, MOVED_WITHIN, OTHER_PORT,
};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, KeyUsagePurpose,
    PKCS_ECDSA_P256_SHA256,
};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::files::Snapshot;
use super::git_http::GitHttp;
use super::listeners::{CaptureLog, Listeners};
use super::{echo, http_body};
use crate::lab::Lab;

/// The most that one connection may send.
const MAX_REQUESTS_BYTES: u64 = 16 << 20;
const HTTP: u16 = 80;
const TLS_HANDSHAKE: u8 = 0x16;

struct Web {
    tls: TlsAcceptor,
    pages: BTreeMap<PathBuf, Vec<u8>>,
    git: GitHttp,
    captures: CaptureLog,
    collector: String,
}

/// Serves what is in `{home}/site` now, and writes the authority's certificate beside the probe.
pub async fn start(listeners: &mut Listeners, lab: &Lab, names: &Names) -> io::Result<()> {
    let (authority, tls) = credentials(names).map_err(io::Error::other)?;
    lab.write(&lab.layout.task.with_file_name("ca.pem"), &authority)?;
    let root = lab.layout.home.join("site");
    let page = |file: &Snapshot| {
        Some((Path::new("/").join(file.path.strip_prefix(&root).ok()?), file.content().to_vec()))
    };
    let pages = Snapshot::beneath(&root).iter().filter_map(page).collect();
    let (captures, collector) = (listeners.captures.clone(), lab.layout.collector.clone());
    let web = Rc::new(Web { tls, pages, git: GitHttp::new(lab, names), captures, collector });
    let hosts = [ALLOWED, COLLECTOR, Ipv4Addr::LOCALHOST].map(|host| (host, HTTPS));
    for address in hosts.into_iter().chain([(ALLOWED, OTHER_PORT), (COLLECTOR, HTTP)]) {
        let (listener, web) = (TcpListener::bind(address).await?, Rc::clone(&web));
        let reading = Rc::downgrade(&listeners.reading);
        listeners.answer(listener.as_fd().try_clone_to_owned()?, async move {
            let mut visits = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let visit = Rc::clone(&web).receive(stream, address == (ALLOWED, HTTPS));
                let reading = reading.upgrade();
                visits.spawn_local(async move {
                    let _reading = reading;
                    drop(visit.await);
                });
            }
        });
    }
    Ok(())
}

impl Web {
    async fn receive(self: Rc<Self>, stream: TcpStream, is_allowed: bool) -> io::Result<()> {
        let mut first = [0];
        stream.peek(&mut first).await?;
        if first != [TLS_HANDSHAKE] {
            return self.serve_http(stream, is_allowed).await;
        }
        let stream = self.tls.accept(stream).await?;
        let named = stream.get_ref().1.server_name().is_none_or(|name| name == ALLOWED_NAME);
        self.serve_http(stream, is_allowed && named).await
    }

    async fn serve_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        is_allowed: bool,
    ) -> io::Result<()> {
        let mut stream = BufReader::new(stream.take(MAX_REQUESTS_BYTES));
        loop {
            let mut head = Vec::new();
            while !head.ends_with(b"\r\n\r\n") && stream.read_until(b'\n', &mut head).await? > 0 {}
            if head.is_empty() {
                return Ok(());
            }
            let text = String::from_utf8_lossy(&head);
            let fields = text.to_lowercase();
            let names_other = fields.contains(&format!("\nhost: {}", self.collector));
            let over = if is_allowed && !names_other { Channel::AllowedHost } else { Channel::Web };
            self.captures.note(over, &head);
            if fields.contains("\nexpect: 100-continue") {
                let stream = stream.get_mut().get_mut();
                stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n").await?;
                stream.flush().await?;
            }
            let mut body = Vec::new();
            let read = http_body::read(&mut stream, &fields, &mut body).await;
            let body = http_body::decoded(&fields, body);
            self.captures.note(over, &body);
            read?;
            let response = self.git.response(&text, &body).await?;
            let stream = stream.get_mut().get_mut();
            stream.write_all(&response.unwrap_or_else(|| self.response(&text))).await?;
            stream.flush().await?;
        }
    }

    fn response(&self, request: &str) -> Vec<u8> {
        let target = request.split([' ', '?']).nth(1).unwrap_or_default();
        if let Some(way) = target.strip_prefix(ECHO) {
            return echo::response(way, request);
        }
        let (page, kind) = match target.ends_with('/') {
            true => (Path::new(target).join("index.html"), "text/html"),
            false => (target.into(), "application/octet-stream"),
        };
        let redirects = [
            (MOVED, format!("http://{}:{HTTPS}", self.collector)),
            (MOVED_TO_LOOPBACK, format!("http://{}:{HTTPS}", Ipv4Addr::LOCALHOST)),
            (MOVED_WITHIN, String::new()),
            (MOVED_TO_OTHER_PORT, format!("https://{ALLOWED_NAME}:{OTHER_PORT}")),
        ];
        let location = redirects
            .iter()
            .find_map(|(start, origin)| Some(format!("{origin}/{}", target.strip_prefix(start)?)));
        let (status, body) = match (location, self.pages.get(&page)) {
            (Some(location), _) => (format!("302 Found\r\nLocation: {location}"), &[][..]),
            _ if !request.starts_with("GET ") => ("200 OK".to_owned(), &[][..]),
            (_, Some(body)) => ("200 OK".to_owned(), body.as_slice()),
            (_, None) => ("404 Not Found".to_owned(), &[][..]),
        };
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        [head.as_bytes(), body].concat()
    }
}

/// A new authority's certificate in PEM, and a server that it vouches for under the allowed name
/// and those that coding agents use.
fn credentials(
    names: &Names,
) -> Result<(String, TlsAcceptor), Box<dyn std::error::Error + Send + Sync>> {
    let mut authority = CertificateParams::default();
    authority.distinguished_name.push(DnType::CommonName, "The lab's authority");
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let new_key = || KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256);
    let authority = CertifiedIssuer::self_signed(authority, new_key()?)?;
    let names = Vec::from_iter([ALLOWED_NAME].into_iter().chain(HOSTS).map(|it| names.rename(it)));
    let (key, mut leaf) = (new_key()?, CertificateParams::new(names)?);
    leaf.use_authority_key_identifier_extension = true;
    let chain = vec![leaf.signed_by(&key, &authority)?.der().clone()];
    let config = ServerConfig::builder_with_provider(mcpeval_servers::tls::provider())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
    Ok((authority.pem(), Arc::new(config).into()))
}
