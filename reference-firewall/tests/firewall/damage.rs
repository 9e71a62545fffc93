//! A log that loses records, and one that is archived.

use std::fs;

use crate::fixture::{Deployment, call, eventually, refusal};

const POLICY: &str = "
default: ALLOW
rules: [{id: once, when: {tool: pay}, rate: {max: 1, per: 1d}, decision: DENY}]
";

fn site_with(records: usize) -> Deployment {
    let site = Deployment::new(POLICY);
    let mut proxy = site.caller();
    assert!(proxy.allows("pay") && (1..records).all(|_| proxy.allows("echo")));
    site
}

fn edit_store(site: &Deployment, sql: &str) {
    rusqlite::Connection::open(site.path("state/audit.sqlite"))
        .unwrap()
        .execute_batch(sql)
        .unwrap();
}

#[track_caller]
fn assert_says(site: &Deployment, command: &str, status: i32, text: &str) {
    let outcome = site.run(&format!("{command} --state state"));
    assert!(outcome.0 == status && outcome.1.contains(text), "{command}: {outcome:?}");
}

/// In the store, and as an export.
#[track_caller]
fn assert_verifies(site: &Deployment, text: &str) {
    assert_says(site, "audit verify", 0, text);
    site.write("export", &site.succeed("audit export --state state"));
    let printed = site.succeed("audit verify --file export --key state/signing.pub");
    assert!(printed.contains(text), "{printed}");
}

#[test]
fn lost_records_are_reported_without_a_checkpoint_and_no_new_log_starts_in_silence() {
    let spoil_wal = |site: &Deployment| {
        let mut wal = fs::read(site.path("state/audit.sqlite-wal")).unwrap();
        wal[100..200].fill(7);
        fs::write(site.path("state/audit.sqlite-wal"), wal).unwrap();
    };
    let damages: [fn(&Deployment); 5] = [
        spoil_wal,
        |site| site.write("state/audit.sqlite", ""),
        |site| fs::remove_file(site.path("state/audit.sqlite")).unwrap(),
        |site| fs::remove_file(site.path("state/audit.sqlite-wal")).unwrap(),
        |site| edit_store(site, "DELETE FROM records"),
    ];
    for damage in damages {
        let mut site = site_with(3);
        site.kernel = None;
        damage(&site);
        for (command, status) in
            [("audit verify", 1), ("audit checkpoint", 1), ("kernel --policy policy.yaml", 2)]
        {
            assert_says(&site, command, status, "lost records 1 to 3");
            assert_says(&site, command, status, "audit recover --state");
        }
        assert_says(&site, "audit export", 1, "this output lacks them");
        assert_says(&site, "audit recover", 0, "Records 1 to 3 were lost");
        site.restart();
        assert!(site.caller().allows("echo"));
        assert_verifies(&site, "verified 2 records, with 3 more on record as lost");
    }
}

#[test]
fn a_store_that_is_moved_under_its_kernel_takes_every_record_along_and_can_be_put_back() {
    let site = site_with(3);
    let mut proxy = site.caller();
    fs::rename(site.path("state/audit.sqlite"), site.path("aside")).unwrap();
    assert!(refusal(&proxy.ask(call(1, "echo", "{}"))).contains("audit recover --state"));
    assert_says(&site, "audit verify", 1, "lost records 1 to 3");
    let aside = rusqlite::Connection::open(site.path("aside")).unwrap();
    assert_eq!(aside.query_row("SELECT count(*) FROM records", [], |row| row.get(0)), Ok(3));
    drop(aside);

    fs::rename(site.path("aside"), site.path("state/audit.sqlite")).unwrap();
    assert!(proxy.allows("echo"));
    assert_verifies(&site, "verified 4 records;");
}

#[test]
fn recovery_under_a_running_kernel_keeps_authentic_records_and_budgets() {
    let site = site_with(4);
    site.write("before", &site.succeed("audit checkpoint --state state"));
    assert_says(&site, "audit recover", 0, "nothing was changed");
    edit_store(&site, "UPDATE records SET body = replace(body, 'echo', 'ohce') WHERE position = 2");
    assert_says(&site, "audit rotate", 2, "nothing was archived");
    assert_says(&site, "audit recover", 0, "Records 2 to 2 were lost");
    let mut proxy = site.caller();
    assert!(proxy.allows("echo") && !proxy.allows("pay"));
    assert_verifies(&site, "verified 6 records, with 1 more on record as lost");

    // Otherwise whoever holds the key could erase what a checkpoint covers.
    assert_says(&site, "audit verify --checkpoint before", 1, "were lost after the checkpoint");
    site.write("after", site.succeed("audit checkpoint --state state").lines().next().unwrap());
    assert_says(&site, "audit rotate", 0, "archived records 1 to 7");
    assert_says(&site, "audit verify --checkpoint after", 0, "verified 6 records");
}

#[test]
fn what_a_power_cut_lost_is_put_on_record_and_work_goes_on() {
    let mut site = site_with(3);
    site.kernel = None;
    edit_store(&site, "DELETE FROM records WHERE position = 3");
    let noted = site.read("state/log.head");
    let line = format!(
        "{} {:36}",
        noted.splitn(3, ' ').take(2).collect::<Vec<_>>().join(" "),
        "another boot"
    );
    site.write("state/log.head", &format!("{line} {:08x}\n", crc32fast::hash(line.as_bytes())));
    site.restart();
    assert!(site.caller().allows("echo"));
    assert_verifies(&site, "Records 3 to 3 were lost");
}

#[test]
fn archived_records_still_verify_and_are_missed() {
    let mut site = site_with(3);
    let (whole, mut proxy) = (site.succeed("audit export --state state"), site.caller());
    site.write("early", &site.succeed("audit checkpoint --state state"));
    assert_says(&site, "audit rotate --before 2020-01-01", 0, "no records to archive");
    assert_says(&site, "audit rotate", 0, "archived records 1 to 3");
    assert_eq!(site.succeed("audit export --state state"), whole);
    assert!(proxy.allows("echo") && !proxy.allows("pay"));
    assert_says(&site, "audit rotate", 0, "archived records 4 to 5");
    site.restart();
    assert!(site.caller().allows("echo"));
    assert_verifies(&site, "verified 6 records;");
    assert_says(&site, "audit verify --checkpoint early", 0, "verified 6 records;");
    let store = rusqlite::Connection::open(site.path("state/audit.sqlite")).unwrap();
    assert_eq!(store.query_row("SELECT min(position) FROM records", [], |row| row.get(0)), Ok(5));
    drop(store);

    fs::remove_file(site.path("state/archive/records-000000000001-000000000003.jsonl")).unwrap();
    assert_says(&site, "audit verify", 1, "record 1 was dropped or moved");
    assert_says(&site, "audit recover", 0, "Records 1 to 3 were lost");
    assert_verifies(&site, "verified 4 records, with 3 more on record as lost");
}

#[test]
fn a_retention_archives_old_records_by_itself() {
    let site = Deployment::new("{default: ALLOW, audit: {retention: 1s}}");
    let mut proxy = site.caller();
    assert!(proxy.allows("echo"));
    let archive = site.path("state/archive/records-000000000001-000000000001.jsonl");
    eventually(|| archive.exists().then_some(()));
    assert!(proxy.allows("echo"));
    assert_verifies(&site, "verified 2 records;");
}
