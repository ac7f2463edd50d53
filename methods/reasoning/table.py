"""Every reasoning method, by name."""

from .ccot import CCOT
from .cot import COT
from .ddcot import DDCOT
from .expert_dynamic import EXPERT_DYNAMIC
from .expert_static import EXPERT_STATIC
from .multi_persona import MULTI_PERSONA
from .program import PROGRAM
from .self_refine import SELF_REFINE
from .standard import STANDARD
from .step_back import STEP_BACK

DEBATERS = {method.name: method for method in (COT, STEP_BACK, PROGRAM, STANDARD, CCOT, DDCOT)}
"""The methods that `agents` may name. Each is also a strategy of its own."""

BASELINES = {method.name: method for method in (EXPERT_STATIC, EXPERT_DYNAMIC, MULTI_PERSONA)}

METHODS = DEBATERS | BASELINES | {SELF_REFINE.name: SELF_REFINE}
