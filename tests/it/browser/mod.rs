//! Tests of the web pages in headless Chromium. `class` covers the teacher's pages, and `portal`
//! covers the student's.

mod class;
mod portal;
