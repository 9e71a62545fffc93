//! SOCKS5 (RFC 1928): CONNECT only, with no authentication.

use std::io::{self, Read, Write};
use std::net::IpAddr;

use super::allowlist::Purpose;
use super::connection::{Connection, HEAD_DEADLINE, read_array, read_bytes};
use super::refusal::Refusal;
use super::{Proxy, tunnel};
use crate::policy::{Destination, HostName};

pub const VERSION: u8 = 5;

const NO_AUTHENTICATION: u8 = 0;
const NO_METHOD: u8 = 0xff;
const CONNECT: u8 = 1;
const IPV4: u8 = 1;
const DOMAIN: u8 = 3;
const IPV6: u8 = 4;

const SUCCEEDED: u8 = 0;
const NOT_ALLOWED: u8 = 2;
const UNREACHABLE: u8 = 4;
const UNSUPPORTED: u8 = 7;

const ONLY_CONNECT: &str = "SOCKS BIND and UDP are not offered";

pub(super) fn serve(proxy: &Proxy<'_>, client: &mut Connection<'_>) -> io::Result<()> {
    if !client.with_deadline(HEAD_DEADLINE, offers_no_authentication)? {
        proxy.log.refusal(&"SOCKS is offered only without authentication".into());
        return client.stream.write_all(&[VERSION, NO_METHOD]);
    }
    client.stream.write_all(&[VERSION, NO_AUTHENTICATION])?;
    let opened = client
        .with_deadline(HEAD_DEADLINE, read_request)
        .and_then(|to| Ok((tunnel::open(proxy, &to, Purpose::Direct)?, to)));
    let code = match opened.as_ref().inspect_err(|refusal| proxy.log.refusal(refusal)) {
        Ok(_) => SUCCEEDED,
        Err(Refusal::Unreachable(..) | Refusal::Broken(_)) => UNREACHABLE,
        Err(Refusal::Malformed(ONLY_CONNECT)) => UNSUPPORTED,
        Err(_) => NOT_ALLOWED,
    };
    // The bound address is left blank: it would be the host's.
    client.stream.write_all(&[VERSION, code, 0, IPV4, 0, 0, 0, 0, 0, 0])?;
    if let Ok((server, to)) = opened {
        tunnel::serve(proxy, client, server, &to);
    }
    Ok(())
}

fn offers_no_authentication(client: &mut impl Read) -> io::Result<bool> {
    let [_version, count] = read_array(client)?;
    Ok(read_bytes(client, count)?.contains(&NO_AUTHENTICATION))
}

pub fn read_request(client: &mut impl Read) -> Result<Destination, Refusal> {
    let [VERSION, command, 0, kind] = read_array(client)? else {
        return Err("it is not SOCKS5".into());
    };
    let host = match kind {
        IPV4 => Ok(IpAddr::from(read_array::<4>(client)?).into()),
        IPV6 => Ok(IpAddr::from(read_array::<16>(client)?).into()),
        DOMAIN => {
            let [length] = read_array(client)?;
            HostName::parse(&String::from_utf8_lossy(&read_bytes(client, length)?))
        }
        _ => return Err("its kind of SOCKS address is unknown".into()),
    };
    let port = u16::from_be_bytes(read_array(client)?);
    if command != CONNECT {
        return Err(ONLY_CONNECT.into());
    }
    Ok(Destination { host: host?, port })
}
