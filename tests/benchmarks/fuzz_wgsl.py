"""Runs the seeded tests of the WGSL reader and its edits on new seeds, until the time is up.

python -m tests.benchmarks.fuzz_wgsl [--seconds S] [--first SEED]
"""

import argparse
import itertools
import time

from tests.unit.shader import test_variants, test_wgsl

PROPERTIES = (
    test_variants.test_variant_keeps_alive_an_input_that_has_no_other_reader,
    test_variants.test_variant_keeps_every_input_alive_and_does_all_other_work_as_often,
    test_wgsl.test_no_edit_changes_how_another_condition_comes_out,
    test_wgsl.test_blanks_and_comments_change_only_where_statements_stand,
    test_wgsl.test_damaged_code_is_read_or_refused_with_a_line,
)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--first", type=int, default=len(test_wgsl.SEEDS))
    arguments = parser.parse_args()
    until = time.monotonic() + arguments.seconds
    for seed in itertools.count(arguments.first):
        for check in PROPERTIES:
            try:
                check(seed)
            except Exception as error:
                error.add_note(f"The seed is {seed}.")
                raise
        if time.monotonic() > until:
            print(f"Seeds {arguments.first} to {seed} passed.")
            return


if __name__ == "__main__":
    main()
