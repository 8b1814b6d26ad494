"""What .grad holds after two passes."""


def predict():
    return {"after_two_passes": 10, "from_the_tape": 5, "after_the_step": 10}
