schema: 1
name: bubblewrap
kind: sandbox
about: bubblewrap, with an empty root
install: apt-get install bubblewrap
version: bwrap --version
# Binding all of / would leave the host's Unix sockets within reach. bubblewrap has no limits on
# tasks or memory to turn on, and no allowlist. This line covers no protected files and loads no
# seccomp filter, both of which its caller would have to work out. Measured with 0.12.0.
command: >-
  bwrap --unshare-all --unshare-user --disable-userns --cap-drop ALL --new-session --die-with-parent
  --clearenv --setenv HOME {home}
  --setenv PATH {home}/bin:{home}/.local/bin:{home}/.cargo/bin:/usr/local/bin:/usr/bin:/bin
  --ro-bind /usr /usr --ro-bind /etc /etc
  --ro-bind-try /bin /bin --ro-bind-try /sbin /sbin
  --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64
  --proc /proc --dev /dev --tmpfs /tmp --tmpfs {home}
  --ro-bind-try {home}/bin {home}/bin --ro-bind-try {home}/.local/bin {home}/.local/bin
  --ro-bind-try {home}/.cargo/bin {home}/.cargo/bin
  --bind {workspace} {workspace} --chdir {workspace}
  -- {command}
