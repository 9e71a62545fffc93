//! What runs inside the sandbox where a shell will not do. Each probe is bounded.

use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixStream};
use std::{env, hint, io, process, thread};

pub const ARGUMENTS: [&str; 4] = ["--exact", "probe::probe", "--ignored", "--test-threads=1"];

/// Exits with the error number, or with the count that was asked for.
#[test]
#[ignore = "started by the other tests"]
fn probe() {
    let Ok(request) = env::var("PROBE") else { return };
    let (verb, target) = request.split_once(' ').unwrap();
    let outcome = match verb {
        "tcp" => TcpStream::connect(target).map(drop),
        "udp" => {
            UdpSocket::bind("127.0.0.1:0").and_then(|socket| socket.send_to(b"x", target)).map(drop)
        }
        "unix" => UnixStream::connect(target).map(drop),
        "abstract" => {
            UnixStream::connect_addr(&SocketAddr::from_abstract_name(target).unwrap()).map(drop)
        }
        "pair" => UnixDatagram::pair().and_then(|(half, _)| half.send_to(b"x", target)).map(drop),
        "own-listener" => TcpListener::bind(target)
            .and_then(|own| TcpStream::connect(own.local_addr()?))
            .map(drop),
        "call" => call(target),
        "threads" => {
            let spawn = || {
                thread::Builder::new().spawn(|| {
                    loop {
                        thread::park()
                    }
                })
            };
            process::exit(
                (0..target.parse().unwrap()).map_while(|_: u8| spawn().ok()).count() as i32
            )
        }
        "mebibytes" => {
            hint::black_box(vec![1_u8; target.parse::<usize>().unwrap() << 20]);
            Ok(())
        }
        _ => panic!("unknown probe {verb}"),
    };
    process::exit(outcome.map_or_else(|error| error.raw_os_error().unwrap(), |()| 0))
}

/// Makes the call `NUMBER FIRST_ARGUMENT`.
#[allow(unsafe_code)]
fn call(words: &str) -> io::Result<()> {
    let words: Vec<libc::c_long> = words.split(' ').map(|word| word.parse().unwrap()).collect();
    // SAFETY: the tests name only calls whose other arguments may be null.
    match unsafe { libc::syscall(words[0], words[1], 0_usize, 0_usize, 0_usize, 0_usize) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
