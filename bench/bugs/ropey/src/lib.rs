//! ropey's `Rope` against `text`.

adtfuzz_adapter::adapter! {
    spec = "text";
    setup {
        use std::borrow::Cow;
        type Subject = ropey::Rope;
    }
    options {
        positions_count_chars = true;
        cr_ends_line = true;
        unicode_ends_line = true;
    }
    bindings {
        new() => Subject::new();
        from_str(text: Text) => Subject::from_str(&text);
        clone(a: &Subject) => a.clone();
        len(a: &Subject) => a.len_bytes();
        len_chars(a: &Subject) => a.len_chars();
        len_lines(a: &Subject) => a.len_lines();
        shrink_to_fit(a: &mut Subject) => a.shrink_to_fit();
        eq(a: &Subject, b: &Subject) => a == b;
        eq_str(a: &Subject, text: Text) => *a == text;
        cmp(a: &Subject, b: &Subject) => Ord::cmp(a, b);
        insert(a: &mut Subject, i: usize, c: char) => a.insert_char(i, c);
        insert_str(a: &mut Subject, i: usize, text: Text) => a.insert(i, &text);
        drain(a: &mut Subject, range: Range<usize>) => a.remove(range);
        split_off(a: &mut Subject, at: usize) => a.split_off(at);
        append(a: &mut Subject, b: Subject) => a.append(b);
        chars(a: &Subject) => a.chars();
        chars_at(a: &Subject, i: usize) => a.chars_at(i);
        chars_before(a: &Subject, i: usize) => { let mut chars = a.chars_at(i); std::iter::from_fn(move || chars.prev()) };
        get_char(a: &Subject, i: usize) => a.get_char(i);
        char_to_byte(a: &Subject, i: usize) => a.char_to_byte(i);
        byte_to_char(a: &Subject, i: usize) => a.byte_to_char(i);
        char_to_utf16(a: &Subject, i: usize) => a.char_to_utf16_cu(i);
        utf16_to_char(a: &Subject, i: usize) => a.utf16_cu_to_char(i);
        char_to_line(a: &Subject, i: usize) => a.char_to_line(i);
        line_to_char(a: &Subject, line: usize) => a.line_to_char(line);
        get_line(a: &Subject, line: usize) => a.get_line(line).map(Cow::from);
        lines_at(a: &Subject, line: usize) => a.lines_at(line).map(Cow::from);
        slice(a: &Subject, range: Range<usize>) => Cow::from(a.slice(range));
        slice_lengths(a: &Subject, range: Range<usize>) => { let part = a.slice(range); (part.len_bytes(), part.len_chars(), part.len_lines()) };
    }
}
