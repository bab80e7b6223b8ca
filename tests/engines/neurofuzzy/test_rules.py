import contextlib
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marksight.engines.neurofuzzy.features import FACTS, MEASURES, PARTS, PLACES
from marksight.engines.neurofuzzy.inference import Mamdani
from marksight.engines.neurofuzzy.recognition import RULES
from marksight.engines.neurofuzzy.rules import Condition, Fact, RuleBase, parse
from marksight.errors import ModelError

HEAD = """version 1
resemblance is low = 0 0 0.1 0.3
resemblance is high = 0.6 0.8 1 1
size is small = 0 0 0.5 0.7
otherwise 0.5: any digit is low
"""


def glyphs(count):
    """Facts that are often wholly true or false, and measures across their terms."""
    rng = np.random.default_rng(0)
    facts = rng.uniform(-0.5, 1.5, (count, FACTS)).clip(0, 1)
    measures = rng.uniform(0, 1, (count, len(MEASURES)))
    measures[:, MEASURES.index("teeth")] = rng.uniform(1, 3, count)
    return facts.astype(np.float32), measures.astype(np.float32)


def test_the_inference_agrees_with_scikit_fuzzy():
    fuzz = pytest.importorskip("skfuzzy")
    base, (facts, measures) = RuleBase.load(RULES), glyphs(60)
    universe, scale = np.linspace(0, 1, 401), np.linspace(0, 9, 901)

    def truth(condition, glyph):
        subject = condition.subject
        if isinstance(subject, Fact):
            by_part = facts[glyph].reshape(len(PARTS), -1)
            degree = by_part[PARTS.index(subject.part), PLACES.index(subject.place)]
        else:
            value = measures[glyph, MEASURES.index(subject.variable)]
            degree = fuzz.interp_membership(scale, fuzz.trapmf(scale, subject.corners), value)
        return fuzz.fuzzy_not(degree) if condition.negated else degree

    floor = np.fmin(base.otherwise_strength, fuzz.trapmf(universe, base.otherwise.corners))
    expected = []
    for glyph in range(len(facts)):
        gathered = [floor] * 10
        for rule in base.rules:
            strength = min(max(truth(c, glyph) for c in clause) for clause in rule.clauses)
            implied = np.fmin(strength, fuzz.trapmf(universe, rule.verdict.corners))
            gathered[rule.digit] = fuzz.fuzzy_or(universe, gathered[rule.digit], universe, implied)[
                1
            ]
        expected.append([fuzz.defuzz(universe, shape, "centroid") for shape in gathered])
    assert (np.array(expected) > 0.3).sum() > 20  # many rules fired
    assert Mamdani(base).resemblances(facts, measures) == pytest.approx(
        np.array(expected), abs=0.01
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_rule_base_agrees_with_scikit_fuzzys_own_controller():
    fuzz, control = pytest.importorskip("skfuzzy"), pytest.importorskip("skfuzzy.control")
    universe = np.linspace(0, 1, 101)
    size, loop, cross, always = (control.Antecedent(universe, name) for name in "abcd")
    size["small"] = fuzz.trapmf(universe, (0, 0, 0.5, 0.7))
    loop["true"] = cross["true"] = always["true"] = universe
    five = control.Consequent(universe, "five")
    five["low"] = fuzz.trapmf(universe, (0, 0, 0.1, 0.3))
    five["high"] = fuzz.trapmf(universe, (0.6, 0.8, 1, 1))
    theirs = control.ControlSystemSimulation(
        control.ControlSystem([
            control.Rule((loop["true"] | cross["true"]) & ~size["small"], five["high"]),
            control.Rule(~loop["true"] & size["small"], five["low"]),
            control.Rule(always["true"], five["low"]),
        ])
    )  # fmt: skip
    text = "a loop or a cross, size is not small: 5 is high\nno loop, size is small: 5 is low"
    facts, measures = glyphs(20)
    ours = Mamdani(parse(HEAD + text)).resemblances(facts, measures)[:, 5]
    for own, sizes, resemblance in zip(facts[:, :: len(PLACES)], measures, ours, strict=True):
        loops, crosses = own[PARTS.index("loop")], own[PARTS.index("cross")]
        theirs.inputs({"a": sizes[MEASURES.index("size")], "b": loops, "c": crosses, "d": 0.5})
        theirs.compute()
        assert resemblance == pytest.approx(theirs.output["five"], abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must begin"),
        ("version 2", "later release"),
        (HEAD, "at least one rule"),
        (HEAD + "a loop", "line 6: not a term or a rule"),
        (HEAD + "a hoop: 5 is high", "line 6: unknown part 'hoop'"),
        (HEAD + "a loop at sea: 5 is high", "unknown place 'sea'"),
        (HEAD + "a loop,\n  size is big: 5 is high", 'line 6: "size is big" has not been defined'),
        (HEAD + "a loop: 5 is sure", "has not been defined"),
        (HEAD + "a loop,: 5 is high", "is no condition"),
        (HEAD + "mass is big = 0 1 2 3", "unknown measure"),
        (HEAD + "size is big = 3 2 1 0", "rising order"),
        (HEAD + "size is big = 0 1 2 nan", "not a number"),
        (HEAD + "resemblance is big = 0 1 2 3", "from 0 to 1"),
        (HEAD + "otherwise 0: any digit is low", "above 0"),
    ],
)
def test_a_faulty_rule_file_is_explained(tmp_path, text, message):
    (tmp_path / "rules.txt").write_text(text)
    with pytest.raises(ModelError, match=f"rules.txt: .*{re.escape(message)}"):
        RuleBase.load(tmp_path / "rules.txt")


FACT = st.builds(
    Condition, st.builds(Fact, st.sampled_from(PARTS), st.sampled_from(PLACES)), st.booleans()
)
CLAUSES = st.lists(st.lists(FACT, min_size=1, max_size=3).map(tuple), min_size=1, max_size=4)


@settings(max_examples=50)
@given(CLAUSES, st.integers(0, 9), st.sampled_from([", ", ",\n\t", " ,  # why\r\n\n  "]))
def test_a_written_rule_is_read_back(clauses, digit, comma):
    def words(condition):
        part, place = condition.subject
        return f"{'no' if condition.negated else 'a'} {part}{f' at {place}' if place else ''}"

    text = comma.join(" or ".join(map(words, clause)) for clause in clauses)
    (rule,) = parse(f"{HEAD}{text}: {digit} is high").rules
    assert (rule.clauses, rule.digit, rule.verdict.name) == (tuple(clauses), digit, "high")


@settings(max_examples=100)
@given(st.data())
def test_an_edited_file_is_refused_or_infers_soundly(data):
    words = re.split(r"(\s+)", RULES.read_text(encoding="utf-8"))
    stray = st.sampled_from([*words, "1e300", "-1", "0", ":", ",", "="]) | st.text(max_size=4)
    words[data.draw(st.integers(0, len(words) - 1))] = data.draw(stray)
    with contextlib.suppress(ModelError):
        resemblances = Mamdani(parse("".join(words))).resemblances(*glyphs(2))
        assert ((resemblances >= 0) & (resemblances <= 1)).all()
