"""Samples for jupyter_kernel_test, which checks each reply against the protocol's schemas."""

import unittest

import jupyter_kernel_test


class MatchbookTests(jupyter_kernel_test.KernelTests):
    kernel_name = "matchbook"
    language_name = "sql"
    file_extension = ".sql"

    code_stderr = "%plot bar VALUES ('drawn', 1), ('left out', NULL)"
    code_generate_error = "SELECT 1 / 0"
    code_execute_result = (
        {"code": "SELECT 6 * 7", "mime": "text/html"},
        {"code": "SET matchbook.display.format = tsv; SELECT 'a', 1", "result": "a\t1"},
        {"code": "RESET; VALUES (1)", "mime": "text/html"},
    )
    code_display_data = (
        {"code": "%plot bar VALUES ('a', 1)", "mime": "application/vnd.vegalite.v5+json"},
        {"code": "%md *text*", "mime": "text/html"},
    )
    completion_samples = (
        {"text": "SELECT 1 FROM range(3) r WHERE r.", "matches": {"id"}},
        {"text": "%summ", "matches": {"summary"}},
    )
    complete_code_samples = ("SELECT 1;", "%tables")
    incomplete_code_samples = ("SELECT (1", "SELECT 'open;")
    code_inspect_sample = "upper"
    code_history_pattern = "SELECT 6*"
    supported_history_operations = ("tail", "range", "search")


class WelcomeTests(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "matchbook"
    support_iopub_welcome = True


if __name__ == "__main__":
    unittest.main()
