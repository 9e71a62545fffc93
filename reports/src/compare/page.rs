//! The comparison as one page, which needs nothing else and runs no script.

use askama::Template;

use super::Comparison;
use super::products::{LEGEND, clauses, isolation};
use crate::render::RenderError;
use crate::render::html::{STYLE, finished};
use crate::{Grade, facts, wording};

#[derive(Template)]
#[template(path = "comparison.html")]
struct Page<'a> {
    comparison: &'a Comparison<'a>,
}

impl Comparison<'_> {
    pub fn html(&self) -> Result<String, RenderError> {
        Ok(finished(&Page { comparison: self }.render()?))
    }
}
