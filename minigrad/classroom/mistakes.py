"""The misconceptions that the grader can name, and what it tells the student about each."""

from typing import NamedTuple


class Mistake(NamedTuple):
    """A misconception: a few words for the chart, and advice that does not give away the code."""

    label: str
    advice: str


# Seen in the shape of any result.
NO_RESULT = Mistake("Nothing returned", "The result is None. Is a `return` missing?")
WRONG_FORM = Mistake("Wrong kind of result", "Check how many values the task wants, and what kind.")
LEFT_OUT = Mistake("Entries left out", "Some keys are missing from your dict.")
ARRAY_AS_NUMBER = Mistake(
    "Array treated as one number",
    "An array holds many numbers, but `if`, `max`, `float` and the `math` module take one. NumPy's "
    "functions and comparisons work on every element at once.",
)
WRONG_SHAPE = Mistake(
    "Wrong shape",
    "The result does not have the shape that it should. A gradient has exactly the shape of the "
    "input that it belongs to, axes of length 1 included.",
)
RESHAPED = Mistake(
    "Right numbers, wrong shape", "An axis of length 1 was lost or gained. Look at `keepdims`."
)
WRONG_SIGN = Mistake(
    "Wrong sign",
    "The size is right, but the direction is the opposite. A gradient points uphill, and an update "
    "goes the other way.",
)
WRONG_FACTOR = Mistake(
    "Off by a constant factor",
    "Every number is wrong by the same factor. Divide one of yours by the right one, and ask "
    "where that factor comes from.",
)
INEXACT = Mistake("Only nearly right", "Look for rounding, an added epsilon or a measured slope.")
TRANSPOSED = Mistake(
    "Transposed",
    "Rows and columns have changed places, in the result or in a factor of it. Square matrices "
    "hide this: write down the shapes for sizes that all differ, and only one way fits.",
)
NOT_FINITE = Mistake(
    "NaN or infinity", "Look for a division by zero, the root of a negative number or an overflow."
)
IN_PLACE = Mistake(
    "Input changed in place",
    "The caller still needs that value. `+=`, `*=` and `a[i] = ...` write into the array that "
    "you were given, even under a new name. Make a new array instead.",
)
ENGINE_CALLED = Mistake("Engine called", "The task says NumPy only: work the result out yourself.")
UNANSWERED = Mistake("Question not answered", "Replace the ... with your answer.")
WRONG_VALUE = Mistake(
    "Wrong value", "This matches no mistake that the checker knows. Work the case by hand."
)

# Errors in Python and NumPy.
UNDEFINED = Mistake("Undefined name", "Check its spelling, and that it is set or imported first.")
ARGUMENTS = Mistake("Wrong arguments", "Compare the call with what the function or method takes.")
MISFIT = Mistake("Shapes do not fit", "Print the shape of each array on that line.")
BAD_INDEX = Mistake("No such index or key", "Print the index, and what you look it up in.")
WRONG_TYPE = Mistake("Wrong type of value", "Print the type of each value on that line.")
WHOLE_NUMBERS = Mistake("Fractions cut off", "An array made from integers holds only integers.")

# Slopes and local rules.
ONE_SIDED = Mistake(
    "One-sided difference",
    "Nudging to one side measures the slope half a nudge away from x. Nudge both ways.",
)
WRONG_RUN = Mistake(
    "Rise over the wrong run", "How far apart are the two points at which you evaluate f?"
)
WRONG_RISE = Mistake("Wrong rise", "Call f at both points, subtract, and only then divide.")
WRONG_NUDGE = Mistake("Wrong nudge", "The two points lie exactly `h` to either side of x.")
UPSTREAM_MISUSED = Mistake(
    "Upstream gradient not a factor",
    "If g doubles, or changes sign, so must the result. The chain rule multiplies by g, once, "
    "and adds nothing that is free of g.",
)
WRONG_SLOPE = Mistake(
    "Wrong local slope",
    "Your result scales with g, as it should, so the fault is in what g is multiplied by, or in "
    "where the products go. Nudge one input, and see how far each output moves.",
)
WRONG_SIDE = Mistake("Wrong side of the kink", "The gradient passes just where it should stop.")
UPSTREAM_IGNORED = Mistake(
    "Upstream gradient ignored",
    "The result is the same whatever the upstream gradient is. The chain rule scales each local "
    "slope by the gradient that arrives from above.",
)
SLOPE_IGNORED = Mistake(
    "Local slope left out",
    "The upstream gradient came back as it was. It must be scaled by how fast the output changes "
    "with this input.",
)
SWAPPED = Mistake(
    "Operands swapped",
    "That value belongs to the other input. Nudge one input: what sets how far the output moves?",
)
WRONG_POINT = Mistake(
    "Slope taken at the wrong value",
    "The local slope depends on what the forward pass was given, and never on the upstream "
    "gradient.",
)
VALUE_FOR_SLOPE = Mistake(
    "Value used as the slope",
    "You scaled by the function's input or output, where its slope is needed. Sketch the function.",
)
DIVIDED_BY_INPUT = Mistake(
    "Fails where an input is 0", "Every other case is right. Find the slope without dividing."
)
KINK = Mistake("Wrong slope at the kink", "Only exactly 0 is wrong. The task says what it gets.")
BROADCAST = Mistake(
    "Broadcast not undone",
    "An input that was stretched was used many times, so each of its elements collects all those "
    "contributions. Broadcasting both adds leading axes and stretches axes of length 1.",
)
AVERAGED = Mistake(
    "Averaged where it should add",
    "Contributions to one value add up. Nothing here divides by how many there are.",
)
MISSING_SCALE = Mistake(
    "Missing 1/n", "This is the result for a sum. In a mean, each of the n items counts for less."
)
WRONG_COUNT = Mistake(
    "Divided by the wrong count", "Count only the items that go into one mean, and all of those."
)
WRONG_AXIS = Mistake(
    "Wrong axis",
    "The numbers were spread or summed along another axis. NumPy lines shapes up from the right, "
    "so an axis that was removed has to be put back in its place first.",
)
ELEMENTWISE = Mistake(
    "Elementwise product for a matrix product",
    "Each element of a matrix is used for a whole row or column of the output, so its gradient is "
    "a sum of products.",
)
UNSTABLE = Mistake(
    "Unstable exponential",
    "exp overflows above about 709, and reaches 0 below about -745. Adding a constant to a row "
    "does not change its softmax, so each row can be moved into the safe range.",
)
LABEL_IGNORED = Mistake(
    "Label's term left out",
    "The loss has two terms. You have the one that pushes every logit down, but not the one that "
    "pulls the right class up.",
)
WRONG_LABEL = Mistake(
    "Label's term misplaced",
    "In each row it touches one logit, that row's own label, and lowers it.",
)
NOT_SOFTMAX = Mistake("Not a softmax", "Each row's exponentials are divided by their own sum.")

# Graphs.
OVERWRITTEN = Mistake(
    "Overwriting where it should add",
    "Several contributions arrive at the same place, and only one of them was kept.",
)
ADDED_ALONG_PATH = Mistake(
    "Slopes added along a path", "Slopes multiply along a path. It is separate paths that add."
)
WRONG_TOTAL = Mistake(
    "Contributions miscounted", "Each use of a value gives it one contribution. List them, and add."
)
VALUE_FOR_GRADIENT = Mistake(
    "Another quantity given",
    "That is a value, or the slope of something else. A tensor's gradient is how fast the loss "
    "changes with that tensor.",
)
TOO_EARLY = Mistake(
    "Node passed on too early",
    "A node passed its gradient on before all of it had arrived, or passed some of it on twice. "
    "Its turn comes once, after every node that uses it.",
)
EVERY_PATH = Mistake(
    "Every path walked",
    "Paths double at each fork, so this would never end on a real network. Let each node wait for "
    "its whole gradient, and pass it on once.",
)
CHAIN_RULE = Mistake(
    "Chain rule misapplied",
    "The output gets the upstream gradient. An input gets its user's gradient times the slope.",
)
SWEEP_ORDER = Mistake(
    "Chain not followed", "Go from the output to each input in turn, and hand on what has arrived."
)
RECURSION = Mistake(
    "Recursion too deep",
    "Python allows about 1,000 nested calls, and real graphs are deeper. Keep your own list of "
    "the nodes that are still to do.",
)

# Training loops.
STALE = Mistake(
    "Gradients never cleared",
    "Earlier gradients are still part of the total. What was accumulated stays until something "
    "clears it.",
)
CLEARED_EARLY = Mistake(
    "Cleared before the step",
    "The gradients were thrown away after they were computed and before they were used.",
)
STEP_FIRST = Mistake(
    "No backward before the step", "`step()` uses what `backward()` has put in `.grad`."
)
USED_TWICE = Mistake(
    "Record used twice", "A pass uses up its tape or graph. Record afresh, and ask once for all."
)
NOT_WATCHED = Mistake(
    "Not a watched tensor", "Only tensors that are watched, or require gradients, are recorded."
)
REBOUND = Mistake("Weight replaced", "`w = w - ...` makes a new tensor. Let the optimizer update.")
NOT_REDUCED = Mistake("Loss not one number", "Take the mean before you ask for gradients.")
FEW_STEPS = Mistake("Too few updates", "Each batch makes one update of every weight, in the loop.")
BYPASSED = Mistake(
    "Optimizer not used", "Update through the optimizer that you were given: it has the settings."
)
WHOLE_BATCH = Mistake(
    "Micro-batches dropped",
    "More than `size` examples ran at once. The task runs each batch in parts.",
)
WRONG_GRADIENT = Mistake(
    "Wrong gradient handed over",
    "There is one update for each batch, as there should be, but from another gradient. Check that "
    "each example is in the loss once, with its right share.",
)
NO_UPDATE = Mistake(
    "Weights never updated",
    "The weights are as they began. Computing a gradient changes no weight: the optimizer does, "
    "and only if the gradient is still there.",
)
STEP_CLEARS = Mistake(
    "Expecting step() to clear .grad", "`step()` reads `.grad`, and leaves it as it was."
)
TAPE_STORES = Mistake(
    "Expecting a tape to accumulate",
    "`tape.gradient` returns fresh values. It neither reads nor writes `.grad`.",
)
SPARE_CLEAR = Mistake("A clearing thought to harm", "It harms only between backward() and step().")
ORDER_MATTERS = Mistake(
    "Clearing first and last thought to differ",
    "Write two rounds of each loop one after the other, and see what lies between one `step()` "
    "and the next `backward()`.",
)
A_LEFT_OUT = Mistake("A itself left out", "Every loop agrees with itself.")
STILL_LEARNS = Mistake("Stale taken for absent", "Gradients that pile up still move the weight.")
LEFTOVER = Mistake(
    "Leftover gradient overlooked", "Follow the first round only: what is in `.grad` at `step()`?"
)
OUTSIDE_TAPE = Mistake(
    "Loss outside the tape",
    "A tape sees only what runs in its `with` block. Every step from the weights to the loss must "
    "be in there, for each batch.",
)
MISALIGNED = Mistake(
    "Misaligned zip",
    "Gradients are matched to variables by position alone. They come in the order of the sources "
    "given to `tape.gradient`, and each pair is (gradient, variable).",
)
WRONG_STYLE = Mistake("Wrong style", "The task says whether to use a tape or `backward()`.")
EXTRA_STEPS = Mistake("Too many updates", "A batch makes one update, however many parts it has.")
PARTLY_RESET = Mistake(
    "Reset leaves something behind",
    "Only a later batch is wrong. Every running value starts afresh.",
)
MEAN_OF_MEANS = Mistake(
    "Mean of means",
    "Every micro-batch got the same say, so an example in a small one counts for more than an "
    "example in a large one.",
)
WRONG_SHARE = Mistake("Wrong share", "Each micro-batch counts by its share of all the examples.")

# Sparse gradients.
ROWS_OVERWRITTEN = Mistake(
    "Repeated rows overwritten",
    "A row that appears twice gets both contributions. With a repeated index, even NumPy's "
    "`a[ids] += v` keeps only one.",
)
NOT_MERGED = Mistake("Rows not merged", "Each row should appear once, in increasing order.")
NOT_SORTED = Mistake(
    "Rows out of order", "Each is listed once, as it should be. Sort them, and their slices too."
)
NOT_FROM_ZERO = Mistake(
    "Total not started at zero", "The contributions are right, but what they were added to is not."
)
LOOKED_UP_AGAIN = Mistake(
    "Lookup repeated on g",
    "The backward rule runs the other way: each row of g goes back to the row that it came from.",
)
ZERO_ROW = Mistake("Row of zeros dropped", "A row is listed even if its slices cancel.")
NEGATIVE_INDEX = Mistake(
    "Negative index taken for another row", "-1 and the last row's own number are the same row."
)
CLIPPED_UNMERGED = Mistake(
    "Clipped before merging rows",
    "The norm was taken over the slices as they are stored. Slices for the same row add up first, "
    "and the square of a sum is not the sum of the squares.",
)
SCALED_UP = Mistake(
    "Small gradient scaled up", "Clipping only shrinks. A gradient within the limit stays as it is."
)
WRONG_NORM = Mistake(
    "Wrong norm", "Take one norm for the whole gradient: the root of the sum of all its squares."
)
NOT_CLIPPED = Mistake("Not clipped", "The gradient came back as it was, with too large a norm.")
ABSENT_ROWS = Mistake(
    "Expecting absent rows to stay still",
    "A row that was not looked up has gradient zero, but its running mean need not be zero.",
)
LOOKED_UP = Mistake("A row in the last lookup left out", "It has a gradient, so it moves.")
IDLE_ROWS = Mistake(
    "Expecting untouched rows to move",
    "For each row, ask what this optimizer would move it with: a gradient, a running mean that it "
    "still applies, or neither?",
)
DECAY_OVERLOOKED = Mistake(
    "Weight decay overlooked", "Decay shrinks a weight whether or not it has ever had a gradient."
)

# Optimizers.
FORGETFUL = Mistake(
    "State not kept between steps",
    "Each step acted as if it were the first. Running values and the step count must be kept "
    "from one call to the next.",
)
DAMPED = Mistake(
    "Velocity as a running mean",
    "You scaled the new gradient by 1 - momentum, as Adam does. Plain momentum adds all of it.",
)
OLD_VELOCITY = Mistake(
    "Stepped with the old velocity", "The new gradient joins the velocity before the weights move."
)
RETURNS_STEP = Mistake("Step returned", "That is how far the weights move. Return where they end.")
WRONG_RATE = Mistake("Learning rate misapplied", "`lr` scales the whole step, exactly once.")
WRONG_VELOCITY = Mistake(
    "Wrong velocity", "The old velocity is scaled by `momentum`, and then gains the whole gradient."
)
WRONG_UPDATE = Mistake(
    "Wrong update", "Even one step with nothing carried over goes wrong. Print each value in it."
)
SHARES_SWAPPED = Mistake(
    "β and 1 − β swapped", "A running mean keeps the fraction β of itself. The new value gets less."
)
BETAS_SWAPPED = Mistake("Wrong β", "`beta1` belongs to the gradient, and `beta2` to its square.")
NO_ROOT = Mistake("Square root left out", "You kept squares, so divide by the root of that.")
NOT_SQUARED = Mistake("Gradient not squared", "The second mean is of g times itself.")
FIRST_MEAN = Mistake("Wrong once beta1 is above 0", "Check the first mean, and each use of beta1.")
SECOND_MEAN = Mistake(
    "Wrong once beta2 is above 0", "Check the mean of squares and its correction."
)
NO_BIAS_CORRECTION = Mistake(
    "No bias correction",
    "Both running means start at zero, so early on both are too small. Each needs its own "
    "correction, which fades as the steps go by.",
)
STEP_COUNT = Mistake(
    "Wrong step count", "The corrections use t = 1 on the first step, 2 on the second, and so on."
)
CORRECTION_KEPT = Mistake(
    "Corrected mean kept",
    "The running means stay uncorrected. A corrected one serves for one step.",
)
EPSILON = Mistake(
    "Epsilon misplaced", "It is added last in the divisor: after any correction and after the root."
)

# Checking, and second derivatives.
TOO_LENIENT = Mistake(
    "Checker accepts a wrong rule", "Compare every element, with its sign, to about four digits."
)
TOO_STRICT = Mistake(
    "Checker rejects a right rule",
    "Print your measured slopes beside the rule's. If they are far apart, the measuring is at "
    "fault: one element of x may move several of f(x). If they are close, allow an error in "
    "proportion to their size, and a little more for slopes of zero.",
)
REVERSED = Mistake("Verdicts reversed", "It rejected the right rule, and accepted the wrong one.")
SUMS_ONLY = Mistake(
    "Checker compares totals", "Errors can cancel in a total. Compare each element."
)
ONES_UPSTREAM = Mistake(
    "Checker sends too plain a g",
    "If g is all ones, or all equal, a rule that misuses it looks right.",
)
FIRST_DERIVATIVE = Mistake(
    "First derivative only", "That is the slope. The task asks how fast the slope changes."
)
GRADIENT_UNRECORDED = Mistake(
    "Gradient not recorded",
    "To differentiate a gradient, computing it must itself be recorded: inside an outer tape's "
    "block, or with `create_graph=True`. Both tapes must watch x.",
)
NONE_IS_ZERO = Mistake(
    "None not read as zero",
    "A straight line's slope does not depend on x, so minigrad has no gradient to give for it.",
)

# Networks.
ROWS_ADDED = Mistake("Rows added together", "For one output's slopes, g must be zero for the rest.")
NOT_PARAMETER = Mistake("Weight not found", "Store each one on `self`, as an `nn.Parameter`.")
PARAMETER_UNUSED = Mistake("Weight got no gradient", "`forward` must use the parameter itself.")
WRONG_OUTPUT = Mistake("Wrong formula", "Compare `forward` with the task, one op at a time.")
SHARED_TWICE = Mistake("Shared layer counted twice", "Two names for one layer add no weights.")
CONSTANT_COUNTED = Mistake("Constant counted", "What needs no gradient is left out.")
PART_MISSED = Mistake("Parameters overlooked", "Biases count, and so do modules inside modules.")
ONE_LAYER = Mistake("One layer only", "That is one layer's slope. Each layer scales it again.")
NOT_CENTRED = Mistake("Mean not subtracted", "Both the values and their variance need it gone.")
EPS_IN_ROOT = Mistake("eps not under the root", "It is added to the variance, before the root.")
LEAF_RECORDED = Mistake("Leaf counted as a record", "Only an op leaves a record.")
SHARED_STATE = Mistake("State shared", "`self` serves every parameter. `state` is this one's own.")
WRONG_SQUARES = Mistake("Wrong total of squares", "Add each new square, whole, before you step.")
LABEL_LEAKED = Mistake("Label inside its context", "The label is the word after the context.")
WRONG_WINDOWS = Mistake("Wrong examples", "Each word with enough words before it is a label, once.")

# A student's own engine.
EARLIER_STAGE = Mistake("An earlier stage is wrong", "This stage runs on it, so mend that first.")
NOT_KEPT = Mistake("Tensor set up wrongly", "Compare what it holds with the list in the task.")
WRONG_FORWARD = Mistake("Wrong forward value", "An op computes what NumPy would, on the values.")
NOT_RECORDED = Mistake("Op not recorded", "A result holds its op's name, and its inputs in order.")
NOT_WRAPPED = Mistake("Constant not wrapped", "A number or array, on either side, becomes a leaf.")
WRONG_RULE = Mistake("Wrong local rule", "Each input gets g times its own slope, in its own shape.")
SINCE = Mistake("`since` misread", "A tensor older than `since` is listed, but gives nothing.")
WRONG_HOME = Mistake(
    "Gradient in the wrong place",
    "`backward` stores gradients in leaves only. A tape returns them, and never touches `.grad`.",
)
TAPE_LIMITS = Mistake(
    "Tape sees too much", "What ran outside its block is constant. A source out of reach gets None."
)
MADE_DENSE = Mistake(
    "Sparse gradient made dense", "Keep only the rows that are listed, with their row numbers."
)
SHARED_ARRAY = Mistake(
    "Contribution not kept as it is",
    "Others may hold it too. Store it, and add to it only with `+`.",
)
TAPE_RESULT = Mistake("Wrong result from the tape", "It is one gradient for each source, in order.")
ROWS_MISPLACED = Mistake("Slices misplaced", "Each adds to its own row. The other rows are zero.")
SHARED_VELOCITY = Mistake("Parameters mixed up", "Each one is updated, with a velocity of its own.")
WRONG_LOOP = Mistake("Wrong training loop", "The loss is right. Check the network and each update.")
OWN_ENGINE = Mistake("Your engine not used", "The gradients must come through your own `RULES`.")
SKIPPED = Mistake("None not skipped", "A parameter with no gradient stays still, velocity and all.")
NOT_LEARNT = Mistake(
    "Too few digits right", "Short runs are right, so look at what a long one adds."
)

# What can keep code from giving a result at all, by the name that reports use.
TROUBLES = {
    "not started": Mistake("Not started", ""),
    "missing": Mistake("Missing file", "`minigrad exercises start` writes any missing file again."),
    "unreadable": Mistake("Unreadable submission", ""),
    "undefined": Mistake("Missing function", "Keep the name that the handout gave it."),
    "syntax": Mistake("Syntax error", "Python could not read the file."),
    "error": Mistake("Raised an error", ""),
    "loading": Mistake(
        "Error outside the function",
        "This ran as soon as the file was loaded, so no check could start. Put experiments under "
        '`if __name__ == "__main__":`.',
    ),
    "exit": Mistake("Called exit()", "Return the result instead of ending the program."),
    "input": Mistake("Called input()", "Nobody is there to type. Use the function's arguments."),
    "time": Mistake("Ran out of time", "Look for an endless loop."),
    "memory": Mistake("Ran out of memory", "Look for a list or an array that grows without end."),
    "output": Mistake("Too much output", "The result is far larger than any right one."),
    "crash": Mistake("Crashed", "Python itself stopped while it ran your code."),
}

# What an error means in any exercise, by a pattern in its class and message. The first fit counts.
PLAIN_ERRORS = {
    "truth value of an array|arrays can be converted to Python scalars": ARRAY_AS_NUMBER,
    "^(Name|UnboundLocal)Error|^AttributeError: (module|'(?!NoneType)[A-Z])": UNDEFINED,
    "positional argument|keyword argument": ARGUMENTS,
    "^RecursionError": RECURSION,
    r"Cannot cast ufunc .*dtype\('int": WHOLE_NUMBERS,
    "differentiate a gradient|It is a gradient": GRADIENT_UNRECORDED,
    "computed outside the tape|Every gradient is None": OUTSIDE_TAPE,
    "a second (time|pass)": USED_TWICE,
    "came between backward": CLEARED_EARLY,
    r"Call loss.backward\(\) before step": STEP_FIRST,
    "A tape returns its gradients": TAPE_STORES,
    "^OptimizerError.*(misaligned|swapped|pairs|lengths differ)": MISALIGNED,
    "binds the name to a new tensor": REBOUND,
    "starts from a scalar": NOT_REDUCED,
    "never recorded|must be a tensor|requires_grad=False|Only a GradientTape": NOT_WATCHED,
}
# These say less than a case's `probes` does.
LOOSE_ERRORS = {
    "^(Axis|Shape)Error|^ValueError.*(shape|broadcast|dimension|axes|axis)": MISFIT,
    "^(Index|Key|OutOfRange)Error": BAD_INDEX,
    "^(ZeroDivision|Overflow)Error": NOT_FINITE,
    "^(Type|Attribute|Lacking|Unsupported|Conversion)Error|unpack|updates tensors": WRONG_TYPE,
}

BY_LABEL = {value.label: value for value in list(vars().values()) if isinstance(value, Mistake)}
