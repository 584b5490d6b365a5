"""How the law shows itself, from a crime to an arrest. Unlike the police, it reads the truth."""

from ai.law.display import beliefs, calls, manhunts, police

DISPLAY = (*calls.DISPLAY, *beliefs.DISPLAY, *manhunts.DISPLAY, *police.DISPLAY)
