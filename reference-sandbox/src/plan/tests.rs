use super::files::{Access, Source};
use super::*;
use crate::cgroup::Enforcement;
use crate::paths::{Kind, Link, Resolved};
use crate::plan::explain::Explanation;
use crate::policy::Requirement;

fn folder(path: &str) -> Resolved {
    Resolved { path: path.into(), kind: Kind::Folder, links: Vec::new() }
}

fn host() -> Host {
    let held = Limit::ALL.into_iter().filter(|limit| *limit != Limit::Scratch);
    let variables = [("HOME", "/home/u"), ("PATH", "/usr/bin"), ("API_TOKEN", "x")];
    Host {
        landlock_abi: 9,
        seccomp: true,
        namespaces: Namespaces::Available,
        supervision: Supervision::Available,
        cgroups: Enforcement {
            limits: held.map(|limit| (limit, Ok(Version::V2))).collect(),
            ..Enforcement::default()
        },
        is_root: false,
        on_terminal: false,
        environment: variables.map(|(name, value)| (name.into(), value.into())).into(),
        current_dir: Some("/home/u".into()),
        homes: vec![folder("/home/u")],
        system: vec![folder("/usr")],
        devices: Vec::new(),
        workspace: folder("/home/u/project"),
        read: Vec::new(),
        write: Vec::new(),
        sockets: Vec::new(),
        git: Default::default(),
        git_settings: Default::default(),
        toolchains: Default::default(),
        protected_paths: Default::default(),
        additions: Default::default(),
    }
}

fn bare_host() -> Host {
    let namespaces = Namespaces::Refused {
        reason: "forbidden".into(),
        scratch: "/tmp/s".into(),
        user_tasks: 10,
        loopback: None,
    };
    Host { landlock_abi: 2, namespaces, cgroups: Enforcement::default(), ..host() }
}

fn plan(host: &Host) -> Result<Plan> {
    Plan::new(&Policy::default(), host)
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_default_plan_is_explained() {
    insta::assert_snapshot!(Explanation::new(&plan(&host()).unwrap()));
}

#[test]
fn a_bare_host_starts_with_each_loss_named() {
    let plan = plan(&bare_host()).unwrap();
    assert!(plan.approve().is_ok());
    insta::assert_snapshot!(serde_json::to_string_pretty(&plan.gaps).unwrap());
}

#[test]
fn what_is_needed_but_missing_is_fatal_unless_best_effort() {
    let require = |layer| Policy { require: vec![layer], ..Policy::default() };
    let cpu = Policy { limits: serde_saphyr::from_str("cpu: 9%").unwrap(), ..Policy::default() };
    let cgroups_in_the_workspace = Enforcement {
        mount_points: vec!["/home/u/project/chroot/cgroup".into()],
        ..host().cgroups
    };
    for (policy, host) in [
        (Policy::default(), Host { landlock_abi: 0, ..host() }),
        (Policy::default(), Host { seccomp: false, ..host() }),
        (require(Requirement::Namespaces), bare_host()),
        (require(Requirement::Cgroups), bare_host()),
        (cpu, bare_host()),
        (Policy { ephemeral: true, ..Policy::default() }, bare_host()),
        (Policy::default(), Host { supervision: Supervision::Refused("no".into()), ..host() }),
        (Policy::default(), Host { cgroups: cgroups_in_the_workspace, ..host() }),
    ] {
        assert!(Plan::new(&policy, &host).unwrap().approve().is_err(), "{policy:?}");
        let lenient = Policy { best_effort: true, ..policy };
        assert!(Plan::new(&lenient, &host).unwrap().approve().is_ok());
    }
}

#[test]
fn the_home_is_a_workspace_only_on_purpose() {
    for workspace in ["/home/u", "/home", "/"] {
        let error = plan(&Host { workspace: folder(workspace), ..host() }).unwrap_err();
        assert!(error.cause.contains("would expose the home"), "{error}");
    }
    assert!(
        plan(&Host { workspace: folder("/home/u"), write: vec![folder("/home/u")], ..host() })
            .is_ok()
    );
}

#[test]
fn a_link_that_the_command_could_have_planted_grants_nothing() {
    let link = Link { path: "/home/u/project/data".into(), target: "../.ssh".into() };
    let read = vec![Resolved { links: vec![link], ..folder("/home/u/.ssh") }];
    assert!(plan(&Host { read, ..host() }).unwrap_err().cause.contains("could change"));
}

#[test]
fn grants_add_up_and_come_after_the_folders_that_hold_them() {
    let read = vec![folder("/home/u/project/src"), folder("/srv")];
    let plan = plan(&Host { read, write: vec![folder("/srv/out")], ..host() }).unwrap();
    let from_host =
        plan.files.entries.iter().filter(|entry| matches!(entry.source, Source::Host { .. }));
    let grants: Vec<_> =
        from_host.map(|entry| (entry.path.to_str().unwrap(), entry.access)).collect();
    let (read, write) = (Access::Read, Access::Write);
    assert_eq!(
        grants,
        [("/home/u/project", write), ("/srv", read), ("/srv/out", write), ("/usr", read)]
    );
}
