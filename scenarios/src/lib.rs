//! The mcpeval scenario format, standard policy and catalogue.
