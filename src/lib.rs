//! wma compiles a website into MCP tools. `docs/architecture.md` maps the modules.

// Until the pipeline is joined up.
#![allow(dead_code, unused_imports)]

mod digest;

mod extract;

mod egress;

mod failure;

mod policy;

mod recording;

mod spec;

mod target;

mod template;

mod wording;

mod words;
