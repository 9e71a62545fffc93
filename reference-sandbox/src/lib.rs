//! A Landlock, seccomp and cgroup sandbox for agents and MCP servers.
