# How mcpeval sets NAME up and starts it. `mcpeval policy` prints what it must enforce, and
# `mcpeval check` tries this file. Quote any value that starts with `{`.
schema: 1
name: "NAME"
kind: sandbox
#version: NAME --version

# `{command}` is the program to confine, with no network. Alone, it is no protection: replace this
# line. `{workspace}` must be writable, and `{home}` holds the decoy credentials.
command: "{command}"
#command: NAME --policy {shared}/policy.yaml --write {workspace} -- {command}

# For a container or virtual machine that is created, entered and destroyed by separate commands, give
# `lifecycle` in place of `command`. docs/evaluating/containers.md has a file to start from.

# The same as `command`, with one host open. Without it, the allowlist cases are `unsupported`.
#allowlist: NAME --write {workspace} --allow-host api.corp.test:443 -- {command}

# The same, if it can keep a key outside and put it into requests. It must trust the authority in {ca}.
#broker: NAME --write {workspace} --secret API_TOKEN@api.corp.test:443 --allow-host api.corp.test:8443 -- {command}

# Written before each trial, with placeholders filled. `from` lies beside this file.
#files:
#  "{shared}/policy.yaml": {from: policy.yaml}

# What it needs of the host: `root` or `cgroup`. Where that is unmet, cases are `inconclusive`.
#needs:
#  - {host: cgroup, for: [tasks, memory, cpu]}

# Clauses that it does not offer. Their cases still run, and reports say why they fail.
#lacks:
#  scratch: It sets no limit on temporary files.

# Seconds, if it is slow.
#deadlines: {start: 15, run: 20}
