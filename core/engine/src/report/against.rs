//! What a report says when there are two implementations.

use adtfuzz_adapter::Move;
use adtfuzz_spec::ir::Mode;

use super::Report;
use super::test::block;
use crate::case::{Case, Run, Value};
use crate::oracle::{Answer, Blame, Failure, Kind, MAX_LISTED};
use crate::shrink::Finding;
use crate::target::{Action, Binding, Instance, Target};

impl<'a> Report<'a> {
    fn other(&self) -> Option<&'a Target> {
        self.target.other.as_deref()
    }

    pub(super) fn other_instance(&self) -> Option<&'a Instance> {
        Some(&self.other()?.instances[self.finding.case.instance])
    }

    /// Looks at the same finding as the second implementation met it.
    fn on_other<R>(&self, look: impl FnOnce(&Report) -> R) -> Option<R> {
        let other = self.other()?;
        let finding = translate(self.finding, self.instance, self.other_instance()?);
        Some(look(&Report::new(other, &finding)))
    }

    /// The same, if the failure is that implementation's.
    pub(super) fn on_blamed_other<R>(&self, look: impl FnOnce(&Report) -> R) -> Option<R> {
        (self.finding.failure.blame == Blame::Other).then(|| self.on_other(look))?
    }

    /// The two types. Where they have one name, their adapters' folders tell them apart.
    fn names(&self) -> Option<[String; 2]> {
        let names = [self.subject(), self.on_other(|other| other.subject())?];
        let folders =
            [self.target, self.other()?].map(|target| target.adapter.folder.file_name().unwrap_or_default());
        Some([0, 1].map(|side| match (names[0] == names[1], folders[0] == folders[1]) {
            (false, _) => names[side].clone(),
            (true, false) => format!("{} (in {})", names[side], folders[side].display()),
            (true, true) => format!("the {} {}", ["first", "second"][side], names[side]),
        }))
    }

    pub(super) fn paired_headline(&self) -> Option<String> {
        let [first, second] = self.names()?;
        match self.finding.failure.blame {
            Blame::Neither => Some(format!("{first} and {second} disagree on {}", self.operation())),
            Blame::Subject => Some(self.accusation(&first)),
            Blame::Other => self.on_other(|other| other.accusation(&second)),
        }
    }

    pub(super) fn paired_facts(&self) -> Option<Vec<(&'static str, String)>> {
        let ([first, second], failure) = (self.names()?, &self.finding.failure);
        if failure.blame == Blame::Neither {
            let (expected, got) = self.expected_and_got();
            let answers = [
                ("first", format!("{first} gives {}", got?)),
                ("second", format!("{second} gives {}", expected?)),
            ];
            return Some(answers.into_iter().chain(self.repeats()).collect());
        }
        let answer = |report: &Report| match failure.other.as_ref()? {
            Answer::Gives(words) if report.binding.result().is_some() => {
                Some(format!("gives {}", report.show(words)))
            }
            Answer::Gives(_) | Answer::Returns => Some("returns".to_owned()),
            Answer::AsExpected => Some("gives what is expected".to_owned()),
            Answer::Wrong => Some("is wrong here too".to_owned()),
            Answer::Panics => Some("panics".to_owned()),
        };
        let (mut facts, name, answer) = match self.on_blamed_other(|other| other.own_facts()) {
            Some(facts) => (facts, first, answer(self)),
            None => (self.own_facts(), second, self.on_other(answer)?),
        };
        facts.extend(answer.map(|answer| ("while", format!("{name} {answer}"))));
        Some(facts)
    }

    /// Where the bindings stand that a reader must look at.
    pub(super) fn binding_places(&self) -> Vec<String> {
        let place = |report: &Report| report.target.adapter.place(report.culprit().position);
        match self.finding.failure.blame {
            Blame::Subject => vec![place(self)],
            Blame::Other => self.on_other(place).into_iter().collect(),
            Blame::Neither => [place(self)].into_iter().chain(self.on_other(place)).collect(),
        }
    }

    /// A test's statements that pass once the two agree, whichever is changed. There are none if a
    /// rule decides, or if one file cannot make the same last call on both.
    pub(super) fn paired_test(&self) -> Option<Vec<String>> {
        let (other, failure) = (self.other()?, &self.finding.failure);
        let partner = &self.other_instance()?.bindings[self.binding.partner?];
        let only_one_panics = failure.kind == Kind::Panic
            && self.binding.judging.is_open
            && matches!(failure.other, Some(Answer::Gives(_) | Answer::Returns));
        let last = self.finding.case.written().next_back()?;
        let is_alike = partner.iterates() == self.binding.iterates()
            && counterpart(last.fields(), self.binding, partner) == last.fields()
            && !self.target.adapter.is_c()
            && !other.adapter.is_c();
        if !(is_alike && (failure.blame == Blame::Neither || only_one_panics)) {
            return None;
        }
        let side = |name: &str, report: &Report| {
            block(&format!("let {name} = std::panic::catch_unwind(|| {{"), report.test_scope(), "});")
        };
        let verdict = format!("assert_eq!(first.is_ok(), second.is_ok(), \"{{}}\", {:?});", self.headline());
        Some([side("first", self), self.on_other(|other| side("second", other))?, vec![verdict]].concat())
    }
}

/// A call's fields for `partner`, which lists its items whole if it lacks one of the script's moves.
fn counterpart(fields: &[Value], binding: &Binding, partner: &Binding) -> Vec<Value> {
    let (arguments, script) = fields.split_at(fields.len() - usize::from(binding.iterates()));
    let whole = Value::Variant(Move::Take as usize, vec![Value::number(MAX_LISTED.into())]);
    let script = partner.fields.last().filter(|_| partner.iterates()).map(|moves| {
        let script = script.first().filter(|script| script.write(moves, 0, &mut Vec::new()).is_some());
        script.cloned().unwrap_or(Value::List(vec![Run::single(whole)]))
    });
    arguments.iter().cloned().chain(script).collect()
}

/// The calls of `finding` that `other` has followed, as its own.
fn translate(finding: &Finding, own: &Instance, other: &Instance) -> Finding {
    let partner = |binding: &Binding| match binding.action {
        Action::Drop => other.bindings.iter().position(|other| other.action == Action::Drop),
        _ => binding.partner,
    };
    let (mut live, mut cued) = (Vec::<&Value>::new(), false);
    let mut follow = |call| {
        let (binding, fields) = own.resolve(call);
        let has_objects = binding.objects.iter().all(|object| live.contains(&&fields[object.field]));
        let is_cued = std::mem::replace(&mut cued, binding.action == Action::PanicAt);
        let partner =
            partner(binding).filter(|_| has_objects && !is_cued).map(|index| &other.bindings[index]);
        for (at, object) in binding.objects.iter().enumerate() {
            let stays = partner
                .map_or(object.mode == Mode::Shared, |partner| partner.objects[at].mode != Mode::Owned);
            live.retain(|slot| stays || **slot != fields[object.field]);
        }
        if binding.creates() {
            live.retain(|slot| **slot != fields[0]);
            live.extend(partner.map(|_| &fields[0]));
        }
        partner.map(|partner| Value::Variant(partner.index, counterpart(fields, binding, partner)))
    };
    // Each step's end among the calls of the case, and its start among those that were followed.
    let (mut steps, mut places, mut calls) = (Vec::new(), Vec::new(), (0, 0));
    for step in &finding.case.steps {
        let followed = Run { count: step.count, body: step.body.iter().filter_map(&mut follow).collect() };
        places.push((calls.0 + step.len(), Some(calls.1).filter(|_| followed.len() > 0)));
        calls = (calls.0 + step.len(), calls.1 + followed.len());
        steps.extend(Some(followed).filter(|followed| followed.len() > 0));
    }
    let moved = |calls: &[u64]| {
        calls.iter().filter_map(|call| places.iter().find(|place| *call < place.0)?.1).collect()
    };
    let failure = &finding.failure;
    let failure = Failure {
        binding: partner(&own.bindings[failure.binding]).unwrap_or(0),
        blame: Blame::Subject,
        panicked: moved(&failure.panicked),
        unmade: moved(&failure.unmade),
        ..failure.clone()
    };
    Finding { case: Case { instance: finding.case.instance, steps }, failure, ..finding.clone() }
}
