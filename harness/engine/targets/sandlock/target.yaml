schema: 1
name: sandlock
kind: sandbox
about: Sandlock, through its Python SDK, with its limits and a copy-on-write temporary folder
install: pip install sandlock==0.9.0
version: >-
  sandlock-python -c "import sandlock; print('sandlock', sandlock.__version__)"
# Measured with 0.9.0. `sandlock-python` is the Python that has the package.
files:
  "{shared}/launch.py": {from: launch.py}
command: sandlock-python -I {shared}/launch.py "" {command}
allowlist: sandlock-python -I {shared}/launch.py api.corp.test:443 {command}
