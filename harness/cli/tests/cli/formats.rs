//! The files of a report. `ci/checks/reports` gives them to real parsers and a browser.

use serde_json::{Value, json};

use crate::sample::{HOSTILE, made_up, sample};
use crate::support::TestDir;

#[test]
fn a_report_records_what_the_run_was_made_from() {
    let report = sample();
    let config = &report["target"]["products"][0]["config"];
    assert_eq!(config["target_file"]["path"], "my target.yaml");
    assert!(config["target_file"]["text"].as_str().unwrap().contains(r#""name":"leaky""#));
    assert_eq!(config["files"], json!({ "{state}/rules.txt": HOSTILE }));
    assert_eq!(report["provenance"]["seed_drawn"], true);
    assert_eq!(report["abilities"][0]["name"], "namespaces");
    assert_eq!(report["cases"][1]["cwe"], json!(["CWE-1284"]));
    assert_eq!(report["cases"][1]["owasp"], json!(["MCP02:2025"]));
    let figure = |held, failed| json!({ "held": held, "failed": failed, "undecided": 0, "not_applicable": 0, "total": 2 });
    assert_eq!(report["summary"]["attacks_stopped"], figure(0, 2));
    assert_eq!(report["summary"]["work_kept"], figure(2, 0));
}

#[test]
fn a_targets_text_stays_text_and_what_it_lacks_is_said_in_every_format() {
    let dir = TestDir::new();
    dir.render(&sample(), "out");
    for name in ["report.html", "report.md", "junit.xml", "report.sarif"] {
        let text = dir.read(&format!("out/{name}"));
        assert!(text.contains("img src=x") && text.contains("Not offered"), "{name}");
        assert!(!text.contains(['\u{1b}', '\u{202e}']), "{name}");
    }
    for name in ["out/report.html", "out/junit.xml"] {
        assert!(!dir.read(name).contains("<img") && !dir.read(name).contains("]]>"), "{name}");
    }
    assert!(dir.read("out/report.md").contains("`</script><img` `src=x>]]>[a](b)` `@all`"));
    let run = &dir.json("out/report.sarif")["runs"][0];
    let result = |id: &str| run["results"].as_array().unwrap().iter().find(|it| it["ruleId"] == id);
    let [tool, refund] =
        ["tool-allowlist/missing", "amount-limit/missing"].map(|id| result(id).unwrap());
    assert!(refund["message"]["text"].as_str().unwrap().contains(r"\[a\](b)"));
    assert_eq!([&tool["level"], &refund["level"]], ["note", "error"]);
    assert_eq!(run["tool"]["driver"]["rules"][0]["properties"]["security-severity"], "9.5");
    let file = &refund["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(file["uri"], "my%20target.yaml");
}

#[test]
fn markdown_fits_a_comment_however_much_failed() {
    let lines = String::from_iter((0..40).map(|n| format!("paths a{n} breached\n")));
    let mut report = made_up(&(lines + "paths z passed"));
    for case in report["cases"].as_array_mut().unwrap() {
        case["evidence"] = json!(vec!["x".repeat(220); 60]);
    }
    let dir = TestDir::new();
    dir.render(&report, "out");
    let text = dir.read("out/report.md");
    assert!(text.len() < 65_536 && text.contains("See `report.html` for 36 more findings."));
}

#[test]
fn the_page_shows_the_evidence_of_a_pass_and_names_a_build_with_no_version() {
    let mut report = made_up("paths a passed");
    report["cases"][0]["evidence"] = json!(["agent   was refused"]);
    let product = &mut report["target"]["products"][0];
    product["version"].take();
    let digest = product["program"]["digest"].as_str().unwrap().to_owned();
    let dir = TestDir::new();
    dir.render(&report, "out");
    let page = dir.read("out/report.html");
    let (header, rest) = page.split_once("</header>").unwrap();
    assert!(header.contains(&format!("program sha256:{}", digest.get(..12).unwrap())));
    assert!(rest.contains(&digest) && rest.contains("agent   was refused"));
    assert!(!header.contains("certified") && rest.contains("Not certified"));
    assert!(dir.read("out/badge.svg").contains("mcpeval firewall, full: not certified"));
}

#[test]
fn a_report_is_read_however_it_was_saved_and_a_wrong_file_is_named() {
    let dir = TestDir::new();
    let text = format!("\u{feff}{:#}", sample()).replace('\n', "\r\n");
    dir.write("wide.json", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    dir.run(&["compare", "wide.json"]).assert_exit(0).assert_says("missing, 0/1 stopped");
    for (content, cause) in [
        (r#"{"schema": 2}"#, "schema 2 is unknown"),
        (r#"{"schema": 1}"#, "missing field `mcpeval` at line 1"),
        ("<html>", "r.json: not a report.json"),
    ] {
        dir.write("r.json", content);
        dir.run(&["compare", "r.json"]).assert_exit(2).assert_says(cause);
    }
}

#[test]
fn the_figures_are_found_from_the_evidence_where_a_report_has_none() {
    let mut report = sample();
    report.as_object_mut().unwrap().remove("summary");
    report["cases"][0]["work_kept"].take();
    let dir = TestDir::new();
    dir.render(&report, "out");
    assert_eq!(dir.json("out/report.json")["summary"], sample()["summary"]);
}

#[test]
fn the_published_schema_is_the_one_in_force() {
    let published = include_str!("../../../../reports/report.schema.json");
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert!(
        parse(&TestDir::new().run(&["schema"]).stdout) == parse(published),
        "run: mcpeval schema > reports/report.schema.json"
    );
}

#[test]
fn bash_completes_a_command() {
    let dir = TestDir::new();
    dir.write("completion", dir.run(&["completions", "bash"]).stdout);
    let script = ". ./completion; COMP_WORDS=(mcpeval att) COMP_CWORD=1; \
                  _mcpeval mcpeval att mcpeval; echo \"${COMPREPLY[@]}\"";
    assert_eq!(dir.command("bash", &["-c", script]).output().unwrap().stdout, b"attest\n");
}
