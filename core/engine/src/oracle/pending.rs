//! The next call, as its words are written into the journal.

use std::sync::atomic::Ordering::Relaxed;

use super::Oracle;

impl Oracle<'_> {
    /// How many more words the case can take.
    pub fn room(&self) -> usize {
        crate::case::MAX_WORDS.saturating_sub(self.written)
    }

    /// Adds a word to the next call.
    #[inline(always)]
    pub fn push(&mut self, word: u64) {
        self.words[self.written].store(word, Relaxed);
        self.written += 1;
    }

    /// Adds words to the next call.
    #[inline(always)]
    pub fn extend(&mut self, words: &[u64]) {
        let cells = &self.words[self.written..self.written + words.len()];
        cells.iter().zip(words).for_each(|(cell, &word)| cell.store(word, Relaxed));
        self.written += words.len();
    }

    /// The next call's words so far.
    #[inline(always)]
    pub fn pending(&self) -> &[u64] {
        let words = &self.words[self.made..self.written];
        // SAFETY: an `AtomicU64` is a `u64`, and only this oracle writes here, which the borrow prevents.
        unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len()) }
    }

    /// Replaces a word of the next call.
    pub fn set(&mut self, at: usize, word: u64) {
        self.words[self.made..self.written][at].store(word, Relaxed);
    }

    /// Keeps only the first `len` words of the next call.
    pub fn truncate(&mut self, len: usize) {
        self.written = self.written.min(self.made + len);
    }

    /// Forgets the next call's words.
    #[inline(always)]
    pub fn discard_call(&mut self) {
        self.written = self.made;
    }
}
