//! Tests of the web pages in headless Chromium. `class` covers the teacher's pages, `portal`
//! covers the student's, and `lti` covers both inside a platform's frame.

mod class;
mod lti;
mod portal;
