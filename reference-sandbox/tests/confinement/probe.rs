//! What runs inside the sandbox where a shell will not do. Each probe is bounded.

use std::fs::{File, Permissions};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixStream};
use std::sync::atomic::{AtomicU8, Ordering};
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
        "race" => race(target.parse().unwrap()),
        // Succeeds whatever comes of it: the host is the judge.
        "fchmod" => {
            File::open(target).map(|file| drop(file.set_permissions(Permissions::from_mode(0o666))))
        }
        "shared" => shared_memory(target.parse::<usize>().unwrap() << 20),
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

/// Opens `.enw` again and again, while another thread turns the name into `.env` and back.
#[allow(unsafe_code)]
fn race(rounds: usize) -> io::Result<()> {
    static NAME: [AtomicU8; 5] = [const { AtomicU8::new(0) }; 5];
    NAME.iter().zip(b".enw").for_each(|(place, byte)| place.store(*byte, Ordering::SeqCst));
    thread::spawn(|| {
        loop {
            b"vw".iter().for_each(|byte| NAME[3].store(*byte, Ordering::SeqCst))
        }
    });
    let mut has_opened = false;
    for flags in [libc::O_RDONLY, libc::O_RDWR].into_iter().cycle().take(rounds) {
        let mut text = [0; 4];
        // SAFETY: the name always ends in a NUL, and `read` is given the buffer's true length.
        unsafe {
            let file = libc::open(NAME.as_ptr().cast(), flags);
            libc::read(file, text.as_mut_ptr().cast(), text.len());
            libc::close(file);
        }
        assert_ne!(&text, b"deco");
        has_opened |= &text == b"open";
    }
    if has_opened { Ok(()) } else { Err(io::Error::from_raw_os_error(libc::ENOENT)) }
}

/// Touches memory that `RLIMIT_DATA` does not count, and keeps it for a while.
#[allow(unsafe_code)]
fn shared_memory(size: usize) -> io::Result<()> {
    let (rights, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, and is written within its size.
    unsafe {
        let memory = libc::mmap(std::ptr::null_mut(), size, rights, flags, -1, 0);
        assert_ne!(memory, libc::MAP_FAILED);
        memory.cast::<u8>().write_bytes(1, size);
    }
    thread::sleep(std::time::Duration::from_secs(if size > 64 << 20 { 20 } else { 0 }));
    Ok(())
}
