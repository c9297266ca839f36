//! `wma export`
