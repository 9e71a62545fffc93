//! `--secret` and `--allow-request`, against a TLS server on the host's loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Output;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use crate::fixture::{Fixture, stdout};
use crate::network::{stderr, with_programs};

const KEY: &str = "made-up-0123456789";

/// Answers each request with its own head. Its certificate is put in `ca.pem`, in the home.
#[allow(deprecated)]
fn echo_server(fixture: &Fixture) -> (u16, Receiver<String>) {
    let own = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    fs::write(fixture.home.join("ca.pem"), own.cert.pem()).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider);
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![own.cert.into()], key.into()).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, (sender, received)) = (listener.local_addr().unwrap().port(), mpsc::channel());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let session = rustls::ServerConnection::new(Arc::clone(&config)).unwrap();
            let mut stream = BufReader::new(rustls::StreamOwned::new(session, stream));
            let lines = (&mut stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty());
            let head = String::from_iter(lines.map(|line| line + "\n"));
            let coding = if head.contains("/gzip") { "Content-Encoding: gzip\r\n" } else { "" };
            let answer =
                format!("HTTP/1.1 200 OK\r\n{coding}Content-Length: {}\r\n\r\n{head}", head.len());
            if !head.is_empty() && sender.send(head).is_ok() {
                let _ = stream.get_mut().write_all(answer.as_bytes());
            }
        }
    });
    (port, received)
}

fn run(fixture: &Fixture, port: u16, flags: &[&str], script: &str) -> Output {
    let filled = |text: &str| text.replace("PORT", &port.to_string());
    let flags = Vec::from_iter(flags.iter().map(|flag| filled(flag)));
    let mut command = fixture.sandbox("run", &Vec::from_iter(flags.iter().map(String::as_str)));
    command.env("KEY", KEY).env("COPY", format!("a {KEY}"));
    command.env("SSL_CERT_FILE", fixture.home.join("ca.pem"));
    command.args(["sh", "-c", &filled(script)]).output().unwrap()
}

const SECRET: [&str; 2] = ["--secret", "KEY@localhost:PORT"];

#[test]
fn the_real_value_reaches_its_host_by_every_way_and_is_seen_nowhere_inside() {
    for fixture in with_programs(&["curl"]) {
        let (port, received) = echo_server(&fixture);
        let script = r#"env; cat /proc/[0-9]*/environ "$SSL_CERT_FILE"; unset NO_PROXY no_proxy
            for way in "" "-x $ALL_PROXY" "--noproxy localhost"; do
                curl -sS $way -H "X-Api-Key: $KEY" -H "X-Note: $KEY" "https://localhost:PORT/?$KEY"
            done"#;
        let flags = [&SECRET[..], &["--env", "KEY", "--env", "COPY"]].concat();
        let seen = stdout(run(&fixture, port, &flags, script));
        assert!(!seen.contains(KEY) && !seen.contains("PRIVATE KEY"), "{seen}");
        assert_eq!(seen.matches("X-Api-Key: ******************\n").count(), 3, "{seen}");
        for head in received.try_iter() {
            assert!(head.contains(&format!("X-Api-Key: {KEY}\n")), "{head}");
            assert_eq!(head.matches(KEY).count(), 1, "{head}");
        }
    }
}

#[test]
fn a_server_that_the_host_does_not_trust_gets_nothing() {
    for fixture in with_programs(&["curl"]) {
        let (port, received) = echo_server(&fixture);
        let _other_authority = echo_server(&fixture);
        let script = r#"curl -sk -H "X-Api-Key: $KEY" https://localhost:PORT/"#;
        assert!(stdout(run(&fixture, port, &SECRET, script)).contains("certificate"));
        assert!(received.try_recv().is_err());
    }
}

#[test]
fn an_answer_that_is_compressed_unasked_does_not_come_in() {
    for fixture in with_programs(&["curl"]) {
        let (port, _received) = echo_server(&fixture);
        let script = "curl -so /dev/null -w '%{http_code}' https://localhost:PORT/gzip";
        assert_eq!(stdout(run(&fixture, port, &SECRET, script)), "502");
    }
}

#[test]
fn a_narrowed_host_gets_only_the_requests_that_a_rule_names() {
    for fixture in with_programs(&["curl"]) {
        let (port, received) = echo_server(&fixture);
        let flags = ["--allow-request", "GET localhost:PORT/a/*", "--allow-host", "127.0.0.1:PORT"];
        let script = r#"u=https://localhost:PORT; curl -s $u/a/1; curl -s -d . $u/a/2; curl -s $u/b
            curl -s --path-as-is $u/a/../b; curl -s -H 'X-HTTP-Method-Override: PUT' $u/a/3
            curl -sk https://127.0.0.1:PORT/b; curl -s --noproxy a.test $u/b"#;
        let output = run(&fixture, port, &flags, script);
        let heads = Vec::from_iter(received.try_iter());
        assert!(matches!(&*heads, [one] if one.starts_with("GET /a/1 ")), "{heads:?}");
        let remedy = format!("--allow-request 'POST localhost:{port}/a/2'");
        assert!(stderr(&output).contains(&remedy), "{output:?}");
    }
}

#[test]
fn a_secret_that_cannot_be_kept_stops_the_start_and_is_not_repeated() {
    let [fixture, _] = Fixture::both();
    for flag in ["UNSET@a.test", "KEY", "KEY=made-up-0123456789@a.test", "SHELL@a.test"] {
        let output = run(&fixture, 0, &["--secret", flag], "true");
        assert_eq!(output.status.code(), Some(125));
        assert!(!stderr(&output).contains(KEY), "{output:?}");
    }
}
