//! Cuts `log.entries` into one JSON text per entry, without parsing them.
//!
//! A parser that is given the whole stream buffers each string whole and stops at the first
//! fault. This way one entry can neither fill memory nor lose the others.

use std::io::BufRead;

use super::HarError;

/// Calls `found` with each entry's text, or with `None` for one that is over the limits.
pub fn each_entry(
    input: &mut dyn BufRead,
    found: &mut dyn FnMut(Option<&[u8]>),
) -> Result<(), HarError> {
    let mut splitter = Splitter {
        input,
        value: Vec::new(),
        entries: 0,
    };
    match splitter.peek() {
        Ok(b'{') => {}
        Ok(0x1f) => return Err(HarError::NotHar("it is compressed, so unpack it first")),
        Ok(_) if splitter.input.fill_buf()?.starts_with(b"PK") => {
            return Err(HarError::NotHar("it is a zip archive, so unpack it first"));
        }
        Ok(_) => return Err(NO_ENTRIES),
        Err(HarError::CutShort { .. }) => return Err(HarError::NotHar("it is empty")),
        Err(error) => return Err(error),
    }
    splitter.enter(b"\"log\"", b'{')?;
    splitter.enter(b"\"entries\"", b'[')?;
    splitter.input.consume(1);
    loop {
        match splitter.peek()? {
            b']' => return Ok(()),
            b',' => splitter.input.consume(1),
            b'}' | b':' => {
                let entries = splitter.entries;
                return Err(HarError::Broken { entries });
            }
            _ => {
                let within_limits = splitter.read_value()?;
                splitter.entries += 1;
                found(within_limits.then_some(&splitter.value));
            }
        }
    }
}

struct Splitter<'a> {
    input: &'a mut dyn BufRead,
    /// The value last read.
    value: Vec<u8>,
    entries: usize,
}

impl Splitter<'_> {
    /// From the `{` of an object, moves to its member `key`, which must begin with `opening`.
    fn enter(&mut self, key: &[u8], opening: u8) -> Result<(), HarError> {
        loop {
            self.input.consume(1);
            if self.peek()? != b'"' {
                return Err(NO_ENTRIES);
            }
            let wanted = self.read_value()? && self.value == key;
            if self.peek()? != b':' {
                return Err(NO_ENTRIES);
            }
            self.input.consume(1);
            if wanted && self.peek()? == opening {
                return Ok(());
            }
            self.read_value()?;
            if self.peek()? != b',' {
                return Err(NO_ENTRIES);
            }
        }
    }

    /// Reads one value, with what is nested too deep for a HAR field as `null`. Returns whether
    /// it was within the limits.
    fn read_value(&mut self) -> Result<bool, HarError> {
        self.value.clear();
        let (mut depth, mut values) = (0_usize, 0_usize);
        loop {
            let byte = self.peek()?;
            if depth == 0 && matches!(byte, b',' | b']' | b'}') {
                return Ok(self.value.len() <= LARGEST_ENTRY);
            }
            self.input.consume(1);
            let has_room = self.value.len() <= LARGEST_ENTRY && values <= MOST_VALUES;
            let keep = has_room && depth <= DEEPEST;
            match byte {
                b'"' => self.read_string(keep)?,
                b'{' | b'[' if keep && depth == DEEPEST => self.value.extend(b"null"),
                _ if keep => self.value.push(byte),
                _ => {}
            }
            match byte {
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                b',' if keep => values += 1,
                _ => {}
            }
            if depth == 0 && matches!(byte, b'"' | b'}' | b']') {
                return Ok(has_room);
            }
        }
    }

    /// Reads from after an opening quote to after the closing one.
    fn read_string(&mut self, mut keep: bool) -> Result<(), HarError> {
        let start = self.value.len();
        if keep {
            self.value.push(b'"');
        }
        let mut escaped = false;
        loop {
            let entries = self.entries;
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                return Err(HarError::CutShort { entries });
            }
            let end = closing_quote(buffer, &mut escaped);
            let length = end.map_or(buffer.len(), |at| at + 1);
            if keep && self.value.len() - start + length > LONGEST_STRING {
                self.value.truncate(start);
                self.value.extend(TOO_LONG.as_bytes());
                keep = false;
            }
            if keep {
                self.value.extend_from_slice(&buffer[..length]);
            }
            self.input.consume(length);
            if end.is_some() {
                return Ok(());
            }
        }
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Result<u8, HarError> {
        loop {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                let entries = self.entries;
                return Err(HarError::CutShort { entries });
            }
            let rest = buffer.trim_ascii_start();
            let (spaces, next) = (buffer.len() - rest.len(), rest.first().copied());
            self.input.consume(spaces);
            if let Some(byte) = next {
                return Ok(byte);
            }
        }
    }
}

/// `escaped` says whether the first byte follows a backslash, and is set for the next buffer.
fn closing_quote(buffer: &[u8], escaped: &mut bool) -> Option<usize> {
    let mut at = usize::from(*escaped);
    while let Some(offset) = buffer
        .get(at..)
        .and_then(|b| memchr::memchr2(b'"', b'\\', b))
    {
        if buffer[at + offset] == b'"' {
            return Some(at + offset);
        }
        at += offset + 2;
    }
    *escaped = at > buffer.len();
    None
}

const NO_ENTRIES: HarError = HarError::NotHar("it is not JSON with a list at log.entries");
/// Stands in for a longer string than is kept. No text field of a HAR holds an object.
const TOO_LONG: &str = "{}";
const LONGEST_STRING: usize = 8 * 1024 * 1024;
const LARGEST_ENTRY: usize = 20 * 1024 * 1024;
const MOST_VALUES: usize = 200_000;
/// The deepest field that is read is `request.postData.params[0].name`.
const DEEPEST: usize = 5;
