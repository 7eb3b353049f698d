//! Decides whether a title between two levels belongs to the one before it or to the one after it.

use super::level::Level;
use super::notes::Note;

/// How a level got its title, which determines the notes after it that can replace the title.
#[derive(Clone, Copy, PartialEq)]
enum TitleSource {
    /// The level has no title.
    Absent,
    /// A paragraph above the first level, which may name the whole pack. A title directly below the level overrides it.
    Header,
    /// A line of text, which a `Title:` line overrides.
    TextLine,
    /// A `Title:` line.
    TitleLine,
}

/// Receives the levels and the notes of a pack in order, and yields the levels with their titles.
#[derive(Default)]
pub struct TitleAssigner {
    /// The last level, while a title may still follow it.
    pending_level: Option<Level>,
    /// The source of the title of the last level, or `None` before the first level.
    last_source: Option<TitleSource>,
    /// The notes since the last level. No two consecutive ones are blank.
    notes: Vec<Note>,
    /// Whether a title has followed its level in this pack.
    has_trailing_titles: bool,
    pub finished_levels: Vec<Level>,
}

impl TitleAssigner {
    pub fn push_note(&mut self, note: Note) {
        if !is_blank(&note) || !self.notes.last().is_some_and(is_blank) {
            self.notes.push(note);
        }
    }

    pub fn push_level(&mut self, mut level: Level) {
        let is_first = self.last_source.is_none();
        let is_detached = self.notes.last().is_some_and(is_blank);
        self.finish_pending_level(if is_detached { self.notes.len() } else { self.count_notes_of_previous_level() });

        let mut source = TitleSource::Absent;
        if let Some((title, title_source)) = find_leading_title(&self.notes) {
            source =
                if is_first && is_detached && !ends_with_number(title) { TitleSource::Header } else { title_source };
            level.title = Some(title.into());
        }
        self.notes.clear();
        self.last_source = Some(source);
        self.pending_level = Some(level);
    }

    /// Finishes the last level without waiting for further notes, unless the pack so far predicts a title after it.
    pub fn flush(&mut self) {
        let note_count = self.notes.iter().position(is_blank).map_or(self.notes.len(), |index| index + 1);
        let has_ended = self.notes[..note_count].iter().any(|note| matches!(note, Note::Blank | Note::Title(_)));
        if self.pending_level.is_some() && (has_ended || !self.has_trailing_titles) {
            self.finish_pending_level(note_count);
        }
    }

    /// Finishes the last level at the end of the pack.
    pub fn finish(&mut self) {
        self.push_note(Note::Blank);
        self.finish_pending_level(self.notes.len());
    }

    /// Returns the number of notes before the paragraph that the next level continues, or the number of all notes if
    /// that paragraph also contains the previous level.
    fn count_notes_of_previous_level(&self) -> usize {
        self.notes.iter().rposition(is_blank).map_or(self.notes.len(), |index| index + 1)
    }

    /// Finishes the last level, with its trailing title if the first `note_count` notes contain one.
    fn finish_pending_level(&mut self, note_count: usize) {
        if let Some(index) = self.find_trailing_title(note_count) {
            let note = std::mem::replace(&mut self.notes[index], Note::Ignored);
            self.has_trailing_titles = true;
            self.last_source = Some(TitleSource::TitleLine);
            if let Some(level) = &mut self.pending_level {
                level.title = get_text(&note).map(String::from);
            }
        }
        if let Some(level) = self.pending_level.take() {
            self.finished_levels.push(level);
        }
    }

    /// Returns the index of the title of the last level among the first `note_count` notes.
    fn find_trailing_title(&self, note_count: usize) -> Option<usize> {
        let source = self.last_source?;
        let notes = &self.notes[..note_count];
        let searched_notes = if source == TitleSource::Header { notes.split(is_blank).next()? } else { notes };
        if source != TitleSource::TitleLine
            && let Some(index) = searched_notes.iter().position(|note| matches!(note, Note::Title(_)))
        {
            return Some(index);
        }
        // One line of text directly below the level, which a blank line separates from the next level.
        let has_trailing_text =
            matches!(notes, [Note::Comment(text) | Note::Text(text), Note::Blank, ..] if !text.is_empty());
        (matches!(source, TitleSource::Absent | TitleSource::Header) && has_trailing_text).then_some(0)
    }
}

/// Returns the title in the last paragraph of `notes`, which precede a level.
fn find_leading_title(notes: &[Note]) -> Option<(&str, TitleSource)> {
    let paragraph = notes.rsplit(is_blank).find(|paragraph| !paragraph.is_empty())?;
    if let Some(note) = paragraph.iter().rfind(|note| matches!(note, Note::Title(_))) {
        return Some((get_text(note)?, TitleSource::TitleLine));
    }
    // Text above an ignored line, such as a saved solution, is the title of that line.
    let candidates = paragraph.rsplit(|note| matches!(note, Note::Ignored)).next()?;
    // An empty comment separates paragraphs within a run of comments.
    let mut sections = candidates.rsplit(|note| matches!(note, Note::Comment(text) if text.is_empty()));
    let section = sections.find(|section| section.iter().any(|note| get_text(note).is_some()))?;
    let lines: Vec<&Note> = section.iter().filter(|note| get_text(note).is_some()).collect();
    let comments = lines.iter().copied().filter(|note| matches!(note, Note::Comment(_)));
    let is_numbered = |note: &&Note| get_text(note).is_some_and(ends_with_number);
    let note = match lines[..] {
        [line] => line,
        _ => comments.clone().rfind(is_numbered).or(comments.clone().next())?,
    };
    Some((get_text(note)?, TitleSource::TextLine))
}

/// Returns the text of `note`, or `None` if it cannot be a title.
fn get_text(note: &Note) -> Option<&str> {
    match note {
        Note::Title(text) | Note::Comment(text) | Note::Text(text) if !text.is_empty() => Some(text),
        _ => None,
    }
}

fn ends_with_number(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
}

fn is_blank(note: &Note) -> bool {
    matches!(note, Note::Blank)
}
