"""What an NPC notices, decides and does."""

from ai.agent import Agent
from ai.events import Event
from ai.responses import Response
from ai.task import Finish, Task, Tree, Wait

__all__ = ["Agent", "Event", "Finish", "Response", "Task", "Tree", "Wait"]
