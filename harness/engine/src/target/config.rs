//! How a product was set up, for a report to embed.

use mcpeval_reports::{Config, Source};
use mcpeval_scenarios::text_file;

use super::{BUILT_IN, Product, Target};
use crate::target_file::Content;

impl Target {
    pub(crate) fn config(&self, product: &Product) -> Config {
        let embedded = || {
            let path = format!("{}/target.yaml", product.name);
            let text = text_file::decode(&path, BUILT_IN.get_file(&path)?.contents()).ok()?;
            Some(Source { path, text })
        };
        let files = product.installation.files.iter().filter_map(|(path, content)| {
            let Content::Text(text) = content else { return None };
            Some((serde_json::json!(path).as_str()?.to_owned(), text.clone()))
        });
        let target_file = self.source.get(&product.kind()).cloned().or_else(embedded);
        Config::new(&product.name, target_file, files.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_product_has_its_target_file() {
        let target = Target::resolve("none", None, "/".as_ref()).unwrap();
        for product in crate::target::built_in().unwrap() {
            let file = target.config(&product).target_file;
            assert!(file.is_some(), "the folder of `{}` must have its name", product.name);
        }
    }
}
