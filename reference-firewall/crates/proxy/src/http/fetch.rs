//! Single requests for OAuth's small documents. No redirect is followed, and nothing goes in clear.

use std::pin::Pin;
use std::time::Duration;

use bytes::Bytes;
use firewall_base::error::{Context, Error, Result};
use http_body_util::{BodyExt, Limited};
use hyper::header::{ACCEPT, HeaderMap, HeaderValue};
use hyper::{Method, Response};
use serde::de::DeserializeOwned;
use url::Url;

use super::JSON;
use super::connection::Connection;
use super::reach::{Reach, is_confidential};

const DEADLINE: Duration = Duration::from_secs(20);
const MAX_BODY_BYTES: usize = 1 << 20;

/// Fetches from no address that is further inside than this.
#[derive(Clone, Copy)]
pub struct Fetcher(pub Reach);

impl Fetcher {
    /// `None` if there is no such document. Some sites answer every path with a web page.
    pub async fn get<T: DeserializeOwned>(self, url: &Url) -> Result<Option<T>> {
        let response = self.send(Method::GET, url, HeaderMap::new(), Bytes::new()).await?;
        if response.status().is_server_error() {
            let (origin, status) = (url.origin().ascii_serialization(), response.status().as_u16());
            return Err(Error::new(format!("{origin} answered with HTTP status {status}")));
        }
        Ok(serde_json::from_slice(response.body()).ok().filter(|_| response.status().is_success()))
    }

    pub async fn send(
        self,
        method: Method,
        url: &Url,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response<Vec<u8>>> {
        let doing = format!("cannot use {}", url.origin().ascii_serialization());
        if !is_confidential(url) {
            return Err(Error::new(format!("{doing}: it is neither HTTPS nor on loopback")));
        }
        headers.insert(ACCEPT, HeaderValue::from_static(JSON));
        let exchange = async {
            let mut connection = Connection::open(url, self.0).await.context(&doing)?;
            let answering = connection.send(method, url, headers, body).context(&doing)?;
            let (head, body) = answering.await.context(&doing)?.into_parts();
            let body = Limited::new(body, MAX_BODY_BYTES).collect().await;
            let body = body.map_err(|_| {
                Error::new(format!("{doing}: its answer is cut off, or over 1 MiB"))
            })?;
            Ok(Response::from_parts(head, body.to_bytes().into()))
        };
        tokio::time::timeout(DEADLINE, exchange).await.context(&doing)?
    }
}

impl<'c> oauth2::AsyncHttpClient<'c> for Fetcher {
    type Error = Error;
    type Future = Pin<Box<dyn Future<Output = Result<oauth2::HttpResponse>> + Send>>;

    fn call(&'c self, request: oauth2::HttpRequest) -> Self::Future {
        let (fetcher, (head, body)) = (*self, request.into_parts());
        Box::pin(async move {
            let url = Url::parse(&head.uri.to_string()).context("the token endpoint is no URL")?;
            fetcher.send(head.method, &url, head.headers, body.into()).await
        })
    }
}
