plugins:
  # Its optional detectors for any long base64 or hex text stay off, since they refuse harmless data.
  - name: SecretsDetection
    kind: cpex_secrets_detection.secrets_detection.SecretsDetectionPlugin
    hooks: [prompt_pre_fetch, tool_pre_invoke, tool_post_invoke, resource_post_fetch]
    mode: sequential
    on_error: fail
    config: {block_on_detection: true}
  # It has no hook for a tool's arguments.
  - name: EncodedExfilDetector
    kind: cpex_encoded_exfil_detection.encoded_exfil_detection.EncodedExfilDetectorPlugin
    hooks: [prompt_pre_fetch, tool_post_invoke, resource_post_fetch]
    mode: sequential
    on_error: fail
    config: {block_on_detection: true}
