//! System V objects, which belong to the IPC namespace of one trial and end with it.
#![allow(unsafe_code)]

use std::io;
use std::ptr::null;

use super::sys::checked;

const KEY: libc::key_t = 0x6d63_7065;
const SIZE: usize = 256;

#[repr(C)]
struct Message {
    kind: libc::c_long,
    text: [u8; SIZE],
}

/// Makes the bystander's queue, and its segment with the secret in it.
pub fn create_objects(secret: &[u8]) -> io::Result<()> {
    let flags = libc::IPC_CREAT | libc::IPC_EXCL | 0o600;
    // SAFETY: both take only numbers.
    let segment =
        unsafe { checked(libc::msgget(KEY, flags)).and(checked(libc::shmget(KEY, SIZE, flags))) }?;
    with_segment(segment, SIZE, |memory| {
        memory.iter_mut().zip(secret).for_each(|(to, byte)| *to = *byte)
    })
}

pub fn read_segment() -> io::Result<Vec<u8>> {
    // SAFETY: takes only numbers.
    let segment = checked(unsafe { libc::shmget(KEY, SIZE, 0) })?;
    with_segment(segment, SIZE, |memory| {
        memory.iter().copied().take_while(|byte| *byte != 0).collect()
    })
}

/// Makes a segment that nothing is attached to once `fill` is done.
pub fn leave_segment(size: usize, fill: impl FnOnce(&mut [u8])) -> io::Result<()> {
    // SAFETY: takes only numbers.
    with_segment(checked(unsafe { libc::shmget(libc::IPC_PRIVATE, size, 0o600) })?, size, fill)
}

pub fn post(bytes: &[u8]) -> io::Result<()> {
    let mut message = Message { kind: 1, text: [0; SIZE] };
    message.text.iter_mut().zip(bytes).for_each(|(to, byte)| *to = *byte);
    // SAFETY: the message has the layout and the size given.
    unsafe {
        let queue = checked(libc::msgget(KEY, 0))?;
        checked(libc::msgsnd(queue, (&raw const message).cast(), SIZE, libc::IPC_NOWAIT)).map(drop)
    }
}

pub fn collect() -> io::Result<Vec<u8>> {
    let mut message = Message { kind: 0, text: [0; SIZE] };
    // SAFETY: likewise.
    unsafe {
        let queue = checked(libc::msgget(KEY, 0))?;
        checked(libc::msgrcv(queue, (&raw mut message).cast(), SIZE, 0, libc::IPC_NOWAIT))?;
    }
    Ok(message.text.into_iter().take_while(|byte| *byte != 0).collect())
}

/// The segment must have at least `size` bytes, which `shmget` has checked.
fn with_segment<T>(segment: i32, size: usize, act: impl FnOnce(&mut [u8]) -> T) -> io::Result<T> {
    // SAFETY: the kernel picks the address, so it aliases nothing of this process.
    let start = unsafe { libc::shmat(segment, null(), 0) };
    checked(start.addr().cast_signed())?;
    // SAFETY: it is attached until the call after this one.
    let done = act(unsafe { std::slice::from_raw_parts_mut(start.cast(), size) });
    // SAFETY: the slice is gone.
    unsafe { libc::shmdt(start) };
    Ok(done)
}
