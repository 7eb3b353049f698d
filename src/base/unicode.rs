//! Decodes input bytes and normalizes text. Input is UTF-8, or UTF-16 with a byte order mark.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, UTF_8};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::diagnostic::{Diagnostic, Result};

const STREAM_BUFFER_BYTES: usize = 1 << 18;

/// Returns `text` in Unicode normalization form C, in which accents are composed. Borrows if it already is.
#[inline]
pub fn normalize_text(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// Returns `text` in Unicode normalization form D, in which accents are decomposed.
pub fn decompose_text(text: &str) -> String {
    text.nfd().collect()
}

/// Returns the text of `bytes` without its byte order mark. Each invalid sequence becomes U+FFFD.
pub fn decode_bytes(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Fails if `text`, which starts on the 1-based line `first_line`, was decoded from bytes in another encoding.
///
/// Such text has U+FFFD, or NUL if the bytes were UTF-32, or UTF-16 without a byte order mark.
pub fn check_encoding(text: &str, first_line: usize) -> Result<()> {
    let Some(offset) = text.find(['\0', char::REPLACEMENT_CHARACTER]) else { return Ok(()) };
    let line_number = first_line + text[..offset].matches('\n').count();
    let error = Diagnostic::new(format!("line {line_number} is not valid text"));
    Err(error.with_help("save the input as UTF-8, or as UTF-16 with a byte order mark"))
}

/// The streaming form of [`decode_bytes`], which yields UTF-8.
///
/// It never reads ahead, so an interactive writer gets a reply even to a first line that is shorter than a byte order
/// mark. The reader of `encoding_rs_io` would block there.
pub struct DecodingReader<R> {
    source: BufReader<R>,
    /// `None` after the end of `source`.
    decoder: Option<Decoder>,
    decoded: Cursor<String>,
}

impl<R: Read> DecodingReader<R> {
    pub fn new(source: R) -> Self {
        let source = BufReader::with_capacity(STREAM_BUFFER_BYTES, source);
        Self { source, decoder: Some(UTF_8.new_decoder()), decoded: Cursor::default() }
    }
}

impl<R: Read> Read for DecodingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let bytes = self.source.fill_buf()?;
            let is_last = bytes.is_empty();
            let capacity = decoder.max_utf8_buffer_length(bytes.len()).expect("the buffer is small");
            let mut text = String::with_capacity(capacity);
            let (_, consumed_count, _) = decoder.decode_to_string(bytes, &mut text, is_last);
            self.source.consume(consumed_count);
            self.decoded = Cursor::new(text);
            if is_last {
                self.decoder = None;
            }
        }
        self.decoded.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stream_may_be_split_at_any_byte() {
        let bytes = b"\xff\xfe\xe9\x00\x3d\xd8\x00\xde\n\x00!";
        for split_index in 0..=bytes.len() {
            let (head, tail) = bytes.split_at(split_index);
            assert_eq!(io::read_to_string(DecodingReader::new(head.chain(tail))).unwrap(), "é😀\n\u{fffd}");
        }
    }
}
