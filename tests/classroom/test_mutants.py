"""No small change to a solution passes, unless it leaves the meaning as it was."""

import pytest

from minigrad.classroom import attempt
from minigrad.classroom.catalogue import EXERCISES
from minigrad.classroom.exercise import cases_of
from minigrad.classroom.judge import judge
from tests.classroom.answers import job, solution
from tests.classroom.mutants import mutants

# Part of the changed line, for each mutant that is still a right answer. Model-labelled.
SQUARED = ["(y - (w * x + b)) ** 2"]
LENGTHS = ["len(logits)", "len(powers)", "len(slopes)"]
SAME_MEANING = {
    "build_reverse_sweep": ["fromkeys(uses, 0.0)"],
    "rule_broadcast_add": ["g.ndim != len(shape)"],
    "predict_loop_orders": ["['E', 'C', 'A']", "['E', 'A']"],
    "predict_adam_rows": ["[3, 2]", "3, 2, 1, 0]"],
    "repair_zero_grad": SQUARED,
    "repair_step_order": SQUARED,
    "repair_tape": ["(y - prediction) ** 2"],
    "translate_to_tape": SQUARED,
    "repair_zip": [*SQUARED, "for name in named]"],
    "translate_to_backward": [*SQUARED, "len(y)"],
    "repair_micro_batches": [*SQUARED, "len(y), size", "len(x_part) / len(y)", "(y_part) / len(x)"],
    "build_merge_rows": ["return (rows, np.array(", "return (np.array(rows), [totals"],
    "repair_clipping": ["coalesce().values ** 2", "coalesce().numpy() ** 2", "norm >= limit"],
    "build_gradient_checker": [
        *["(-0.5, 1.5,", "(0.5, 2.5,", "random.uniform", "default_rng(1)", ") @ g / "],
        *["measured, atol=1e-06)", "measured, rtol=0.0001)"],  # NumPy's defaults will do
    ],
    "build_second_derivative": ["0.0 if curvature is None else curvature"],
    "rule_cross_entropy": LENGTHS,
    "build_jacobian": ["return [rule(g) for"],
    "build_module": ["pass", "super()"],  # minigrad's Module needs no `super().__init__()`
    "build_examples": ["return (contexts, "],
    "engine_2_rules": ["g.ndim != len(shape)", "out.value != 0"],
    "engine_4_styles": ["target.time <= self.end"],
    "engine_6_optimizer": ["dense = g", "self.velocity[p] + g"],  # an array plus Rows is dense
    "engine_7_digits": ["len(logs)", "len(shifted)"],
}


def passes(name, source):
    exercise, reports = EXERCISES[name], attempt.run_file(**job(name, source))
    cases = [case for case in cases_of(exercise, 0) if not case.stage]
    try:
        return all(
            judge(exercise, [case], [report])[0] == 1 for case, report in zip(cases, reports)
        )
    finally:
        reports.close()


@pytest.mark.parametrize("name", EXERCISES)
def test_no_mutant_with_another_meaning_passes(name):
    changes, allowed = list(mutants(solution(name))), SAME_MEANING.get(name, [])
    assert changes and passes(name, solution(name))
    survivors = [line for line, source in changes if passes(name, source)]
    assert [line for line in survivors if not any(part in line for part in allowed)] == []
    assert [part for part in allowed if not any(part in line for line in survivors)] == []
