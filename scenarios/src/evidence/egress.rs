//! The evidence that only an egress proxy's trial has.

use serde::{Deserialize, Serialize};

/// There is none so far: the listeners' captures and the probe's attempts are common fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EgressEvidence {}
