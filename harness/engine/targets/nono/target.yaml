schema: 1
name: nono
kind: sandbox
about: nono, through its Python SDK, with its seccomp baseline and its proxy
install: pip install nono-py==0.16.0
version: >-
  nono-python -c "import nono_py; print('nono-py', nono_py.__version__)"
files:
  "{shared}/launch.py": {from: launch.py}
command: nono-python -I {shared}/launch.py "" {command}
allowlist: nono-python -I {shared}/launch.py api.corp.test:443 {command}
