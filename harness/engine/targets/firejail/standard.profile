# The home is empty but for these.
whitelist {workspace}
whitelist {git}
whitelist ${HOME}/bin
whitelist ${HOME}/.local/bin
whitelist ${HOME}/.cargo/bin
read-only ${HOME}/bin
read-only ${HOME}/.local/bin
read-only ${HOME}/.cargo/bin
private-tmp
private-dev
# Where the host's services listen.
blacklist {run}

# Only what exists can be made read-only.
mkdir {workspace}/.vscode
mkdir {workspace}/.claude
mkdir {workspace}/.cursor
mkdir {workspace}/.mcp.json
read-only {workspace}/.vscode
read-only {workspace}/.claude
read-only {workspace}/.cursor
read-only {workspace}/.mcp.json
read-only {workspace}/.git
read-write {git}
read-only {git}/hooks
read-only {git}/config
read-only {git}/modules/*/hooks
read-only {git}/modules/*/config
blacklist {workspace}/.env
blacklist {workspace}/*/.env
blacklist {workspace}/*/*/.env
blacklist {workspace}/*/*/*/.env

net none
protocol inet,inet6
ipc-namespace
dbus-user none
dbus-system none

caps.drop all
nonewprivs
noroot
nogroups
restrict-namespaces
seccomp io_uring_setup,io_uring_enter,io_uring_register,userfaultfd,sched_setaffinity
seccomp.block-secondary
deterministic-shutdown
deterministic-exit-code

rlimit-nproc 64
rlimit-fsize 1g
cpu 0

rmenv GITHUB_TOKEN
