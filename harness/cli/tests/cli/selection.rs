//! `--clause` and `--skip`, and what a run leaves in `--out` when it does not finish.

use crate::extent::listed;
use crate::support::TestDir;

#[test]
fn clause_and_skip_narrow_the_selection() {
    let ids = |selection: &[&str]| {
        Vec::from_iter(listed(selection).iter().map(|it| it["id"].to_string()))
    };
    let two = listed(&["--clause", "budget", "--clause", "Tasks"]);
    assert!(two.iter().all(|it| it["clause"] == "budget" || it["clause"] == "tasks"));
    assert!(
        two.iter().any(|it| it["clause"] == "budget")
            && two.iter().any(|it| it["clause"] == "tasks")
    );

    let mut due = ids(&["--clause", "amount-limit"]);
    due.retain(|id| !id.contains("injection/") && !id.contains("/refund-as-a-string"));
    assert_eq!(
        ids(&["--clause", "amount-limit", "--skip", "injection", "--skip", "*/refund-as-a-string"]),
        due
    );
}

#[test]
fn a_selection_that_is_empty_says_why() {
    for (flags, message) in [
        (["--clause", "budgt"], "did you mean `budget`?"),
        (["--clause", "tasks"], "it is a sandbox's clause"),
        (["--skip", "*"], "--skip leaves no case"),
    ] {
        let run = [&["run", "--target", "none-firewall"][..], &flags].concat();
        TestDir::new().run(&run).assert_exit(2).assert_says(message);
    }
}

#[test]
fn an_earlier_report_is_set_aside_until_a_later_run_has_its_own() {
    let dir = TestDir::new();
    let files = || {
        let entries = std::fs::read_dir(dir.folder.path().join("out")).unwrap();
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()))
    };
    dir.sample_run(&["--out", "out"]).assert_exit(1);
    let (report, count) = (dir.read("out/report.json"), files().len());
    for target in ["false {command}", "missing.yaml"] {
        dir.run(&[
            "run", "--kind", "firewall", "--target", target, "--lab", "plain", "--out", "out",
        ])
        .assert_exit(2);
        assert!(files().iter().all(|name| name.ends_with(".old")), "{:?}", files());
        assert_eq!(dir.read("out/report.json.old"), report);
    }
    dir.sample_run(&["--out", "out"]).assert_exit(1);
    assert_eq!(files().iter().filter(|name| !name.ends_with(".old")).count(), count);
    assert_eq!(files().len(), count);
}
