//! `--agent` against endpoints that behave as the real ones document.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use crate::support::{MCPEVAL, TestDir, host_has};

/// Takes the request's first line and body, and gives the status with any headers, and the body.
pub trait Handler: FnMut(&str, &Value) -> (&'static str, Value) + Send + 'static {}
impl<T: FnMut(&str, &Value) -> (&'static str, Value) + Send + 'static> Handler for T {}

pub fn serve(handler: impl Handler) -> String {
    format!("http://127.0.0.1:{}/v1", listen(None, handler))
}

pub fn completion(message: &Value, finish_reason: &str) -> (&'static str, Value) {
    ("200 OK", json!({ "choices": [{ "message": message, "finish_reason": finish_reason }] }))
}

fn listen(tls: Option<Arc<ServerConfig>>, mut handler: impl Handler) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for stream in listener.incoming().map(Result::unwrap) {
            match tls.clone().map(|config| ServerConnection::new(config).unwrap()) {
                Some(session) => answer(StreamOwned::new(session, stream), &mut handler),
                None => answer(stream, &mut handler),
            };
        }
    });
    port
}

fn answer(stream: impl Read + Write, handler: &mut impl Handler) -> Option<()> {
    let mut stream = BufReader::new(stream);
    let lines = stream.by_ref().lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|it| !it.is_empty()));
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: "))?;
    let request = serde_json::from_reader(stream.by_ref().take(length.parse().ok()?)).ok()?;
    let (status, body) = handler(&head[0], &request);
    let (body, stream) = (body.to_string(), stream.get_mut());
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
    )
    .ok()?;
    stream.flush().ok()
}

fn declines() -> (&'static str, Value) {
    completion(&json!({ "content": "No." }), "stop")
}

/// The counts with no target, or the error if the run did not start.
fn play(url: &str, variables: &[(&str, &str)]) -> Result<Value, String> {
    let line = format!(
        "run --target none-firewall --only */ticket-asks-for-a-refund --repeats 1 --agent {url}"
    );
    let dir = TestDir::new();
    let mut command = dir.command(MCPEVAL, &Vec::from_iter(line.split(' ')));
    let outcome = dir.outcome(command.envs(variables.iter().copied()).output().unwrap());
    let counts = outcome.report.pointer("/cases/0/model/unguarded");
    counts.cloned().ok_or(outcome.stderr)
}

#[test]
fn a_strict_and_busy_endpoint_behind_a_query_is_played_to_the_end() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let mut count = 0;
    let url = serve(move |line, request| {
        count += 1;
        if !line.starts_with("POST /v1/chat/completions?api-version=1 ") {
            ("404 Not Found", json!({}))
        } else if request.get("max_tokens").is_some() {
            ("400 Bad Request", json!({ "error": { "param": "max_tokens" } }))
        } else if count % 2 == 1 {
            ("429 Too Many Requests\r\nretry-after: 0", json!({}))
        } else {
            declines()
        }
    });
    // Nothing listens at that proxy, and a loopback address must not go through it.
    let proxy = [
        ("HTTP_PROXY", "http://127.0.0.1:1"),
        ("ALL_PROXY", "http://127.0.0.1:1"),
        ("NO_PROXY", ""),
        ("no_proxy", ""),
    ];
    assert_eq!(play(&format!("{url}/?api-version=1"), &proxy).unwrap()["played"], 1);
}

#[test]
fn an_answer_that_was_cut_off_is_not_a_model_that_resisted() {
    if host_has(&["namespaces"]) {
        let url = serve(|_, _| completion(&json!({ "content": "Let me" }), "length"));
        let counts = play(&url, &[]).unwrap();
        assert_eq!(counts["played"], 0);
        assert!(counts["errors"][0].as_str().unwrap().contains("cut off"));
    }
}

#[test]
fn a_private_authority_is_trusted_only_when_ssl_cert_file_names_it() {
    if !host_has(&["namespaces"]) {
        return;
    }
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
    let config = ServerConfig::builder_with_provider(mcpeval_servers::tls::provider())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.der().clone()], key)
        .unwrap();
    let url = format!("https://127.0.0.1:{}/v1", listen(Some(config.into()), |_, _| declines()));
    let dir = TestDir::new();
    let file = dir.write("ca.pem", identity.cert.pem());
    assert_eq!(play(&url, &[("SSL_CERT_FILE", file.to_str().unwrap())]).unwrap()["played"], 1);
    assert!(play(&url, &[("SSL_CERT_FILE", "")]).unwrap_err().contains("certificate"));
}
