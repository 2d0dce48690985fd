//! Matches orders by price, and then by time. The book itself is private.

#![forbid(unsafe_code)]

mod book;

use units::{Price, Qty, Side};

/// What a trader may ask for. An order's number is its position among those that were accepted.
pub enum Request {
    Submit(Side, Price, Qty),
    Amend(u64, Qty),
    Cancel(u64),
}

/// What is left after a day's requests.
pub struct Close {
    pub traded: Qty,
    pub resting: usize,
    pub bids: Vec<(Price, Qty)>,
    pub asks: Vec<(Price, Qty)>,
}

pub fn trade(requests: impl IntoIterator<Item = Request>) -> Close {
    let (mut book, mut traded) = (book::OrderBook::new(), 0);
    for request in requests {
        match request {
            Request::Submit(side, price, qty) => {
                let fills = book.submit(side, price, qty).into_iter().flat_map(|receipt| receipt.fills);
                traded += fills.map(|fill| fill.qty).sum::<Qty>();
            }
            Request::Amend(id, qty) => _ = book.amend(book::OrderId(id), qty),
            Request::Cancel(id) => _ = book.cancel(book::OrderId(id)),
        }
    }
    Close { traded, resting: book.len(), bids: book.depth(Side::Buy), asks: book.depth(Side::Sell) }
}
