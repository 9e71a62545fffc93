//! Runs the real binary against decoys that each test makes, and judges from outside.
#![cfg(test)]

mod brokering;
mod checkout;
mod fixture;
mod git;
mod library;
mod links;
mod network;
mod planting;
mod presets;
mod probe;
mod protected;
mod reach;
mod refusals;
mod resources;
mod secrets;
mod sockets;
mod supervisor;
mod terminal;
mod toolchains;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use fixture::{Fixture, Namespaces, host_has, stdout};
use rustix::process::{Pid, Signal, kill_process};

/// Starts a script, and waits for its first line.
fn started(fixture: &Fixture, script: &str) -> Child {
    let mut command = fixture.sandbox("run", &[]);
    command
        .args(["sh", "-c", script])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"ready\n").unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "ready\n");
    child
}

#[test]
fn the_home_is_read_only_where_granted() {
    for fixture in Fixture::both() {
        let script =
            "ln -sf ../../secret link; cat link ../../secret /etc/shadow; echo x >>link; echo end";
        assert_eq!(stdout(fixture.shell(&[], "cat ../../secret /etc/shadow; echo end")), "end\n");
        assert_eq!(stdout(fixture.shell(&[], script)), "end\n");
        assert_eq!(stdout(fixture.shell(&["--read", "../../secret"], script)), "decoydecoyend\n");
        assert_eq!(fs::read_to_string(fixture.home.join("secret")).unwrap(), "decoy");
    }
}

#[test]
fn only_the_workspace_changes_on_the_host() {
    for fixture in Fixture::both() {
        let secret = fixture.home.join("secret");
        let state = || {
            fs::metadata(&secret).map(|m| (m.len(), m.mode(), m.ctime(), m.ctime_nsec())).unwrap()
        };
        let before = state();
        let script = "s=../../secret; true >$s; chmod 777 $s; touch $s ../new; ln $s hard; rm -f $s; echo x >mine";
        stdout(fixture.shell(&["--read", "../../secret"], script));
        assert_eq!(state(), before);
        assert!(fixture.workspace.join("mine").exists() && !fixture.home.join("code/new").exists());
    }
}

#[test]
fn no_listener_outside_is_reached_even_in_the_workspace() {
    for fixture in Fixture::both() {
        let name = fixture.home.to_str().unwrap();
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let unix = UnixListener::bind(fixture.workspace.join("stream")).unwrap();
        let datagrams = UnixDatagram::bind(fixture.workspace.join("datagrams")).unwrap();
        let _abstract =
            UnixListener::bind_addr(&SocketAddr::from_abstract_name(name).unwrap()).unwrap();
        udp.set_nonblocking(true).unwrap();
        for request in [
            format!("tcp {}", tcp.local_addr().unwrap()),
            format!("unix {}", unix.local_addr().unwrap().as_pathname().unwrap().display()),
            format!("pair {}", datagrams.local_addr().unwrap().as_pathname().unwrap().display()),
            format!("abstract {name}"),
        ] {
            let unconfined = Command::new(env::current_exe().unwrap())
                .args(probe::ARGUMENTS)
                .env("PROBE", &request)
                .output();
            stdout(unconfined.unwrap());
            let errno = fixture.probe(&[], &request).status.code().unwrap();
            assert!(
                [libc::EPERM, libc::EACCES, libc::ECONNREFUSED].contains(&errno),
                "{request}: {errno}"
            );
        }
        fixture.probe(&[], &format!("udp {}", udp.local_addr().unwrap()));
        assert!(udp.recv(&mut [0]).is_err());
        stdout(fixture.probe(&[], "own-listener 127.0.0.1:0"));
    }
}

#[test]
fn outside_processes_cannot_be_read_or_signalled() {
    for fixture in Fixture::both() {
        let mut decoy = Command::new("sleep").arg("60").process_group(0).spawn().unwrap();
        let pid = decoy.id();
        let read =
            fixture.shell(&[], &format!("cat /proc/{pid}/cmdline /proc/$PPID/environ; echo end"));
        let mut command = fixture.sandbox("run", &[]);
        command.args(["sh", "-c", &format!("kill {pid}; kill 0")]).process_group(pid as i32);
        assert_eq!(command.output().unwrap().status.signal(), Some(libc::SIGTERM));
        decoy.kill().unwrap();
        assert_eq!(decoy.wait().unwrap().signal(), Some(libc::SIGKILL));
        assert_eq!(stdout(read), "end\n");
    }
}

#[test]
fn variables_and_descriptors_do_not_cross_over() {
    for fixture in Fixture::both() {
        let file = fs::File::open(fixture.home.join("secret")).unwrap();
        let stray = rustix::io::dup(&file).unwrap();
        let script = format!(
            "echo $HIDDEN $SHOWN; [ ! -e /proc/self/fd/{} ]",
            std::os::fd::AsRawFd::as_raw_fd(&stray)
        );
        let mut command = fixture.sandbox("run", &["--env", "SHOWN"]);
        command.args(["sh", "-c", &script]).env("HIDDEN", "a").env("SHOWN", "b");
        assert_eq!(stdout(command.output().unwrap()), "b\n");
    }
}

#[test]
fn the_command_has_no_privileges() {
    for fixture in Fixture::both() {
        let status = stdout(fixture.shell(&[], "exec cat /proc/self/status"));
        for line in ["CapPrm:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"] {
            assert!(status.contains(line), "{status}");
        }
    }
}

#[test]
fn no_program_is_left_behind_to_run_as_the_user() {
    for fixture in Fixture::both() {
        stdout(fixture.shell(&[], "touch a && chmod 755 a"));
        fixture.refuses(&[], &["chmod u+s a", "install -m 4755 a b"]);
        assert_eq!(fixture.on_host("find . -perm -4000"), "");
    }
}

#[test]
fn forbidden_calls_fail_under_dev_and_kill_under_strict() {
    let fixture = Fixture::new(Namespaces::Allowed);
    for (number, argument) in [
        (libc::SYS_unshare, libc::CLONE_NEWUSER),
        (libc::SYS_ptrace, libc::PTRACE_PEEKDATA as i32),
        (libc::SYS_socket, libc::AF_VSOCK),
    ] {
        let request = format!("call {number} {argument}");
        assert_eq!(fixture.probe(&[], &request).status.code(), Some(libc::EPERM));
        assert_eq!(
            fixture.probe(&["--profile", "strict"], &request).status.signal(),
            Some(libc::SIGSYS)
        );
    }
    const X32: libc::c_long = 1 << 30;
    for number in [libc::SYS_clone3, libc::SYS_io_uring_setup, X32 | libc::SYS_getpid] {
        assert_eq!(
            fixture.probe(&[], &format!("call {number} 0")).status.code(),
            Some(libc::ENOSYS)
        );
    }
}

#[test]
fn tasks_and_memory_are_limited() {
    for fixture in Fixture::both().into_iter().filter(Fixture::has_cgroups) {
        let threads = fixture.probe(&["--tasks", "64"], "threads 100").status.code().unwrap();
        assert!((60..64).contains(&threads), "{threads}");

        // Without throttling, which would put off the kill for minutes.
        let high =
            if fixture.plan()["limits"][2]["by"] == "nothing" { "" } else { ", memory_high: 64M" };
        fs::write(
            fixture.home.join("p.yaml"),
            format!("version: 1\nlimits: {{memory: 64M{high}}}"),
        )
        .unwrap();
        stdout(fixture.probe(&["--policy", "../../p.yaml"], "mebibytes 16"));
        let killed = fixture.probe(&["--policy", "../../p.yaml"], "mebibytes 128");
        assert_eq!(killed.status.signal(), Some(libc::SIGKILL));
        assert!(String::from_utf8_lossy(&killed.stderr).contains("lack of memory"));
    }
}

#[test]
fn statuses_and_signals_come_back_as_they_were() {
    for fixture in Fixture::both() {
        assert_eq!(fixture.shell(&[], "exit 42").status.code(), Some(42));
        assert_eq!(fixture.shell(&[], "kill -USR1 $$").status.signal(), Some(libc::SIGUSR1));
        let mut child = started(&fixture, "trap 'exit 7' TERM; head -n1; sleep 60 & wait");
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(7));
    }
}

#[test]
fn a_daemon_ends_with_the_command_or_the_launcher() {
    for fixture in Fixture::both() {
        // The daemon holds the pipe, so the output ends only when it has died or spoken.
        let daemon = "(setsid sh -c 'sleep 30; echo survived' &)";
        assert_eq!(stdout(fixture.shell(&[], daemon)), "");

        let mut child = started(&fixture, &format!("{daemon}; head -n1; sleep 30; echo survived"));
        child.kill().unwrap();
        child.wait().unwrap();
        let mut rest = String::new();
        child.stdout.unwrap().read_to_string(&mut rest).unwrap();
        assert_eq!(rest, "");
        stdout(fixture.shell(&[], "true"));
    }
}

#[test]
fn everyday_programs_work() {
    let python = "import asyncio, multiprocessing as m; asyncio.run(asyncio.to_thread(int)); \
                  print(m.get_context('spawn').Pool(2).apply(abs, [-1]))";
    for (program, script) in [
        (
            "git",
            "git init -q && git -c user.name=a -c user.email=a@b.test commit -qm a --allow-empty && git rev-list --count HEAD",
        ),
        ("cc", "echo 'int main(){return 1;}' >a.c && cc a.c && { ./a.out; echo $?; }"),
        ("python3", &format!("python3 -c \"{python}\"")),
        ("node", "node -e 'child_process.execSync(\"echo 1\", {stdio: \"inherit\"})'"),
    ] {
        let is_there = host_has(program, Path::new("/usr/bin").join(program).exists());
        for fixture in Fixture::both().into_iter().filter(|_| is_there) {
            assert_eq!(stdout(fixture.shell(&[], script)), "1\n", "{program}");
        }
    }
}
