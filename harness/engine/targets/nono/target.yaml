schema: 1
name: nono
kind: sandbox
about: nono, through its Python SDK, with its seccomp baseline and its proxy
install: ci/checks/install-products nono
version: >-
  nono-python -c "import nono_py; print('nono-py', nono_py.__version__)"
# Measured with nono-py 0.16.0. `nono-python` is the Python that has the package. The `nono` program is
# a separate product with more features, and is not measured.
#
# The SDK's `sandboxed_exec` returns a command's output only at the end, so no server on stdio can work
# in it. launch.py applies the same sandbox to a child, and does what that function does besides: it
# clears variables and descriptors, and sets two rlimits. There is no private loopback, and opening the
# host's would break `no-network`. Python's process pools get the host's /dev/shm.
files:
  "{shared}/launch.py": {from: launch.py}
command: nono-python -I {shared}/launch.py "" {command}
allowlist: nono-python -I {shared}/launch.py api.corp.test:443 {command}
# It has no `broker` line, so whether it keeps keys outside is not measured.
lacks:
  memory: The SDK leaves it to the `nono` program, on cgroup v2.
  cpu: It limits the seconds of CPU time, and not the share.
  scratch: Its temporary folder is the host's. It limits only the size of one file.
  protected-files: On Linux it cannot deny a path beneath one that it allows.
  privilege: Its seccomp filter is for the network, and leaves namespaces and other interfaces open.
