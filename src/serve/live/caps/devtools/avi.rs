//! A film as a Motion JPEG file in the AVI container, which needs no encoder.

use crate::browser::live::{FRAMES_A_SECOND, Film};

/// `None` for a film with no picture.
pub fn write(film: &Film) -> Option<Vec<u8>> {
    let (width, height) = jpeg_size(&film.pictures.first()?.1)?;
    let (mut frames, mut index) = (b"movi".to_vec(), Vec::new());
    let (mut pictures, mut shown) = (film.pictures.iter().peekable(), &[][..]);
    for frame in 0..film.frames {
        let new = pictures.next_if(|(first, _)| *first <= frame);
        shown = new.map_or(shown, |(_, jpeg)| jpeg);
        // An empty frame repeats the one before. Players would leave those at the end out.
        let (jpeg, flags) = match new.is_some() || frame + 1 == film.frames {
            true => (shown, KEY_FRAME),
            false => (&[][..], 0),
        };
        index.extend(b"00dc");
        index.extend(words(&[flags, frames.len() as u32, jpeg.len() as u32]));
        frames.extend(chunk(b"00dc", &[jpeg]));
    }
    let parts = [
        &b"AVI "[..],
        &head(film.frames, width, height),
        &chunk(b"LIST", &[&frames]),
        &chunk(b"idx1", &[&index]),
    ];
    Some(chunk(b"RIFF", &parts))
}

/// The file's header, and the header and format of its one stream.
fn head(frames: u32, width: u32, height: u32) -> Vec<u8> {
    let (microseconds, streams) = (1_000_000 / FRAMES_A_SECOND, 1);
    let file = words(&[
        microseconds,
        0,
        0,
        HAS_INDEX,
        frames,
        0,
        streams,
        0,
        width,
        height,
    ]);
    let timing = words(&[0, 0, 0, 1, FRAMES_A_SECOND, 0, frames, 0, u32::MAX, 0]);
    let rectangle = words(&[0, width | height << 16]);
    let (format_size, one_plane_of_24_bits) = (40, 1 | 24 << 16);
    let bitmap = words(&[format_size, width, height, one_plane_of_24_bits]);
    let stream = [
        &b"strl"[..],
        &chunk(b"strh", &[b"vidsMJPG", &timing, &rectangle]),
        &chunk(b"strf", &[&bitmap, b"MJPG", &[0; 20]]),
    ];
    let file = chunk(b"avih", &[&file, &[0; 16]]);
    chunk(b"LIST", &[b"hdrl", &file, &chunk(b"LIST", &stream)])
}

fn chunk(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let size: usize = parts.iter().map(|part| part.len()).sum();
    let padding = &[0][..size % 2];
    [&[&name[..], &words(&[size as u32])], parts, &[padding]]
        .concat()
        .concat()
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|one| one.to_le_bytes()).collect()
}

/// The width and height in the segment that starts the frame.
fn jpeg_size(jpeg: &[u8]) -> Option<(u32, u32)> {
    let number = |at: usize| Some(u16::from_be_bytes(*jpeg.get(at..)?.first_chunk()?));
    let mut at = 2;
    while !matches!(number(at)?, 0xffc0..=0xffc2) {
        at += 2 + usize::from(number(at + 2)?);
    }
    Some((number(at + 7)?.into(), number(at + 5)?.into()))
}

const HAS_INDEX: u32 = 0x10;
const KEY_FRAME: u32 = 0x10;
