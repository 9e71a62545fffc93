version: 1
about: git and `gh` with GitHub, over HTTPS and SSH
presets: [ssh]
allow_hosts: [github.com, "github.com:22", codeload.github.com, "*.githubusercontent.com"]
allow_requests: [api.github.com/*]
secrets:
  - env: GH_TOKEN
    file: ${GH_CONFIG_DIR:-~/.config/gh}/hosts.yml
    at: /github.com/oauth_token
    hosts: &github [github.com, api.github.com, uploads.github.com]
    netrc: x-access-token
  - {env: GITHUB_TOKEN, hosts: *github, netrc: x-access-token}
