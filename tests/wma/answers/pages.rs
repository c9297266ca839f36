//! What is read from a page is what the page shows.
