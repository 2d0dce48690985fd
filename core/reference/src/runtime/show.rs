//! How values are written as text.

use super::heap;

/// How much text is gathered for one write.
const CHUNK: usize = 32 << 10;
/// How much of each argument a message shows.
const MAX_SHOWN: usize = 120;

/// What every sort can do.
pub trait Value: Clone + Ord + Show + 'static {}

impl<T: Clone + Ord + Show + 'static> Value for T {}

/// A value in a result or an error message.
pub trait Show {
    fn show(&self, printer: &mut Printer);
}

/// Writes terms. Without a sink, it leaves out what is too deep or too long to help.
#[derive(Default)]
pub struct Printer {
    pub text: String,
    pub sink: Option<fn(&str)>,
    pub depth: usize,
    /// Where the outermost list's current item starts.
    pub argument: usize,
    /// With the next, what turns elements back into words.
    pub flip: [u64; 4],
    pub shown_tags: u64,
}

impl Printer {
    #[inline(always)]
    pub fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Comes before each constructor of a recursive sort.
    #[inline]
    pub fn advance(&mut self) {
        heap::descend(self.depth);
        if self.text.len() >= CHUNK {
            self.flush();
        }
    }

    #[inline(never)]
    pub fn flush(&mut self) {
        if let Some(sink) = self.sink {
            sink(&self.text);
            self.text.clear();
        }
    }

    #[inline(never)]
    pub fn repeat(&mut self, text: &str, mut times: usize) {
        while times > 0 {
            let (start, now) = (self.text.len(), times.min(CHUNK / text.len() + 1));
            let end = start + now * text.len();
            self.put(text);
            while self.text.len() < end {
                self.text.extend_from_within(start..self.text.len().min(start + end - self.text.len()));
            }
            times -= now;
            self.advance();
        }
    }

    pub fn call(&mut self, name: &str, method: bool, arguments: &[&dyn Show]) {
        let (receiver, rest) = arguments.split_at(method.into());
        if method {
            self.list("", &mut receiver.iter().copied(), ".");
        }
        self.put(name);
        self.list("(", &mut rest.iter().copied(), ")");
    }

    pub fn list(&mut self, open: &str, items: &mut dyn Iterator<Item = &dyn Show>, close: &str) {
        self.put(open);
        self.depth += 1;
        for (index, item) in items.enumerate() {
            self.put(if index == 0 { "" } else { ", " });
            if self.depth == 1 {
                self.argument = self.text.len();
            }
            if self.sink.is_none() && (self.depth > 12 || self.text.len() > self.argument + MAX_SHOWN) {
                self.put("…");
                break;
            }
            self.advance();
            item.show(self);
        }
        self.depth -= 1;
        self.put(close);
    }
}

impl Show for bool {
    fn show(&self, printer: &mut Printer) {
        printer.put(if *self { "true" } else { "false" });
    }
}

impl Show for i128 {
    fn show(&self, printer: &mut Printer) {
        printer.put(&self.to_string());
    }
}

macro_rules! tuples {
    ($(($($field:ident)*))*) => {$(
        #[allow(non_snake_case)]
        impl<$($field: Show),*> Show for ($($field,)*) {
            fn show(&self, printer: &mut Printer) {
                let ($($field,)*) = self;
                printer.list("(", &mut [$($field as &dyn Show),*].into_iter(), ")");
            }
        }
    )*};
}

tuples!(() (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));

impl<T: Show> Show for Option<T> {
    fn show(&self, printer: &mut Printer) {
        match self {
            Some(value) => printer.call("Some", false, &[value]),
            None => printer.put("None"),
        }
    }
}
