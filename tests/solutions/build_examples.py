"""Examples from a text."""

import numpy as np


def examples(ids, context):
    contexts = [ids[end - context : end] for end in range(context, len(ids))]
    return np.array(contexts), ids[context:]
