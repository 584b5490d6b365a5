"""What a keeper does in the street."""

from typing import ClassVar

import attrs

from ai.task import Task
from vw_runtime.entities.people import Activity


@attrs.define
class KeepShop(Task):
    """Opens, closes or minds a venue's door. The population says where to walk, in every tier."""

    activity: ClassVar[Activity] = Activity.KEEP_SHOP
    resumes: ClassVar[bool] = True
