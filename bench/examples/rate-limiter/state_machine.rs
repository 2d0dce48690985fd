//! The rate limiter's test in proptest-state-machine, with the model and the ranges of its spec.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest, prop_state_machine};
use rate_limiter::*;

#[derive(Debug, Clone)]
enum Op {
    Advance(u64),
    Available(Client),
    Acquire(Client, u32),
    Refund(Client, u32),
    Sweep,
}

#[derive(Debug, Clone)]
struct Model {
    config: Config,
    now: u64,
    full_at: BTreeMap<Client, u64>,
    /// What the last `Acquire` must give.
    verdict: Result<(), Denied>,
}

impl Model {
    fn debt(&self, client: Client) -> u64 {
        self.full_at.get(&client).map_or(0, |at| at.saturating_sub(self.now))
    }

    fn acquire(&mut self, client: Client, tokens: u32) -> Result<(), Denied> {
        let Config { burst, period, room } = self.config;
        let (debt, most) = (self.debt(client) + u64::from(tokens) * period, u64::from(burst) * period);
        if tokens > burst {
            return Err(Denied::TooLarge);
        } else if !self.full_at.contains_key(&client) && self.full_at.len() >= room {
            return Err(Denied::Crowded);
        } else if debt > most {
            return Err(Denied::Wait(debt - most));
        }
        self.full_at.insert(client, self.now + debt);
        Ok(())
    }
}

// Small values come as often as any others, so that limits and boundaries are met.
impl ReferenceStateMachine for Model {
    type State = Self;
    type Transition = Op;

    fn init_state() -> BoxedStrategy<Self> {
        let (burst, period) = (prop_oneof![1..=8u32, 1..=1000u32], prop_oneof![1..=8u64, 1..=1000u64]);
        (burst, period, prop_oneof![1..=4usize, 1..=100usize])
            .prop_map(|(burst, period, room)| Config { burst, period, room })
            .prop_map(|config| Model { config, now: 0, full_at: BTreeMap::new(), verdict: Ok(()) })
            .boxed()
    }

    fn transitions(model: &Self) -> BoxedStrategy<Op> {
        let client = || prop_oneof![3 => 0..3u32, 1 => 0..100u32].prop_map(Client);
        let tokens = || prop_oneof![1..=3u32, 1..=model.config.burst + 1];
        prop_oneof![
            3 => prop_oneof![0..=8u64, 0..=3 * model.config.period, 0..=100_000u64].prop_map(Op::Advance),
            2 => client().prop_map(Op::Available),
            4 => (client(), tokens()).prop_map(|(client, tokens)| Op::Acquire(client, tokens)),
            1 => (client(), tokens()).prop_map(|(client, tokens)| Op::Refund(client, tokens)),
            1 => Just(Op::Sweep),
        ]
        .boxed()
    }

    fn apply(mut model: Self, op: &Op) -> Self {
        match *op {
            Op::Advance(ms) => model.now += ms,
            Op::Available(_) => {}
            Op::Acquire(client, tokens) => model.verdict = model.acquire(client, tokens),
            Op::Refund(client, tokens) => {
                let worth = u64::from(tokens) * model.config.period;
                model.full_at.entry(client).and_modify(|at| *at = at.saturating_sub(worth));
            }
            Op::Sweep => model.full_at.retain(|_, at| *at > model.now),
        }
        model
    }
}

impl StateMachineTest for Model {
    type SystemUnderTest = (Limiter<FakeClock>, FakeClock);
    type Reference = Self;

    fn init_test(model: &Self) -> Self::SystemUnderTest {
        let clock = FakeClock::default();
        (Limiter::new(model.config, clock.clone()), clock)
    }

    fn apply((mut limiter, clock): Self::SystemUnderTest, model: &Self, op: Op) -> Self::SystemUnderTest {
        match op {
            Op::Advance(ms) => clock.advance(ms),
            Op::Available(client) => {
                let lacking = model.debt(client).div_ceil(model.config.period) as u32;
                assert_eq!(limiter.available(client), model.config.burst - lacking);
            }
            Op::Acquire(client, tokens) => assert_eq!(limiter.acquire(client, tokens), model.verdict),
            Op::Refund(client, tokens) => limiter.refund(client, tokens),
            Op::Sweep => assert_eq!(limiter.sweep(), model.full_at.len()),
        }
        (limiter, clock)
    }
}

prop_state_machine! {
    #[test]
    fn state_machine(sequential 1..100 => Model);
}
