//! `crate::book::OrderBook` against `fuzz/orderbook.adt`. Written by `adtfuzz init`, and yours to edit.

adtfuzz_adapter::adapter! {
    export = "adtfuzz_matching_book_fuzz";
    spec = "fuzz/orderbook.adt";
    setup {
        use crate::book::{Fill, OrderId, Receipt, Refusal};
        use units::{Price, Side};
        type Subject = crate::book::OrderBook;
    }
    values {
        enum Side { Buy, Sell }
        struct Price(u32);
        struct OrderId(u64);
        struct Fill { maker: OrderId, price: Price, qty: u64 }
        struct Receipt { id: OrderId, fills: List<Fill> }
        enum Refusal { NoQuantity, Unknown(OrderId) }
    }
    bindings {
        new() => Subject::new();
        submit(a: &mut Subject, side: Side, price: Price, qty: u64) => a.submit(side, price, qty);
        amend(a: &mut Subject, id: OrderId, qty: u64) => a.amend(id, qty);
        cancel(a: &mut Subject, id: OrderId) => a.cancel(id);
        depth(a: &Subject, side: Side) => a.depth(side);
        len(a: &Subject) => a.len();
    }
}
