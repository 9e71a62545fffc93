//! An MCP firewall: an enforcing proxy and a separate policy kernel.
