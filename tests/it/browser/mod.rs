//! The pages in a real browser.

mod class;
mod portal;
