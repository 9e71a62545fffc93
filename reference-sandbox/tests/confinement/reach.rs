//! Programs that know of no proxy, the host's own proxy, and published ports.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::fixture::stdout;
use crate::network::{server, stderr, web, with_programs};

/// Answers as a proxy and as the server behind it, and returns the head that the proxy got.
fn company_proxy(mut stream: &TcpStream) -> Vec<u8> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\nhello").unwrap();
    head.into()
}

#[test]
fn a_program_that_ignores_the_proxy_reaches_an_allowed_name_and_no_other() {
    for fixture in with_programs(&["bash"]) {
        // The host's proxy stands in for the network, so that no name is looked up for real.
        let (proxy, asked) = server(company_proxy);
        let script = "cat </dev/tcp/a.cdn.invalid/443; cat </dev/tcp/b.invalid/443
            cat </dev/tcp/a.cdn.invalid/22; cat </dev/tcp/192.0.2.1/443";
        let mut command = fixture.sandbox("run", &["--allow-host", "*.cdn.invalid"]);
        command.env("HTTPS_PROXY", format!("http://me:p%40ss@127.0.0.1:{proxy}/"));
        let output =
            command.env("RES_OPTIONS", "attempts:0").args(["bash", "-c", script]).output().unwrap();
        assert_eq!(output.stdout, b"hello", "{output:?}");
        let heads = Vec::from_iter(asked.try_iter().flat_map(String::from_utf8));
        let due = "CONNECT a.cdn.invalid:443 HTTP/1.1\nHost: a.cdn.invalid:443\n\
                   Proxy-Authorization: Basic bWU6cEBzcw==";
        assert_eq!(heads, [due]);
        for host in ["b.invalid ", "a.cdn.invalid:22 ", "192.0.2.1:443\n"] {
            assert!(stderr(&output).contains(&format!("--allow-host {host}")), "{output:?}");
        }
    }
}

#[test]
fn a_plain_request_is_addressed_to_the_hosts_proxy_whose_login_stays_outside() {
    for fixture in with_programs(&["curl"]) {
        let (proxy, asked) = server(company_proxy);
        let mut command = fixture.sandbox("run", &["--allow-host", "a.invalid"]);
        command
            .env("http_proxy", format!("me:hidden@127.0.0.1:{proxy}"))
            .env("RES_OPTIONS", "attempts:0");
        let script = "curl -s http://a.invalid/b; env | grep hidden; true";
        assert_eq!(stdout(command.args(["sh", "-c", script]).output().unwrap()), "hello");
        assert!(
            asked.recv().unwrap().starts_with(b"GET http://a.invalid:80/b HTTP/1.1\nProxy-Auth")
        );
    }
}

#[test]
fn a_listed_port_of_the_hosts_loopback_is_reached_directly() {
    for fixture in with_programs(&["curl"]) {
        let (port, _received) = server(web);
        let address = format!("127.0.0.1:{port}");
        let script = format!("curl -sS http://{address}/");
        for host in [&address, &format!("localhost:{port}")] {
            assert_eq!(stdout(fixture.shell(&["--allow-host", host], &script)), "hello");
        }
        let refused = fixture.shell(&[], &script);
        assert!(stderr(&refused).contains(&format!("--allow-host {address}")), "{refused:?}");
    }
}

#[test]
fn a_published_port_is_reached_from_the_host() {
    for fixture in with_programs(&["python3"]) {
        let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [outside, inside] = free.map(|it| it.local_addr().unwrap().port());
        let serve = format!(
            "import socket; s = socket.create_server(('127.0.0.1', {inside})); print(flush=True); \
             c = s.accept()[0]; c.sendall(c.makefile('rb').read().upper()); c.close(); input()"
        );
        let flags = ["--publish", &format!("{outside}:{inside}")];
        let running = fixture.paused(&flags, &format!("exec python3 -c \"{serve}\""), "");
        let (mut client, mut answer) =
            (TcpStream::connect(("127.0.0.1", outside)).unwrap(), String::new());
        client.write_all(b"hello").unwrap();
        client.shutdown(std::net::Shutdown::Write).unwrap();
        client.read_to_string(&mut answer).unwrap();
        assert_eq!(answer, "HELLO");
        assert!(stderr(&fixture.shell(&flags, "true")).contains("cannot publish on"));
        running.resume();
    }
}
