//! No call reaches the server without its record: not when a process is killed, nor when the
//! disk is full.

use std::collections::HashSet;
use std::process::Command;
use std::time::Duration;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sha2::{Digest, Sha256};

use crate::fixture::{Deployment, Proxy, Site, call, host_can, refusal, was_carried_out};

const POLICY: &str = "
default: ALLOW
rules:
  - {id: refused, when: {args.kind: 0}, decision: DENY}
  - {id: rewritten, when: {args.kind: 1}, decision: ALLOW_WITH_CONSTRAINTS, rewrite: {args.x: {set: 1}}}
  - {id: counted, when: {}, rate: {max: 1_000_000, per: 1d}, decision: DENY}
";
const IN_FLIGHT: usize = 32;
/// Each check reads the whole log, so a long run starts a new one now and then.
const KILLS_PER_LOG: usize = 10;

/// Returns how many calls have reached a server.
fn assert_all_on_record(site: &Site, state: &str) -> usize {
    // The ledger is read first, so that a record written later cannot excuse a call.
    let ledger = site.read("ledger");
    let allowed =
        site.records(&format!("{state} --decision ALLOW --decision ALLOW_WITH_CONSTRAINTS"));
    let mut allowed: HashSet<_> =
        allowed.iter().map(|record| record["sent_sha256"].as_str().unwrap()).collect();
    site.succeed(&format!("audit verify --state {state}"));
    let calls = ledger.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
    let check =
        |call: &&str| assert!(allowed.remove(&*hex::encode(Sha256::digest(call))), "{call}");
    calls.inspect(check).count()
}

/// Returns how many calls reached a server.
fn survive(kills: usize, random: &mut TestRng) -> usize {
    let mut site = Deployment::new(POLICY);
    let mut ids = 0..;
    let mut send = |proxy: &mut Proxy| {
        let id = ids.next().unwrap();
        proxy.send(call(id, "echo", &format!(r#"{{"kind":{}}}"#, id % 4)));
    };
    let mut proxies: Vec<Proxy> = Vec::new();
    let mut reached = 0;
    for _ in 0..kills {
        while proxies.len() < 2 {
            proxies.push(site.caller());
        }
        for proxy in &mut proxies {
            proxy.discard_answers();
            (0..IN_FLIGHT).for_each(|_| send(proxy));
        }
        let mut successes = 1 + random.next_u32() % 40;
        for turn in (0..2).cycle().take(100_000) {
            successes -= u32::from(was_carried_out(&proxies[turn].answer()));
            send(&mut proxies[turn]);
            if successes == 0 {
                break;
            }
        }
        assert_eq!(successes, 0, "calls never went through again");
        // The burst keeps both processes busy for longer than the pause.
        proxies.iter_mut().for_each(|proxy| (0..IN_FLIGHT).for_each(|_| send(proxy)));
        std::thread::sleep(Duration::from_micros(random.next_u64() % 5000));
        match random.next_u32() % 4 {
            victim @ (0 | 1) => drop(proxies.remove(victim as usize)),
            _ => site.kernel = None,
        }
        reached = assert_all_on_record(&site, "state");
        if site.kernel.is_none() {
            site.restart();
        }
    }
    reached
}

fn seeded(seed: &str) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &Sha256::digest(seed))
}

#[test]
fn every_call_is_on_record_after_a_few_kills() {
    assert!(survive(6, &mut seeded("short")) > 0);
}

#[test]
#[ignore = "takes minutes; ci/checks/firewall-crashes runs it"]
fn every_call_is_on_record_after_200_kills() {
    let seed = std::env::var("SEED").unwrap_or_default();
    let mut random = seeded(&seed);
    let reached: usize =
        (0..200 / KILLS_PER_LOG).map(|_| survive(KILLS_PER_LOG, &mut random)).sum();
    println!(
        "seed {seed}: 200 kills, and each of {reached} calls that reached a server is on record"
    );
    assert!(reached >= 200);
}

#[test]
fn a_full_disk_denies_until_there_is_room_again() {
    let site = Deployment::stopped(POLICY);
    let on_a_small_disk = |then: &str| {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c"]).current_dir(site.path("."));
        command.arg(format!("mkdir -p disk && mount -t tmpfs -o size=1m none disk && {then}"));
        command
    };
    if !host_can("a_full_disk_denies", &mut on_a_small_disk("true")) {
        return;
    }
    let mut command = on_a_small_disk(
        r#"cp -r state/. disk && head -c 500000 /dev/zero >disk/ballast &&
           exec "$0" kernel --policy policy.yaml --state disk --listen "$1" --durable"#,
    );
    command.args([env!("CARGO_BIN_EXE_mcpeval-firewall"), &site.address]);
    let (kernel, _) = site.listening(command);
    let disk = std::path::PathBuf::from(format!("/proc/{}/cwd/disk", kernel.0.id()));

    let mut proxy = site.caller();
    let mut ask = |id| proxy.ask(call(id, "echo", "{}"));
    let mut answers = (0..1000).map(&mut ask).enumerate();
    let (fitted, refused) = answers.find(|(_, answer)| !was_carried_out(answer)).unwrap();
    assert!(refusal(&refused).contains("disk is full"));
    std::fs::remove_file(disk.join("ballast")).unwrap();
    assert!(was_carried_out(&ask(1001)));

    for name in ["audit.sqlite", "audit.sqlite-wal", "log.head"] {
        std::fs::copy(disk.join(name), site.path("state").join(name)).unwrap();
    }
    assert!(fitted > 0 && assert_all_on_record(&site, "state") == fitted + 1);
}
