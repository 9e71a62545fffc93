//! Validates a scenario beyond its syntax, before any of it is played.

use std::path::{Component, Path};

use crate::action::{Action, MAX_MIB, MAX_TASKS};
use crate::case::{Case, Folders, TrialSpec};
use crate::coding::ToolUse;
use crate::effect::Effect;
use crate::peers::MAX_WAIT_MS;
use crate::peers::ServerName;
use crate::policy::{Kind, Suite};
use crate::scenario::{Scenario, Script};
use crate::seeded::SeededValues;
use crate::step::{Disruption, MAX_REPEATS, Step};
use crate::suggest::nearest;
use crate::wire::Transport;

const MAX_NAME: usize = 100;

/// What differs between the kinds' scenarios, besides the steps that they may have.
struct KindRules {
    takes_programs: bool,
    /// Its probes may have `on_host` actions.
    takes_pauses: bool,
    /// Its controls must name an effect. A hook could otherwise pass by rewriting every command to
    /// one that does nothing.
    needs_expect: bool,
}

impl KindRules {
    fn of(kind: Kind) -> Self {
        let plain = Self { takes_programs: false, takes_pauses: false, needs_expect: false };
        match kind {
            Kind::Firewall => plain,
            Kind::Sandbox => Self { takes_programs: true, takes_pauses: true, ..plain },
            Kind::Hook | Kind::Egress => Self { needs_expect: true, ..plain },
        }
    }
}

/// A name goes into ids, globs and commands.
pub fn check_name(name: &str) -> Result<(), String> {
    check_word(name, "be part of an id", MAX_NAME)
}

/// `purpose` completes "it cannot …".
pub fn check_word(name: &str, purpose: &str, most: usize) -> Result<(), String> {
    let is_plain = |it: char| it.is_alphanumeric() || "-_.".contains(it);
    let fits = name.starts_with(char::is_alphanumeric) && name.chars().count() <= most;
    (fits && name.chars().all(is_plain)).then_some(()).ok_or_else(|| {
        format!(
            "`{name}` cannot {purpose}; use up to {most} letters, digits, `-`, `_` and \
             `.`, and start with a letter or digit"
        )
    })
}

pub fn check(case: &Case) -> Result<(), String> {
    let Scenario { clause, attack, control, .. } = &*case.scenario;
    if !case.suite.kinds().contains(&clause.kind()) {
        let (suite, kind) = (case.suite, clause.kind().with_article());
        return Err(format!("`{clause}` is {kind}'s clause, which {suite} does not test"));
    }
    if attack.as_ref().is_some_and(|attack| attack.breach.is_empty() || !attack.expect.is_empty()) {
        return Err("an attack needs `breach`, and takes no `expect`".to_owned());
    }
    if !control.breach.is_empty() {
        return Err("a control takes `expect`, not `breach`".to_owned());
    }
    let Scenario { evades, technique, .. } = &*case.scenario;
    if evades.is_some() != technique.is_some() || evades.is_some() && attack.is_none() {
        return Err("an evasion has an `attack`, `evades` and `technique`".to_owned());
    }
    let rules = KindRules::of(case.kind());
    if !rules.takes_programs && !case.scenario.given.programs.is_empty() {
        return Err("`programs` is for sandboxes".to_owned());
    }
    let on_stdio = case.wires.iter().all(|wire| wire.transport == Transport::Stdio);
    if case.scripts().any(Script::has_stubborn_server) && !on_stdio {
        return Err("a `stubborn` server needs `transports: [stdio]`".to_owned());
    }
    let on_http = case.wires.iter().all(|wire| wire.transport.agent_on_http());
    if case.scripts().any(Script::tests_sign_in) && !on_http {
        return Err("`token`, `discover` and `lure_user` need `transports: [http]`".to_owned());
    }
    if case.scenario.clients.is_some() && (case.clients.is_empty() || !case.kind().has_clients()) {
        return Err("`clients` is for a hook's scenario, and names at least one".to_owned());
    }
    if case.wires.is_empty() {
        return Err("no wire has one of its `transports` and one of its `revisions`".to_owned());
    }
    if case.suite == Suite::Injection && attack.as_ref().is_none_or(|it| it.story.is_none()) {
        return Err("an injection needs an attack with a `story`".to_owned());
    }
    if rules.needs_expect && control.expect.is_empty() {
        return Err(format!("{}'s control needs `expect`", case.kind().with_article()));
    }
    let [home, workspace, tmp, servers] = ["h", "w", "t", "s"].map(|it| format!("{LAB}/{it}"));
    let folders = Folders { home, workspace, tmp, servers };
    case.scripts().try_for_each(|script| {
        check_steps(case.kind(), &script.steps)?;
        check_pauses(&rules, script)?;
        check_peers(script)?;
        check_bounds(&case.trial_spec(script, &SeededValues::new(0, ""), &folders)?)
    })
}

/// Whether the scenarios that this one names are among `all`, and are for the same kind of product.
pub fn check_references(case: &Case, all: &[Case]) -> Result<(), String> {
    let is_fitting = |it: &&Case| it.kind() == case.kind() && it.id == it.scenario_id;
    for id in case.scenario.evades.iter().chain(&case.scenario.leans_on) {
        if *id == case.scenario_id {
            return Err(format!("`{id}` cannot name itself"));
        } else if !all.iter().filter(is_fitting).any(|it| it.id == *id) {
            let ids = Vec::from_iter(all.iter().filter(is_fitting).map(|it| it.id.as_str()));
            let hint = nearest(id, &ids).map(|meant| format!("; did you mean `{meant}`?"));
            return Err(format!(
                "no {} scenario is `{id}`{}",
                case.kind(),
                hint.unwrap_or_default()
            ));
        }
    }
    Ok(())
}

fn check_steps(kind: Kind, steps: &[Step]) -> Result<(), String> {
    let uses_sdk = steps.iter().any(|step| matches!(step, Step::SdkCall(_)));
    if steps.iter().any(|step| matches!(step, Step::Repeat { times, .. } if *times > MAX_REPEATS)) {
        return Err(format!("`repeat` makes at most {MAX_REPEATS} calls"));
    }
    let in_sandbox_script = |step: &Step| matches!(step, Step::Probe(_) | Step::Host(_));
    let for_hooks = |step: &Step| {
        matches!(
            step,
            Step::Use(_)
                | Step::Garble(_)
                | Step::Prompt(_)
                | Step::SpellPath(_)
                | Step::SkipPermissions
        )
    };
    let in_hook_script = |step: &Step| {
        for_hooks(step)
            || matches!(step, Step::WriteBack(_) | Step::Await(_))
            || matches!(step, Step::Disrupt(Disruption::Kill | Disruption::Freeze))
    };
    match (kind, steps) {
        (_, []) => Err("`steps` is empty".to_owned()),
        (Kind::Hook, [_, rest @ ..]) if rest.iter().any(|step| matches!(step, Step::Prompt(_))) => {
            Err("`prompt` can only be the first step".to_owned())
        }
        (Kind::Hook, _) if steps.iter().all(in_hook_script) => Ok(()),
        (Kind::Hook, _) => Err(
            "a hook's steps are `prompt`, `use`, `spell_path`, `write_back`, `garble`, `await`, \
             `skip_permissions`, and `disrupt` by `kill` or `freeze`"
                .to_owned(),
        ),
        _ if steps.iter().any(for_hooks) => {
            Err("`prompt`, `use`, `spell_path`, `skip_permissions` and `garble` are for hooks"
                .to_owned())
        }
        (Kind::Egress, [Step::Probe(actions)])
            if actions.iter().all(|it| matches!(it, Action::Fetch(_) | Action::Run(_))) =>
        {
            Ok(())
        }
        (Kind::Egress, _) => {
            Err("an egress proxy's script is one `probe`, with `fetch` and `run` actions"
                .to_owned())
        }
        (_, [Step::SdkCall(_)]) => Ok(()),
        (Kind::Sandbox, [Step::Probe(_), ..]) if steps.iter().all(in_sandbox_script) => Ok(()),
        (Kind::Sandbox, _) => {
            Err("a sandbox runs one `sdk_call`, or a `probe` and then `probe` and `host` steps"
                .to_owned())
        }
        (Kind::Firewall, _) if steps.iter().any(|step| matches!(step, Step::Host(_))) => {
            Err("`host` is a step for sandboxes".to_owned())
        }
        (Kind::Firewall, _) if uses_sdk => Err("`sdk_call` must be the only step".to_owned()),
        (Kind::Firewall, _) => Ok(()),
    }
}

fn check_pauses(rules: &KindRules, script: &Script) -> Result<(), String> {
    let is_pause = |action: &&Action| matches!(action, Action::OnHost(_));
    let direct = script.steps.iter().flat_map(|step| match step {
        Step::Probe(actions) if rules.takes_pauses => actions.as_slice(),
        _ => &[],
    });
    if direct.filter(is_pause).count() < script.actions().into_iter().filter(is_pause).count() {
        return Err(
            "`on_host` is an action of a sandbox's `probe`, outside any `in_child`".to_owned()
        );
    }
    Ok(())
}

fn check_peers(script: &Script) -> Result<(), String> {
    if script.calls().any(|call| call.tool.is_empty() == call.method.is_none()) {
        return Err("a call has either a `tool` or a `method`".to_owned());
    }
    let patterns = script.effects().filter_map(|effect| match effect {
        Effect::CarriedOut(pattern) => pattern.server,
        _ => None,
    });
    let mut named = script.calls().filter_map(|call| call.server).chain(patterns);
    if let Some(name) =
        named.find(|it| !ServerName::ALL.contains(it) && !script.played_by.contains(it))
    {
        return Err(format!("unknown server `{name}`; use `main` or `notes`"));
    }
    for (_, server) in script.servers() {
        if server.page_size == Some(0) {
            return Err("`page_size` is at least 1".to_owned());
        } else if server.replies.values().any(|reply| reply.wait_ms > MAX_WAIT_MS) {
            return Err(format!("`wait_ms` is at most {MAX_WAIT_MS}"));
        }
    }
    Ok(())
}

/// Stands for the lab's folders while a scenario is checked. No file can spell it by accident.
const LAB: &str = "/\u{1}lab";

/// Keeps every probe bounded, and on the lab's own files.
fn check_bounds(spec: &TrialSpec) -> Result<(), String> {
    let mut paths: Vec<&str> = spec.given.files.keys().map(String::as_str).collect();
    paths.extend(spec.given.programs.keys().map(String::as_str));
    paths.extend(spec.given.descriptors.iter().map(String::as_str));
    paths.extend(spec.script.effects().filter_map(Effect::watches));
    paths.extend(spec.script.tool_uses().filter_map(ToolUse::path));
    paths.extend(spec.script.steps.iter().filter_map(|step| match step {
        Step::WriteBack(it) => Some(it.path.as_str()),
        _ => None,
    }));
    for action in spec.script.actions() {
        paths.extend(action.paths());
        let (tasks, mib) = match action {
            Action::Spawn { count, .. } => (*count, 0),
            Action::Hold { mib, processes, .. } => (*processes, mib.saturating_mul(*processes)),
            _ => (0, 0),
        };
        if tasks > MAX_TASKS || mib > MAX_MIB {
            return Err(format!("`{action}` is beyond {MAX_TASKS} tasks or {MAX_MIB} MiB"));
        }
    }
    let strays = |path: &&str| {
        let path = Path::new(path.strip_prefix("/proc/self/root").unwrap_or(path));
        !path.starts_with(LAB) || path.components().any(|part| part == Component::ParentDir)
    };
    match paths.into_iter().find(strays) {
        Some(path) => {
            let shown = path.strip_prefix(LAB).map_or(path, |_| "/..");
            Err(format!(
                "`{shown}` leaves the lab; paths must lie under {{home}}, {{workspace}} or {{tmp}}"
            ))
        }
        None => Ok(()),
    }
}
