/// In ascending order, and of one to four bytes.
pub(crate) const LETTERS: [char; 5] = ['a', 'b', 'é', '€', '𝄞'];
pub(crate) const MAX_LETTERS: u32 = 7;

/// The word of the last `String` element.
pub const MAX_STRING_WORD: u64 = strings_up_to(MAX_LETTERS) - 1;

/// How many strings have at most `len` letters.
pub(crate) const fn strings_up_to(len: u32) -> u64 {
    ((LETTERS.len() as u64).pow(len + 1) - 1) / (LETTERS.len() as u64 - 1)
}

/// String number `word` in alphabetical order. Neighbours share long prefixes.
pub fn string_for(mut word: u64) -> String {
    let mut text = String::new();
    for left in (0..MAX_LETTERS).rev() {
        let Some(rest) = word.checked_sub(1) else { break };
        text.push(LETTERS[(rest / strings_up_to(left)) as usize % LETTERS.len()]);
        word = rest % strings_up_to(left);
    }
    text
}
