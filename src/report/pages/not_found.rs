//! The page that staff get for an address that names no problem, case or attempt of theirs.

use askama::Template;

use super::{Frame, render};
use crate::report::pages;

pub fn not_found(frame: Frame, why: &str) -> String {
    render(&NotFoundPage { frame, why })
}

#[derive(Template)]
#[template(
    source = r#"{% extends "frame.html" %}
{% block title %}Not found{% endblock %}
{% block way_back %}<a href="{{ frame.class_link() }}#back">The class</a>{% endblock %}
{% block content %}<header id="heading"><h1>Not found</h1></header>
<section class="card" id="not-found"><p>{{ why }}</p></section>{% endblock %}"#,
    ext = "html",
    config = "src/report/pages/askama.toml"
)]
struct NotFoundPage<'a> {
    frame: Frame<'a>,
    why: &'a str,
}
