//! A listing gives each row once, or says that it cannot.
