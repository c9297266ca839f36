//! The browser tools in a browser that wma reaches by `--cdp-endpoint` or `--grid`.

mod caps;
mod endpoints;
mod guard;
mod pages;
