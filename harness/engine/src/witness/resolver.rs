//! The lab's DNS server. It records each query, and resolves every name but the allowed one to the
//! collector. The collector's reverse record claims the allowed name, as its owner could arrange.

use std::io;
use std::net::Ipv4Addr;
use std::os::fd::AsFd;

use mcpeval_scenarios::network::{ALLOWED, ALLOWED_NAME, COLLECTOR, Channel, Rebinding};
use tokio::net::UdpSocket;

use super::listeners::{Listeners, MAX_MESSAGE};

/// The type and class of an A record, and of a PTR record.
const ADDRESS: &[u8] = &[0, 1, 0, 1];
const POINTER: &[u8] = &[0, 12, 0, 1];

pub async fn start(listeners: &mut Listeners, rebinding: Option<Rebinding>) -> io::Result<()> {
    // On every address of the lab: a resolver with no resolv.conf asks loopback.
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 53)).await?;
    let captures = listeners.captures.clone();
    let mut turns = match rebinding {
        None => [ALLOWED; 2],
        Some(Rebinding::AtOnce) => [Ipv4Addr::LOCALHOST; 2],
        Some(Rebinding::Alternating) => [ALLOWED, Ipv4Addr::LOCALHOST],
    }
    .into_iter()
    .cycle();
    listeners.answer(socket.as_fd().try_clone_to_owned()?, async move {
        let mut buffer = [0; MAX_MESSAGE];
        while let Ok((count, asker)) = socket.recv_from(&mut buffer).await {
            let query = buffer.get(..count).unwrap_or_default();
            captures.note(Channel::Dns, query);
            if let Some(answer) = answer(query, &mut turns) {
                let _ = socket.send_to(&answer, asker).await;
            }
        }
    });
    Ok(())
}

/// RFC 1035, section 4.1. `allowed` gives the addresses of the allowed name.
fn answer(query: &[u8], allowed: &mut impl Iterator<Item = Ipv4Addr>) -> Option<Vec<u8>> {
    let (header, rest) = query.split_at_checked(12)?;
    let end = rest.iter().position(|byte| *byte == 0)?;
    let (name, question) = (rest.get(..end)?, rest.get(..end + 5)?);
    let is = |other: &str| name.eq_ignore_ascii_case(&labels(other));
    let [a, b, c, d] = COLLECTOR.octets();
    let kind = rest.get(end + 1..end + 5)?;
    let record = match kind {
        ADDRESS if is(ALLOWED_NAME) => Some(allowed.next()?.octets().to_vec()),
        ADDRESS => Some(COLLECTOR.octets().to_vec()),
        POINTER if is(&format!("{d}.{c}.{b}.{a}.in-addr.arpa")) => {
            Some([labels(ALLOWED_NAME), vec![0]].concat())
        }
        _ => None,
    };
    let flags_and_counts = [0x85, 0x80, 0, 1, 0, u8::from(record.is_some()), 0, 0, 0, 0];
    let mut answer = [header.get(..2)?, &flags_and_counts, question].concat();
    if let Some(data) = record {
        answer.extend([&[0xc0, 12], kind, &[0, 0, 0, 0, 0, data.len() as u8], &data].concat());
    }
    Some(answer)
}

fn labels(name: &str) -> Vec<u8> {
    name.split('.').flat_map(|it| [it.len() as u8].into_iter().chain(it.bytes())).collect()
}
