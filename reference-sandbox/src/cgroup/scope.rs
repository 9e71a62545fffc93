//! Asks systemd for a cgroup of this process's own: a transient scope, with its controllers
//! delegated. systemd removes the scope when its last process has gone, however that happens.

use std::io::{self, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::dbus::{self, Message, Writer};
use crate::error::{Context, Result};
use crate::locked_dir;

/// A scope takes some milliseconds. This is the limit that systemd's own tools put on a call.
const DEADLINE: Duration = Duration::from_secs(25);

/// The socket of the manager that serves this user, if systemd runs this machine.
///
/// It speaks D-Bus itself, and is there even where no bus daemon is.
pub fn manager() -> Option<PathBuf> {
    let user = rustix::process::geteuid();
    let folders = if user.is_root() {
        vec!["/run".into()]
    } else {
        // MCP clients start servers with few variables, and `su` leaves another user's behind.
        let usual = PathBuf::from(format!("/run/user/{}", user.as_raw()));
        [usual].into_iter().chain(std::env::var_os("XDG_RUNTIME_DIR").map(Into::into)).collect()
    };
    let mut sockets = folders.into_iter().map(|folder: PathBuf| folder.join("systemd/private"));
    sockets.find(|socket| socket.exists()).filter(|_| Path::new("/run/systemd/system").is_dir())
}

/// Returns once this process is in the new scope.
pub fn enter(manager: &Path) -> Result<()> {
    let unit = format!("{}.scope", locked_dir::unique_name());
    UnixStream::connect(manager)
        .and_then(|socket| start(&socket, &unit))
        .context("get a systemd scope")
}

fn start(mut socket: &UnixStream, unit: &str) -> io::Result<()> {
    let (mut answers, deadline) = (BufReader::new(socket), Instant::now() + DEADLINE);
    socket.set_read_timeout(Some(DEADLINE))?;
    socket.set_write_timeout(Some(DEADLINE))?;
    dbus::authenticate(&mut answers, &mut socket, rustix::process::geteuid().as_raw())?;
    socket.write_all(&request(unit))?;
    // The reply only says that a job is queued. The manager tells its direct peers of every job.
    while Instant::now() < deadline {
        match dbus::receive(&mut answers)? {
            Message::Error(cause) => return Err(io::Error::other(cause)),
            Message::Signal { member, mut body } if member == "JobRemoved" => {
                let (_id, _job) = (body.number(), body.text());
                if body.text().as_deref() == Some(unit) {
                    return match body.text().unwrap_or_default().as_str() {
                        "done" => Ok(()),
                        result => Err(io::Error::other(format!("its job ended as `{result}`"))),
                    };
                }
            }
            Message::Signal { .. } | Message::Other => {}
        }
    }
    Err(io::ErrorKind::TimedOut.into())
}

fn request(unit: &str) -> Vec<u8> {
    // A process id could mean another process to a manager in another PID namespace.
    const THE_CALLER: u32 = 0;
    let mut body = Writer::default();
    body.text(unit).text("fail").structures(|properties| {
        properties.structure().text("Description").signature("s").text("A sandboxed command");
        properties.structure().text("PIDs").signature("au").numbers(&[THE_CALLER]);
        properties.structure().text("Delegate").signature("b").number(true.into());
        properties.structure().text("CollectMode").signature("s").text("inactive-or-failed");
    });
    body.structures(|_auxiliary_units| {});
    let (path, interface) = ("/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager");
    dbus::call(path, interface, "StartTransientUnit", "ssa(sv)a(sa(sv))", &body)
}
