"""`deepinsight doctor`: whether this installation and its models work, and the cure for what doesn't.

It stands beside `api`, which can't be imported when a library such as pandas is broken.
"""

from nbagents.doctor.diagnosis import Checkup, Diagnosis
from nbagents.doctor.examining import examine
from nbagents.doctor.jupyter_checks import AskingCell

__all__ = ["AskingCell", "Checkup", "Diagnosis", "examine"]
