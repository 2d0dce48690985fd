//! A token bucket for each client, which reads the time from a clock that its owner supplies.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A source of time.
pub trait Clock {
    /// Milliseconds since some fixed moment.
    fn now(&self) -> u64;
}

/// A clock that moves only when it is told to. Its clones show the same time.
#[derive(Clone, Default)]
pub struct FakeClock(Rc<Cell<u64>>);

impl FakeClock {
    /// Moves it on by `ms` milliseconds.
    pub fn advance(&self, ms: u64) {
        self.0.set(self.0.get() + ms);
    }
}

impl Clock for FakeClock {
    fn now(&self) -> u64 {
        self.0.get()
    }
}

/// Who asks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Client(pub u32);

/// What a limiter allows.
#[derive(Debug, Clone, Copy)]
pub struct Config {
    /// The most tokens that a client can hold.
    pub burst: u32,
    /// The milliseconds in which a client earns one. It is not 0.
    pub period: u64,
    /// The most clients that are tracked at once.
    pub room: usize,
}

/// Why tokens were not given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Denied {
    /// No bucket holds so many.
    TooLarge,
    /// The client is new, and there is no room for it.
    Crowded,
    /// They will be there in this many milliseconds.
    Wait(u64),
}

#[derive(Clone, Copy)]
struct Bucket {
    tokens: u32,
    /// When it started on the token that it is earning.
    since: u64,
}

impl Bucket {
    /// A full bucket earns nothing, so it starts afresh.
    fn add(&mut self, tokens: u64, config: &Config, now: u64) {
        if tokens >= u64::from(config.burst - self.tokens) {
            *self = Bucket { tokens: config.burst, since: now };
        } else {
            self.tokens += tokens as u32;
        }
    }

    fn refill(&mut self, config: &Config, now: u64) {
        let earned = (now - self.since) / config.period;
        self.since += earned * config.period;
        self.add(earned, config, now);
    }
}

/// The buckets of the clients that have taken tokens. Any other client's is full.
pub struct Limiter<C> {
    config: Config,
    clock: C,
    buckets: BTreeMap<Client, Bucket>,
}

impl<C: Clock> Limiter<C> {
    /// A limiter that tracks no client yet.
    pub fn new(config: Config, clock: C) -> Self {
        Limiter { config, clock, buckets: BTreeMap::new() }
    }

    fn bucket(&self, client: Client, now: u64) -> Bucket {
        let full = Bucket { tokens: self.config.burst, since: now };
        let mut bucket = self.buckets.get(&client).copied().unwrap_or(full);
        bucket.refill(&self.config, now);
        bucket
    }

    /// How many tokens `client` could take now.
    pub fn available(&self, client: Client) -> u32 {
        self.bucket(client, self.clock.now()).tokens
    }

    /// Takes all of `tokens` from the client's bucket, or none.
    pub fn acquire(&mut self, client: Client, tokens: u32) -> Result<(), Denied> {
        let now = self.clock.now();
        let mut bucket = self.bucket(client, now);
        if tokens > self.config.burst {
            return Err(Denied::TooLarge);
        } else if self.buckets.len() >= self.config.room && !self.buckets.contains_key(&client) {
            return Err(Denied::Crowded);
        } else if tokens > bucket.tokens {
            let ready = bucket.since + u64::from(tokens - bucket.tokens) * self.config.period;
            return Err(Denied::Wait(ready - now));
        }
        bucket.tokens -= tokens;
        self.buckets.insert(client, bucket);
        Ok(())
    }

    /// Gives back tokens that were not used.
    pub fn refund(&mut self, client: Client, tokens: u32) {
        let now = self.clock.now();
        if let Some(bucket) = self.buckets.get_mut(&client) {
            bucket.refill(&self.config, now);
            bucket.add(tokens.into(), &self.config, now);
        }
    }

    /// Stops tracking the clients whose buckets are full, and says how many are left.
    pub fn sweep(&mut self) -> usize {
        let (config, now) = (&self.config, self.clock.now());
        self.buckets.retain(|_, bucket| {
            bucket.refill(config, now);
            bucket.tokens < config.burst
        });
        self.buckets.len()
    }
}
