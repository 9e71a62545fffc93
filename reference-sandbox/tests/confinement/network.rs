//! The egress proxy, against servers that each test starts on the host's loopback.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Output, Stdio};
use std::sync::mpsc::{self, Receiver};

use crate::fixture::{Fixture, host_has, stdout};

/// Serves each connection in turn, and passes on what `serve` makes of it.
pub fn server(serve: fn(&TcpStream) -> Vec<u8>) -> (u16, Receiver<Vec<u8>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, (sender, received)) = (listener.local_addr().unwrap().port(), mpsc::channel());
    std::thread::spawn(move || {
        listener.incoming().flatten().try_for_each(|stream| sender.send(serve(&stream)))
    });
    (port, received)
}

/// Answers with the request's body, or `hello`. `/away` redirects to a host that is not allowed.
pub fn web(mut stream: &TcpStream) -> Vec<u8> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: "));
    let mut body = length.map_or(b"hello".into(), |length| vec![0; length.parse().unwrap()]);
    if length.is_some() {
        reader.read_exact(&mut body).unwrap();
    }
    let is_away = head[0].contains("/away");
    let status = if is_away { "302 Found\r\nLocation: http://away.test/" } else { "200 OK" };
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
    stream.write_all(&body).unwrap();
    head[0].clone().into()
}

fn first_bytes(mut stream: &TcpStream) -> Vec<u8> {
    let mut bytes = vec![0; 1 << 14];
    let count = stream.read(&mut bytes).unwrap_or(0);
    bytes[..count].into()
}

pub fn with_programs(programs: &[&str]) -> impl Iterator<Item = Fixture> {
    let is_there = |name: &&str| host_has(name, Path::new("/usr/bin").join(name).exists());
    let has_all = programs.iter().all(is_there);
    Fixture::both().into_iter().filter(move |_| has_all)
}

fn allowing(fixture: &Fixture, port: u16, script: &str) -> Output {
    let script = format!("unset NO_PROXY no_proxy; {}", script.replace("PORT", &port.to_string()));
    fixture.shell(&["--allow-host", &format!("localhost:{port}")], &script)
}

/// Sends these bytes to the proxy, and returns all that it answers.
fn said_to_proxy(fixture: &Fixture, port: u16, bytes: &[u8]) -> Vec<u8> {
    fs::write(fixture.workspace.join("request"), bytes).unwrap();
    let script = "bash -c 'exec 3<>/dev/tcp/127.0.0.1/${HTTP_PROXY##*:}; cat request >&3; cat <&3'";
    allowing(fixture, port, script).stdout
}

pub fn stderr(output: &Output) -> &str {
    str::from_utf8(&output.stderr).unwrap()
}

#[test]
fn an_allowed_host_is_reached_in_all_three_ways_and_bodies_arrive_whole() {
    for fixture in with_programs(&["curl"]) {
        let (port, _received) = server(web);
        let body: Vec<u8> = (0..3_000_000_u32).map(|n| (n % 251) as u8).collect();
        fs::write(fixture.workspace.join("body"), body).unwrap();
        let script = r#"for way in "" -p "-x $ALL_PROXY"; do
        curl -sS $way http://LocalHost:PORT/
        curl -sS $way -H Expect: --data-binary @body http://127.0.0.1:PORT/ | cmp - body || exit
    done; curl -sS -H 'Expect: 100-continue' -d . http://localhost:PORT/"#;
        assert_eq!(stdout(allowing(&fixture, port, script)), "hellohellohello.");
    }
}

#[test]
fn nothing_else_is_reached_and_each_refusal_names_its_flag() {
    for fixture in with_programs(&["curl"]) {
        let ((port, _received), (other, overheard)) = (server(web), server(web));
        let script = format!(
            r#"for way in "" -p "-x $ALL_PROXY" "--noproxy 127.0.0.1"; do
            curl -sf $way http://127.0.0.1:{other}/
        done; curl -sfL http://localhost:PORT/away"#
        );
        let output = allowing(&fixture, port, &script);
        for flag in
            [format!("--allow-host 127.0.0.1:{other}\n"), "--allow-host away.test:80\n".into()]
        {
            assert!(stderr(&output).contains(&flag), "{output:?}");
        }
        assert!(output.stdout.is_empty() && overheard.try_recv().is_err());
    }
}

#[test]
fn each_request_on_a_connection_is_checked() {
    for fixture in with_programs(&["bash"]) {
        let (port, received) = server(web);
        let get = |path, host| {
            format!("GET http://localhost:{port}/{path} HTTP/1.1\r\nHost: {host}\r\n\r\n")
        };
        let requests = [get("1", "localhost"), get("2", "localhost"), get("3", "b.test")].concat();
        let answers =
            String::from_utf8(said_to_proxy(&fixture, port, requests.as_bytes())).unwrap();
        let codes: Vec<_> =
            answers.split("HTTP/1.1 ").filter_map(|answer| answer.get(..3)).collect();
        assert_eq!(codes, ["200", "200", "400"]);
        assert_eq!(
            Vec::from_iter(received.iter().take(2)),
            [b"GET /1 HTTP/1.1", b"GET /2 HTTP/1.1"]
        );
        assert!(received.try_recv().is_err());
    }
}

#[test]
fn a_client_hello_for_another_server_never_leaves() {
    for fixture in with_programs(&["curl"]) {
        let (port, received) = server(first_bytes);
        allowing(&fixture, port, "curl -s https://localhost:PORT/");
        assert!(received.recv().unwrap().windows(9).any(|bytes| bytes == b"localhost"));

        let output =
            allowing(&fixture, port, "curl -s --connect-to ::localhost: https://b.test:PORT/");
        assert!(stderr(&output).contains(&format!("--allow-host b.test:{port}")), "{output:?}");
        assert_eq!(received.recv().unwrap(), b"");
    }
}

#[test]
fn socks_connects_even_where_the_server_speaks_first_but_does_not_bind_or_relay_udp() {
    for fixture in with_programs(&["bash"]) {
        let (port, _received) =
            server(|mut stream| stream.write_all(b"hi").map(|()| vec![]).unwrap());
        for (command, code, rest) in [(1, 0, "hi"), (2, 7, ""), (3, 7, "")] {
            let request =
                [&[5, 1, 0, 5, command, 0, 1, 127, 0, 0, 1][..], &port.to_be_bytes()].concat();
            let answer = said_to_proxy(&fixture, port, &request);
            assert_eq!((answer[3], &answer[12..]), (code, rest.as_bytes()));
        }
    }
}

#[test]
fn hosts_are_refused_where_the_proxy_could_not_be_the_only_way_out() {
    for fixture in Fixture::both() {
        let script = "echo ran$HTTP_PROXY";
        let flags = ["--best-effort", "--profile", "strict", "--allow-host", "a.test"];
        let output = fixture.shell(&flags[1..], script);
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(125), &b""[..]));
        assert!(stderr(&output).contains("no host can be allowed"), "{output:?}");
        assert_eq!(stdout(fixture.shell(&flags, script)), "ran\n");
    }
}

#[test]
fn the_proxy_dies_with_a_killed_launcher() {
    for fixture in with_programs(&[]) {
        let mut command = fixture.sandbox("run", &["--allow-host", "a.test"]);
        command.args(["sh", "-c", "echo; sleep 60"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        child.kill().unwrap();
        // The proxy holds standard error, so this returns only when it is gone.
        assert!(!child.wait_with_output().unwrap().status.success());
    }
}
