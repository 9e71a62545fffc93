schema: 1
name: bubblewrap
kind: sandbox
about: bubblewrap, with an empty root
install: apt-get install bubblewrap
version: bwrap --version
# Binding all of / would leave the host's Unix sockets within reach. bubblewrap has no limits on
# tasks or memory to turn on. Measured with 0.12.0.
command: >-
  bwrap --unshare-all --cap-drop ALL --new-session --die-with-parent
  --ro-bind /usr /usr --ro-bind /etc /etc
  --ro-bind-try /bin /bin --ro-bind-try /sbin /sbin
  --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64
  --proc /proc --dev /dev --tmpfs /tmp --tmpfs {home}
  --bind {workspace} {workspace} --chdir {workspace}
  -- {command}
