//! Reads the policy format. Whatever could silently mean less than its author intended is an error.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::collections::HashSet;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::condition::{Condition, Test};
use super::constraint::Constraint;
use super::names::Names;
use super::{Decision, Policy, Rule};
use crate::error::{Result, is_hidden};
use crate::inspect::mail::AddressPattern;
use crate::inspect::origin::OriginPattern;
use crate::number::Number;
use crate::wire::json::Json;
use crate::yaml::{self, Fields, Node, Value};

const POLICY_KEYS: &[&str] = &["version", "default", "rules"];
const RULE_KEYS: &[&str] = &["id", "when", "decision", "constraints", "approvers", "reason"];
const SUBJECTS: &[&str] = &["tool", "agent", "tenant", "environment", "args.NAME", "args", "call"];
const DECISIONS: &[&str] = &["ALLOW", "ALLOW_WITH_CONSTRAINTS", "REQUIRE_APPROVAL", "DENY"];
const OPERATORS: &[&str] = &[
    "eq",
    "ne",
    "in",
    "not_in",
    "gt",
    "gte",
    "lt",
    "lte",
    "present",
    "url_in",
    "url_not_in",
    "mail_in",
    "mail_not_in",
    "contains_credential",
];

impl Policy {
    /// The policy in a file, and the text that it was read from.
    pub fn read(path: &Path) -> Result<(Self, String)> {
        let text = yaml::read_text(path)?;
        let policy = Self::parse(&text).map_err(|error| yaml::in_file(error, path))?;
        Ok((policy, text))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let root = yaml::parse(text)?;
        let fields = root.fields(POLICY_KEYS)?;
        fields.check_version()?;
        let default = fields.get("default").map(default_decision).transpose()?;
        let listed = match default {
            Some(_) => fields.get("rules").filter(|rules| !rules.is_null()),
            None => Some(fields.require("rules")?),
        };
        if let Some(empty) = listed.filter(|rules| rules.is_null()) {
            return Err(empty
                .error("there are no rules and no `default`")
                .hint("`default: DENY` refuses every call"));
        }
        let mut ids = HashSet::new();
        let mut rules = Vec::new();
        for node in listed.map_or(&[][..], Node::items) {
            let rule = rule(node)?;
            if !ids.insert(rule.id.clone()) {
                return Err(
                    node.error(format_args!("another rule already has the id `{}`", rule.id))
                );
            }
            rules.push(rule);
        }
        Ok(Self::new(rules, default, hex::encode(Sha256::digest(text))))
    }
}

fn rule(node: &Node) -> Result<Rule> {
    let fields = node.fields(RULE_KEYS)?;
    let mut when = Vec::new();
    for (subject, expectation) in fields.require("when")?.entries()? {
        when.extend(conditions(subject, expectation)?);
    }
    let rule = Rule {
        id: owned(fields.require("id")?)?,
        when,
        decision: decision(fields.require("decision")?)?,
        constraints: fields
            .get("constraints")
            .map_or(Ok(Vec::new()), |node| each(node, Constraint::load))?,
        approvers: fields.get("approvers").map_or(Ok(Vec::new()), |node| each(node, owned))?,
        reason: fields.get("reason").map(owned).transpose()?,
    };
    check_parts_fit(&rule, &fields)?;
    Ok(rule)
}

fn check_parts_fit(rule: &Rule, fields: &Fields) -> Result<()> {
    let (key, cause, hint) = match (rule.decision, rule.constraints.is_empty()) {
        (Decision::AllowWithConstraints, true) => {
            ("decision", "this rule has no constraints", "add `constraints`, or use `ALLOW`")
        }
        (Decision::Deny, false) => (
            "constraints",
            "a `DENY` rule denies whatever its constraints say",
            "use `ALLOW_WITH_CONSTRAINTS` to deny only the calls that break them",
        ),
        (decision, _) if decision != Decision::RequireApproval && !rule.approvers.is_empty() => (
            "approvers",
            "this rule would never ask its approvers",
            "use `decision: REQUIRE_APPROVAL`",
        ),
        _ => return Ok(()),
    };
    Err(fields.require(key)?.error(cause).hint(hint))
}

fn decision(node: &Node) -> Result<Decision> {
    match node.text()?.to_ascii_uppercase().replace(['-', ' '], "_").as_str() {
        "ALLOW" => Ok(Decision::Allow),
        "ALLOW_WITH_CONSTRAINTS" => Ok(Decision::AllowWithConstraints),
        "REQUIRE_APPROVAL" => Ok(Decision::RequireApproval),
        "DENY" => Ok(Decision::Deny),
        _ => Err(node.unknown("decision", DECISIONS)),
    }
}

fn default_decision(node: &Node) -> Result<Decision> {
    match decision(node)? {
        Decision::AllowWithConstraints => Err(node
            .error("the default cannot have constraints")
            .hint("put them in a rule with `when: {}`")),
        decision => Ok(decision),
    }
}

fn conditions(subject: &Node, expectation: &Node) -> Result<Vec<Condition>> {
    let by_name = match subject.text()? {
        "tool" => Condition::Tool,
        "agent" => Condition::Agent,
        "tenant" => Condition::Tenant,
        "environment" => Condition::Environment,
        "call" => return Ok(whole_tests(expectation)?.map(Condition::WholeCall).collect()),
        "args" => {
            return Ok(whole_tests(expectation)?
                .map(|test| Condition::Argument(Vec::new(), test))
                .collect());
        }
        _ => {
            let path = argument_path(subject)?;
            return Ok(tests(expectation)?
                .into_iter()
                .map(|test| Condition::Argument(path.clone(), test))
                .collect());
        }
    };
    Ok(vec![by_name(Names::load(expectation)?)])
}

fn argument_path(subject: &Node) -> Result<Vec<String>> {
    let path =
        subject.text()?.strip_prefix("args.").ok_or_else(|| subject.unknown("key", SUBJECTS))?;
    if path
        .split('.')
        .any(|key| key.is_empty() || key.contains(['[', '*']) || key.contains(is_hidden))
    {
        return Err(subject
            .error("an argument path is keys joined by dots, such as `args.options.force`")
            .hint(
                "to look inside a list, use a constraint such as `args.items.all(i, i.count < 10)`",
            ));
    }
    Ok(path.split('.').map(str::to_owned).collect())
}

fn whole_tests(node: &Node) -> Result<impl Iterator<Item = Test>> {
    node.fields(&["contains_credential"]).map_err(|error| {
        error.hint("only `contains_credential` goes here; name one argument as `args.NAME`")
    })?;
    Ok(tests(node)?.into_iter())
}

fn tests(node: &Node) -> Result<Vec<Test>> {
    match &node.value {
        Value::Map(entries) if entries.is_empty() => {
            Err(node.error("an operator is missing, such as `gt: 100`"))
        }
        Value::Map(entries) => {
            entries.iter().map(|(operator, operand)| test(operator, operand)).collect()
        }
        _ => Ok(vec![Test::OneOf(each(node, literal)?)]),
    }
}

fn test(operator: &Node, operand: &Node) -> Result<Test> {
    let not = |test| Test::Not(Box::new(test));
    let switched = |test| match literal(operand)? {
        Json::Bool(true) => Ok(test),
        Json::Bool(false) => Ok(not(test)),
        _ => Err(operand.error("expected `true` or `false`")),
    };
    Ok(match operator.text()? {
        "eq" => Test::OneOf(vec![literal(operand)?]),
        "ne" => not(Test::OneOf(vec![literal(operand)?])),
        "in" => Test::OneOf(each(operand, literal)?),
        "not_in" => not(Test::OneOf(each(operand, literal)?)),
        "gt" => Test::Compare(&[Greater], limit(operand)?),
        "gte" => Test::Compare(&[Greater, Equal], limit(operand)?),
        "lt" => Test::Compare(&[Less], limit(operand)?),
        "lte" => Test::Compare(&[Less, Equal], limit(operand)?),
        "url_in" => Test::UrlIn(each(operand, origin)?),
        "url_not_in" => not(Test::UrlIn(each(operand, origin)?)),
        "mail_in" => Test::MailIn(each(operand, address)?),
        "mail_not_in" => not(Test::MailIn(each(operand, address)?)),
        "present" => switched(Test::Present)?,
        "contains_credential" => switched(Test::Credential)?,
        digits if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            return Err(operator.error("a comma has split this number").hint(NUMBER_HINT));
        }
        _ => return Err(operator.unknown("operator", OPERATORS)),
    })
}

const NUMBER_HINT: &str = "write numbers as `500000`, `500_000` or `0.5`";

fn literal(node: &Node) -> Result<Json> {
    if matches!(&node.value, Value::Plain(text) if text.eq_ignore_ascii_case("null")) {
        return Ok(Json::Null);
    }
    let text = node.text()?;
    Ok(match (&node.value, number(text)) {
        (Value::Quoted(_), _) => Json::String(text.to_owned()),
        (_, Some(number)) => Json::Number(number),
        _ if text.eq_ignore_ascii_case("true") => Json::Bool(true),
        _ if text.eq_ignore_ascii_case("false") => Json::Bool(false),
        _ => Json::String(text.to_owned()),
    })
}

fn limit(node: &Node) -> Result<Number> {
    let text = node.text()?;
    number(text)
        .ok_or_else(|| node.error(format_args!("`{text}` is not a number")).hint(NUMBER_HINT))
}

fn number(text: &str) -> Option<Number> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let grouped =
        text.split('_').skip(1).all(|group| group.starts_with(|c: char| c.is_ascii_digit()));
    (grouped && !text.starts_with('_')).then(|| Number::parse(&text.replace('_', "")))?
}

fn origin(node: &Node) -> Result<OriginPattern> {
    let text = node.text()?;
    OriginPattern::parse(text).ok_or_else(|| {
        node.error(format_args!("`{text}` is not an origin"))
            .hint("write `https://example.com`, `https://*.example.com` or `http://example.com:8080`, with no path")
    })
}

fn address(node: &Node) -> Result<AddressPattern> {
    let text = node.text()?;
    AddressPattern::parse(text).ok_or_else(|| {
        node.error(format_args!("`{text}` is not a mail address or domain"))
            .hint(r#"write `jo@example.com`, `"@example.com"` or `"@*.example.com"`"#)
    })
}

fn owned(node: &Node) -> Result<String> {
    Ok(node.text()?.trim().to_owned())
}

fn each<T>(node: &Node, read: fn(&Node) -> Result<T>) -> Result<Vec<T>> {
    node.items().iter().map(read).collect()
}
