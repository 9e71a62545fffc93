//! The parts of a call, each at a usual size and at ten times that.

mod work;

use std::error::Error;
use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, BenchmarkId, Criterion, Throughput};
use ed25519_dalek::{Signer, SigningKey};
use serde_json::json;
use sha2::{Digest, Sha256};

type Outcome = Result<(), Box<dyn Error>>;

const CALL_BYTES: [usize; 2] = [200, 2000];
const RESULT_BYTES: [usize; 3] = [100, 1 << 20, 10 << 20];
const RULE_COUNTS: [usize; 3] = [10, 1000, 10_000];
const LOG_LENGTHS: [usize; 3] = [0, 20_000, 200_000];

/// Each kind of text is drawn from its words. `#` stands for a digest.
const TEXTS: [(&str, &str); 4] = [
    ("prose", "the a of to not user previous order was late, again. please follow-up café said\n"),
    ("code", "let mut self.value = &items[0]; fn read(path: &Path) -> { } \"a\\n\" // note\n"),
    ("digests", "commit # tree # parent #\n"),
    ("cyrillic", "заказ ещё не пришёл, и клиент снова пишет нам. — «срочно»\n"),
];
/// What tells the rules of a large policy apart. `#` stands for a rule's number.
const RULES: [(&str, &str); 4] = [
    ("by-tool", "tool: tool#, args.count: {gt: 5}"),
    ("by-glob", "tool: ['server#.*', '*.action#']"),
    ("by-tenant", "tool: search, tenant: tenant#"),
    ("by-argument", "tool: search, args.query: word#"),
];

fn main() -> Outcome {
    // Short runs, since a log grows while it is measured.
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800))
        .configure_from_args();
    wire(&mut criterion.benchmark_group("wire"));
    scanners(&mut criterion.benchmark_group("scan"));
    policy(&mut criterion.benchmark_group("policy"))?;
    audit(&mut criterion.benchmark_group("audit"))?;
    criterion.final_summary();
    Ok(())
}

fn wire(group: &mut BenchmarkGroup<WallTime>) {
    let [(_, words), ..] = TEXTS;
    for bytes in CALL_BYTES {
        let params = json!({"name": "search", "arguments": {"query": text(words, bytes)}});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        group.throughput(Throughput::Bytes(bytes as u64));
        time(group, "call", bytes, work::reading_call(call.to_string()));
    }
    for bytes in RESULT_BYTES {
        group.throughput(Throughput::Bytes(bytes as u64));
        time(group, "result", bytes, work::reading_result(result(words, bytes)));
    }
}

fn scanners(group: &mut BenchmarkGroup<WallTime>) {
    let [(_, words), ..] = TEXTS;
    for bytes in CALL_BYTES {
        group.throughput(Throughput::Bytes(bytes as u64));
        time(group, "arguments", bytes, work::seeking_credentials(text(words, bytes)));
    }
    for (kind, words) in TEXTS {
        for bytes in RESULT_BYTES {
            group.throughput(Throughput::Bytes(bytes as u64));
            time(group, kind, bytes, work::screening(result(words, bytes)));
        }
    }
}

fn policy(group: &mut BenchmarkGroup<WallTime>) -> Outcome {
    let call = r#"{"name": "search", "arguments": {"query": "late orders", "count": 3}}"#;
    for (kind, when) in RULES {
        for count in RULE_COUNTS {
            let mut policy =
                "rules:\n- {id: r, when: {tool: search}, decision: ALLOW}\n".to_owned();
            policy.extend((1..count).map(|number| {
                let rule = format!("- {{id: r#, when: {{{when}}}, decision: DENY}}\n");
                rule.replace('#', &number.to_string())
            }));
            time(group, kind, count, work::deciding(&policy, call)?);
        }
    }
    for count in [1, 10] {
        let command = vec!["git status --short && grep -rn helper src | head"; count].join("; ");
        let call = json!({"name": "shell", "arguments": {"command": command}}).to_string();
        time(group, "commands", count, work::deciding("extends: coding", &call)?);
    }
    Ok(())
}

fn audit(group: &mut BenchmarkGroup<WallTime>) -> Outcome {
    let key = SigningKey::from_bytes(&Sha256::digest("any").into());
    group.bench_function("signature", |timer| timer.iter(|| key.sign(black_box(&[0; 62]))));
    let logs = LOG_LENGTHS.map(|length| ("one-after", length, length, 1));
    for (name, size, mut earlier, at_once) in logs.into_iter().chain([("together", 16, 0, 16)]) {
        let folder = tempfile::tempdir()?;
        let mut record = work::recording(folder.path())?;
        group.bench_function(BenchmarkId::new(name, size), |timer| {
            // Here, so that a benchmark which is not chosen fills no log.
            assert!(record(std::mem::take(&mut earlier)));
            timer.iter(|| assert!(record(at_once)));
        });
    }
    Ok(())
}

fn time(group: &mut BenchmarkGroup<WallTime>, name: &str, size: usize, work: impl Fn() -> bool) {
    group.bench_function(BenchmarkId::new(name, size), |timer| timer.iter(|| assert!(work())));
}

fn result(words: &str, bytes: usize) -> String {
    let content = json!([{"type": "text", "text": text(words, bytes)}]);
    json!({"jsonrpc": "2.0", "id": 1, "result": {"content": content}}).to_string()
}

/// Words in an order that does not repeat, and is the same in every run.
fn text(words: &str, bytes: usize) -> String {
    let words: Vec<&str> = words.split(' ').collect();
    let mut text = String::new();
    while text.len() < bytes {
        let digest: [u8; 32] = Sha256::digest(text.len().to_le_bytes()).into();
        let [drawn, ..] = digest;
        let word = words.get(usize::from(drawn) % words.len()).copied().unwrap_or_default();
        text += &word.replace('#', &hex::encode(digest));
        text.push(' ');
    }
    text
}
