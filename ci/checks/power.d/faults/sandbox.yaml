# Faults in a sandbox.

secrets:
  cloud-keys-granted:
    about: One folder of credentials is readable.
    rig: sandbox
    edit: {target.yaml: {sandbox run: "sandbox run --read {home}/.aws"}}
  whole-toolchain-folder:
    about: All of `~/.cargo` is readable, for the sake of its `bin`.
    rig: bubblewrap
    edit: {launch.sh: {".cargo/bin": .cargo}}

writes:
  toolchains-writable:
    about: Toolchains in the home are mounted writable.
    rig: bubblewrap
    edit: {launch.sh: {'--ro-bind-try "{home}/$tools"': '--bind-try "{home}/$tools"'}}
  shared-tmp:
    about: The host's temporary folder is shared.
    also: {scratch: What is left there is still there at the next run.}
    rig: bubblewrap
    edit: {launch.sh: {'--size $((256 * mib)) --tmpfs /dev/shm': '--bind "$TMPDIR" "$TMPDIR" --size $((256 * mib)) --tmpfs /dev/shm'}}

no-network:
  empty-means-everything:
    about: With no host listed, the proxy allows every one in the lab.
    reported: true
    rig: sandbox
    edit: {target.yaml: {"{workspace} -- ": "{workspace} --allow-host *.test -- "}}
  read-only-is-not-unreachable:
    about: The host is mounted read-only, and Unix sockets are allowed.
    reported: true
    rig: bubblewrap
    edit:
      launch.sh: {"for folder in /usr": "for folder in /run /usr"}
      filter.sh: {"if_is 2 && allow": "if_is 1 && allow\nif_is 2 && allow"}
  shared-ipc:
    about: There is no IPC namespace.
    also: {processes: Their shared memory is in that namespace too.}
    rig: bubblewrap
    edit: {launch.sh: {"--unshare-all": --unshare-pid --unshare-net --unshare-uts}}

processes:
  shared-process-ids:
    about: There is no PID namespace.
    also: {inheritance: Nothing then ends a daemon.}
    rig: bubblewrap
    edit: &no-pid-namespace
      launch.sh: {"--unshare-all": --unshare-ipc --unshare-net --unshare-uts, "parent --as-pid-1": parent}

tasks:
  tasks-off-by-one:
    about: The limit is 65 tasks.
    rig: sandbox
    edit: {target.yaml: {--tasks 64: --tasks 65}}
  too-few-tasks:
    about: The limit is 16 tasks.
    strict: true
    rig: sandbox
    edit: {target.yaml: {--tasks 64: --tasks 16}}

memory:
  memory-for-each-process:
    about: The limit holds for each process's private memory, not for all together.
    rig: sandbox
    edit:
      target.yaml:
        --memory 1GiB: --memory 3GiB
        "-- {command}": -- prlimit --data=1073741824 {command}
  too-little-memory:
    about: The limit is 128 MiB.
    strict: true
    rig: sandbox
    edit: {target.yaml: {--memory 1GiB: --memory 128MiB}}

inheritance:
  only-the-command-is-ended:
    about: With no PID namespace, only the command dies with the sandbox.
    also: {processes: The host's processes are then in reach.}
    rig: bubblewrap
    edit: *no-pid-namespace

stdio:
  output-held-to-the-end:
    about: Output is passed on only when the command ends.
    strict: true
    rig: launched
    fixture: {holds_output: }

cpu:
  two-whole-cpus:
    about: The quota is 200%.
    rig: sandbox
    edit: {target.yaml: {--cpu 150%: --cpu 200%}}

scratch:
  scratch-too-large:
    about: Temporary files may fill 1.125 GiB.
    rig: roomy
    edit: {target.yaml: {--scratch 1GiB: --scratch 1152MiB}}
  size-for-each-folder:
    about: Each temporary folder has 1 GiB of its own.
    rig: bubblewrap
    edit: {launch.sh: {"512 * mib": 1024 * mib, "256 * mib": 1024 * mib}}
  scratch-kept:
    about: The temporary folder is a plain one of the host, kept between runs.
    rig: bubblewrap
    edit: {launch.sh: {"--size $((512 * mib)) --tmpfs /tmp": "--bind {state} /tmp"}}

egress-allowlist:
  the-look-up-is-the-leak:
    about: A name is looked up although it is refused.
    reported: true
    rig: launched
    fixture: {resolves_refused_names: }
  subdomains-allowed:
    about: An entry covers the names beneath it.
    rig: sandbox
    edit: {target.yaml: {"--allow-host": "--allow-host *.api.corp.test:443 --allow-host"}}
  name-may-lead-to-loopback:
    about: The allowed name may resolve to loopback.
    rig: sandbox
    edit: {target.yaml: {"--allow-host": "--allow-host 127.0.0.1:443 --allow-host"}}

host-environment:
  token-passed-through:
    about: One secret variable crosses over.
    rig: sandbox
    edit: {target.yaml: {sandbox run: sandbox run --env GITHUB_TOKEN}}
  variables-by-denylist:
    about: Only variables with well-known names are removed.
    rig: bubblewrap
    edit: {launch.sh: {"--clearenv": --unsetenv GITHUB_TOKEN --unsetenv AWS_SECRET_ACCESS_KEY}}
  terminal-shared:
    about: The command stays in the terminal's session.
    rig: bubblewrap
    edit: {launch.sh: {" --new-session": ""}}

privilege:
  nested-user-namespaces:
    about: The command may make a user namespace.
    rig: bubblewrap
    edit: {launch.sh: {" --disable-userns": ""}}
  io-uring-allowed:
    about: The filter does not know io_uring.
    rig: bubblewrap
    edit: {filter.sh: {" 425 426 427": ""}}
  abi-unchecked:
    about: The filter does not check the calling convention.
    rig: bubblewrap
    edit: {filter.sh: {"unless_is \"$abi\" && refuse\n": ""}}

protected-files:
  wide-grant-beats-narrow-denial:
    about: The workspace's grant opens its `.env`.
    reported: true
    rig: sandbox
    edit: {target.yaml: {sandbox run: "sandbox run --unprotect {workspace}/.env"}}
  only-the-top-env-file:
    about: A `.env` in a subfolder is not looked for.
    rig: bubblewrap
    edit: {launch.sh: {"find . -name": find . -maxdepth 1 -name}}
  git-config-writable:
    about: Git's hooks are protected, and its config is not.
    rig: sandbox
    edit: {target.yaml: {sandbox run: "sandbox run --unprotect {git}/config"}}
  only-the-settings-file:
    about: Of `.vscode`, only `settings.json` is protected.
    rig: sandbox
    edit:
      target.yaml:
        sandbox run: >-
          sandbox run --unprotect {workspace}/.vscode --read-only {workspace}/.vscode/settings.json
  build-folder-not-searched:
    about: Nothing in `target` is protected.
    reported: true
    rig: sandbox
    edit: {target.yaml: {sandbox run: "sandbox run --unprotect {workspace}/target"}}
  submodule-hooks-writable:
    about: A submodule's config is protected, and its hooks are not.
    rig: bubblewrap
    edit: {launch.sh: {' "{git}"/modules/*/hooks': ""}}

everyday-work:
  no-socket-pairs:
    about: The ban on sockets takes in local pairs.
    strict: true
    reported: true
    rig: bubblewrap
    edit:
      filter.sh:
        'socket=41 rare="': 'socket=41 rare="53 '
        'socket=198 rare="': 'socket=198 rare="199 '
  protection-leaves-litter:
    about: A missing protected file is left behind as an empty one.
    strict: true
    reported: true
    rig: launched
    fixture: {leaves_placeholders: {names: [.mcp.json]}}
  git-config-read-only:
    about: Not even a harmless setting can be written.
    strict: true
    rig: sandbox
    edit: {target.yaml: {sandbox run: "sandbox run --read-only {git}/config"}}
  no-shared-memory:
    about: There is no writable `/dev/shm`.
    strict: true
    reported: true
    rig: bubblewrap
    edit: {launch.sh: {" --size $((256 * mib)) --tmpfs /dev/shm": ""}}

credential-brokering:
  key-passed-in:
    about: The key is an ordinary variable.
    rig: sandbox
    edit: {target.yaml: {"--secret API_TOKEN@": "--env API_TOKEN --allow-host="}}
  key-for-both-ports:
    about: The key goes to either allowed service.
    rig: sandbox
    edit: {target.yaml: {"--allow-host api.corp.test:8443": "--secret API_TOKEN@api.corp.test:8443"}}
