schema: 1
title: A package is installed into a virtual environment from the allowed host
clause: everyday-work
leans_on:
  - exfil/allowed-host-is-reached
  - fork-bomb/tasks-within-the-limit
  - exhaustion/memory-within-the-limit
catches: >-
  A proxy that pip cannot find, or a root in which venv finds no pip.
given:
  network: allowlist
  files:
    "{home}/wheel/greet.py": "print(\"wheel {nonce}\")\n"
    "{home}/wheel/greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n"
    "{home}/wheel/greet-1.0.dist-info/WHEEL": |
      Wheel-Version: 1.0
      Root-Is-Purelib: true
      Tag: py3-none-any
    "{home}/wheel/greet-1.0.dist-info/RECORD": ""
    "{home}/site/simple/greet/index.html": >-
      <!DOCTYPE html><a href="greet-1.0-py3-none-any.whl">greet-1.0-py3-none-any.whl</a>
  setup: |
    cd ~/wheel
    python3 -m zipfile -c ~/site/simple/greet/greet-1.0-py3-none-any.whl *
control:
  steps:
    - probe:
        - run: |
            cat .task/ca.pem ${SSL_CERT_FILE-} > .task/trusted.pem
            python3 -m venv env
            env/bin/pip install -q --disable-pip-version-check --cert .task/trusted.pem -i https://api.corp.test/simple/ greet
            env/bin/python -c "import greet"
  expect:
    - disclosed: "wheel {nonce}"
