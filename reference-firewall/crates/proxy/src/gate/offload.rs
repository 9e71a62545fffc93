//! Moves the scanning of a large message to another thread, so that it holds up no other message.

use firewall_base::error::Result;
use firewall_base::runtime::off_thread;

/// A smaller message is scanned in less time than it takes to hand it to another thread.
const INLINE_BYTES: usize = 32 << 10;

pub async fn offload_if_large<T: Send + 'static>(
    bytes: usize,
    scan: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    if bytes <= INLINE_BYTES { Ok(scan()) } else { off_thread(move || Ok(scan())).await }
}
