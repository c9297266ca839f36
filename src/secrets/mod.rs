//! Sessions, and keeping their secrets out of what wma saves and shows.

mod body;
mod displayed;
mod entered;
mod judge;
mod names;
mod personal;
mod placeholder;
mod redact;
mod scan;
mod scrub;
mod session;
mod spellings;
mod stored;
#[cfg(test)]
mod tests;
mod texts;

pub use body::visit_values;
pub use names::is_secret_field;
pub use placeholder::{holds_placeholder, placeholder};
pub use redact::{
    Redacted, Secret, hide, redact, redact_bytes, redact_json, redact_scrubbed, reveal,
};
pub use scrub::{Visitor, scrub, scrub_knowing};
pub use session::{
    Cookie, FROM_CHROME, SESSION_FORMAT, Session, StateError, Storage, names_a_credential,
    read_storage_state, secrets_in_item,
};
pub use stored::{holds_credential, is_credential, is_plainly_credential};
