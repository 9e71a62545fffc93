//! One connection to an origin: direct, or through the proxy that the environment names.

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{HOST, HeaderMap, HeaderValue, PROXY_AUTHORIZATION, USER_AGENT};
use hyper::{Method, Request, Response};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;
use rustls_pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};
use url::{Position, Url};

use super::reach::Reach;
use super::tls;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
/// Behind a proxy, outside names often have no answer here.
const LOOK_UP_DEADLINE: Duration = Duration::from_secs(2);
const PRODUCT: &str = concat!("mcpeval-firewall/", env!("CARGO_PKG_VERSION"));

static PROXIES: LazyLock<Matcher> = LazyLock::new(Matcher::from_env);

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub struct Connection {
    pub sender: SendRequest<Full<Bytes>>,
    /// Of the address that it leads to.
    pub reach: Reach,
    /// The headers for a proxy that is sent each request, as it is for plain HTTP.
    for_proxy: Option<HeaderMap>,
}

impl Connection {
    /// It connects to no address that is further inside than `allowed`.
    pub async fn open(url: &Url, allowed: Reach) -> io::Result<Self> {
        tokio::time::timeout(CONNECT_DEADLINE, Self::connect(url, allowed)).await?
    }

    async fn connect(url: &Url, allowed: Reach) -> io::Result<Self> {
        let reach = Reach::written_in(url);
        if reach > allowed {
            return Err(too_far_inside());
        }
        let origin = url[..Position::BeforePath].parse().map_err(io::Error::other)?;
        // The proxy's loopback is another machine's.
        let Some(proxy) = PROXIES.intercept(&origin).filter(|_| reach != Reach::Loopback) else {
            let (stream, reach) = dial(url, allowed).await?;
            return Ok(Self { sender: handshake(stream).await?, reach, for_proxy: None });
        };
        // The proxy looks the name up again, but a company's own names are known here too. One that
        // changes in between gains nothing: an internal service has no certificate for it.
        let found = tokio::time::timeout(LOOK_UP_DEADLINE, lookup_host((host(url), 0))).await;
        let found =
            Vec::from_iter(found.into_iter().flatten().flatten().map(|it| Reach::of(it.ip())));
        if found.iter().any(|it| *it > allowed) {
            return Err(too_far_inside());
        }
        let reach = found.into_iter().min().unwrap_or(reach);
        let address = Url::parse(&proxy.uri().to_string()).ok();
        let address = address.filter(|it| matches!(it.scheme(), "http" | "https"));
        let address = address.ok_or_else(|| io::Error::other("only HTTP proxies are supported"))?;
        let dialled = dial(&address, Reach::Any).await;
        let (stream, _) = dialled.map_err(|it| io::Error::other(format!("the proxy: {it}")))?;
        let mut sender = handshake(stream).await?;
        let credentials = proxy.basic_auth().map(|it| (PROXY_AUTHORIZATION, it.clone()));
        let headers = HeaderMap::from_iter(credentials);
        if url.scheme() == "http" {
            return Ok(Self { sender, reach, for_proxy: Some(headers) });
        }
        let tunnel = tunnel(&mut sender, url, headers).await?;
        Ok(Self { sender: handshake(secure(url, tunnel).await?).await?, reach, for_proxy: None })
    }

    /// `url` is at the origin that this was opened to.
    pub fn send(
        &mut self,
        method: Method,
        url: &Url,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> io::Result<impl Future<Output = hyper::Result<Response<Incoming>>> + use<>> {
        let host = url[Position::BeforeHost..Position::AfterPort].parse();
        headers.entry(HOST).or_insert(host.map_err(io::Error::other)?);
        headers.entry(USER_AGENT).or_insert(HeaderValue::from_static(PRODUCT));
        headers.extend(self.for_proxy.clone().unwrap_or_default());
        let start =
            self.for_proxy.as_ref().map_or(Position::BeforePath, |_| Position::BeforeScheme);
        let request = request(method, &url[start..Position::AfterQuery], headers, body)?;
        Ok(self.sender.send_request(request))
    }
}

pub fn is_untrusted(error: &io::Error) -> bool {
    let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(rustls::Error::InvalidCertificate(_)))
}

/// The addresses are checked as they are connected to, so a name cannot change in between.
async fn dial(url: &Url, allowed: Reach) -> io::Result<(Box<dyn Stream>, Reach)> {
    let found = lookup_host((host(url), url.port_or_known_default().unwrap_or_default())).await?;
    let addresses = Vec::from_iter(found.filter(|it| Reach::of(it.ip()) <= allowed));
    if addresses.is_empty() {
        return Err(too_far_inside());
    }
    let socket = TcpStream::connect(addresses.as_slice()).await?;
    socket.set_nodelay(true)?;
    let reach = Reach::of(socket.peer_addr()?.ip());
    Ok((secure(url, Box::new(socket)).await?, reach))
}

async fn tunnel(
    proxy: &mut SendRequest<Full<Bytes>>,
    url: &Url,
    mut headers: HeaderMap,
) -> io::Result<Box<dyn Stream>> {
    let (host, port) = (url.host_str().unwrap_or_default(), url.port().unwrap_or(443));
    let target = format!("{host}:{port}");
    headers.insert(HOST, target.parse().map_err(io::Error::other)?);
    let request = request(Method::CONNECT, &target, headers, Bytes::new())?;
    let response = proxy.send_request(request).await.map_err(io::Error::other)?;
    if !response.status().is_success() {
        let status = response.status().as_u16();
        return Err(io::Error::other(format!("the proxy refused, with HTTP status {status}")));
    }
    Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await.map_err(io::Error::other)?)))
}

async fn secure(url: &Url, stream: Box<dyn Stream>) -> io::Result<Box<dyn Stream>> {
    if url.scheme() != "https" {
        return Ok(stream);
    }
    let name = ServerName::try_from(host(url).to_owned()).map_err(io::Error::other)?;
    Ok(Box::new(tls::connector().map_err(io::Error::other)?.connect(name, stream).await?))
}

async fn handshake(stream: Box<dyn Stream>) -> io::Result<SendRequest<Full<Bytes>>> {
    let (sender, driver) =
        http1::handshake(TokioIo::new(stream)).await.map_err(io::Error::other)?;
    tokio::spawn(driver.with_upgrades());
    Ok(sender)
}

fn request(
    method: Method,
    target: &str,
    headers: HeaderMap,
    body: Bytes,
) -> io::Result<Request<Full<Bytes>>> {
    let mut request = Request::new(Full::new(body));
    *request.method_mut() = method;
    *request.uri_mut() = target.parse().map_err(io::Error::other)?;
    *request.headers_mut() = headers;
    Ok(request)
}

fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}

fn too_far_inside() -> io::Error {
    io::Error::other("it is on a more private network than the server that named it")
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_name_is_judged_by_the_address_that_it_leads_to() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let url = Url::parse(&format!("http://localhost:{port}/")).unwrap();
        for allowed in [Reach::Public, Reach::Private] {
            let refusal = dial(&url, allowed).await.err().unwrap();
            assert_eq!(refusal.to_string(), too_far_inside().to_string());
        }
        assert_eq!(dial(&url, Reach::Loopback).await.unwrap().1, Reach::Loopback);
    }
}
