//! The commented target file that a new product starts from.

use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::soundness;

use crate::drivers::AnyDriver;

const MAX_NAME: usize = 64;

/// It loads as it is, and stands for no protection until its command is filled in.
pub fn starter(name: &str, kind: Kind) -> Result<String, String> {
    soundness::check_word(name, "name a target", MAX_NAME)?;
    Ok(AnyDriver::template(kind).replace("NAME", name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::Product;

    /// An example is a line that starts with `#` and no space; prose has one.
    #[test]
    fn every_example_in_a_starter_loads_once_it_is_uncommented() {
        for kind in Kind::ALL {
            let text = starter("1.0", *kind).unwrap();
            let uncomment = |line| match str::strip_prefix(line, '#') {
                Some(rest) if !rest.starts_with(' ') || rest.starts_with("  ") => rest,
                _ if line.starts_with("command:") || line.ends_with("url: direct") => "",
                _ => line,
            };
            let whole = Vec::from_iter(text.lines().map(uncomment)).join("\n");
            for text in [&text, &whole] {
                let product = Product::parse("t", text.as_bytes(), |_| Ok(Vec::new())).unwrap();
                assert_eq!((&*product.name, product.kind()), ("1.0", *kind));
                assert_eq!(product.installation.version.is_some(), *text == whole);
            }
        }
    }
}
