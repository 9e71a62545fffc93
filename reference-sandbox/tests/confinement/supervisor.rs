//! Calls that the supervisor carries out behave as the kernel's own, and reach no further.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use crate::fixture::{Fixture, Namespaces, host_has, stdout};

pub fn has_python() -> bool {
    host_has("python3", std::path::Path::new("/usr/bin/python3").exists())
}

/// Prints what each call returns, and then the state of every file.
const CALLS: &str = r#"
from os import *
def attempt(text):
    try: result = eval(text); print(text, result if isinstance(result, (str, bytes)) else "done")
    except OSError as error: print(text, error.errno)
umask(0o027); mkdir("d"); mkdir("d/e"); close(open("f", O_CREAT | O_WRONLY, 0o777)); folder = open("d", O_RDONLY)
symlink("f", "link"); symlink("d/e", "deep"); symlink("nowhere", "dangling"); symlink("loop", "loop")
for name in "f f/ f/x d d/ d/. d/.. link link/ deep/../e dangling loop missing missing/ missing/../f".split():
    for flags in "O_RDONLY O_WRONLY O_NOFOLLOW O_RDWR|O_CREAT|O_EXCL O_WRONLY|O_APPEND|O_NOFOLLOW".split():
        if name != "missing" or "CREAT" not in flags: attempt(f"close(open({name!r}, {flags}))")
    for call in "readlink({})", "truncate({}, 3)", "utime({}, ns=(1, 2))", "chmod({}, 0o751)", "link({}, 'f')":
        if ".." not in name: attempt(call.format(repr(name)))
for text in """close(open('dangling', O_WRONLY | O_CREAT)); mkdir('d'); mkdir('link'); mkdir('new/'); rmdir('d'); rmdir('f')
    rmdir('d/.'); unlink('d'); unlink('link/'); unlink('missing'); rename('f', 'd'); rename('d', 'f'); rename('d', 'd/e/x')
    rename('new/', 'newer/'); rename('missing', 'x'); link('link', 'twin', follow_symlinks=False); link('d', 'x'); mkfifo('pipe')
    close(open('pipe', O_WRONLY | O_NONBLOCK)); mkdir('g', dir_fd=folder); rename('g', 'h', src_dir_fd=folder); mkdir('x', dir_fd=99)
    close(open('', O_RDONLY)); mkdir('a' * 300); utime('link', ns=(3, 4), follow_symlinks=False); chown('f', -1, getgid())
    link(f'/proc/self/fd/{open("d", O_TMPFILE | O_WRONLY)}', 'named', dst_dir_fd=folder, follow_symlinks=True)
    read(open(f'/dev/fd/{open("f", O_RDONLY)}', O_RDONLY), 9); read(open('/proc/self/comm', O_RDONLY), 6)
    str(get_blocking(open('f', O_RDONLY))); str(get_inheritable(open('f', O_RDONLY))); umask(0); mkdir('open')
    """.replace("\n", ";").split(";")[:-1]: attempt(text.strip())
for top, folders, files in sorted(walk(".")):
    for name in sorted(folders + files):
        it = lstat(path.join(top, name)); print(top, name, oct(it.st_mode), it.st_nlink, it.st_mtime_ns if it.st_mtime < 1 else "")
"#;

#[test]
fn file_calls_give_the_same_results_as_outside() {
    for fixture in Fixture::both().into_iter().filter(|_| has_python()) {
        std::fs::write(fixture.home.join("calls.py"), CALLS).unwrap();
        let outside = fixture.on_host("mkdir ../outside; cd ../outside; python3 ../../calls.py");
        let inside = stdout(fixture.shell(&["--read", "../../calls.py"], "python3 ../../calls.py"));
        let pairs = inside.lines().zip(outside.lines());
        assert_eq!(Vec::from_iter(pairs.filter(|(inside, outside)| inside != outside)), []);
        assert_eq!(inside.lines().count(), outside.lines().count());
    }
}

#[test]
fn a_named_pipe_waits_for_its_other_end_and_for_signals() {
    for fixture in Fixture::both() {
        let script = "mkfifo a b; (echo 1 >a; cat b) & cat a; sleep 0.1; echo 2 >b; wait
            (exec 3>a; read line <b; echo $line >&3) & exec 4<a; echo 3 >b; cat <&4; wait
            trap 'echo 4; exit' USR1; (sleep 0.2; kill -USR1 $$) & read line <a";
        assert_eq!(fixture.shell(&[], script).stdout, b"1\n2\n3\n4\n");
    }
}

#[test]
fn the_supervisor_does_not_read_itself_for_the_command() {
    for fixture in Fixture::both() {
        let script = "for p in $PPID $((PPID + 2)) $((PPID + 3)); do cd /proc/$p || continue
            cat environ maps task/*/environ; head -c1 mem; ls fd/3/; cat /proc/self/../$p/environ; done; true";
        let mut command = fixture.sandbox("run", &[]);
        let output = command.args(["sh", "-c", script]).env("HIDDEN", "decoy").output().unwrap();
        let read = String::from_utf8_lossy(&output.stdout);
        assert!(!read.contains("decoy") && !read.contains("/mcpeval-sandbox\n"), "{read}");
    }
}

#[test]
fn a_second_landlock_is_refused_since_it_would_not_bind_the_supervisor() {
    let fixture = Fixture::new(Namespaces::Allowed);
    let request = format!("call {} 0", libc::SYS_landlock_create_ruleset);
    assert_eq!(fixture.probe(&[], &request).status.code(), Some(libc::ENOSYS));
}

#[test]
fn terminals_and_hidden_processes_work() {
    let script = r#"python3 -c "
import ctypes, os, pty
ctypes.CDLL(None).prctl(4, 0)
child, master = pty.fork()
if child == 0: os.write(os.open('/dev/tty', os.O_WRONLY), os.read(os.open('/dev/tty', os.O_RDONLY), 9).upper()); os._exit(0)
os.write(master, b'hi\n'); seen = b''
while b'HI' not in seen: seen += os.read(master, 9)
print('done')""#;
    for fixture in Fixture::both().into_iter().filter(|_| has_python()) {
        assert_eq!(stdout(fixture.shell(&[], script)), "done\n");
    }
}

#[test]
fn on_the_hosts_loopback_only_the_run_reaches_its_own_server() {
    let fixture = Fixture::new(Namespaces::Forbidden);
    if !has_python() {
        return;
    }
    let script = "import socket
server = socket.create_server(('', 0), family=socket.AF_INET6, dualstack_ipv6=True) if socket.has_dualstack_ipv6() else socket.create_server(('', 0))
print(server.getsockname()[1], flush=True); input()
own = socket.create_connection(('127.0.0.1', server.getsockname()[1])); own.send(b'own')
print(server.accept()[0].recv(9).decode())";
    let mut command = fixture.sandbox("run", &[]);
    command.args(["python3", "-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = SocketAddr::from(([127, 0, 0, 1], lines.next().unwrap().parse().unwrap()));
    assert!(TcpStream::connect_timeout(&address, Duration::from_millis(300)).is_err());
    assert_eq!(
        fixture.probe(&[], &format!("tcp {address}")).status.code(),
        Some(libc::ECONNREFUSED)
    );
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert_eq!(lines.next().unwrap(), "own");
    assert!(child.wait().unwrap().success());
}
