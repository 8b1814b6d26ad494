"""`python -m tests.benchmarks [PART ...] [--only WORD]`. Run it on an idle machine."""

import argparse
import os
import platform

# One thread for every engine. This has to come before NumPy is loaded.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"


def main():
    import numpy as np

    from tests.benchmarks import compiled, features, tensorflow_steps, torch_steps, training

    parts = {"steps": training.steps, "costs": training.costs, "features": features.report}
    parts |= {"compiled": compiled.steps, "compilers": compiled.compilers}
    parts |= {"tensorflow": tensorflow_steps.report, "torch": torch_steps.report}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts)}")
    parser.add_argument("--only", default="", help="run only the rows whose name has this in it")
    parser.add_argument("--seconds", type=float, default=0.5, help="time for each contestant")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"Python {platform.python_version()}, NumPy {np.__version__}, {platform.machine()}")
    for part in arguments.parts or parts:
        parts[part](lambda name: arguments.only.lower() in name.lower(), arguments.seconds)


if __name__ == "__main__":
    main()
