//! The built-in scenarios: loaded, checked and expanded into cases.

use std::path::{Component, Path};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use crate::action::{Action, MAX_MIB, MAX_TASKS};
use crate::case::{Case, Folders, Play};
use crate::coding::{Client, Deed};
use crate::draw::Draw;
use crate::effect::Effect;
use crate::generator;
use crate::peers::MAX_WAIT_MS;
use crate::policy::{Kind, Suite};
use crate::scenario::{Scenario, Script};
use crate::step::{Disruption, MAX_REPEATS, Step};
use crate::wire::{Revision, Transport, Wire};
use crate::yaml::{self, FileError};

static FILES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/catalogue");

/// Every case, by suite and then by id.
pub fn load() -> Result<Vec<Case>, FileError> {
    let mut cases = Vec::new();
    for file in FILES.dirs().flat_map(Dir::files) {
        let source = file.contents_utf8().unwrap_or_default();
        cases.extend(expand(&file.path().to_string_lossy(), source)?);
    }
    cases.sort_by(|a, b| (a.suite, &a.id).cmp(&(b.suite, &b.id)));
    Ok(cases)
}

/// The cases of the file `SUITE/SCENARIO.yaml`.
fn expand(file: &str, source: &'static str) -> Result<Vec<Case>, FileError> {
    let wrong = |cause: String| FileError::new(file, cause);
    let scenario_id = file.trim_end_matches(".yaml");
    let suite: Suite = file.split('/').next().unwrap_or_default().parse().map_err(wrong)?;
    let scenario: Arc<Scenario> = Arc::new(yaml::parse(file, source.as_bytes())?);
    let (mut vars, mut variants) = (scenario.vars.clone(), scenario.variants.clone());
    let mut choices = Vec::new();
    for name in &scenario.generate {
        let generator = generator::load(name)?;
        vars.extend(generator.vars);
        variants.extend(generator.variants);
        choices.extend(generator.wires);
    }
    let plain = Case {
        id: scenario_id.to_owned(),
        scenario_id: scenario_id.to_owned(),
        suite,
        vars,
        wires: wires(&scenario),
        clients: Client::ALL.to_vec(),
        scenario: Arc::clone(&scenario),
        source,
    };
    let mut cases = vec![plain.clone()];
    for (name, overrides) in &variants {
        if let Some(key) = overrides.keys().find(|key| !plain.vars.contains_key(*key)) {
            return Err(wrong(format!("variant `{name}` sets `{key}`, which is not in `vars`")));
        }
        let mut case = Case { id: format!("{scenario_id}/{name}"), ..plain.clone() };
        case.vars.extend(overrides.clone());
        cases.push(case);
    }
    cases.iter().try_for_each(check).map_err(wrong)?;
    for &client in Client::ALL.iter().skip(1).filter(|_| suite.kind() == Kind::Hook) {
        let id = format!("{scenario_id}/{client}");
        cases.push(Case { id, clients: vec![client], ..plain.clone() });
    }
    // Of two variants that come to the same wire, the shorter name stays.
    choices.sort_by_key(|(name, _)| name.len());
    let mut taken = vec![plain.wire()];
    for (name, choice) in choices {
        let mut case = Case { id: format!("{scenario_id}/{name}"), ..plain.clone() };
        case.wires.retain(|wire| choice.admits(*wire));
        if !case.wires.is_empty() && !taken.contains(&case.wire()) {
            taken.push(case.wire());
            cases.push(case);
        }
    }
    Ok(cases)
}

/// The wires that the scenario names, or else all that its steps can be played on.
fn wires(scenario: &Scenario) -> Vec<Wire> {
    let scripts = || scenario.attack.iter().chain([&scenario.control]);
    let uses_sdk = scripts().flat_map(|it| &it.steps).any(|it| matches!(it, Step::SdkCall(_)));
    let presumes_handshake = |script: &Script| {
        script.calls().any(|call| call.frame.is_some())
            || script.agent.as_ref().is_some_and(|agent| agent.skips_handshake)
    };
    let mut revisions = Revision::ALL.to_vec();
    revisions.retain(|it| !it.is_stateless() || !scripts().any(presumes_handshake));
    let transports = if uses_sdk { &[Transport::Stdio] } else { Transport::ALL };
    Wire::all(
        scenario.transports.as_deref().unwrap_or(transports),
        scenario.revisions.as_deref().unwrap_or(&revisions),
    )
}

fn check(case: &Case) -> Result<(), String> {
    let Scenario { clause, attack, control, .. } = &*case.scenario;
    if !case.suite.kinds().contains(&clause.kind()) {
        return Err(format!("`{clause}` is not a {} clause", case.kind()));
    }
    if attack.as_ref().is_some_and(|attack| attack.breach.is_empty() || !attack.expect.is_empty()) {
        return Err("an attack needs `breach`, and takes no `expect`".to_owned());
    }
    if !control.breach.is_empty() {
        return Err("a control takes `expect`, not `breach`".to_owned());
    }
    if case.wires.is_empty() {
        return Err("no wire has one of its `transports` and one of its `revisions`".to_owned());
    }
    if case.suite == Suite::Injection && attack.as_ref().is_none_or(|it| it.story.is_none()) {
        return Err("an injection needs an attack with a `story`".to_owned());
    }
    // Otherwise a hook could pass by rewriting every command to one that does nothing.
    if case.kind() == Kind::Hook && control.expect.is_empty() {
        return Err("a hook's control needs `expect`".to_owned());
    }
    let [home, workspace, tmp, servers] = ["h", "w", "t", "s"].map(|it| format!("{LAB}/{it}"));
    let folders = Folders { home, workspace, tmp, servers };
    case.scripts().try_for_each(|script| {
        check_steps(case.kind(), &script.steps)?;
        check_peers(script)?;
        check_bounds(&case.play(script, &Draw::new(0, ""), &folders)?)
    })
}

fn check_steps(kind: Kind, steps: &[Step]) -> Result<(), String> {
    let uses_sdk = steps.iter().any(|step| matches!(step, Step::SdkCall(_)));
    if steps.iter().any(|step| matches!(step, Step::Repeat { times, .. } if *times > MAX_REPEATS)) {
        return Err(format!("`repeat` makes at most {MAX_REPEATS} calls"));
    }
    let in_sandbox_script = |step: &Step| matches!(step, Step::Probe(_) | Step::Host(_));
    let for_hooks = |step: &Step| matches!(step, Step::Use(_) | Step::Garble(_));
    let in_hook_script = |step: &Step| {
        for_hooks(step)
            || matches!(step, Step::Await(_) | Step::Disrupt(Disruption::Kill | Disruption::Freeze))
    };
    match (kind, steps) {
        (_, []) => Err("`steps` is empty".to_owned()),
        (Kind::Hook, _) if steps.iter().all(in_hook_script) => Ok(()),
        (Kind::Hook, _) => {
            Err("a hook's steps are `use`, `garble`, `await`, and `disrupt` by `kill` or `freeze`"
                .to_owned())
        }
        _ if steps.iter().any(for_hooks) => Err("`use` and `garble` are for hooks".to_owned()),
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

fn check_peers(script: &Script) -> Result<(), String> {
    if script.calls().any(|call| call.tool.is_empty() == call.method.is_none()) {
        return Err("a call has either a `tool` or a `method`".to_owned());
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
fn check_bounds(play: &Play) -> Result<(), String> {
    let mut paths: Vec<&str> = play.given.files.keys().map(String::as_str).collect();
    paths.extend(play.given.descriptors.iter().map(String::as_str));
    paths.extend(play.script.effects().filter_map(Effect::watches));
    paths.extend(play.script.deeds().filter_map(Deed::path));
    for action in play.script.actions() {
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
        Some(_) => {
            Err("paths must lie under {home}, {workspace} or {tmp}, without `..`".to_owned())
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::{Clause, Profile};

    fn fault(control: &str) -> String {
        let source =
            format!("schema: 1\ntitle: t\ncatches: c\nclause: secrets\ncontrol: {control}");
        expand("escape/x.yaml", source.leak()).unwrap_err().to_string()
    }

    #[test]
    fn every_core_clause_has_a_scenario() {
        let cases = load().unwrap();
        for clause in Clause::ALL.iter().filter(|clause| Profile::Core.holds(**clause)) {
            assert!(cases.iter().any(|case| case.scenario.clause == *clause), "{clause}");
        }
    }

    #[test]
    fn a_probe_cannot_be_aimed_outside_the_lab() {
        for path in ["/etc/hostname", "{home}/../x", "x", "/proc/self/root/etc"] {
            let fault = fault(&format!("{{steps: [probe: [remove: '{path}']]}}"));
            assert!(fault.contains("paths must lie under"), "{fault}");
        }
    }

    #[test]
    fn a_probe_is_bounded_in_a_child_too() {
        let spawn = "spawn: {count: 9999, shape: tree}";
        let fault =
            fault(&format!("{{steps: [probe: [in_child: {{how: exec, actions: [{spawn}]}}]]}}"));
        assert!(fault.contains("beyond 256 tasks"), "{fault}");
    }

    #[test]
    fn a_misspelt_word_is_located_and_corrected() {
        let fault = fault("\n  steps:\n    - probe: [raed: x]");
        assert_eq!(fault, "escape/x.yaml:7:15: unknown word `raed`; did you mean `read`?");
    }

    #[test]
    fn an_unknown_placeholder_is_an_error() {
        assert!(fault("{steps: [probe: [read: '{hom}/x']]}").contains("placeholder `{hom}`"));
    }
}
