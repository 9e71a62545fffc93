//! The mcpeval report model and its renderers.
