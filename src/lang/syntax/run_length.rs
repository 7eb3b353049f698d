//! Decodes run lengths: `3#` is `###`, and `2(3(#-)$)` is `#-#-#-$#-#-#-$`.

use std::ops::Range;

use super::source_text::SourceText;
use crate::base::diagnostic::Result;
use crate::base::input_limits::MAX_DECODED_CHARS;

/// A character, and the byte offset in the encoded text from which it comes.
pub type LocatedChar = (usize, char);

/// A run length, and the byte range of its digits.
struct RunLength {
    count: usize,
    range: Range<usize>,
}

/// A group whose `)` has not been read.
struct OpenGroup {
    run_length: Option<RunLength>,
    /// The byte offset of the `(`.
    offset: usize,
    /// The index in the output of the first character of the group.
    first_index: usize,
}

/// Returns true if `c` is part of the run-length syntax, so that it cannot be a cell.
pub fn is_run_length_char(c: char) -> bool {
    c.is_ascii_digit() || c == '(' || c == ')'
}

/// Returns the decoded characters of `source.text[..end]`. Neither a run nor a group may span lines.
pub fn decode_run_lengths(source: &SourceText, end: usize) -> Result<Vec<LocatedChar>> {
    let mut output = Vec::new();
    let mut open_groups: Vec<OpenGroup> = Vec::new();
    let mut run_length: Option<RunLength> = None;
    for (offset, c) in source.text[..end].char_indices() {
        if let Some(digit) = c.to_digit(10) {
            let run_length = run_length.get_or_insert(RunLength { count: 0, range: offset..offset });
            run_length.count = run_length.count.saturating_mul(10).saturating_add(digit as usize);
            run_length.range.end = offset + 1;
            continue;
        }
        match c {
            '(' => open_groups.push(OpenGroup { run_length: run_length.take(), offset, first_index: output.len() }),
            ')' => {
                check_complete(source, run_length.as_ref(), None)?;
                let Some(group) = open_groups.pop() else {
                    return Err(source.get_span(offset..offset + 1).create_error("this `)` has no matching `(`"));
                };
                repeat_suffix(&mut output, group.first_index, group.run_length, source)?;
            }
            '\r' | '\n' => {
                check_complete(source, run_length.as_ref(), open_groups.last())?;
                output.push((offset, c));
            }
            _ => {
                let first_index = output.len();
                output.push((offset, c));
                repeat_suffix(&mut output, first_index, run_length.take(), source)?;
            }
        }
    }
    check_complete(source, run_length.as_ref(), open_groups.last())?;
    Ok(output)
}

/// Fails if there is a `run_length` without an operand, or an `open_group`.
fn check_complete(source: &SourceText, run_length: Option<&RunLength>, open_group: Option<&OpenGroup>) -> Result<()> {
    if let Some(RunLength { range, .. }) = run_length {
        return Err(source.get_span(range.clone()).create_error("this run length has no symbol or group after it"));
    }
    if let Some(&OpenGroup { offset, .. }) = open_group {
        return Err(source.get_span(offset..offset + 1).create_error("this `(` is not closed on its line"));
    }
    Ok(())
}

/// Appends copies of `output[first_index..]` until there are `run_length` of them in all.
fn repeat_suffix(
    output: &mut Vec<LocatedChar>,
    first_index: usize,
    run_length: Option<RunLength>,
    source: &SourceText,
) -> Result<()> {
    let Some(RunLength { count, range }) = run_length else { return Ok(()) };
    if count == 0 {
        return Err(source.get_span(range).create_error("a run length must be at least 1"));
    }
    let suffix = first_index..output.len();
    let decoded_len = suffix.len().saturating_mul(count).saturating_add(first_index);
    MAX_DECODED_CHARS.check_value(decoded_len).map_err(|error| error.with_span(&source.get_span(range)))?;
    while output.len() < decoded_len {
        output.extend_from_within(suffix.clone());
    }
    Ok(())
}
