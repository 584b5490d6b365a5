"""What people say of crime and the law, and to those whose honor they know."""

from ai.barks.rules import BarkRule
from ai.memory import Memorable

_GREETINGS = ("hostile", "wary", "plain", "warm", "admiring")

LAW_MEMORABLES = (
    Memorable("greeting.given", "greeted_{greeting}"),
    Memorable("encounter.met", "met_for_{kind}"),
    Memorable("plea.answered", "was_helped"),
)
LAW_RULES = (
    BarkRule("thanks", after=("was_helped",), urgent=True),
    BarkRule("plea", after=("met_for_plea",), urgent=True),
    BarkRule("ambush", after=("met_for_ambush",), urgent=True),
    BarkRule("claim_bounty", after=("met_for_bounty_hunter",), urgent=True),
    *(BarkRule(f"greet_{each}", after=(f"greeted_{each}",)) for each in _GREETINGS),
)
