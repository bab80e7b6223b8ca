"""Mamdani inference: minimum for "and" and for implication, maximum for "or" and for gathering
the rules' conclusions, and the centroid to defuzzify."""

import numpy as np
from numpy.typing import NDArray

from marksight.engines.neurofuzzy.cleaning import Floats
from marksight.engines.neurofuzzy.features import FACTS, MEASURES, PARTS, PLACES
from marksight.engines.neurofuzzy.rules import Condition, Fact, RuleBase, Term
from marksight.engines.neurofuzzy.symbols import DIGITS

UNIVERSE = np.linspace(0, 1, 41, dtype=np.float32)  # where the resemblance is sampled
UPRIGHT = 1e-6  # the width of a trapezoid's side that has none


def trapezoids(values: Floats, corners: Floats) -> Floats:
    """The membership of (..., terms) values in (4, terms) trapezoids."""
    a, b, c, d = corners
    rising = 1 - (b - values) / np.maximum(b - a, UPRIGHT)
    falling = 1 - (values - c) / np.maximum(d - c, UPRIGHT)
    return np.minimum(rising, falling).clip(0, 1)


class Mamdani:
    """A rule base laid out as arrays, so that all rules meet all glyphs at once."""

    def __init__(self, base: RuleBase) -> None:
        self.rules = rules = base.rules
        clauses = [clause for rule in rules for clause in rule.clauses]
        conditions = [condition for clause in clauses for condition in clause]
        terms = list(dict.fromkeys(c.subject for c in conditions if isinstance(c.subject, Term)))
        self._measured = np.array([MEASURES.index(term.variable) for term in terms], np.intp)
        self._corners = _corners(terms)
        self._columns = np.array([_column(condition, terms) for condition in conditions])
        self._negated = np.array([condition.negated for condition in conditions], np.float32)
        self._clauses = _starts([len(clause) for clause in clauses])
        self._rules = _starts([len(rule.clauses) for rule in rules])

        verdicts = list(dict.fromkeys([base.otherwise, *(rule.verdict for rule in rules)]))
        self._shapes = trapezoids(UNIVERSE[:, None], _corners(verdicts)).T[:, None, None]
        self._floor = np.minimum(self._shapes[0], np.float32(base.otherwise_strength))
        self._concludes = np.zeros((len(verdicts), 1, len(DIGITS), len(rules)), np.float32)
        for index, rule in enumerate(rules):
            self._concludes[verdicts.index(rule.verdict), 0, rule.digit, index] = 1
        # The area and moment of a broken line are sums over its samples, with these weights.
        step = UNIVERSE[1]
        self._areas = np.full(len(UNIVERSE), step)
        self._moments = step * UNIVERSE
        self._areas[[0, -1]] = step / 2
        self._moments[[0, -1]] = step**2 / 6, step / 2 - step**2 / 6

    def strengths(self, facts: Floats, measures: Floats) -> Floats:
        """(glyphs, rules): how strongly each rule fires."""
        memberships = trapezoids(measures[:, self._measured], self._corners)
        truths = np.abs(self._negated - np.hstack([facts, memberships])[:, self._columns])
        clauses = np.maximum.reduceat(truths, self._clauses, axis=1)
        return np.minimum.reduceat(clauses, self._rules, axis=1)

    def resemblances(self, facts: Floats, measures: Floats) -> Floats:
        """(glyphs, DIGITS), each from 0 to 1."""
        levels = (self.strengths(facts, measures)[:, None] * self._concludes).max(axis=3)
        gathered = np.maximum(np.minimum(levels[..., None], self._shapes).max(axis=0), self._floor)
        return gathered @ self._moments / np.maximum(gathered @ self._areas, UPRIGHT)


def _corners(terms: list[Term]) -> Floats:
    return np.array([term.corners for term in terms], np.float32).reshape(-1, 4).T


def _starts(lengths: list[int]) -> NDArray[np.intp]:
    return np.cumsum([0, *lengths[:-1]])


def _column(condition: Condition, terms: list[Term]) -> int:
    subject = condition.subject
    if isinstance(subject, Fact):
        return PARTS.index(subject.part) * len(PLACES) + PLACES.index(subject.place)
    return FACTS + terms.index(subject)
