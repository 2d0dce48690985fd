//! The order book's test in proptest-state-machine, with the model and the ranges of its spec.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest, prop_state_machine};
use units::{Price, Qty, Side};

use crate::book::*;

#[derive(Debug, Clone)]
enum Op {
    Submit(Side, Price, Qty),
    Amend(OrderId, Qty),
    Cancel(OrderId),
}

#[derive(Debug, Clone, Copy)]
struct Order {
    id: OrderId,
    cost: i32,
    qty: Qty,
}

#[derive(Debug, Clone, Default)]
struct Model {
    accepted: u64,
    queue: Vec<Order>,
}

impl Model {
    fn trade(&mut self, mut taker: Order) -> Vec<Fill> {
        let mut fills = Vec::new();
        for maker in self.queue.iter_mut() {
            if taker.qty > 0 && maker.cost * taker.cost < 0 && maker.cost + taker.cost <= 0 {
                let qty = maker.qty.min(taker.qty);
                fills.push(Fill { maker: maker.id, price: Price(maker.cost.unsigned_abs()), qty });
                (maker.qty, taker.qty) = (maker.qty - qty, taker.qty - qty);
            }
        }
        self.queue.insert(self.queue.partition_point(|order| order.cost <= taker.cost), taker);
        self.queue.retain(|order| order.qty > 0);
        fills
    }

    fn submit(&mut self, side: Side, price: Price, qty: Qty) -> Result<Receipt, Refusal> {
        if qty == 0 {
            return Err(Refusal::NoQuantity);
        }
        let id = OrderId(self.accepted);
        self.accepted += 1;
        let cost = if side == Side::Sell { price.0 as i32 } else { -(price.0 as i32) };
        Ok(Receipt { id, fills: self.trade(Order { id, cost, qty }) })
    }

    fn amend(&mut self, id: OrderId, qty: Qty) -> Result<(), Refusal> {
        if qty == 0 {
            return Err(Refusal::NoQuantity);
        }
        let at = self.queue.iter().position(|order| order.id == id).ok_or(Refusal::Unknown(id))?;
        if qty <= self.queue[at].qty {
            self.queue[at].qty = qty;
        } else {
            let order = self.queue.remove(at);
            self.trade(Order { qty, ..order });
        }
        Ok(())
    }

    fn cancel(&mut self, id: OrderId) -> Result<Qty, Refusal> {
        let at = self.queue.iter().position(|order| order.id == id).ok_or(Refusal::Unknown(id))?;
        Ok(self.queue.remove(at).qty)
    }

    fn depth(&self, side: Side) -> Vec<(Price, Qty)> {
        let mut levels = BTreeMap::new();
        for order in self.queue.iter().filter(|order| (order.cost > 0) == (side == Side::Sell)) {
            *levels.entry(Price(order.cost.unsigned_abs())).or_default() += order.qty;
        }
        levels.into_iter().collect()
    }
}

// Small values come as often as any others, so that orders share prices and cross.
impl ReferenceStateMachine for Model {
    type State = Self;
    type Transition = Op;

    fn init_state() -> BoxedStrategy<Self> {
        Just(Model::default()).boxed()
    }

    fn transitions(model: &Self) -> BoxedStrategy<Op> {
        let side = prop_oneof![Just(Side::Buy), Just(Side::Sell)];
        let price = prop_oneof![1..=4u32, 1..=1000u32].prop_map(Price);
        let qty = || prop_oneof![0..=4u64, 0..=1000u64];
        let id = || (0..=model.accepted).prop_map(OrderId);
        prop_oneof![
            3 => (side, price, qty()).prop_map(|(side, price, qty)| Op::Submit(side, price, qty)),
            1 => (id(), qty()).prop_map(|(id, qty)| Op::Amend(id, qty)),
            1 => id().prop_map(Op::Cancel),
        ]
        .boxed()
    }

    fn apply(mut model: Self, op: &Op) -> Self {
        match *op {
            Op::Submit(side, price, qty) => _ = model.submit(side, price, qty),
            Op::Amend(id, qty) => _ = model.amend(id, qty),
            Op::Cancel(id) => _ = model.cancel(id),
        }
        model
    }
}

impl StateMachineTest for Model {
    type SystemUnderTest = (OrderBook, Model);
    type Reference = Self;

    fn init_test(model: &Self) -> Self::SystemUnderTest {
        (OrderBook::new(), model.clone())
    }

    // The state that is passed in is the one after `op`, so a second model gives the results.
    fn apply((mut book, mut model): Self::SystemUnderTest, _: &Self, op: Op) -> Self::SystemUnderTest {
        match op {
            Op::Submit(side, price, qty) => assert_eq!(book.submit(side, price, qty), model.submit(side, price, qty)),
            Op::Amend(id, qty) => assert_eq!(book.amend(id, qty), model.amend(id, qty)),
            Op::Cancel(id) => assert_eq!(book.cancel(id), model.cancel(id)),
        }
        (book, model)
    }

    fn check_invariants((book, _): &Self::SystemUnderTest, model: &Self) {
        assert_eq!(book.len(), model.queue.len());
        for side in [Side::Buy, Side::Sell] {
            assert_eq!(book.depth(side), model.depth(side));
        }
    }
}

prop_state_machine! {
    #[test]
    fn state_machine(sequential 1..100 => Model);
}
