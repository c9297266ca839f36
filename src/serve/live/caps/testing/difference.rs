//! Where two pictures of one size differ. Pure.

use std::io::Cursor;

use png::{ColorType, Decoder, Encoder, Transformations};

pub struct Image {
    pub width: usize,
    pub height: usize,
    /// Red, green and blue, row after row.
    bytes: Vec<u8>,
}

pub struct Difference {
    pub pixels: usize,
    pub percent: f64,
    /// The left, top, right and bottom pixels that changed.
    pub region: [usize; 4],
    /// The newer picture made pale, with those pixels red.
    pub picture: Image,
}

impl Image {
    /// None if it is no PNG, or a huge one.
    pub fn decode(png: &[u8]) -> Option<Self> {
        let mut decoder = Decoder::new(Cursor::new(png));
        decoder.set_transformations(Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().ok()?;
        let (width, height) = (reader.info().width as usize, reader.info().height as usize);
        width
            .checked_mul(height)
            .filter(|pixels| *pixels <= MOST_PIXELS)?;
        let mut bytes = vec![0; reader.output_buffer_size()?];
        let samples = reader.next_frame(&mut bytes).ok()?.color_type.samples();
        let pixels = bytes.chunks_exact(samples);
        let bytes = match samples {
            3 => bytes,
            4 => pixels.flat_map(|pixel| &pixel[..3]).copied().collect(),
            _ => pixels.flat_map(|grey| [grey[0]; 3]).collect(),
        };
        (bytes.len() == width * height * 3).then_some(Self {
            width,
            height,
            bytes,
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut png = Vec::new();
        let mut encoder = Encoder::new(&mut png, self.width as u32, self.height as u32);
        encoder.set_color(ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&self.bytes));
        written.expect("as many bytes as its size needs");
        png
    }
}

impl Difference {
    /// None if they look the same.
    pub fn between(old: &Image, new: &Image) -> Option<Self> {
        if old.bytes == new.bytes {
            return None;
        }
        let (mut pixels, mut region) = (0, [usize::MAX, usize::MAX, 0, 0]);
        let mut bytes = Vec::with_capacity(new.bytes.len());
        let pairs = old.bytes.chunks_exact(3).zip(new.bytes.chunks_exact(3));
        for (at, (was, is)) in pairs.enumerate() {
            if was == is || (0..3).all(|part| was[part].abs_diff(is[part]) <= UNSEEN) {
                bytes.extend_from_slice(&[192 + is[0] / 4, 192 + is[1] / 4, 192 + is[2] / 4]);
                continue;
            }
            let (x, y) = (at % new.width, at / new.width);
            let [left, top, right, _] = region;
            region = [left.min(x), top.min(y), right.max(x), y];
            pixels += 1;
            bytes.extend_from_slice(&[255, 0, 0]);
        }
        (pixels > 0).then(|| Self {
            pixels,
            percent: 100.0 * pixels as f64 / (new.width * new.height) as f64,
            region,
            picture: Image { bytes, ..*new },
        })
    }
}

/// Smoothed edges vary by this much, of 255, from one drawing to the next.
const UNSEEN: u8 = 8;
const MOST_PIXELS: usize = 32_000_000;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changes_that_can_be_seen_count() {
        let grey = |changes: &[(usize, u8)]| {
            let mut bytes = vec![100; 4 * 5 * 3];
            changes
                .iter()
                .for_each(|&(pixel, red)| bytes[pixel * 3] = red);
            Image::decode(
                &Image {
                    width: 4,
                    height: 5,
                    bytes,
                }
                .encode(),
            )
            .unwrap()
        };
        assert!(Difference::between(&grey(&[]), &grey(&[(3, 108)])).is_none());
        let found = Difference::between(&grey(&[]), &grey(&[(6, 109), (13, 0)])).unwrap();
        assert_eq!(
            (found.pixels, found.percent, found.region),
            (2, 10.0, [1, 1, 2, 3])
        );
        assert_eq!(found.picture.bytes[15..21], [217, 217, 217, 255, 0, 0]);
        assert!(Image::decode(b"\x89PNG\r\n").is_none());
    }
}
