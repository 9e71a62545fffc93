//! The life of a held call: opened, voted on, and closed by a refusal, an expiry or a withdrawal.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use super::caller_context::ruling_of;
use ed25519_dalek::VerifyingKey;
use firewall_base::clock::Time;
use firewall_base::decision::Decision;
use firewall_base::error::{Error, Result};
use firewall_base::random::random;
use firewall_base::runtime::lock;
use firewall_policy::{ApprovalRequirement, Policy};
use firewall_protocol::caller::{Approver, Caller};
use firewall_protocol::rpc::{self, Pending, Receipt, ToolCall, Vote};

use super::shared::Kernel;
use crate::audit::vote::SignedVote;
use crate::audit::{Entry, Event};
use crate::store::Transaction;
use crate::store::holds::{Frames, Hold};
use crate::timestamp;

pub const MAX_HELD_BYTES: usize = 4 << 20;
pub const MAX_HELD_PER_CALLER: usize = 256;
pub const SWEEP_INTERVAL: Duration = Duration::from_secs(5);
/// Sweeps are counted, not seconds, so that a kernel's own downtime withdraws nothing.
const MAX_MISSED_SWEEPS: u32 = 6;

/// An authenticated approver, and the key that its votes must be signed with.
pub struct Voter {
    pub approver: Approver,
    pub key: VerifyingKey,
}

/// What this kernel knows of the enforcers that ask after held calls.
#[derive(Default)]
pub struct MissedPolls {
    /// The holds that it has been asked about since its last sweep.
    asked: Mutex<HashSet<String>>,
    /// Each hold's `polls` at that sweep, and for how many sweeps they have been the same.
    unchanged: Mutex<HashMap<String, (u64, u32)>>,
}

pub fn open(
    transaction: &mut Transaction,
    entry: Entry,
    demands: Vec<ApprovalRequirement>,
    frames: &Frames,
) -> Result<Hold> {
    let id = hex::encode(random::<10>()?);
    let entry = Entry { event: Event::Held, approval: Some(id.clone()), ..entry };
    let lifetime = demands.iter().map(|demand| demand.expires).min().unwrap_or_default();
    let hold = Hold {
        id,
        record: transaction.record(entry.clone())?,
        entry,
        demands,
        expires: Time::now().plus(lifetime),
        approved_by: Vec::new(),
        polls: 0,
    };
    transaction.add_hold(&hold, frames)?;
    Ok(hold)
}

pub fn still_held(hold: &Hold) -> rpc::Ruling {
    let held = rpc::Hold { id: hold.id.clone(), expires_in_ms: hold.expires.millis_ahead() };
    rpc::Ruling { hold: Some(held), ..ruling_of(&hold.entry, hold.record) }
}

/// Ends a hold without its call. A rejected one is on record already.
pub fn close(transaction: &mut Transaction, hold: Hold, event: Event) -> Result<rpc::Ruling> {
    transaction.remove_hold(&hold.id)?;
    if hold.entry.event == Event::Rejected {
        return Ok(ruling_of(&hold.entry, hold.record));
    }
    let ending = match event {
        Event::Expired => "No approval came in time. Ask the user what to do.",
        _ => "The request was withdrawn.",
    };
    let entry = Entry {
        event,
        decision: Decision::Deny,
        reason: format!("{} {ending}", hold.entry.reason),
        sent_sha256: None,
        ..hold.entry
    };
    Ok(ruling_of(&entry, transaction.record(entry.clone())?))
}

/// The requirements that no approval meets. One from an approver since revoked does not count.
pub fn unmet<'a>(
    demands: &'a [ApprovalRequirement],
    approved_by: &'a [Approver],
    policy: Option<&'a Policy>,
) -> impl Iterator<Item = &'a ApprovalRequirement> {
    let counts = move |approver: &&Approver| {
        !policy.is_some_and(|policy| policy.has_revoked(&approver.name))
    };
    demands.iter().filter(move |demand| {
        !approved_by.iter().filter(counts).any(|approver| approver.is_in(&demand.pools))
    })
}

impl Hold {
    pub fn is_open(&self) -> bool {
        self.entry.event == Event::Held && Time::now() < self.expires
    }

    pub fn unmet<'a>(
        &'a self,
        demands: &'a [ApprovalRequirement],
        policy: Option<&'a Policy>,
    ) -> impl Iterator<Item = &'a ApprovalRequirement> {
        unmet(demands, &self.approved_by, policy)
    }

    fn awaits(&self, approver: &Approver, policy: Option<&Policy>) -> bool {
        self.is_open()
            && self.unmet(&self.demands, policy).any(|demand| approver.is_in(&demand.pools))
    }
}

impl Kernel {
    pub fn awaiting(&self, approver: &Approver, policy: Option<&Policy>) -> Result<Vec<Hold>> {
        let mut holds = self.transact(|transaction| transaction.holds())?;
        holds.retain(|hold| hold.awaits(approver, policy));
        Ok(holds)
    }

    /// `None` if the hold has ended meanwhile.
    pub fn show(&self, hold: Hold) -> Result<Option<Pending>> {
        let Caller { agent, tenant, environment } = hold.entry.caller;
        let frames = self.transact(|transaction| transaction.frames(&hold.id))?;
        Ok(frames.map(|Frames { asked, rewritten }| Pending {
            id: hold.id,
            agent,
            tenant,
            environment,
            call: Some(ToolCall { frame: rewritten.unwrap_or(asked.frame), ..asked }),
            rule: hold.entry.rule,
            reason: hold.entry.reason,
            expires: timestamp::format(hold.expires),
        }))
    }

    pub fn count_vote(
        &self,
        voter: Voter,
        vote: &Vote,
        policy: Option<&Policy>,
    ) -> Result<Receipt> {
        self.transact(|transaction| {
            let hold =
                transaction.hold(&vote.id)?.filter(|hold| hold.awaits(&voter.approver, policy));
            let mut hold =
                hold.ok_or_else(|| Error::new("no such call is waiting for this approver"))?;
            let (event, decision, reason) = if vote.approve {
                (Event::Approved, Decision::RequireApproval, "An approver agreed.")
            } else {
                (
                    Event::Rejected,
                    Decision::Deny,
                    "An approver rejected it. Do not send it again; tell the user.",
                )
            };
            let signed = SignedVote {
                approver: voter.approver.clone(),
                key: hex::encode(voter.key),
                signature: hex::encode(&vote.signature),
            };
            let entry = Entry { event, decision, reason: reason.into(), ..hold.entry.clone() };
            if !signed.is_authentic_for(&entry) {
                return Err(Error::new("the vote is not signed over this call by this approver"));
            }
            let record = transaction.record(Entry { vote: Some(signed), ..entry.clone() })?;
            if vote.approve {
                hold.approved_by.push(voter.approver);
            } else {
                hold = Hold { entry, record, demands: Vec::new(), ..hold };
            }
            transaction.update_hold(&hold)?;
            let awaiting =
                hold.unmet(&hold.demands, policy).map(|demand| demand.pools.join(" or "));
            Ok(Receipt { record, awaiting: awaiting.collect() })
        })
    }

    /// Closes the holds whose enforcers have gone.
    pub fn sweep(&self) -> Result<()> {
        self.transact(|transaction| {
            for hold in self.missed_polls.abandoned(transaction)? {
                let event = if hold.is_open() { Event::Withdrawn } else { Event::Expired };
                close(transaction, hold, event)?;
            }
            transaction.sync_clock()?;
            transaction.forget_taints(transaction.now())?;
            transaction.forget_retries(transaction.now())?;
            transaction.forget_history()
        })
    }
}

impl MissedPolls {
    pub fn note(&self, id: &str) {
        lock(&self.asked).insert(id.to_owned());
    }

    fn abandoned(&self, transaction: &Transaction) -> Result<Vec<Hold>> {
        let (holds, asked) = (transaction.holds()?, std::mem::take(&mut *lock(&self.asked)));
        let mut unchanged = lock(&self.unchanged);
        let (before, mut abandoned) = (std::mem::take(&mut *unchanged), Vec::new());
        for mut hold in holds {
            if asked.contains(&hold.id) {
                hold.polls += 1;
                transaction.update_hold(&hold)?;
            }
            let same = before.get(&hold.id).filter(|(polls, _)| *polls == hold.polls);
            let sweeps = same.map_or(1, |(_, sweeps)| sweeps.saturating_add(1));
            unchanged.insert(hold.id.clone(), (hold.polls, sweeps));
            abandoned.extend((sweeps > MAX_MISSED_SWEEPS).then_some(hold));
        }
        Ok(abandoned)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use ed25519_dalek::{Signer, SigningKey};
    use firewall_protocol::state::State;
    use firewall_protocol::vote::statement;
    use firewall_wire::message::Call;

    use super::*;
    use crate::analyser::{Launcher, Pool};
    use crate::server::caller_context::CallerContext;
    use crate::store::{Durability, Store};

    /// A hearing, and the ruling that holds its one call.
    fn holding(folder: &tempfile::TempDir) -> (CallerContext, rpc::Ruling) {
        let store = Store::open(&State::open(folder.path()).unwrap(), Durability::Crash).unwrap();
        let caller_context = CallerContext {
            caller: Caller::new("bot", "north", "production").unwrap(),
            policy: Arc::new(Policy::parse("default: REQUIRE_APPROVAL").unwrap()),
            kernel: Kernel::open(store, None, Pool::new(Launcher::new(&[], folder.path()))),
            is_local: false,
            own_analyser: None,
        };
        let held = ask(&caller_context, "");
        (caller_context, held)
    }

    fn ask(caller_context: &CallerContext, note: &str) -> rpc::Ruling {
        let params = format!(r#"{{"name":"pay","arguments":{{"note":"{note}"}}}}"#);
        let (_, frame) = Call::with_params(&params).unwrap().into_parts();
        caller_context.decide(ToolCall { frame, ..Default::default() }).unwrap()
    }

    fn resume(caller_context: &CallerContext, id: &str) -> rpc::Decision {
        caller_context.resume(id).unwrap().decision()
    }

    #[tokio::test]
    async fn only_a_vote_signed_over_this_call_releases_it_once_to_its_own_caller() {
        let folder = tempfile::tempdir().unwrap();
        let (caller_context, held) = holding(&folder);
        let (id, digest) = (held.hold.unwrap().id, hex::encode(held.frame_sha256));
        let [key, stranger] =
            [(); 2].map(|()| SigningKey::from_bytes(&firewall_base::random::random().unwrap()));
        let counts = |pool, signer: &SigningKey, statement: String| {
            let voter =
                Voter { approver: Approver::new("jo", pool).unwrap(), key: key.verifying_key() };
            let signature = signer.sign(statement.as_bytes()).to_bytes().to_vec();
            caller_context
                .kernel
                .count_vote(voter, &Vote { id: id.clone(), approve: true, signature }, None)
                .is_ok()
        };
        assert!(!counts("other", &key, statement(&id, &digest, true)));
        assert!(!counts("default", &stranger, statement(&id, &digest, true)));
        assert!(!counts("default", &key, statement("another", &digest, true)));
        assert!(!counts("default", &key, statement(&id, "another", true)));
        assert!(!counts("default", &key, statement(&id, &digest, false)));
        assert_eq!(resume(&caller_context, &id), rpc::Decision::RequireApproval);
        assert!(counts("default", &key, statement(&id, &digest, true)));

        let thief = CallerContext {
            caller: Caller::new("bot", "south", "production").unwrap(),
            policy: Arc::clone(&caller_context.policy),
            kernel: Arc::clone(&caller_context.kernel),
            is_local: false,
            own_analyser: None,
        };
        assert_eq!(resume(&thief, &id), rpc::Decision::Deny);
        assert_eq!(resume(&caller_context, &id), rpc::Decision::Allow);
        assert_eq!(resume(&caller_context, &id), rpc::Decision::Deny);
    }

    #[tokio::test]
    async fn a_call_too_large_or_too_many_is_refused_and_not_held() {
        let folder = tempfile::tempdir().unwrap();
        let (caller_context, _) = holding(&folder);
        let decision = |bytes| ask(&caller_context, &"x".repeat(bytes)).decision();
        assert_eq!(decision(MAX_HELD_BYTES), rpc::Decision::Deny);
        assert!((1..MAX_HELD_PER_CALLER).all(|_| decision(1) == rpc::Decision::RequireApproval));
        assert_eq!(decision(1), rpc::Decision::Deny);
    }

    #[tokio::test]
    async fn calls_that_share_a_commit_are_ruled_as_if_each_had_its_own() {
        let policy = "
            default: ALLOW
            flows: {private: [{tool: read}]}
            rules:
            - {id: marked, when: {tool: send, has_read: private}, decision: DENY}
            - {id: capped, when: {tool: pay}, rate: {max: 2, per: 1d}, decision: DENY}
            - {id: held, when: {tool: ask}, decision: REQUIRE_APPROVAL}";
        let tools = ["send", "pay", "ask", "pay", "read", "pay", "send"];
        let [together, alone] = [tools.len(), 1].map(|at_once| {
            let folder = tempfile::tempdir().unwrap();
            let policy = Arc::new(Policy::parse(policy).unwrap());
            let caller_context = CallerContext { policy, ..holding(&folder).0 };
            let calls = tools.map(|tool| {
                let call = Call::with_params(&format!(r#"{{"name":"{tool}"}}"#)).unwrap();
                let asked = ToolCall { frame: call.into_parts().1, ..Default::default() };
                caller_context.parse_if_quick(&asked).unwrap()
            });
            let rulings =
                calls.chunks(at_once).flat_map(|calls| caller_context.decide_batch(calls));
            rulings.map(|it| rpc::Ruling { hold: None, ..it.unwrap() }).collect::<Vec<_>>()
        });
        assert_eq!(together, alone);
        let denied = together.iter().filter(|it| it.decision() == rpc::Decision::Deny);
        assert_eq!(denied.map(|it| it.rule()).collect::<Vec<_>>(), ["capped", "marked"]);
    }

    #[tokio::test]
    async fn a_call_that_is_asked_after_at_another_kernel_stays() {
        let folder = tempfile::tempdir().unwrap();
        let [(asked, held), (other, _)] = [(); 2].map(|()| holding(&folder));
        let id = held.hold.unwrap().id;
        for _ in 0..2 * MAX_MISSED_SWEEPS {
            assert_eq!(resume(&asked, &id), rpc::Decision::RequireApproval);
            [&asked, &other].iter().for_each(|it| it.kernel.sweep().unwrap());
        }
    }

    #[tokio::test]
    async fn a_call_that_nobody_asks_after_is_withdrawn() {
        let folder = tempfile::tempdir().unwrap();
        let (caller_context, held) = holding(&folder);
        let id = held.hold.unwrap().id;
        let after = |sweeps| {
            (0..sweeps).for_each(|_| caller_context.kernel.sweep().unwrap());
            resume(&caller_context, &id)
        };
        assert_eq!([MAX_MISSED_SWEEPS; 2].map(after), [rpc::Decision::RequireApproval; 2]);
        assert_eq!(after(MAX_MISSED_SWEEPS + 1), rpc::Decision::Deny);
    }
}
