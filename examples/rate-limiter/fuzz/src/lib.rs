//! `Limiter` against `limiter.adt`, on a clock that the cases advance.

adtfuzz_adapter::adapter! {
    spec = "limiter.adt";
    setup { use rate_limiter::*; type Subject = Limiter<FakeClock>; }
    values {
        struct Client(u32);
        struct Config { burst: u32, period: u64, room: usize }
        enum Denied { TooLarge, Crowded, Wait(u64) }
    }
    fixtures { clock: FakeClock = FakeClock::default(); }
    bindings {
        advance(ms: u64) => clock.advance(ms);
        new(config: Config) => Subject::new(config, clock.clone());
        available(a: &Subject, client: Client) => a.available(client);
        acquire(a: &mut Subject, client: Client, tokens: u32) => a.acquire(client, tokens);
        refund(a: &mut Subject, client: Client, tokens: u32) => a.refund(client, tokens);
        sweep(a: &mut Subject) => a.sweep();
    }
}
