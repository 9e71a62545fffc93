//! `--allow-socket`.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::symlink;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};

use crate::fixture::{Fixture, stdout};

/// With Landlock hidden, the broker alone stands between the command and the other sockets, as it
/// does on a kernel before ABI 9.
#[test]
fn an_allowed_socket_opens_and_no_other_does() {
    let both = |hides_landlock| {
        Fixture::both().map(|mut fixture| {
            fixture.hides_landlock = hides_landlock;
            fixture
        })
    };
    for fixture in [false, true].into_iter().flat_map(both) {
        let path = |name| fixture.home.join(name).display().to_string();
        let names = ["allowed", "code/project/allowed", "beside", "code/project/other"];
        let [allowed, inner, beside, other] = names.map(path);
        let listeners =
            [&allowed, &inner, &beside, &other].map(|it| UnixListener::bind(it).unwrap());
        let _datagrams = UnixDatagram::bind(path("code/project/datagrams")).unwrap();
        let name = SocketAddr::from_abstract_name(&allowed).unwrap();
        let _abstract = UnixListener::bind_addr(&name).unwrap();
        symlink("other", fixture.workspace.join("link")).unwrap();

        for profile in ["--profile=dev", "--profile=strict"] {
            let flags =
                [profile, "--best-effort", "--allow-socket", &allowed, "--allow-socket", &inner];
            stdout(fixture.probe(&flags, &format!("unix {allowed}")));
            stdout(fixture.probe(&flags, "unix allowed"));
            for request in [
                &format!("unix {beside}"),
                "unix link",
                "pair datagrams",
                &format!("abstract {allowed}"),
            ] {
                let errno = fixture.probe(&flags, request).status.code().unwrap();
                let refusals = [libc::EPERM, libc::EACCES, libc::ENOENT, libc::ECONNREFUSED];
                assert!(refusals.contains(&errno), "{profile} {request}: {errno}");
            }
        }
        let calls = listeners.map(|listener| {
            listener.set_nonblocking(true).unwrap();
            listener.incoming().map_while(Result::ok).count()
        });
        assert_eq!(calls, [2, 2, 0, 0]);
        if fixture.has_namespaces() {
            let flags = ["--best-effort", "--allow-socket", &allowed];
            stdout(fixture.probe(&flags, "own-listener 127.0.0.1:0"));
        }
    }
}

#[test]
fn only_a_socket_can_be_allowed_and_explain_names_it() {
    let [fixture, _] = Fixture::both();
    let _listener = UnixListener::bind(fixture.home.join("s")).unwrap();
    std::fs::write(fixture.home.join("p.yaml"), "version: 1\nallow_sockets: [~/s]\n").unwrap();
    let explain = |flags: &[&str]| fixture.sandbox("explain", flags).output().unwrap();
    let line = format!("socket       {}/s, by ", fixture.home.display());
    assert!(stdout(explain(&["--policy", "../../p.yaml"])).contains(&line));
    assert!(!stdout(explain(&["--policy", "../../p.yaml", "--deny", "../../s"])).contains(&line));
    let refusal = explain(&["--allow-socket", "."]);
    assert!(String::from_utf8(refusal.stderr).unwrap().contains("it is no socket"));
}
