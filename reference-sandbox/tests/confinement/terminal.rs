//! An interactive shell on a pseudo-terminal starts the sandbox, as a user's would.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::fixture::{Fixture, Namespaces, host_has};

/// Only a failing test waits this long.
const PATIENCE: Timespec = Timespec { tv_sec: 60, tv_nsec: 0 };

struct Terminal {
    master: File,
    shell: Child,
    unread: String,
    _fixture: Fixture,
}

impl Terminal {
    /// `$S` runs the rest of its line in the sandbox.
    fn open(profile: &str) -> Option<Self> {
        let fixture = Fixture::new(Namespaces::Allowed);
        if !fixture.has_namespaces() || !host_has("bash", std::fs::exists("/bin/bash").unwrap()) {
            return None;
        }
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = pty::openpt(flags).unwrap();
        pty::unlockpt(&master).unwrap();
        let slave = File::from(pty::ioctl_tiocgptpeer(&master, flags).unwrap());
        // Tests that a script starts in the background inherit an ignored SIGINT.
        let shell = Command::new("setsid")
            .args(["-c", "env", "--default-signal", "bash", "--norc", "--noediting", "-i"])
            .current_dir(&fixture.workspace)
            .env_clear()
            .envs([("PATH", "/usr/bin:/bin"), ("PS1", "outside> "), ("HISTFILE", "")])
            .env("HOME", &fixture.home)
            .env(
                "S",
                format!("{} run --profile {profile} --", env!("CARGO_BIN_EXE_mcpeval-sandbox")),
            )
            .stdin(slave.try_clone().unwrap())
            .stdout(slave.try_clone().unwrap())
            .stderr(slave)
            .spawn()
            .unwrap();
        let mut terminal =
            Self { master: master.into(), shell, unread: String::new(), _fixture: fixture };
        terminal.answers("stty -echo; echo $((6*7))\n", "42");
        Some(terminal)
    }

    /// Types the keys, and waits for the answer.
    #[track_caller]
    fn answers(&mut self, keys: &str, answer: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
        while !self.unread.contains(answer) {
            let ready = poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(&PATIENCE));
            assert_eq!(ready, Ok(1), "no {answer:?} in {:?}", self.unread);
            let mut bytes = [0; 4096];
            let length = self.master.read(&mut bytes).unwrap();
            self.unread += &String::from_utf8_lossy(&bytes[..length]);
        }
        self.unread = self.unread.split_once(answer).unwrap().1.into();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.shell.kill().unwrap();
        self.shell.wait().unwrap();
    }
}

#[test]
fn a_job_is_stopped_continued_and_interrupted_from_the_keyboard() {
    for profile in ["dev", "strict"] {
        let Some(mut terminal) = Terminal::open(profile) else { return };
        terminal.answers("$S sed -u s/ping/pong/\nping\n", "pong");
        terminal.answers("\x1a", "Stopped");
        terminal.answers("fg\nping\n", "pong\r\n");
        terminal.answers("ping again\n", "pong again");
        terminal.answers("\x03", "outside> ");
        terminal.answers("echo status $?\n", "status 130");
    }
}

#[test]
fn the_command_decides_whether_its_job_stops() {
    let Some(mut terminal) = Terminal::open("dev") else { return };
    terminal.answers("$S sh -c 'kill -TSTP $$; exit 7'\n", "Stopped");
    terminal.answers("fg; echo status $?\n", "status 7");

    terminal.answers(
        "$S sh -c 'trap \"\" TSTP; echo ready; read a; exit $a'; echo status $?\n",
        "ready",
    );
    terminal.answers("\x1a9\n", "status 9");
}

#[test]
fn a_command_that_is_continued_from_inside_does_not_leave_its_launcher_stopped() {
    let script = "(until grep -q '^State:.T' /proc/$$/status; do :; done; kill -CONT $$) &
                  kill -STOP $$; exit 7";
    let fixture = Fixture::new(Namespaces::Allowed);
    if fixture.has_namespaces() {
        assert_eq!(fixture.shell(&[], script).status.code(), Some(7));
    }
}

#[test]
fn a_change_of_window_size_reaches_the_command() {
    for profile in ["dev", "strict"] {
        let Some(mut terminal) = Terminal::open(profile) else { return };
        let script = "trap \"stty size; exit\" WINCH; sleep 100 & echo ready; wait";
        terminal.answers(&format!("$S sh -c '{script}'\n"), "ready");
        let size = Winsize { ws_row: 31, ws_col: 97, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&terminal.master, size).unwrap();
        terminal.answers("", "31 97");
    }
}

#[test]
fn a_shell_inside_has_job_control_and_gives_the_terminal_back() {
    let Some(mut terminal) = Terminal::open("dev") else { return };
    let script = "$S env PS1=inside: bash --norc --noediting -i; echo left; read a; echo got $a";
    terminal.answers(&format!("sh -c '{script}'\n"), "inside:");
    terminal.answers("sed -u s/ping/pong/\nping\n", "pong");
    terminal.answers("\x1a", "Stopped");
    terminal.answers("kill -KILL %1; wait %1; exit\nexit\n", "left");
    terminal.answers("\n", "got");
}
