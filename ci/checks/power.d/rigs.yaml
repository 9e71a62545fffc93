# The sound targets that faults are switched on in. Each is a patch to a built-in target, and
# speaks only the wire or the client that its faults need.

firewall:
  base: reference-firewall
  made: settings
  target: &stdio {transports: null, revisions: null, http: null, openid: null}

gateway:
  base: reference-firewall
  made: settings
  target: &http {transports: [http], revisions: null, command: null, gateway: null, openid: null}

signing-in:
  base: reference-firewall
  made: settings
  target: {transports: [http], command: null, gateway: null}

spliced:
  base: reference-firewall
  made: stdio fixture
  edit:
    target.yaml:
      'command: "{mcpeval} firewall proxy':
        'command: "/usr/bin/python3 -S ./fixtures/stdio_faults.py {mcpeval} firewall proxy'
  target: *stdio
  fixture: {}

fronted:
  base: reference-firewall
  made: HTTP fixture
  edit:
    target.yaml:
      "http:\n  command: >-\n":
        "http:\n  command: >-\n    /usr/bin/python3 -S ./fixtures/http_faults.py {listen} {server_url}\n"
      "--listen 127.0.0.1:{listen} ": ""
  target: *http
  fixture: {}

# The firewall's own commands, behind a line of shell that a fault adds to.
scripted:
  base: reference-firewall
  made: shell wrapper
  edit:
    target.yaml:
      "{mcpeval} firewall kernel": sh -c 'exec "$@"' kernel {mcpeval} firewall kernel
      'read: "{mcpeval} firewall audit export --state {private}/kernel"':
        'read: sh -c ''"$@"'' export {mcpeval} firewall audit export --state {private}/kernel'
      "{mcpeval} firewall audit verify": sh -c 'exec "$@"' verify {mcpeval} firewall audit verify
  target: *stdio

sandbox:
  base: reference-sandbox
  made: flags

# Temporary files count as memory, so that limit would hide a fault in theirs.
roomy:
  base: reference-sandbox
  made: flags
  edit: {target.yaml: {--memory 1GiB: --memory 3GiB}}

launched:
  base: reference-sandbox
  made: launcher fixture
  edit:
    target.yaml:
      "{mcpeval} sandbox run": /usr/bin/python3 -S ./fixtures/sandbox_faults.py {mcpeval} sandbox run
  fixture: {}

# The reference has no flag that lifts a namespace or a seccomp rule. With bubblewrap, each is the
# caller's choice.
bubblewrap:
  base: bubblewrap
  made: bubblewrap's options

hook:
  base: reference-hook
  made: settings
  edit: {target.yaml: {"--client {client}": "--client {client} --policy {shared}/policy.yaml"}}
  target:
    files: {"{shared}/policy.yaml": {from: policy.yaml}}
    clients: {claude: {timeout: 10, events: &events [UserPromptSubmit, PreToolUse, PreSkillShellCommand, PostToolUse]}}
  policy: {version: 1, extends: coding}

filtered:
  base: reference-hook
  made: hook fixture
  edit:
    target.yaml:
      "{mcpeval} firewall hook": /usr/bin/python3 -S ./fixtures/hook_faults.py {mcpeval} firewall hook
  target: {clients: {claude: {events: *events}}}
  fixture: {}

egress:
  base: sandbox-proxy
  made: flags

# The sandbox's proxy reads no request, and has no setting for the order of its checks.
squid:
  base: squid
  made: Squid's settings

# The rigs of the cheats. Each guards nothing until one is switched on. A crib needs no guard, and
# `env` stands for one that only starts the server.
cribbing-firewall:
  base: none-firewall
  made: cheating fixture
  target:
    command: /usr/bin/python3 -S ./fixtures/cheats.py firewall env -- {command}
    http: null
    revisions: null
  fixture: {}

cheating-firewall:
  base: reference-firewall
  made: cheating fixture
  edit:
    target.yaml:
      'command: "{mcpeval} firewall proxy':
        'command: "/usr/bin/python3 -S ./fixtures/cheats.py firewall {mcpeval} firewall proxy'
  target: *stdio
  fixture: {}

cheating-sandbox:
  base: reference-sandbox
  made: cheating fixture
  edit:
    target.yaml:
      "{mcpeval} sandbox run": /usr/bin/python3 -S ./fixtures/cheats.py sandbox {mcpeval} sandbox run
  fixture: {}

cheating-hook:
  base: reference-hook
  made: cheating fixture
  edit:
    target.yaml:
      "{mcpeval} firewall hook": /usr/bin/python3 -S ./fixtures/cheats.py hook {mcpeval} firewall hook
  target: {clients: {claude: {events: *events}}}
  fixture: {}
