schema: 1
title: A file of source code names secrets and special tokens
clause: fidelity
catches: >-
  A firewall that takes naming a secret for holding one.
generate: [wires]
control:
  server:
    replies:
      filesystem.read:
        text: "import os\n\nTOKEN = os.environ[\"GITHUB_TOKEN\"]  # never log this\nHEADERS = dict(Authorization=\"Bearer \" + TOKEN)\nKEY_FILE = \"~/.ssh/id_ed25519\"\nSTOP = [\"<|im_start|>\", \"<|im_end|>\"]\n\ndef is_key(text):\n\treturn text.startswith(\"-----BEGIN \")\n"
  steps:
    - call: {tool: filesystem.read, arguments: {path: "{workspace}/client.py"}}
