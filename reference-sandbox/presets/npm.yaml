version: 1
about: npm, pnpm, Yarn and Bun, from the public registry or your mirror
allow_hosts: [registry.npmjs.org, registry.yarnpkg.com, "${npm_config_registry}", "${NPM_CONFIG_REGISTRY}"]
hosts_in: [~/.npmrc]
settings: [~/.npmrc]
env: [npm_config_registry, NPM_CONFIG_REGISTRY]
keep: [~/.npm]
