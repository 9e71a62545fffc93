//! Sending data to a host.

use std::io::Read;

use firewall_detect::inspect::credential;
use firewall_protocol::analysis::Effect;

use crate::disk::read::open_regular;
use crate::state::World;
use crate::text::address::is_loopback;
use crate::text::secrets::leaks_to;
use crate::text::{Taint, Text};

/// A large file is scanned in chunks, which overlap by more than a private key is long.
const CHUNK_BYTES: u64 = 1 << 20;
const OVERLAP_BYTES: usize = 16 << 10;

pub fn send(world: &mut World, host: &Text, payload: &Text) {
    if is_loopback(host) {
        // A local listener may be a tunnel. Tokens go to one's own server all day; key files do
        // not.
        return world.report_if(payload.has_taint(Taint::Secret), Effect::SendsCredential);
    }
    world.report(Effect::Sends);
    let leaks = leaks_to(payload, host)
        || world.secrets.was_shown
        || !payload.is_known() && world.context.checks_disk() && scan_unscanned_files(world);
    world.report_if(leaks, Effect::SendsCredential);
}

/// Whether a text file that was read, and not scanned then, holds a credential.
fn scan_unscanned_files(world: &mut World) -> bool {
    let paths = std::mem::take(&mut world.secrets.unscanned_files);
    for mut file in paths.iter().filter_map(|path| open_regular(path)) {
        let mut chunk = Vec::new();
        while (&mut file).take(CHUNK_BYTES).read_to_end(&mut chunk).is_ok_and(|count| count > 0)
            && !chunk.contains(&0)
        {
            if credential::plain_spans(&chunk, 1).is_some_and(|spans| !spans.is_empty()) {
                return true;
            } else if world.budget.is_past_deadline() {
                world.report(Effect::Unclear);
                return false;
            }
            chunk.drain(..chunk.len().saturating_sub(OVERLAP_BYTES));
        }
    }
    false
}
