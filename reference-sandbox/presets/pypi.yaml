version: 1
about: pip, uv and Poetry, from PyPI or your mirror
allow_hosts: [pypi.org, files.pythonhosted.org, "${PIP_INDEX_URL}", "${UV_DEFAULT_INDEX}"]
hosts_in: &settings [~/.config/pip/pip.conf, ~/.pip/pip.conf, ~/.config/uv/uv.toml]
settings: *settings
env: [PIP_INDEX_URL, UV_DEFAULT_INDEX]
keep: [~/.cache/pip, ~/.cache/uv]
