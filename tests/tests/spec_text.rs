//! `text` against `String`, by byte positions and by char positions.

use adtfuzz_tests::{assert_catches, assert_exercises_spec};

adtfuzz_adapter::adapter! {
    spec = "text";
    setup {
        use std::hash::{BuildHasher, RandomState};
        use adtfuzz_tests::fault;
        use std::borrow::Cow;
        type Subject = String;

        fn try_char_to_byte(a: &str, i: usize) -> Option<usize> {
            a.char_indices().map(|(byte, _)| byte).chain([a.len()]).nth(i)
        }

        fn char_to_byte(a: &str, i: usize) -> usize {
            try_char_to_byte(a, i).unwrap()
        }

        fn byte_to_char(a: &str, i: usize) -> usize {
            assert!(i <= a.len());
            a.char_indices().take_while(|(byte, c)| byte + c.len_utf8() <= i).count()
        }

        /// The byte at a position, or one past the end.
        fn at(a: &str, i: usize) -> usize {
            if ROPE { try_char_to_byte(a, i).unwrap_or(a.len() + 1) } else { i }
        }

        fn span(a: &str, range: Range<usize>) -> Range<usize> {
            at(a, range.start)..at(a, range.end)
        }

        fn try_insert(a: &mut String, byte: usize, text: &str) -> bool {
            let more = if fault("counts chars for room") { text.chars().count() } else { text.len() };
            (a.len() + more <= LIMIT).then(|| a.insert_str(byte, text)).is_some()
        }

        fn lines(a: &str) -> Vec<Cow<'static, str>> {
            let mut lines = vec![Cow::from("")];
            for (byte, c) in a.char_indices() {
                lines.last_mut().unwrap().to_mut().push(c);
                let in_crlf = a[byte..].starts_with("\r\n") && !fault("splits CRLF");
                if c == '\n' || ROPE && !in_crlf && "\r\u{b}\u{c}\u{85}\u{2028}\u{2029}".contains(c) {
                    lines.push(Cow::from(""));
                }
            }
            lines
        }

        fn line_to_byte(a: &str, line: usize) -> usize {
            lines(a)[..line].iter().map(|line| line.len()).sum()
        }

        fn byte_to_line(a: &str, i: usize) -> usize {
            assert!(i <= a.len());
            let (lines, mut end) = (lines(a), 0);
            lines.iter().position(|line| { end += line.len(); i < end }).unwrap_or(lines.len() - 1)
        }
    }
    instances {
        { const LIMIT: usize = usize::MAX; const ROPE: bool = false; }
        { const LIMIT: usize = usize::MAX; const ROPE: bool = true; }
        { const LIMIT: usize = 12; const ROPE: bool = false; }
    }
    options {
        limit = LIMIT;
        positions_count_chars = ROPE;
        cr_ends_line = ROPE;
        unicode_ends_line = ROPE;
    }
    bindings {
        new() => Subject::new();
        with_capacity(n: usize) => Subject::with_capacity(n);
        len(a: &Subject) => a.len();
        is_empty(a: &Subject) => a.is_empty();
        is_full(a: &Subject) => a.len() == LIMIT;
        clear(a: &mut Subject) => a.clear();
        clone(a: &Subject) => a.clone();
        clone_from(a: &mut Subject, b: &Subject) => a.clone_from(b);
        eq(a: &Subject, b: &Subject) => a == b;
        cmp(a: &Subject, b: &Subject) => Ord::cmp(a, b);
        hash(a: &Subject, b: &Subject) => { let state = RandomState::new(); state.hash_one(a) == state.hash_one(b) };
        capacity(a: &Subject) => a.capacity();
        reserve(a: &mut Subject, n: usize) => a.reserve(n);
        shrink_to_fit(a: &mut Subject) => a.shrink_to_fit();
        shrink_to(a: &mut Subject, n: usize) => a.shrink_to(n);
        rebuild(a: &mut Subject) => *a = a.clone();
        check_invariants(a: &Subject) => assert!(a.len() <= LIMIT);
        chars(a: &Subject) => a.chars();
        from_str(text: Text) => text;
        from_iter(chars: List<char>) => Subject::from_iter(chars);
        push(a: &mut Subject, c: char) => a.push(c);
        push_str(a: &mut Subject, text: Text) => a.push_str(&text);
        extend(a: &mut Subject, chars: List<char>) => a.extend(chars);
        append(a: &mut Subject, b: &mut Subject) => a.extend(b.drain(..));
        extend_from_within(a: &mut Subject, range: Range<usize>) => a.extend_from_within(span(a, range));
        pop(a: &mut Subject) => a.pop();
        truncate(a: &mut Subject, len: usize) => a.truncate(at(a, len));
        split_off(a: &mut Subject, i: usize) => a.split_off(at(a, i));
        insert(a: &mut Subject, i: usize, c: char) => a.insert(at(a, i), c);
        insert_str(a: &mut Subject, i: usize, text: Text) => a.insert_str(at(a, i), &text);
        remove(a: &mut Subject, i: usize) => a.remove(at(a, i));
        drain(a: &mut Subject, range: Range<usize>) => a.drain(span(a, range));
        replace_range(a: &mut Subject, range: Range<usize>, text: Text) => a.replace_range(span(a, range), &text);
        retain(a: &mut Subject, keep: Pred<char>) => a.retain(|c| keep(&c));
        make_ascii_uppercase(a: &mut Subject) => a.make_ascii_uppercase();
        try_push(a: &mut Subject, c: char) => try_insert(a, a.len(), &c.to_string());
        try_push_str(a: &mut Subject, text: Text) => try_insert(a, a.len(), &text);
        try_insert(a: &mut Subject, i: usize, c: char) => try_insert(a, at(a, i), &c.to_string());
        try_insert_str(a: &mut Subject, i: usize, text: Text) => try_insert(a, at(a, i), &text);
        as_str(a: &Subject) => a.as_str();
        bytes(a: &Subject) => a.bytes();
        into_bytes(a: Subject) => a.into_bytes();
        slice(a: &Subject, range: Range<usize>) => &a[span(a, range)];
        get(a: &Subject, range: Range<usize>) => a.get(span(a, range));
        eq_str(a: &Subject, text: Text) => *a == text;
        len_chars(a: &Subject) => a.chars().count();
        len_utf16(a: &Subject) => if fault("forgets surrogates") { a.chars().count() } else { a.encode_utf16().count() };
        char(a: &Subject, i: usize) => a.chars().nth(i).unwrap();
        get_char(a: &Subject, i: usize) => a.chars().nth(i);
        get_byte(a: &Subject, i: usize) => a.as_bytes().get(i);
        chars_at(a: &Subject, i: usize) => a[char_to_byte(a, i)..].chars();
        chars_before(a: &Subject, i: usize) => a[..char_to_byte(a, i)].chars().rev();
        is_char_boundary(a: &Subject, i: usize) => a.is_char_boundary(i);
        char_to_byte(a: &Subject, i: usize) => char_to_byte(a, i);
        byte_to_char(a: &Subject, i: usize) => byte_to_char(a, i);
        char_to_utf16(a: &Subject, i: usize) => a[..char_to_byte(a, i)].encode_utf16().count();
        utf16_to_char(a: &Subject, i: usize) => char::decode_utf16(Vec::from_iter(a.encode_utf16()).drain(..i)).flatten().count();
        len_lines(a: &Subject) => lines(a).len();
        lines_at(a: &Subject, line: usize) => lines(a).split_off(line);
        get_line(a: &Subject, line: usize) => lines(a).into_iter().nth(line);
        char_to_line(a: &Subject, i: usize) => byte_to_line(a, char_to_byte(a, i));
        byte_to_line(a: &Subject, i: usize) => byte_to_line(a, i);
        line_to_char(a: &Subject, line: usize) => byte_to_char(a, line_to_byte(a, line));
        line_to_byte(a: &Subject, line: usize) => line_to_byte(a, line);
        slice_lengths(a: &Subject, range: Range<usize>) => { let part = &a[span(a, range)]; (part.len(), part.chars().count(), lines(part).len()) };
        slice_lines(a: &Subject, range: Range<usize>) => lines(&a[span(a, range)]);
    }
}

#[test]
fn passes_and_fires_every_rule() {
    assert_exercises_spec::<Adapter>();
}

#[test]
fn catches_planted_faults() {
    assert_catches::<Adapter>(&["counts chars for room", "splits CRLF", "forgets surrogates"]);
}
