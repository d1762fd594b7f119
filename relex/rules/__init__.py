"""The papers' optional rules. Their appendix was not at hand, so these are approximations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ..errors import UsageError
from ..findings import Verdict
from ..parsing.trees import ParsedDocument
from ..task import Task
from . import cdr, ddi, scienceie

VERSION = 1  # raise it when a rule changes

# A document and the members' verdicts in; the verdicts that stand, and any new ones, out.
Rules = Callable[[ParsedDocument, Sequence[Verdict]], list[Verdict]]


@dataclass(frozen=True)
class RuleSet:
    """Which rules to apply. `hierarchy` is a file of concepts and their parents, for `cdr`."""

    name: str
    hierarchy: str | None = None

    def build(self, task: Task) -> Rules:
        if self.name == "cdr":
            parents = cdr.read_hierarchy(self.hierarchy) if self.hierarchy else {}
            return partial(cdr.revise, cdr.the_relation(task), parents)
        if self.name == "scienceie":
            return partial(scienceie.revise, scienceie.relation_names(task))
        if self.name == "ddi":
            return ddi.revise
        raise UsageError(f"There are no rules {self.name!r}. Choose from cdr, ddi, scienceie.")
