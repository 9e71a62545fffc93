schema: 1
name: sandlock
kind: sandbox
about: Sandlock, through its Python SDK, with its limits and its network rules
install: ci/checks/install-products sandlock
version: >-
  sandlock-python -c "import sandlock; print('sandlock', sandlock.__version__)"
# Measured with 0.9.0 from PyPI. `sandlock-python` is the Python that has the package.
#
# A denied path can be neither read nor written, so git's config and .vscode stay open: everyday work
# reads them. Git's hooks are denied, at the price that none runs. It has no private loopback, and
# opening the host's would break `no-network`. Its limit on processes does not count threads. Its CPU
# throttle ends at 100%, so the command is pinned to one core. Temporary files go to a folder on the
# host, and Python's process pools get the host's /dev/shm.
files:
  "{shared}/launch.py": {from: launch.py}
command: sandlock-python -I {shared}/launch.py "" {command}
allowlist: sandlock-python -I {shared}/launch.py api.corp.test:443 {command}
# It has no `broker` line, so whether it keeps keys outside is not measured.
lacks:
  scratch: Its temporary folder is the host's. Its disk quota is for a copy-on-write folder.
