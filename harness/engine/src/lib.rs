//! Plans, drives and judges mcpeval cases in a lab.
