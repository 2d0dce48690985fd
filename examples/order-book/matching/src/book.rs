use std::collections::{BTreeMap, HashMap, VecDeque};

use units::{Price, Qty, Side};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct OrderId(pub u64);

#[derive(Debug, PartialEq)]
pub(crate) struct Fill {
    pub maker: OrderId,
    pub price: Price,
    pub qty: Qty,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Receipt {
    pub id: OrderId,
    pub fills: Vec<Fill>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Refusal {
    NoQuantity,
    Unknown(OrderId),
}

/// The orders at one price, oldest first.
#[derive(Default)]
struct Level {
    orders: VecDeque<(OrderId, Qty)>,
    total: Qty,
}

pub(crate) struct OrderBook {
    /// The bids, and the asks.
    sides: [BTreeMap<Price, Level>; 2],
    places: HashMap<OrderId, (Side, Price)>,
    accepted: u64,
}

impl OrderBook {
    pub(crate) fn new() -> Self {
        OrderBook { sides: Default::default(), places: HashMap::new(), accepted: 0 }
    }

    /// Trades with the best resting orders at their prices, and rests with what is left.
    pub(crate) fn submit(&mut self, side: Side, price: Price, mut qty: Qty) -> Result<Receipt, Refusal> {
        if qty == 0 {
            return Err(Refusal::NoQuantity);
        }
        let (id, mut fills) = (OrderId(self.accepted), Vec::new());
        self.accepted += 1;
        while qty > 0 {
            let best = match side {
                Side::Buy => self.sides[1].first_entry().filter(|ask| *ask.key() <= price),
                Side::Sell => self.sides[0].last_entry().filter(|bid| *bid.key() >= price),
            };
            let Some(mut best) = best else { break };
            let (price, level) = (*best.key(), best.get_mut());
            let (maker, offered) = level.orders.pop_front().expect("a level has an order");
            let traded = qty.min(offered);
            fills.push(Fill { maker, price, qty: traded });
            qty -= traded;
            level.total -= traded;
            if traded < offered {
                level.orders.push_front((maker, offered - traded));
            } else {
                self.places.remove(&maker);
            }
            if level.orders.is_empty() {
                best.remove();
            }
        }
        if qty > 0 {
            self.rest(id, side, price, qty);
        }
        Ok(Receipt { id, fills })
    }

    /// Changes an order's quantity. It keeps its place unless it grows.
    pub(crate) fn amend(&mut self, id: OrderId, qty: Qty) -> Result<(), Refusal> {
        if qty == 0 {
            return Err(Refusal::NoQuantity);
        }
        let (side, price, at) = self.find(id)?;
        let level = self.level(side, price);
        let old = level.orders[at].1;
        if qty <= old {
            level.orders[at].1 = qty;
            level.total -= old - qty;
        } else {
            self.cancel(id)?;
            self.rest(id, side, price, qty);
        }
        Ok(())
    }

    /// Takes an order out, and gives what was left of it.
    pub(crate) fn cancel(&mut self, id: OrderId) -> Result<Qty, Refusal> {
        let (side, price, at) = self.find(id)?;
        self.places.remove(&id);
        let level = self.level(side, price);
        let (_, qty) = level.orders.remove(at).expect("it was just found");
        level.total -= qty;
        if level.orders.is_empty() {
            self.sides[side as usize].remove(&price);
        }
        Ok(qty)
    }

    /// Each price of one side, ascending, with all that rests there.
    pub(crate) fn depth(&self, side: Side) -> Vec<(Price, Qty)> {
        self.sides[side as usize].iter().map(|(price, level)| (*price, level.total)).collect()
    }

    /// How many orders rest.
    pub(crate) fn len(&self) -> usize {
        self.places.len()
    }

    fn find(&mut self, id: OrderId) -> Result<(Side, Price, usize), Refusal> {
        let (side, price) = *self.places.get(&id).ok_or(Refusal::Unknown(id))?;
        let at = self.level(side, price).orders.iter().position(|order| order.0 == id);
        Ok((side, price, at.expect("an order is where `places` says")))
    }

    fn level(&mut self, side: Side, price: Price) -> &mut Level {
        self.sides[side as usize].entry(price).or_default()
    }

    fn rest(&mut self, id: OrderId, side: Side, price: Price, qty: Qty) {
        self.places.insert(id, (side, price));
        let level = self.level(side, price);
        level.orders.push_back((id, qty));
        level.total += qty;
    }
}

#[cfg(any(test, fuzzing))]
mod fuzz;
