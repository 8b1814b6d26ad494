"""The records behind a loss."""


def predict():
    return {"records": 5, "edges": 7}
