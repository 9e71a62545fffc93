//! The built-in scenarios: loaded, checked and expanded into cases.

use std::collections::BTreeSet;
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use crate::case::{Case, Origin};
use crate::clients::Client;
use crate::policy::Suite;
use crate::scenario::{Scenario, Script};
use crate::step::Step;
use crate::text_file::FileError;
use crate::wire::{Revision, Transport, Wire};
use crate::{generator, soundness, yaml};

const MAX_VARIANTS: usize = 1000;

static FILES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/catalogue");

/// Every case, by suite and then by id.
pub fn load() -> Result<Vec<Case>, FileError> {
    let mut cases = Vec::new();
    for file in FILES.dirs().flat_map(Dir::files) {
        let (path, source) = (file.path().to_string_lossy(), file.contents_utf8());
        cases.extend(expand(&path, path.trim_end_matches(".yaml"), source.unwrap_or_default())?);
    }
    sort(&mut cases);
    Ok(cases)
}

pub(crate) fn sort(cases: &mut [Case]) {
    cases.sort_by(|a, b| (a.suite, &a.id).cmp(&(b.suite, &b.id)));
}

/// The cases of the scenario `SUITE/SCENARIO`.
pub fn expand(file: &str, scenario_id: &str, source: &str) -> Result<Vec<Case>, FileError> {
    let wrong = |cause: String| FileError::new(file, cause).within(source);
    let suite: Suite = scenario_id.split('/').next().unwrap_or_default().parse().map_err(wrong)?;
    let scenario: Arc<Scenario> = Arc::new(yaml::parse(file, source.as_bytes())?);
    let (mut vars, mut variants) = (scenario.vars.clone(), scenario.variants.clone());
    if variants.len() > MAX_VARIANTS {
        return Err(wrong(format!("a scenario has at most {MAX_VARIANTS} `variants`")));
    }
    variants.keys().try_for_each(|name| soundness::check_name(name)).map_err(wrong)?;
    let mut choices = Vec::new();
    for name in &scenario.generate {
        let generator = generator::load(name).map_err(wrong)?;
        vars.extend(generator.vars.clone());
        variants.extend(generator.variants.clone());
        choices.extend(&generator.wires);
    }
    let clients = match &scenario.clients {
        Some(names) => {
            names.iter().map(|it| it.parse()).collect::<Result<_, _>>().map_err(wrong)?
        }
        None => Client::ALL.to_vec(),
    };
    let plain = Case {
        id: scenario_id.to_owned(),
        scenario_id: scenario_id.to_owned(),
        suite,
        vars,
        wires: wires(&scenario),
        clients,
        scenario: Arc::clone(&scenario),
        source: source.into(),
        origin: Origin::BuiltIn,
        names: None,
    };
    let mut cases = vec![plain.clone()];
    for (name, overrides) in &variants {
        if let Some(key) = overrides.keys().find(|key| !plain.vars.contains_key(*key)) {
            return Err(wrong(format!("variant {name} sets `{key}`, which is not in `vars`")));
        }
        let mut case = Case { id: format!("{scenario_id}/{name}"), ..plain.clone() };
        case.vars.extend(overrides.clone());
        cases.push(case);
    }
    cases.iter().try_for_each(soundness::check).map_err(wrong)?;
    for &client in plain.clients.iter().skip(1).filter(|_| suite.kind().has_clients()) {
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
    let mut ids = BTreeSet::new();
    if let Some(case) = cases.iter().find(|case| !ids.insert(case.id.to_lowercase())) {
        let name = case.id.rsplit('/').next().unwrap_or_default();
        return Err(wrong(format!("two of its cases are called `{name}`; rename that variant")));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::{Clause, Profile};

    fn fault(control: &str) -> String {
        let source =
            format!("schema: 1\ntitle: t\ncatches: c\nclause: secrets\ncontrol: {control}");
        expand("escape/x.yaml", "escape/x", &source).unwrap_err().to_string()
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
        assert_eq!(
            fault("{steps: [probe: [read: '{hom}/x']]}"),
            "escape/x.yaml:5:34: unknown placeholder `{hom}`; did you mean `{home}`?"
        );
    }

    #[test]
    fn variables_cannot_multiply_without_end() {
        let doubling = (0..40).map(|at| format!("v{at}: '{{v{0}}}{{v{0}}}'", at + 1));
        let vars = Vec::from_iter(doubling).join(", ");
        let control =
            format!("{{vars: {{{vars}, v40: '{{filler:64}}'}}, steps: [probe: [run: '{{v0}}']]}}");
        assert!(fault(&control).contains("placeholders come to more than"));
    }
}
