"""What parameters() finds."""


def predict():
    return {"tensors": 4, "numbers": 20}
