//! Answers the command's DNS questions, and asks nobody else.
//!
//! An allowed name gets a made-up address. A connection to that address comes back to the proxy, which
//! then knows the name.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, UdpSocket};
use std::sync::{Mutex, PoisonError};

use simple_dns::rdata::{A, RData};
use simple_dns::{CLASS, Packet, PacketFlag, QTYPE, RCODE, ResourceRecord, TYPE};

use super::Proxy;
use super::connection::{Connection, HEAD_DEADLINE, read_array, read_bytes};
use super::refusal::Refusal;
use crate::plan::network::Egress;
use crate::policy::HostName;

/// In the range for benchmarks (RFC 2544), which is never routed.
const FIRST_ADDRESS: u32 = Ipv4Addr::new(198, 18, 0, 1).to_bits();
const MAX_NAMES: usize = 16_384;
const TTL_SECONDS: u32 = 3600;
const MAX_QUESTION_BYTES: usize = 4096;

/// The names that have been given an address, in its order.
#[derive(Default)]
pub struct Names(Mutex<Vec<HostName>>);

impl Names {
    fn address_for(&self, name: HostName) -> Option<u32> {
        let mut names = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = names.iter().position(|it| *it == name).unwrap_or(names.len());
        if index == names.len() && index < MAX_NAMES {
            names.push(name);
        }
        (index < MAX_NAMES).then_some(FIRST_ADDRESS + index as u32)
    }

    pub fn name_at(&self, address: IpAddr) -> Option<HostName> {
        let IpAddr::V4(address) = address else { return None };
        let index = address.to_bits().checked_sub(FIRST_ADDRESS)?;
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(index as usize).cloned()
    }
}

/// For a run that has no proxy: every name is refused, and the user is told of it.
pub fn refuse_look_ups(socket: &UdpSocket) -> ! {
    serve_udp(&Proxy::new(&Egress::default(), None), socket)
}

pub(super) fn serve_udp(proxy: &Proxy<'_>, socket: &UdpSocket) -> ! {
    let mut buffer = [0; MAX_QUESTION_BYTES];
    loop {
        if let Ok((count, asker)) = socket.recv_from(&mut buffer)
            && let Some(reply) = answer(proxy, buffer.split_at(count).0)
        {
            // The asker may have gone.
            let _ = socket.send_to(&reply, asker);
        }
    }
}

pub(super) fn serve_tcp(proxy: &Proxy<'_>, client: &mut Connection<'_>) -> io::Result<()> {
    loop {
        let question = client.with_deadline(HEAD_DEADLINE, |client| {
            let length = u16::from_be_bytes(read_array(client)?);
            read_bytes(client, length)
        })?;
        let Some(reply) = answer(proxy, &question) else { return Ok(()) };
        client.write_all(&[&(reply.len() as u16).to_be_bytes(), reply.as_slice()].concat())?;
    }
}

fn answer(proxy: &Proxy<'_>, asked: &[u8]) -> Option<Vec<u8>> {
    let asked = Packet::parse(asked).ok()?;
    let [question] = asked.questions.as_slice() else { return None };
    let mut reply = Packet::new_reply(asked.id());
    reply.set_flags(PacketFlag::RECURSION_DESIRED | PacketFlag::RECURSION_AVAILABLE);
    reply.questions.push(question.clone());
    let wants_address = question.qtype == QTYPE::TYPE(TYPE::A);
    match HostName::parse(&question.qname.to_string()) {
        Ok(name) if proxy.allowlist.covers(&name) => {
            let address = wants_address.then(|| proxy.names.address_for(name)).flatten();
            reply.answers.extend(address.map(|address| {
                let name = question.qname.clone();
                ResourceRecord::new(name, CLASS::IN, TTL_SECONDS, RData::A(A { address }))
            }));
        }
        other => {
            // Many programs look up the machine's own name, which has no dot.
            let name = other.ok().filter(|name| wants_address && name.to_string().contains('.'));
            name.into_iter().for_each(|name| proxy.log.refusal(&Refusal::NotLookedUp(name)));
            *reply.rcode_mut() = RCODE::NameError;
        }
    }
    reply.build_bytes_vec_compressed().ok()
}
