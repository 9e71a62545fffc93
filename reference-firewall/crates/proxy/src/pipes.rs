//! Sizing the pipes to a client and a server.

use std::os::fd::AsFd;

use rustix::pipe::{fcntl_getpipe_size, fcntl_setpipe_size};

/// What Linux gives a pipe, and what one is given once it carries more than that at a time.
const PIPE_BYTES: usize = 64 << 10;
const WIDE_PIPE_BYTES: usize = 256 << 10;

/// Lets a large message through in fewer turns. Pipes count towards a limit for each user, so they
/// are not all made wide. What is no pipe, or may not grow, stays as it is.
pub fn widen_for(message: &[u8], pipe: impl AsFd) {
    if message.len() > PIPE_BYTES && fcntl_getpipe_size(&pipe) == Ok(PIPE_BYTES) {
        let _ = fcntl_setpipe_size(pipe, WIDE_PIPE_BYTES);
    }
}
