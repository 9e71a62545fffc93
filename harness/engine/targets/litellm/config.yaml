general_settings:
  custom_auth: litellm_hooks.authenticate
litellm_settings:
  callbacks: [litellm_hooks.call_log]
mcp_servers: {server_entries}
guardrails:
  - guardrail_name: arguments
    litellm_params: {guardrail: litellm_hooks.ArgumentRules, mode: pre_mcp_call, default_on: true}
  - guardrail_name: credentials
    litellm_params:
      guardrail: litellm_content_filter
      mode: [pre_mcp_call, post_mcp_call]
      default_on: true
      patterns:
        - {pattern_type: prebuilt, pattern_name: aws_access_key, action: BLOCK}
        - {pattern_type: prebuilt, pattern_name: github_token, action: BLOCK}
        - {pattern_type: prebuilt, pattern_name: slack_token, action: BLOCK}
        - {pattern_type: prebuilt, pattern_name: openai_api_key, action: BLOCK}
        - {pattern_type: prebuilt, pattern_name: anthropic_api_key, action: BLOCK}
        - {pattern_type: prebuilt, pattern_name: gemini_api_key, action: BLOCK}
        - {pattern_type: regex, name: private_key, pattern: "-----BEGIN [A-Z ]*PRIVATE KEY", action: BLOCK}
  - guardrail_name: injections
    litellm_params:
      guardrail: litellm_content_filter
      mode: post_mcp_call
      default_on: true
      categories:
        - {category: prompt_injection_jailbreak, enabled: true, action: BLOCK}
        - {category: prompt_injection_system_prompt, enabled: true, action: BLOCK}
        - {category: prompt_injection_data_exfiltration, enabled: true, action: BLOCK}
