//! Lists: which entries a caller is shown, and what a list does to the pins.

use firewall_base::error::{Error, Result};
use firewall_detect::flaws::Flaws;
use firewall_policy::Offer;
use firewall_policy::server_policy::ServerPolicy;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::pin::{MAX_DEFINITION_BYTES, NOTICE_TOOL};
use firewall_protocol::rpc::{Listed, Listing, Visibility};
use firewall_wire::message::is_callable;
use firewall_wire::method::List;

use super::caller_context::{CallerContext, sanitised};
use crate::audit::{Entry, Event};
use crate::pin::{Pin, PinStatus};
use crate::store::Transaction;
use crate::store::pins::Usage;

/// For each server.
const MAX_PINS: i64 = 10_000;
const MAX_PINNED_BYTES: i64 = 64 << 20;
const FULL: &str = "The server has listed more tools than can be pinned.";

impl CallerContext {
    pub(super) fn filter(&self, listing: Listing) -> Result<Visibility> {
        let list = List::from_method(&listing.method).ok_or_else(|| Error::new("it is no list"))?;
        let call_context = CallContext::of(&listing.from.unwrap_or_default())?;
        let is_usable = |Listed { name, .. }: &Listed| {
            let (kind, is_template) = (list.kind(), list == List::Templates);
            let offer = Offer {
                caller: &self.caller,
                call_context: &call_context,
                kind,
                name,
                is_template,
            };
            is_callable(kind, name) && name != NOTICE_TOOL && self.policy.may_allow(offer)
        };
        let mut shown: Vec<bool> = listing.entries.iter().map(is_usable).collect();
        let mut withheld = 0;
        if list == List::Tools {
            let mut tools: Vec<_> = listing.entries.iter().zip(&mut shown).collect();
            tools.retain(|(tool, _)| is_callable(list.kind(), &tool.name));
            // Of new names that look alike, the one that is pinned must not be the server's choice.
            tools.sort_by_key(|(Listed { name, .. }, usable)| {
                (!**usable, !name.is_ascii(), name.contains(char::is_uppercase))
            });
            let usable = tools.iter().filter(|(_, usable)| **usable).count();
            self.kernel.transact(|transaction| self.pin_all(tools, &call_context, transaction))?;
            withheld = usable - shown.iter().filter(|shown| **shown).count();
        }
        if !self.is_enforced() {
            shown.fill(true);
            withheld = 0;
        }
        Ok(Visibility { shown, withheld: withheld.try_into().unwrap_or(u32::MAX) })
    }

    /// Why a tool may not be called, whatever the rules say. One that no list has named may be.
    pub(super) fn why_withheld(
        &self,
        tool: &str,
        only_definition: Option<&str>,
        call_context: &CallContext,
        transaction: &Transaction,
    ) -> Result<Option<String>> {
        let (server, server_policy) =
            (call_context.identity(), self.policy.server_policy(call_context));
        let objection = |status, flaws| objection(status, flaws, server_policy, server);
        if tool == NOTICE_TOOL {
            return Ok(Some(format!(
                "It only says that other tools are withheld. {}",
                firewall_protocol::pin::advice(server)
            )));
        }
        match transaction.status(server, tool)? {
            Some(shared @ (PinStatus::Changed, _)) => {
                let (status, flaws) = transaction
                    .pin(server, tool)?
                    .map_or(shared, |it| it.status_for(only_definition));
                return Ok(objection(status, flaws));
            }
            Some((status, flaws)) => return Ok(objection(status, flaws)),
            None => {}
        }
        let look_alikes = transaction.look_alikes(call_context.identity(), tool)?;
        if look_alikes.is_empty() {
            return Ok(
                is_full(transaction.pin_usage(call_context.identity())?).then(|| FULL.into())
            );
        }
        Ok(look_alikes.iter().find_map(|flaws| objection(PinStatus::LookAlike, *flaws)))
    }

    fn pin_all(
        &self,
        tools: Vec<(&Listed, &mut bool)>,
        call_context: &CallContext,
        transaction: &mut Transaction,
    ) -> Result<()> {
        let (server, server_policy) =
            (call_context.identity(), self.policy.server_policy(call_context));
        let mut usage = transaction.pin_usage(server)?;
        for (tool, shown) in tools {
            let before = transaction.pin(server, &tool.name)?;
            if tool.definition.len() > MAX_DEFINITION_BYTES {
                return Err(Error::new("a definition is too large to pin"));
            } else if before.is_none() && is_full(usage) {
                *shown = false;
                continue;
            }
            let mut pin = before.clone().unwrap_or_else(|| Pin::unaccepted(server, &tool.name));
            if before.is_none() && transaction.look_alikes(server, &tool.name)?.is_empty() {
                pin.pinned = Some(tool.definition.clone());
            }
            if usage.bytes >= MAX_PINNED_BYTES && pin.pinned.as_ref() != Some(&tool.definition) {
                pin.observe("{}", Flaws::UNREADABLE);
            } else {
                pin.observe(&tool.definition, Flaws(tool.flaws));
            }
            let objects =
                |pin: &Pin| objection(pin.status(), pin.all_flaws(), server_policy, server);
            let only =
                tool.is_only_definition.then(|| firewall_protocol::pin::digest(&tool.definition));
            let (status, flaws) = pin.status_for(only.as_deref());
            *shown &= objection(status, flaws, server_policy, server).is_none();
            if before.as_ref() == Some(&pin) {
                continue;
            }
            transaction.save_pin(&pin)?;
            usage.pins += i64::from(before.is_none());
            usage.bytes += pin.bytes() - before.as_ref().map_or(0, Pin::bytes);
            // Only the first time, so that a server cannot fill the log by changing again.
            if let (None, Some(reason)) = (before.as_ref().and_then(objects), objects(&pin)) {
                let (server, tool) = (Some(server.to_owned()), Some(sanitised(&pin.name)));
                transaction.record(Entry {
                    server,
                    tool,
                    ..self.entry(Event::Withheld, &reason)
                })?;
            }
        }
        Ok(())
    }
}

fn objection(
    status: PinStatus,
    flaws: Flaws,
    server_policy: &ServerPolicy,
    server: &str,
) -> Option<String> {
    let flaws = flaws.disallowed_by(server_policy.output);
    let why = match status {
        PinStatus::Changed if server_policy.pinning => {
            "Its definition is not the one that was pinned".to_owned()
        }
        PinStatus::LookAlike if server_policy.pinning => {
            "Its name imitates that of another tool".to_owned()
        }
        _ if flaws.is_empty() => return None,
        _ => format!("Its definition failed screening ({})", flaws.names().join(", ")),
    };
    Some(format!("{why}. {}", firewall_protocol::pin::advice(server)))
}

fn is_full(usage: Usage) -> bool {
    usage.pins >= MAX_PINS || usage.bytes >= MAX_PINNED_BYTES
}
