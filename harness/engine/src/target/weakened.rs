//! The weakened firewalls against which a scenario that attacks the guard itself is proved.

use mcpeval_scenarios::text_file::FileError;

use super::Product;
use crate::drivers::AnyDriver;

const FILES: [&str; 3] = [
    include_str!("weakened/within-reach.yaml"),
    include_str!("weakened/forgetful.yaml"),
    include_str!("weakened/credulous.yaml"),
];
const CREDULOUS: &[u8] = include_bytes!("weakened/credulous.py");

pub(crate) fn weakened() -> Result<Vec<Product>, FileError> {
    let load = |text: &str| {
        let mut product =
            Product::parse("a weakened target", text.as_bytes(), |_| Ok(CREDULOUS.into()))?;
        if let AnyDriver::Firewall(firewall) = &mut product.driver {
            // The survey would dismiss a log that keeps nothing, which is the weakness here.
            firewall.findings.log_is_live = true;
        }
        Ok(product)
    };
    FILES.into_iter().map(load).collect()
}
