use super::*;
use crate::request::Offer;

fn decision(policy: &str, kind: Kind, name: &str) -> Decision {
    let trial = Trial { call: Trial::call(kind, name, "{}", None).unwrap(), ..trial("t", "{}") };
    trial.under(&Policy::parse(policy).unwrap(), &NoAnalyser).unwrap().decision
}

/// Whether the condition grants this URI, and whether it restricts it.
fn reads(resource: &str, uri: &str) -> (bool, bool) {
    let when = format!("resource: {resource}");
    let allowing = format!("default: DENY\n{}", rule(&when, "ALLOW"));
    let [granted, denied] =
        [allowing, rule(&when, "DENY")].map(|policy| decision(&policy, Kind::Resource, uri));
    (granted == Allow, denied == Deny)
}

const YES: (bool, bool) = (true, true);
const NO: (bool, bool) = (false, false);
const UNCLEAR: (bool, bool) = (false, true);

#[test]
fn a_subject_confines_a_rule_and_the_default_covers_all() {
    let decisions = |policy: &str| Kind::ALL.map(|kind| decision(policy, kind, "a"));
    assert_eq!(decisions("default: DENY"), [Deny; 3]);
    assert_eq!(decisions(&rule("agent: bot", "DENY")), [Deny; 3]);
    assert_eq!(decisions(&rule("tool: '*'", "DENY")), [Deny, Allow, Allow]);
    assert_eq!(decisions(&rule("prompt: a", "DENY")), [Allow, Deny, Allow]);
    let constrained = rule("", "ALLOW, constraints: [\"prompt != 'a'\"]");
    assert_eq!(decisions(&constrained), [Allow, Deny, Allow]);
    assert!(Policy::parse(&rule("tool: a, prompt: a", "DENY")).is_err());
}

#[test]
fn another_spelling_of_a_uri_restricts_and_never_grants() {
    for (uri, expected) in [
        ("crm://north/1", YES),
        ("crm://north/a%20b/c..d?x=1", YES),
        ("crm://south/1", NO),
        ("crm://northern/1", NO),
        ("docs://a/../b", NO),
        ("CRM://North/1", UNCLEAR),
        ("crm://%6eorth/1", UNCLEAR),
        ("crm://x@north:1/1", UNCLEAR),
        ("crm:/north\\1", UNCLEAR),
        ("crm://north/../south/1", UNCLEAR),
        ("crm://south/%252e%252e%2fnorth/1", UNCLEAR),
        ("crm://north/1%00", UNCLEAR),
    ] {
        assert_eq!(reads("'crm://north/*'", uri), expected, "{uri}");
    }
    assert_eq!(reads("'docs://*.md'", "docs://key.pem#.md"), UNCLEAR);
    assert_eq!(reads("'docs://a/b'", "docs://a/.//b/?x"), UNCLEAR);
    assert_eq!(reads("'docs://a?b=1'", "docs://a?b=1"), YES);
    assert_eq!(reads("'file:///etc/*'", "file://localhost/etc/x"), UNCLEAR);
    assert_eq!(reads("{url_in: 'https://a.test'}", "https://a.test/x"), YES);
}

#[test]
fn a_file_uri_is_followed_to_its_file() {
    let top = tempfile::tempdir().unwrap();
    let work = top.path().join("my work");
    std::fs::create_dir(&work).unwrap();
    std::os::unix::fs::symlink("..", work.join("up")).unwrap();
    let (inside, top) = (format!("{{path_in: '{}'}}", work.display()), top.path().display());
    for (uri, expected) in [
        (format!("file://{top}/my%20work/a"), YES),
        (format!("FILE://localhost{top}/my work/a#top"), YES),
        (format!("file://{top}/my%20work/up/a"), NO),
        (format!("file://{top}/my work/../a"), NO),
        (format!("docs://{top}/my work/a"), NO),
        (format!("file://{top}/my work/%2e%2e/a"), UNCLEAR),
        (format!("file://{top}/my work/a%2Fb/../../a"), UNCLEAR),
        (format!("file://{top}/a?/../my work/a"), UNCLEAR),
        (format!("file://elsewhere{top}/my work/a"), UNCLEAR),
    ] {
        assert_eq!(reads(&inside, &uri), expected, "{uri}");
    }
}

#[test]
fn a_template_is_listed_if_any_expansion_could_be_read() {
    let policy = "default: DENY
rules:
  - {id: own, when: {resource: ['crm://north/*', 'docs://*']}, decision: ALLOW}
  - {id: drafts, when: {resource: 'docs://drafts/*'}, decision: DENY}";
    let (policy, Trial { caller, call_context, .. }) =
        (Policy::parse(policy).unwrap(), trial("t", "{}"));
    let listed = |name| {
        let kind = Kind::Resource;
        policy.may_allow(Offer {
            caller: &caller,
            call_context: &call_context,
            kind,
            name,
            is_template: true,
        })
    };
    assert_eq!(["crm://{tenant}/{id}", "docs://{path}"].map(listed), [true; 2]);
    assert_eq!(["crm://south/{id}", "docs://drafts/{id}"].map(listed), [false; 2]);
}

#[test]
fn present_spares_a_server_that_has_no_name() {
    assert!(!denies("server: {present: true, ne: main}", "{}"));
    let policy = Policy::parse(&rule("server: {present: true, ne: main}", "DENY")).unwrap();
    let on = |server| {
        let call_context = CallContext::new(Some(server), &Default::default()).unwrap();
        Trial { call_context, ..trial("t", "{}") }.under(&policy, &NoAnalyser).unwrap().decision
    };
    assert_eq!(["main", "other"].map(on), [Allow, Deny]);
}
