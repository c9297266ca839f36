//! Tools whose requests need steps, encodings or optional clauses.
