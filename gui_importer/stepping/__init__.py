"""The variable-step algorithm: send items in large batches, and narrow a failed batch down to the bad item.

>>> outcome = process(["1", "2.5", "x"], batch=lambda texts: [int(t) for t in texts], repair=lambda t, _: float(t))
>>> outcome.succeeded, outcome.corrected, [failed.item for failed in outcome.failed]
(['1'], ['2.5'], ['x'])
"""

from gui_importer.stepping.adaptive import Adaptive
from gui_importer.stepping.back_off import BackOff, pause
from gui_importer.stepping.classic import Classic
from gui_importer.stepping.stepper import Stepper, process
from gui_importer.stepping.steps import Blame, Diagnosis, Failed, Processed, Settled, Step
from gui_importer.stepping.strategy import SizeStrategy
